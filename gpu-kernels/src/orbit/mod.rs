//! Satellite motion, by two models: SGP4 (Simplified General Perturbations 4) with its deep-space
//! terms, and the Kepler + J2 model of Recommendation ITU-R S.1503.
//!
//! One [`Orbit`] record serves both, since the second is the first without drag or periodic terms.
//! Inside this module, lengths are WGS72 Earth radii, times are minutes and angles are radians. An
//! *instant* is an `i64` of nanoseconds. It counts from 1970 in days of 86400 s for SGP4, and from
//! the time of the elements for a filed orbit.
//!
//! The usual symbols are used: a is the semi-major axis, e the eccentricity, p = a (1 − e²), i the
//! inclination, Ω the node, ω the argument of perigee, M the mean anomaly and u the argument of latitude.

use crate::shared;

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
pub use kernels::{Frame, States};
pub use lifetime::Failure;
pub use motion::{Fault, State};
pub use sgp4::MeanElements;

/// The unit of length in metres: the equatorial radius of WGS72.
const EARTH_RADIUS: f64 = 6_378_135.0;
/// √(GM / radius³) of WGS72, per minute.
const KE: f64 = 0.074_366_916_133_173_41;
/// The zonal harmonics of WGS72's gravity field.
const J2: f64 = 0.001_082_616;
const J3: f64 = -0.000_002_538_81;
const J4: f64 = -0.000_001_655_97;

/// A minute in nanoseconds.
const MINUTE: i64 = 60_000_000_000;

/// The precomputed terms that give one satellite's position at any instant.
#[shared(bytes = 368)]
#[derive(Default)]
pub struct Orbit {
    /// The instant of the elements.
    epoch: i64,
    /// The first and last instants at which the satellite exists.
    live: [i64; 2],
    /// 1 + the satellite's index in the [`DeepSpace`] table, or 0 for a near-Earth orbit.
    deep: u64,
    /// A bound on how far the satellite moves in Earth-fixed axes while it is live, as a polynomial
    /// in the minutes that pass, highest power first: a speed, and a constant in metres.
    travel_bound: [f64; 2],

    // Polynomials in the time since the epoch, lowest power first.
    anomaly: [f64; 2],
    perigee: [f64; 2],
    node: [f64; 3],
    earth_angle: [f64; 3],
    /// Drag's factor on √a, which is 1 at the epoch. The coefficients are those of t¹ to t⁴.
    axis_decay: [f64; 4],
    /// What drag adds to M + ω. The coefficients are those of t² to t⁵.
    along_track_drag: [f64; 4],
    eccentricity: [f64; 2],

    /// The semi-major axis at the epoch.
    axis: f64,
    /// The mean eccentricity is raised to at least this.
    min_eccentricity: f64,
    drag: PeriodicDrag,
    tilt: Inclination,
    /// J2 / 2 for the short-period terms; 0 if there are none.
    half_j2: f64,
}

/// The periodic effects of drag within each revolution.
#[shared(bytes = 48)]
#[derive(Default)]
struct PeriodicDrag {
    /// The anomaly gains, and the perigee loses, `rate` t + `size` ((1 + η cos M)³ −
    /// `cube_at_epoch`).
    rate: f64,
    size: f64,
    eta: f64,
    cube_at_epoch: f64,
    /// The eccentricity loses `eccentricity_amplitude` (sin M − `sin_anomaly`), where
    /// `sin_anomaly` is sin M at the epoch.
    eccentricity_amplitude: f64,
    sin_anomaly: f64,
}

/// The inclination, and the periodic terms' factors that depend on it alone.
#[shared(bytes = 88)]
#[derive(Default)]
struct Inclination {
    angle: f64,
    sin: f64,
    cos: f64,
    /// J3's long-period terms, in e sin ω and in the longitude.
    long_eccentricity: f64,
    long_longitude: f64,
    /// J2's short-period terms: two in the radius, one each in u, Ω and i, and one in the speeds.
    radius_mean: f64,
    radius_cos_2u: f64,
    track: f64,
    node: f64,
    inclination: f64,
    speed_2u: f64,
}

impl Inclination {
    #[inline(always)]
    fn new(angle: f64) -> Self {
        let (sin, cos) = crate::math::sin_cos(angle);
        let cos2 = cos * cos;
        // SGP4's guard against dividing by zero at an inclination of 180°.
        let from_retrograde = if 1.0 + cos > 1.5e-12 { 1.0 + cos } else { 1.5e-12 };
        Self {
            angle,
            sin,
            cos,
            long_eccentricity: -0.5 * J3 / J2 * sin,
            long_longitude: -0.25 * J3 / J2 * sin * (3.0 + 5.0 * cos) / from_retrograde,
            radius_mean: 1.5 * (3.0 * cos2 - 1.0),
            radius_cos_2u: 0.5 * (1.0 - cos2),
            track: -0.25 * (7.0 * cos2 - 1.0),
            node: 1.5 * cos,
            inclination: 1.5 * cos * sin,
            speed_2u: 1.0 - cos2,
        }
    }
}

impl Orbit {
    /// The minutes from the epoch to an instant.
    #[inline(always)]
    fn minutes(&self, instant: i64) -> f64 {
        instant.wrapping_sub(self.epoch) as f64 * (1.0 / MINUTE as f64)
    }

    /// The first and last instants at which the satellite exists.
    #[inline(always)]
    pub fn live(&self) -> [i64; 2] {
        self.live
    }

    /// Limits the satellite's existence to the instants `first..=last`, and computes the bound that
    /// [`reach`](Self::reach) uses for them. If `first` is after `last`, it never exists.
    pub fn confine(&mut self, deep: &[DeepSpace], first: i64, last: i64) {
        self.live = [first, last];
        self.travel_bound =
            self.travel_bound_between(deep, self.minutes(first), self.minutes(last.max(first)));
    }

    /// An upper bound, in metres, on how far the satellite moves in Earth-fixed axes in any interval
    /// of this length while it is live. It is infinite until the orbit is [confined](Self::confine).
    #[inline(always)]
    pub fn reach(&self, nanoseconds: i64) -> f64 {
        let [speed, constant] = self.travel_bound;
        crate::math::fma(speed, nanoseconds as f64 * (1.0 / MINUTE as f64), constant)
    }

    /// Integrates a resonant orbit up to `first..=last` and caches the result, so that later calls for
    /// those instants need not start from the epoch. This only saves time: no result changes.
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

/// The `live` and `travel_bound` of an orbit that has not been confined.
const ALL_TIME: [i64; 2] = [i64::MIN, i64::MAX];
const UNBOUNDED_TRAVEL: [f64; 2] = [0.0, f64::INFINITY];
