//! The GPU form: a warp takes consecutive items, a few for each thread.

use super::{RawShape, Zip, items_in_flight};
use crate::device::{WARP, lane, load, store, warp};
use crate::kernel::RawLaunch;
use crate::shapes::{MOST_IN_FLIGHT, unrolled};
use crate::shared::Shared;

/// The body of a PTX entry.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, of which no other overlaps an output.
#[inline(always)]
pub unsafe fn on_gpu<K: Zip>(launch: &RawLaunch<RawShape, K::Params>) {
    let ([left, right, output, notes], step) = (launch.shape.arrays, WARP as usize);
    let (len, span, (task, warps)) = (left.len as usize, step * items_in_flight::<K>(), warp());
    // SAFETY: the caller's promise. Indices are under `len`, and no other thread has them.
    unsafe {
        let args = launch.args::<K>();
        let mut first = task as usize * span + lane() as usize;
        while first < len {
            let mut items =
                [(bytemuck::Zeroable::zeroed(), bytemuck::Zeroable::zeroed()); MOST_IN_FLIGHT];
            unrolled(
                items_in_flight::<K>(),
                #[inline(always)]
                |k| {
                    let index = (first + k * step).min(len - 1);
                    items[k] = (load::<K::Left>(left, index), load::<K::Right>(right, index));
                },
            );
            let mut unsure = 0u32;
            unrolled(
                items_in_flight::<K>(),
                #[inline(always)]
                |k| {
                    if first + k * step < len {
                        let quick = K::apply::<false>(&args, items[k].0, items[k].1);
                        store(output, first + k * step, quick.value.0.canonical());
                        store(notes, first + k * step, quick.value.1.canonical());
                        unsure |= u32::from(!quick.sure) << k;
                    }
                },
            );
            // Loaded again, so that the quick form need keep nothing for it.
            while unsure != 0 {
                let index = first + unsure.trailing_zeros() as usize * step;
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
