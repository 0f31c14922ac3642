//! Satellite motion: SGP4 with its deep-space terms, and S.1503's Kepler + J2 model.
//!
//! One [`Orbit`] record serves both, since the second is the first without drag or periodic terms.
//! Inside this module lengths are WGS72 Earth radii, times minutes and angles radians. An instant
//! is an `i64` of nanoseconds: from 1970 with days of 86400 s, or from the start of a filed orbit.

mod deep;
mod envelope;
mod filed;
mod kernels;
mod lifetime;
mod motion;
mod sgp4;
mod sidereal;

pub use deep::DeepSpace;
pub use filed::FiledElements;
pub use kernels::{Frame, Positions, States};
pub use lifetime::Failure;
pub use motion::{Fault, State};
pub use sgp4::MeanElements;

use crate::shared::shared_struct;

/// The unit of length in metres: the equatorial radius of WGS72.
const EARTH_RADIUS: f64 = 6_378_135.0;
/// √(GM / radius³) of WGS72, per minute.
const KE: f64 = 0.074_366_916_133_173_41;
const J2: f64 = 0.001_082_616;
const J3: f64 = -0.000_002_538_81;
const J4: f64 = -0.000_001_655_97;

const MINUTE: i64 = 60_000_000_000;

shared_struct! {
    /// All that is needed to place one satellite at any instant.
    pub struct Orbit [368 bytes] {
        /// The instant of the elements.
        epoch: i64,
        /// The first and last instants at which the satellite exists.
        live: [i64; 2],
        /// One more than its index in the [`DeepSpace`] table; 0 near the Earth.
        deep: u64,
        /// A bound on its Earth-fixed motion while it is live: metres a minute, and metres more.
        pace: [f64; 2],

        // Polynomials in the time since the epoch, lowest power first.
        anomaly: [f64; 2],
        perigee: [f64; 2],
        node: [f64; 3],
        earth_angle: [f64; 3],
        /// The square root of the semi-major axis over its value at the epoch, from t¹ up.
        shrink: [f64; 4],
        /// The gain along the track that drag brings, from t² up.
        advance: [f64; 4],
        eccentricity: [f64; 2],

        axis: f64,
        least_eccentricity: f64,
        drag: PeriodicDrag,
        tilt: Tilt,
        /// J2 / 2 for the short-period terms; 0 if there are none.
        half_j2: f64,
    }
}

shared_struct! {
    /// Drag's effect within each revolution.
    struct PeriodicDrag [48 bytes] {
        /// The anomaly gains, and the perigee loses, `rate` t + `size` ((1 + η cos M)³ − `cube`).
        rate: f64,
        size: f64,
        eta: f64,
        cube: f64,
        /// The eccentricity loses `swing` (sin M − `sin_anomaly`).
        swing: f64,
        sin_anomaly: f64,
    }
}

shared_struct! {
    /// The inclination, and the periodic terms' factors that depend on it alone.
    struct Tilt [88 bytes] {
        angle: f64,
        sin: f64,
        cos: f64,
        /// J3's long-period terms, in e sin ω and in the longitude.
        long_eccentricity: f64,
        long_longitude: f64,
        /// J2's short-period terms.
        radius_mean: f64,
        radius_wave: f64,
        track: f64,
        node: f64,
        inclination: f64,
        speed_wave: f64,
    }
}

impl Tilt {
    #[inline(always)]
    fn new(angle: f64) -> Self {
        let (sin, cos) = crate::math::sin_cos(angle);
        let cos2 = cos * cos;
        let from_retrograde = if 1.0 + cos > 1.5e-12 { 1.0 + cos } else { 1.5e-12 };
        Self {
            angle,
            sin,
            cos,
            long_eccentricity: -0.5 * J3 / J2 * sin,
            long_longitude: -0.25 * J3 / J2 * sin * (3.0 + 5.0 * cos) / from_retrograde,
            radius_mean: 1.5 * (3.0 * cos2 - 1.0),
            radius_wave: 0.5 * (1.0 - cos2),
            track: -0.25 * (7.0 * cos2 - 1.0),
            node: 1.5 * cos,
            inclination: 1.5 * cos * sin,
            speed_wave: 1.0 - cos2,
        }
    }
}

impl Orbit {
    #[inline(always)]
    fn minutes(&self, instant: i64) -> f64 {
        instant.wrapping_sub(self.epoch) as f64 * (1.0 / MINUTE as f64)
    }

    /// The first and last instants at which the satellite exists.
    #[inline(always)]
    pub fn live(&self) -> [i64; 2] {
        self.live
    }

    /// Makes the satellite exist from `first` to `last` only, and bounds its speed meanwhile.
    /// It never exists if `first` is the later.
    pub fn confine(&mut self, deep: &[DeepSpace], first: i64, last: i64) {
        self.live = [first, last];
        self.pace = self.pace_between(deep, self.minutes(first), self.minutes(last.max(first)));
    }

    /// No less than the metres that it can move over the Earth in `nanoseconds`, while it is live.
    ///
    /// Infinite until it is [confined](Self::confine).
    #[inline(always)]
    pub fn reach(&self, nanoseconds: i64) -> f64 {
        crate::math::fma(self.pace[0], nanoseconds as f64 * (1.0 / MINUTE as f64), self.pace[1])
    }

    /// Spares later calls near `first..=last` the integration of a resonance from the epoch.
    /// No result changes.
    pub fn prepare(&self, deep: &mut [DeepSpace], first: i64, last: i64) {
        if let Some(index) = self.deep.checked_sub(1) {
            deep[index as usize].prepare(self.minutes(self.epoch.clamp(first, last)));
        }
    }

    #[inline(always)]
    fn deep_terms<'a>(&self, deep: &'a [DeepSpace]) -> Option<&'a DeepSpace> {
        if self.deep == 0 { None } else { Some(&deep[self.deep as usize - 1]) }
    }
}

/// The `live` and `pace` of an orbit that has not been confined.
const ALWAYS: [i64; 2] = [i64::MIN, i64::MAX];
const ANY_PACE: [f64; 2] = [0.0, f64::INFINITY];
