//! The groups of options that the lava studies share.

use super::{Folder, Kind, Limit, Rules, Scenario};
use crate::device::{option, require};
use crate::files::{FilePath, InputFile, PlotFormat, check_not_an_input};
use crate::raster::Format;
use crate::study::{PlotFile, check_not_both};
use crate::time::Span;
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The terrain, the vents and the model's parameters.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Setting {
    /// A TOML scenario, or the `.cfg` of a SCIARA file set. By default it is a built-in volcano.
    /// The paths in a scenario that is held in memory lead from the working folder.
    pub scenario: Option<InputFile>,
    /// Ground at or below this altitude, in metres, is sea, which takes the lava that reaches it.
    /// By default it is the scenario's.
    pub sea_level: Option<f64>,
}

impl Setting {
    /// Reads the scenario.
    pub(super) fn open(&self, rules: Rules) -> Result<Scenario> {
        Scenario::open(self.scenario.as_ref(), self.sea_level, rules)
    }
}

/// The real flow that a simulated one is compared with.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Observation {
    /// The mapped flow, as a grid or a GeoJSON outline. By default it is the scenario's.
    pub observed: Option<FilePath>,
    /// How long after the eruption's start it was mapped. By default that was at its end.
    pub observed_at: Option<Span>,
}

impl Observation {
    /// Puts the mapped flow in a scenario, which must have the vents of an eruption.
    pub(super) fn apply(&self, scenario: &mut Scenario) -> Result<()> {
        // A scenario's time of mapping goes with its own mapped flow alone.
        let own = scenario.observed_file().map(|own| own.canonicalize().ok());
        let is_other = |path: &&Path| own != Some(path.canonicalize().ok());
        if let Some(path) = self.observed.as_deref().filter(is_other) {
            scenario.observe(path, None)?;
        }
        if let Some(Span(at)) = self.observed_at {
            let lacking = || Error::input(option("observed_at") + " needs " + option("observed"));
            Limit::Until(at).steps(scenario.parameters.clock_s)?;
            scenario.mapped.as_mut().ok_or_else(lacking)?.at_ns = Some(at);
        }
        require!(
            !scenario.vents.is_empty(),
            "the scenario has no [[vent]], so it serves only for a hazard map"
        );
        Ok(())
    }
}

/// When a flow is stopped, if it has not cooled by then. By default it is as the scenario says.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Stop {
    /// The last step, counted from the start of the eruption.
    pub steps: Option<u32>,
    /// The last time, counted likewise. It cannot be given with `steps`.
    pub until: Option<Span>,
}

impl Stop {
    pub(super) fn limit(self) -> Result<Option<Limit>> {
        check_not_both(self.steps.is_some() && self.until.is_some(), ["steps", "until"])?;
        Ok(self.steps.map(Limit::Steps).or(self.until.map(|until| Limit::Until(until.0))))
    }
}

/// The files that a flow or a hazard map is written to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outputs {
    /// The folder for the grids and `summary.json`. They replace an earlier run's results there.
    pub output: Option<FilePath>,
    /// The grids' format. By default it is that of the scenario's elevation model.
    pub format: Option<Format>,
    /// A picture of the result on a hillshade: `.png` or `.svg`.
    pub plot: Option<FilePath>,
}

impl Outputs {
    /// Makes the folder and starts the picture, where they are asked for.
    pub(super) fn create<'a>(
        &self,
        scenario: &'a Scenario,
        kind: Kind,
    ) -> Result<(Option<Folder<'a>>, Option<PlotFile>)> {
        let (output, plot) = (self.output.as_deref(), self.plot.as_deref());
        // The picture may be in the folder, so it is started last, but its name is checked first.
        plot.map(PlotFormat::of).transpose()?;
        require!(output != Some("-".as_ref()), option("output") + " takes a folder here");
        require!(
            output.is_some() || self.format.is_none(),
            option("format") + " needs " + option("output")
        );
        let folder = output.map(|path| Folder::create(path, scenario, self.format)).transpose()?;
        folder.iter().try_for_each(|folder| folder.check(kind))?;
        plot.iter().try_for_each(|path| check_not_an_input(path, scenario.inputs()))?;
        Ok((folder, PlotFile::open(plot)?))
    }
}
