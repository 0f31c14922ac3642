//! The scatter shape on the GPU: a thread takes one item, or one sum, at a time.

use super::{ADD, Amount, COUNT, RawShape, Scatter, Terms};
use crate::device::{WARP, lane, shared_memory, sync_block, warp, warp_in_block};
use crate::kernel::RawLaunch;
use crate::reduce::Summable;
use crate::shapes::value_of;
use core::slice;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The body of a PTX entry.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, of which no other overlaps the output or the table.
/// The number of the table's copies must be a power of two. Blocks must have the shared memory that the phase
/// needs.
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
        let own_items = (thread as usize..shape.items.len as usize).step_by(threads);
        if K::Value::IS_COUNT && shape.phase == COUNT {
            let bins =
                own_items.map(|index| value_of::<K, true>(&args, &shape.items, index).term(0));
            let bins = bins.flatten().map(|(bin, _)| shape.checked(bin) as usize);
            count_in_block(bins, shape.output.len as usize, |bin, count| {
                sums.add_anywhere::<true>(sums.slot(bin as u64, 1, 0), count)
            });
            return sums.report();
        } else if shape.phase != ADD {
            for number in shape.numbers::<K>().skip(thread as usize).step_by(threads) {
                shape.settle::<K, 1>(&sums, number);
            }
            return;
        }
        for index in own_items {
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

/// Counts the `bins` of all the block's threads in shared memory, whose atomics are much quicker than global
/// ones. One thread then calls `take` with each bin and its count.
///
/// # Safety
///
/// The whole block must call this together, and have `len` words of 32 bits in shared memory.
#[inline(always)]
unsafe fn count_in_block(
    bins: impl Iterator<Item = usize>,
    len: usize,
    mut take: impl FnMut(usize, u32),
) {
    let (warp, warps) = warp_in_block();
    let own = ((warp * WARP + lane()) as usize..len).step_by((warps * WARP) as usize);
    // SAFETY: the caller promises the shared memory, and that all the threads come to each barrier. A
    // barrier does not wait for one that has panicked.
    unsafe {
        let counts = slice::from_raw_parts(shared_memory().cast::<AtomicU32>(), len);
        own.clone().for_each(|bin| counts[bin].store(0, Relaxed));
        sync_block();
        for bin in bins {
            counts[bin].fetch_add(1, Relaxed);
        }
        sync_block();
        own.for_each(|bin| take(bin, counts[bin].load(Relaxed)));
    }
}
