//! SGP4's initialisation, which builds an [`Orbit`] from an element set.
//!
//! The formulas and their symbols (ξ, η, C1 … D4) are those of Spacetrack Report No. 3, as revised
//! by Vallado and others in 2006, in that revision's "improved" mode with the WGS72 constants.

use super::{
    ALL_TIME, DeepSpace, EARTH_RADIUS, Inclination, J2, J3, J4, KE, Orbit, PeriodicDrag,
    UNBOUNDED_TRAVEL,
};
use crate::math::{cbrt, cos, polynomial, sin_cos, sqrt};
use core::f64::consts::TAU;

/// The mean elements of a two-line element set (TLE) or an Orbit Mean-elements Message (OMM), in the
/// units of those formats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeanElements {
    /// The time of the elements: nanoseconds from 1970 UTC, in days of 86400 s.
    pub epoch: i64,
    /// The mean motion in Kozai's convention, in revolutions per day. It must be positive.
    pub mean_motion: f64,
    /// The eccentricity, in 0..1.
    pub eccentricity: f64,
    /// The inclination, in 0..=180.
    pub inclination_deg: f64,
    /// The right ascension of the ascending node.
    pub node_deg: f64,
    /// The argument of perigee.
    pub perigee_deg: f64,
    /// The mean anomaly.
    pub anomaly_deg: f64,
    /// The drag term B*, per Earth radius.
    pub bstar: f64,
}

/// A kilometre in Earth radii.
const KILOMETRE: f64 = 1000.0 / EARTH_RADIUS;

/// The semi-major axis for a mean motion.
#[inline(always)]
pub(super) fn axis_of(motion: f64) -> f64 {
    let root = cbrt(KE / motion);
    root * root
}

impl Orbit {
    /// Initialises SGP4. An orbit whose period is 225 minutes or more also gets deep-space terms. The
    /// caller must store those at `deep_index` of the table that it passes along with the orbit.
    pub fn sgp4(elements: &MeanElements, deep_index: usize) -> (Self, Option<DeepSpace>) {
        let e = elements.eccentricity;
        let tilt = Inclination::new(elements.inclination_deg.to_radians());
        let cos2 = tilt.cos * tilt.cos;
        let beta2 = 1.0 - e * e;
        let beta = sqrt(beta2);

        // From Kozai's mean motion to Brouwer's.
        let kozai = elements.mean_motion * (TAU / 1440.0);
        let oblateness = 0.5 * J2 * tilt.radius_mean / (beta * beta2);
        let first = axis_of(kozai);
        let delta = oblateness / (first * first);
        let second = first * polynomial(delta, [1.0, -1.0 / 3.0, -1.0, -134.0 / 81.0]);
        let motion = kozai / (1.0 + oblateness / (second * second));
        let axis = axis_of(motion);

        let p2 = (axis * beta2) * (axis * beta2);
        let j2 = 1.5 * J2 * motion / p2;
        let j2_squared = 0.5 * j2 * J2 / p2;
        let j4 = -0.46875 * J4 * motion / (p2 * p2);
        let anomaly_rate = motion
            + 0.5 * j2 * beta * (3.0 * cos2 - 1.0)
            + 0.0625 * j2_squared * beta * polynomial(cos2, [13.0, -78.0, 137.0]);
        let perigee_rate = 0.5 * j2 * (5.0 * cos2 - 1.0)
            + 0.0625 * j2_squared * polynomial(cos2, [7.0, -114.0, 395.0])
            + j4 * polynomial(cos2, [3.0, -36.0, 49.0]);
        let node_rate = tilt.cos
            * (0.5 * j2_squared * (4.0 - 19.0 * cos2) + 2.0 * j4 * (3.0 - 7.0 * cos2) - j2);

        let mut orbit = Self {
            epoch: elements.epoch,
            live: ALL_TIME,
            travel_bound: UNBOUNDED_TRAVEL,
            anomaly: [elements.anomaly_deg.to_radians(), anomaly_rate],
            perigee: [elements.perigee_deg.to_radians(), perigee_rate],
            node: [elements.node_deg.to_radians(), node_rate, 0.0],
            earth_angle: super::sidereal::earth_angle(elements.epoch),
            eccentricity: [e, 0.0],
            axis,
            min_eccentricity: 1e-6,
            tilt,
            half_j2: 0.5 * J2,
            ..Self::default()
        };
        let is_deep = TAU / motion >= 225.0;
        let is_low = axis * (1.0 - e) < 1.0 + 220.0 * KILOMETRE;
        let c1 = orbit.add_drag(elements.bstar, motion, is_deep || is_low);
        orbit.node[2] = -3.5 * beta2 * j2 * tilt.cos * c1;

        let deep = is_deep.then(|| DeepSpace::new(&orbit, motion));
        orbit.deep = if is_deep { deep_index as u64 + 1 } else { 0 };
        (orbit, deep)
    }

