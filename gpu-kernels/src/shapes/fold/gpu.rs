//! The GPU form: the lanes are threads, whose results merge within each warp at the end.

use super::{BEST_KEY, COPIES, Fold, RawShape, Sink, WORDS, items_in_flight};
use crate::device::{WARP, add_to, lane, load, shuffle, warp};
use crate::kernel::{Attempt, RawLaunch};
use crate::shapes::{MOST_IN_FLIGHT, unrolled};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

struct SharedSink<'a> {
    all: &'a [AtomicU64],
    /// Where this warp's copy of the sums starts.
    first: usize,
}

impl Sink for SharedSink<'_> {
    #[inline(always)]
    fn add(&mut self, word: usize, amount: i64) {
        // SAFETY: the sink is the host's allocation, which is global.
        unsafe { add_to(&self.all[self.first..][..WORDS][word], amount as u64) }
    }

    /// No atomic takes a pair, so those that are best as they come are listed for the host.
    #[inline(always)]
    fn offer(&mut self, [key, tag]: [u64; 2]) {
        if key != u64::MAX && self.all[BEST_KEY].fetch_max(!key, Relaxed) <= !key {
            let at = BEST_KEY + 2 + 2 * self.all[BEST_KEY + 1].fetch_add(1, Relaxed) as usize;
            self.all[at].store(key, Relaxed);
            self.all[at + 1].store(tag, Relaxed);
        }
    }
}

/// The body of a PTX entry.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, and blocks must be whole warps.
#[inline(always)]
pub unsafe fn on_gpu<K: Fold>(launch: &RawLaunch<RawShape, K::Params>) {
    let (RawShape { arrays: [left, right], sink, first_index }, step) =
        (launch.shape, WARP as usize);
    let (len, span, (task, warps)) = (left.len as usize, step * items_in_flight::<K>(), warp());
    // SAFETY: the caller's promise. Indices are under `len`, and the whole warp comes to the shuffles.
    unsafe {
        let args = launch.args::<K>();
        let sink = &mut SharedSink { all: sink.get(), first: task as usize % COPIES * WORDS };
        let (mut running, mut first) = (K::START, task as usize * span + lane() as usize);
        while first < len {
            let mut next = Attempt::sure(running);
            let mut take = |index: usize, (left, right)| {
                let added = K::add(&args, next.value, first_index + index as u64, left, right);
                next = Attempt { value: added.value, sure: added.sure & next.sure };
            };
            let own = (first..len.min(first + span)).step_by(step);
            if first + span - step < len {
                let mut items =
                    [(bytemuck::Zeroable::zeroed(), bytemuck::Zeroable::zeroed()); MOST_IN_FLIGHT];
                unrolled(
                    items_in_flight::<K>(),
                    #[inline(always)]
                    |k| items[k] = (load(left, first + k * step), load(right, first + k * step)),
                );
                unrolled(
                    items_in_flight::<K>(),
                    #[inline(always)]
                    |k| take(first + k * step, items[k]),
                );
            } else {
                own.clone().for_each(|index| take(index, (load(left, index), load(right, index))));
            }
            if !next.sure {
                K::spill(running, sink);
                own.for_each(|index| {
                    K::spill_item(
                        &args,
                        first_index + index as u64,
                        load(left, index),
                        load(right, index),
                        sink,
                    )
                });
            }
            running = if next.sure { next.value } else { K::START };
            first += warps as usize * span;
        }

        let mut distance = WARP / 2;
        while distance > 0 {
            let mut other = running;
            for word in &mut other {
                let from = lane() + distance;
                *word = u64::from(shuffle((*word >> 32) as u32, from)) << 32
                    | u64::from(shuffle(*word as u32, from));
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
