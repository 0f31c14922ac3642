//! Times scatters, filters, running sums, stencils and random draws, and on the CPU plain loops too.
//!
//! It prints a line of JSON for each rate, which `python/benches/own_kernels.py` puts beside its peers.

use rand_distr::{Distribution, StandardNormal};
use samebits_device::{Device, Result};
use samebits_kernels::{Border, DVec3, Grid, Random};
use std::hint::black_box;
use std::time::Instant;
use user_crate::grids::{Heat, HeatInSpace};
use user_crate::random::{NormalPairs, Normals};
use user_crate::streams::{Above, SoFar};
use user_crate::sums::{Bins, Scatter, Total};

/// Prints the median rate of five launches after a first, in 10⁹ items a second.
fn time<T>(
    work: &str,
    on: &str,
    items: usize,
    mut launch: impl FnMut() -> Result<T>,
) -> Result<()> {
    let timed = |_| {
        let start = Instant::now();
        launch().map(|result| (black_box(result), start.elapsed().as_secs_f64()).1)
    };
    let mut times = (0..6).map(timed).collect::<Result<Vec<_>>>()?;
    times[1..].sort_by(f64::total_cmp);
    println!(r#"{{"work": "{work}", "on": "{on}", "rate": {:.4}}}"#, items as f64 / times[3] / 1e9);
    Ok(())
}

/// Times a plain loop, if `on` is the device that it is compared with.
fn plain(work: &str, on: &str, items: usize, mut run: impl FnMut()) -> Result<()> {
    if on != "one core" {
        return Ok(());
    }
    time(work, "plain loop", items, || {
        black_box(&mut run)();
        Ok(())
    })
}

/// `on` is "GPU", "one core" or "all cores".
pub fn time_all(device: &Device, on: &str, len: usize) -> Result<()> {
    let mut pairs = device.zeros(len / 2)?;
    time("normal draws, two to an item", on, len, || {
        NormalPairs::launch(device, 1, len as u64 / 2, &mut pairs)
    })?;
    let mut out = pairs.cast()?;
    let mut plain_out = vec![0.0; if on == "one core" { len } else { 0 }];
    time("normal draws", on, len, || Normals::launch(device, 1, len as u64, &mut out))?;
    plain("normal draws", on, len, || {
        let mut generator = rand_pcg::Pcg64Mcg::new(1);
        plain_out.fill_with(|| StandardNormal.sample(&mut generator));
    })?;
    let values = out.into_vec()?;
    let (resident, mut out) = (device.upload(&values)?, device.zeros(len)?);

    for bits in [0, 10, 20] {
        let mut random = Random::new(2, 0);
        let places: Vec<u32> = (0..len).map(|_| random.below(1 << bits)).collect();
        let (cells, mut sums) = (device.upload(&places)?, device.zeros(1 << bits)?);
        let work = &format!("scatter-sum to 2^{bits} cells");
        time(work, on, len, || Scatter::<f64>::launch(device, &cells, &resident, &mut sums))?;
        plain(work, on, len, || {
            let mut sums = vec![0.0; 1 << bits];
            places.iter().zip(&values).for_each(|(&place, value)| sums[place as usize] += value);
            black_box(sums);
        })?;
        if bits == 10 {
            let mut counts = device.zeros(1 << bits)?;
            time("histogram of 2^10 bins", on, len, || Bins::launch(device, &cells, &mut counts))?;
            plain("histogram of 2^10 bins", on, len, || {
                let mut counts = vec![0u64; 1 << bits];
                places.iter().for_each(|&place| counts[place as usize] += 1);
                black_box(counts);
            })?;
        }
    }

    time("filter", on, len, || Above::launch(device, 0.0, &resident, &mut out))?;
    plain("filter", on, len, || {
        let kept = values.iter().filter(|&&value| value > 0.0);
        plain_out.iter_mut().zip(kept).for_each(|(place, &value)| *place = value);
    })?;
    time("running sum", on, len, || SoFar::<f64>::launch(device, &resident, &mut out))?;
    plain("running sum", on, len, || {
        let mut sum = 0.0;
        for (place, value) in plain_out.iter_mut().zip(&values) {
            sum += value;
            *place = sum;
        }
    })?;
    let vectors: &[DVec3] = samebits_kernels::bytemuck::cast_slice(&values[..len / 3 * 3]);
    let resident = device.upload(vectors)?;
    time("sum of vectors", on, len / 3, || Total::<DVec3>::launch(device, &resident))?;
    plain("sum of vectors", on, len / 3, || _ = black_box(vectors.iter().sum::<DVec3>()))?;

    let scale = if device.is_gpu() { 50 } else { 1 };
    let start = |cells: usize| Vec::from_iter(values.iter().copied().cycle().take(cells));
    for (side, steps) in [(8192, 2 * scale), (512, 100 * scale)] {
        let (work, items) = (&format!("heat on {side}^2"), side * side * steps);
        let (mut cells, grid) =
            (device.upload(&start(side * side))?, Grid::new([side; 2], Border::Fixed));
        time(work, on, items, || Heat::launch(device, &mut cells, grid, steps as u64))?;
        let mut old = start(if on == "one core" { side * side } else { 0 });
        let mut new = old.clone();
        plain(work, on, items, || {
            for _ in 0..steps {
                heat_step(side, &old, &mut new);
                std::mem::swap(&mut old, &mut new);
            }
        })?;
    }
    let (mut cells, steps) = (device.upload(&start(1 << 24))?, 2 * scale);
    time("heat on 256^3", on, steps << 24, || {
        HeatInSpace::launch(device, &mut cells, Grid::new([256; 3], Border::Fixed), steps as u64)
    })
}

fn heat_step(side: usize, old: &[f64], new: &mut [f64]) {
    for (rows, new) in old.windows(3 * side).step_by(side).zip(new.chunks_mut(side).skip(1)) {
        let [above, row, below] = [0, 1, 2].map(|row| &rows[row * side..][..side]);
        for x in 1..side - 1 {
            new[x] = 0.25 * (above[x] + below[x] + row[x - 1] + row[x + 1]);
        }
    }
}
