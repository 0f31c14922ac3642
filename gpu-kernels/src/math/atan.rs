//! The arctangent.

use super::{SIGN, fma, negate_if, polynomial};
use core::f64::consts::{FRAC_PI_2, PI};

/// The angle of the point (x, y), in −π..=π, within 2.5 ULP. Zeros and infinities follow IEEE 754.
#[inline(always)]
pub fn atan2(y: f64, x: f64) -> f64 {
    // (atan(t) / t − 1) / t² as a polynomial in t², for t in 0..=1, as its even and odd terms.
    // The highest is moved by 6e-17, so that t = 1 gives π/4 exactly.
    const EVEN: [f64; 11] = [
        -0.3333333333333333,
        -0.14285714285648404,
        -0.09090908969557403,
        -0.06666636435777692,
        -0.05261265735709454,
        -0.04308119655330471,
        -0.033750132001619734,
        -0.020238706986393514,
        -0.006575683344151699,
        -0.0007518472526973822,
        -1.1832505417615692e-5,
    ];
    const ODD: [f64; 10] = [
        0.19999999999999554,
        0.11111111107234799,
        0.07692305354678655,
        0.05882074956371294,
        0.04752086773576656,
        0.03872640214042632,
        0.027567942297344678,
        0.012756172907694298,
        0.002622977891906089,
        0.0001368724853148122,
    ];
    let (rise, run) = (y.to_bits() & !SIGN, x.to_bits() & !SIGN);
    let steep = rise > run;
    let (small, large) = if steep { (run, rise) } else { (rise, run) };
    // The ratio is in 0..=1, except that 0 / 0 and ∞ / ∞ give NaN and must be replaced.
    let t = f64::from_bits(small) / f64::from_bits(large);
    let t = if large == 0 { 0.0 } else { t };
    let t = if (small == large) & (large == f64::INFINITY.to_bits()) { 1.0 } else { t };

    let square = t * t;
    let fourth = square * square;
    let series = fma(polynomial(fourth, ODD), square, polynomial(fourth, EVEN));
    let angle = fma(t * square, series, t);

    let west = x.is_sign_negative();
    let base = if west { PI } else { 0.0 };
    let base = if steep { FRAC_PI_2 } else { base };
    negate_if(y.is_sign_negative(), base + negate_if(steep != west, angle))
}
