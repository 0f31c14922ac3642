//! Double-double arithmetic with a running bound on its error.

use super::Ring;
use crate::kernel::Attempt;
use crate::math::{fma, power_of_two};
use crate::real::Real;

/// The number `high + low`, where `low` is the sum of the rounding errors made in computing `high`.
///
/// Each of those errors is found exactly, unless it underflows; see [`is_moderate`]. Only their own
/// sum is rounded. That takes under 2⁵ steps of relative error 2⁻⁵³ each, so `low` is off by at most
/// 2⁻⁴⁸ times `error_scale`, the sum of the errors' magnitudes. A result that needed no rounding, as with
/// small integers, has an `error_scale` of zero.
#[derive(Clone, Copy)]
pub struct Pair {
    high: f64,
    low: f64,
    error_scale: f64,
}

/// Whether `x` is in the range where products of `factors` such numbers, and their rounding errors,
/// neither overflow nor underflow.
#[inline(always)]
pub fn is_moderate(x: f64, factors: usize) -> bool {
    // A product is then within 2^±760. With up to four factors its lowest bit is at most 4 × 52 places
    // further down, at 2⁻⁹⁶⁸, which leaves a margin above the subnormal numbers.
    let limit = 760 / factors as i32;
    (x == 0.0) | ((x.abs() >= power_of_two(-limit)) & (x.abs() <= power_of_two(limit)))
}

/// Knuth's TwoSum: returns the rounded sum and its exact rounding error.
#[inline(always)]
pub fn two_sum(a: f64, b: f64) -> [f64; 2] {
    let sum = a + b;
    let of_b = sum - a;
    [sum, (a - (sum - of_b)) + (b - of_b)]
}

impl Ring<f64> for Pair {
    #[inline(always)]
    fn of(high: f64) -> Self {
        Self { high, low: 0.0, error_scale: 0.0 }
    }

    #[inline(always)]
    fn product(a: f64, b: f64) -> Self {
        let low = fma(a, b, -(a * b));
        Self { high: a * b, low, error_scale: low.abs() }
    }

    #[inline(always)]
    fn times(self, factor: f64) -> Self {
        let Self { high, low, error_scale } = Self::product(self.high, factor);
        Self {
            high,
            low: fma(self.low, factor, low),
            error_scale: fma(self.error_scale, factor.abs(), error_scale),
        }
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        let [high, error] = two_sum(self.high, other.high);
        Self {
            high,
            low: error + (self.low + other.low),
            error_scale: error.abs() + (self.error_scale + other.error_scale),
        }
    }

    #[inline(always)]
    fn negated(self) -> Self {
        Self { high: -self.high, low: -self.low, error_scale: self.error_scale }
    }
}

impl Pair {
    /// Twice the bound of 2⁻⁴⁸ `error_scale`. The factor of two covers the rounding in tests that use it.
    #[inline(always)]
    fn error_bound(self) -> f64 {
        self.error_scale * power_of_two(-47)
    }

    /// Rounds to `T`. The result is sure, and correctly rounded, if both ends of the error interval round
    /// to the same value. An exact zero is +0.
    #[inline(always)]
    pub fn rounded<T: Real>(self) -> Attempt<T> {
        // A narrower type is reached by rounding twice, so the first rounding widens the interval.
        let twice = (T::PRECISION < 53) & (self.error_scale != 0.0);
        let error_bound = if twice {
            fma(self.high.abs(), power_of_two(-51), self.error_bound())
        } else {
            self.error_bound()
        };
        let [under, over] =
            [self.high + (self.low - error_bound), self.high + (self.low + error_bound)];
        let (under, over) = (T::nearest(under + 0.0), T::nearest(over + 0.0));
        Attempt { value: over, sure: under.widen().to_bits() == over.widen().to_bits() }
    }

    /// Normalises to `[high, low]`, with `low` below the last bit of `high`. The result is sure if its
    /// relative error is at most 2⁻⁶¹, which is 2⁻⁴⁸ / 2¹³.
    #[inline(always)]
    pub fn parts(self) -> Attempt<[f64; 2]> {
        let value = two_sum(self.high, self.low);
        Attempt { value, sure: self.error_scale * power_of_two(13) <= value[0].abs() }
    }
}
