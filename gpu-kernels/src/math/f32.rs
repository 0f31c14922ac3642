//! The elementary functions in single precision, from the `libm` crate.

use super::library::{forward, from_libm};

from_libm!(f32);

forward! {
    f32:
    /// The sine.
    sin(x: f32) -> f32 = sin;
    /// The cosine.
    cos(x: f32) -> f32 = cos;
    /// The sine and cosine.
    sin_cos(x: f32) -> (f32, f32) = sincos;
    /// The angle of the point (x, y), in −π..=π.
    atan2(y: f32, x: f32) -> f32 = atan2;
    /// eˣ.
    exp(x: f32) -> f32 = exp;
    /// The natural logarithm.
    ln(x: f32) -> f32 = log;
    /// The correctly rounded square root.
    sqrt(x: f32) -> f32 = sqrt;
    /// The cube root.
    cbrt(x: f32) -> f32 = cbrt;
    /// √(x² + y²), with no overflow or underflow on the way.
    hypot(x: f32, y: f32) -> f32 = hypot;
    /// `a * b + c`, rounded once.
    fma(a: f32, b: f32, c: f32) -> f32 = fma;
}

/// The minimum, with −0 below +0. It is NaN if either argument is.
#[inline]
pub fn min(a: f32, b: f32) -> f32 {
    super::min(a.into(), b.into()) as f32
}

/// The maximum, with +0 above −0. It is NaN if either argument is.
#[inline]
pub fn max(a: f32, b: f32) -> f32 {
    -min(-a, -b)
}
