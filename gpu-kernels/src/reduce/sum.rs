//! Exact sums and dot products.
//!
//! An accumulator holds a few `f64` terms, each of which takes the rounding error of the one before.
//! What the last cannot hold goes into the sink, whose words are the [digits](crate::exact::Digits) of
//! one long fixed-point number. NaN and ∞ are counted there.

use super::Reducer;
use crate::exact::{DIGITS, Digits, is_moderate, spread, two_sum};
use crate::kernel::Attempt;
use crate::math::fma;
use crate::real::Real;
use crate::shapes::fold::{Running, Sink, Totals, WORDS};
use crate::shared::Shared;
use num_complex::Complex;

/// The sink's words for the real part, and again for the imaginary part: the digits, and then the
/// counts of NaN, +∞ and −∞.
const PART_WORDS: usize = DIGITS + 3;
/// The accumulator's terms for each part.
const TERMS: usize = 4;
const _: () = assert!(2 * PART_WORDS <= WORDS && 2 * TERMS <= size_of::<Running>() / 8);

/// A real or complex number, in single or double precision.
pub trait Summand: Shared {
    /// The type of the real and imaginary parts.
    type Part: Real;
    /// Whether there is an imaginary part.
    const IS_COMPLEX: bool;
    /// The real and imaginary parts.
    fn parts(self) -> [f64; 2];
    /// Builds a number from its real and imaginary parts. A real type ignores the second.
    fn from_parts(parts: [Self::Part; 2]) -> Self;

    /// The correctly rounded total of a sink's words. An exact zero is +0.
    fn total(words: &[i128; WORDS]) -> Self {
        Self::from_parts([0, PART_WORDS].map(|first| total_of_part(&words[first..])))
    }
}

fn total_of_part<T: Real>(words: &[i128]) -> T {
    // A word may have outgrown its digit of 32 bits, so the excess is carried into the next.
    let (mut digits, mut carry) = (Digits::default(), 0);
    for (place, word) in words[..DIGITS - 2].iter().enumerate() {
        carry += word;
        digits.add(place, (carry & 0xffff_ffff) as i64);
        carry >>= 32;
    }
    digits.add(DIGITS - 2, carry as i64);
    let total: T = match [0, 1, 2].map(|count| words[DIGITS + count] > 0) {
        [false, false, false] => digits.total().rounded(),
        [false, true, false] => T::nearest(f64::INFINITY),
        [false, false, true] => T::nearest(f64::NEG_INFINITY),
        _ => T::nearest(f64::NAN),
    };
    total.canonical()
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

/// Whether a type is `f32`, the product of two of which fits in an `f64`'s 53 bits.
const fn is_single<T: Real>() -> bool {
    2 * T::PRECISION <= f64::PRECISION
}

/// Adds `x` to the terms `FROM..TO` of one part. The sum stays sure if no rounding error is left over.
#[inline(always)]
fn add<const FROM: usize, const TO: usize>(sum: &mut Attempt<Running>, part: usize, mut x: f64) {
    for word in &mut sum.value[part * TERMS + FROM..part * TERMS + TO] {
        let [total, error] = two_sum(f64::from_bits(*word), x);
        (*word, x) = (total.to_bits(), error);
    }
    sum.sure &= x == 0.0;
}

/// Adds a × b to one part, as the rounded product and its rounding error.
#[inline(always)]
fn add_product<T: Real>(sum: &mut Attempt<Running>, part: usize, a: f64, b: f64) {
    if is_single::<T>() {
        return add::<0, 3>(sum, part, a * b);
    }
    add::<0, TERMS>(sum, part, a * b);
    add::<1, TERMS>(sum, part, fma(a, b, -(a * b)));
    sum.sure &= is_moderate(a, 2) & is_moderate(b, 2);
}

/// Puts a × b into one part of the sink, exactly.
#[inline(never)]
fn spill_product(sink: &mut impl Sink, part: usize, a: f64, b: f64) {
    let first = part * PART_WORDS;
    if a.is_finite() && b.is_finite() {
        return spread(&[a, b], |place, amount| sink.add(first + place, amount));
    }
    sink.add(first + DIGITS + usize::from(a * b > 0.0) + 2 * usize::from(a * b < 0.0), 1);
}

/// A value that `#[kernel(sum)]` can add up: a [`Summand`], or a [`Product`] of two.
pub trait Term: Copy + sealed::Exact {
    /// The type of the sum.
    type Sum: Summand;
    /// Adds the value to an accumulator, which is no longer sure if it cannot hold the result exactly.
    #[doc(hidden)]
    fn add_to(self, sum: &mut Attempt<Running>);
    /// Puts the value into the sink, exactly.
    #[doc(hidden)]
    fn spill(self, sink: &mut impl Sink);
}

mod sealed {
    pub trait Exact {}
    impl<T: super::Summand> Exact for T {}
    impl<T> Exact for super::Product<T> {}
}

impl<T: Summand> Term for T {
    type Sum = T;

    #[inline(always)]
    fn add_to(self, sum: &mut Attempt<Running>) {
        for (part, &x) in self.parts()[..1 + usize::from(T::IS_COMPLEX)].iter().enumerate() {
            // Fewer terms are quicker, and these hold all but the rarest sums.
            if is_single::<T::Part>() {
                add::<0, 2>(sum, part, x)
            } else {
                add::<0, 3>(sum, part, x)
            }
        }
    }

    #[inline(always)]
    fn spill(self, sink: &mut impl Sink) {
        spill_product(sink, 0, self.parts()[0], 1.0);
        if T::IS_COMPLEX {
            spill_product(sink, 1, self.parts()[1], 1.0);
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

impl<T: Summand> Term for Product<T> {
    type Sum = T;

    #[inline(always)]
    fn add_to(self, sum: &mut Attempt<Running>) {
        self.for_each(
            #[inline(always)]
            |part, a, b| add_product::<T::Part>(sum, part, a, b),
        );
    }

    #[inline(always)]
    fn spill(self, sink: &mut impl Sink) {
        self.for_each(|part, a, b| spill_product(sink, part, a, b));
    }
}

/// Adds up the values exactly, and rounds the total once.
pub struct ExactSum;

#[diagnostic::do_not_recommend]
impl<V: Term> Reducer<V> for ExactSum {
    type Total = V::Sum;
    const START: Running = [0; _];

    #[inline(always)]
    fn add(running: Running, _: u64, value: V) -> Attempt<Running> {
        let mut sum = Attempt::sure(running);
        value.add_to(&mut sum);
        sum
    }

    #[inline(always)]
    fn merge(a: Running, b: Running) -> Attempt<Running> {
        let (mut sum, words) =
            (Attempt::sure(a), if V::Sum::IS_COMPLEX { 2 * TERMS } else { TERMS });
        for (word, &term) in b[..words].iter().enumerate() {
            add::<0, TERMS>(&mut sum, word / TERMS, f64::from_bits(term));
        }
        sum
    }

    #[inline(always)]
    fn spill(running: Running, sink: &mut impl Sink) {
        for (word, term) in running.into_iter().enumerate() {
            if term != 0 {
                spill_product(sink, word / TERMS, f64::from_bits(term), 1.0);
            }
        }
    }

    #[inline(always)]
    fn spill_value(_: u64, value: V, sink: &mut impl Sink) {
        value.spill(sink);
    }

    fn total(totals: &Totals) -> V::Sum {
        V::Sum::total(&totals.words)
    }
}
