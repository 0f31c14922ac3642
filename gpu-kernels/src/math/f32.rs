//! The elementary functions in single precision, from the `libm` crate.

use super::library::{forward, from_libm};

from_libm!(f32);

forward! {
    f32:
    /// The sine.
    sin(x) = sin;
    /// The cosine.
    cos(x) = cos;
    /// The angle of the point (x, y), in −π..=π.
    atan2(y, x) = atan2;
    /// eˣ.
    exp(x) = exp;
    /// The natural logarithm.
    ln(x) = log;
    /// The correctly rounded square root.
    sqrt(x) = sqrt;
    /// The cube root.
    cbrt(x) = cbrt;
    /// √(x² + y²), with no overflow or underflow on the way.
    hypot(x, y) = hypot;
    /// `a * b + c`, rounded once.
    fma(a, b, c) = fma;
}

/// The sine and cosine.
#[inline]
pub fn sin_cos(x: f32) -> (f32, f32) {
    libm::sincosf(x)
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
