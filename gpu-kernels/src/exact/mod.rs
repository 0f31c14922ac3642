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

/// (a₀ + a₁) / (b₀ + b₁) within 0.51 ULP, if second parts are within an ULP of the first.
#[inline(always)]
pub fn quotient(a: [f64; 2], b: [f64; 2]) -> f64 {
    use crate::math::fma;
    let inverse = 1.0 / b[0];
    let rough = a[0] * inverse;
    fma(fma(-rough, b[1], fma(-rough, b[0], a[0]) + a[1]), inverse, rough)
}
