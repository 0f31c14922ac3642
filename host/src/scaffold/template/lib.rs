//! Kernels, which give the same bits on an NVIDIA GPU and on a CPU.
//!
//! There is no `std` here. `samebits_kernels::math` has `sin`, `exp` and the rest.

#![no_std]

use samebits_kernels::{DVec3, geometry::length, kernel, shared};

/// A point mass. `#[shared]` gives it a layout that both devices agree on.
#[shared]
pub struct Body {
    pub position: DVec3,
    pub mass: f64,
}

/// The gravitational potential of each body at one point, with G = 1.
///
/// A kernel is a function of one element of an array. A `#[param]` has one value for all of them.
#[kernel]
pub fn potential(#[param] at: DVec3, body: Body) -> f64 {
    -body.mass / length(body.position - at)
}

/// The potential of all the bodies. The sum is exact, and is rounded once.
#[kernel(sum)]
pub fn total_potential(#[param] at: DVec3, body: Body) -> f64 {
    potential(at, body)
}
