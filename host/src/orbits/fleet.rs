//! Satellites prepared for one run: which element set is used when, and when a satellite drops out.

use super::elements::Histories;
use super::{ElementSet, FiledSystem, SatelliteLabel};
use crate::files::{Column, Value, count_of};
use crate::parts::Identity;
use crate::time::{DAY, Times, Utc, seconds};
use crate::{Device, Result};
use rayon::prelude::*;
use samebits_kernels::alpha::Window;
use samebits_kernels::geometry::ElevationMask;
use samebits_kernels::orbit::{DeepSpace, Fault, FiledElements, Orbit};
use serde::{Serialize, Serializer};

/// Element sets are trusted for this long on either side of their epoch.
const TRUSTED_AGE: i64 = 14 * DAY;
const MILLISECOND: i64 = 1_000_000;

/// The number and name of one satellite in a [`Fleet`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Satellite {
    /// Its NORAD catalogue number or, in a filed system, its position counted from 1.
    pub id: u32,
    /// A number that no other satellite of the fleet has. It is `id` unless some satellites of the
    /// fleet share a number, and then it is the satellite's position counted from 1.
    pub key: u32,
    /// Its name, which may be empty. If both number and name are shared, it ends in `#1`, `#2` and
    /// so on.
    pub name: String,
}

/// A time during the run in which SGP4, the model that propagates element sets, has no meaningful
/// position for a satellite.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Absence {
    /// The satellite that is absent.
    #[serde(flatten)]
    pub satellite: SatelliteLabel,
    /// How SGP4 failed.
    #[serde(serialize_with = "in_lower_case")]
    pub cause: Fault,
    /// The instant that it drops out, perhaps before the run. `None` if it is absent from before
    /// the start.
    pub from_utc: Option<Utc>,
    /// The last instant of the absence. `None` if it lasts to the end of the run.
    pub until_utc: Option<Utc>,
}

fn in_lower_case<S: Serializer>(fault: &Fault, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&format!("{fault:?}").to_lowercase())
}

/// A filed satellite's elements, and the artificial precession that a run adds to them.
#[derive(Clone, Copy)]
pub(super) struct FiledOrbit {
    pub elements: FiledElements,
    /// Degrees a second, added to the eastward drift of the ascending node.
    pub precession: f64,
}

/// The orbits of some satellites over the instants of one run, in order of satellite.
///
/// A tracked satellite has an orbit for each of its element sets that the run uses. At any instant
/// at most one of them is live.
pub struct Fleet {
    times: Times,
    dated: bool,
    orbits: Vec<Orbit>,
    deep: Vec<DeepSpace>,
    /// Empty for element sets.
    filed: Vec<FiledOrbit>,
    /// The satellite of each orbit.
    owners: Vec<Satellite>,
    /// The times for which SGP4 fails, in order of satellite.
    pub(super) absences: Vec<Absence>,
    /// For each tracked satellite, the furthest that the run gets from the epoch in use.
    ages: Vec<i64>,
    /// Warnings of catalogue numbers that are shared, and of sets that others replace.
    warnings: Vec<String>,
    /// A digest of the times and of the elements in use.
    identity: Identity,
}

impl Fleet {
    fn empty(times: Times, dated: bool) -> Self {
        let (orbits, deep, filed, owners, absences, ages, warnings) = Default::default();
        let identity = Identity::new("fleet").with(&[times.first(), times.step(), times.last()]);
        Self { times, dated, orbits, deep, filed, owners, absences, ages, warnings, identity }
    }

    /// The satellites of a filed system. At instant 0 they are where the filing puts them.
    pub fn of_filed(system: &FiledSystem, times: Times) -> Self {
        Self::precessing(system, times, |_| 0.0)
    }

    /// A filed system with an artificial precession. `precession_of` gives the degrees a second to
    /// add to the drift of an orbit's ascending node.
    pub(super) fn precessing(
        system: &FiledSystem,
        times: Times,
        precession_of: impl Fn(&FiledElements) -> f64,
    ) -> Self {
        let mut fleet = Self::empty(times, false);
        for (id, satellite) in (1..).zip(&system.satellites) {
            let (e, precession) = (&satellite.elements, precession_of(&satellite.elements));
            fleet.filed.push(FiledOrbit { elements: *e, precession });
            let angles = [e.inclination_deg, e.node_deg, e.perigee_deg, e.anomaly_deg];
            fleet.identity =
                fleet.identity.with(&[e.axis_m, e.eccentricity, precession]).with(&angles);
            let mut orbit = Orbit::filed(e);
            orbit.precess(precession);
            orbit.confine(&[], times.first(), times.last());
            fleet.orbits.push(orbit);
            fleet.owners.push(Satellite { id, key: id, name: satellite.name.clone() });
        }
        fleet
    }

    /// Tracked satellites, from their element sets.
    ///
    /// Each instant uses the satellite's set of nearest epoch, and the later one at a tie. Of
    /// several sets with one epoch, the last given is used. A set is used only up to the first time
    /// that SGP4 fails on it, which a report lists as an [`Absence`].
    ///
    /// Sets with one catalogue number are of one satellite, unless their orbits disagree, or they
    /// have different names and a placeholder such as 99999 for a number.
    pub fn of_elements(sets: &[ElementSet], times: Times) -> Self {
        Self::of_elements_unless(sets, times, &|| false)
    }

