//! Stencils. Those of integers weigh each neighbour differently, so that a wrong one shows.

use samebits_kernels::{Around, DVec3, kernel, shared};

#[kernel(stencil)]
pub fn heat(u: Around<f64>) -> f64 {
    0.25 * (u[[-1, 0]] + u[[1, 0]] + u[[0, -1]] + u[[0, 1]])
}

#[kernel(stencil)]
pub fn heat_in_space(u: Around<f64, 3>) -> f64 {
    let along = |[z, y, x]: [i32; 3]| u[[z, y, x]] + u[[-z, -y, -x]];
    (along([1, 0, 0]) + along([0, 1, 0]) + along([0, 0, 1])) * (1.0 / 6.0)
}

/// Hashes a value into another.
pub fn mix(hash: u32, value: u32) -> u32 {
    (hash ^ value).wrapping_mul(0x9e37_79b1).rotate_left(7)
}

/// Hashes every cell within reach, the cell's own input and its place. `WIDTH` sets the cell's size, and
/// so how the GPU steps it.
#[kernel(stencil, AXES = [1, 3], REACH = 1, WIDTH = 1)]
#[kernel(AXES = 2, REACH = 1, WIDTH = [1, 3, 5])]
#[kernel(AXES = 2, REACH = [2, 3], WIDTH = 2)]
pub fn stir<const AXES: usize, const REACH: usize, const WIDTH: usize>(
    #[index] at: [u32; AXES],
    u: Around<[u32; WIDTH], AXES, REACH>,
    input: u32,
) -> [u32; WIDTH] {
    let (side, mut hash) = (2 * REACH + 1, [at.into_iter().fold(input, mix); WIDTH]);
    for place in 0..side.pow(AXES as u32) {
        let offset = core::array::from_fn(|axis| {
            (place / side.pow(axis as u32) % side) as i32 - REACH as i32
        });
        hash = core::array::from_fn(|word| mix(hash[word], u[offset][word]));
    }
    hash
}

#[shared]
pub struct Flow {
    pub velocity: DVec3,
    pub count: i64,
}

/// Only `velocity.z` changes for long.
#[kernel(stencil)]
pub fn decay(u: Around<Flow>) -> Flow {
    let Flow { velocity, count } = u[[0, 0]];
    Flow { velocity: velocity.with_z(0.5 * velocity.z), count: (count - 1).max(0) }
}

#[kernel(stencil)]
pub fn look(#[param] offset: i32, u: Around<f64>) -> f64 {
    u[[0, offset]]
}
