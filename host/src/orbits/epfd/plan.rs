//! The step and length of a run, by part D4 of S.1503, without its thinning or its coarse step.

use super::Receiver;
use crate::Result;
use crate::orbits::{ElementSet, FiledSystem, Fleet};
use crate::time::{SECOND, Times};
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
    /// The degrees a second added to every node's drift, to spread the tracks evenly.
    pub precession: f64,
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
    let seconds = crossings.map(|(width, rate)| width / rate / HITS).fold(1000.0, f64::min);
    (1000.0 * seconds).round().max(1.0) as i64 * (SECOND / 1000)
}

fn perigee(elements: &FiledElements) -> (f64, f64) {
    (elements.axis_m * (1.0 - elements.eccentricity), elements.inclination_deg)
}

/// The seconds in which an orbit's tracks cover the beam, and the precession that spaces them.
fn coverage_time(receiver: &Receiver, elements: &FiledElements) -> (f64, f64) {
    let (period, spacing) = Orbit::filed(elements).nodal_pass();
    let (radius_m, inclination) = perigee(elements);
    let tracks = (180.0 * HITS / crossing(receiver, radius_m, inclination).0).ceil();
    let even_spacing = 360.0 * (tracks * spacing / 360.0).floor() / tracks;
    (tracks * period, (even_spacing - spacing) / period)
}

impl Plan {
    /// The shortest step and the longest run that any of a system's orbits needs.
    pub fn of_filed(system: &FiledSystem, receiver: &Receiver) -> Self {
        let orbits = || system.satellites.iter().map(|satellite| &satellite.elements);
        let step = step_for(receiver, orbits().map(perigee));
        let first = orbits().next().copied().unwrap_or_default();
        let is_on_ring = |e: &FiledElements| {
            (e.inclination_deg, e.eccentricity, e.axis_m) == (0.0, 0.0, first.axis_m)
        };
        let (seconds, precession) = if orbits().all(is_on_ring) {
            // One ring over the equator repeats after a turn over the ground.
            let (period, spacing) = Orbit::filed(&first).nodal_pass();
            (period * 360.0 / (360.0 - spacing).abs(), 0.0)
        } else {
            let each = orbits().map(|elements| coverage_time(receiver, elements));
            each.fold((0.0, 0.0), |most, one| if one.0 > most.0 { one } else { most })
        };
        let least = receiver.limits().least_steps() as f64 * crate::time::seconds(step);
        Self { step, duration_s: seconds.max(least), precession }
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
        // The last step ends with the run. The factor makes up for the rounding of seconds.
        let duration =
            ((self.duration_s * (1.0 + 1e-15) * SECOND as f64) as i64).saturating_sub(step);
        Ok(Fleet::precessing(system, Times::new(0, duration.max(0), step)?, self.precession))
    }
}