    /// Like [`of_elements`](Self::of_elements), but fails once the device is
    /// [stopped](Device::stopped_by). Far from the epochs, the search for SGP4's failures can take
    /// minutes.
    pub fn of_elements_for(device: &Device, sets: &[ElementSet], times: Times) -> Result<Self> {
        let fleet = Self::of_elements_unless(sets, times, &|| device.check_interrupt().is_err());
        device.check_interrupt().map(|()| fleet)
    }

    /// If `is_stopped` turns true, the search for failures ends early, and the fleet must be
    /// dropped.
    fn of_elements_unless(
        sets: &[ElementSet],
        times: Times,
        is_stopped: &(dyn Fn() -> bool + Sync),
    ) -> Self {
        let histories = Histories::of(sets);
        let mut fleet = Self::empty(times, true);
        fleet.warnings = histories.warnings();
        let mut turns = Vec::new();
        for (history, satellite) in histories.each.iter().zip(histories.satellites()) {
            if satellite.key != satellite.id {
                fleet.identity = fleet.identity.with(&[i64::from(satellite.key)]);
            }
            let mut age = 0;
            for turn @ Turn { set, first, last } in turns_of(history, times) {
                let (orbit, deep) = Orbit::sgp4(&set.elements, fleet.deep.len());
                fleet.deep.extend(deep);
                fleet.orbits.push(orbit);
                fleet.owners.push(satellite.clone());
                let (e, epoch) = (&set.elements, set.elements.epoch);
                fleet.identity = (fleet.identity.with(&[set.norad_id.into(), epoch]))
                    .with(&[e.mean_motion, e.eccentricity, e.bstar])
                    .with(&[e.inclination_deg, e.node_deg, e.perigee_deg, e.anomaly_deg]);
                turns.push(turn);
                age = age.max(last - epoch).max(epoch - first);
            }
            fleet.ages.push(age);
        }

        let each = fleet.orbits.par_iter_mut().zip(&fleet.owners).zip(turns);
        let absences = each.flat_map_iter(|((orbit, owner), turn)| {
            confine(orbit, &fleet.deep, owner, turn, times, is_stopped)
        });
        fleet.absences = absences.collect();
        fleet
    }

    /// The instants of the run.
    pub fn times(&self) -> Times {
        self.times
    }

    /// Whether instants are UTC and satellites have catalogue numbers.
    pub fn is_dated(&self) -> bool {
        self.dated
    }

    /// How many different satellites there are.
    pub fn satellite_count(&self) -> usize {
        if self.dated { self.ages.len() } else { self.filed.len() }
    }

    /// The orbits, as the kernels take them.
    pub fn orbits(&self) -> &[Orbit] {
        &self.orbits
    }

    /// The deep-space terms of SGP4 that the orbits of long period refer to.
    pub fn deep_space(&self) -> &[DeepSpace] {
        &self.deep
    }

    /// A filed system's orbits. Empty for element sets.
    pub(super) fn filed(&self) -> &[FiledOrbit] {
        &self.filed
    }

    /// The satellite that each of the [`orbits`](Self::orbits) belongs to.
    pub fn owners(&self) -> &[Satellite] {
        &self.owners
    }

    /// The index of one of the orbits of the satellite with that [`key`](Satellite::key).
    pub fn orbit_of(&self, key: u32) -> Option<usize> {
        self.owners.binary_search_by_key(&key, |owner| owner.key).ok()
    }

    /// How many satellites are missing for some of the run.
    pub(super) fn absent_count(&self) -> usize {
        self.absences.chunk_by(|a, b| a.satellite == b.satellite).count()
    }

    /// What a user should know before trusting the positions: numbers that satellites share, sets
    /// that others replace, epochs over 14 days from the run, and satellites for which SGP4 fails.
    pub fn warnings(&self) -> Vec<String> {
        let (mut warnings, all) = (self.warnings.clone(), self.satellite_count());
        let stale = self.ages.iter().filter(|&&age| age > TRUSTED_AGE).count();
        if let Some(&oldest) = self.ages.iter().max().filter(|_| stale > 0) {
            let days = oldest as f64 / DAY as f64;
            warnings.push(format!(
                "the run is more than 14 days from the epoch for {stale} of {all} satellites (up to \
                 {days:.1} days), so their positions are unreliable"
            ));
        }
        if let absent @ 1.. = self.absent_count() {
            let satellites = count_of(absent as u64, "satellite");
            warnings.push(format!("SGP4 fails for {satellites}; the summary says when"));
        }
        warnings
    }

    /// The identity of a study of this fleet, before its own settings are added.
    pub(super) fn identity(&self, study: &str) -> Identity {
        self.identity.clone().with(study.as_bytes())
    }

