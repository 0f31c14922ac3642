//! Sums, dot products and extremes.

use super::exact::Exact;
use super::{anywhere, bytes, edgy};
use crate::support::{Suite, variants};
use anyhow::Result;
use samebits::Device;
use samebits::arrays::{Complex, argmax, argmin, as_complex, dot, max, min, sum};
use samebits::kernels::arrays::{Dot, Maximum, Minimum, Sum};
use samebits::kernels::kernel::Entry;
use samebits::kernels::real::Real;
use samebits_tests::Random;

pub fn register(suite: &mut Suite) {
    suite.on_each_device(sums_and_dots_are_correctly_rounded);
    suite.on_each_device(special_sums);
    suite.on_each_device(extremes_are_the_first_of_their_value);
}

/// Ordinary, or over a wide or any range; then perhaps with its own negation, so that little is left.
fn hard_list<T: Real>(random: &mut Random, len: usize) -> Vec<T> {
    let kind = random.bits() % 5;
    let mut number = |_| match kind {
        0 => T::nearest(random.between(0.0, 1.0)),
        1 => T::nearest(random.magnitude(-20, 20)),
        2 => T::nearest(random.magnitude(-60, 60)),
        3 if !random.bits().is_multiple_of(700) => T::nearest(random.between(-9.0, 9.0).round()),
        _ => anywhere(random),
    };
    let mut list: Vec<T> = (0..len).map(&mut number).collect();
    if random.bits().is_multiple_of(2) {
        (2..len / 2).for_each(|index| list[len - 1 - index] = -list[index]);
    }
    list
}

fn sums_and_dots_are_correctly_rounded(device: &Device) -> Result<()> {
    fn check<T: Real + std::fmt::Debug>(devices: &[Device]) -> Result<()>
    where
        Sum<T>: Entry,
        Dot<T>: Entry,
        Sum<Complex<T>>: Entry,
        Dot<Complex<T>>: Entry,
    {
        for seed in 0..120 {
            let (random, device) = (&mut Random(seed), &devices[seed as usize % devices.len()]);
            let len =
                if seed < 4 { 70_002 } else { random.pick(&[0, 2, 6, 30, 256, 258, 1000, 4100]) };
            let (a, mut b) = (hard_list::<T>(random, len), hard_list::<T>(random, len));
            (0..len / 2).filter(|_| seed % 2 == 0).for_each(|index| b[len - 1 - index] = b[index]);
            let total = |first: usize, step| {
                a.iter().skip(first).step_by(step).map(|&x| Exact::of(x)).sum::<Exact>()
            };
            let products = |first: usize, other: usize, step| {
                let pairs = a.iter().skip(first).zip(b.iter().skip(other)).step_by(step);
                pairs.map(|(&x, &y)| Exact::of(x) * Exact::of(y)).sum::<Exact>()
            };
            assert!(total(0, 1).rounds_to(sum(device, &a)?), "seed {seed} on {device}");
            assert!(
                products(0, 0, 1).rounds_to(dot(device, &a, &device.upload(&b)?)?),
                "seed {seed} on {device}"
            );
            let got = sum(device, as_complex(&a)?)?;
            assert!(
                total(0, 2).rounds_to(got.re) && total(1, 2).rounds_to(got.im),
                "seed {seed} on {device}"
            );
            let got = dot(device, as_complex(&a)?, as_complex(&b)?)?;
            assert!(
                (products(0, 0, 2) - products(1, 1, 2)).rounds_to(got.re),
                "seed {seed} on {device}"
            );
            assert!(
                (products(0, 1, 2) + products(1, 0, 2)).rounds_to(got.im),
                "seed {seed} on {device}"
            );
        }
        Ok(())
    }
    check::<f32>(&variants(device)?)?;
    check::<f64>(&variants(device)?)
}

fn special_sums(device: &Device) -> Result<()> {
    use samebits::kernels::shared::NAN;
    const INF: f64 = f64::INFINITY;
    let (half, max) = (f64::EPSILON / 2.0, f64::MAX);
    for (values, expected) in [
        (&[1e100, 1.0, -1e100][..], 1.0),
        (&[], 0.0),
        (&[-0.0, -0.0], 0.0),
        (&[1.0, half], 1.0),
        (&[1.0, half, 5e-324], 1.0 + f64::EPSILON),
        (&[1.0 + f64::EPSILON, half], 1.0 + 2.0 * f64::EPSILON),
        (&[max, max, -max], max),
        (&[-max, -max], -INF),
        (&[INF, -max, -max], INF),
        (&[INF, -INF], NAN),
        (&[1.0, -f64::NAN], NAN),
    ] {
        // Also far apart among zeros, where they meet only in a merge.
        let mut apart = vec![0.0; 5000];
        values.iter().zip([3, 1027, 4998]).for_each(|(&value, index)| apart[index] = value);
        assert_eq!(
            [sum(device, values)?, sum(device, &apart)?].map(f64::to_bits),
            [expected.to_bits(); 2],
            "{values:?}"
        );
    }
    assert_eq!(dot(device, &[1e300, 1e-200, 1e300], &[1e300, 1e-100, -1e300])?, 1e-200 * 1e-100);
    assert!(dot(device, &[INF], &[0.0])?.is_nan() && dot(device, &[INF], &[-1e-300])? == -INF);
    assert!(dot(device, &[1.0], &[1.0, 2.0]).is_err());
    Ok(())
}

fn extremes_are_the_first_of_their_value(device: &Device) -> Result<()> {
    fn check<T: Real>(devices: &[Device]) -> Result<()>
    where
        Minimum<T>: Entry,
        Maximum<T>: Entry,
    {
        for seed in 0..150 {
            let (random, device) = (&mut Random(seed), &devices[seed as usize % devices.len()]);
            let (len, kind) = (random.pick(&[1, 2, 33, 257, 5000, 150_001]), random.bits() % 5);
            let number = |index: usize| match kind {
                0 => T::nearest(random.between(-1.0, 1.0)),
                1 => T::nearest(random.pick(&[0.0, -0.0])),
                2 => T::nearest(-(index as f64)),
                3 => Some(edgy::<T>(random)).filter(|x| !x.widen().is_nan()).unwrap_or_default(),
                _ => {
                    if index > len / 2 {
                        edgy(random)
                    } else {
                        anywhere(random)
                    }
                }
            };
            let values: Vec<T> = (0..len).map(number).collect();
            let first = |beats: fn(&T, &T) -> bool| {
                let best =
                    || {
                        (0..len).reduce(|best, index| {
                            if beats(&values[index], &values[best]) { index } else { best }
                        })
                    };
                values.iter().position(|x| x.widen().is_nan()).or_else(best).unwrap()
            };
            let expected = [first(T::lt), first(T::gt)];
            assert_eq!(
                [argmin(device, &values)?, argmax(device, &values)?],
                expected,
                "seed {seed} on {device}"
            );
            assert_eq!(
                bytes(&[min(device, &values)?, max(device, &values)?]),
                bytes(&expected.map(|index| values[index].canonical()))
            );
        }
        assert!(min::<T>(&devices[0], &[]).is_err());
        Ok(())
    }
    check::<f32>(&variants(device)?)?;
    check::<f64>(&variants(device)?)
}
