//! The parts that the reports of all orbit studies share.

use super::{Absence, EarthModel, FiledSystem, Fleet, Satellite};
use crate::time::{Utc, seconds};
use serde::{Serialize, Serializer};
use std::fmt;

/// A value whose key in the JSON depends on the run, such as `norad_id` or `sat_id`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Keyed<T> {
    /// The key.
    pub key: &'static str,
    /// The value.
    pub value: T,
}

impl<T: Serialize> Serialize for Keyed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([(self.key, &self.value)])
    }
}

/// An instant of a run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Time {
    /// For element sets.
    Utc(Utc),
    /// For a filed system, which has no date: the seconds from its starting positions.
    Seconds(f64),
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Utc(utc) => utc.fmt(f),
            Self::Seconds(seconds) => write!(f, "{seconds} s"),
        }
    }
}

/// Which satellite a result is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SatelliteLabel {
    /// `norad_id`, the catalogue number; or `sat_id`, the place in a filed system from 1.
    #[serde(flatten)]
    pub id: Keyed<u32>,
    /// Empty if it has none.
    pub name: String,
}

impl Satellite {
    pub(super) fn label(&self, is_dated: bool) -> SatelliteLabel {
        let key = if is_dated { "norad_id" } else { "sat_id" };
        SatelliteLabel { id: Keyed { key, value: self.id }, name: self.name.clone() }
    }
}

impl fmt::Display for SatelliteLabel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(format!("{} {}", self.id.value, self.name).trim_end())
    }
}

/// Counts of alpha in equal bins from 0° to 180°.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Histogram {
    /// The width of each bin.
    pub bin_width_deg: u32,
    /// The count in each bin. The last includes 180°.
    pub counts: Vec<u64>,
}

/// The satellites and times of a run.
#[derive(Clone, Debug, Serialize)]
pub struct FleetReport {
    /// How many satellites there were.
    pub satellites: usize,
    /// The first instant; `None` for a filed system.
    pub start_utc: Option<Utc>,
    /// From the first instant to the last.
    pub duration_s: f64,
    /// Between instants.
    pub step_s: f64,
    /// How many instants there were.
    pub steps: u64,
    /// Each stretch of the run for which SGP4 had no position for a satellite.
    pub dropped: Vec<Absence>,
    /// How many satellites those stretches are of.
    #[serde(skip)]
    pub dropped_satellites: usize,
    /// The first and last instants.
    #[serde(skip)]
    pub span: [Time; 2],
}

/// The setting of a study of satellites as seen from the ground.
#[derive(Clone, Debug, Serialize)]
pub struct SceneReport {
    /// The satellites and times.
    #[serde(flatten)]
    pub fleet: FleetReport,
    /// The filed system; `None` for element sets.
    pub constellation: Option<FiledSystem>,
    /// The least elevation at which a satellite counted.
    pub min_elevation_deg: f64,
    /// The shape that the stations stood on.
    pub earth: EarthModel,
}

impl Fleet {
    pub(super) fn time(&self, instant: i64) -> Time {
        if self.is_dated() { Time::Utc(Utc(instant)) } else { Time::Seconds(seconds(instant)) }
    }

    /// A value under the first key for element sets, and under the second for a filed system.
    pub(super) fn keyed<T>(&self, [dated, filed]: [&'static str; 2], value: T) -> Keyed<T> {
        Keyed { key: if self.is_dated() { dated } else { filed }, value }
    }

    pub(super) fn report(&self) -> FleetReport {
        let times = self.times();
        FleetReport {
            satellites: self.satellite_count(),
            start_utc: self.is_dated().then_some(Utc(times.first())),
            duration_s: seconds(times.last() - times.first()),
            step_s: seconds(times.step()),
            steps: times.count(),
            dropped: self.absences.clone(),
            dropped_satellites: self.absent_count(),
            span: [times.first(), times.last()].map(|instant| self.time(instant)),
        }
    }

    pub(super) fn scene(
        &self,
        constellation: Option<FiledSystem>,
        earth: EarthModel,
        min_elevation_deg: f64,
    ) -> SceneReport {
        SceneReport { fleet: self.report(), constellation, min_elevation_deg, earth }
    }
}
