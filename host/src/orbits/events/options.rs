//! The options of a search for in-line events, and its run.

use super::{EventSearch, MILLISECOND, Report};
use crate::Result;
use crate::device::option;
use crate::files::FilePath;
use crate::orbits::scene::sighting_elevation;
use crate::orbits::{Satellites, Stations};
use crate::study::{Checkpoints, Driver, LongStudy, RowSink, check_outputs};
use crate::time::Span;
use serde::{Deserialize, Serialize};

/// A search for every time that a satellite is inside a station's exclusion zone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Which satellites, and when. Its `step` has no effect, since every millisecond is searched.
    #[serde(flatten)]
    pub satellites: Satellites,
    /// Where they are seen from.
    #[serde(flatten)]
    pub stations: Stations,
    /// The zone is where alpha is under this, in degrees. It must be given.
    pub within: f64,
    /// Measure the angle to the one geostationary satellite at this longitude east, not to the arc.
    pub gso_lon: Option<f64>,
    /// The least elevation of a satellite in an event, in degrees. By default it is the filed one,
    /// or else 0.
    pub min_elevation: Option<f64>,
    /// A table with a row for each event: `.csv`, `.parquet`, or `-` for CSV on standard output.
    pub output: Option<FilePath>,
    /// With no `output`, keep that table in the report.
    pub rows: bool,
    /// Where the run keeps its progress.
    #[serde(flatten, skip_serializing)]
    pub checkpoints: Checkpoints,
}

impl LongStudy for Options {
    type Report = Report;
    const NAME: &str = "events";

    fn checkpoints(&self) -> &Checkpoints {
        &self.checkpoints
    }

    fn drive(&self, driver: &mut Driver) -> Result<Option<Report>> {
        let Self { satellites, stations, checkpoints, .. } = self;
        let (context, output) = (driver.context, driver.output("output", &self.output)?);
        let inputs = satellites.inputs().chain(stations.inputs()).chain(checkpoints.inputs());
        check_outputs(&[&self.output, &checkpoints.checkpoint], inputs)?;
        let mut table = RowSink::open(output, self.rows)?;
        let system = satellites.system()?;
        let earth = stations.earth(system.as_ref());
        let sites = stations.sites(earth, context)?;
        if satellites.step.is_some() {
            context.note(option("step") + " has no effect: every millisecond is searched");
        }

        let satellites = Satellites { step: Some(Span(MILLISECOND)), ..satellites.clone() };
        let fleet = satellites.fleet(system.as_ref(), context)?;
        let min_elevation_deg = sighting_elevation(self.min_elevation, system.as_ref());
        let search =
            EventSearch::new(&fleet, &sites, min_elevation_deg, self.within, self.gso_lon)?;
        driver.complete(self, &search, output, |journal, _| {
            Ok(Report {
                scene: fleet.scene(system, earth, min_elevation_deg),
                within_deg: self.within,
                gso_lon_deg: self.gso_lon,
                stations: search.finish(journal, table.target()?)?,
                events: table.into_table(),
            })
        })
    }
}
