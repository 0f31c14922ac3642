//! Functions of complex numbers, which are given as `[re, im]`.
//!
//! Errors are stated for each part by itself, in units in the last place (ULP). No intermediate result
//! overflows unless the final one does.

use crate::exact::{Digits, Divisor, Pair, Ring, Wide, is_moderate};
use crate::kernel::Attempt;
use crate::math::{self, atan2, fma, hypot, ln, power_of_two, sin_cos_of_any};
use crate::real::Real;
use core::f64::consts::LN_2;
use num_complex::Complex;

type Parts = [f64; 2];
const INF: f64 = f64::INFINITY;

/// A sum of two products: `[a, b, c, d]` stands for a b + c d.
type Cross = [f64; 4];

/// Evaluates a [`Cross`] to about twice the precision of an `f64`.
#[inline(always)]
fn pair([a, b, c, d]: Cross) -> Pair {
    Pair::product(a, b).plus(Pair::product(c, d))
}

/// Evaluates a [`Cross`] in ordinary floating point.
#[inline(always)]
fn plain([a, b, c, d]: Cross) -> f64 {
    a * b + c * d
}

/// Evaluates a [`Cross`] plus a constant with no rounding.
#[inline(never)]
fn exactly([a, b, c, d]: Cross, constant: f64) -> Wide {
    let mut sum = Digits::default();
    for factors in [[a, b], [c, d], [constant, 1.0]] {
        sum.add_product(&factors);
    }
    sum.total()
}

/// Returns `value`, unless both products have a zero factor: that zero keeps the plain formula's sign.
#[inline(always)]
fn keeping_zero(cross @ [a, b, c, d]: Cross, value: f64) -> f64 {
    if ((a == 0.0) | (b == 0.0)) & ((c == 0.0) | (d == 0.0)) { plain(cross) } else { value }
}

#[inline(always)]
fn are_moderate([a, b]: Parts, [c, d]: Parts) -> bool {
    is_moderate(a, 2) & is_moderate(b, 2) & is_moderate(c, 2) & is_moderate(d, 2)
}

#[inline(always)]
fn is_finite([re, im]: Parts) -> bool {
    re.is_finite() & im.is_finite()
}

/// The product, with each part correctly rounded. With NaN or ∞, it is what the plain formula gives.
#[inline(always)]
pub fn mul<const CAREFUL: bool, T: Real>(
    x @ [a, b]: Parts,
    y @ [c, d]: Parts,
) -> Attempt<Complex<T>> {
    #[inline(always)]
    fn part<const CAREFUL: bool, T: Real>(cross: Cross, finite: bool) -> Attempt<T> {
        let rounded = match CAREFUL {
            false => pair(cross).rounded::<T>(),
            true if finite => Attempt::sure(exactly(cross, 0.0).rounded()),
            true => return Attempt::sure(T::nearest(plain(cross))),
        };
        rounded.map(|value| T::nearest(keeping_zero(cross, value.widen())))
    }
    let finite = is_finite(x) & is_finite(y);
    let (re, im) =
        (part::<CAREFUL, T>([a, c, -b, d], finite), part::<CAREFUL, T>([a, d, b, c], finite));
    Attempt {
        value: Complex::new(re.value, im.value),
        sure: re.sure & im.sure & are_moderate(x, y),
    }
}

/// The quotient, with each part within 1 ULP.
#[inline(always)]
pub fn div<const CAREFUL: bool>(x @ [a, b]: Parts, y @ [c, d]: Parts) -> Attempt<Parts> {
    let (re, im, norm) = ([a, c, b, d], [b, c, -a, d], [c, c, d, d]);
    if CAREFUL {
        return Attempt::sure(div_carefully(x, y));
    }
    let (over_re, over_im, under) = (pair(re).parts(), pair(im).parts(), pair(norm).parts().value);
    let value = [
        keeping_zero(re, Divisor::new(under).divide(over_re.value)),
        keeping_zero(im, Divisor::new(under).divide(over_im.value)),
    ];
    // Near underflow the quotient's correction would lose its digits.
    let is_normal =
        |over: Parts, value: f64| (over[0] == 0.0) | (value.abs() >= power_of_two(-900));
    let in_range =
        (under[0] > 0.0) & is_normal(over_re.value, value[0]) & is_normal(over_im.value, value[1]);
    Attempt { value, sure: over_re.sure & over_im.sure & in_range & are_moderate(x, y) }
}

