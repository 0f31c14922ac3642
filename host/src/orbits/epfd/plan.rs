//! The step and length of a run, by part D4 of S.1503, without its thinning or its coarse step.

use super::Receiver;
use super::tracks::{self, Precession, TrackGap, is_equatorial_ring};
use crate::Result;
use crate::orbits::{ElementSet, FiledSystem, Fleet};
use crate::time::{SECOND, Times, seconds};
use samebits_kernels::geometry::Earth;
use samebits_kernels::math::{atan2, cbrt, sin_cos_degrees, sqrt};
use samebits_kernels::orbit::{FiledElements, Orbit};

/// Samples along a track through the beam, and tracks across it.
const HITS: f64 = 16.0;
/// Degrees a second.
const EARTH_RATE: f64 = 4.178_074_582_3e-3;

/// The run that the Recommendation asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    /// In nanoseconds: a whole number of milliseconds.
    pub step: i64,
    /// The run's length in seconds.
    pub duration_s: f64,
    /// The degrees a second added to the drift of the node, for the orbit that sets the length.
    /// By the printed rule every orbit has the same, and by the even rule each shell has its own.
    pub precession: f64,
    /// `None` for one ring over the equator, which needs no precession.
    rule: Option<Precession>,
}

/// The degrees, seen from the Earth's centre, that a satellite at a radius spends in the beam,
/// and the degrees a second that it moves over the ground.
fn crossing(receiver: &Receiver, radius_m: f64, inclination_deg: f64) -> (f64, f64) {
    // An element set may put its perigee under the ground.
    let ratio = Earth::S1503.radius / radius_m.max(Earth::S1503.radius + 50e3);
    let half_beam = receiver.beamwidth_deg() / 2.0;
    let sine = ratio * sin_cos_degrees(half_beam).0;
    let width = 2.0 * (half_beam - atan2(sine, sqrt(1.0 - sine * sine)).to_degrees());
    let (rate, (sin, cos)) = (0.071 * ratio * sqrt(ratio), sin_cos_degrees(inclination_deg));
    let (east, north) = (rate * cos - EARTH_RATE, rate * sin);
    (width, sqrt(east * east + north * north))
}

/// The least step for some orbits, given as the radius of the perigee and the inclination.
fn step_for(receiver: &Receiver, orbits: impl Iterator<Item = (f64, f64)>) -> i64 {
    let crossings = orbits.map(|(radius_m, inclination)| crossing(receiver, radius_m, inclination));
    let least_s = crossings.map(|(width, rate)| width / rate / HITS).fold(1000.0, f64::min);
    (1000.0 * least_s).round().max(1.0) as i64 * (SECOND / 1000)
}

fn perigee(elements: &FiledElements) -> (f64, f64) {
    (elements.axis_m * (1.0 - elements.eccentricity), elements.inclination_deg)
}

/// The beam's width at an orbit's perigee, in degrees seen from the Earth's centre.
fn beam_deg(receiver: &Receiver, elements: &FiledElements) -> f64 {
    let (radius_m, inclination) = perigee(elements);
    crossing(receiver, radius_m, inclination).0
}

/// The widest gap that the tracks of a filed system's run leave, if it is wider than the beam.
pub(super) fn track_gap(fleet: &Fleet, receiver: &Receiver) -> Option<TrackGap> {
    let duration_s = fleet.times().count() as f64 * seconds(fleet.times().step());
    tracks::widest_gap(fleet.filed(), duration_s, |elements| beam_deg(receiver, elements))
}

impl Plan {
    /// The shortest step and the longest run that any of a system's orbits needs, with even tracks.
    pub fn of_filed(system: &FiledSystem, receiver: &Receiver) -> Self {
        Self::with_precession(system, receiver, Precession::default())
    }

    /// The same step and length, with either rule of precession.
    pub fn with_precession(system: &FiledSystem, receiver: &Receiver, rule: Precession) -> Self {
        let orbits = system.satellites.iter().map(|satellite| &satellite.elements);
        Self::of_orbits(orbits, receiver, rule)
    }

    pub(super) fn of_orbits<'a>(
        orbits: impl Iterator<Item = &'a FiledElements> + Clone,
        receiver: &Receiver,
        rule: Precession,
    ) -> Self {
        let step = step_for(receiver, orbits.clone().map(perigee));
        let least_s = receiver.limits().least_steps() as f64 * seconds(step);
        let first = orbits.clone().next().copied().unwrap_or_default();
        if orbits.clone().all(|e| is_equatorial_ring(e) && e.axis_m == first.axis_m) {
            // One ring over the equator repeats after a turn over the ground.
            let (period, spacing) = Orbit::filed(&first).nodal_pass();
            let turn_s = period * 360.0 / (360.0 - spacing).abs();
            return Self { step, duration_s: turn_s.max(least_s), precession: 0.0, rule: None };
        }
        let revolutions = |e: &FiledElements| (180.0 * HITS / beam_deg(receiver, e)).ceil();
        let lengths = orbits.map(|e| (revolutions(e) * Orbit::filed(e).nodal_pass().0, *e));
        let (longest_s, slowest) =
            lengths.fold((0.0, first), |most, one| if one.0 > most.0 { one } else { most });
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
        // The factor makes up for the rounding of seconds.
        (self.duration_s * (1.0 + 1e-15) * SECOND as f64) as i64
    }

    /// The step for element sets. They decay over a whole run, so there is no plan for one.
    pub fn step_of_elements(sets: &[ElementSet], receiver: &Receiver) -> i64 {
        let perigee = |ElementSet { elements: e, .. }: &ElementSet| {
            let axis_m = 42_241_100.0 / cbrt(e.mean_motion * e.mean_motion);
            (axis_m * (1.0 - e.eccentricity), e.inclination_deg)
        };
        step_for(receiver, sets.iter().map(perigee))
    }

    /// The system on this run, or on one as long with another step.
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
