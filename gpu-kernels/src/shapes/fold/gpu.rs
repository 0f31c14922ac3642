//! The fold shape on the GPU: the lanes are threads, whose accumulators merge within each warp at the end.

use super::{BATCHES_TAKEN, BEST_KEY, COPIES, OFFER_COUNT, OFFERS, RUN, WORDS};
use super::{Fold, RawShape, Running, Sealed, Sink, batch, fold_run, items_in_flight};
use crate::device::{WARP, atomic_add, ballot, lane, load, shuffle, warp};
use crate::kernel::{Args, Attempt, RawLaunch};
use crate::shapes::{MOST_IN_FLIGHT, is_unrolled, unrolled};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The sink in global memory, which all the warps update by atomics.
struct SharedSink<'a> {
    all: &'a [AtomicU64],
    /// Where this warp's copy of the sums starts.
    first: usize,
}

impl Sink for SharedSink<'_> {
    #[inline(always)]
    fn add(&mut self, word: usize, amount: i64) {
        // SAFETY: `atomic_add` needs global memory, and the host allocated the sink there.
        unsafe { atomic_add(&self.all[self.first..][..WORDS][word], amount as u64) }
    }

    /// No atomic takes a pair, so each pair whose key is the least so far is listed for the host.
    #[inline(always)]
    fn offer(&mut self, [key, tag]: [u64; 2]) {
        if key != u64::MAX && self.all[BEST_KEY].fetch_max(!key, Relaxed) <= !key {
            let at = OFFERS + 2 * self.all[OFFER_COUNT].fetch_add(1, Relaxed) as usize;
            self.all[at].store(key, Relaxed);
            self.all[at + 1].store(tag, Relaxed);
        }
    }
}

const LANES: usize = WARP as usize;
/// A kernel of more instructions than this is limited by arithmetic, and gains nothing by unrolling.
const MOST_UNROLLED_INSTRUCTIONS: u32 = 1000;

