//! The reduce shape on the GPU: the lanes are threads, whose accumulators merge within each warp at the end.

use super::{Plan, RawShape, Reduce, Running};
use crate::device::{WARP, ballot, lane, shuffle, shuffle_value, warp};
use crate::items::{Items, Source};
use crate::kernel::{Args, Attempt, RawLaunch};
use crate::reduce::Reducer;
use crate::shapes::sink::{SharedSink, on_gpu::BATCHES_TAKEN};
use crate::shapes::{MOST_IN_FLIGHT, unrolled, value_of};
use core::sync::atomic::Ordering::Relaxed;

const LANES: usize = WARP as usize;
/// A kernel of more instructions than this is limited by arithmetic, and gains nothing by unrolling.
const MOST_UNROLLED_INSTRUCTIONS: u32 = 1000;

/// Adds one round of loads to a lane's accumulator: `count` items from `first`, 32 apart.
///
/// # Safety
///
/// As for [`on_gpu`].
#[inline(always)]
unsafe fn take<K: Reduce>(
    args: &Args<K>,
    arrays: &Items,
    running: Running<K>,
    (first, count): (usize, usize),
    sink: &mut SharedSink,
) -> Running<K> {
    let len = arrays.len as usize;
    // SAFETY: the caller promises live arrays of one length, and every use below stays under that.
    let item = |index| unsafe { arrays.item::<_, _, true>(index) };
    let mut next = Attempt::sure(running);
    let mut add = |index: usize, (left, right)| {
        let value = K::value(args, left, right);
        let added = K::Reducer::add(next.value, arrays.first + index as u64, value);
        next = Attempt { value: added.value, sure: added.sure & next.sure };
    };
    let own = (first..len.min(first + count * LANES)).step_by(LANES);
    if first + (count - 1) * LANES < len {
        let mut items = [(K::Left::blank(), K::Right::blank()); MOST_IN_FLIGHT];
        unrolled(
            count,
            #[inline(always)]
            |k| items[k] = item(first + k * LANES),
        );
        unrolled(
            count,
            #[inline(always)]
            |k| add(first + k * LANES, items[k]),
        );
    } else {
        own.clone().for_each(|index| add(index, item(index)));
    }
    if next.sure {
        return next.value;
    }
    K::Reducer::spill(running, sink);
    for index in own {
        // SAFETY: the caller promises live arrays, and `own` stays under their length.
        let value = unsafe { value_of::<K, true>(args, arrays, index) };
        K::Reducer::spill_value(arrays.first + index as u64, value, sink);
    }
    K::Reducer::start()
}

/// The body of a PTX entry.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, and blocks must be whole warps.
#[inline(always)]
pub unsafe fn on_gpu<K: Reduce>(launch: &RawLaunch<RawShape, K::Params>) {
    let loads = const { Plan::of::<K>().loads };
    // SAFETY: `in_batches` asks of its caller just what this function does.
    unsafe {
        if loads.is_unrolled(launch.shape.items.len as usize, MOST_UNROLLED_INSTRUCTIONS) {
            in_batches::<K>(launch, loads.in_flight)
        } else {
            in_batches::<K>(launch, 1)
        }
    }
}

/// Each thread loads `count` items at a time, which is a constant once this is inlined.
///
/// # Safety
///
/// As for [`on_gpu`].
#[inline(always)]
unsafe fn in_batches<K: Reduce>(launch: &RawLaunch<RawShape, K::Params>, count: usize) {
    let (RawShape { items, sink }, plan) = (&launch.shape, Plan::of::<K>());
    let len = items.len as usize;
    let (size, span) = (plan.batch(len), LANES * count);
    let ((mut batch, warps), mut running) = (warp(), K::Reducer::start());
    // SAFETY: the caller promises live arrays of `K`'s types. The whole warp comes to each shuffle,
    // since `batch` is the same in every lane and the vote ends a warp that has lost one.
    unsafe {
        let args = launch.args::<K>();
        let sink = &mut SharedSink { all: sink.get(), words: plan.words, copy: batch as usize };
        while batch as usize * size < len {
            // The next batch is claimed before this one is done, which hides the atomic's latency.
            let taken =
                if lane() == 0 { sink.all[BATCHES_TAKEN].fetch_add(1, Relaxed) as u32 } else { 0 };
            let mut first = batch as usize * size + lane() as usize;
            let end = len.min(first + size);
            while first < end {
                running = take(&args, items, running, (first, count), sink);
                first += span;
            }
            // A lane that has panicked is gone, and the launch is lost.
            if ballot(true) != u32::MAX {
                return;
            }
            batch = warps + shuffle(taken, 0);
        }

        let mut distance = WARP / 2;
        while distance > 0 {
            let other = shuffle_value(running, lane() + distance);
            let merged = K::Reducer::merge(running, other);
            if merged.sure {
                running = merged.value;
            } else if lane() < distance {
                K::Reducer::spill(other, sink);
            }
            distance /= 2;
        }
        if lane() == 0 {
            K::Reducer::spill(running, sink);
        }
    }
}