#[inline(never)]
fn div_carefully(x @ [a, b]: Parts, y @ [c, d]: Parts) -> Parts {
    if c == 0.0 && d == 0.0 {
        return [a / 0.0, b / 0.0];
    }
    if is_finite(x) && is_finite(y) {
        let norm = exactly([c, c, d, d], 0.0);
        let part = |cross| keeping_zero(cross, exactly(cross, 0.0).over(norm, 0));
        return [part([a, c, b, d]), part([b, c, -a, d])];
    }
    // Only directions matter to a result of zero or infinity.
    let direction = |part: f64| if part.is_infinite() { part.signum() } else { 0.0 };
    let (size, [a, b], [c, d]) = match () {
        () if is_finite(x) && (c.is_infinite() || d.is_infinite()) => {
            (0.0, [0.5 * a, 0.5 * b], [direction(c), direction(d)])
        }
        () if is_finite(y) && (a.is_infinite() || b.is_infinite()) => {
            (INF, [direction(a), direction(b)], y)
        }
        () => return [f64::NAN; 2],
    };
    [size * plain([a, c, b, d]), size * plain([b, c, -a, d])]
}

/// The principal square root, with each part within 2.5 ULP. Special values are those of C's `csqrt`.
#[inline(always)]
pub fn sqrt([a, b]: Parts) -> Parts {
    // Scaling by an even power of two keeps the sum below from overflow and from underflow.
    let is_large = (a.abs() > power_of_two(500)) | (b.abs() > power_of_two(500));
    let (inward, outward) = if is_large {
        (power_of_two(-200), power_of_two(100))
    } else {
        (power_of_two(200), power_of_two(-100))
    };
    let (x, y) = (a.abs() * inward, b * inward);
    let greater = math::sqrt(0.5 * (x + hypot(x, y))) * outward;
    let lesser = if greater == 0.0 { 0.0 } else { b.abs() / (2.0 * greater) };
    let (re, im) = if a < 0.0 { (lesser, greater) } else { (greater, lesser) };
    let (re, im) = if b.abs() == INF { (INF, INF) } else { (re, im) };
    // A NaN's sign means nothing, and must not reach an infinity.
    [re, if b.is_nan() { im } else { im.copysign(b) }]
}

/// The exponential, with each part within 5 ULP.
#[inline(always)]
pub fn exp<const CAREFUL: bool>([a, b]: Parts) -> Attempt<Parts> {
    const EXP_700: f64 = 1.014_232_054_735_004_5e304;
    sin_cos_of_any::<CAREFUL>(b).map(
        #[inline(always)]
        |(sin, cos)| {
            // A small sine or cosine can bring an overflowing size back into range. eᵃ overflows a
            // little above 709, so up to two factors of e⁷⁰⁰ are taken out and multiplied in separately.
            let (once, twice) = (a > 709.0, a > 1409.0);
            let taken_out = if once { 700.0 } else { 0.0 };
            let size = math::exp(a - if twice { 1400.0 } else { taken_out });
            let (first, second) =
                (if once { EXP_700 } else { 1.0 }, if twice { EXP_700 } else { 1.0 });
            let [re, im] = [cos * first * second * size, sin * first * second * size];
            let lost_angle = (a.abs() == INF) & !b.is_finite();
            let im = if lost_angle & (a < 0.0) { 0.0 } else { im };
            [if lost_angle { size } else { re }, if b == 0.0 { b } else { im }]
        },
    )
}

/// The principal logarithm, with each part within 3 ULP.
#[inline(always)]
pub fn log<const CAREFUL: bool>(z @ [a, b]: Parts) -> Attempt<Parts> {
    // Near the unit circle the logarithm needs |z|² − 1 to its last digits.
    let near_one = (0.5..=2.0).contains(&plain([a, a, b, b]));
    let excess = match CAREFUL {
        true => {
            Attempt::sure(exactly(if near_one { [a, a, b, b] } else { [0.0; 4] }, -1.0).rounded())
        }
        false => pair([a, a, b, b]).plus(Pair::of(-1.0)).parts().map(|parts| parts[0]),
    };
    // The magnitude is scaled into the normal range, and the logarithm corrected by as many ln 2.
    let (large, small) =
        (a.abs() > 1e300 || b.abs() > 1e300, (a.abs() < 1e-300) & (b.abs() < 1e-300));
    let (inward, doublings) = if large {
        (0.25, 2.0)
    } else if small {
        (power_of_two(64), -64.0)
    } else {
        (1.0, 0.0)
    };
    let square = 1.0 + excess.value;
    let logarithm = ln(if near_one { square } else { hypot(a * inward, b * inward) });
    let re = match near_one {
        true => 0.5 * (logarithm + (excess.value - (square - 1.0)) / square),
        false => fma(doublings, LN_2, logarithm),
    };
    Attempt { value: [re, atan2(b, a)], sure: !near_one | (excess.sure & are_moderate(z, z)) }
}
