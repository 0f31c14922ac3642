//! Sine and cosine.

use super::{SIGN, fma, nearest, negate_if, polynomial, power_of_two};
use crate::kernel::Attempt;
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

/// The sine, within 2 ULP for |x| ≤ [`MAX_ANGLE`], and NaN beyond.
#[inline(always)]
pub fn sin(x: f64) -> f64 {
    sin_cos(x).0
}

/// The cosine, within 2 ULP for |x| ≤ [`MAX_ANGLE`], and NaN beyond.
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

/// The sine and cosine of any finite angle. The quick form is [`sin_cos`], and is not sure beyond
/// [`MAX_ANGLE`].
#[inline(always)]
pub fn sin_cos_of_any<const CAREFUL: bool>(x: f64) -> Attempt<(f64, f64)> {
    let is_huge = (x.abs() > MAX_ANGLE) & x.is_finite();
    Attempt {
        value: if CAREFUL && is_huge { sin_cos_of_huge(x) } else { sin_cos(x) },
        sure: !is_huge,
    }
}

/// The sine and cosine of a finite angle beyond [`MAX_ANGLE`], by Payne and Hanek's reduction: only a
/// window of the bits of 2/π affects the angle modulo a turn.
#[inline(never)]
fn sin_cos_of_huge(x: f64) -> (f64, f64) {
    /// The bits of 2/π, most significant first, starting with 64 bits of its integer part, which is 0.
    static BITS: [u64; 20] = [
        0x0000_0000_0000_0000,
        0xa2f9_836e_4e44_1529,
        0xfc27_57d1_f534_ddc0,
        0xdb62_9599_3c43_9041,
        0xfe51_63ab_debb_c561,
        0xb724_6e3a_424d_d2e0,
        0x0649_2eea_09d1_921c,
        0xfe1d_eb1c_b129_a73e,
        0xe882_35f5_2ebb_4484,
        0xe99c_7026_b45f_7e41,
        0x3991_d639_8353_39f4,
        0x9c84_5f8b_bdf9_283b,
        0x1ff8_97ff_de05_980f,
        0xef2f_118b_5a0a_6d1f,
        0x6d36_7ecf_27cb_09b7,
        0x4f46_3f66_9e5f_ea2d,
        0x7527_bac7_ebe5_f17b,
        0x3d07_39f7_8a52_92ea,
        0x6bfb_5fb1_1f8d_5d08,
        0x5603_3046_fc7b_6bab,
    ];
    let significand = x.to_bits() & ((1 << 52) - 1) | 1 << 52;
    // x is `significand` × 2^(exponent field − 1075). The table's bits before `first` contribute whole
    // turns only; 62 is the 64 bits of the integer part less the two that count quarter turns.
    let first = (x.to_bits() >> 52 & 0x7ff) as usize + 62 - 1075;
    let window = |word: usize| {
        let pair =
            u128::from(BITS[first / 64 + word]) << 64 | u128::from(BITS[first / 64 + word + 1]);
        (pair << (first % 64) >> 64) * u128::from(significand)
    };
    // Two bits of quarter turns, and 126 of their fraction.
    let turns = (window(0) << 64).wrapping_add(window(1)).wrapping_add(window(2) >> 64);
    let fraction = (turns << 2) as i128;
    let (size, quarters) =
        (fraction.unsigned_abs() | 1, (turns >> 126) as u64 + u64::from(fraction < 0));
    let (bits, shift) = (size << size.leading_zeros(), size.leading_zeros() as i32);
    let (high, low) =
        ((bits >> 75) as u64 as f64, (bits << 53 >> 75) as u64 as f64 * power_of_two(-53));
    let angle = fma(high, FRAC_PI_2, fma(high, 6.123_233_995_736_766e-17, low * FRAC_PI_2));
    let (sin, cos) =
        of_reduced(negate_if(fraction < 0, angle * power_of_two(-53 - shift)), quarters);
    (negate_if(x < 0.0, sin), cos)
}
