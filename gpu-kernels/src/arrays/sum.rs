//! Exact sums and dot products.
//!
//! A running sum is a few `f64`s, each of which takes the rounding error of the one before. What
//! the last cannot hold, with NaN and ∞, goes into the [digits](crate::exact::Digits) of the sink.

use crate::exact::{DIGITS, Digits, is_moderate, spread, two_sum};
use crate::kernel::{Args, Attempt, Entry, Kernel, entries};
use crate::math::fma;
use crate::real::Real;
use crate::shapes::fold::{Fold, Running, Sealed, Sink, WORDS};
use crate::shared::Shared;
use core::marker::PhantomData;
use num_complex::{Complex, Complex32, Complex64};

/// Each part of a sum has its digits, and then counts of NaN, +∞ and −∞.
const PART_WORDS: usize = DIGITS + 3;
/// And so many words of the running sum.
const TERMS: usize = 4;
const _: () = assert!(2 * PART_WORDS <= WORDS && 2 * TERMS <= size_of::<Running>() / 8);

/// A real or complex number.
pub trait Summand: Shared {
    /// The type of its parts.
    type Part: Real;
    /// Whether it has a second.
    const IS_COMPLEX: bool;
    /// Its real and imaginary parts.
    fn parts(self) -> [f64; 2];
    /// From its real and imaginary parts.
    fn from_parts(parts: [Self::Part; 2]) -> Self;

