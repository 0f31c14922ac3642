//! The Earth's ellipsoid, and directions from a ground station. Lengths are in metres, and axes are
//! Earth-centred and Earth-fixed unless stated otherwise.

mod earth;
mod horizon;

pub use earth::Earth;
pub use horizon::{ElevationMask, Horizon, Look};

use crate::math::fma;
use glam::DVec3;

/// The dot product, computed with fused multiply-adds.
#[inline(always)]
pub fn dot(a: DVec3, b: DVec3) -> f64 {
    fma(a.x, b.x, fma(a.y, b.y, a.z * b.z))
}

/// The length of a vector. Built-in kernels use this because glam's `length` would compute its square
/// root in software on the GPU.
#[inline(always)]
pub fn length(a: DVec3) -> f64 {
    crate::math::sqrt(dot(a, a))
}

/// The angle between two vectors in radians, which stays accurate near 0 and π.
#[inline(always)]
pub fn angle_between(a: DVec3, b: DVec3) -> f64 {
    let cross = DVec3::new(
        fma(a.y, b.z, -(a.z * b.y)),
        fma(a.z, b.x, -(a.x * b.z)),
        fma(a.x, b.y, -(a.y * b.x)),
    );
    crate::math::atan2(length(cross), dot(a, b))
}
