//! The fold shape on the GPU: each thread folds one run at a time.

use super::{Fold, RUN, RawShape, Sink, WORDS, fold_run};
use crate::device::{WARP, ballot, lane, shuffle_value, warp};
use crate::kernel::RawLaunch;
use crate::shapes::sink::{NO_OFFER, SharedSink};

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

/// The body of a PTX entry.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, and blocks must be whole warps.
#[inline(always)]
pub unsafe fn on_gpu<K: Fold>(launch: &RawLaunch<RawShape, K::Params>) {
    let (RawShape { items, sink }, (warp, warps)) = (&launch.shape, warp());
    // SAFETY: the caller promises live arrays of `K`'s types, of which only the sink is written, by
    // atomics. Every lane that has not panicked comes to the vote, and all or none go on.
    unsafe {
        let (args, all) = (launch.args::<K>(), sink.get());
        let copy = |odd: usize| SharedSink { all, words: WORDS, copy: 2 * warp as usize + odd };
        let mut sink = LaneSink { low: copy(0), high: copy(1), least: NO_OFFER };
        let own = (warp * WARP + lane()) as usize * RUN;
        for first in (own..items.len as usize).step_by((warps * WARP) as usize * RUN) {
            fold_run(&args, items, first, &mut sink);
        }
        if ballot(true) != u32::MAX {
            return;
        }
        for distance in [16, 8, 4, 2, 1] {
            sink.offer(shuffle_value(sink.least, lane() ^ distance));
        }
        if lane() == 0 {
            sink.low.offer(sink.least);
        }
    }
}
