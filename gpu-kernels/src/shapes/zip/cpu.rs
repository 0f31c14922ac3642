//! The zip shape on the CPU: a loop over a run of items, which the compiler vectorises.

use super::{Zip, note_slot};
use crate::items::{Destination, Items, Source};
use crate::kernel::Args;
use crate::shared::Shared;
use bytemuck::{Pod, Zeroable};
use core::slice;

/// The arrays of `Right` and `Note` for a run of items. They are not slices, since an array that is
/// updated in place is in both.
#[derive(Clone, Copy)]
struct Others<'a> {
    items: &'a Items,
    /// The index of the run's first item.
    first: usize,
}

impl Others<'_> {
    /// # Safety
    ///
    /// As for [`zip`], and the run must have an item `i`.
    #[inline(always)]
    unsafe fn right<K: Zip>(self, i: usize) -> K::Right {
        // SAFETY: `Right`'s arrays follow `Left`'s, and the caller promises that they hold this item.
        unsafe { K::Right::load::<false>(self.items, K::Left::ARRAYS, self.first + i) }
    }

    /// # Safety
    ///
    /// As for [`right`](Self::right).
    #[inline(always)]
    unsafe fn note<K: Zip>(self, i: usize, note: K::Note) {
        // SAFETY: the caller promises that `Note`'s arrays hold this item, and are this thread's alone.
        unsafe { note.store::<false>(self.items, note_slot::<K>(), self.first + i) }
    }
}

/// # Safety
///
/// `items` must describe live arrays of `K`'s types that are as long as `left` and `output`. Nothing else
/// may use those of `Note`.
#[inline(always)]
pub unsafe fn zip<K: Zip>(
    args: &Args<K>,
    items: &Items,
    left: &[K::Left],
    output: &mut [K::Output],
) {
    const RUN: usize = 256;
    for (run, (left, output)) in left.chunks(RUN).zip(output.chunks_mut(RUN)).enumerate() {
        let (len, mut sure) = (left.len(), [true; RUN]);
        let (output, sure) = (&mut output[..len], &mut sure[..len]);
        let others = Others { items, first: run * RUN };
        // SAFETY: every index is under the run's length, and so within the caller's arrays.
        unsafe {
            let all_sure = match (is_wide::<K::Left>(), align_of::<K::Left>()) {
                (true, 8) => transposed::<K, u64>(args, others, left, output, sure),
                (true, _) => transposed::<K, u32>(args, others, left, output, sure),
                (false, _) => {
                    let mut all_sure = true;
                    // Indexing slices of one known length lets the compiler drop every bounds check.
                    for i in 0..len {
                        let quick = K::apply::<false>(args, left[i], others.right::<K>(i));
                        (output[i], sure[i]) = (quick.value.0.canonical(), quick.sure);
                        others.note::<K>(i, quick.value.1);
                        all_sure &= quick.sure;
                    }
                    all_sure
                }
            };
            // For a kernel that is always sure, none of this is compiled.
            if !all_sure {
                for i in (0..len).filter(|&i| !sure[i]) {
                    let (value, note) = K::apply::<true>(args, left[i], others.right::<K>(i)).value;
                    output[i] = value.canonical();
                    others.note::<K>(i, note);
                }
            }
        }
    }
}

/// The number of wide items that are transposed together.
const LANES: usize = 16;
/// The most words in an item that is transposed: those of a 4 × 4 matrix.
const MOST_WORDS: usize = 16;

/// Whether a type has too many words for the compiler to load into vectors by shuffles. It would use
/// gathers and scatters, which are slow and which the hardware prefetcher does not follow.
const fn is_wide<T>() -> bool {
    matches!(align_of::<T>(), 4 | 8) && matches!(size_of::<T>() / align_of::<T>(), 9..=MOST_WORDS)
}

/// [`LANES`] items as a structure of arrays: the first word of each, then the second of each, and so on.
struct Columns<W>([[W; LANES]; MOST_WORDS]);

impl<W: Pod> Columns<W> {
    #[inline(always)]
    fn get<T: Pod>(&self, lane: usize) -> T {
        let mut item = T::zeroed();
        for (word, column) in
            bytemuck::cast_slice_mut(slice::from_mut(&mut item)).iter_mut().zip(&self.0)
        {
            *word = column[lane];
        }
        item
    }

    #[inline(always)]
    fn set<T: Pod>(&mut self, lane: usize, item: T) {
        for (word, column) in bytemuck::cast_slice(slice::from_ref(&item)).iter().zip(&mut self.0) {
            column[lane] = *word;
        }
    }
}

/// Runs the quick form on a wide left input, through [`Columns`]. Returns whether every result was sure.
///
/// # Safety
///
/// As for [`zip`], for the run of `others`.
#[inline(always)]
unsafe fn transposed<K: Zip, W: Pod>(
    args: &Args<K>,
    others: Others,
    left: &[K::Left],
    output: &mut [K::Output],
    sure: &mut [bool],
) -> bool {
    let mut all_sure = true;
    let wide_output = is_wide::<K::Output>() && align_of::<K::Output>() == size_of::<W>();
    let [mut lefts, mut outputs] = [(); 2].map(|()| Columns::<W>(Zeroable::zeroed()));
    for first in (0..left.len()).step_by(LANES) {
        let len = LANES.min(left.len() - first);
        let (output, sure) = (&mut output[first..][..len], &mut sure[first..][..len]);
        // `black_box` keeps the two transposing loops from being turned into gathers again.
        for (lane, &item) in left[first..][..len].iter().enumerate() {
            lefts.set(core::hint::black_box(lane) % LANES, item);
        }
        for lane in 0..len {
            // SAFETY: the index is under the run's length, and so within the caller's arrays.
            let quick = unsafe {
                let quick =
                    K::apply::<false>(args, lefts.get(lane), others.right::<K>(first + lane));
                others.note::<K>(first + lane, quick.value.1);
                quick
            };
            sure[lane] = quick.sure;
            all_sure &= quick.sure;
            if wide_output {
                outputs.set(lane, quick.value.0.canonical());
            } else {
                output[lane] = quick.value.0.canonical();
            }
        }
        for (lane, item) in output.iter_mut().enumerate().filter(|_| wide_output) {
            *item = outputs.get(core::hint::black_box(lane) % LANES);
        }
    }
    all_sure
}
