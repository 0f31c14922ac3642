//! The functions of `math` that come from `libm`, against the platform's C library.

use crate::support::{Suite, variants};
use anyhow::Result;
use samebits::Device;
use samebits::kernels::Real;
use samebits::kernels::probe::{DoubleProbe, SingleProbe};
use samebits::kernels::shapes::map::Map;
use samebits_tests::Random;

pub fn register(suite: &mut Suite) {
    suite.on_each_device(every_function_is_near_the_platforms);
}

mod c {
    unsafe extern "C" {
        pub safe fn erf(x: f64) -> f64;
        pub safe fn erfc(x: f64) -> f64;
        pub safe fn tgamma(x: f64) -> f64;
        pub safe fn lgamma_r(x: f64, sign: &mut i32) -> f64;
        pub safe fn j0(x: f64) -> f64;
        pub safe fn j1(x: f64) -> f64;
        pub safe fn y0(x: f64) -> f64;
        pub safe fn y1(x: f64) -> f64;
        pub safe fn acosh(x: f64) -> f64;
        pub safe fn asinh(x: f64) -> f64;
        pub safe fn atanh(x: f64) -> f64;
        pub safe fn remainder(x: f64, y: f64) -> f64;
        pub safe fn frexp(x: f64, exponent: &mut i32) -> f64;
        pub safe fn ldexp(x: f64, exponent: i32) -> f64;
    }
}

/// A call's value in double precision, and how many ε of `T`, times that value, the result may be
/// off by. Where a function has zeros that no float hits, the error is not relative to less than 1.
fn reference<T: Real>(call: &str, x: f64, y: f64) -> (f64, f64) {
    let exact = |value| (value, 0.0);
    let within = |ulps: f64, value: f64| (value, ulps * value.abs());
    let near_zeros = |ulps: f64, value: f64| (value, ulps * value.abs().max(1.0));
    let (mut exponent, round) = (0, |value| T::nearest(value).widen());
    let fraction = c::frexp(x, &mut exponent);
    let name = call.split('(').next().unwrap();
    match name {
        "sin" => within(1.0, x.sin()),
        "cos" => within(1.0, x.cos()),
        "sin_cos" => within(1.0, if call.ends_with('0') { x.sin() } else { x.cos() }),
        "atan2" => within(2.0, y.atan2(x)),
        "exp" => within(1.0, x.exp()),
        "ln" => within(1.0, x.ln()),
        "sqrt" => exact(x.sqrt()),
        "cbrt" => within(1.0, x.cbrt()),
        "hypot" => within(1.0, x.hypot(y)),
        "pow" => within(1.0, x.powf(y)),
        "powi" => within(f64::from(y as i8).abs() + 1.0, x.powf((y as i8).into())),
        "tan" => within(1.0, x.tan()),
        "asin" => within(1.0, x.asin()),
        "acos" => within(1.0, x.acos()),
        "atan" => within(1.0, x.atan()),
        "sinh" => within(2.0, x.sinh()),
        "cosh" => within(2.0, x.cosh()),
        "tanh" => within(3.0, x.tanh()),
        "asinh" => within(2.0, c::asinh(x)),
        "acosh" => within(2.0, c::acosh(x)),
        "atanh" => within(2.0, c::atanh(x)),
        "exp2" => within(1.0, x.exp2()),
        "exp10" => within(6.0, 10f64.powf(x)),
        "expm1" => within(1.0, x.exp_m1()),
        "log2" => within(1.0, x.log2()),
        "log10" => within(2.0, x.log10()),
        "log1p" => within(1.0, x.ln_1p()),
        "erf" => within(1.0, c::erf(x)),
        "erfc" => within(4.0, c::erfc(x)),
        "gamma" => within(20.0, c::tgamma(x)),
        "lgamma" => near_zeros(16.0, c::lgamma_r(x, &mut 0)),
        "j0" => near_zeros(4.0, c::j0(x)),
        "j1" => near_zeros(4.0, c::j1(x)),
        "y0" => near_zeros(4.0, c::y0(x)),
        "y1" => near_zeros(4.0, c::y1(x)),
        "floor" => exact(x.floor()),
        "ceil" => exact(x.ceil()),
        "trunc" => exact(x.trunc()),
        "round" => exact(x.round()),
        "round_ties_even" => exact(x.round_ties_even()),
        "fract" => exact(x.fract()),
        "fmod" => exact(x % y),
        "remainder" => exact(c::remainder(x, y)),
        "rem_euclid" => exact(x.rem_euclid(y)),
        "div_euclid" => exact(round(x / y).trunc() - if x % y < 0.0 { y.signum() } else { 0.0 }),
        "fdim" => exact(if x <= y { 0.0 } else { x - y }),
        "nextafter" if T::PRECISION == 24 && x != y => {
            exact(if x < y { (x as f32).next_up() } else { (x as f32).next_down() }.into())
        }
        "nextafter" => exact(if x < y {
            x.next_up()
        } else if x > y {
            x.next_down()
        } else {
            y
        }),
        "min" => exact(if x.total_cmp(&y).is_le() { x } else { y }),
        "max" => exact(if x.total_cmp(&y).is_le() { y } else { x }),
        "modf" => exact(if call.ends_with('0') { x.fract().copysign(x) } else { x.trunc() }),
        "ilogb" => exact(if x == 0.0 { i32::MIN } else { exponent - 1 }.into()),
        "log" => within(3.0, x.log(y)),
        "ldexp" => exact(c::ldexp(x, y as i32)),
        "fma" => within(0.5, x.mul_add(y, x)),
        "frexp" => exact(if call.ends_with('0') { fraction } else { exponent.into() }),
        _ => panic!("`{call}` has no reference"),
    }
}

