//! Builds an [`Orbit`] from the elements in a constellation's filing with the International
//! Telecommunication Union, by the model of Recommendation ITU-R S.1503, part D6.3.

use super::{ALL_TIME, EARTH_RADIUS, Inclination, Orbit, UNBOUNDED_TRAVEL};
use crate::geometry::Earth;
use crate::math::{sin_cos_degrees, sqrt};
use core::f64::consts::TAU;

/// The Recommendation's gravitational parameter, in m³/s².
const MU: f64 = 3.986_012e14;
/// The Recommendation's J2, which differs slightly from SGP4's.
const J2: f64 = 0.001_082_636;
/// The Recommendation's rotation rate of the Earth, in degrees per second.
const EARTH_RATE: f64 = 4.178_074_582_3e-3;

/// Keplerian elements at time 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FiledElements {
    /// The semi-major axis.
    pub axis_m: f64,
    /// The eccentricity, in 0..1.
    pub eccentricity: f64,
    /// The inclination, in 0..=180.
    pub inclination_deg: f64,
    /// The longitude of the ascending node.
    pub node_deg: f64,
    /// The argument of perigee.
    pub perigee_deg: f64,
    /// The mean anomaly.
    pub anomaly_deg: f64,
}

impl Orbit {
    /// An orbit that follows Kepler's laws, with the secular drift of J2.
    pub fn filed(elements: &FiledElements) -> Self {
        let (a, e) = (elements.axis_m, elements.eccentricity);
        let (sin, cos) = sin_cos_degrees(elements.inclination_deg);
        let beta2 = 1.0 - e * e;
        let ratio = Earth::S1503.radius / (a * beta2);
        let k = 1.5 * J2 * ratio * ratio;
        let motion =
            60.0 * sqrt(MU / (a * a * a)) * (1.0 + k * (1.0 - 1.5 * sin * sin) * sqrt(beta2));
        let angle = elements.inclination_deg.to_radians();
        Self {
            live: ALL_TIME,
            travel_bound: UNBOUNDED_TRAVEL,
            anomaly: [elements.anomaly_deg.to_radians(), motion],
            perigee: [elements.perigee_deg.to_radians(), k * motion * (2.0 - 2.5 * sin * sin)],
            node: [elements.node_deg.to_radians(), -k * motion * cos, 0.0],
            earth_angle: [0.0, (60.0 * EARTH_RATE).to_radians(), 0.0],
            eccentricity: [e, 0.0],
            axis: a / EARTH_RADIUS,
            tilt: Inclination { angle, sin, cos, ..Inclination::default() },
            ..Self::default()
        }
    }

    /// Returns the nodal period in seconds, and the degrees by which the ascending node moves west over
    /// the ground in that time.
    pub fn nodal_pass(&self) -> (f64, f64) {
        let minutes = TAU / (self.anomaly[1] + self.perigee[1]);
        (60.0 * minutes, ((self.earth_angle[1] - self.node[1]) * minutes).to_degrees())
    }

    /// Adds to the node's rate of precession. Call it before the orbit is [confined](Self::confine).
    pub fn precess(&mut self, degrees_per_second: f64) {
        self.node[1] += (60.0 * degrees_per_second).to_radians();
    }
}
