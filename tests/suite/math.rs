//! The elementary functions against 192-bit arithmetic.

use crate::support::{Suite, bits};
use anyhow::Result;
use astro_float::{BigFloat, Consts, RoundingMode};
use samebits::Device;
use samebits::kernels::math::MAX_ANGLE;
use samebits::kernels::probe::MathProbe;
use samebits::kernels::shared::NAN;
use samebits_tests::Random;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

pub fn register(suite: &mut Suite) {
    suite.on_each_device(sine_and_cosine_keep_their_bound);
    suite.on_each_device(degrees_keep_their_bound);
    suite.on_each_device(atan2_keeps_its_bound);
    suite.on_each_device(roots_keep_their_bounds);
    suite.on_each_device(exp_and_ln_keep_their_bounds);
    suite.on_each_device(special_values_are_exact);
}

const POINTS: usize = 6000;
pub const P: usize = 192;
pub const NEAR: RoundingMode = RoundingMode::ToEven;

pub fn big(x: f64) -> BigFloat {
    // In two normal factors, since the library misreads subnormal numbers.
    let scale = if x.is_subnormal() { 2f64.powi(100) } else { 1.0 };
    BigFloat::from_f64(x * scale, P).div(&BigFloat::from_f64(scale, P), P, NEAR)
}

/// The probe's results at one point.
struct Values([f64; MathProbe::CALLS.len()]);

impl Values {
    fn of(&self, call: &str) -> f64 {
        self.0[MathProbe::CALLS.iter().position(|own| *own == call).expect(call)]
    }
}

/// Checks some outputs at random points: `exact` gives each with its true value.
fn check<const N: usize>(
    device: &Device,
    ulps: f64,
    point: impl Fn(&mut Random) -> [f64; 2],
    exact: impl Fn([f64; 2], Values, &mut Consts) -> [(f64, BigFloat); N],
) -> Result<()> {
    let (mut random, mut constants) = (Random(1), Consts::new()?);
    let points: Vec<[f64; 2]> = (0..POINTS).map(|_| point(&mut random)).collect();
    for (&point, values) in points.iter().zip(device.map_slice::<MathProbe>((), (), 1, &points)?) {
        for (got, exact) in exact(point, Values(values), &mut constants) {
            // The library's mantissas are in 0.5..1.
            let mut ulp = big(0.5);
            ulp.set_exponent((exact.exponent().unwrap() - 52).max(-1073));
            let error = exact.sub(&big(got), P, NEAR).div(&ulp, P, NEAR).abs();
            assert!(got.is_finite() && error <= big(ulps), "{point:?} gives {got}: {error} ULP");
        }
    }
    Ok(())
}

/// Angles of every size, and some close to a multiple of `quarter`.
fn angle(random: &mut Random, quarter: f64) -> [f64; 2] {
    let multiple = random.magnitude(0, 33).round() * quarter;
    let near = multiple + quarter * random.magnitude(-60, -1);
    let kinds = [random.between(-8.0, 8.0) * quarter, random.magnitude(-70, 40), multiple, near];
    [random.pick(&kinds), 0.0]
}

fn sine_and_cosine_keep_their_bound(device: &Device) -> Result<()> {
    check(
        device,
        2.0,
        |random| angle(random, FRAC_PI_2),
        |[x, _], got, constants| {
            let turns = (x - got.of("wrap_angle(x)")) / (2.0 * PI);
            assert!(
                got.of("wrap_angle(x)").abs() < PI + 1e-3 && (turns - turns.round()).abs() < 1e-4,
                "{x}"
            );
            assert!((got.of("wrap_angle(x)").sin() - x.sin()).abs() < 1e-15, "{x}");
            [
                (got.of("sin(x)"), big(x).sin(P, NEAR, constants)),
                (got.of("cos(x)"), big(x).cos(P, NEAR, constants)),
            ]
        },
    )
}

fn degrees_keep_their_bound(device: &Device) -> Result<()> {
    let off_axis = |random: &mut Random| {
        std::iter::repeat_with(|| angle(random, 90.0)).find(|[x, _]| x % 90.0 != 0.0).unwrap()
    };
    check(device, 2.5, off_axis, |[x, _], got, constants| {
        let x = big(x % 360.0).mul(&constants.pi(P, NEAR), P, NEAR).div(&big(180.0), P, NEAR);
        [
            (got.of("sin_cos_degrees(x).0"), x.sin(P, NEAR, constants)),
            (got.of("sin_cos_degrees(x).1"), x.cos(P, NEAR, constants)),
        ]
    })
}

fn atan2_keeps_its_bound(device: &Device) -> Result<()> {
    let point = |random: &mut Random| {
        let range = random.pick(&[1, 1, 3, 30, 1023]);
        [random.magnitude(-range, range), random.magnitude(-range, range)]
    };
    check(device, 2.5, point, |[x, y], got, constants| {
        let principal = big(y).div(&big(x), P, NEAR).atan(P, NEAR, constants);
        let half_turns = big(if x < 0.0 { y.signum() } else { 0.0 });
        [(
            got.of("atan2(y, x)"),
            constants.pi(P, NEAR).mul(&half_turns, P, NEAR).add(&principal, P, NEAR),
        )]
    })
}

