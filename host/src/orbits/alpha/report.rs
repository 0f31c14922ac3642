//! The report of an alpha survey.

use super::{Least, StationSummary, Study, Within};
use crate::Result;
use crate::files::Columns;
use crate::orbits::{Fleet, Histogram, Keyed, SatelliteLabel, SceneReport, Site, Time};
use crate::study::{self, Data};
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
#[derive(Clone, Debug, Serialize)]
pub struct StationReport {
    /// The station.
    #[serde(flatten)]
    pub site: Site,
    /// Whether any of the arc is above its horizon. If not, no sighting has an alpha.
    pub sees_arc: bool,
    /// How many sightings it had.
    pub sightings: u64,
    /// The sighting of least alpha: the earliest such, then the one of the lowest satellite number.
    pub least: Option<LeastReport>,
    /// The statistics for each angle of [`within`](super::Options::within), in increasing order.
    pub within: Vec<Within>,
    /// The sightings by alpha.
    pub histogram: Histogram,
}

/// A station's sighting of least alpha. Positions are Earth-fixed.
#[derive(Clone, Debug, Serialize)]
pub struct LeastReport {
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
}

impl Report {
    pub(super) fn new(
        scene: SceneReport,
        study: &Study,
        summaries: Vec<StationSummary>,
        sightings: Option<Columns>,
    ) -> Self {
        let stations = study.sites().iter().zip(summaries).map(|(site, summary)| StationReport {
            site: site.clone(),
            sees_arc: summary.sees_arc,
            sightings: summary.sightings,
            least: summary.least.map(|least| LeastReport::new(study.fleet(), site, &least)),
            within: summary.within,
            histogram: Histogram { bin_width_deg: 1, counts: summary.histogram },
        });
        Self { scene, stations: stations.collect(), sightings }
    }
}

impl LeastReport {
    fn new(fleet: &Fleet, site: &Site, Least { satellite, instant, sighting }: &Least) -> Self {
        let (look, nearest) = (sighting.view.look, sighting.view.nearest);
        Self {
            alpha_deg: nearest.alpha_deg,
            signed_alpha_deg: nearest.signed_alpha_deg,
            satellite: fleet.label(satellite),
            time: fleet.keyed(["utc", "time_s"], fleet.time(*instant)),
            elevation_deg: look.elevation_deg,
            azimuth_deg: look.azimuth_deg,
            arc_lon_deg: nearest.arc_lon_deg,
            station_m: site.horizon.position.to_array(),
            satellite_m: sighting.position.to_array(),
            arc_point_m: nearest.arc_point.to_array(),
        }
    }
}

impl study::Report for Report {
    fn into_data(self) -> Result<Data> {
        Ok(Data::of_table("sightings", self.sightings))
    }
}
