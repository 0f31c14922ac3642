//! The periods of 4096 pendulums, with amplitudes of up to 3 radians.

mod devices;

use example_kernels::pendulums::Period;
use samebits_device::{Result, kernels::math};
use std::f64::consts::TAU;

const COUNT: u32 = 4096;
const DT: f64 = 0.005;

fn main() -> Result<()> {
    let amplitudes: Vec<f64> = (1..=COUNT).map(|k| 3.0 * f64::from(k) / f64::from(COUNT)).collect();
    let periods = devices::run(|device| {
        let mut periods = vec![0.0; amplitudes.len()];
        Period::launch(device, DT, &amplitudes, &mut periods)?;
        Ok(periods)
    })?;

    let errors =
        amplitudes.iter().zip(&periods).map(|(&a, period)| (period - exact_period(a)).abs());
    let error = errors.fold(0.0, math::max);
    let (shortest, longest) = (periods[0], periods[periods.len() - 1]);
    println!("periods from {shortest:.6} to {longest:.6}, within {error:.1e} of the closed form");
    // Most of the error comes from the last step, which is cut short along a straight line.
    assert!(error < 2.0 * DT * DT * DT);
    Ok(())
}

/// The period is an elliptic integral: 2π over the arithmetic–geometric mean of 1 and cos(θ / 2).
fn exact_period(amplitude: f64) -> f64 {
    let (mut a, mut b) = (1.0, (amplitude / 2.0).cos());
    for _ in 0..10 {
        (a, b) = ((a + b) / 2.0, (a * b).sqrt());
    }
    TAU / a
}
