//! The exponential and the logarithm.

use super::{fma, nearest, polynomial};
use core::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

/// ln 2 in two parts. The first has 40 bits, so its product with an exponent is exact.
const LN_2: [f64; 2] = [0.693_147_180_559_208_2, 7.371_002_565_167_799e-13];

/// eˣ, within 1 ULP. It is exactly 1 at ±0, and underflows gradually.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    // (eʳ − 1 − r) / r² for |r| ≤ ln 2 / 2, as its even and odd terms.
    const EVEN: [f64; 6] = [
        0.5,
        0.04166666666666667,
        0.0013888888888883737,
        2.480158732558584e-5,
        2.7557273594799413e-7,
        2.0914707069612355e-9,
    ];
    const ODD: [f64; 5] = [
        0.1666666666666667,
        0.00833333333332612,
        0.00019841269874873975,
        2.755725533255441e-6,
        2.510524515390137e-8,
    ];
    let x = if x.abs() > 1000.0 { 1000f64.copysign(x) } else { x };
    let (doublings, bits) = nearest(x, LOG2_E);
    let (high, low) = (fma(-doublings, LN_2[0], x), -doublings * LN_2[1]);
    let r = high + low;
    let square = r * r;
    let series = fma(polynomial(square, ODD), r, polynomial(square, EVEN));
    let unit = 1.0 + (high + fma(square, series, low));
    // In two factors, since 2 to the whole power may be out of range.
    let power = |exponent: u64| f64::from_bits(exponent.wrapping_add(1023) << 52);
    unit * power(bits >> 1) * power(bits.wrapping_sub(bits >> 1))
}

/// The natural logarithm, within 1 ULP: −∞ at ±0, +0 at 1, and NaN below 0.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    // (2 atanh(s) / s − 2) / s² as a polynomial in s², for |s| ≤ 0.1716.
    const SERIES: [f64; 8] = [
        0.6666666666666666,
        0.4000000000000088,
        0.28571428570803253,
        0.22222222391794727,
        0.18181795631498243,
        0.15386240172447838,
        0.13268760562036724,
        0.1308675766695207,
    ];
    let tiny = x < f64::MIN_POSITIVE;
    let bits = (if tiny { x * (1u64 << 54) as f64 } else { x }).to_bits();
    // x = 2^exponent (1 + f), with 1 + f within a factor √2 of 1.
    let above = bits.wrapping_sub(FRAC_1_SQRT_2.to_bits());
    let f = f64::from_bits(bits.wrapping_sub(above & (0xfff << 52))) - 1.0;
    let exponent = f64::from(((above >> 32) as i32 >> 20) - if tiny { 54 } else { 0 });

    // ln(1 + f) = 2 atanh(s), written as f less a small correction.
    let s = f / (2.0 + f);
    let (square, half) = (s * s, 0.5 * f * f);
    let small = fma(s, fma(square, polynomial(square, SERIES), half), exponent * LN_2[1]);
    let ordinary = fma(exponent, LN_2[0], f + fma(-0.5 * f, f, small));

    let special = if x == 0.0 { f64::NEG_INFINITY } else { f64::NAN };
    let special = if x == f64::INFINITY { x } else { special };
    if (x > 0.0) & (x < f64::INFINITY) { ordinary } else { special }
}
