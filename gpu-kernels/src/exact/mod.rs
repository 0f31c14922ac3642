//! Sums of products with no rounding error, or with a known one.
//!
//! A [`Pair`] has about twice the digits of an `f64` and knows how wrong it can be, which almost
//! always settles a result. [`Digits`] hold any sum of products exactly, for the rest.

mod digits;
mod integer;
mod pair;

pub use digits::{DIGITS, Digits, Wide, spread};
pub use integer::Integer;
pub use pair::{Pair, is_moderate, two_sum};

use crate::math::fma;

/// Numbers that are built from products of `S`.
pub trait Ring<S>: Copy {
    /// One factor.
    fn of(a: S) -> Self;
    /// Two factors.
    #[inline(always)]
    fn product(a: S, b: S) -> Self {
        Self::of(a).times(b)
    }
    /// With one more factor.
    fn times(self, factor: S) -> Self;
    /// The sum.
    fn plus(self, other: Self) -> Self;
    /// The opposite.
    fn negated(self) -> Self;
    /// The difference.
    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        self.plus(other.negated())
    }
}

/// A number to divide by. It and its dividends are a value and a part under that value's last bit.
#[derive(Clone, Copy)]
pub struct Divisor {
    parts: [f64; 2],
    inverse: f64,
}

impl Divisor {
    /// Does the one division.
    #[inline(always)]
    pub fn new(parts: [f64; 2]) -> Self {
        Self { parts, inverse: 1.0 / parts[0] }
    }

    /// Its reciprocal, roughly.
    #[inline(always)]
    pub fn inverse(self) -> f64 {
        self.inverse
    }

    /// The quotient, within 0.51 ULP.
    #[inline(always)]
    pub fn divide(self, [high, low]: [f64; 2]) -> f64 {
        let rough = high * self.inverse;
        fma(fma(-rough, self.parts[1], fma(-rough, self.parts[0], high) + low), self.inverse, rough)
    }
}