/// Adds one round of loads to a lane's accumulator: `count` items from `first`, 32 apart.
///
/// # Safety
///
/// As for [`on_gpu`].
#[inline(always)]
unsafe fn take<K: Fold>(
    args: &Args<K>,
    shape: &RawShape,
    running: Running,
    (first, count): (usize, usize),
    sink: &mut SharedSink,
) -> Running {
    let RawShape { left, right, first_index, .. } = *shape;
    // SAFETY: the caller promises live arrays of one length, and every use below stays under that.
    let item = |index| unsafe { (load(left, index), load(right, index)) };
    let mut next = Attempt::sure(running);
    let mut add = |index: usize, (left, right)| {
        let added = K::add(args, next.value, first_index + index as u64, left, right);
        next = Attempt { value: added.value, sure: added.sure & next.sure };
    };
    let own = (first..(left.len as usize).min(first + count * LANES)).step_by(LANES);
    if first + (count - 1) * LANES < left.len as usize {
        let mut items =
            [(bytemuck::Zeroable::zeroed(), bytemuck::Zeroable::zeroed()); MOST_IN_FLIGHT];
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
    K::spill(running, sink);
    own.for_each(|index| {
        K::spill_item(args, first_index + index as u64, item(index).0, item(index).1, sink)
    });
    K::START
}

/// The body of a PTX entry.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, and blocks must be whole warps.
#[inline(always)]
pub unsafe fn on_gpu<K: Fold>(launch: &RawLaunch<RawShape, K::Params>) {
    // SAFETY: these functions ask of their caller just what this one does.
    unsafe {
        if !K::is_order_free(Sealed) {
            in_runs::<K>(launch)
        } else if is_unrolled::<K>(launch.shape.left.len as usize, MOST_UNROLLED_INSTRUCTIONS) {
            in_batches::<K>(launch, items_in_flight::<K>())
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
unsafe fn in_batches<K: Fold>(launch: &RawLaunch<RawShape, K::Params>, count: usize) {
    let len = launch.shape.left.len as usize;
    let (size, span) = (batch::<K>(len), LANES * count);
    let ((mut batch, warps), mut running) = (warp(), K::START);
    // SAFETY: the caller promises live arrays of `K`'s types. The whole warp comes to each shuffle,
    // since `batch` is the same in every lane and the vote ends a warp that has lost one.
    unsafe {
        let args = launch.args::<K>();
        let sink = &mut SharedSink {
            all: launch.shape.sink.get(),
            first: batch as usize % COPIES * WORDS,
        };
        while batch as usize * size < len {
            // The next batch is claimed before this one is done, which hides the atomic's latency.
            let taken =
                if lane() == 0 { sink.all[BATCHES_TAKEN].fetch_add(1, Relaxed) as u32 } else { 0 };
            let mut first = batch as usize * size + lane() as usize;
            let end = len.min(first + size);
            while first < end {
                running = take(&args, &launch.shape, running, (first, count), sink);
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
            let mut other = running;
            for word in &mut other {
                *word = shuffle_word(*word, lane() + distance);
            }
            let merged = K::merge(running, other);
            if merged.sure {
                running = merged.value;
            } else if lane() < distance {
                K::spill(other, sink);
            }
            distance /= 2;
        }
        if lane() == 0 {
            K::spill(running, sink);
        }
    }
}

/// Reads a word from another lane.
///
/// # Safety
///
/// As for [`shuffle`].
#[inline(always)]
unsafe fn shuffle_word(word: u64, from: u32) -> u64 {
    // SAFETY: the caller promises that the whole warp calls this together.
    unsafe {
        u64::from(shuffle((word >> 32) as u32, from)) << 32 | u64::from(shuffle(word as u32, from))
    }
}

/// A sink that takes any amounts and any number of offers, as a CPU's does.
struct LaneSink<'a> {
    /// An even copy of the sums, and the odd one after it.
    low: SharedSink<'a>,
    high: SharedSink<'a>,
    least: [u64; 2],
}

impl Sink for LaneSink<'_> {
    #[inline(always)]
    fn add(&mut self, word: usize, amount: i64) {
        let low = i64::from(amount as i32);
        self.low.add(word, low);
        if low != amount {
            self.high.add(word, (amount >> 32) + i64::from(low < 0));
        }
    }

    #[inline(always)]
    fn offer(&mut self, pair: [u64; 2]) {
        self.least = pair.min(self.least);
    }
}

/// Runs a kernel whose result may depend on the order: each thread folds one [`RUN`] at a time.
///
/// # Safety
///
/// As for [`on_gpu`].
#[inline(always)]
unsafe fn in_runs<K: Fold>(launch: &RawLaunch<RawShape, K::Params>) {
    let RawShape { left, right, sink, first_index } = launch.shape;
    // SAFETY: the caller promises live arrays of `K`'s types. Only the sink is written, by atomics.
    let (args, left, right, all) =
        unsafe { (launch.args::<K>(), left.get(), right.get(), sink.get()) };
    let (warp, warps) = warp();
    let copy = |odd: usize| SharedSink { all, first: (2 * warp as usize + odd) % COPIES * WORDS };
    let mut sink = LaneSink { low: copy(0), high: copy(1), least: [u64::MAX; 2] };
    let own = (warp * WARP + lane()) as usize * RUN;
    for first in (own..left.len()).step_by(warps as usize * LANES * RUN) {
        let end = left.len().min(first + RUN);
        let items = (&left[first..end], &right[first..end]);
        fold_run(&args, first_index + first as u64, items, &mut sink);
    }
    // SAFETY: every lane that has not panicked comes to the vote, and all or none go on.
    unsafe {
        if ballot(true) != u32::MAX {
            return;
        }
        for distance in [16, 8, 4, 2, 1] {
            sink.offer(sink.least.map(|word| shuffle_word(word, lane() ^ distance)));
        }
    }
    if lane() == 0 {
        sink.low.offer(sink.least);
    }
}
