//! The scatter shape on the GPU: a thread takes one item, or one sum, at a time.

use super::{ADD, Amount, RawShape, Scatter, Terms};
use crate::device::{WARP, lane, warp};
use crate::kernel::RawLaunch;
use crate::reduce::Summable;
use crate::shapes::value_of;

/// The body of a PTX entry.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, of which no other overlaps the output or the table.
/// The number of the table's copies must be a power of two.
#[inline(always)]
pub unsafe fn on_gpu<K: Scatter>(launch: &RawLaunch<RawShape, K::Params>) {
    let (shape, (warp, warps)) = (&launch.shape, warp());
    let (thread, threads) = (warp * WARP + lane(), (warps * WARP) as usize);
    // SAFETY: the caller promises live arrays of `K`'s types. Each index is under its array's length, and
    // each of the output's numbers is one thread's. The table is only used through atomics.
    unsafe {
        // Neighbouring threads add to different copies, so that they do not queue for one cell.
        let (args, mut sums) =
            (launch.args::<K>(), shape.table.sums(thread & (shape.table.copies - 1)));
        if shape.phase != ADD {
            for number in shape.numbers::<K>().skip(thread as usize).step_by(threads) {
                shape.settle::<K, 1>(&sums, number);
            }
            return;
        }
        for index in (thread as usize..shape.items.len as usize).step_by(threads) {
            let terms = value_of::<K, true>(&args, &shape.items, index);
            for term in 0..K::Value::MOST {
                for part in 0..Amount::<K>::PARTS {
                    let prepared = RawShape::for_main::<K>(&sums, &terms, [term, part]);
                    shape.add::<K, true>(&mut sums, &terms, [term, part], prepared);
                }
            }
        }
        sums.report();
    }
}
