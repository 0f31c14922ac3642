//! The fold shape: one or two arrays reduced to a few numbers, at the speed of memory.
//!
//! Each lane folds its share of the items into a small running result, in increasing order. When
//! that cannot take an item, and at the end, it is spilt into a sink of integer sums and one least
//! pair. A kernel must reach the same sink however the items are shared out.

#[cfg(not(target_arch = "nvptx64"))]
mod cpu;
#[cfg(target_arch = "nvptx64")]
mod gpu;

#[cfg(not(target_arch = "nvptx64"))]
pub use cpu::{Totals, on_cpu};
#[cfg(target_arch = "nvptx64")]
pub use gpu::on_gpu;

use crate::kernel::{Args, Attempt, Kernel, RawSlice};
use crate::shared::{Shared, shared_struct};

/// A running result. Words that a kernel leaves alone cost nothing.
pub type Running = [u64; 8];
/// The sums in a sink.
pub const WORDS: usize = 552;
/// The most items in one launch on the GPU, which keeps its sums within 64 bits.
pub const MOST_ITEMS: usize = 1 << 28;

/// Where a fold's results gather.
pub trait Sink {
    /// Adds to one of the [`WORDS`]. One item may add under 2³⁴ to each.
    fn add(&mut self, word: usize, amount: i64);
    /// Offers a key and a tag, of which the least pair is kept. A key of `u64::MAX` is none.
    ///
    /// A kernel that makes offers must always be sure.
    fn offer(&mut self, pair: [u64; 2]);
}

/// A kernel of the fold shape.
pub trait Fold: Kernel {
    /// The first input.
    type Left: Shared;
    /// The second input, or `()`.
    type Right: Shared;
    /// The result of no items.
    const START: Running;

    /// With one more item, if that is sure. It should be free of branches.
    fn add(
        args: &Args<Self>,
        running: Running,
        index: u64,
        left: Self::Left,
        right: Self::Right,
    ) -> Attempt<Running>;
    /// Two results as one, if that is sure.
    fn merge(a: Running, b: Running) -> Attempt<Running>;
    /// Puts a result into the sink.
    fn spill(running: Running, sink: &mut impl Sink);
    /// Puts one item into the sink.
    fn spill_item(
        args: &Args<Self>,
        index: u64,
        left: Self::Left,
        right: Self::Right,
        sink: &mut impl Sink,
    );
}

/// The items that each thread of a warp loads before it uses any, to keep the memory busy.
pub const fn items_in_flight<K: Fold>() -> usize {
    super::items_in(size_of::<K::Left>() + size_of::<K::Right>())
}

/// Rounds of loads in a batch. Warps take batches as they become free, so that all end together.
pub const BATCH: usize = 16;
/// Copies of the sums on the GPU, which spread the contention for them.
pub const COPIES: usize = 4;
/// After those: the complement of the least key, the number of batches taken, the number of offers
/// kept, and then those.
pub const BEST_KEY: usize = COPIES * WORDS;
/// Where the offers start, after their number.
pub const OFFERS: usize = BEST_KEY + 3;

shared_struct! {
    /// The shape's arguments on the GPU.
    pub struct RawShape [56 bytes] {
        /// Left and right, of one length, each at a multiple of 16 bytes.
        pub arrays: [RawSlice; 2],
        /// See [`BEST_KEY`]. It starts as zeros, and has room for an offer from each warp.
        pub sink: RawSlice,
        /// The index of the first item.
        pub first_index: u64,
    }
}
