//! `samebits lava`.

mod options;

use super::parts::PartOptions;
use super::{Common, Console, Role, lava_report};
use crate::Result;
use crate::device::require;
use crate::files::{Output, check_not_an_input};
use crate::lava::{self, HazardStudy, Kind, Limit, Rules, Run, Scenario, State};
use crate::parts::Divisible;
use crate::time::parse_duration;
use clap::ArgGroup;
use options::{Observed, Products, Setting};
use std::path::PathBuf;
use std::time::{Duration, Instant};

#[derive(clap::Subcommand)]
pub enum Lava {
    /// One flow
    Run(One),
    /// The probability of invasion, over an ensemble of eruptions
    Hazard(Hazard),
    /// Search for the rheology and cooling that best fit a mapped flow
    Calibrate(Calibrate),
}

#[derive(clap::Args)]
pub struct One {
    #[command(flatten)]
    setting: Setting,
    #[command(flatten)]
    products: Products,
    /// Go on from a folder of results; a SCENARIO may bring new future rates and vents
    #[arg(long, value_name = "DIR")]
    resume: Option<PathBuf>,
    /// Also write the results at this interval, such as 6h, each in a folder of its own
    #[arg(long, value_name = "TIME", value_parser = parse_duration, requires = "output")]
    snapshots: Option<i64>,
    #[command(flatten)]
    observed: Observed,
}

#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("results").args(["output", "plot"]).multiple(true),
    override_usage = "samebits lava hazard [SCENARIO] --runs N -o DIR [OPTIONS]"
)]
pub struct Hazard {
    #[command(flatten)]
    setting: Setting,
    /// How many eruptions to draw
    #[arg(long, value_name = "N")]
    runs: u32,
    /// What they are drawn from
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    products: Products,
    #[command(flatten)]
    parts: PartOptions,
}

#[derive(clap::Args)]
#[command(mut_arg("scenario", |scenario| scenario.required(true).help("A TOML scenario, or the .cfg of a SCIARA file set")))]
pub struct Calibrate {
    #[command(flatten)]
    setting: Setting,
    #[command(flatten)]
    observed: Observed,
    /// How many runs the search takes
    #[arg(long, value_name = "N", default_value_t = 2048)]
    runs: u32,
    /// What the search draws from
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The scenario with the best parameters
    #[arg(short, long, value_name = "FILE.toml")]
    output: PathBuf,
}

impl Lava {
    pub fn run(self, common: &Common) -> Result<()> {
        let console = Console::new(common, None)?;
        match self {
            Self::Run(one) => one.run(common, &console),
            Self::Hazard(hazard) => hazard.run(common, &console),
            Self::Calibrate(calibrate) => calibrate.run(common, &console),
        }
    }
}

impl One {
    fn run(self, common: &Common, console: &Console) -> Result<()> {
        let state = self.resume.as_deref().map(State::read).transpose()?;
        let stored_sea_level =
            state.as_ref().and_then(|state| state.scenario().terrain.sea_level_m());
        let mut scenario = match &state {
            Some(state) if self.setting.scenario.is_none() => {
                require!(
                    self.setting.sea_level.or(stored_sea_level) == stored_sea_level,
                    "the sea level is not that of the stored run"
                );
                state.scenario().clone()
            }
            _ => self.setting.open(stored_sea_level)?,
        };
        self.observed.apply(&mut scenario)?;
        require!(
            !scenario.vents.is_empty(),
            "the scenario has no [[vent]], so it serves only `lava hazard`"
        );
        let state = state.map(|state| state.revised(scenario.clone())).transpose()?;
        let scenario = state.as_ref().map_or(&scenario, State::scenario);
        let (limit, clock_s) = (self.products.limit(), scenario.parameters.clock_s);
        self.observed.check_within(limit.or(scenario.max_steps.map(Limit::Steps)), clock_s)?;
        let every =
            self.snapshots.map(|interval| Limit::Until(interval).steps(clock_s)).transpose()?;
        require!(every != Some(0), "--snapshots is shorter than a step, which is {clock_s} s");

        let (steps, core_seconds) = scenario.effort(limit)?;
        // One run takes one thread.
        let core_seconds = core_seconds * rayon::current_num_threads() as f64;
        let (flow, folder, plot) = common.on_device(console, core_seconds, |device| {
            let mut run = match &state {
                Some(state) => Run::resume(device, state, limit)?,
                None => Run::start(device, scenario, limit)?,
            };
            let (folder, plot) = self.products.create(scenario, Kind::Flow)?;
            let (mut progress, mut stepping, first) =
                (console.progress(steps.into()), Duration::ZERO, run.step());
            while !run.is_over() {
                let (next, start) = (
                    every.map_or(u32::MAX, |every| (run.step() + 1).next_multiple_of(every)),
                    Instant::now(),
                );
                run.advance_to(next, &mut progress)?;
                stepping += start.elapsed();
                if let Some(folder) = folder.as_ref().filter(|_| run.step() == next) {
                    folder.snapshot(next)?.write_flow(&run.flow()?)?;
                }
            }
            drop(progress);
            console.note(&format!(
                "stepping: {} steps in {:.3} s",
                run.step() - first,
                stepping.as_secs_f64()
            ));
            Ok((run.flow()?, folder, plot))
        })?;

        let plot = plot
            .map(|(format, output)| output.holding(&lava::plot_flow(scenario, &flow, format)?))
            .transpose()?;
        folder.iter().try_for_each(|folder| folder.write_flow(&flow))?;
        plot.map(Output::finish).transpose()?;
        console.callers_maps(scenario.terrain.grid(), flow.grids(scenario));
        lava_report::flow(console, scenario, &flow.summary(scenario)?)
    }
}

