//! The length of a vector in the plane.

use super::{SIGN, fma, power_of_two, sqrt};

/// √(x² + y²) within 1 ULP, with no overflow or underflow on the way. It is ∞ if either argument
/// is infinite, even if the other is NaN.
#[inline(always)]
pub fn hypot(x: f64, y: f64) -> f64 {
    let (x, y) = (x.to_bits() & !SIGN, y.to_bits() & !SIGN);
    let (large, small) = (f64::from_bits(x.max(y)), f64::from_bits(x.min(y)));
    // Scale by a power of two, so that the squares neither overflow nor underflow.
    let (inward, outward) = match () {
        () if large > power_of_two(400) => (power_of_two(-700), power_of_two(700)),
        () if large < power_of_two(-400) => (power_of_two(700), power_of_two(-700)),
        () => (1.0, 1.0),
    };
    let (a, b) = (large * inward, small * inward);
    let root = sqrt(fma(a, a, b * b));
    // One of Newton's steps, on a residual that is nearly exact.
    let square = root * root;
    let excess = fma(b, b, fma(a, a, -square)) - fma(root, root, -square);
    let length = if root == 0.0 { 0.0 } else { (root + excess / (2.0 * root)) * outward };
    if (large == f64::INFINITY) | (small == f64::INFINITY) { f64::INFINITY } else { length }
}
