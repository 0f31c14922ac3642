//! The options of a coverage study, and its run.

use super::{CoverageStudy, CoverageTarget, Places, Report, Rules, Serving, ServingRule};
use crate::Result;
use crate::device::{option, require};
use crate::files::{FilePath, Output, TableTarget};
use crate::orbits::scene::service_angles;
use crate::orbits::{Satellites, Stations};
use crate::study::{Checkpoints, Driver, LongStudy, PlotFile, check_outputs};
use serde::{Deserialize, Serialize};

/// A study of how much service is lost by keeping out of the exclusion zone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Which satellites, and when.
    #[serde(flatten)]
    pub satellites: Satellites,
    /// The places to be served. With none, they are the cells of a world grid.
    #[serde(flatten)]
    pub stations: Stations,
    /// The side of the world grid's cells, in degrees that divide 180. By default it is 1.
    pub grid: Option<f64>,
    /// The least alpha of a usable satellite, in degrees. By default it is the filed one.
    pub exclusion: Option<f64>,
    /// The least elevation of a usable satellite, in degrees. By default it is the filed one.
    pub min_elevation: Option<f64>,
    /// Which of the usable satellites serves a place. By default it is a random one.
    pub serving: Option<ServingRule>,
    /// The seed of the random choice. By default it is 1.
    pub seed: Option<u64>,
    /// Each place's figures: `.csv`, `.parquet`, `.tif` for a grid, or `-` for CSV on standard output.
    pub output: Option<FilePath>,
    /// A table of the distribution of the serving satellite's alpha: `.csv`, `.parquet` or `-`.
    pub distribution: Option<FilePath>,
    /// A picture of the maps, and of the figures by latitude: `.png` or `.svg`.
    pub plot: Option<FilePath>,
    /// Where the run keeps its progress.
    #[serde(flatten, skip_serializing)]
    pub checkpoints: Checkpoints,
}

impl LongStudy for Options {
    type Report = Report;
    const NAME: &str = "coverage";

    fn checkpoints(&self) -> &Checkpoints {
        &self.checkpoints
    }

    fn drive(&self, driver: &mut Driver) -> Result<Option<Report>> {
        let Self { satellites, stations, output, distribution, plot, checkpoints, .. } = self;
        let inputs = satellites.inputs().chain(stations.inputs()).chain(checkpoints.inputs());
        check_outputs(&[output, distribution, plot, &checkpoints.checkpoint], inputs)?;
        let (context, system) = (driver.context, satellites.system()?);
        let (filed, earth) = (system.as_ref(), stations.earth(system.as_ref()));
        let [exclusion_deg, min_elevation_deg] =
            service_angles(self.exclusion, self.min_elevation, filed)?;
        let serving = match self.serving {
            Some(ServingRule::Random) | None => Serving::Random { seed: self.seed.unwrap_or(1) },
            Some(ServingRule::Highest) => Serving::Highest,
        };
        let places = if stations.is_empty() {
            Places::grid(self.grid.unwrap_or(1.0), earth)?
        } else {
            require!(self.grid.is_none(), option("grid") + " cannot be used with stations");
            Places::Stations(stations.sites(earth, context)?)
        };
        let output = driver.output("output", output)?;
        let distribution = driver.output("distribution", distribution)?;
        let figures = output.map(|path| CoverageTarget::create(path, &places)).transpose()?;
        let alphas = distribution.map(TableTarget::create).transpose()?;
        let plot = PlotFile::open(driver.output("plot", plot)?)?;

        let fleet = satellites.fleet(filed, context)?;
        let rules = Rules { exclusion_deg, min_elevation_deg, serving };
        let study = CoverageStudy::new(&fleet, places, rules)?;
        driver.complete(self, &study, output.or(distribution), |journal, _| {
            let coverage = study.finish(journal)?;
            let files = [
                figures.map(|target| coverage.write(target)),
                alphas.map(|target| coverage.write_distribution(target)),
                plot.map(|plot| plot.draw(|format| coverage.plot(format))),
            ];
            Output::finish_all(files.into_iter().flatten().collect::<Result<_>>()?)?;
            Ok(Report::new(fleet.scene(system, earth, min_elevation_deg), coverage))
        })
    }
}
