//! One lava flow, from the start of its eruption or from a stored state.

mod stepping;

pub(super) use stepping::Ensemble;
pub use stepping::Run;

use super::{
    Flow, Kind, Limit, Observation, Outputs, Rules, Scenario, Setting, State, Stop, Summary,
};
use crate::Result;
use crate::device::{option, require};
use crate::files::{FilePath, Output};
use crate::study::{self, Context, Data, Study};
use crate::time::Span;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

/// One flow, which runs until it has cooled or is stopped.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// The terrain, the vents and the parameters.
    #[serde(flatten)]
    pub setting: Setting,
    /// When to stop at the latest.
    #[serde(flatten)]
    pub stop: Stop,
    /// The real flow to compare with.
    #[serde(flatten)]
    pub observation: Observation,
    /// A folder of results to go on from. A `scenario` may then bring new future rates and vents.
    pub resume: Option<FilePath>,
    /// Also write the results at this interval of simulated time, each in a folder within `output`.
    pub snapshots: Option<Span>,
    /// The files to write.
    #[serde(flatten)]
    pub outputs: Outputs,
}

/// A flow at the end of its run. It serialises as its summary.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Report {
    /// The totals, and the fit to a mapped flow.
    pub summary: Summary,
    /// The lava in each cell. [`Flow::grids`] gives it as maps.
    #[serde(skip)]
    pub flow: Flow,
    /// What the run started from.
    #[serde(skip)]
    pub scenario: Scenario,
}

impl study::Report for Report {
    fn into_data(self) -> Result<Data> {
        Ok(Data::default().with_maps(self.scenario.terrain.grid(), self.flow.grids(&self.scenario)))
    }
}

impl Study for Options {
    type Report = Report;

    fn run(&self, context: &dyn Context) -> Result<Report> {
        let state = self.resume.as_deref().map(State::read).transpose()?;
        let mut scenario = self.scenario(state.as_ref().map(State::scenario))?;
        self.observation.apply(&mut scenario)?;
        let state = state.map(|state| state.revised(scenario.clone())).transpose()?;
        if let Some(state) = &state {
            scenario.clone_from(state.scenario());
        }
        let (limit, clock_s) = (self.stop.limit()?, scenario.parameters.clock_s);
        self.check_fit_is_reached(limit.or(scenario.max_steps.map(Limit::Steps)), clock_s)?;
        let every = self.snapshot_steps(clock_s)?;

        let (steps, core_seconds) = scenario.effort(limit)?;
        // One flow takes one thread of the CPU, where the choice of device reckons with all.
        let core_seconds = core_seconds * rayon::current_num_threads() as f64;
        let (flow, folder, plot) = context.on_device(core_seconds, |device| {
            let mut run = match &state {
                Some(state) => Run::resume(device, state, limit)?,
                None => Run::start(device, &scenario, limit)?,
            };
            let (folder, plot) = self.outputs.create(&scenario, Kind::Flow)?;
            let mut progress = context.progress(steps.into());
            let (first, mut stepping) = (run.step(), Duration::ZERO);
            while !run.is_over() {
                let next = every.map_or(u32::MAX, |every| (run.step() + 1).next_multiple_of(every));
                let start = Instant::now();
                run.advance_to(next, &mut progress)?;
                stepping += start.elapsed();
                if let Some(folder) = folder.as_ref().filter(|_| run.step() == next) {
                    folder.snapshot(next)?.write_flow(&run.flow()?)?;
                }
            }
            drop(progress);
            let (steps, seconds) = (run.step() - first, stepping.as_secs_f64());
            context.note(format!("stepping: {steps} steps in {seconds:.3} s").into());
            Ok((run.flow()?, folder, plot))
        })?;

        let draw = |format| super::plot_flow(&scenario, &flow, format);
        let picture = plot.map(|plot| plot.draw(draw)).transpose()?;
        folder.into_iter().try_for_each(|folder| folder.write_flow(&flow))?;
        picture.map(Output::finish).transpose()?;
        let summary = flow.summary(&scenario)?;
        if let Some(hours) = summary.reached_border_s.map(|seconds| seconds / 3600.0) {
            let place = "the edge of the map, no-data or the sea";
            context.warn(
                format!("lava reached {place} after {hours:.1} h, and was lost there").into(),
            );
        }
        Ok(Report { summary, flow, scenario })
    }
}

impl Options {
    /// The scenario that is given or else, for a resumed run, the `stored` one. A resumed run keeps
    /// its sea, unless the options or the scenario name one.
    fn scenario(&self, stored: Option<&Scenario>) -> Result<Scenario> {
        let sea_level = stored.and_then(|stored| stored.terrain.sea_level_m());
        if let Some(stored) = stored.filter(|_| self.setting.scenario.is_none()) {
            let is_same = self.setting.sea_level.or(sea_level) == sea_level;
            require!(is_same, "the sea level is not that of the stored run");
            return Ok(stored.clone());
        }
        let scenario = self.setting.open(Rules::Current)?;
        if scenario.terrain.sea_level_m().is_some() || sea_level.is_none() {
            return Ok(scenario);
        }
        Setting { sea_level, ..self.setting.clone() }.open(Rules::Current)
    }

    /// Refuses to be asked for a fit at a time that the run will not come to.
    fn check_fit_is_reached(&self, limit: Option<Limit>, clock_s: f64) -> Result<()> {
        let Some((at, limit)) = self.observation.observed_at.zip(limit) else { return Ok(()) };
        let (then, last) = (Limit::Until(at.0).steps(clock_s)?, limit.steps(clock_s)?);
        let cause =
            format!("the flow was mapped at step {then}, but the run stops at step {last}; give ");
        require!(
            then <= last,
            &*cause + option("until") + " a time no earlier than " + option("observed_at")
        );
        Ok(())
    }

    /// The steps between snapshots, if there are any.
    fn snapshot_steps(&self, clock_s: f64) -> Result<Option<u32>> {
        let Some(Span(interval)) = self.snapshots else { return Ok(None) };
        require!(self.outputs.output.is_some(), option("snapshots") + " needs " + option("output"));
        let steps = Limit::Until(interval).steps(clock_s)?;
        let cause = format!(" is shorter than a step, which is {clock_s} s");
        require!(steps > 0, option("snapshots") + cause);
        Ok(Some(steps))
    }
}
