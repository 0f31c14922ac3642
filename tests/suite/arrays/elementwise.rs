//! Elementwise functions: their bounds, their special values, and their bits.

use super::exact::Exact;
use super::{anywhere, bytes, edgy, top};
use crate::math::{NEAR, P, big};
use crate::support::{Suite, variants};
use anyhow::Result;
use astro_float::{BigFloat, Consts};
use samebits::Device;
use samebits::arrays::{
    self, Abs, Add, Arg, Complex, Conj, Cos, Div, Exp, Log, Mul, Neg, Sin, Sqrt, Sub,
};
use samebits::kernels::real::Real;
use samebits::kernels::shared::Shared;
use samebits_tests::Random;
use std::f64::consts::{FRAC_PI_2, PI};

pub fn register(suite: &mut Suite) {
    suite.on_each_device(real_arithmetic_is_that_of_ieee_754);
    suite.on_each_device(real_functions_keep_their_bounds);
    suite.on_each_device(complex_products_and_quotients_keep_their_bounds);
    suite.on_each_device(complex_functions_keep_their_bounds);
    suite.on_each_device(complex_special_values);
    suite.on_each_device(edges_give_the_same_bits);
    suite.on_each_device(long_slices_cross_in_chunks);
}

const POINTS: usize = 2500;

macro_rules! applied {
    ($device:expr, $function:ident, $a:expr $(, $b:expr)?) => {{
        let mut out = bytemuck::zeroed_vec($a.len());
        applied!(@call $device, $function, $a, $($b,)? &mut out)?;
        out
    }};
    (@call $device:expr, $function:ident, $a:expr, $out:expr) => { arrays::apply($device, $function, $a, $out) };
    (@call $device:expr, $function:ident, $a:expr, $b:expr, $out:expr) => { arrays::combine($device, $function, $a, $b, $out) };
}

/// Runs a block with the name `T` for `f32`, and again for `f64`.
macro_rules! in_both_precisions {
    ($type:ident => $block:block) => {{
        {
            type $type = f32;
            $block
        }
        type $type = f64;
        $block
        Ok(())
    }};
}

fn real_arithmetic_is_that_of_ieee_754(device: &Device) -> Result<()> {
    in_both_precisions!(T => {
        let mut random = Random(1);
        let [a, b]: [Vec<T>; 2] = [(); 2].map(|()| (0..20_001).map(|_| edgy(&mut random)).collect());
        let plain = |f: fn(T, T) -> T| a.iter().zip(&b).map(|(&a, &b)| f(a, b).canonical()).collect::<Vec<T>>();
        for (got, expected) in [
            (applied!(device, Add, &a, &b), plain(|a, b| a + b)),
            (applied!(device, Sub, &a, &b), plain(|a, b| a - b)),
            (applied!(device, Mul, &a, &b), plain(|a, b| a * b)),
            (applied!(device, Div, &a, &b), plain(|a, b| a / b)),
            (applied!(device, Neg, &a), plain(|a, _| -a)),
            (applied!(device, Abs, &a), plain(|a, _| a.abs())),
            (applied!(device, Sqrt, &a), plain(|a, _| a.sqrt())),
        ] {
            assert!(bytes(&got) == bytes(&expected));
        }
    })
}

/// Holds a value to some ULP in double precision, and to 0.501 in single.
#[track_caller]
fn assert_near<T: Real>(got: T, exact: &BigFloat, ulps: f64, at: impl std::fmt::Debug) {
    let (got, exponent) =
        (got.widen(), if exact.is_zero() { i32::MIN / 2 } else { exact.exponent().unwrap() });
    if got.is_infinite() || i64::from(exponent) > top::<T>() + 1 {
        return assert!(
            got.is_infinite()
                && i64::from(exponent) > top::<T>()
                && (got < 0.0) == exact.is_negative(),
            "{at:?} gives {got}"
        );
    }
    let mut ulp = big(0.5);
    ulp.set_exponent((exponent - T::PRECISION).max(T::LEAST_EXPONENT) + 1);
    let error = exact.sub(&big(got), P, NEAR).div(&ulp, P, NEAR).abs();
    assert!(
        !got.is_nan() && error <= big(if T::PRECISION == 24 { 0.501 } else { ulps }),
        "{at:?} gives {got:e}: {error} ULP"
    );
}

