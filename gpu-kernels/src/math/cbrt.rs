//! The cube root and its inverse.

use super::{SIGN, fma, negate_if, polynomial, power_of_two};

/// The cube root, within 1 ULP.
#[inline(always)]
pub fn cbrt(x: f64) -> f64 {
    let bits = x.to_bits() & !SIGN;
    // Scale towards the middle of the range, where a cube neither overflows nor underflows.
    let (inward, outward) = if bits < 1f64.to_bits() {
        (power_of_two(300), power_of_two(-100))
    } else {
        (power_of_two(-300), power_of_two(100))
    };
    let m = f64::from_bits(bits) * inward;

    // Dividing the exponent by 3 gives a guess within 6%; adding 682, which is 2/3 of 1023, restores
    // its bias. Each of Halley's steps then triples the correct digits.
    let high = (m.to_bits() >> 32) as u32;
    let mut root = f64::from_bits(u64::from(high / 3 + (682 << 20)) << 32);
    for _ in 0..2 {
        let cube = root * root * root;
        root *= fma(2.0, m, cube) / fma(2.0, cube, m);
    }
    // One Newton step, on a residual that is nearly exact.
    let square = root * root;
    let excess = fma(square, root, -m) + fma(root, root, -square) * root;
    let root = (root - excess / (3.0 * square)) * outward;

    let ordinary = (bits != 0) & (bits < f64::INFINITY.to_bits());
    if ordinary { negate_if(x.is_sign_negative(), root) } else { x }
}

/// 1 / ∛x with no division, within 1.5 ULP for x from 2⁻⁹⁰⁰ to 2⁹⁰⁰, and meaningless elsewhere.
#[inline(always)]
pub fn inverse_cbrt(x: f64) -> f64 {
    // Negating a third of the exponent gives a guess within 4%. The factor is 2³² / 3, and the constant
    // below is 4/3 of the exponent's bias, lowered slightly to centre the error. Each step applies the
    // series of (1 − miss)^(−1/3) up to miss³, and quadruples the correct digits.
    let third = ((x.to_bits() >> 32) * 0x5555_5556) & (u64::MAX << 32);
    let step = |root: f64| {
        let miss = fma(-(x * root), root * root, 1.0);
        fma(root * miss, polynomial(miss, [1.0 / 3.0, 2.0 / 9.0, 14.0 / 81.0]), root)
    };
    step(step(f64::from_bits((0x553e_f0ffu64 << 32).wrapping_sub(third))))
}
