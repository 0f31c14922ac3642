//! Launches the kernels of `lib.rs`, on the first GPU if there is one and otherwise on the CPU.

use samebits_device::{Device, Result, kernels::DVec3};

use my_kernels::{Body, Potential, TotalPotential};

const COUNT: u32 = 1_000_000;

fn main() -> Result<()> {
    let device = Device::gpu(0).unwrap_or_else(|_| Device::cpu());
    println!("device: {device}");

    // A rod of unit mass from x = 0 to x = 1, cut into equal pieces.
    let step = 1.0 / f64::from(COUNT);
    let piece = |index| Body {
        position: DVec3::X * (f64::from(index) + 0.5) * step,
        mass: step,
    };
    let bodies: Vec<Body> = (0..COUNT).map(piece).collect();
    let at = DVec3::Y;

    let mut potentials = vec![0.0; bodies.len()];
    Potential::launch(&device, at, &bodies, &mut potentials)?;
    println!("potential of the first piece: {:e}", potentials[0]);

    let total = TotalPotential::launch(&device, at, &bodies)?;
    println!("potential of the rod: {total}");
    println!("by calculus, -asinh(1): {}", -1.0_f64.asinh());
    Ok(())
}
