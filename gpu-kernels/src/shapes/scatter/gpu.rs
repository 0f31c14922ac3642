//! The scatter shape on the GPU: a thread takes one item, or one sum, at a time.

use super::{ADD, Amount, COUNT, RawShape, Scatter, Sums, Terms};
use crate::device::{WARP, lane, shared_memory, sync_block, warp, warp_in_block};
use crate::items::Source;
use crate::kernel::{Args, RawLaunch};
use crate::reduce::Summable;
use crate::shapes::{unrolled_within, value_of};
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
        if K::Value::IS_COUNT && shape.phase == COUNT {
            count_in_block::<K>(&args, shape, &mut sums);
            return sums.report();
        } else if shape.phase != ADD {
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

/// Counts a block's items in shared memory, whose atomics are much quicker than global ones, and then adds the
/// counts to the table.
///
/// # Safety
///
/// As for [`on_gpu`]. The whole block must call this together.
#[inline(always)]
unsafe fn count_in_block<K: Scatter>(args: &Args<K>, shape: &RawShape, sums: &mut Sums) {
    // Memory is kept busy by loading several small items before any is used.
    const MOST_LOADS: usize = 4;
    let loads = if K::Left::BYTES + K::Right::BYTES <= 16 { MOST_LOADS } else { 1 };
    let threads = |(warp, warps)| ((warp * WARP + lane()) as usize, (warps * WARP) as usize);
    let ((in_grid, of_grid), (in_block, of_block)) = (threads(warp()), threads(warp_in_block()));
    let (len, bins) = (shape.items.len as usize, shape.output.len as usize);
    let own_bins = (in_block..bins).step_by(of_block);
    // SAFETY: the caller promises the shared memory, and that all the threads come to each barrier, which does
    // not wait for one that has panicked. Each index that is loaded is under the live arrays' length.
    unsafe {
        let counts = slice::from_raw_parts(shared_memory().cast::<AtomicU32>(), bins);
        own_bins.clone().for_each(|bin| counts[bin].store(0, Relaxed));
        sync_block();
        for first in (in_grid..len).step_by(loads * of_grid) {
            let index = |load: usize| first + load * of_grid;
            let mut items = [(K::Left::blank(), K::Right::blank()); MOST_LOADS];
            unrolled_within::<MOST_LOADS>(
                loads,
                #[inline(always)]
                |load| items[load] = shape.items.item::<_, _, true>(index(load).min(len - 1)),
            );
            unrolled_within::<MOST_LOADS>(
                loads,
                #[inline(always)]
                |load| {
                    if index(load) < len
                        && let Some((bin, _)) = K::value(args, items[load].0, items[load].1).term(0)
                    {
                        counts[shape.checked(bin) as usize].fetch_add(1, Relaxed);
                    }
                },
            );
        }
        sync_block();
        for bin in own_bins {
            sums.add_anywhere::<true>(sums.slot(bin as u64, 1, 0), counts[bin].load(Relaxed));
        }
    }
}
