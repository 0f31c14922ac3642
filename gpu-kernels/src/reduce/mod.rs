//! Reducers: the ways in which the values of all of a launch's items are combined into one.
//!
//! `#[kernel(sum)]` and its kin pair a function with a [`Reducer`], which makes it a kernel of the
//! [reduce shape](crate::shapes::reduce). No reducer's total depends on the order of the items, or on how
//! they are shared out between threads.

mod extreme;
mod histogram;
mod number;
mod sum;
mod summable;

pub use extreme::{Bound, Extreme, Least};
pub use histogram::{Bin, Histogram, Place};
pub use number::Number;
pub use sum::{ExactSum, Product, Summand, Term};
pub use summable::Summable;

pub(crate) use number::{Binary, add, infinities, sum_of_infinities};

use crate::kernel::Attempt;
use crate::shapes::sink::Sink;
use crate::shared::Shared;
use bytemuck::Pod;

/// A way to combine values of type `V`: [`ExactSum`], [`Extreme`], [`Bound`] or [`Histogram`].
///
/// The trait is sealed, because the shape trusts a reducer not to depend on the order of the values.
/// For another kind of reduction, implement [`Fold`](crate::shapes::fold::Fold).
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot reduce `{V}`",
    note = "a sum takes numbers, vectors, matrices, arrays of these and `Product`s; a min or max takes floats and integers; an argmin or argmax takes floats; and a histogram takes an integer or an `Option` of one"
)]
pub trait Reducer<V>: sealed::OrderFree {
    /// The result of the whole reduction.
    type Total: Shared;
    /// A lane's accumulator, which consists of `u64`s. Words that are left alone cost nothing.
    type Running: Pod;
    /// The number of sums that it needs in the sink. Each value adds under 2³⁴ to each.
    const WORDS: usize;
    /// A hash of the reducer and the type that it reduces; see [`Shared::LAYOUT`].
    const HASH: u64;

    /// The accumulator before any value is added.
    #[inline(always)]
    fn start() -> Self::Running {
        bytemuck::Zeroable::zeroed()
    }
    /// Adds the value of item `index` to an accumulator. It is not sure if that would lose anything.
    fn add(running: Self::Running, index: u64, value: V) -> Attempt<Self::Running>;
    /// Combines two accumulators. It is not sure if that would lose anything.
    fn merge(a: Self::Running, b: Self::Running) -> Attempt<Self::Running>;
    /// Empties an accumulator into the sink.
    fn spill(running: Self::Running, sink: &mut impl Sink);
    /// Puts the value of item `index` straight into the sink.
    fn spill_value(index: u64, value: V, sink: &mut impl Sink);
    /// Reads the result from the sink's sums and least pair. It is `None` if it does not fit in its type.
    fn total(words: &[i128], least: Option<[u64; 2]>) -> Option<Self::Total>;
}

mod sealed {
    pub trait OrderFree {}
    impl OrderFree for super::ExactSum {}
    impl<const GREATEST: bool> OrderFree for super::Extreme<GREATEST> {}
    impl<const GREATEST: bool> OrderFree for super::Bound<GREATEST> {}
    impl<const BINS: usize> OrderFree for super::Histogram<BINS> {}
}
