//! Every sum must be the exact one, rounded once.

use crate::{Devices, doubles, expect, moderate, refused, words};
use samebits_device::{Device, Error, Result};
use samebits_kernels::glam::IVec2;
use samebits_kernels::nalgebra::Matrix2;
use samebits_kernels::{DVec3, Least};
use user_crate::sums::*;

/// The correctly rounded sum of floats that do not overflow, from a list of parts that do not overlap.
fn exact(terms: impl IntoIterator<Item = f64>) -> f64 {
    let mut parts: Vec<f64> = Vec::new();
    for mut term in terms {
        parts.retain_mut(|part| {
            let (large, small) =
                if term.abs() > part.abs() { (term, *part) } else { (*part, term) };
            term = large + small;
            *part = small - (term - large);
            *part != 0.0
        });
        parts.push(term);
    }
    let (mut sum, mut error) = (0.0, 0.0);
    while let Some(part) = parts.pop_if(|_| error == 0.0) {
        (sum, error) = (sum + part, part - ((sum + part) - sum));
    }
    // What is left breaks a tie.
    let is_beyond = parts.last().is_some_and(|part| part.signum() == error.signum());
    if is_beyond && (sum + 2.0 * error) - sum == 2.0 * error {
        sum + 2.0 * error
    } else {
        sum + 0.0
    }
}

fn scattered(device: &Device, cells: usize, terms: &[(u32, f64)]) -> Result<Vec<f64>> {
    let ((places, amounts), mut sums): ((Vec<_>, Vec<_>), _) =
        (terms.iter().copied().unzip(), vec![7.0; cells]);
    Scatter::<f64>::launch(device, &places, &amounts, &mut sums).map(|()| sums)
}

/// Checks a scatter of those amounts to random cells.
fn check_scatter(
    devices: &[Device],
    cells: usize,
    amounts: impl Iterator<Item = f64>,
) -> Result<()> {
    let terms: Vec<_> = words(5).map(|word| (word % cells as u64) as u32).zip(amounts).collect();
    let mut by_cell = vec![Vec::new(); cells];
    terms.iter().for_each(|&(cell, amount)| by_cell[cell as usize].push(amount));
    let wanted: Vec<f64> = by_cell.into_iter().map(exact).collect();
    for device in devices {
        expect(scattered(device, cells, &terms)?, |cell| wanted[cell]);
    }
    Ok(())
}

/// Numbers of every size from the least subnormal up to 2¹⁰⁰⁰.
fn of_any_size() -> impl Iterator<Item = f64> {
    moderate(1).zip(words(2)).map(|(x, word)| libm::ldexp(x, (word % 2075) as i32 - 1075))
}

pub fn check(devices: &Devices) -> Result<()> {
    for cells in [1, 3, 1000, 30_011] {
        check_scatter(&devices.0, cells, moderate(1).map(|x| x * x * x).take(50_000))?;
        check_scatter(&devices.0, cells, of_any_size().take(20_000))?;
        // The first terms say nothing of the size of the rest.
        let growing = (0..20_000).zip(moderate(3)).map(|(i, x)| libm::ldexp(x, i / 50 - 200));
        check_scatter(&devices.0, cells, std::iter::repeat_n(0.0, 5000).chain(growing))?;
    }
    for device in &devices.0 {
        reductions(device)?;
        scatters(device)?;
        histograms(device)?;
    }
    println!("sums: all exact");
    Ok(())
}

fn reductions(device: &Device) -> Result<()> {
    let mut vectors = doubles::<DVec3>(4);
    vectors.iter_mut().zip(of_any_size()).for_each(|(vector, z)| vector.z = z);
    let wanted = [0, 1, 2].map(|axis| exact(vectors.iter().map(|vector| vector[axis])));
    assert_eq!(Total::<DVec3>::launch(device, &vectors)?.to_array(), wanted);
    let matrices =
        [Matrix2::new(1e8, 1.0, 2.0, 3.0), Matrix2::repeat(1.0), Matrix2::new(-1e8, 0.0, 0.0, 0.0)];
    assert_eq!(Total::<Matrix2<f32>>::launch(device, &matrices)?, Matrix2::new(1.0, 2.0, 3.0, 4.0));

    assert_eq!(Total::<IVec2>::launch(device, &[IVec2::new(i32::MIN, 1); 4])?, [-1 << 33, 4]);
    assert_eq!(Total::<u8>::launch(device, &[255; 70_000])?, 255 * 70_000);
    assert_eq!(Total::<i64>::launch(device, &[[i64::MAX; 500], [-i64::MAX; 500]].concat())?, 0);
    assert_eq!(Total::<u64>::launch(device, &[u64::MAX - 1, 1])?, u64::MAX);
    refused(Total::<u64>::launch(device, &[u64::MAX, 1]), "does not fit in 64 bits");
    refused(Total::<i64>::launch(device, &[i64::MIN, -1]), "does not fit in 64 bits");
    assert_eq!(Powers::launch(device, 100_000)?, [99_999 * 50_000, -100 * (999 * 1000 * 1999 / 6)]);

    assert_eq!(Smallest::<f64>::launch(device, &[3.0, -2.5, 7.0])?, -2.5);
    assert!(Smallest::<f64>::launch(device, &[-1.0, f64::NAN])?.is_nan());
    assert_eq!(Smallest::<f64>::launch(device, &[])?, f64::INFINITY);
    assert_eq!(Smallest::<i8>::launch(device, &[5, -128, 127])?, -128);
    assert_eq!(Smallest::<i8>::launch(device, &[])?, 127);
    assert_eq!(Smallest::<u64>::launch(device, &[u64::MAX; 300])?, u64::MAX);
    assert_eq!(Largest::<f32>::launch(device, &[-3.0, -2.5])?, -2.5);
    assert_eq!(Largest::<u16>::launch(device, &[0, 0])?, 0);
    let integers: Vec<i64> = words(6).take(5000).map(|word| word as i64).collect();
    assert_eq!(Some(Largest::<i64>::launch(device, &integers)?), integers.into_iter().max());
    assert_eq!(Valley::launch(device, [100, 300])?, Least { index: 70 * 300 + 11, value: 0.0 });
    assert_eq!(LastDigits::launch(device, 7000)?, [7; 1000]);
    Ok(())
}

