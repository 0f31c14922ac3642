//! The report of an alpha survey.

use crate::Result;
use crate::files::Columns;
use crate::orbits::{Histogram, Keyed, SatelliteLabel, SceneReport, Site, Time};
use crate::study::{self, Data};
use samebits_kernels::alpha::Sighting;
use serde::Serialize;

/// What an alpha survey found.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The satellites, the times and the defaults that applied.
    #[serde(flatten)]
    pub scene: SceneReport,
    /// The stations' results, in the order given.
    pub stations: Vec<StationReport>,
    /// The table of sightings, if [`rows`](super::Options::rows) asked for it.
    #[serde(skip)]
    pub sightings: Option<Columns>,
}

/// What one station saw.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StationReport {
    /// The station.
    #[serde(flatten)]
    pub site: Site,
    /// Whether any of the arc is above its horizon. If not, no sighting has an alpha.
    pub sees_arc: bool,
    /// How many sightings it had.
    pub sightings: u64,
    /// The sighting of least alpha: the earliest such, then the one of the lowest satellite number.
    pub least: Option<Least>,
    /// The statistics for each angle of [`within`](super::Options::within), in increasing order.
    pub within: Vec<Within>,
    /// The sightings by alpha.
    pub histogram: Histogram,
}

/// A station's sighting of least alpha. Positions are Earth-fixed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Least {
    /// The angle to the arc.
    pub alpha_deg: f64,
    /// The angle with the sign that ITU-R S.1503 gives it, which tells the sides of the arc apart.
    pub signed_alpha_deg: f64,
    /// Which satellite it was.
    #[serde(flatten)]
    pub satellite: SatelliteLabel,
    /// When it was seen: `utc` or `time_s`.
    #[serde(flatten)]
    pub time: Keyed<Time>,
    /// The satellite's elevation.
    pub elevation_deg: f64,
    /// The satellite's azimuth, east of north.
    pub azimuth_deg: f64,
    /// The longitude of the point of the arc that alpha is measured to.
    pub arc_lon_deg: f64,
    /// The station's position.
    pub station_m: [f64; 3],
    /// The satellite's position.
    pub satellite_m: [f64; 3],
    /// The position of the point of the arc that alpha is measured to.
    pub arc_point_m: [f64; 3],
    /// All that the kernel gives for the sighting, its range too.
    #[serde(skip)]
    pub sighting: Sighting,
}

/// The sightings with alpha under a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Within {
    /// The threshold.
    pub alpha_deg: f64,
    /// The instants with at least one such sighting.
    pub steps: u64,
    /// How many such sightings there were.
    pub sightings: u64,
    /// The share of instants with at least one such sighting, from 0 to 1.
    pub time_share: f64,
    /// How many there were at the average instant.
    pub mean_satellites: f64,
    /// Their share of all sightings; 0 if there were none.
    pub sighting_share: f64,
}

impl study::Report for Report {
    fn into_data(self) -> Result<Data> {
        Ok(Data::of_table("sightings", self.sightings))
    }
}
