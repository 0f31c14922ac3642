//! Sums of products with no rounding error, or with a known one.
//!
//! A [`Pair`] is a double-double number with a running error bound. That is almost always enough to
//! prove a result correctly rounded. For the remaining cases, [`Digits`] is a long accumulator that
//! holds any sum of products exactly.

mod digits;
mod integer;
mod pair;

pub use digits::{DIGITS, Digits, Wide, spread};
pub use integer::Integer;
pub use pair::{Pair, is_moderate, two_sum};

use crate::math::fma;

/// An accumulator type in which sums of products of the scalar `S` can be evaluated.
pub trait Ring<S>: Copy {
    /// Converts a scalar.
    fn of(a: S) -> Self;
    /// Multiplies two scalars.
    fn product(a: S, b: S) -> Self;
    /// Multiplies this number by a scalar.
    fn times(self, factor: S) -> Self;
    /// Adds another number to this one.
    fn plus(self, other: Self) -> Self;
    /// Negates this number.
    fn negated(self) -> Self;
    /// Subtracts another number from this one.
    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        self.plus(other.negated())
    }
}

/// A double-double divisor with its reciprocal, so that several quotients cost one division.
///
/// It and its dividends are given as `[high, low]`, where `low` is below the last bit of `high`.
#[derive(Clone, Copy)]
pub struct Divisor {
    parts: [f64; 2],
    /// The rounded reciprocal of the divisor's high part.
    pub(crate) inverse: f64,
}

impl Divisor {
    /// Prepares to divide by `[high, low]`.
    #[inline(always)]
    pub fn new(parts: [f64; 2]) -> Self {
        Self { parts, inverse: 1.0 / parts[0] }
    }

    /// Divides `[high, low]` by this divisor, within 0.51 units in the last place (ULP).
    #[inline(always)]
    pub fn divide(self, [high, low]: [f64; 2]) -> f64 {
        let rough = high * self.inverse;
        fma(fma(-rough, self.parts[1], fma(-rough, self.parts[0], high) + low), self.inverse, rough)
    }
}
