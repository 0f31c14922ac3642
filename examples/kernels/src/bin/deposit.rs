//! The mass at the nodes of a grid, from 409,600 particles that sample the density 1 + xy².

mod devices;

use example_kernels::deposit::{Deposit, Particle};
use samebits_device::kernels::{glam::DVec2, math};
use samebits_device::{Device, Result};

/// The number of cells along each side, and of nodes.
const CELLS: u32 = 64;
const NODES: u32 = CELLS + 1;
/// The number of particles along each side of a cell, and the distance between them.
const PER_CELL: u32 = 10;
const SPACING: f64 = 1.0 / PER_CELL as f64;

fn deposit(device: &Device, particles: &[Particle]) -> Result<Vec<f64>> {
    let mut nodes = vec![0.0; (NODES * NODES) as usize];
    Deposit::launch(device, NODES, particles, &mut nodes)?;
    Ok(nodes)
}

fn main() -> Result<()> {
    let side = CELLS * PER_CELL;
    let particle = |index| {
        let position =
            (DVec2::new(f64::from(index % side), f64::from(index / side)) + 0.5) * SPACING;
        let density = 1.0 + position.x * position.y * position.y;
        Particle { position, mass: density * SPACING * SPACING }
    };
    let mut particles: Vec<Particle> = (0..side * side).map(particle).collect();
    let nodes = devices::run(|device| deposit(device, &particles))?;

    // A node's weights are symmetric, with the variance 1/6 + h²/12 along each axis. So away from the edges
    // it gets the density at the node, but with that variance added to y².
    let variance = 1.0 / 6.0 + SPACING * SPACING / 12.0;
    let inner = (1..CELLS).flat_map(|y| (1..CELLS).map(move |x| (x, y)));
    let errors = inner.map(|(x, y)| {
        let exact = 1.0 + f64::from(x) * (f64::from(y * y) + variance);
        (nodes[(y * NODES + x) as usize] / exact - 1.0).abs()
    });
    let error = errors.fold(0.0, math::max);
    println!("each inner node is within {error:.1e} of the closed form, as a fraction");
    assert!(error < 1e-13);

    particles.reverse();
    assert!(deposit(&Device::cpu(), &particles)? == nodes);
    println!("the particles give the same bits in the opposite order");
    Ok(())
}