    /// Fills in the drag terms, only the first-order ones if `simple`, and returns C1.
    fn add_drag(&mut self, bstar: f64, motion: f64, simple: bool) -> f64 {
        let (a, e, tilt) = (self.axis, self.eccentricity[0], self.tilt);
        let fourth = |x: f64| (x * x) * (x * x);

        // The density is a power law from a height of 78 km, or lower for a low perigee.
        let perigee_km = (a * (1.0 - e) - 1.0) / KILOMETRE;
        let base_km = (perigee_km - 78.0).clamp(20.0, 78.0);
        let s = 1.0 + base_km * KILOMETRE;
        let xi = 1.0 / (a - s);
        let eta = a * e * xi;
        let (eta2, e_eta) = (eta * eta, e * eta);
        let psi2 = (1.0 - eta2).abs();
        let density = bstar * fourth((120.0 - base_km) * KILOMETRE * xi);
        let scaled = density / (psi2 * psi2 * psi2 * sqrt(psi2));
        let (legendre, sin2) = (tilt.radius_mean / 1.5, tilt.speed_2u);
        let flattened = J2 * xi / psi2;

        let c1 = scaled
            * motion
            * (a * (1.0 + 1.5 * eta2 + e_eta * (4.0 + eta2))
                + 0.375 * flattened * legendre * (8.0 + 3.0 * eta2 * (8.0 + eta2)));
        let common = 2.0 * scaled * a * (1.0 - e * e);
        let secular = -3.0 * legendre * (1.0 - 2.0 * e_eta + eta2 * (1.5 - 0.5 * e_eta));
        let periodic =
            0.75 * sin2 * (2.0 * eta2 - e_eta * (1.0 + eta2)) * cos(2.0 * self.perigee[0]);
        let c4 = common
            * motion
            * (eta * (2.0 + 0.5 * eta2) + e * (0.5 + 2.0 * eta2)
                - flattened / a * (secular + periodic));
        self.eccentricity[1] = -c4;
        self.axis_decay[0] = -c1;
        self.along_track_drag[0] = 1.5 * c1 * motion;
        if simple {
            return c1;
        }

        let c1_squared = c1 * c1;
        let d2 = 4.0 * a * xi * c1_squared;
        let third = d2 * xi * c1 / 3.0;
        let d3 = (17.0 * a + s) * third;
        let d4 = 0.5 * third * a * xi * (221.0 * a + 31.0 * s) * c1;
        self.axis_decay = [-c1, -d2, -d3, -d4];
        self.along_track_drag = [
            1.5 * c1,
            d2 + 2.0 * c1_squared,
            0.25 * (3.0 * d3 + c1 * (12.0 * d2 + 10.0 * c1_squared)),
            0.2 * (3.0 * d4 + 12.0 * c1 * d3 + 6.0 * d2 * d2)
                + 3.0 * c1_squared * (2.0 * d2 + c1_squared),
        ]
        .map(|term| term * motion);

        let (sin_anomaly, cos_anomaly) = sin_cos(self.anomaly[0]);
        let base = 1.0 + eta * cos_anomaly;
        let eccentricity_amplitude = common * (1.0 + 2.75 * (eta2 + e_eta) + e_eta * eta2);
        self.drag = PeriodicDrag {
            rate: 0.0,
            size: 0.0,
            eta,
            cube_at_epoch: base * base * base,
            eccentricity_amplitude,
            sin_anomaly,
        };
        if e > 1e-4 {
            let c3 = -2.0 * density * xi * (J3 / J2) * motion * tilt.sin / e;
            self.drag.rate = c3 * cos(self.perigee[0]);
            self.drag.size = -2.0 / 3.0 * density / e_eta;
        }
        c1
    }
}
