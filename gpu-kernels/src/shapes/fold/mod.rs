//! The fold shape: one or two arrays reduced to a few numbers, at the speed of memory.
//!
//! Each lane folds its share of the items into a small running result, in increasing order. When
//! that cannot take an item, and at the end, it is spilt into a sink of integer sums and one least
//! pair. The built-in reductions reach the same sink however the items are shared out. Nothing
//! proves that of any other, so there a lane's share is always one [`RUN`] of consecutive items.

mod cpu;
#[cfg(target_arch = "nvptx64")]
mod gpu;
mod totals;

#[cfg(target_arch = "nvptx64")]
pub use gpu::on_gpu;
pub use totals::Totals;

use crate::kernel::{Args, Attempt, Kernel, RawSlice, Shape, signature};
use crate::shared::{Shared, layout, shared_struct};

/// A running result. Words that a kernel leaves alone cost nothing.
pub type Running = [u64; 8];
/// The sums in a sink.
pub const WORDS: usize = 552;
/// The most items in one launch on the GPU, which keeps its sums within 64 bits.
pub const MOST_ITEMS: usize = 1 << 28;

/// The items that a lane folds from the start and then spills, where the order may matter.
pub const RUN: usize = 32;

/// Where a fold's results gather.
pub trait Sink {
    /// Adds to one of the [`WORDS`].
    fn add(&mut self, word: usize, amount: i64);
    /// Offers a key and a tag, of which the least pair is kept. A key of `u64::MAX` is none.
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
    /// Two results as one, if that is sure. Only the built-in reductions are ever merged.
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

    /// Whether the sink is the same however the items are shared out. Such a kernel also adds under
    /// 2³⁴ to a word for each item, and is always sure if it makes offers.
    #[doc(hidden)]
    #[inline(always)]
    fn is_order_free(_: Sealed) -> bool {
        false
    }
}

mod sealed {
    /// No other crate can name this, and so none can override a method that takes it.
    pub struct Sealed;
}
pub(crate) use sealed::Sealed;

/// Folds one [`RUN`], the same way on every device.
#[inline(always)]
fn fold_run<K: Fold>(
    args: &Args<K>,
    first_index: u64,
    (left, right): (&[K::Left], &[K::Right]),
    sink: &mut impl Sink,
) {
    let mut running = K::START;
    for ((index, &left), &right) in (first_index..).zip(left).zip(right) {
        match K::add(args, running, index, left, right) {
            Attempt { value, sure: true } => running = value,
            _ => K::spill_item(args, index, left, right, sink),
        }
    }
    K::spill(running, sink);
}

/// What the first item of every part of a launch must be a multiple of.
pub fn granule<K: Fold>() -> usize {
    if K::is_order_free(Sealed) { 1 } else { RUN }
}

/// The items that each thread of a warp loads before it uses any, to keep the memory busy.
const fn items_in_flight<K: Fold>() -> usize {
    super::items_in(size_of::<K::Left>() + size_of::<K::Right>())
}

/// The items in a batch of a launch on `len`. Warps take batches as they become free, so that all
/// end together. Unless the items are spread, it is whole rounds of loads.
#[inline(always)]
pub const fn batch<K: Fold>(len: usize) -> usize {
    let (round, most_rounds) = (32 * items_in_flight::<K>(), 16);
    // A few batches for each of the warps that a large card runs at once.
    let rounds = len.div_ceil(round << 15);
    if super::is_spread::<K>(len) {
        32
    } else if K::BUILT_IN || rounds > most_rounds {
        round * most_rounds
    } else {
        round * rounds
    }
}

/// Copies of the sums on the GPU, which spread the contention for them. A kernel that is not
/// order-free may add any amounts, so its odd copies count in units of 2³².
const COPIES: usize = 4;
/// After those: the complement of the least key, the number of batches taken, the number of offers
/// kept, and then those.
const BEST_KEY: usize = COPIES * WORDS;
/// Where the offers start, after their number.
pub const OFFERS: usize = BEST_KEY + 3;

shared_struct! {
    /// The shape's arguments on the GPU.
    pub struct RawShape [56 bytes] {
        /// Left and right, of one length, each at a multiple of 16 bytes.
        pub arrays: [RawSlice; 2],
        /// [`OFFERS`] words that start as zeros, and then room for an offer from each warp.
        pub sink: RawSlice,
        /// The index of the first item.
        pub first_index: u64,
    }
}

shared_struct! {
    /// Some of the items, on a CPU.
    pub struct Part [72 bytes] {
        /// Left and right, of one length.
        pub arrays: [RawSlice; 2],
        /// The [`WORDS`] `i128`s to add to.
        pub words: RawSlice,
        /// Two `u64`s: the least pair so far, which starts as `u64::MAX` twice.
        pub least: RawSlice,
        /// The index of the first item.
        pub first_index: u64,
    }
}

impl<K: Fold> Shape<K> for RawShape {
    const SIGNATURE: u64 =
        signature::<K>("fold", &[layout::of::<K::Left>(), layout::of::<K::Right>()]);
    type Part = Part;

    #[inline(always)]
    unsafe fn on_cpu(args: &Args<K>, part: &Part) {
        // SAFETY: the caller's promise.
        let (left, right, mut sink) = unsafe {
            let (words, least) = (&mut *part.words.pointer(), &mut *part.least.pointer());
            (part.arrays[0].get(), part.arrays[1].get(), cpu::ThreadSink { words, least })
        };
        if K::is_order_free(Sealed) {
            return cpu::fold(args, part.first_index, left, right, &mut sink);
        }
        let runs = left.chunks(RUN).zip(right.chunks(RUN));
        for (items, first_index) in runs.zip((part.first_index..).step_by(RUN)) {
            fold_run(args, first_index, items, &mut sink);
        }
    }
}