fn check<K, T: Real, const N: usize>(device: &Device, calls: &[&str]) -> Result<()>
where
    K: Map<Params = (), Tables = (), Input = [T; 2], Output = [T; N]>,
{
    let mut random = Random(4);
    let mut number = || {
        let (half, edge) =
            ((random.between(-9.0, 9.0) * 2.0).round() / 2.0, random.pick(&[0.0, -0.0, 1.0]));
        let kinds = [
            random.between(-1.0, 1.0),
            random.between(-12.0, 12.0),
            random.magnitude(-5, 5),
            half,
            edge,
        ];
        T::nearest(random.pick(&kinds))
    };
    let points: Vec<[T; 2]> = (0..20_000).map(|_| [number(), number()]).collect();
    let results = Device::cpu().map_slice::<K>((), (), 1, &points)?;
    for (point, results) in points.iter().zip(&results) {
        let [x, y] = point.map(T::widen);
        for (call, got) in calls.iter().zip(results.map(T::widen)) {
            let (wanted, ulps) = reference::<T>(call, x, y);
            let rounded = T::nearest(wanted).canonical().widen();
            // A result that is subnormal, or nearly too large, in single precision has fewer digits.
            let is_extreme =
                T::PRECISION == 24 && ulps > 0.0 && !(1e-37..1e37).contains(&wanted.abs());
            let is_near = ulps > 0.0
                && (got - wanted).abs() <= ulps * T::EPSILON + f64::from(is_extreme) * 1e-37;
            assert!(
                got.to_bits() == rounded.to_bits() || is_near,
                "{call} of {x:e}, {y:e}: {got:e}, not {wanted:e}"
            );
        }
    }
    for device in variants(device)? {
        let own = device.map_slice::<K>((), (), 1, &points)?;
        assert!(
            bytemuck::cast_slice::<_, u8>(&own) == bytemuck::cast_slice::<_, u8>(&results),
            "{device}"
        );
    }
    Ok(())
}

fn every_function_is_near_the_platforms(device: &Device) -> Result<()> {
    check::<DoubleProbe, _, _>(device, DoubleProbe::CALLS)?;
    check::<SingleProbe, _, _>(device, SingleProbe::CALLS)
}