fn real_functions_keep_their_bounds(device: &Device) -> Result<()> {
    let constants = &mut Consts::new()?;
    in_both_precisions!(T => {
        let mut random = Random(2);
        let mut xs: Vec<T> = (0..POINTS).map(|index| if index % 2 == 0 { anywhere(&mut random) } else { T::nearest(random.between(-110.0, 110.0)) }).collect();
        // The f64 nearest to a multiple of π/2.
        xs.extend([6_381_956_970_095_103.0 * 2f64.powi(797), 2f64.powi(40), 2f64.powi(40).next_up()].map(T::nearest).into_iter().filter(|x| x.is_finite()));
        let [sin, cos, exp, log] = [applied!(device, Sin, &xs), applied!(device, Cos, &xs), applied!(device, Exp, &xs), applied!(device, Log, &xs)];
        for (i, x) in xs.iter().map(|x| x.widen()).enumerate() {
            assert_near(sin[i], &big(x).sin(P, NEAR, constants), 2.0, x);
            assert_near(cos[i], &big(x).cos(P, NEAR, constants), 2.0, x);
            assert_near(exp[i], &big(x.clamp(-2000.0, 2000.0)).exp(P, NEAR, constants), 1.0, x);
            if x > 0.0 {
                assert_near(log[i], &big(x).ln(P, NEAR, constants), 1.0, x);
            }
        }
    })
}

/// Ordinary, whole, on the unit circle, or of any size.
fn hard_complex<T: Real>(random: &mut Random) -> Complex<T> {
    let (angle, size) = (random.magnitude(-40, 3), random.magnitude(-top::<T>(), top::<T>() - 2));
    let kinds = [
        [random.between(-3.0, 3.0), random.between(-3.0, 3.0)],
        [random.between(-9.0, 9.0).round(), random.between(-9.0, 9.0).round()],
        [angle.cos(), angle.sin()],
        [size * random.between(-2.0, 2.0), size],
        [anywhere::<T>(random).widen(), anywhere::<T>(random).widen()],
    ];
    let [re, im] = random.pick(&kinds).map(T::nearest);
    Complex::new(re, im)
}

fn complex_products_and_quotients_keep_their_bounds(device: &Device) -> Result<()> {
    in_both_precisions!(T => {
        let mut random = Random(3);
        let xs: Vec<Complex<T>> = (0..4 * POINTS).map(|_| hard_complex(&mut random)).collect();
        // Some make one part of the product, or of the quotient, cancel.
        let other = |x: &Complex<T>| {
            let kinds = [hard_complex(&mut random), hard_complex(&mut random), Complex::new(x.im, x.re) * 0.3, x * 0.7];
            random.pick(&kinds)
        };
        let ys: Vec<Complex<T>> = xs.iter().map(other).collect();
        let (products, quotients) = (applied!(device, Mul, &xs, &ys), applied!(device, Div, &xs, &ys));
        for (i, (x, y)) in xs.iter().zip(&ys).enumerate() {
            let times = |a: T, b: T| Exact::of(a) * Exact::of(b);
            let (re, im) = (times(x.re, y.re) - times(x.im, y.im), times(x.re, y.im) + times(x.im, y.re));
            assert!(re.rounds_to(products[i].re) && im.rounds_to(products[i].im), "{x:e} × {y:e}: {:e}", products[i]);
            let (re, im) = (times(x.re, y.re) + times(x.im, y.im), times(x.im, y.re) - times(x.re, y.im));
            let norm = times(y.re, y.re) + times(y.im, y.im);
            let is_near = || re.over_is_near(&norm, quotients[i].re, 2) && im.over_is_near(&norm, quotients[i].im, 2);
            assert!(norm.is_zero() || is_near(), "{x:e} / {y:e}: {:e}", quotients[i]);
        }
    })
}

