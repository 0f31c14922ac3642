//! Sine and cosine.

use super::{SIGN, fma, nearest, negate_if, polynomial};
use core::f64::consts::{FRAC_2_PI, FRAC_PI_2};

/// Beyond this magnitude, 2⁴⁰, the functions of an angle give NaN.
pub const MAX_ANGLE: f64 = (1u64 << 40) as f64;

/// `x - quarters * π/2`, with π/2 to 160 bits. The first product is subtracted exactly.
#[inline(always)]
fn subtract_quarters(x: f64, quarters: f64) -> f64 {
    let x = fma(-quarters, FRAC_PI_2, x);
    let x = fma(-quarters, 6.123_233_995_736_766e-17, x);
    fma(-quarters, -1.497_384_904_859_169_8e-33, x)
}

#[inline(always)]
fn within_range(x: f64) -> f64 {
    if x.to_bits() & !SIGN <= MAX_ANGLE.to_bits() { x } else { f64::NAN }
}

/// The sine and cosine of `r + quarters * π/2`, for |r| ≤ π/4 + 0.001.
#[inline(always)]
fn of_reduced(r: f64, quarters: u64) -> (f64, f64) {
    const SIN: [f64; 6] = [
        -0.16666666666666666,
        0.008333333333330918,
        -0.00019841269836712495,
        2.755731607868067e-6,
        -2.5051126876085338e-8,
        1.5917771759341917e-10,
    ];
    const COS: [f64; 8] = [
        1.0,
        -0.5,
        0.041666666666666664,
        -0.0013888888888887378,
        2.4801587298736863e-5,
        -2.755731725679604e-7,
        2.087614315990944e-9,
        -1.1382408754153254e-11,
    ];
    let square = r * r;
    let sin = fma(r * square, polynomial(square, SIN), r);
    let cos = polynomial(square, COS);
    let (sin, cos) = if quarters & 1 == 0 { (sin, cos) } else { (cos, sin) };
    (negate_if(quarters & 2 != 0, sin), negate_if(quarters.wrapping_add(1) & 2 != 0, cos))
}

/// The sine and cosine, within 2 ULP for |x| ≤ [`MAX_ANGLE`]. The sine of ±0 is ±0.
#[inline(always)]
pub fn sin_cos(x: f64) -> (f64, f64) {
    let magnitude = within_range(x.abs());
    let (quarters, bits) = nearest(magnitude, FRAC_2_PI);
    let (sin, cos) = of_reduced(subtract_quarters(magnitude, quarters), bits);
    (negate_if(x.is_sign_negative(), sin), cos)
}

/// The sine; see [`sin_cos`].
#[inline(always)]
pub fn sin(x: f64) -> f64 {
    sin_cos(x).0
}

/// The cosine; see [`sin_cos`].
#[inline(always)]
pub fn cos(x: f64) -> f64 {
    sin_cos(x).1
}

/// The sine and cosine of degrees, within 2.5 ULP, and exact at multiples of 90. Zeros are +0.
#[inline(always)]
pub fn sin_cos_degrees(degrees: f64) -> (f64, f64) {
    let degrees = within_range(degrees);
    let (quarters, bits) = nearest(degrees, 1.0 / 90.0);
    let (sin, cos) = of_reduced(fma(quarters, -90.0, degrees).to_radians(), bits);
    (sin + 0.0, cos + 0.0)
}

/// The angle less the nearest whole number of turns: within about ±π.
#[inline(always)]
pub fn wrap_angle(x: f64) -> f64 {
    let x = within_range(x);
    subtract_quarters(x, 4.0 * nearest(x, 0.25 * FRAC_2_PI).0)
}
