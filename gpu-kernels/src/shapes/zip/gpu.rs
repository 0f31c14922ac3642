//! The zip shape on the GPU: a warp takes consecutive items, a few for each thread.

use super::{RawShape, Zip, loads, note_slot, output_slot, staging_bytes};
use crate::device::{
    WARP, lane, optimisation_barrier, shared_memory, sync_warp, warp, warp_in_block,
};
use crate::items::{Destination, Source};
use crate::kernel::{Attempt, RawLaunch, RawSlice};
use crate::shapes::{MOST_IN_FLIGHT, unrolled};
use crate::shared::Shared;
use core::ops::Range;

const LANES: usize = WARP as usize;
/// A kernel of more instructions than this is limited by arithmetic, and gains nothing by unrolling.
const MOST_UNROLLED_INSTRUCTIONS: u32 = 400;

/// The body of a PTX entry.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, of which no other overlaps an output. Blocks
/// must be whole warps, with [`staging_bytes`] of shared memory for each.
#[inline(always)]
pub unsafe fn on_gpu<K: Zip>(launch: &RawLaunch<RawShape, K::Params>) {
    let (len, loads) = (launch.shape.items.len as usize, loads::<K>());
    // SAFETY: `zip` asks of its caller just what this function does, and the two ranges do not overlap.
    unsafe {
        if K::BUILT_IN {
            return zip::<K, true>(launch, 0..len, loads.in_flight);
        }
        // A user's kernel has a form that takes single items anyway. That does the last few, so the unrolled
        // form need not look out for the end.
        let is_unrolled = loads.is_unrolled(len, MOST_UNROLLED_INSTRUCTIONS);
        let whole = if is_unrolled { len - len % (LANES * loads.in_flight) } else { 0 };
        zip::<K, false>(launch, 0..whole, loads.in_flight);
        zip::<K, true>(launch, whole..len, 1);
    }
}

/// Each thread takes `count` items at a time, which is a constant once this is inlined. Unless `IS_RAGGED`,
/// the range is whole rounds of that many for each lane.
///
/// # Safety
///
/// As for [`on_gpu`], and the range must be within the items.
#[inline(always)]
unsafe fn zip<K: Zip, const IS_RAGGED: bool>(
    launch: &RawLaunch<RawShape, K::Params>,
    range: Range<usize>,
    count: usize,
) {
    let (arrays, (task, warps)) = (&launch.shape.items, warp());
    let (len, span) = (range.end, LANES * count);
    let (notes, output) = (note_slot::<K>(), output_slot::<K>());
    // SAFETY: the caller promises live arrays of `len` items. Every index is under `len`, and no other
    // warp stores to it. `first` is the same in every lane, so the whole warp calls `store_in_order`.
    unsafe {
        let args = launch.args::<K>();
        let mut first = range.start + task as usize * span;
        while first < len {
            let index = |k: usize| first + k * LANES + lane() as usize;
            let mut items = [(K::Left::blank(), K::Right::blank()); MOST_IN_FLIGHT];
            let is_present = |k: usize| !IS_RAGGED || index(k) < len;
            // Lanes past the end repeat the last item, and store nothing. If it is updated in place they
            // leave it alone, as they might see its new value.
            let is_idle = |k: usize| K::IN_PLACE > 0 && !is_present(k);
            unrolled(
                count,
                #[inline(always)]
                |k| {
                    if !is_idle(k) {
                        items[k] = arrays.item::<_, _, true>(if IS_RAGGED {
                            index(k).min(len - 1)
                        } else {
                            index(k)
                        });
                    }
                },
            );
            let mut unsure = 0u32;
            unrolled(
                count,
                #[inline(always)]
                |k| {
                    let quick = if is_idle(k) {
                        Attempt::sure((K::Output::blank(), K::Note::blank()))
                    } else {
                        K::apply::<false>(&args, items[k].0, items[k].1)
                    };
                    // The flag and the note come first, or what they are made from would stay in registers.
                    let redo = u32::from(!quick.sure & is_present(k));
                    unsure |=
                        if size_of::<K::Left>() > 32 { optimisation_barrier(redo) } else { redo }
                            << k;
                    if is_present(k) {
                        quick.value.1.store::<true>(arrays, notes, index(k));
                    }
                    let (value, whole) = (quick.value.0, arrays.slice::<K::Output>(output, 0..len));
                    match (staging_bytes::<K>(), align_of::<K::Output>()) {
                        (0, _) if is_present(k) => value.store::<true>(arrays, output, index(k)),
                        (0, _) => {}
                        (_, 4) => store_in_order::<K, u32>(whole, first + k * LANES, value),
                        _ => store_in_order::<K, u64>(whole, first + k * LANES, value),
                    }
                },
            );
            // The careful form loads its item again, so that the quick form need not keep it in registers.
            while unsure != 0 {
                let index = index(unsure.trailing_zeros() as usize);
                let (left, right) = arrays.item::<_, _, true>(index);
                let (value, note) = K::apply::<true>(&args, left, right).value;
                value.store::<true>(arrays, output, index);
                note.store::<true>(arrays, notes, index);
                unsure &= unsure - 1;
            }
            first += warps as usize * span;
        }
    }
}

/// Stores each lane's value from `first` on, with neighbouring lanes writing neighbouring words.
/// Otherwise each word would be a transaction of its own, and the kernel would be limited by those.
///
/// # Safety
///
/// As for [`on_gpu`], with `W` of the output's alignment. The whole warp must call this together.
#[inline(always)]
unsafe fn store_in_order<K: Zip, W: Copy>(output: RawSlice, first: usize, value: K::Output) {
    let words = size_of::<K::Output>() / size_of::<W>();
    let present = (output.len as usize).saturating_sub(first).min(LANES) * words;
    // SAFETY: each warp has `staging_bytes` of shared memory to itself, in which each lane writes its
    // own words before the warp synchronises. `present` keeps the stores within the output.
    unsafe {
        let stage =
            shared_memory().add(warp_in_block().0 as usize * staging_bytes::<K>()).cast::<W>();
        stage.add(lane() as usize * (words | 1)).cast::<K::Output>().write(value.canonical());
        sync_warp();
        for word in (0..words as u32).map(|round| round * WARP + lane()) {
            let staged = if words.is_multiple_of(2) { word + word / words as u32 } else { word };
            if (word as usize) < present {
                (output.address as *mut W)
                    .add(first * words + word as usize)
                    .write(stage.add(staged as usize).read());
            }
        }
        sync_warp();
    }
}
