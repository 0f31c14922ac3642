//! The zip shape on the CPU: a loop over a run of items, which the compiler vectorises.

use super::Zip;
use crate::kernel::Args;
use crate::shared::Shared;
use bytemuck::{Pod, Zeroable};
use core::slice;

#[inline(always)]
pub fn zip<K: Zip>(
    args: &Args<K>,
    left: &[K::Left],
    right: &[K::Right],
    output: &mut [K::Output],
    notes: &mut [K::Note],
) {
    const RUN: usize = 256;
    let (inputs, outputs) = (
        left.chunks(RUN).zip(right.chunks(RUN)),
        output.chunks_mut(RUN).zip(notes.chunks_mut(RUN)),
    );
    for ((left, right), (output, notes)) in inputs.zip(outputs) {
        let (len, mut sure) = (left.len(), [true; RUN]);
        let (right, output, notes) = (&right[..len], &mut output[..len], &mut notes[..len]);
        let sure = &mut sure[..len];
        let all_sure = match (is_wide::<K::Left>(), align_of::<K::Left>()) {
            (true, 8) => transposed::<K, u64>(args, left, right, output, notes, sure),
            (true, _) => transposed::<K, u32>(args, left, right, output, notes, sure),
            (false, _) => {
                let mut all_sure = true;
                // Indexing slices of one known length lets the compiler drop every bounds check.
                for i in 0..len {
                    let quick = K::apply::<false>(args, left[i], right[i]);
                    (output[i], notes[i], sure[i]) =
                        (quick.value.0.canonical(), quick.value.1.canonical(), quick.sure);
                    all_sure &= quick.sure;
                }
                all_sure
            }
        };
        // For a kernel that is always sure, none of this is compiled.
        if !all_sure {
            for i in (0..len).filter(|&i| !sure[i]) {
                let (value, note) = K::apply::<true>(args, left[i], right[i]).value;
                (output[i], notes[i]) = (value.canonical(), note.canonical());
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
#[inline(always)]
fn transposed<K: Zip, W: Pod>(
    args: &Args<K>,
    left: &[K::Left],
    right: &[K::Right],
    output: &mut [K::Output],
    notes: &mut [K::Note],
    sure: &mut [bool],
) -> bool {
    let mut all_sure = true;
    let wide_output = is_wide::<K::Output>() && align_of::<K::Output>() == size_of::<W>();
    let [mut lefts, mut outputs] = [(); 2].map(|()| Columns::<W>(Zeroable::zeroed()));
    for first in (0..left.len()).step_by(LANES) {
        let len = LANES.min(left.len() - first);
        let (right, output) = (&right[first..][..len], &mut output[first..][..len]);
        let (notes, sure) = (&mut notes[first..][..len], &mut sure[first..][..len]);
        // `black_box` keeps the two transposing loops from being turned into gathers again.
        for (lane, &item) in left[first..][..len].iter().enumerate() {
            lefts.set(core::hint::black_box(lane) % LANES, item);
        }
        for lane in 0..len {
            let quick = K::apply::<false>(args, lefts.get(lane), right[lane]);
            (notes[lane], sure[lane]) = (quick.value.1.canonical(), quick.sure);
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
