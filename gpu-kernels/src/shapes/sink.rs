//! The sink, in which the results of a [reduction](super::reduce) or a [fold](super::fold) gather.
//!
//! It holds integer sums and one least pair. Those combine exactly, in any order.

use crate::kernel::RawSlice;
use crate::shared;

/// Where a reduction's or a fold's results gather.
pub trait Sink {
    /// Adds to one of the sink's sums.
    fn add(&mut self, word: usize, amount: i64);
    /// Offers a `[key, tag]` pair. The sink keeps the least pair, and ignores a key of `u64::MAX`.
    fn offer(&mut self, pair: [u64; 2]);
}

/// The least pair of a sink that has had no offer.
#[doc(hidden)]
pub const NO_OFFER: [u64; 2] = [u64::MAX; 2];
/// The most items in one launch on the GPU. Each adds under 2³⁴ to a sum, which so stays within 64 bits.
#[doc(hidden)]
pub const MOST_ITEMS: usize = 1 << 28;

/// A range of the items for a CPU thread, and that thread's own sink.
#[doc(hidden)]
#[shared(bytes = 336)]
pub struct Part {
    pub items: crate::items::Items,
    /// The `i128`s to add to.
    pub words: RawSlice,
    /// Two `u64`s: the least pair so far.
    pub least: RawSlice,
}

impl Part {
    /// # Safety
    ///
    /// `words` and `least` must be as described, and nothing else may use them for `'a`.
    #[inline(always)]
    pub(super) unsafe fn sink<'a>(&self) -> ThreadSink<'a> {
        // SAFETY: the caller promises sole use of both arrays, the second of which is one pair.
        unsafe { ThreadSink { words: self.words.get_mut(), least: &mut *self.least.pointer() } }
    }
}

/// One CPU thread's own sink, which the host later joins with the others.
pub(super) struct ThreadSink<'a> {
    words: &'a mut [i128],
    least: &'a mut [u64; 2],
}

impl Sink for ThreadSink<'_> {
    #[inline]
    fn add(&mut self, word: usize, amount: i64) {
        self.words[word] += i128::from(amount);
    }

    #[inline]
    fn offer(&mut self, pair: [u64; 2]) {
        *self.least = pair.min(*self.least);
    }
}

/// The places of things in a GPU's sink, which is an array of `u64`s. It has three counters, then the
/// copies of the sums, and then room for an offer from each warp. All but that room start as zeros.
#[doc(hidden)]
pub mod on_gpu {
    /// The word that holds the complement of the least key, so that it can start as zero.
    pub const BEST_KEY: usize = 0;
    /// The word that counts the batches which warps have taken after their first.
    pub const BATCHES_TAKEN: usize = 1;
    /// The word that counts the pairs which were the least so far when they were offered.
    pub const OFFER_COUNT: usize = 2;
    /// The word at which the sums start.
    pub const SUMS: usize = 16;
    /// The number of copies of the sums, which spreads the contention for them.
    pub const COPIES: usize = 4;

    /// The word at which the list of offers starts, if each copy has that many sums.
    pub const fn offers(words: usize) -> usize {
        SUMS + COPIES * words
    }
}

#[cfg(target_arch = "nvptx64")]
pub(super) use shared_sink::SharedSink;

#[cfg(target_arch = "nvptx64")]
mod shared_sink {
    use super::Sink;
    use super::on_gpu::{BEST_KEY, COPIES, OFFER_COUNT, SUMS, offers};
    use crate::device::atomic_add;
    use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

    /// The sink in global memory, which all the warps update by atomics.
    pub struct SharedSink<'a> {
        pub all: &'a [AtomicU64],
        /// The number of sums in each copy.
        pub words: usize,
        /// Any number, which chooses the copy to add to.
        pub copy: usize,
    }

    impl Sink for SharedSink<'_> {
        #[inline(always)]
        fn add(&mut self, word: usize, amount: i64) {
            let sums = &self.all[SUMS + self.copy % COPIES * self.words..][..self.words];
            // SAFETY: `atomic_add` needs global memory, and the host allocated the sink there.
            unsafe { atomic_add(&sums[word], amount as u64) }
        }

        /// No atomic takes a pair, so each pair whose key is the least so far is listed for the host.
        #[inline(always)]
        fn offer(&mut self, [key, tag]: [u64; 2]) {
            if key != u64::MAX && self.all[BEST_KEY].fetch_max(!key, Relaxed) <= !key {
                let at =
                    offers(self.words) + 2 * self.all[OFFER_COUNT].fetch_add(1, Relaxed) as usize;
                self.all[at].store(key, Relaxed);
                self.all[at + 1].store(tag, Relaxed);
            }
        }
    }
}
