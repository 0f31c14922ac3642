//! The groups of options that the lava commands share.

use crate::device::require;
use crate::files::{Output, PlotFormat, check_not_an_input};
use crate::lava::{Folder, Kind, Limit, Rules, Scenario};
use crate::raster::Format;
use crate::time::parse_duration;
use crate::{Error, Result};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Setting {
    /// A TOML scenario, or the .cfg of a SCIARA file set [default: a built-in volcano]
    #[arg(value_name = "SCENARIO")]
    pub scenario: Option<PathBuf>,
    /// Ground at or below this altitude is sea, which takes the lava that reaches it [without M: 0]
    #[arg(long, value_name = "M", num_args = 0..=1, default_missing_value = "0", allow_negative_numbers = true)]
    pub sea_level: Option<f64>,
}

#[derive(clap::Args)]
pub struct Observed {
    /// The real flow, as a grid or a GeoJSON outline [default: the scenario's]
    #[arg(long, value_name = "FILE")]
    observed: Option<PathBuf>,
    /// When it was mapped, such as 72h [default: at the end]
    #[arg(long, value_name = "TIME", value_parser = parse_duration, allow_hyphen_values = true)]
    observed_at: Option<i64>,
}

#[derive(clap::Args)]
pub struct Products {
    /// Stop after this step at the latest
    #[arg(long, value_name = "N", conflicts_with = "until")]
    steps: Option<u32>,
    /// Stop at this time from the start of the eruption at the latest, such as 48h
    #[arg(long, value_name = "TIME", value_parser = parse_duration, allow_hyphen_values = true)]
    until: Option<i64>,
    /// The folder for the grids and summary.json
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// The grids' format [default: the DEM's]
    #[arg(long, ignore_case = true, value_parser = crate::cli::one_of::<Format>(), requires = "output")]
    format: Option<Format>,
    /// Draw the result on a hillshade: FILE.png or FILE.svg
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

impl Setting {
    /// A resumed run keeps its sea, unless the option or the scenario names one.
    pub fn open(&self, stored_sea_level: Option<f64>) -> Result<Scenario> {
        let open = |sea_level| Scenario::open(self.scenario.as_deref(), sea_level, Rules::Current);
        let scenario = open(self.sea_level)?;
        let lacks_sea = scenario.terrain.sea_level_m().is_none() && stored_sea_level.is_some();
        if lacks_sea { open(stored_sea_level) } else { Ok(scenario) }
    }
}

impl Observed {
    pub fn apply(&self, scenario: &mut Scenario) -> Result<()> {
        // A scenario's time of mapping goes with its own mapped flow alone.
        let is_own = |path: &Path| {
            scenario
                .observed_file()
                .is_some_and(|own| own.canonicalize().ok() == path.canonicalize().ok())
        };
        if let Some(path) = self.observed.as_deref().filter(|path| !is_own(path)) {
            scenario.observe(path, None)?;
        }
        if let Some(at) = self.observed_at {
            let lacking = || Error::input("--observed-at needs --observed");
            Limit::Until(at).steps(scenario.parameters.clock_s)?;
            scenario.mapped.as_mut().ok_or_else(lacking)?.at_ns = Some(at);
        }
        Ok(())
    }

    /// Refuses to be asked for a fit at a time that the run will not come to.
    pub fn check_within(&self, limit: Option<Limit>, clock_s: f64) -> Result<()> {
        let Some((at, limit)) = self.observed_at.zip(limit) else { return Ok(()) };
        let (then, last) = (Limit::Until(at).steps(clock_s)?, limit.steps(clock_s)?);
        require!(
            then <= last,
            "the flow was mapped at step {then}, but the run stops at step {last}; give --until a \
             time no earlier than --observed-at"
        );
        Ok(())
    }
}

type Plot = Option<(PlotFormat, Output)>;

impl Products {
    pub fn limit(&self) -> Option<Limit> {
        self.steps.map(Limit::Steps).or(self.until.map(Limit::Until))
    }

    pub fn create<'a>(
        &self,
        scenario: &'a Scenario,
        kind: Kind,
    ) -> Result<(Option<Folder<'a>>, Plot)> {
        let format = self.plot.as_deref().map(PlotFormat::of).transpose()?;
        require!(
            self.output.as_ref().is_none_or(|path| path != Path::new("-")),
            "-o takes a folder here"
        );
        let folder = self
            .output
            .as_deref()
            .map(|path| Folder::create(path, scenario, self.format))
            .transpose()?;
        folder.iter().try_for_each(|folder| folder.check(kind))?;
        let plot = self.plot.as_deref().map(|path| {
            check_not_an_input(path, scenario.inputs()).and_then(|()| Output::create(path))
        });
        Ok((folder, format.zip(plot.transpose()?)))
    }
}
