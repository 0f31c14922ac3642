//! A ring of equal bodies that turns under its own gravity, stepped in place by the leapfrog method.

mod devices;

use example_kernels::nbody::{Body, Drift, Kick};
use samebits_device::Result;
use samebits_device::kernels::{DVec3, math};
use std::f64::consts::{PI, TAU};

const COUNT: usize = 256;
const MASS: f64 = 1.0 / COUNT as f64;
/// The ring is unstable, so a run that is many times longer breaks it up.
const STEPS: u32 = 250;
const DT: f64 = 1e-3;

/// The position of a body on a ring of radius 1 that has turned by an angle.
fn on_ring(index: usize, turn: f64) -> DVec3 {
    let angle = TAU * index as f64 / COUNT as f64 + turn;
    DVec3::new(math::cos(angle), math::sin(angle), 0.0)
}

fn main() -> Result<()> {
    // The body k places away pulls inwards by m / (4 sin(πk / N)). At this rate, those pulls hold the ring.
    let pull = |k| MASS / (4.0 * math::sin(PI * k as f64 / COUNT as f64));
    let rate = (1..COUNT).map(pull).sum::<f64>().sqrt();
    let start: Vec<_> =
        (0..COUNT).map(|i| Body { position: on_ring(i, 0.0), mass: MASS }).collect();
    let velocities: Vec<_> =
        start.iter().map(|body| rate * DVec3::Z.cross(body.position)).collect();

    let bodies = devices::run(|device| {
        // These arrays stay on the device from step to step.
        let (mut bodies, mut velocities) = (device.upload(&start)?, device.upload(&velocities)?);
        for _ in 0..STEPS {
            Drift::launch(device, DT / 2.0, &velocities, &mut bodies)?;
            Kick::launch(device, DT, COUNT, &bodies, &mut velocities)?;
            Drift::launch(device, DT / 2.0, &velocities, &mut bodies)?;
        }
        bodies.into_vec()
    })?;

    // The exact solution is a rigid rotation, and the method's error is of second order.
    let turn = rate * DT * f64::from(STEPS);
    let errors =
        bodies.iter().enumerate().map(|(i, body)| body.position.distance(on_ring(i, turn)));
    let error = errors.fold(0.0, math::max);
    println!(
        "the ring has turned by {turn:.4} radians, with each body within {error:.1e} of its place"
    );
    assert!(error < turn * DT * DT);
    Ok(())
}