fn complex_functions_keep_their_bounds(device: &Device) -> Result<()> {
    /// Enough for a sum of two squares to be exact.
    const ALL: usize = 4352;
    let constants = &mut Consts::new()?;
    in_both_precisions!(T => {
        let mut random = Random(4);
        let mut zs: Vec<Complex<T>> = (0..POINTS).map(|_| hard_complex(&mut random)).filter(|z| z.re != 0.0 && z.im != 0.0).collect();
        zs.extend([(710.0, 1.5), (1440.0, 1e-320), (89.0, 1.5)].map(|(re, im)| Complex::new(T::nearest(re), T::nearest(im))).into_iter().filter(|z| z.im != 0.0));
        let (sizes, angles) = (applied!(device, Abs, &zs), applied!(device, Arg, &zs));
        let [roots, powers, logs] = [applied!(device, Sqrt, &zs), applied!(device, Exp, &zs), applied!(device, Log, &zs)];
        for (i, z) in zs.iter().enumerate() {
            let (a, b) = (big(z.re.widen()), big(z.im.widen()));
            let square = a.mul(&a, ALL, NEAR).add(&b.mul(&b, ALL, NEAR), ALL, NEAR);
            let size = square.sqrt(P, NEAR);
            let half_turns = constants.pi(P, NEAR).mul(&big(if z.re < 0.0 { z.im.widen().signum() } else { 0.0 }), P, NEAR);
            let angle = b.div(&a, P, NEAR).atan(P, NEAR, constants).add(&half_turns, P, NEAR);
            assert_near(sizes[i], &size, 1.0, z);
            assert_near(angles[i], &angle, 2.5, z);
            assert_near(logs[i].im, &angle, 2.5, z);
            assert_near(logs[i].re, &square.ln(P, NEAR, constants).div(&big(2.0), P, NEAR), 3.0, z);

            let greater = size.add(&a.abs(), P, NEAR).div(&big(2.0), P, NEAR).sqrt(P, NEAR);
            let lesser = b.abs().div(&greater, P, NEAR).div(&big(2.0), P, NEAR);
            let (re, im) = if z.re < 0.0 { (lesser, greater) } else { (greater, lesser) };
            assert_near(roots[i].re, &re, 2.5, z);
            assert_near(roots[i].im * z.im.signum(), &im, 2.5, z);

            let scale = big(z.re.widen().clamp(-2000.0, 2000.0)).exp(P, NEAR, constants);
            assert_near(powers[i].re, &scale.mul(&b.cos(P, NEAR, constants), P, NEAR), 5.0, z);
            assert_near(powers[i].im, &scale.mul(&b.sin(P, NEAR, constants), P, NEAR), 5.0, z);
        }
    })
}

fn complex_special_values(device: &Device) -> Result<()> {
    const INF: f64 = f64::INFINITY;
    const NAN: f64 = f64::NAN;
    let z = |(re, im): (f64, f64)| [Complex::new(re, im)];
    macro_rules! cases {
        ($($function:ident($($operand:expr),*) = $expected:expr;)*) => {$(
            let got = applied!(device, $function, $(&z($operand)),*);
            assert!(bytes(&got) == bytes(&z($expected).canonical()), "{}: {got:?}", stringify!($function($($operand),*)));
        )*};
    }
    cases! {
        Mul((1e200, 1e200), (1e200, 1e200)) = (0.0, INF);
        Mul((-2.0, -0.0), (3.0, 0.0)) = (-6.0, -0.0);
        Mul((INF, 1.0), (1.0, 0.0)) = (INF, NAN);
        Div((1.0, 0.0), (1e300, 1e300)) = (5e-301, -5e-301);
        Div((5e-324, 5e-324), (5e-324, -5e-324)) = (0.0, 1.0);
        Div((-1.0, 0.0), (0.0, 0.0)) = (-INF, NAN);
        Div((f64::MAX, f64::MAX), (INF, INF)) = (0.0, 0.0);
        Div((INF, 1.0), (1.0, 1.0)) = (INF, -INF);
        Div((INF, 1.0), (INF, 1.0)) = (NAN, NAN);
        Conj((1.0, 0.0)) = (1.0, -0.0);
        Sqrt((-4.0, 0.0)) = (0.0, 2.0);
        Sqrt((-4.0, -0.0)) = (0.0, -2.0);
        Sqrt((-0.0, -0.0)) = (0.0, -0.0);
        Sqrt((NAN, -INF)) = (INF, -INF);
        Sqrt((-INF, 1.0)) = (0.0, INF);
        Sqrt((INF, NAN)) = (INF, NAN);
        Exp((0.0, -0.0)) = (1.0, -0.0);
        Exp((INF, 0.0)) = (INF, 0.0);
        Exp((INF, 2.0)) = (-INF, INF);
        Exp((-INF, INF)) = (0.0, 0.0);
        Exp((1.0, INF)) = (NAN, NAN);
        Log((1.0, 0.0)) = (0.0, 0.0);
        Log((-1.0, -0.0)) = (0.0, -PI);
        Log((-0.0, 0.0)) = (-INF, PI);
        Log((1.0, INF)) = (INF, FRAC_PI_2);
        Log((NAN, INF)) = (INF, NAN);
    }
    let sizes = applied!(
        device,
        Abs,
        &[(NAN, -INF), (-0.0, -0.0), (3e300, 4e300), (1.5e-323, 2e-323)].map(|parts| z(parts)[0])
    );
    assert_eq!(bytes(&sizes), bytes(&[INF, 0.0, 5e300, 2.5e-323]));
    Ok(())
}