fn roots_keep_their_bounds(device: &Device) -> Result<()> {
    let any = |random: &mut Random| {
        let (low, high) = random.pick(&[(-3, 3), (-1023, 1024), (-1023, -1022), (1020, 1024)]);
        [random.magnitude(low, high), 0.0]
    };
    check(device, 1.0, any, |[x, _], got, _| [(got.of("cbrt(x)"), big(x).cbrt(P, NEAR))])?;
    let moderate = |random: &mut Random| {
        let (low, high) = random.pick(&[(0, 3), (-900, 900)]);
        [random.magnitude(low, high).abs(), 0.0]
    };
    check(device, 1.5, moderate, |[x, _], got, _| {
        [(got.of("inverse_cbrt(x)"), big(x).cbrt(P, NEAR).reciprocal(P, NEAR))]
    })?;
    let positive = |random: &mut Random| any(random).map(f64::abs);
    check(device, 0.5, positive, |[x, _], got, _| [(got.of("sqrt(x)"), big(x).sqrt(P, NEAR))])
}

fn exp_and_ln_keep_their_bounds(device: &Device) -> Result<()> {
    let power = |random: &mut Random| {
        let kinds =
            [random.between(-745.0, 709.78), random.between(-3.0, 3.0), random.magnitude(-60, 0)];
        [random.pick(&kinds), 0.0]
    };
    check(device, 1.0, power, |[x, _], got, constants| {
        [(got.of("exp(x)"), big(x).exp(P, NEAR, constants))]
    })?;
    let positive = |random: &mut Random| {
        let kinds = [
            random.magnitude(-1023, 1024),
            random.magnitude(-2, 2),
            1.0 + random.magnitude(-50, -1),
        ];
        [random.pick(&kinds).abs(), 0.0]
    };
    check(device, 1.0, positive, |[x, _], got, constants| {
        [(got.of("ln(x)"), big(x).ln(P, NEAR, constants))]
    })
}

fn special_values_are_exact(device: &Device) -> Result<()> {
    const INF: f64 = f64::INFINITY;
    let at = |x: f64, y: f64| {
        Ok::<_, samebits::Error>(Values(device.map_slice::<MathProbe>((), (), 1, &[[x, y]])?[0]))
    };
    for zero in [0.0, -0.0] {
        let got = at(zero, zero)?;
        assert_eq!(
            bits(&[got.of("sin(x)"), got.of("cos(x)"), got.of("cbrt(x)"), got.of("sqrt(x)")]),
            bits(&[zero, 1.0, zero, zero])
        );
    }
    let signalling = f64::from_bits(0xfff0_0000_0000_0001);
    for x in [INF, -INF, signalling, MAX_ANGLE.next_up(), f64::MIN] {
        let got = at(x, signalling)?;
        let all = [
            got.of("sin(x)"),
            got.of("cos(x)"),
            got.of("sin_cos_degrees(x).0"),
            got.of("sin_cos_degrees(x).1"),
            got.of("wrap_angle(x)"),
            got.of("atan2(y, x)"),
        ];
        assert_eq!(bits(&all), bits(&[NAN; 6]), "{x}");
    }
    for (x, sin, cos) in
        [(-0.0, 0.0, 1.0), (90.0, 1.0, 0.0), (180.0, 0.0, -1.0), (-450.0, -1.0, 0.0)]
    {
        let got = at(x, 0.0)?;
        assert_eq!(
            bits(&[got.of("sin_cos_degrees(x).0"), got.of("sin_cos_degrees(x).1")]),
            bits(&[sin, cos]),
            "{x}"
        );
    }
    for (x, root) in [(-27.0, -3.0), (5e-324, 2f64.powi(-358)), (-INF, -INF), (signalling, NAN)] {
        assert_eq!(at(x, 0.0)?.of("cbrt(x)").to_bits(), root.to_bits(), "{x}");
    }
    for (x, exp, ln) in [
        (-0.0, 1.0, -INF),
        (INF, INF, INF),
        (-INF, 0.0, NAN),
        (-746.0, 0.0, NAN),
        (signalling, NAN, NAN),
    ] {
        assert_eq!(
            bits(&[at(x, 0.0)?.of("exp(x)"), at(x, 0.0)?.of("ln(x)")]),
            bits(&[exp, ln]),
            "{x}"
        );
    }
    assert_eq!(
        bits(&[at(709.79, 0.0)?.of("exp(x)"), at(1.0, 0.0)?.of("ln(x)")]),
        bits(&[INF, 0.0])
    );
    assert_eq!(at(-1.0, 0.0)?.of("sqrt(x)").to_bits(), NAN.to_bits());
    for (x, y, angle) in [
        (0.0, 0.0, 0.0),
        (-0.0, 0.0, PI),
        (-1.0, 0.0, PI),
        (-0.0, 1.0, FRAC_PI_2),
        (INF, 1.0, 0.0),
        (-INF, 1.0, PI),
        (1.0, INF, FRAC_PI_2),
        (INF, INF, FRAC_PI_4),
        (-INF, INF, 3.0 * FRAC_PI_4),
    ] {
        assert_eq!(
            bits(&[at(x, y)?.of("atan2(y, x)"), at(x, -y)?.of("atan2(y, x)")]),
            bits(&[angle, -angle]),
            "{x}, {y}"
        );
    }
    Ok(())
}
