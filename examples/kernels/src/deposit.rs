//! Particles onto a grid, by the cloud-in-cell method.

use samebits_kernels::{glam::DVec2, kernel, shared};

#[shared]
pub struct Particle {
    /// In units of the grid's spacing. It must be inside the grid.
    pub position: DVec2,
    pub mass: f64,
}

/// Shares a particle's mass between the four nodes around it, on a grid with `width` nodes in each row.
/// Each node gets the exact sum of its shares, so the order of the particles does not matter.
#[kernel(scatter_sum)]
pub fn deposit(#[param] width: u32, particle: Particle) -> [(u32, f64); 4] {
    let (corner, DVec2 { x, y }) = (particle.position.floor(), particle.position.fract());
    assert!(particle.position.min_element() >= 0.0 && corner.x < f64::from(width - 1));
    let node = corner.y as u32 * width + corner.x as u32;
    [
        (node, particle.mass * (1.0 - x) * (1.0 - y)),
        (node + 1, particle.mass * x * (1.0 - y)),
        (node + width, particle.mass * (1.0 - x) * y),
        (node + width + 1, particle.mass * x * y),
    ]
}
