//! Elementary functions that give the same bits on every device.
//!
//! The roots, [`exp`], [`ln`], [`sin`], [`cos`], [`atan2`] and [`hypot`] are built from IEEE
//! operations and explicit [`fma`] alone, without branches, so that loops over them vectorise. Their
//! polynomials are Chebyshev fits over the interval that each names. The others, and those of
//! [`mod@f32`], are the `libm` crate's. Error bounds are in units in the last place (ULP) of the exact result.

mod atan;
mod cbrt;
mod exp;
pub mod f32;
mod hypot;
mod library;
mod trig;

pub use atan::atan2;
pub use cbrt::{cbrt, inverse_cbrt};
pub use exp::{exp, ln};
pub use hypot::hypot;
pub use trig::{MAX_ANGLE, cos, sin, sin_cos, sin_cos_degrees, sin_cos_of_any, wrap_angle};

library::from_libm!(f64);

const SIGN: u64 = 1 << 63;

/// `a * b + c`, rounded once. Nothing else is ever fused.
#[inline(always)]
pub fn fma(a: f64, b: f64, c: f64) -> f64 {
    #[cfg(target_arch = "nvptx64")]
    return crate::device::mul_add(a, b, c);
    #[cfg(not(target_arch = "nvptx64"))]
    return a.mul_add(b, c);
}

/// The correctly rounded square root.
#[inline(always)]
pub fn sqrt(x: f64) -> f64 {
    #[cfg(target_arch = "nvptx64")]
    return crate::device::sqrt(x);
    #[cfg(not(target_arch = "nvptx64"))]
    return x.sqrt();
}

/// `c[0] + c[1] x + c[2] x² + …`, by Horner's rule.
#[inline(always)]
pub fn polynomial<const N: usize>(x: f64, c: [f64; N]) -> f64 {
    let mut sum = c[N - 1];
    let mut i = N - 1;
    while i > 0 {
        i -= 1;
        sum = fma(sum, x, c[i]);
    }
    sum
}

/// 2 to a power from −1022 to 1023.
#[inline(always)]
pub const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// x times 2 to any power, rounded once for an x from 2⁻²⁰⁰ to 2²⁰⁰.
#[inline(always)]
pub fn scale(x: f64, exponent: i32) -> f64 {
    let exponent = exponent.clamp(-2100, 2100);
    let third = power_of_two(exponent / 3);
    x * third * third * power_of_two(exponent - exponent / 3 * 2)
}

/// The minimum, with −0 below +0. It is NaN if either argument is, whereas `f64::min` ignores a NaN
/// and may return either zero.
#[inline(always)]
pub fn min(a: f64, b: f64) -> f64 {
    // Maps each float to an integer, so that the integers sort as the floats do.
    let key = |x: f64| x.to_bits() as i64 ^ ((x.to_bits() as i64 >> 63) as u64 >> 1) as i64;
    let lesser = f64::from_bits(if key(a) <= key(b) { a.to_bits() } else { b.to_bits() });
    if a.is_nan() | b.is_nan() { f64::NAN } else { lesser }
}

/// The maximum, with +0 above −0. It is NaN if either argument is.
#[inline(always)]
pub fn max(a: f64, b: f64) -> f64 {
    -min(-a, -b)
}

/// `-x` if `negate`, else `x`.
#[inline(always)]
pub fn negate_if(negate: bool, x: f64) -> f64 {
    f64::from_bits(x.to_bits() ^ (u64::from(negate) << 63))
}

/// Rounds `x * scale`, which must be below 2⁵¹ in size, to the nearest integer. Returns that as a float,
/// and as a `u64` whose low bits are the integer's in two's complement.
#[inline(always)]
pub(crate) fn nearest(x: f64, scale: f64) -> (f64, u64) {
    // Floats near 1.5 × 2⁵² are 1 apart, so adding this rounds to an integer.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let shifted = fma(x, scale, ROUNDER);
    (shifted - ROUNDER, shifted.to_bits())
}

#[test]
fn min_and_max_order_the_zeros() {
    for (a, b) in [(-0.0, 0.0), (-2.0, -1.0), (-1.0, 5e-324), (1.0, f64::INFINITY)] {
        assert_eq!(
            [min(a, b), min(b, a), max(a, b), max(b, a)].map(f64::to_bits),
            [a, a, b, b].map(f64::to_bits)
        );
        assert!(min(a, f64::NAN).is_nan() && max(-f64::NAN, b).is_nan());
    }
}
