//! Other crates' mathematics must give the `libm` crate's bits, although the host has `std`.

use crate::{COUNT, Devices, doubles, expect, pairs};
use rand_distr::{Distribution, OpenClosed01, StandardUniform};
use rand_pcg::Pcg32;
use samebits_device::Result;
use samebits_kernels::Complex;
use samebits_kernels::nalgebra::{Matrix3, Rotation3};
use user_crate::libraries::*;

pub fn check(devices: &Devices) -> Result<()> {
    let z: Vec<Complex<f64>> = doubles(1);
    expect(devices.run::<NormAndExp>((), (), (&z,))?, |i| {
        let size = libm::exp(z[i].re);
        [libm::hypot(z[i].re, z[i].im), size * libm::cos(z[i].im), size * libm::sin(z[i].im)]
    });

    let angles: Vec<[f64; 3]> = doubles(2);
    expect(devices.run::<Euler>((), (), (&angles,))?, |i| {
        let [(sr, cr), (sp, cp), (sy, cy)] = angles[i].map(libm::sincos);
        Rotation3::from_matrix_unchecked(Matrix3::from_columns(&[
            [cy * cp, sy * cp, -sp].into(),
            [cy * sp * sr - sy * cr, sy * sp * sr + cy * cr, cp * sr].into(),
            [cy * sp * cr + sy * sr, sy * sp * cr - cy * sr, cp * cr].into(),
        ]))
    });

    let [x, y] = pairs();
    macro_rules! by_trait {
        ($($real:ty),*) => {$({
            type L = libm::Libm<$real>;
            let [x, y] = [&x, &y].map(|values| values.iter().map(|&x| x as $real).collect::<Vec<_>>());
            expect(devices.run::<ByTrait<$real>>((), (), (&x, &y))?, |i| {
                let (x, y) = (x[i], y[i]);
                let power = num_traits::ToPrimitive::to_i8(&y).unwrap_or(3);
                let powi = num_traits::pow(if power < 0 { 1.0 / x } else { x }, power.unsigned_abs().into());
                [L::pow(x, y), L::tanh(x), powi, L::sin(x), L::log(x), L::sqrt(x), L::floor(x), L::ceil(x), L::trunc(x), L::fma(x, y, x)]
            });
        })*};
    }
    by_trait!(f32, f64);
    expect(devices.run::<ByMath>((), (), (&x, &y))?, |i| {
        let (x, y) = (x[i], y[i]);
        [
            libm::pow(x, y),
            libm::erf(x),
            libm::tgamma(x),
            libm::rint(x),
            libm::remainder(x, y),
            libm::tanf(x as f32).into(),
        ]
    });

    let seeds: Vec<u64> = crate::words(3).take(COUNT).collect();
    let drawn = devices.run::<Draws>((), (), (&seeds,))?;
    expect(drawn.iter().map(|all| [all[0], all[1]]).collect(), |i| {
        let random = &mut Pcg32::new(seeds[i], 1);
        let (u, v): (f64, f64) = (StandardUniform.sample(random), OpenClosed01.sample(random));
        [libm::tan(std::f64::consts::PI * u), libm::pow(v, -1.0 / 3.0)]
    });
    for (which, wanted) in [(2, 5.0), (3, 1.4)] {
        let mean = drawn.iter().map(|all| all[which]).sum::<f64>() / COUNT as f64;
        assert!((mean - wanted).abs() < 0.05, "the mean is {mean}, not {wanted}");
    }

    expect(devices.run::<Weight>((), (), (&[2.0],))?, |_| weight(2.0));
    Ok(())
}
