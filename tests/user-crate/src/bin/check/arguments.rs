//! A launch must give each argument its own array, and each item its own place.

use crate::{Devices, expect, refused};
use samebits_device::Result;
use samebits_kernels::{DVec3, Least};
use user_crate::arguments::*;

pub fn check(devices: &Devices) -> Result<()> {
    for device in &devices.0 {
        for size in [[3, 49, 71], [1, 1, 1], [2000, 3, 1], [5, 0, 4]] {
            let [_, rows, columns] = size.map(|length| length as usize);
            let mut places = vec![[9; 3]; size.iter().product::<u32>() as usize];
            Place::launch(device, size, &mut places)?;
            expect(places, |i| {
                [i / columns / rows, i / columns % rows, i % columns].map(|at| at as u32)
            });
        }
        refused(Place::launch(device, [2, 2, 2], &mut [[0; 3]; 7]), "there are 8 items, but");
        refused(Place::launch(device, [u32::MAX; 3], &mut [[0; 3]; 7]), "at most 2⁵⁰ items");

        let mut products = device.zeros(6)?;
        Outer::launch(
            device,
            [2, 3],
            &[1.0, 10.0],
            &device.upload(&[1.0, 2.0, 3.0])?,
            &mut products,
        )?;
        assert_eq!(products.into_vec()?, [1.0, 2.0, 3.0, 10.0, 20.0, 30.0]);

        for len in [0, 1, 33, 10_001, (1 << 20) + 5] {
            let mut on_host: Vec<u32> = (0..len).collect();
            let mut resident = device.upload(&on_host)?;
            Increment::launch(device, &mut resident)?;
            expect(resident.into_vec()?, |i| i as u32 + (1 << 31));
            Triple::launch(device, &mut on_host)?;
            expect(on_host, |i| 3 * i as u32);
        }

        const LEN: usize = 9000;
        let a: Vec<f32> = (0..LEN).map(|i| i as f32).collect();
        let c: Vec<DVec3> = (0..LEN).map(|i| DVec3::new(1.0, 2.0, i as f64)).collect();
        let (mut totals, mut moved) = (vec![1.0; LEN], device.upload(&[DVec3::ONE; LEN])?);
        let (mut negated, mut places, mut firsts) =
            (vec![0.0; LEN], device.zeros(LEN)?, vec![[0; 5]; LEN]);
        let b = device.upload(&[7; LEN])?;
        Everything::<f32>::launch(
            device,
            &mut totals,
            &a,
            2.0,
            &[10],
            &b,
            LEN as u64,
            &mut moved,
            &[11],
            &c,
            &[12],
            &[13],
            true,
            &[14],
            &mut negated,
            &mut places,
            &mut firsts,
        )?;
        expect(totals, |i| 1.0 + 2.0 * i as f32);
        expect(moved.into_vec()?, |i| DVec3::new(0.0, -1.0, 1.0 - i as f64));
        expect(negated, |i| -(i as f32));
        expect(places.into_vec()?, |i| i as u64 + 7);
        expect(firsts, |_| [10, 11, 12, 13, 14]);

        let mut roots = vec![Least::default(); 3000];
        NearestSquare::launch(device, 3000, &mut roots)?;
        expect(roots, |n| {
            let root = libm::round(libm::sqrt(n as f64));
            Least { index: root as u64, value: (root * root - n as f64).abs() }
        });
    }
    println!("arguments: all in their places");
    Ok(())
}
