//! Elementary functions that give the same bits on every device.
//!
//! They are built from IEEE operations and explicit [`fma`] alone, without branches, so that
//! loops over them vectorise. Error bounds are in units in the last place (ULP) of the exact
//! result. Polynomials are Chebyshev fits over the interval that each names.

mod atan;
mod cbrt;
mod exp;
mod hypot;
mod trig;

pub use atan::atan2;
pub use cbrt::{cbrt, inverse_cbrt};
pub use exp::{exp, ln};
pub use hypot::hypot;
pub use trig::{MAX_ANGLE, cos, sin, sin_cos, sin_cos_degrees, sin_cos_of_any, wrap_angle};

const SIGN: u64 = 1 << 63;

/// `a * b + c`, rounded once. Nothing else is ever fused.
#[inline(always)]
pub fn fma(a: f64, b: f64, c: f64) -> f64 {
    #[cfg(target_arch = "nvptx64")]
    return core::f64::math::mul_add(a, b, c);
    #[cfg(not(target_arch = "nvptx64"))]
    return a.mul_add(b, c);
}

/// The correctly rounded square root.
#[inline(always)]
pub fn sqrt(x: f64) -> f64 {
    #[cfg(target_arch = "nvptx64")]
    return core::f64::math::sqrt(x);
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

/// `-x` if `negate`, else `x`.
#[inline(always)]
pub fn negate_if(negate: bool, x: f64) -> f64 {
    f64::from_bits(x.to_bits() ^ (u64::from(negate) << 63))
}

/// The integer nearest to `x * scale`, and a word that ends in its low bits. For results below 2⁵¹.
#[inline(always)]
fn nearest(x: f64, scale: f64) -> (f64, u64) {
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let shifted = fma(x, scale, ROUNDER);
    (shifted - ROUNDER, shifted.to_bits())
}
