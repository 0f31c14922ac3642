//! Rust's own operations must mean what they mean in an ordinary program.

use crate::{COUNT, Devices, doubles, expect, pairs, words};
use samebits_device::{Error, Result};
use user_crate::language::*;

pub fn check(devices: &Devices) -> Result<()> {
    let [x, y] = pairs();
    macro_rules! zeros {
        ($($kernel:ident $real:ident),*) => {$({
            let [x, y] = [&x, &y].map(|values| values.iter().map(|&x| x as $real).collect::<Vec<_>>());
            // Through integers, where the host's own compiler cannot make a minimum of it.
            let pick = |first: bool, a: $real, b: $real| $real::from_bits(std::hint::black_box([b.to_bits(), a.to_bits()])[usize::from(first)]);
            let min = |a: $real, b: $real| pick(b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_le(), a, b);
            let max = |a: $real, b: $real| -min(-a, -b);
            expect(devices.run::<$kernel>((), (), (&x, &y))?, |i| {
                let (x, y) = (x[i], y[i]);
                [
                    min(x, y),
                    max(x, y),
                    min(x, 0.0),
                    max(x, -0.0),
                    pick(y < 0.0, y, 0.0),
                    pick(y > 0.0, y, 0.0),
                    pick(x < 0.0, 0.0, x),
                    pick(x > 0.0, -0.0, x),
                    pick(x <= 0.0, x, 0.0),
                    pick(x < 1.0, x, 1.0),
                    pick(x < y, x, y),
                    pick(x > y, x, y),
                    pick(x < 0.0, 0.0, pick(x > 1.0, 1.0, x)),
                    x % y,
                ]
            });
        })*};
    }
    zeros!(ZerosDouble f64, ZerosSingle f32);
    expect(devices.run::<Signs>((), (), (&x, &y))?, |i| signs(x[i], y[i]));
    expect(devices.run::<Casts>((), (), (&x,))?, |i| casts(x[i]));

    let (numbers, results) =
        (doubles::<f64>(1), Vec::from_iter(doubles(1).into_iter().map(low_bits)));
    for device in &devices.0 {
        let mut outputs =
            (vec![0; COUNT], vec![0; COUNT], vec![0; COUNT], vec![0; COUNT], vec![[0; 2]; COUNT]);
        let (a, b, c, d, e) = &mut outputs;
        LowBits::launch(device, &numbers, a, b, c, d, e)?;
        let (a, b, c, d, e) = outputs;
        assert!((0..COUNT).all(|i| (a[i], b[i], c[i], d[i], e[i]) == results[i]), "on {device}");
    }

    let [high, low] = [4, 5].map(|seed| words(seed).take(COUNT).collect::<Vec<_>>());
    expect(devices.run::<WideIntegers>((), (), (&high, &low))?, |i| wide_integers(high[i], low[i]));
    expect(devices.run::<Calls>((), (), (&low,))?, |i| calls(low[i]));
    let bytes: Vec<u8> = high[..80].iter().map(|word| (word % 3 * 100) as u8).collect();
    let wide: Vec<u32> = bytes.iter().map(|&byte| byte.into()).collect();
    expect(devices.run::<Slices>((), (&wide, &bytes), (&low,))?, |i| slices(&wide, &bytes, low[i]));

    for (params, wanted) in
        [((true, 2.5, Rounding::Up, 1), -16), ((false, 1.5, Rounding::Down, 0), 4)]
    {
        assert_eq!(devices.run::<Scaled>(params, (), (&[3],))?, [wanted]);
    }
    for device in &devices.0 {
        let result = device.run::<other::Scaled>((), (), (&[13],), &mut [0]);
        assert!(matches!(result, Err(Error::KernelPanic("scaled"))), "{result:?}");
    }
    assert_eq!(devices.run::<other::Scaled>((), (), (&[3],))?, [9]);
    Ok(())
}
