//! What [`kernel`](macro@crate::kernel) builds on: reductions of a function's values.

use crate::arrays::{Extreme, Sum, Summand};
use crate::kernel::{Args, Attempt, Entry, Kernel};
use crate::real::Real;
use crate::shapes::fold::{Fold, Running, Sealed, Sink, WORDS};
use crate::shared::{NAN, Shared, shared_struct};

shared_struct! {
    /// The first NaN of some values or, with none, the first least one.
    pub struct Least [16 bytes] {
        /// `u64::MAX` if there were no values.
        pub index: u64,
        /// NaN if there were no values.
        pub value: f64,
    }
}

impl Least {
    const NONE: Self = Self { index: u64::MAX, value: NAN };

    /// Of a function over some candidates. In a kernel it replaces one launched for each element.
    #[inline(always)]
    pub fn of<T: Copy>(candidates: &[T], value: impl Fn(T) -> f64) -> Self {
        let mut least = Self::NONE;
        for (index, &candidate) in (0..).zip(candidates) {
            let value = value(candidate);
            if index == 0 || value < least.value || (value.is_nan() && !least.value.is_nan()) {
                least = Self { index, value };
            }
        }
        least
    }
}

/// A function whose values are reduced. Each such is a kernel of the fold shape.
pub trait Reduce: Kernel {
    /// The first input.
    type Left: Shared;
    /// The second input, or `()`.
    type Right: Shared;
    /// What it gives for an item.
    type Value;
    /// What is made of those.
    type Reducer: Reducer<Self::Value>;

    /// The function.
    fn value(args: &Args<Self>, left: Self::Left, right: Self::Right) -> Self::Value;
}

/// A way to reduce values, whose parts are those of [`Fold`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot reduce `{V}`",
    note = "a sum takes real or complex floats, an argmin real ones, and a histogram `usize` or `Option<usize>`"
)]
pub trait Reducer<V> {
    /// The result.
    type Total: Shared;
    /// See [`Fold::START`].
    const START: Running;
    /// See [`Fold::add`].
    fn add(running: Running, index: u64, value: V) -> Attempt<Running>;
    /// See [`Fold::merge`].
    fn merge(a: Running, b: Running) -> Attempt<Running>;
    /// See [`Fold::spill`].
    fn spill(running: Running, sink: &mut impl Sink);
    /// See [`Fold::spill_item`].
    fn spill_value(index: u64, value: V, sink: &mut impl Sink);
    /// From a sink's sums and least pair.
    fn total(words: &[i128; WORDS], least: Option<[u64; 2]>) -> Self::Total;

    /// See [`Fold::is_order_free`].
    #[doc(hidden)]
    #[inline(always)]
    fn is_order_free(_: Sealed) -> bool {
        false
    }
}

impl<K: Reduce> Fold for K {
    type Left = K::Left;
    type Right = K::Right;
    const START: Running = K::Reducer::START;

    #[inline(always)]
    fn is_order_free(sealed: Sealed) -> bool {
        K::Reducer::is_order_free(sealed)
    }

    #[inline(always)]
    fn add(
        args: &Args<K>,
        running: Running,
        index: u64,
        left: K::Left,
        right: K::Right,
    ) -> Attempt<Running> {
        K::Reducer::add(running, index, K::value(args, left, right))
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
    fn spill_item(
        args: &Args<K>,
        index: u64,
        left: K::Left,
        right: K::Right,
        sink: &mut impl Sink,
    ) {
        K::Reducer::spill_value(index, K::value(args, left, right), sink);
    }
}

/// The parts of a reducer that are those of a built-in kernel.
macro_rules! like {
    ($kernel:ty) => {
        const START: Running = <$kernel>::START;

        #[inline(always)]
        fn is_order_free(_: Sealed) -> bool {
            true
        }

        #[inline(always)]
        fn add(running: Running, index: u64, value: V) -> Attempt<Running> {
            <$kernel>::add(&Args { params: (), tables: () }, running, index, value, ())
        }

        #[inline(always)]
        fn merge(a: Running, b: Running) -> Attempt<Running> {
            <$kernel>::merge(a, b)
        }

        #[inline(always)]
        fn spill(running: Running, sink: &mut impl Sink) {
            <$kernel>::spill(running, sink);
        }

        #[inline(always)]
        fn spill_value(index: u64, value: V, sink: &mut impl Sink) {
            <$kernel>::spill_item(&Args { params: (), tables: () }, index, value, (), sink);
        }
    };
}

/// The exact sum, rounded once.
pub struct ExactSum;

impl<V: Summand> Reducer<V> for ExactSum
where
    Sum<V>: Entry,
{
    type Total = V;
    like!(Sum<V>);

    fn total(words: &[i128; WORDS], _: Option<[u64; 2]>) -> V {
        V::total(words)
    }
}

/// The [`Least`] value.
pub struct Argmin;

impl<V: Real> Reducer<V> for Argmin
where
    Extreme<V, false>: Entry,
{
    type Total = Least;
    like!(Extreme<V, false>);

    fn total(_: &[i128; WORDS], least: Option<[u64; 2]>) -> Least {
        let winner = least.map(Extreme::<V, false>::winner);
        winner
            .map_or(Least::NONE, |(index, value)| Least { index, value: value.widen() }.canonical())
    }
}

/// The count in each of up to 512 bins. A bin past the last is a panic.
pub struct Histogram<const BINS: usize>;

impl<V: Into<Option<usize>>, const BINS: usize> Reducer<V> for Histogram<BINS> {
    type Total = [u64; BINS];
    const START: Running = {
        assert!(BINS <= 512, "a histogram has at most 512 bins");
        [0; _]
    };

    #[inline(always)]
    fn is_order_free(_: Sealed) -> bool {
        true
    }

    /// No running result could hold the counts, so every value goes straight to the sink.
    #[inline(always)]
    fn add(value: Running, _: u64, _: V) -> Attempt<Running> {
        Attempt { value, sure: false }
    }

    #[inline(always)]
    fn merge(a: Running, _: Running) -> Attempt<Running> {
        Attempt::sure(a)
    }

    #[inline(always)]
    fn spill(_: Running, _: &mut impl Sink) {}

    #[inline(always)]
    fn spill_value(_: u64, value: V, sink: &mut impl Sink) {
        if let Some(bin) = value.into() {
            assert!(bin < BINS, "the bin is past the histogram's last");
            sink.add(bin, 1);
        }
    }

    fn total(words: &[i128; WORDS], _: Option<[u64; 2]>) -> [u64; BINS] {
        core::array::from_fn(|bin| words[bin] as u64)
    }
}
