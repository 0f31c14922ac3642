//! The two halves of a leapfrog step for N bodies under gravity, with G = 1. Both work in place.

use samebits_kernels::{DVec3, geometry::length, kernel, shared};

#[shared]
pub struct Body {
    pub position: DVec3,
    pub mass: f64,
}

/// Changes the velocity of body `i` by the pull of all the others. The forces are added in the order of
/// the table, on every device.
#[kernel]
pub fn kick(#[param] dt: f64, #[index] i: usize, bodies: &[Body], velocity: &mut DVec3) {
    let mut acceleration = DVec3::ZERO;
    for other in bodies[..i].iter().chain(&bodies[i + 1..]) {
        let offset = other.position - bodies[i].position;
        let distance = length(offset);
        acceleration += offset * (other.mass / (distance * distance * distance));
    }
    *velocity += acceleration * dt;
}

/// Moves a body at its velocity.
#[kernel]
pub fn drift(#[param] dt: f64, velocity: DVec3, body: &mut Body) {
    body.position += velocity * dt;
}