impl Hazard {
    /// The scenario, under version 1's rules if that is what its checkpoints were made with.
    fn scenario(&self, console: &Console) -> Result<Scenario> {
        let (current, stored) = (self.setting.open(None), self.parts.stored());
        let is_stored = |scenario: &Scenario| {
            let study = HazardStudy::new(scenario, self.runs, self.seed, self.products.limit());
            let identity = study.map(|study| study.identity().bytes()).ok();
            stored.iter().all(|checkpoint| Some(checkpoint.1) == identity)
        };
        if stored.is_empty() || current.as_ref().is_ok_and(is_stored) {
            return current;
        }
        let Setting { scenario: path, sea_level } = &self.setting;
        let old = Scenario::open(path.as_deref(), *sea_level, Rules::Version1);
        let Some(old) = old.ok().filter(is_stored) else { return current };
        console.warn(
            "the checkpoint holds runs under the rules of release 0.1.0, and the map keeps to them; \
             run it without the checkpoint for today's",
        );
        Ok(old)
    }

    fn run(self, common: &Common, console: &Console) -> Result<()> {
        let role = common.caller.as_ref().map(|caller| &caller.role);
        require!(
            self.products.output.is_some() || self.parts.part.is_some() || role.is_some(),
            "give a folder for the map, with --output DIR"
        );
        let scenario = match role {
            Some(Role::Worker(_, brief)) => Scenario::unpack(&brief.cargo)?,
            _ => self.scenario(console)?,
        };
        let study = HazardStudy::new(&scenario, self.runs, self.seed, self.products.limit())?;
        self.parts
            .checkpoint
            .iter()
            .try_for_each(|path| check_not_an_input(path, scenario.inputs()))?;
        let (folder, plot) = self.products.create(&scenario, Kind::Hazard)?;
        let (output, cargo) = (self.products.output.as_deref(), || scenario.pack());
        self.parts.run_with_cargo(
            (common, console),
            ("hazard", &study),
            output,
            &cargo,
            |journal| {
                let map = study.finish(journal)?;
                let plot = plot
                    .map(|(format, output)| {
                        output.holding(&lava::plot_hazard(&scenario, &map, format)?)
                    })
                    .transpose()?;
                folder.iter().try_for_each(|folder| folder.write_hazard(&map))?;
                plot.map(Output::finish).transpose()?;
                console.callers_maps(scenario.terrain.grid(), map.grids(&scenario));
                console.callers_table("runs").map(|target| map.write_runs(target)).transpose()?;
                lava_report::hazard(console, &scenario, &map.summary)
            },
        )
    }
}

impl Calibrate {
    fn run(self, common: &Common, console: &Console) -> Result<()> {
        let is_toml =
            self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        require!(is_toml, "{}: the output must end in .toml", self.output.display());
        let mut scenario = self.setting.open(None)?;
        self.observed.apply(&mut scenario)?;
        require!(
            !scenario.vents.is_empty(),
            "the scenario has no [[vent]], so it serves only `lava hazard`"
        );
        check_not_an_input(&self.output, scenario.inputs())?;
        let output = Output::create(&self.output)?;
        // What would keep it from being written shows now, not after the search.
        scenario.to_toml(&scenario.parameters, &self.output)?;

        let limit = scenario.mapped.as_ref().and_then(|mapped| mapped.at_ns).map(Limit::Until);
        let core_seconds = scenario.effort(limit)?.1 * f64::from(self.runs);
        let found = common.on_device(console, core_seconds, |device| {
            let progress = console.progress(self.runs.into());
            lava::calibrate(device, &scenario, self.runs, self.seed, progress)
        })?;
        let heading = format!(
            "# Calibrated in {} runs from seed {}. Intersection over union: {}.\n",
            found.runs, found.seed, found.fit.intersection_over_union
        );
        output.finish_with(
            (heading + &scenario.to_toml(&found.parameters, &self.output)?).as_bytes(),
        )?;
        lava_report::calibration(console, &scenario, &found)
    }
}