fn scatters(device: &Device) -> Result<()> {
    let (max, tiny, half_ulp) = (f64::MAX, 5e-324, f64::EPSILON / 2.0);
    let cases: [(&[f64], f64); 12] = [
        (&[], 0.0),
        (&[-0.0], 0.0),
        (&[max, max, -max], max),
        (&[max, max], f64::INFINITY),
        (&[max, tiny, -max], tiny),
        (&[1.0, half_ulp], 1.0),
        (&[1.0, half_ulp, tiny], 1.0 + f64::EPSILON),
        (&[-1.0, -3.0 * half_ulp], -1.0 - 2.0 * f64::EPSILON),
        (&[1.0, f64::NAN], f64::NAN),
        (&[f64::INFINITY, -max], f64::INFINITY),
        (&[f64::NEG_INFINITY; 2], f64::NEG_INFINITY),
        (&[f64::INFINITY, f64::NEG_INFINITY], f64::NAN),
    ];
    let in_cell = |cell: u32| cases[cell as usize].0.iter().map(move |&term| (cell, term));
    expect(scattered(device, 12, &Vec::from_iter((0..12).flat_map(in_cell)))?, |cell| {
        cases[cell].1
    });
    for cell in 0..12 {
        assert_eq!(
            scattered(device, 12, &Vec::from_iter(in_cell(cell)))?[cell as usize].to_bits(),
            cases[cell as usize].1.to_bits()
        );
    }
    assert!(matches!(scattered(device, 3, &[(3, 1.0)]), Err(Error::KernelPanic("scatter_f64"))));
    assert!(scattered(device, 0, &[])?.is_empty());

    // Rounding to f64 first would make the second of these a tie, and round it down.
    let mut singles = [0.0; 2];
    let amounts = [1.0, f32::EPSILON / 2.0, 1.0, f32::EPSILON / 2.0, 1e-30];
    Scatter::<f32>::launch(device, &[0, 0, 1, 1, 1], &amounts, &mut singles)?;
    assert_eq!(singles, [1.0, 1.0 + f32::EPSILON]);

    let mut whole = [1; 3];
    Scatter::<i64>::launch(device, &[0, 0, 0, 1, 2], &[i64::MAX, 5, -6, i64::MIN, -3], &mut whole)?;
    assert_eq!(whole, [i64::MAX - 1, i64::MIN, -3]);
    refused(Scatter::<i64>::launch(device, &[1, 1], &[i64::MAX, 1], &mut whole), "does not fit");

    let (vectors, mut sums) = (doubles::<DVec3>(8), device.zeros(7)?);
    Scatter::<DVec3>::launch(
        device,
        &Vec::from_iter((0..vectors.len() as u32).map(|i| i % 7)),
        &vectors,
        &mut sums,
    )?;
    let sum = |cell, axis| exact(vectors.iter().skip(cell).step_by(7).map(|vector| vector[axis]));
    expect(sums.into_vec()?, |cell| DVec3::new(sum(cell, 0), sum(cell, 1), sum(cell, 2)));

    let mut shares = [9.0; 3];
    SharedOut::launch(device, 3, &[0.25, 1.5, 2.75, 40.0], &mut shares)?;
    assert_eq!(shares, [0.75, 0.75, 0.75]);

    Ok(())
}

fn histograms(device: &Device) -> Result<()> {
    // A GPU's blocks count up to 12,288 bins in their shared memory.
    for (bins, rounds) in [(1, 30_000), (1000, 70), (12_287, 5), (12_289, 1), (100_003, 1)] {
        let mut counts = vec![9; bins as usize];
        Residues::launch(device, bins, 3 * rounds * bins, &mut counts)?;
        expect(counts, |_| 2 * u64::from(rounds));
    }
    let mut counts = vec![9; 12_288];
    Bins::launch(device, &[12_287, 0, 12_287], &mut counts)?;
    expect(counts, |bin| u64::from(bin == 0) + 2 * u64::from(bin == 12_287));

    let (mut bins, mut counts) = ([1; 5000], [9; 2]);
    bins[1234] = 2;
    assert!(matches!(Bins::launch(device, &bins, &mut counts), Err(Error::KernelPanic("bins"))));
    Bins::launch(device, &[], &mut counts)?;
    assert_eq!(counts, [0, 0]);
    Ok(())
}

/// Scatters that need carries, and a table too large to hold all the cells at once.
pub fn check_large(devices: &[Device]) -> Result<()> {
    check_scatter(devices, 2_500_000, of_any_size().take(200_000))?;
    check_scatter(devices, 1000, moderate(1).take(9_000_000))?;
    for device in devices {
        let (items, mut sums) = ((1 << 26) + (1 << 20), [0.0; 2]);
        Heavy::launch(device, items, &mut sums)?;
        let wanted = f64::from(items) * 32.0 * (2.0 - f64::EPSILON);
        assert_eq!(sums, [wanted, -wanted]);
    }
    Ok(())
}
