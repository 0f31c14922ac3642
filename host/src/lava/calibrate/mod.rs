//! Calibration: the search for the rheology and cooling that best fit a mapped flow.

mod search;

pub use search::{Calibration, calibrate};

use super::{Limit, Observation, Rules, Setting};
use crate::Result;
use crate::device::require;
use crate::files::{FilePath, Output, check_not_an_input};
use crate::raster::Grid;
use crate::study::{self, Context, Study};
use serde::{Deserialize, Serialize};

/// A search for the five parameters of rheology and cooling that best fit a mapped flow.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// The eruption, and the parameters to start from. Its `scenario` must be given.
    #[serde(flatten)]
    pub setting: Setting,
    /// The real flow.
    #[serde(flatten)]
    pub observation: Observation,
    /// How many flows the search runs. By default it is 2048.
    pub runs: Option<u32>,
    /// The seed of the search's random choices. By default it is 0.
    pub seed: Option<u64>,
    /// The `.toml` file for the scenario with the best parameters. It must be given.
    pub output: FilePath,
}

/// What a calibration found.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The best parameters, and the fit before and after.
    #[serde(flatten)]
    pub calibration: Calibration,
    /// The scenario's name.
    pub scenario: String,
    /// What a reader should know of the scenario.
    pub notes: Vec<String>,
    /// The cells that the flows ran on.
    #[serde(skip)]
    pub grid: Grid,
}

impl study::Report for Report {}

impl Study for Options {
    type Report = Report;

    fn run(&self, context: &dyn Context) -> Result<Report> {
        let (path, runs, seed) = (&*self.output, self.runs.unwrap_or(2048), self.seed.unwrap_or(0));
        let is_toml =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        require!(is_toml, "{}: the output must end in .toml", path.display());
        require!(self.setting.scenario.is_some(), "give the scenario to calibrate");
        let mut scenario = self.setting.open(Rules::Current)?;
        self.observation.apply(&mut scenario)?;
        check_not_an_input(path, scenario.inputs())?;
        let output = Output::create(path)?;
        // Whatever would keep the scenario from being written shows now, not after the search.
        scenario.to_toml(&scenario.parameters, path)?;

        let limit = scenario.mapped.as_ref().and_then(|mapped| mapped.at_ns).map(Limit::Until);
        let calibration = context
            .on_device(scenario.effort(limit)?.1 * f64::from(runs), |device| {
                calibrate(device, &scenario, runs, seed, context.progress(runs.into()))
            })?;
        let text = format!(
            "# Calibrated in {runs} runs from seed {seed}. Intersection over union: {}.\n{}",
            calibration.fit.intersection_over_union,
            scenario.to_toml(&calibration.parameters, path)?
        );
        output.finish_with(text.as_bytes())?;
        let (notes, grid) = (scenario.all_notes(), scenario.terrain.grid().clone());
        Ok(Report { calibration, scenario: scenario.name, notes, grid })
    }
}
