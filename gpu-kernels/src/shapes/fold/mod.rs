//! The fold shape, for reductions of one or two arrays to a few numbers.
//!
//! Each *lane*, which is a GPU thread or one element of a CPU's vector, adds its share of the items to a
//! small accumulator, in increasing order. When the accumulator cannot take an item, and at the end, the
//! lane *spills* it into the *sink*, which holds integer sums and one least pair. Those combine exactly,
//! in any order.
//!
//! A [`Reduce`](crate::reduce::Reduce) kernel gives the same sink however the items are shared out. Nothing
//! proves that of a hand-written [`Fold`], so there a lane's share is always one [`RUN`] of consecutive
//! items.

mod cpu;
#[cfg(target_arch = "nvptx64")]
pub mod gpu;
mod totals;

pub use totals::Totals;

use crate::kernel::{Args, Attempt, Kernel, RawSlice, Shape, signature};
use crate::shared;
use crate::shared::Shared;

/// A lane's accumulator. Words that a kernel leaves alone cost nothing.
pub type Running = [u64; 8];
/// The number of sums in a sink: enough for both parts of an exact complex sum.
pub const WORDS: usize = 552;
/// The most items in one launch on the GPU. Each adds under 2³⁴ to a sum, which so stays within 64 bits.
#[doc(hidden)]
pub const MOST_ITEMS: usize = 1 << 28;

/// The number of consecutive items that a lane of a hand-written [`Fold`] adds up before it spills.
pub const RUN: usize = 32;

/// Where a fold's results gather.
pub trait Sink {
    /// Adds to one of the sink's [`WORDS`] sums.
    fn add(&mut self, word: usize, amount: i64);
    /// Offers a `[key, tag]` pair. The sink keeps the least pair, and ignores a key of `u64::MAX`.
    fn offer(&mut self, pair: [u64; 2]);
}

/// A kernel of the fold shape.
pub trait Fold: Kernel {
    /// The elements of the first input.
    type Left: Shared;
    /// The elements of the second input, or `()` if there is none.
    type Right: Shared;
    /// The accumulator before any item is added.
    const START: Running;

    /// Adds an item to a lane's accumulator. If that cannot hold the result, it returns `sure: false`,
    /// and the shape spills the item instead. It should be free of branches.
    fn add(
        args: &Args<Self>,
        running: Running,
        index: u64,
        left: Self::Left,
        right: Self::Right,
    ) -> Attempt<Running>;
    /// Combines two accumulators, or returns `sure: false` if one cannot hold both. The shape calls this
    /// only for [`Reduce`](crate::reduce::Reduce) kernels.
    fn merge(a: Running, b: Running) -> Attempt<Running>;
    /// Empties an accumulator into the sink.
    fn spill(running: Running, sink: &mut impl Sink);
    /// Puts one item straight into the sink.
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

/// Every part of a launch must start at a multiple of this many items.
#[doc(hidden)]
pub fn granule<K: Fold>() -> usize {
    if K::is_order_free(Sealed) { 1 } else { RUN }
}

/// The items that each thread of a warp loads before it uses any, to keep the memory busy.
const fn items_in_flight<K: Fold>() -> usize {
    super::items_in(size_of::<K::Left>() + size_of::<K::Right>())
}

/// The number of items in a batch, for a launch on `len` items. Warps take batches as they become free,
/// so that all end together. Unless each thread gets a single item, a batch is whole rounds of loads.
#[doc(hidden)]
#[inline(always)]
pub const fn batch<K: Fold>(len: usize) -> usize {
    let (round, most_rounds) = (32 * items_in_flight::<K>(), 16);
    // 2¹⁵ batches are a few for each of the warps that a large card runs at once.
    let rounds = len.div_ceil(round << 15);
    if super::is_spread::<K>(len) {
        32
    } else if K::BUILT_IN || rounds > most_rounds {
        round * most_rounds
    } else {
        round * rounds
    }
}

/// The GPU's sink starts with this many copies of the sums, which spreads the contention for them. A
/// kernel that is not order-free may add any amounts, so its odd copies count in units of 2³².
const COPIES: usize = 4;
/// The word of the GPU's sink that holds the complement of the least key, so that it can start as zero.
const BEST_KEY: usize = COPIES * WORDS;
/// The word that counts the batches which warps have taken after their first.
const BATCHES_TAKEN: usize = BEST_KEY + 1;
/// The word that counts the pairs which were the least so far when they were offered.
#[doc(hidden)]
pub const OFFER_COUNT: usize = BATCHES_TAKEN + 1;
/// The word at which the list of those pairs starts.
#[doc(hidden)]
pub const OFFERS: usize = OFFER_COUNT + 1;

/// The shape's arguments on the GPU.
#[doc(hidden)]
#[shared(bytes = 56)]
pub struct RawShape {
    /// The first input, at a multiple of its [`alignment`](crate::shapes::alignment).
    pub left: RawSlice,
    /// The second input, as long and as aligned.
    pub right: RawSlice,
    /// [`OFFERS`] words that start as zeros, and then room for an offer from each warp.
    pub sink: RawSlice,
    /// The index of the first item.
    pub first_index: u64,
}

/// A range of the items, for a CPU thread.
#[doc(hidden)]
#[shared(bytes = 72)]
pub struct Part {
    /// The first input.
    pub left: RawSlice,
    /// The second input, which is as long.
    pub right: RawSlice,
    /// The [`WORDS`] `i128`s to add to.
    pub words: RawSlice,
    /// Two `u64`s: the least pair so far, which starts as `u64::MAX` twice.
    pub least: RawSlice,
    /// The index of the first item.
    pub first_index: u64,
}

impl<K: Fold> Shape<K> for RawShape {
    const SIGNATURE: u64 = signature::<K, (K::Left, K::Right)>("fold");
    type Part = Part;

    #[inline(always)]
    unsafe fn on_cpu(args: &Args<K>, part: &Part) {
        // SAFETY: the caller promises live inputs of `K`'s types, and sole use of `words` and `least`,
        // which have the sizes that `Part` states.
        let (left, right, mut sink) = unsafe {
            let (words, least) = (&mut *part.words.pointer(), &mut *part.least.pointer());
            (part.left.get(), part.right.get(), cpu::ThreadSink { words, least })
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
