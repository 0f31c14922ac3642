//! Double-length arithmetic with a running bound on its error.

use super::Ring;
use crate::kernel::Attempt;
use crate::math::{fma, power_of_two};
use crate::real::Real;

/// `high + low`, where `low` sums the rounding errors that `high` has met.
///
/// Each of those errors is found exactly, unless it underflows; see [`is_moderate`]. Only their own
/// sum is rounded, in under 32 steps, so it is right to 2⁻⁴⁸ of `slack`, the sum of their sizes.
/// A result that needed no rounding, as with whole numbers, has no slack.
#[derive(Clone, Copy)]
pub struct Pair {
    high: f64,
    low: f64,
    slack: f64,
}

/// Whether products of `factors` such numbers, and their errors, neither overflow nor underflow.
#[inline(always)]
pub fn is_moderate(x: f64, factors: usize) -> bool {
    let limit = 760 / factors as i32;
    (x == 0.0) | ((x.abs() >= power_of_two(-limit)) & (x.abs() <= power_of_two(limit)))
}

/// The rounded sum, and its error.
#[inline(always)]
pub fn two_sum(a: f64, b: f64) -> [f64; 2] {
    let sum = a + b;
    let of_b = sum - a;
    [sum, (a - (sum - of_b)) + (b - of_b)]
}

impl Ring<f64> for Pair {
    #[inline(always)]
    fn of(high: f64) -> Self {
        Self { high, low: 0.0, slack: 0.0 }
    }

    #[inline(always)]
    fn product(a: f64, b: f64) -> Self {
        let low = fma(a, b, -(a * b));
        Self { high: a * b, low, slack: low.abs() }
    }

    #[inline(always)]
    fn times(self, factor: f64) -> Self {
        let Self { high, low, slack } = Self::product(self.high, factor);
        Self { high, low: fma(self.low, factor, low), slack: fma(self.slack, factor.abs(), slack) }
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        let [high, error] = two_sum(self.high, other.high);
        Self {
            high,
            low: error + (self.low + other.low),
            slack: error.abs() + (self.slack + other.slack),
        }
    }

    #[inline(always)]
    fn negated(self) -> Self {
        Self { high: -self.high, low: -self.low, slack: self.slack }
    }
}

impl Pair {
    /// Twice the greatest error, which also covers the roundings of a test with it.
    #[inline(always)]
    fn doubt(self) -> f64 {
        self.slack * power_of_two(-47)
    }

    /// The correctly rounded value, if both ends of the doubt round alike. An exact zero is +0.
    #[inline(always)]
    pub fn rounded<T: Real>(self) -> Attempt<T> {
        // A narrower type is rounded to twice, so the first rounding joins the doubt.
        let twice = (T::PRECISION < 53) & (self.slack != 0.0);
        let doubt = if twice {
            fma(self.high.abs(), power_of_two(-51), self.doubt())
        } else {
            self.doubt()
        };
        let [under, over] = [self.high + (self.low - doubt), self.high + (self.low + doubt)];
        let (under, over) = (T::nearest(under + 0.0), T::nearest(over + 0.0));
        Attempt { value: over, sure: under.widen().to_bits() == over.widen().to_bits() }
    }

    /// As a value and a part under its last bit; sure if they are right to 2⁻⁶¹.
    #[inline(always)]
    pub fn parts(self) -> Attempt<[f64; 2]> {
        let value = two_sum(self.high, self.low);
        Attempt { value, sure: self.slack * power_of_two(13) <= value[0].abs() }
    }
}
