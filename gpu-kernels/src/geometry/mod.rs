//! The Earth, and the sky of a station on it. Lengths are metres; axes are Earth-fixed.

mod earth;
mod horizon;

pub use earth::Earth;
pub use horizon::{ElevationMask, Horizon, Look};

use crate::math::fma;
use glam::DVec3;

/// The scalar product, fused.
#[inline(always)]
pub fn dot(a: DVec3, b: DVec3) -> f64 {
    fma(a.x, b.x, fma(a.y, b.y, a.z * b.z))
}

/// The length, fused. In a built-in kernel glam's own would take its square root in software.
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
