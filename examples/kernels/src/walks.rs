//! A Monte Carlo estimate, from Pearson's random walk: steps of length 1 in random directions in a plane.

use core::f64::consts::TAU;
use samebits_kernels::{Random, glam::DVec2, kernel, math};

/// Counts the walks that end less than one step from their start. Each walk has its own stream of random
/// numbers, so the count does not depend on which thread takes it.
#[kernel(sum)]
pub fn near_start(#[param] seed: u64, #[param] steps: u32, #[index] walk: u64) -> u32 {
    let mut random = Random::new(seed, walk);
    let mut position = DVec2::ZERO;
    for _ in 0..steps {
        let direction = TAU * random.uniform();
        position += DVec2::new(math::cos(direction), math::sin(direction));
    }
    u32::from(position.length_squared() < 1.0)
}
