//! The report of a search for in-line events.

use super::InlineEvent;
use crate::Result;
use crate::files::Columns;
use crate::orbits::{Fleet, Keyed, SatelliteLabel, SceneReport, Site, Time};
use crate::study::{self, Data};
use crate::time::seconds;
use serde::Serialize;

/// What a search for in-line events found.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The satellites, the times and the defaults that applied.
    #[serde(flatten)]
    pub scene: SceneReport,
    /// The zone's angle.
    pub within_deg: f64,
    /// The longitude of the one protected satellite; `None` if the whole arc was.
    pub gso_lon_deg: Option<f64>,
    /// The stations' results, in the order given.
    pub stations: Vec<StationReport>,
    /// The table of events, if [`rows`](super::Options::rows) asked for it.
    #[serde(skip)]
    pub events: Option<Columns>,
}

/// One station's events, in sum.
#[derive(Clone, Debug, Serialize)]
pub struct StationReport {
    /// The station.
    #[serde(flatten)]
    pub site: Site,
    /// False if the arc, or the protected satellite, is below the horizon. There are then no events.
    pub sees_target: bool,
    /// How many events there were.
    pub events: u64,
    /// How many of them were under way at the run's start or end.
    pub cut_short: u64,
    /// The sum of their durations.
    pub total_s: f64,
    /// The longest event; the earliest of equals.
    pub longest: Option<EventReport>,
    /// The event with the least angle; the earliest of equals.
    pub closest: Option<EventReport>,
}

/// One unbroken stay of a satellite inside a station's zone.
#[derive(Clone, Debug, Serialize)]
pub struct EventReport {
    /// Which satellite.
    #[serde(flatten)]
    pub satellite: SatelliteLabel,
    /// The first millisecond inside.
    #[serde(flatten)]
    pub start: Keyed<Time>,
    /// The millisecond of the least angle.
    #[serde(flatten)]
    pub peak: Keyed<Time>,
    /// The last millisecond inside.
    #[serde(flatten)]
    pub end: Keyed<Time>,
    /// The time inside, counting both the first millisecond and the last.
    #[serde(skip)]
    pub duration_s: f64,
    /// The least angle.
    pub min_alpha_deg: f64,
    /// The satellite's elevation at the peak.
    pub elevation_deg: f64,
    /// The longitude of the nearest point of the arc at the peak, or of the one protected satellite.
    pub arc_lon_deg: f64,
}

impl EventReport {
    pub(super) fn new(event: &InlineEvent, fleet: &Fleet) -> Self {
        let time = |keys, instant| fleet.keyed(keys, fleet.time(instant));
        let owner = &fleet.owners()[fleet.orbit_of(event.satellite).unwrap_or(0)];
        Self {
            satellite: owner.label(fleet.is_dated()),
            start: time(["start_utc", "start_s"], event.start),
            peak: time(["peak_utc", "peak_s"], event.peak),
            end: time(["end_utc", "end_s"], event.end),
            duration_s: seconds(event.duration()),
            min_alpha_deg: event.min_alpha_deg,
            elevation_deg: event.elevation_deg,
            arc_lon_deg: event.arc_lon_deg,
        }
    }
}

impl study::Report for Report {
    fn into_data(self) -> Result<Data> {
        Ok(Data::of_table("events", self.events))
    }
}
