//! Bounds on an orbit over an interval of time, found without stepping through it.
//!
//! They decide only what work can be skipped, so a loose bound costs time but changes no result. Each
//! constant below says whether it follows from SGP4's formulas or is a safety margin. The speed bound
//! as a whole is not proved: the suite checks it against propagated positions of random orbits.

use super::motion::{ECCENTRICITY_FLOOR, MAX_AXIS_FACTOR};
use super::{DeepSpace, EARTH_RADIUS, Orbit, UNBOUNDED_TRAVEL};
use crate::math::sqrt;

/// The fraction by which a resonance may change the semi-major axis or the mean motion. It is a
/// margin: the change is under 0.005 in practice.
const LIBRATION: f64 = 0.02;
/// A floor for the semi-major axis. A live satellite is above the surface, so its axis is at least 1
/// but for the short-period terms, which are about 0.001. The rest is a margin.
const MIN_AXIS: f64 = 0.99;
/// J3 adds at most |J3 / J2| / 2p = 0.001173 / p to the eccentricity. That is 2.17 (J2 / 2) / p, and
/// the factor is rounded up.
const J3_ECCENTRICITY: f64 = 2.2;
/// SGP4 multiplies the radius by 1 − 1.5 (3 cos² i − 1) β (J2 / 2) / p², with β ≤ 1. The factor of
/// (J2 / 2) / p² is at most 3, at i = 0.
const J2_RADIUS_SCALE: f64 = 3.0;
/// It then adds 0.5 sin² i cos 2u (J2 / 2) / p, whose factor is at most 0.5 in size.
const J2_RADIUS_SHIFT: f64 = 0.5;
/// All of J2's short-period terms displace the satellite by at most this times (J2 / 2) / p² of its
/// apogee radius. Added without regard to direction or phase, they come to 3 in the radius, 1.5 in u,
/// 1.5 in Ω and 0.75 in i: 6.75, which is rounded up. The radius's shift fits within its 3, since it
/// vanishes where the scale peaks.
const J2_DISPLACEMENT: f64 = 7.0;
/// How far the satellite moves for a unit change of the eccentricity vector, in units of
/// a √((1 + e) / (1 − e)). It is 2 for a circular orbit, and the doubling is a margin for the others.
const ECCENTRICITY_SENSITIVITY: f64 = 4.0;
/// How far the Sun's and Moon's periodic terms displace the satellite, in units of their summed
/// amplitudes times the apogee radius times √((1 + e) / (1 − e)). A unit change of an element moves it by
/// about 1 or 2 of these. The rest is a margin, which also has to cover the conversion of the terms to
/// changes of Ω and ω.
const LUNISOLAR_SENSITIVITY: f64 = 8.0;
/// A further displacement allowed to every deep-space orbit, in apogee radii. It is a safety margin,
/// and is not derived.
const LUNISOLAR_MARGIN: f64 = 0.01;
/// Margins for rounding and for neglected small terms: a factor on the speed, and metres of distance.
const SPEED_MARGIN: f64 = 1.01;
const DISTANCE_MARGIN_M: f64 = 1.0;

/// A closed interval that contains every value of some quantity.
#[derive(Clone, Copy)]
struct Interval {
    low: f64,
    high: f64,
}

/// Bounds Σ `terms[k]` t^(k + `power`) for t in `from..=to`. Each term is extreme at an end or at 0.
fn range(terms: &[f64], power: u32, from: f64, to: f64) -> Interval {
    let (mut low, mut high) = (0.0, 0.0);
    for (k, term) in (power..).zip(terms) {
        let [a, b, c] = [from, to, 0f64.clamp(from, to)].map(|t| (0..k).fold(*term, |x, _| x * t));
        low += a.min(b).min(c);
        high += a.max(b).max(c);
    }
    Interval { low, high }
}

/// Bounds the size of the derivative of Σ `terms[k]` t^(k + `power`) for t in `from..=to`.
fn max_rate(terms: &[f64], power: u32, from: f64, to: f64) -> f64 {
    let t = from.abs().max(to.abs());
    (power..).zip(terms).map(|(k, term)| (1..k).fold(f64::from(k) * term.abs(), |x, _| x * t)).sum()
}

/// Bounds on the slowly changing elements.
struct Envelope {
    /// Drag's factor on √a.
    axis_factor: Interval,
    axis: Interval,
    min_mean_eccentricity: f64,
    /// The most that the Sun and Moon add to the eccentricity or take from it.
    lunisolar_eccentricity: f64,
    /// The greatest eccentricity, with every periodic term.
    max_eccentricity: f64,
    /// The least semi-latus rectum.
    min_p: f64,
}

