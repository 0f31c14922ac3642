//! The time step and the length of a run, by part D4 of S.1503.
//!
//! The step must be short enough, and the ground tracks close enough, for satellites to be sampled
//! all over the dish's beam. The Recommendation's ways to shorten a run, by thinning it and by a
//! coarse step, are not used.

use super::Receiver;
use super::tracks::{self, Precession, TrackGap, is_equatorial_ring};
use crate::Result;
use crate::orbits::{ElementSet, FiledSystem, Fleet};
use crate::time::{SECOND, Times, seconds};
use samebits_kernels::geometry::Earth;
use samebits_kernels::math::{atan2, cbrt, sin_cos_degrees, sqrt};
use samebits_kernels::orbit::{FiledElements, Orbit};

/// How many samples a track through the beam gets, and how many tracks cross the beam.
const SAMPLES_ACROSS_BEAM: f64 = 16.0;
/// The Earth's rotation, in degrees a second.
const EARTH_RATE: f64 = 4.178_074_582_3e-3;
/// The angular rate of a circular orbit at the Earth's radius R, in degrees a second: √(μ / R³),
/// rounded. It falls as the radius to the power 1.5.
const GRAZING_ORBIT_RATE: f64 = 0.071;
/// The semi-major axis of an orbit of one revolution in 86,400 s, by Kepler's third law.
const ONE_DAY_AXIS_M: f64 = 42_241_100.0;

/// The time step, length and artificial precession of the run that S.1503 asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    /// The time step in nanoseconds. It is a whole number of milliseconds.
    pub step: i64,
    /// The run's length in seconds.
    pub duration_s: f64,
    /// The degrees a second added to the drift of the ascending node, for the orbit that sets the
    /// run's length. Under [`Precession::Printed`] every orbit has this value, and under
    /// [`Precession::Even`] each shell has its own.
    pub precession: f64,
    /// `None` for one ring over the equator, which needs no precession.
    rule: Option<Precession>,
}

/// A satellite's pass at perigee through the beam of a dish that points straight up.
struct Crossing {
    /// The arc of the orbit that lies in the beam, in degrees seen from the Earth's centre.
    width_deg: f64,
    /// The degrees a second that the satellite moves over the turning Earth.
    rate: f64,
}

impl Crossing {
    fn new(receiver: &Receiver, axis_m: f64, eccentricity: f64, inclination_deg: f64) -> Self {
        // An element set may put its perigee under the ground.
        let perigee_m = (axis_m * (1.0 - eccentricity)).max(Earth::S1503.radius + 50e3);
        let (ratio, half_beam) = (Earth::S1503.radius / perigee_m, receiver.beamwidth_deg() / 2.0);
        let sine = ratio * sin_cos_degrees(half_beam).0;
        let width_deg = 2.0 * (half_beam - atan2(sine, sqrt(1.0 - sine * sine)).to_degrees());
        let rate = GRAZING_ORBIT_RATE * ratio * sqrt(ratio);
        let (sin, cos) = sin_cos_degrees(inclination_deg);
        let (east, north) = (rate * cos - EARTH_RATE, rate * sin);
        Self { width_deg, rate: sqrt(east * east + north * north) }
    }

    fn of_filed(receiver: &Receiver, e: &FiledElements) -> Self {
        Self::new(receiver, e.axis_m, e.eccentricity, e.inclination_deg)
    }
}

/// The step in nanoseconds that samples the quickest crossing often enough, from 1 ms to 1000 s.
fn step_for(crossings: impl Iterator<Item = Crossing>) -> i64 {
    let steps_s = crossings.map(|pass| pass.width_deg / pass.rate / SAMPLES_ACROSS_BEAM);
    (1000.0 * steps_s.fold(1000.0, f64::min)).round().max(1.0) as i64 * (SECOND / 1000)
}

