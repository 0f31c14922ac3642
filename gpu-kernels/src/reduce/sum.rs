//! Exact sums and dot products.

use super::number::{TERMS, Terms, add, is_single, spill_product};
use super::{Number, Reducer, Summable};
use crate::exact::is_moderate;
use crate::kernel::Attempt;
use crate::math::fma;
use crate::real::Real;
use crate::shapes::sink::Sink;
use crate::shared::layout;
use bytemuck::{Pod, Zeroable};
use core::slice;
use num_complex::Complex;

/// A real or complex number, in single or double precision.
pub trait Summand: Summable<Number = Self::Part, Sum = Self> {
    /// The type of the real and imaginary parts.
    type Part: Real;
    /// Whether there is an imaginary part.
    const IS_COMPLEX: bool;
    /// The real and imaginary parts.
    fn parts(self) -> [f64; 2];
    /// Builds a number from its real and imaginary parts. A real type ignores the second.
    fn from_parts(parts: [Self::Part; 2]) -> Self;
}

impl<T: Real> Summand for T {
    type Part = T;
    const IS_COMPLEX: bool = false;

    #[inline(always)]
    fn parts(self) -> [f64; 2] {
        [self.widen(), 0.0]
    }

    fn from_parts([re, _]: [T; 2]) -> Self {
        re
    }
}

impl<T: Real> Summand for Complex<T> {
    type Part = T;
    const IS_COMPLEX: bool = true;

    #[inline(always)]
    fn parts(self) -> [f64; 2] {
        [self.re.widen(), self.im.widen()]
    }

    fn from_parts([re, im]: [T; 2]) -> Self {
        Self::new(re, im)
    }
}

/// A value that `#[kernel(sum)]` can add up: a [`Summable`], or a [`Product`] of two numbers.
pub trait Term: Copy + sealed::Exact {
    /// The value's own type, or that of a product's factors.
    type Of: Summable;
    /// Adds the value to an accumulator for each part. Returns whether they hold the result exactly.
    #[doc(hidden)]
    fn add_to(self, parts: &mut [Terms]) -> bool;
    /// Puts the value into the sink, exactly.
    #[doc(hidden)]
    fn spill(self, sink: &mut impl Sink);
}

mod sealed {
    pub trait Exact {}
    impl<T: super::Summable> Exact for T {}
    impl<T> Exact for super::Product<T> {}
}

impl<T: Summable> Term for T {
    type Of = T;

    #[inline(always)]
    fn add_to(self, parts: &mut [Terms]) -> bool {
        let mut is_exact = true;
        for (number, terms) in self.numbers().iter().zip(parts) {
            is_exact &= Number::add_to(*number, terms);
        }
        is_exact
    }

    #[inline(always)]
    fn spill(self, sink: &mut impl Sink) {
        for (part, number) in self.numbers().iter().enumerate() {
            <T::Number as Number>::spill(number.alone(), part * T::Number::WORDS, sink);
        }
    }
}

/// The product of two numbers, which `#[kernel(sum)]` adds without first rounding it.
#[derive(Clone, Copy, Debug)]
pub struct Product<T>(pub T, pub T);

impl<T: Summand> Product<T> {
    /// Calls `take(part, a, b)` for each real product a × b in the real part, 0, or the imaginary, 1.
    #[inline(always)]
    fn for_each(self, mut take: impl FnMut(usize, f64, f64)) {
        let ([a, b], [c, d]) = (self.0.parts(), self.1.parts());
        take(0, a, c);
        if T::IS_COMPLEX {
            take(0, -b, d);
            take(1, a, d);
            take(1, b, c);
        }
    }
}

/// Adds a × b, as the rounded product and its rounding error. Returns whether that was exact.
#[inline(always)]
fn add_product<T: Real>(terms: &mut Terms, a: f64, b: f64) -> bool {
    if is_single::<T>() {
        return add::<0, 3>(terms, a * b);
    }
    let is_exact = add::<0, TERMS>(terms, a * b) & add::<1, TERMS>(terms, fma(a, b, -(a * b)));
    is_exact & is_moderate(a, 2) & is_moderate(b, 2)
}

impl<T: Summand> Term for Product<T> {
    type Of = T;

    #[inline(always)]
    fn add_to(self, parts: &mut [Terms]) -> bool {
        let mut is_exact = true;
        self.for_each(
            #[inline(always)]
            |part, a, b| is_exact &= add_product::<T::Part>(&mut parts[part], a, b),
        );
        is_exact
    }

    #[inline(always)]
    fn spill(self, sink: &mut impl Sink) {
        self.for_each(|part, a, b| spill_product(sink, part * T::Number::WORDS, a, b));
    }
}

/// Adds up the values exactly, part by part, and rounds each float of the total once.
pub struct ExactSum;

/// The type of each part of a term.
type NumberOf<V> = <<V as Term>::Of as Summable>::Number;

/// Views an accumulator as that of each part.
#[inline(always)]
fn parts(running: &mut impl Pod) -> &mut [Terms] {
    bytemuck::cast_slice_mut(slice::from_mut(running))
}

#[diagnostic::do_not_recommend]
impl<V: Term> Reducer<V> for ExactSum {
    type Total = <V::Of as Summable>::Sum;
    type Running = <V::Of as Summable>::Running;
    const WORDS: usize = V::Of::PARTS * NumberOf::<V>::WORDS;
    const HASH: u64 = layout::of_type::<V>("sum", &[layout::of::<V::Of>()]);

    #[inline(always)]
    fn add(mut running: Self::Running, _: u64, value: V) -> Attempt<Self::Running> {
        let sure = value.add_to(parts(&mut running));
        Attempt { value: running, sure }
    }

    #[inline(always)]
    fn merge(mut a: Self::Running, mut b: Self::Running) -> Attempt<Self::Running> {
        let mut sure = true;
        for (terms, other) in parts(&mut a).iter_mut().zip(parts(&mut b)) {
            sure &= NumberOf::<V>::merge(terms, *other);
        }
        Attempt { value: a, sure }
    }

    #[inline(always)]
    fn spill(mut running: Self::Running, sink: &mut impl Sink) {
        for (part, terms) in parts(&mut running).iter().enumerate() {
            <NumberOf<V> as Number>::spill(*terms, part * NumberOf::<V>::WORDS, sink);
        }
    }

    #[inline(always)]
    fn spill_value(_: u64, value: V, sink: &mut impl Sink) {
        value.spill(sink);
    }

    fn total(words: &[i128], _: Option<[u64; 2]>) -> Option<Self::Total> {
        let mut total = Self::Total::zeroed();
        for (part, words) in total.numbers_mut().iter_mut().zip(words.chunks(NumberOf::<V>::WORDS))
        {
            *part = NumberOf::<V>::total(words)?;
        }
        Some(total)
    }
}