impl Orbit {
    fn envelope(&self, deep: Option<&DeepSpace>, from: f64, to: f64) -> Envelope {
        let decay = range(&self.axis_decay, 1, from, to);
        let axis_factor = Interval { low: 1.0 + decay.low, high: 1.0 + decay.high };
        let libration = if deep.is_some_and(DeepSpace::is_resonant) { LIBRATION } else { 0.0 };
        let (least, most) = (axis_factor.low.max(0.0), axis_factor.high);
        let low = self.axis * least * least * (1.0 - libration);
        let axis = Interval { low, high: self.axis * most * most * (1.0 + libration) };

        let amplitude = self.drag.eccentricity_amplitude;
        let rate = self.eccentricity[1] + deep.map_or(0.0, |deep| deep.drift.eccentricity);
        let start = self.eccentricity[0] + amplitude * self.drag.sin_anomaly;
        let secular = range(&[start, rate], 0, from, to);
        let lunisolar = deep.map_or(0.0, |deep| deep.amplitude().eccentricity);
        let without_j3 = (secular.high + amplitude.abs()).max(self.min_eccentricity) + lunisolar;
        let p = |e: f64| axis.low.max(MIN_AXIS) * (1.0 - e * e).max(0.0);
        let max_eccentricity = without_j3 + J3_ECCENTRICITY * self.half_j2 / p(without_j3);
        Envelope {
            axis_factor,
            axis,
            min_mean_eccentricity: secular.low - amplitude.abs(),
            lunisolar_eccentricity: lunisolar,
            max_eccentricity,
            min_p: p(max_eccentricity),
        }
    }

    /// Returns true only if SGP4 has no fault between the minutes `from` and `to`. False proves nothing.
    pub(super) fn is_provably_valid(&self, deep: Option<&DeepSpace>, from: f64, to: f64) -> bool {
        let bounds = self.envelope(deep, from, to);
        let (perigee, p) = (bounds.axis.low * (1.0 - bounds.max_eccentricity), bounds.min_p);
        let min_radius = perigee * (1.0 - J2_RADIUS_SCALE * self.half_j2 / (p * p))
            - J2_RADIUS_SHIFT * self.half_j2 / p;
        bounds.axis_factor.high <= MAX_AXIS_FACTOR
            && bounds.min_mean_eccentricity >= ECCENTRICITY_FLOOR
            && bounds.min_mean_eccentricity.max(self.min_eccentricity)
                >= bounds.lunisolar_eccentricity
            && perigee > 1.0
            && min_radius > 1.0
    }

    /// Computes the `travel_bound` field for the minutes `from..=to`.
    ///
    /// The speed is a sum over the mean elements: a bound on each one's rate, times how far the
    /// satellite moves for a unit change of it. The periodic terms make up the constant.
    pub(super) fn travel_bound_between(&self, deep: &[DeepSpace], from: f64, to: f64) -> [f64; 2] {
        let deep = self.deep_terms(deep);
        let Envelope { axis_factor, axis, max_eccentricity: e, min_p: p, .. } =
            self.envelope(deep, from, to);
        // No bound is claimed where Kepler's equation may not converge, or for deep-space orbits
        // inclined by over 143°, whose node the Sun and Moon may swing about. The limits are cautious
        // choices: SGP4's iteration holds up to e = 0.98, and the node is singular only at 180°.
        if !(e < 0.95 && p > 0.5) || (deep.is_some() && self.tilt.cos < -0.8) {
            return UNBOUNDED_TRAVEL;
        }
        let drift = deep.map(|deep| deep.drift).unwrap_or_default();
        let (a, apogee) = (axis.high, axis.high * (1.0 + e));
        // By the vis-viva equation, the speed at perigee is this multiple of a dM/dt.
        let perigee_speed = sqrt((1.0 + e) / (1.0 - e));

        let drag = &self.drag;
        let motion = self.anomaly[1].abs() * (1.0 + LIBRATION) + drift.anomaly.abs();
        // The derivative of drag's shift of the perigee, rate t + size (1 + η cos M)³.
        let base = 1.0 + drag.eta.abs();
        let shift_rate =
            drag.rate.abs() + 3.0 * (drag.size * drag.eta).abs() * base * base * motion;
        let perigee_rate = (self.perigee[1] + drift.perigee).abs();
        // The derivative of a = a₀ f², where f is drag's factor.
        let axis_rate =
            2.0 * self.axis * axis_factor.high * max_rate(&self.axis_decay, 1, from, to);
        // The rate of the eccentricity vector, which changes in both length and direction.
        let eccentricity_rate = (self.eccentricity[1] + drift.eccentricity).abs()
            + drag.eccentricity_amplitude.abs() * (motion + shift_rate)
            + e * (shift_rate + perigee_rate + axis_rate);
        let anomaly_rate = motion
            + max_rate(&self.along_track_drag, 2, from, to)
            + self.tilt.long_longitude.abs() / p * eccentricity_rate;
        // The rate at which the whole ellipse rotates in Earth-fixed axes.
        let rotation_rate = perigee_rate
            + drift.node.abs()
            + drift.inclination.abs()
            + max_rate(&self.node[1..], 1, from, to)
            + self.earth_angle[1];
        // The radius is under 2a, so it changes at under twice the rate of a.
        let in_plane = anomaly_rate + ECCENTRICITY_SENSITIVITY * eccentricity_rate;
        let speed = a * perigee_speed * in_plane + apogee * rotation_rate + 2.0 * axis_rate;

        // A periodic term can go from one extreme to the other, so it counts twice.
        let lunisolar = deep.map_or(0.0, |deep| {
            let amplitudes: [f64; 5] = bytemuck::cast(deep.amplitude());
            LUNISOLAR_MARGIN
                + LUNISOLAR_SENSITIVITY * perigee_speed * amplitudes.iter().sum::<f64>()
        });
        let periodic = 2.0 * apogee * (J2_DISPLACEMENT * self.half_j2 / (p * p) + lunisolar);
        [SPEED_MARGIN * speed * EARTH_RADIUS, periodic * EARTH_RADIUS + DISTANCE_MARGIN_M]
    }
}
