//! Bounds on an orbit over a stretch of time, found without stepping through it.

use super::motion::{ECCENTRICITY_FLOOR, MOST_SWELL};
use super::{ANY_PACE, DeepSpace, EARTH_RADIUS, Orbit};
use crate::math::sqrt;

/// The share by which a resonance may change the axis or the mean motion; under 0.005 in practice.
const LIBRATION: f64 = 0.02;

/// The least and greatest of Σ `terms[k]` t^(k + `power`), or wider, for t in `from..=to`.
fn range(terms: &[f64], power: u32, from: f64, to: f64) -> (f64, f64) {
    let (mut low, mut high) = (0.0, 0.0);
    for (k, term) in (power..).zip(terms) {
        let [a, b, c] = [from, to, 0f64.clamp(from, to)].map(|t| (0..k).fold(*term, |x, _| x * t));
        low += a.min(b).min(c);
        high += a.max(b).max(c);
    }
    (low, high)
}

/// The greatest rate of change of that sum, or more.
fn steepest(terms: &[f64], power: u32, from: f64, to: f64) -> f64 {
    let t = from.abs().max(to.abs());
    (power..).zip(terms).map(|(k, term)| (1..k).fold(f64::from(k) * term.abs(), |x, _| x * t)).sum()
}

/// Ranges of the slow elements, as (least, greatest).
struct Envelope {
    swell: (f64, f64),
    axis: (f64, f64),
    mean_eccentricity: (f64, f64),
    /// What the Sun and Moon can add to it.
    wobble: f64,
    /// The greatest eccentricity with J3's part.
    eccentricity: f64,
    /// The least semi-latus rectum.
    p: f64,
}

impl Orbit {
    fn envelope(&self, deep: Option<&DeepSpace>, from: f64, to: f64) -> Envelope {
        let shrink = range(&self.shrink, 1, from, to);
        let swell = (1.0 + shrink.0, 1.0 + shrink.1);
        let libration = if deep.is_some_and(DeepSpace::is_resonant) { LIBRATION } else { 0.0 };
        let least_swell = swell.0.max(0.0);
        let axis = (
            self.axis * least_swell * least_swell * (1.0 - libration),
            self.axis * swell.1 * swell.1 * (1.0 + libration),
        );

        let rate = self.eccentricity[1] + deep.map_or(0.0, |deep| deep.drift().eccentricity);
        let start = self.eccentricity[0] + self.drag.swing * self.drag.sin_anomaly;
        let (low, high) = range(&[start, rate], 0, from, to);
        let mean_eccentricity = (low - self.drag.swing.abs(), high + self.drag.swing.abs());
        let wobble = deep.map_or(0.0, |deep| deep.amplitude().eccentricity);
        let greatest = mean_eccentricity.1.max(self.least_eccentricity) + wobble;
        // No live satellite has a semi-major axis of much under one Earth radius.
        let p = |e: f64| axis.0.max(0.99) * (1.0 - e * e).max(0.0);
        let eccentricity = greatest + 2.2 * self.half_j2 / p(greatest);
        Envelope { swell, axis, mean_eccentricity, wobble, eccentricity, p: p(eccentricity) }
    }

    /// True only if SGP4 has no fault from `from` to `to`, in minutes.
    pub(super) fn is_surely_sound(&self, deep: Option<&DeepSpace>, from: f64, to: f64) -> bool {
        let Envelope { swell, axis, mean_eccentricity, wobble, eccentricity, p } =
            self.envelope(deep, from, to);
        let perigee = axis.0 * (1.0 - eccentricity);
        let lowest = perigee * (1.0 - 3.0 * self.half_j2 / (p * p)) - 0.5 * self.half_j2 / p;
        swell.1 <= MOST_SWELL
            && mean_eccentricity.0 >= ECCENTRICITY_FLOOR
            && mean_eccentricity.0.max(self.least_eccentricity) >= wobble
            && perigee > 1.0
            && lowest > 1.0
    }

    /// The `pace` field for `from..=to`, in minutes.
    pub(super) fn pace_between(&self, deep: &[DeepSpace], from: f64, to: f64) -> [f64; 2] {
        let deep = self.deep_terms(deep);
        let Envelope { swell, axis, eccentricity: e, p, .. } = self.envelope(deep, from, to);
        // Here Kepler's equation may not converge, or the Sun and Moon may swing the node about.
        if !(e < 0.95 && p > 0.5) || (deep.is_some() && self.tilt.cos < -0.8) {
            return ANY_PACE;
        }
        let drift = deep.map(|deep| *deep.drift()).unwrap_or_default();
        let (a, apogee) = (axis.1, axis.1 * (1.0 + e));
        // The greatest distance moved for each radian of mean anomaly, in axes.
        let haste = sqrt((1.0 + e) / (1.0 - e));

        let drag = &self.drag;
        let motion = self.anomaly[1].abs() * (1.0 + LIBRATION) + drift.anomaly.abs();
        let side = 1.0 + drag.eta.abs();
        let shift = drag.rate.abs() + 3.0 * (drag.size * drag.eta).abs() * side * side * motion;
        let perigee = (self.perigee[1] + drift.perigee).abs();
        let swelling = 2.0 * self.axis * swell.1 * steepest(&self.shrink, 1, from, to);
        // How fast the eccentricity vector can change.
        let reshaping = (self.eccentricity[1] + drift.eccentricity).abs()
            + drag.swing.abs() * (motion + shift)
            + e * (shift + perigee + swelling);
        let anomaly = motion
            + steepest(&self.advance, 2, from, to)
            + self.tilt.long_longitude.abs() / p * reshaping;
        let turning = perigee
            + drift.node.abs()
            + drift.inclination.abs()
            + steepest(&self.node[1..], 1, from, to)
            + self.earth_angle[1];
        let speed = a * haste * (anomaly + 4.0 * reshaping) + apogee * turning + 2.0 * swelling;

        // Periodic terms can displace the satellite by twice their size, however short the time.
        let wobble = deep.map_or(0.0, |deep| {
            let size: [f64; 5] = bytemuck::cast(deep.amplitude());
            0.01 + 8.0 * haste * size.iter().sum::<f64>()
        });
        let slack = 2.0 * apogee * (7.0 * self.half_j2 / (p * p) + wobble);
        [1.01 * speed * EARTH_RADIUS, slack * EARTH_RADIUS + 1.0]
    }
}
