//! The report of a coverage study.

use super::{Coverage, CoverageTarget, Figures, Places, Serving, ServingRule};
use crate::Result;
use crate::files::TableTarget;
use crate::orbits::{Histogram, Keyed, SceneReport, Site};
use crate::study::{self, Data};
use serde::Serialize;

/// What a coverage study found.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The satellites, the times and the defaults that applied.
    #[serde(flatten)]
    pub scene: SceneReport,
    /// The least alpha of a usable satellite.
    pub exclusion_deg: f64,
    /// Which usable satellite served.
    pub serving: ServingRule,
    /// The seed, if that was a random one.
    pub seed: Option<u64>,
    /// The side of the world grid's cells; `None` for stations.
    pub grid_deg: Option<f64>,
    /// The means over all places, a grid's by area, and the longest outage anywhere.
    pub overall: Comparison,
    /// The results for each of the `stations`, or for each of a grid's `latitudes` from the north.
    #[serde(flatten)]
    pub bands: Keyed<Vec<BandReport>>,
    /// The results at every place.
    #[serde(skip)]
    pub coverage: Coverage,
}

/// How well a place is served with the exclusion zone, and how well it would be without.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Comparison {
    /// Satellites inside the zone are not usable.
    pub with_zone: Figures,
    /// Every satellite above the minimum elevation is usable.
    pub no_zone: Figures,
}

/// The results for one station, or for one latitude of a grid.
#[derive(Clone, Debug, Serialize)]
pub struct BandReport {
    /// Where it is.
    #[serde(flatten)]
    pub band: Band,
    /// The means over its places, and its longest outage anywhere.
    #[serde(flatten)]
    pub figures: Comparison,
    /// The instants by the alpha of the satellite that served.
    pub serving_alpha: Histogram,
}

/// One station, or one latitude of a grid.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Band {
    /// A station.
    Station(Box<Site>),
    /// A row of the grid.
    Latitude {
        /// The latitude of the centres of its cells.
        lat_deg: f64,
    },
}

impl Report {
    pub(super) fn new(scene: SceneReport, coverage: Coverage) -> Self {
        let (places, rules) = (coverage.places(), coverage.rules());
        let compare = |[with_zone, no_zone]: [Figures; 2]| Comparison { with_zone, no_zone };
        let bands = (0..places.bands()).map(|band| BandReport {
            band: match places {
                Places::Stations(sites) => Band::Station(sites[band].clone().into()),
                Places::World { .. } => Band::Latitude { lat_deg: places.latitude_of(band) },
            },
            figures: compare(coverage.of_band(band)),
            serving_alpha: Histogram {
                bin_width_deg: 1,
                counts: coverage.serving_alpha(band).into(),
            },
        });
        let (key, grid_deg) = match places {
            Places::Stations(_) => ("stations", None),
            Places::World { grid, .. } => ("latitudes", Some(grid.cell)),
        };
        Self {
            scene,
            exclusion_deg: rules.exclusion_deg,
            serving: rules.serving.into(),
            seed: if let Serving::Random { seed } = rules.serving { Some(seed) } else { None },
            grid_deg,
            overall: compare(coverage.overall()),
            bands: Keyed { key, value: bands.collect() },
            coverage,
        }
    }
}

impl study::Report for Report {
    fn into_data(self) -> Result<Data> {
        let coverage = self.coverage;
        let places = TableTarget::collect(|target| coverage.write(CoverageTarget::Table(target)))?;
        let distribution = TableTarget::collect(|target| coverage.write_distribution(target))?;
        let tables = vec![("places", places), ("distribution", distribution)];
        let data = Data { tables, ..Data::default() };
        Ok(match coverage.places() {
            Places::World { grid, .. } => data.with_maps(grid, coverage.grids()),
            Places::Stations(_) => data,
        })
    }
}
