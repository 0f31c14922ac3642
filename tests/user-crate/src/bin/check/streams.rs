//! A filter must keep the items' order, and a running sum its own.

use crate::{Devices, doubles, expect, moderate, refused, singles, words};
use samebits_device::{Device, Error, Result};
use samebits_kernels::DVec3;
use user_crate::streams::*;

fn check_filter(device: &Device, values: &[f64], limit: f64) -> Result<()> {
    let wanted: Vec<f64> = values.iter().copied().filter(|&x| x > limit).collect();
    let (mut on_host, mut resident) = (vec![7.0; wanted.len() + 1], device.zeros(values.len())?);
    assert_eq!(Above::launch(device, limit, values, &mut on_host)?, wanted.len());
    assert!(on_host.pop() == Some(7.0) && on_host == wanted);
    let kept = Above::launch(device, limit, &device.upload(values)?, &mut resident)?;
    resident.truncate(kept);
    assert!(resident.into_vec()? == wanted);
    Ok(())
}

/// The running sum of terms that are not negative, which must never fall, and be near the true one.
fn check_running_sum(devices: &Devices, len: usize) -> Result<()> {
    let terms: Vec<f64> =
        moderate(2).map(|x| if x < 0.0 { 0.0 } else { x * x }).take(len).collect();
    let sums = devices.agree("a running sum", |device| {
        let mut sums = vec![0.0; len];
        SoFar::<f64>::launch(device, &terms, &mut sums).map(|()| sums)
    })?;
    assert!(sums.is_sorted());
    let (mut total, unit) = (0, libm::ldexp(1.0, 90));
    for (term, sum) in terms.into_iter().zip(sums) {
        total += (term * unit) as u128;
        assert!((sum - total as f64 / unit).abs() <= 8.0 * f64::EPSILON * sum);
    }
    Ok(())
}

pub fn check(devices: &Devices) -> Result<()> {
    let values: Vec<f64> = moderate(1).take(1_100_003).collect();
    for device in &devices.0 {
        for (len, limit) in
            [(0, 0.0), (1, -9.0), (257, 0.0), (300_001, 1.99), (5000, 9.0), (values.len(), 0.0)]
        {
            check_filter(device, &values[..len], limit)?;
        }
        refused(
            Above::launch(device, -9.0, &values[..5000], &mut [0.0; 40]),
            "keeps 5000 values, but the output has room for 40",
        );
        let mut multiples = vec![[0; 3]; 20_000];
        assert_eq!(MultiplesOf::launch(device, 5, 100_000, &mut multiples)?, 20_000);
        let panicked = MultiplesOf::launch(device, 13, 200_000, &mut vec![[0; 3]; 200_000]);
        assert!(matches!(panicked, Err(Error::KernelPanic("multiples_of"))));
        expect(multiples, |i| [0, 8, 16].map(|shift| ((5 * i) >> shift) as u8));

        for len in [0, 1, 31, 4097, 140_000] {
            let (bytes, mut sums) =
                (Vec::from_iter(words(3).take(len).map(|word| word as u8)), device.zeros(len)?);
            SoFar::<u8>::launch(device, &bytes, &mut sums)?;
            let wanted = bytes
                .iter()
                .scan(0, |sum, &byte| Some(*sum + u64::from(byte)).inspect(|&next| *sum = next));
            assert!(sums.into_vec()?.into_iter().eq(wanted));
        }
        let overflowed = SoFar::<i64>::launch(device, &[i64::MAX, 1], &mut [0; 2]);
        assert!(matches!(overflowed, Err(Error::KernelPanic("so_far_i64"))));
    }

    let vectors = doubles::<DVec3>(4);
    let kept = devices.agree("turned_right", |device| {
        let mut kept = vectors.clone();
        let count = TurnedRight::launch(device, &vectors, &mut kept)?;
        Ok(kept[..count].to_vec())
    })?;
    let mut rest = vectors.iter();
    assert!(kept.len() > 1000 && kept.iter().all(|start| rest.any(|vector| vector == start)));

    check_running_sum(devices, 150_001)?;
    let sums = devices.agree("a running sum of vectors", |device| {
        let mut sums = vectors.clone();
        SoFar::<DVec3>::launch(device, &vectors, &mut sums).map(|()| sums)
    })?;
    assert!(sums[sums.len() - 1].abs_diff_eq(vectors.iter().sum(), 1e-9));
    let terms = singles::<f32>(5);
    let sums = devices.agree("a running sum of singles", |device| {
        let mut sums = terms.clone();
        SoFar::<f32>::launch(device, &terms, &mut sums).map(|()| sums)
    })?;
    assert!(
        (f64::from(sums[sums.len() - 1]) - terms.iter().map(|&x| f64::from(x)).sum::<f64>()).abs()
            < 1e-3
    );
    Ok(())
}

/// Many groups of tiles, which a GPU takes from the host in several launches.
pub fn check_large(devices: &Devices) -> Result<()> {
    let values: Vec<f64> = moderate(1).take(9_000_001).collect();
    devices.0.iter().try_for_each(|device| check_filter(device, &values, 0.0))?;
    check_running_sum(devices, values.len())
}
