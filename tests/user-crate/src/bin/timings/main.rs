//! Times the kernels whose speed depends on how they are built and launched.
//!
//! `timings shapes BITS [DEVICE...]` times those of [`shapes`] in their place, on 2^BITS items.

mod shapes;

use samebits_device::{Device, InstructionSet, Result};
use samebits_kernels::DVec3;
use samebits_kernels::nalgebra::Matrix3;
use std::time::{Duration, Instant};
use user_crate::{algebra::Svd, work::*};

/// Prints the time of the first launch, and the median of the next nine.
fn time(what: &str, mut launch: impl FnMut() -> Result<()>) -> Result<()> {
    let timed = |_| {
        let start = Instant::now();
        launch().map(|()| start.elapsed())
    };
    let mut times = (0..10).map(timed).collect::<Result<Vec<Duration>>>()?;
    times[1..].sort();
    println!("  {what}: {:.3?}, and at first {:.3?}", times[5], times[0]);
    Ok(())
}

fn main() -> Result<()> {
    let one_thread = Device::cpu_with(InstructionSet::available()[0], 1)?;
    let gpu = Device::gpu(0).inspect_err(|why| eprintln!("no GPU is timed: {why}"));
    let devices = [one_thread, Device::cpu()].into_iter().chain(gpu);
    if let [_, _, bits, only @ ..] = &Vec::from_iter(std::env::args())[..] {
        let len = 1 << bits.parse::<u32>().expect("BITS is a number");
        return (devices.zip(["one core", "all cores", "GPU"]))
            .filter(|(_, name)| only.is_empty() || only.iter().any(|wanted| wanted == name))
            .try_for_each(|(device, name)| shapes::time_all(&device, name, len));
    }
    for device in devices {
        println!("{device}");
        let large = if device.is_gpu() { 1 << 28 } else { 1 << 22 };
        for len in [1000, large] {
            let x = device
                .upload(&(0..len).map(|k| f64::from(k) / f64::from(len)).collect::<Vec<_>>())?;
            let (y, mut out) = (device.upload(&vec![0.7; x.len()])?, device.zeros(x.len())?);
            time(&format!("a * x + y of {len}"), || {
                device.run::<Axpy>(0.3, (), (&x, &y), &mut out)
            })?;
            time("their sum of squares", || device.reduce::<Squares>((), (), (&x,)).map(drop))?;
            time("a helper", || device.run::<WithHelper>((), (), (&x,), &mut out))?;
            time("the helper with #[inline(always)]", || {
                device.run::<WithInlinedHelper>((), (), (&x,), &mut out)
            })?;
        }
        for len in [32, 8192] {
            let starts = device
                .upload(&(0..len).map(|k| DVec3::splat(f64::from(k) / 1e3)).collect::<Vec<_>>())?;
            let mut ends = device.zeros(starts.len())?;
            time(&format!("{len} ODEs of 4000 steps"), || {
                device.run::<Trajectory>(4000, (), (&starts,), &mut ends)
            })?;
            time("their sum", || device.reduce::<TotalHeight>(4000, (), (&starts,)).map(drop))?;
        }
        let matrix =
            |k: usize| Matrix3::from_fn(|i, j| libm::sin(((9 * k + 3 * i + j) as f64).powi(2)));
        let matrices = device.upload(&(0..1 << 18).map(matrix).collect::<Vec<_>>())?;
        let mut factors = device.zeros(matrices.len())?;
        time("262144 SVDs of 3 × 3", || {
            device.run::<Svd<f64>>((), (), (&matrices,), &mut factors)
        })?;
    }
    Ok(())
}
