//! The least angle between a satellite and the geostationary arc, for every satellite at every time.

use core::f64::consts::TAU;
use samebits_kernels::geometry::angle_between;
use samebits_kernels::{DVec3, Least, glam::DQuat, kernel, math, shared};

/// The Earth's rate of rotation, in radians per second.
pub const EARTH_RATE: f64 = 7.292_115e-5;
/// The radius of the geostationary orbit, in kilometres.
pub const GEO_RADIUS: f64 = 42_164.17;

/// A station, and a shell of circular orbits. The units are kilometres, seconds and radians.
#[shared]
pub struct Model {
    /// The station's position, in axes that turn with the Earth.
    pub station: DVec3,
    pub orbit_radius: f64,
    pub mean_motion: f64,
    pub time_step: f64,
}

/// The point of the arc that the station sees nearest to satellite `s` at time step `t`, and the angle
/// between them. The arc has a point at each tenth of a degree of longitude, and the Earth hides nothing.
///
/// Each of `orbits` rotates the equator to a satellite's orbit, and the x axis to its place at time 0.
#[kernel]
pub fn least_angle(#[index] [s, t]: [u32; 2], orbits: &[DQuat], #[param] model: Model) -> Least {
    let time = f64::from(t) * model.time_step;
    let orbit = DQuat::from_rotation_z(-EARTH_RATE * time) * orbits[s as usize];
    let sight = orbit * on_equator(model.orbit_radius, model.mean_motion * time) - model.station;
    let arc = |k| on_equator(GEO_RADIUS, f64::from(k) * (TAU / 3600.0));
    Least::over(0..3600, |k| angle_between(sight, arc(k) - model.station))
}

fn on_equator(radius: f64, longitude: f64) -> DVec3 {
    radius * DVec3::new(math::cos(longitude), math::sin(longitude), 0.0)
}