    /// The correctly rounded total of a sink's words. An exact zero is +0.
    fn total(words: &[i128; WORDS]) -> Self {
        Self::from_parts([0, 1].map(|part| {
            let (words, mut digits, mut carry) =
                (&words[part * PART_WORDS..], Digits::default(), 0);
            for (place, word) in words[..DIGITS - 2].iter().enumerate() {
                carry += word;
                digits.add(place, (carry & 0xffff_ffff) as i64);
                carry >>= 32;
            }
            digits.add(DIGITS - 2, carry as i64);
            let total: Self::Part = match [0, 1, 2].map(|which| words[DIGITS + which] > 0) {
                [false, false, false] => digits.total().rounded(),
                [false, true, false] => Real::nearest(f64::INFINITY),
                [false, false, true] => Real::nearest(f64::NEG_INFINITY),
                _ => Real::nearest(f64::NAN),
            };
            total.canonical()
        }))
    }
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

/// Adds to the terms `FROM..TO` of one part; sure if nothing is left over.
#[inline(always)]
fn add<const FROM: usize, const TO: usize>(sum: &mut Attempt<Running>, part: usize, mut x: f64) {
    for word in &mut sum.value[part * TERMS + FROM..part * TERMS + TO] {
        let [total, error] = two_sum(f64::from_bits(*word), x);
        (*word, x) = (total.to_bits(), error);
    }
    sum.sure &= x == 0.0;
}

#[inline(always)]
fn add_product<T: Real>(sum: &mut Attempt<Running>, part: usize, a: f64, b: f64) {
    if T::PRECISION < 27 {
        return add::<0, 3>(sum, part, a * b);
    }
    add::<0, TERMS>(sum, part, a * b);
    add::<1, TERMS>(sum, part, fma(a, b, -(a * b)));
    sum.sure &= is_moderate(a, 2) & is_moderate(b, 2);
}

#[inline(always)]
fn merge<T: Summand>(a: Running, b: Running) -> Attempt<Running> {
    let mut sum = Attempt::sure(a);
    for (word, &term) in b[..if T::IS_COMPLEX { 2 * TERMS } else { TERMS }].iter().enumerate() {
        add::<0, TERMS>(&mut sum, word / TERMS, f64::from_bits(term));
    }
    sum
}

/// Puts a b into the sink, exactly.
#[inline(never)]
fn spill_product(sink: &mut impl Sink, part: usize, a: f64, b: f64) {
    let first = part * PART_WORDS;
    if a.is_finite() && b.is_finite() {
        return spread(&[a, b], |place, amount| sink.add(first + place, amount));
    }
    sink.add(first + DIGITS + usize::from(a * b > 0.0) + 2 * usize::from(a * b < 0.0), 1);
}

#[inline(always)]
fn spill(running: Running, sink: &mut impl Sink) {
    for (word, term) in running.into_iter().enumerate() {
        if term != 0 {
            spill_product(sink, word / TERMS, f64::from_bits(term), 1.0);
        }
    }
}

/// The sum of an array; see [`Summand::total`].
pub struct Sum<T>(PhantomData<T>);
entries!(fold in "reduce": Sum<f32> as sum_f32, Sum<f64> as sum_f64, Sum<Complex32> as sum_c64, Sum<Complex64> as sum_c128);

impl<T> Kernel for Sum<T>
where
    Self: Entry,
{
    type Params = ();
    type Tables = ();
}

impl<T: Summand> Fold for Sum<T>
where
    Self: Entry,
{
    type Left = T;
    type Right = ();
    const START: Running = [0; _];

    #[inline(always)]
    fn is_order_free(_: Sealed) -> bool {
        true
    }

    #[inline(always)]
    fn add(_: &Args<Self>, running: Running, _: u64, x: T, _: ()) -> Attempt<Running> {
        let mut sum = Attempt::sure(running);
        for (part, &x) in x.parts()[..1 + usize::from(T::IS_COMPLEX)].iter().enumerate() {
            if T::Part::PRECISION < 27 {
                add::<0, 2>(&mut sum, part, x)
            } else {
                add::<0, 3>(&mut sum, part, x)
            }
        }
        sum
    }

    #[inline(always)]
    fn merge(a: Running, b: Running) -> Attempt<Running> {
        merge::<T>(a, b)
    }

    #[inline(always)]
    fn spill(running: Running, sink: &mut impl Sink) {
        spill(running, sink);
    }

    #[inline(always)]
    fn spill_item(_: &Args<Self>, _: u64, x: T, _: (), sink: &mut impl Sink) {
        spill_product(sink, 0, x.parts()[0], 1.0);
        if T::IS_COMPLEX {
            spill_product(sink, 1, x.parts()[1], 1.0);
        }
    }
}

/// The sum of the products of two arrays, with no conjugate; see [`Summand::total`].
pub struct Dot<T>(PhantomData<T>);
entries!(fold in "reduce": Dot<f32> as dot_f32, Dot<f64> as dot_f64, Dot<Complex32> as dot_c64, Dot<Complex64> as dot_c128);

impl<T> Kernel for Dot<T>
where
    Self: Entry,
{
    type Params = ();
    type Tables = ();
}

/// Passes on each real product within that of two numbers, with the part that it belongs to.
#[inline(always)]
fn products<T: Summand>(x: T, y: T, mut take: impl FnMut(usize, f64, f64)) {
    let ([a, b], [c, d]) = (x.parts(), y.parts());
    take(0, a, c);
    if T::IS_COMPLEX {
        take(0, -b, d);
        take(1, a, d);
        take(1, b, c);
    }
}

impl<T: Summand> Fold for Dot<T>
where
    Self: Entry,
{
    type Left = T;
    type Right = T;
    const START: Running = [0; _];

    #[inline(always)]
    fn is_order_free(_: Sealed) -> bool {
        true
    }

    #[inline(always)]
    fn add(_: &Args<Self>, running: Running, _: u64, x: T, y: T) -> Attempt<Running> {
        let mut sum = Attempt::sure(running);
        products(
            x,
            y,
            #[inline(always)]
            |part, a, b| add_product::<T::Part>(&mut sum, part, a, b),
        );
        sum
    }

    #[inline(always)]
    fn merge(a: Running, b: Running) -> Attempt<Running> {
        merge::<T>(a, b)
    }

    #[inline(always)]
    fn spill(running: Running, sink: &mut impl Sink) {
        spill(running, sink);
    }

    #[inline(always)]
    fn spill_item(_: &Args<Self>, _: u64, x: T, y: T, sink: &mut impl Sink) {
        products(x, y, |part, a, b| spill_product(sink, part, a, b));
    }
}