    /// The kernels' parameters for a launch that starts at `first_step`.
    pub(super) fn window(&self, first_step: u64, min_elevation_deg: f64) -> Window {
        let mask = ElevationMask::new(min_elevation_deg);
        Window { start: self.times.at(first_step), step: self.times.step(), mask }
    }

    /// Roughly how many seconds one CPU core takes to find alpha for every satellite in view of
    /// some stations. The weights are empirical, in units of 2 ns for each instant. No result
    /// depends on them.
    pub(super) fn sighting_seconds(&self, stations: usize, min_elevation_deg: f64) -> f64 {
        let (orbits, deep) = (self.orbits.len() as f64, self.deep.len() as f64);
        let stations = stations as f64;
        // Satellites out of view are ruled out many steps at a time, which fails at steps of a minute.
        let coarse = (self.times.step() as f64 / 60e9).min(1.0);
        // The share of the satellites that are above the minimum elevation.
        let share =
            if min_elevation_deg < 0.0 { 0.5 } else { 0.04 / (1.0 + min_elevation_deg / 5.0) };
        let effort = orbits * (0.6 + 8.0 * coarse + stations * (12.0 * share + 2.0 * coarse))
            + deep * (100.0 + 5.0 * stations);
        2e-9 * effort * self.times.count() as f64
    }

    /// A row of a table about the orbit with that index.
    pub(super) fn row<T>(&self, instant: i64, orbit: u32, value: T) -> Row<T> {
        Row { instant, orbit, id: self.owners[orbit as usize].id, value }
    }

    /// The table column for a row's instant: `utc`, or `time_s` for a filed system.
    pub(super) fn time_column<T>(&self) -> Column<Row<T>> {
        match self.dated {
            true => Column("utc", Value::Utc(self.times.decimals(), |row| row.instant)),
            false => Column("time_s", Value::Float(|row| seconds(row.instant))),
        }
    }

    /// The table columns for a row's satellite: its number and its name.
    pub(super) fn satellite_columns<T>(&self) -> [Column<Row<T>>; 2] {
        let names = self.owners.iter().map(|owner| owner.name.clone()).collect();
        let id = if self.dated { "norad_id" } else { "sat_id" };
        [
            Column(id, Value::Integer(|row| row.id.into())),
            Column("name", Value::Label(names, |row| row.orbit as usize)),
        ]
    }
}

/// A row of a table about one satellite at one instant.
#[derive(Clone, Copy)]
pub(super) struct Row<T> {
    instant: i64,
    orbit: u32,
    id: u32,
    /// What the table says of it.
    pub value: T,
}

/// The instants, from `first` to `last` inclusive, for which one element set is the nearest in epoch.
#[derive(Clone, Copy)]
struct Turn<'a> {
    set: &'a ElementSet,
    first: i64,
    last: i64,
}

/// The turns of one satellite's sets, which are in order of epoch.
fn turns_of<'a>(history: &[&'a ElementSet], times: Times) -> Vec<Turn<'a>> {
    let mut sets = history.to_vec();
    sets.dedup_by_key(|set| set.elements.epoch);
    let handover = |next: usize| sets[next - 1].elements.epoch.midpoint(sets[next].elements.epoch);
    let turn = |i: usize| {
        let first = if i == 0 { times.first() } else { handover(i).max(times.first()) };
        let is_last = i + 1 == sets.len();
        let last = if is_last { times.last() } else { (handover(i + 1) - 1).min(times.last()) };
        (first <= last).then_some(Turn { set: sets[i], first, last })
    };
    (0..sets.len()).filter_map(turn).collect()
}

/// Makes an orbit live only in its turn, and only between the failures of SGP4 that are nearest to
/// its epoch on each side. Returns the absences that those failures cause.
fn confine(
    orbit: &mut Orbit,
    deep: &[DeepSpace],
    owner: &Satellite,
    Turn { set, first, last }: Turn,
    times: Times,
    is_stopped: &dyn Fn() -> bool,
) -> Vec<Absence> {
    let epoch = set.elements.epoch;
    let failure_before = |until| orbit.first_failure_unless(deep, until, is_stopped);
    let ahead = (last >= epoch).then(|| failure_before(last)).flatten();
    let behind = (first < epoch).then(|| failure_before(first)).flatten();
    let live_first = behind.map_or(first, |failure| failure.instant + MILLISECOND);
    let live_last = ahead.map_or(last, |failure| failure.instant - MILLISECOND);
    orbit.confine(deep, live_first.max(first), live_last.min(last));

    let absence = |cause, from: Option<i64>, until: i64| Absence {
        satellite: owner.label(true),
        cause,
        from_utc: from.map(Utc),
        until_utc: (until < times.last()).then_some(Utc(until)),
    };
    let since = (first > times.first()).then_some(first);
    match (behind, ahead) {
        (Some(behind), Some(ahead)) if behind == ahead => vec![absence(ahead.fault, since, last)],
        _ => {
            let early =
                behind.map(|failure| absence(failure.fault, since, failure.instant.min(last)));
            let late =
                ahead.map(|failure| absence(failure.fault, since.max(Some(failure.instant)), last));
            early.into_iter().chain(late).collect()
        }
    }
}
