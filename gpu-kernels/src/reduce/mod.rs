//! Reductions: kernels whose results for all the elements are combined into one.
//!
//! `#[kernel(sum)]` and its kin implement [`Reduce`], which pairs a function with a [`Reducer`]. That
//! makes it a kernel of the [fold shape](crate::shapes::fold). No reducer's total depends on the order
//! of the elements, or on how they are shared out between threads.

mod extreme;
mod histogram;
mod sum;

pub use extreme::{Extreme, Least};
pub use histogram::Histogram;
pub use sum::{ExactSum, Product, Summand, Term};

use crate::kernel::{Args, Attempt, Kernel};
use crate::shapes::fold::{Fold, Running, Sealed, Sink, Totals};
use crate::shared::Shared;

/// A kernel that computes a value for each element, and reduces those values.
pub trait Reduce: Kernel {
    /// The elements of the first input.
    type Left: Shared;
    /// The elements of the second input, or `()` if there is none.
    type Right: Shared;
    /// What the function gives for one element.
    type Value;
    /// How the values are combined.
    type Reducer: Reducer<Self::Value>;

    /// Computes the value of one element.
    fn value(args: &Args<Self>, left: Self::Left, right: Self::Right) -> Self::Value;
}

/// A way to combine values of type `V`: [`ExactSum`], [`Extreme`] or [`Histogram`].
///
/// The trait is sealed, because the shape trusts a reducer not to depend on the order of the values.
/// For another kind of reduction, implement [`Fold`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot reduce `{V}`",
    note = "a sum takes real or complex floats or their `Product`s, an argmin or argmax real floats, and a histogram `usize` or `Option<usize>`"
)]
pub trait Reducer<V>: sealed::OrderFree {
    /// The result of the whole reduction.
    type Total: Shared;
    /// The accumulator before any value is added.
    const START: Running;

    /// Adds the value of element `index` to an accumulator. It is not sure if that would lose anything.
    fn add(running: Running, index: u64, value: V) -> Attempt<Running>;
    /// Combines two accumulators. It is not sure if that would lose anything.
    fn merge(a: Running, b: Running) -> Attempt<Running>;
    /// Empties an accumulator into the sink.
    fn spill(running: Running, sink: &mut impl Sink);
    /// Puts the value of element `index` straight into the sink.
    fn spill_value(index: u64, value: V, sink: &mut impl Sink);
    /// Reads the result from the sink, once every value is in it.
    fn total(totals: &Totals) -> Self::Total;
}

mod sealed {
    pub trait OrderFree {}
    impl OrderFree for super::ExactSum {}
    impl<const GREATEST: bool> OrderFree for super::Extreme<GREATEST> {}
    impl<const BINS: usize> OrderFree for super::Histogram<BINS> {}
}

impl<K: Reduce> Fold for K {
    type Left = K::Left;
    type Right = K::Right;
    const START: Running = K::Reducer::START;

    #[inline(always)]
    fn is_order_free(_: Sealed) -> bool {
        true
    }

    #[inline(always)]
    fn add(args: &Args<K>, running: Running, i: u64, a: K::Left, b: K::Right) -> Attempt<Running> {
        K::Reducer::add(running, i, K::value(args, a, b))
    }

    #[inline(always)]
    fn merge(a: Running, b: Running) -> Attempt<Running> {
        K::Reducer::merge(a, b)
    }

    #[inline(always)]
    fn spill(running: Running, sink: &mut impl Sink) {
        K::Reducer::spill(running, sink);
    }

    #[inline(always)]
    fn spill_item(args: &Args<K>, i: u64, a: K::Left, b: K::Right, sink: &mut impl Sink) {
        K::Reducer::spill_value(i, K::value(args, a, b), sink);
    }
}