fn edges_give_the_same_bits(device: &Device) -> Result<()> {
    in_both_precisions!(T => {
        let mut random = Random(5);
        let [x, y]: [Vec<T>; 2] = [(); 2].map(|()| (0..20_002).map(|_| edgy(&mut random)).collect());
        let (z, w) = (arrays::as_complex(&x)?, arrays::as_complex(&y)?);
        let on = |device: &Device| -> Result<Vec<(&str, Vec<u8>)>> {
            let mut results = Vec::new();
            macro_rules! run {
                ($a:expr, $b:expr; $($unary:ident)*) => {
                    $(results.push((stringify!($unary), bytes(&applied!(device, $unary, $a)).to_vec()));)*
                    run!(@two $a, $b; Add Sub Mul Div);
                };
                (@two $a:expr, $b:expr; $($binary:ident)*) => {$(
                    results.push((stringify!($binary), bytes(&applied!(device, $binary, $a, $b)).to_vec()));
                    for &number in &$b[..8] {
                        let (mut out, repeated) = ($a[..500].to_vec(), vec![number; 500]);
                        arrays::combine_with(device, $binary, &$a[..500], number, &mut out)?;
                        assert!(bytes(&out) == bytes(&applied!(device, $binary, &$a[..500], &repeated)));
                    }
                )*};
            }
            run!(&x[..], &y[..]; Neg Abs Sqrt Exp Log Sin Cos);
            run!(z, w; Neg Abs Sqrt Exp Log Conj Arg);
            Ok(results)
        };
        let expected = on(&Device::cpu())?;
        for device in variants(device)? {
            for (index, (got, expected)) in on(&device)?.iter().zip(&expected).enumerate() {
                let at = got.1.iter().zip(&expected.1).position(|(a, b)| a != b);
                assert_eq!(at, None, "result {index}, {} of {} bits, on {device}", got.0, 8 * size_of::<T>());
            }
        }
    })
}

fn long_slices_cross_in_chunks(device: &Device) -> Result<()> {
    let count = 9_000_001u32;
    let values: Vec<f64> = (0..count).map(f64::from).collect();
    let (resident, mut out) = (device.upload(&values)?, vec![0.0; values.len()]);
    arrays::combine(device, Add, &values, &resident, &mut out)?;
    assert!(out.iter().zip(&values).all(|(twice, once)| *twice == 2.0 * once));
    assert_eq!(arrays::sum(device, &out)?, f64::from(count) * f64::from(count - 1));
    assert_eq!(arrays::argmax(device, &out)?, values.len() - 1);
    let error = arrays::combine(device, Add, &values, &values[1..], &mut out).unwrap_err();
    assert!(error.to_string().contains("[9000001, 9000000, 9000001]"), "{error}");
    Ok(())
}
