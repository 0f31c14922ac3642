//! Each form of `#[kernel]` must reach the careful form where it should, and only there.

use crate::{Devices, expect};
use samebits_device::Result;
use samebits_kernels::Least;
use user_crate::forms::*;

pub fn check(devices: &Devices) -> Result<()> {
    let whole: Vec<u32> = (0..5000).collect();
    for device in &devices.0 {
        let (mut halves, mut careful) = (vec![0.0; 5000], vec![9; 5000]);
        device.run::<Left>((), (), (&whole,), (&mut halves, &mut careful))?;
        expect(halves, |n| n as f64 / 2.0);
        expect(careful, |n| u8::from(n % 7 == 0));

        assert_eq!(device.reduce::<SumOfHalves>((), (), (&whole,))?, 4999.0 * 5000.0 / 4.0);
        let rows =
            device.map_slice::<ScaledHalves>((), (device.upload(&[2.0, 4.0])?,), 2, &whole)?;
        expect(rows, |index| (index % 5000 * (1 + index / 5000)) as f64);

        let pairs = [[9.0, 1.0], [0.0, 3.0], [0.0, 3.0]];
        let greatest = device.reduce::<GreatestLast<f32, 2>>((), (), (&pairs,))?;
        assert_eq!(greatest, Least { index: 1, value: 3.0 });
        let greatest = device.reduce::<GreatestLast<f64, 3>>((), (), (&[[0.0, 0.0, -2.0]],))?;
        assert_eq!(greatest, Least { index: 0, value: -2.0 });

        // (1 + ε)(1 − ε) rounds to 1.
        let (x, y) = ([1.0 + f64::EPSILON, -1.0], [1.0 - f64::EPSILON, 1.0]);
        assert_eq!(device.reduce::<ExactDot>((), (), (&x, &y))?, -f64::EPSILON * f64::EPSILON);
    }
    let least = devices.run::<LeastHalf>((), (&[7, 3],), (&[0, 4],))?;
    assert_eq!(least, [1.5, 3.5].map(|value| Least { index: 1, value }));
    Ok(())
}
