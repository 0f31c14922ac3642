//! Every shape, at lengths on both sides of those at which the work is cut in another way.

use crate::{Devices, doubles, expect, moderate};
use samebits_device::{Device, Error, Leg, Result};
use samebits_kernels::shapes::fold::Totals;
use samebits_kernels::shapes::{map_reduce, strongest};
use samebits_kernels::{DVec3, bytemuck};
use user_crate::{shapes::*, work::*};

pub fn check(devices: &Devices) -> Result<()> {
    for len in [0, 1, 33, 4099, (1 << 20) + 77] {
        let x: Vec<f64> = (0..len).map(f64::from).collect();
        expect(devices.run::<Axpy>(0.3, (), (&x, &x))?, |i| 0.3 * x[i] + x[i]);
        let sum = devices
            .agree("squares", |device| Ok(vec![device.reduce::<Squares>((), (), (&x,))?]))?;
        assert_eq!(sum, [(0..len).map(|k| u64::from(k).pow(2)).sum::<u64>() as f64]);
        let counts = devices
            .agree("thirds", |device| device.reduce::<Thirds>((), (), (&x,)).map(Vec::from))?;
        assert_eq!(counts, [2, 1, 0].map(|more| u64::from(len + more) / 3));

        let whole: Vec<u32> = (0..len).collect();
        let table =
            devices.agree("products", |device| device.map_slice::<Products>((), (), 3, &whole))?;
        expect(table, |i| (i / whole.len() * (i % whole.len())) as u64);

        let x: Vec<f64> = moderate(1).take(whole.len()).collect();
        let totals = devices.agree("rounded_sum", |device| {
            let mut totals = Totals::default();
            device.fold::<RoundedSum>((), (), ((&x).into(), ().into()), 0, &mut totals)?;
            Ok(vec![bytemuck::cast(totals.words[0]), totals.least.unwrap_or_default()])
        })?;
        let sum = bytemuck::cast::<_, i128>(totals[0]) as f64 / (1u64 << 56) as f64;
        assert!((sum - x.iter().sum::<f64>()).abs() < 1e-8, "{sum}");
        assert_eq!(
            totals[1],
            x.iter().position(|&x| x <= -1.0).map_or([0; 2], |first| [5, first as u64])
        );
        expect(devices.run::<WithHelper>((), (), (&x,))?, |i| with_inlined_helper(x[i]));
    }

    let starts = &doubles::<DVec3>(1)[..700];
    let ends = devices.run::<Trajectory>(300, (), (starts,))?;
    expect(ends.clone(), |i| trajectory(300, starts[i]));
    let total = devices.agree("total_height", |device| {
        Ok(vec![device.reduce::<TotalHeight>(300, (), (starts,))?])
    })?;
    assert!((total[0] - ends.iter().map(|end| end.z).sum::<f64>()).abs() < 1e-9);
    let least = devices
        .agree("lowest", |device| Ok(vec![device.reduce::<Lowest>(300, (), (starts,))?]))?[0];
    assert!(
        ends[least.index as usize].z == least.value && ends.iter().all(|end| end.z >= least.value)
    );

    let extent = map_reduce::Extent { rows: 9, columns: 1100, groups: 3, bins: 1 };
    let found = devices.agree("multiples", |device| {
        let mut into = device.reduction(30_000)?;
        device.map_reduce::<Multiples>((), (), extent, &mut into)?;
        Ok([into.counts(), into.least(), into.list().expect("it fits")].concat())
    })?;
    let count = |divisor| {
        (0..9 * 1100u64).filter(|k| (k / 1100 * (k % 1100)).is_multiple_of(divisor)).count() as u64
    };
    assert_eq!(found[..3], [1, 2, 3].map(count));
    assert_eq!(found.len() as u64, 3 + 3 * 1100 + found[..3].iter().sum::<u64>());

    let keys = devices.agree("greatest", |device| {
        let (extent, mut into) =
            (strongest::Extent { rows: 17, columns: 2500, places: 2, bins: 1 }, device.sums()?);
        device.strongest::<Greatest>((), (), extent, &mut into).and_then(|()| into.keys())
    })?;
    assert_eq!(keys, [16 + 15; 2500]);

    for device in &devices.0 {
        assert!(matches!(spread(device, 9), Err(Error::KernelPanic("spreading"))));
    }
    let amounts = devices.agree("spreading", |device| spread(device, 0))?;
    assert!(amounts.len() == 41 * 41 && (amounts.iter().sum::<f64>() - 20.0).abs() < 1e-12);
    Ok(())
}

/// What each cell holds after 20 steps of feeding the middle of a grid.
fn spread(device: &Device, fatal_step: u32) -> Result<Vec<f64>> {
    let mut slots = device.slots::<Spreading>((60, 60), |_| [0.0; 2], [0.0; 2], 1)?;
    slots.advance(&[Leg {
        slot: 0,
        steps: [0, 20],
        rule: fatal_step,
        sources: vec![(30 * 60 + 30, 1.0)],
    }])?;
    Ok(slots.read(&[0], |cell| cell[0] > 0.0)?[0].iter().map(|(_, cell)| cell[0]).collect())
}
