//! The zip shape on the GPU: a warp takes consecutive items, a few for each thread.

use super::{RawShape, Zip, items_in_flight, staging_bytes};
use crate::device::{
    WARP, lane, load, optimisation_barrier, shared_memory, store, sync_warp, warp, warp_in_block,
};
use crate::kernel::{RawLaunch, RawSlice};
use crate::shapes::{MOST_IN_FLIGHT, is_unrolled, unrolled};
use crate::shared::Shared;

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
    // SAFETY: `zip` asks of its caller just what this function does.
    unsafe {
        if is_unrolled::<K>(launch.shape.left.len as usize, MOST_UNROLLED_INSTRUCTIONS) {
            zip::<K>(launch, items_in_flight::<K>())
        } else {
            zip::<K>(launch, 1)
        }
    }
}

/// Each thread takes `count` items at a time, which is a constant once this is inlined.
///
/// # Safety
///
/// As for [`on_gpu`].
#[inline(always)]
unsafe fn zip<K: Zip>(launch: &RawLaunch<RawShape, K::Params>, count: usize) {
    let (RawShape { left, right, output, notes }, (task, warps)) = (launch.shape, warp());
    let (len, span) = (left.len as usize, LANES * count);
    // SAFETY: the caller promises live arrays of `len` items. Every index is under `len`, and no other
    // warp stores to it. `first` is the same in every lane, so the whole warp calls `store_in_order`.
    unsafe {
        let args = launch.args::<K>();
        let mut first = task as usize * span;
        while first < len {
            let index = |k: usize| first + k * LANES + lane() as usize;
            let mut items =
                [(bytemuck::Zeroable::zeroed(), bytemuck::Zeroable::zeroed()); MOST_IN_FLIGHT];
            // Lanes past the end repeat the last item, and store nothing.
            unrolled(
                count,
                #[inline(always)]
                |k| {
                    let index = index(k).min(len - 1);
                    items[k] = (load::<K::Left>(left, index), load::<K::Right>(right, index));
                },
            );
            let mut unsure = 0u32;
            unrolled(
                count,
                #[inline(always)]
                |k| {
                    let quick = K::apply::<false>(&args, items[k].0, items[k].1);
                    // The flag and the note come first, or what they are made from would stay in registers.
                    let redo = u32::from(!quick.sure & (index(k) < len));
                    unsure |=
                        if size_of::<K::Left>() > 32 { optimisation_barrier(redo) } else { redo }
                            << k;
                    if index(k) < len {
                        store(notes, index(k), quick.value.1.canonical());
                    }
                    let value = quick.value.0.canonical();
                    match (staging_bytes::<K>(), align_of::<K::Output>()) {
                        (0, _) if index(k) < len => store(output, index(k), value),
                        (0, _) => {}
                        (_, 4) => store_in_order::<K, u32>(output, first + k * LANES, value),
                        _ => store_in_order::<K, u64>(output, first + k * LANES, value),
                    }
                },
            );
            // The careful form loads its item again, so that the quick form need not keep it in registers.
            while unsure != 0 {
                let index = index(unsure.trailing_zeros() as usize);
                let (value, note) =
                    K::apply::<true>(&args, load(left, index), load(right, index)).value;
                store(output, index, value.canonical());
                store(notes, index, note.canonical());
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
        stage.add(lane() as usize * (words | 1)).cast::<K::Output>().write(value);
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