/// The widest gap that the tracks of a filed system's run leave, if it is wider than the beam.
pub(super) fn track_gap(fleet: &Fleet, receiver: &Receiver) -> Option<TrackGap> {
    let duration_s = fleet.times().count() as f64 * seconds(fleet.times().step());
    tracks::widest_gap(fleet.filed(), duration_s, |e| Crossing::of_filed(receiver, e).width_deg)
}

impl Plan {
    /// The plan for a filed system: the shortest step and the longest run that any of its orbits
    /// needs. The `rule` of precession changes neither of those.
    pub fn with_precession(system: &FiledSystem, receiver: &Receiver, rule: Precession) -> Self {
        let orbits = system.satellites.iter().map(|satellite| &satellite.elements);
        Self::of_orbits(orbits, receiver, rule)
    }

    pub(super) fn of_orbits<'a>(
        orbits: impl Iterator<Item = &'a FiledElements> + Clone,
        receiver: &Receiver,
        rule: Precession,
    ) -> Self {
        let step = step_for(orbits.clone().map(|e| Crossing::of_filed(receiver, e)));
        let least_s = receiver.limits().least_steps() as f64 * seconds(step);
        let first = orbits.clone().next().copied().unwrap_or_default();
        if orbits.clone().all(|e| is_equatorial_ring(e) && e.axis_m == first.axis_m) {
            // One ring over the equator repeats after a turn over the ground.
            let (period, spacing) = Orbit::filed(&first).nodal_pass();
            let turn_s = period * 360.0 / (360.0 - spacing).abs();
            return Self { step, duration_s: turn_s.max(least_s), precession: 0.0, rule: None };
        }
        // Each revolution crosses the equator twice, so its tracks need to fill only 180°.
        let revolutions = |e: &FiledElements| {
            (180.0 * SAMPLES_ACROSS_BEAM / Crossing::of_filed(receiver, e).width_deg).ceil()
        };
        let (mut longest_s, mut slowest) = (0.0, first);
        for elements in orbits {
            let (period, _) = Orbit::filed(elements).nodal_pass();
            if revolutions(elements) * period > longest_s {
                (longest_s, slowest) = (revolutions(elements) * period, *elements);
            }
        }
        let duration_s = longest_s.max(least_s);
        let precession = match rule {
            Precession::Even => tracks::even_precession(&slowest, duration_s),
            Precession::Printed => tracks::printed_precession(&slowest, revolutions(&slowest)),
        };
        Self { step, duration_s, precession, rule: Some(rule) }
    }

    /// How many steps the run has.
    pub fn steps(&self) -> u64 {
        (self.nanoseconds() / self.step).max(1) as u64
    }

    fn nanoseconds(&self) -> i64 {
        // The factor keeps a whole number of steps from being rounded down to one fewer.
        (self.duration_s * (1.0 + 1e-15) * SECOND as f64) as i64
    }

    /// The time step in nanoseconds for element sets. They have no whole plan, since they lose
    /// their accuracy long before a run of S.1503's length ends.
    pub fn step_of_elements(sets: &[ElementSet], receiver: &Receiver) -> i64 {
        step_for(sets.iter().map(|ElementSet { elements: e, .. }| {
            let axis_m = ONE_DAY_AXIS_M / cbrt(e.mean_motion * e.mean_motion);
            Crossing::new(receiver, axis_m, e.eccentricity, e.inclination_deg)
        }))
    }

    /// The system's satellites over the planned run, with its precession. A `step` in nanoseconds
    /// replaces the planned one, and leaves the length as it is.
    pub fn fleet(&self, system: &FiledSystem, step: Option<i64>) -> Result<Fleet> {
        let step = step.unwrap_or(self.step);
        // The last step ends with the run.
        let times = Times::new(0, self.nanoseconds().saturating_sub(step).max(0), step)?;
        Ok(Fleet::precessing(system, times, |elements| match self.rule {
            Some(Precession::Even) => tracks::even_precession(elements, self.duration_s),
            Some(Precession::Printed) | None => self.precession,
        }))
    }
}
