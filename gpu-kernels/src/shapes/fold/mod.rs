//! The fold shape, for a reduction of one or two arrays with an accumulator of the kernel's own.
//!
//! Each *lane*, which is a thread, adds one [`RUN`] of consecutive items to a small accumulator, in
//! increasing order. When the accumulator cannot take an item, and at the end, the lane *spills* it into
//! the [`Sink`]. The runs are the same on every device, so even a fold that depends on the order of its
//! items gives the same bits. Sums, extremes and histograms have the quicker [reduce](super::reduce) shape.

#[cfg(target_arch = "nvptx64")]
pub mod gpu;

pub use super::sink::Sink;

use super::sink::Part;
use crate::items::{Items, Source};
use crate::kernel::{Args, Attempt, Kernel, RawSlice, Shape, signature};
use crate::shared;
use crate::shared::Shared;

/// A lane's accumulator. Words that a kernel leaves alone cost nothing.
pub type Running = [u64; 8];
/// The number of sums in a fold's sink.
pub const WORDS: usize = 552;
/// The number of consecutive items that a lane adds up before it spills.
pub const RUN: usize = 32;

/// A kernel of the fold shape.
pub trait Fold: Kernel {
    /// The elements of the first input.
    type Left: Shared;
    /// The elements of the second input, or `()` if there is none.
    type Right: Shared;
    /// The accumulator before any item is added.
    const START: Running;

    /// Adds an item to a lane's accumulator. If that cannot hold the result, it returns `sure: false`,
    /// and the shape spills the item instead.
    fn add(
        args: &Args<Self>,
        running: Running,
        index: u64,
        left: Self::Left,
        right: Self::Right,
    ) -> Attempt<Running>;
    /// Combines two accumulators, or returns `sure: false` if one cannot hold both. A kernel need not provide
    /// this: the shape spills each run on its own, since merging could make the result depend on the device.
    fn merge(a: Running, _b: Running) -> Attempt<Running> {
        Attempt { value: a, sure: false }
    }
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
}

/// The combined sink of all the parts of a fold, on the host.
#[derive(Clone, Debug)]
pub struct Totals {
    /// The sums.
    pub words: [i128; WORDS],
    /// The least pair that was offered.
    pub least: Option<[u64; 2]>,
}

impl Default for Totals {
    fn default() -> Self {
        Self { words: [0; WORDS], least: None }
    }
}

/// Folds the [`RUN`] that starts at item `first`, the same way on every device.
///
/// # Safety
///
/// `items` must describe live inputs of `K`'s types.
#[inline(always)]
unsafe fn fold_run<K: Fold>(args: &Args<K>, items: &Items, first: usize, sink: &mut impl Sink) {
    let mut running = K::START;
    for i in first..(items.len as usize).min(first + RUN) {
        // SAFETY: the caller promises live inputs, and `i` is under their length.
        let (index, (left, right)) =
            (items.first + i as u64, unsafe { items.item::<_, _, false>(i) });
        match K::add(args, running, index, left, right) {
            Attempt { value, sure: true } => running = value,
            _ => K::spill_item(args, index, left, right, sink),
        }
    }
    K::spill(running, sink);
}

/// The shape's arguments on the GPU.
#[doc(hidden)]
#[shared(bytes = 320)]
pub struct RawShape {
    pub items: Items,
    /// A [sink](super::sink::on_gpu). The kernel may add any amounts, so the odd copies of the sums count
    /// in units of 2³².
    pub sink: RawSlice,
}

impl<K: Fold> Shape<K> for RawShape {
    const SIGNATURE: u64 = signature::<K>("fold", &[K::Left::HASH, K::Right::HASH]);
    type Part = Part;

    #[inline(always)]
    unsafe fn on_cpu(args: &Args<K>, part: &Part) {
        for first in (0..part.items.len as usize).step_by(RUN) {
            // SAFETY: the caller promises live inputs of `K`'s types, and sole use of the sink.
            unsafe { fold_run(args, &part.items, first, &mut part.sink()) }
        }
    }
}
