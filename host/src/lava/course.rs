//! Schedules one run: how its steps are divided into launches, and when it stops.

use super::eruption::Eruption;
use super::{Flow, MAX_STEPS, Parameters, Rules, Scenario, Vent, capacity};
use crate::Result;
use crate::device::{Leg, require};
use crate::time::seconds;
use samebits_kernels::lava::{Cell, Lava, Rule, WEIGHT_PER_METRE};
use samebits_kernels::shapes::stencil::Weight;
use serde::{Deserialize, Serialize};

/// The number of steps between the stopping rule's checks of the molten lava.
const CHECK_EVERY: u32 = 1000;
/// A flow has cooled when its molten thicknesses sum to no more than this many metres.
const COOLED_M: f64 = 1.0;
/// The most tiles × steps in one launch, which is about a second on a CPU core. A run can be
/// interrupted only between launches.
const MAX_TILE_STEPS: u32 = 1 << 22;

/// The longest that a run may last, from the start of the eruption.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    /// A number of steps.
    Steps(u32),
    /// A time in nanoseconds. The run takes the steps that end within it.
    Until(i64),
}

impl Limit {
    /// Converts the limit to a number of steps of `clock_s` seconds each.
    pub fn steps(self, clock_s: f64) -> Result<u32> {
        let steps = match self {
            Self::Steps(steps) => f64::from(steps),
            // The 1e-6 keeps rounding from taking a step off a time that is a whole number of steps.
            Self::Until(nanoseconds) => (seconds(nanoseconds) / clock_s + 1e-6).floor(),
        };
        require!(steps <= MAX_STEPS.into(), "that is {steps} steps, and the limit is {MAX_STEPS}");
        Ok(steps as u32)
    }
}

/// How far a run has come. The field names are keys of state files, and must not change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Progress {
    pub step: u32,
    /// Whether the flow had cooled at the last check, and whether it has now.
    cool_at_check: bool,
    cool: bool,
    /// The step of the last check at which the summed molten thickness had fallen, and that thickness
    /// in metres. It is reset whenever a vent emits lava.
    last_fall: Option<(u32, f64)>,
}

impl Progress {
    /// The published model's stopping rule, except that a dry vent neither prolongs the eruption nor
    /// counts as molten lava.
    pub fn has_ended(&self, eruption: &Eruption) -> bool {
        let first = eruption.step_after.max(CHECK_EVERY);
        let may_stop =
            self.step == first || (self.step > first && self.step.is_multiple_of(CHECK_EVERY));
        may_stop && self.cool_at_check && self.cool
    }
}

/// One run's schedule and progress. Its cells are in a slot on the device.
pub(super) struct Course {
    eruption: Eruption,
    rule: Rule,
    limit: u32,
    pub progress: Progress,
}

impl Course {
    /// Schedules a run on a scenario's terrain. The limit is the scenario's own unless one is given.
    pub fn new(
        scenario: &Scenario,
        parameters: &Parameters,
        vents: &[Vent],
        limit: Option<Limit>,
    ) -> Result<Self> {
        let rule = parameters.rule(scenario.terrain.grid().cell)?;
        let limit = limit.unwrap_or(Limit::Steps(scenario.max_steps.unwrap_or(MAX_STEPS)));
        let eruption = Eruption::new(vents, &scenario.terrain, parameters.clock_s)?;
        let limit = limit.steps(parameters.clock_s)?;
        if scenario.terrain.rules == Rules::Current {
            capacity::check(&eruption, vents, scenario.terrain.grid(), parameters.clock_s, limit)?;
        }
        Ok(Self { eruption, rule, limit, progress: Progress::default() })
    }

    pub fn limit(&self) -> u32 {
        self.limit
    }

    pub fn is_over(&self) -> bool {
        self.progress.step >= self.limit || self.progress.has_ended(&self.eruption)
    }

    /// The flow at this step, given its changed cells.
    pub fn flow(&self, cells: Vec<(usize, Cell)>) -> Flow {
        Flow { progress: self.progress, cooled: self.progress.has_ended(&self.eruption), cells }
    }

    /// The steps for the next launch, in a slot that has touched `tiles` tiles. They end at the step
    /// `last`, or sooner at a change in a vent's rate, a check of the stopping rule or the work limit.
    pub fn next_launch(&self, slot: usize, tiles: u32, last: u32) -> Leg<Lava> {
        let (done, eruption) = (self.progress.step, &self.eruption);
        let check = (done + 1).next_multiple_of(CHECK_EVERY);
        let sources = eruption.sources(done + 1);
        let affordable = done + (MAX_TILE_STEPS / (tiles + sources.len() as u32 + 1)).max(16);
        let ends =
            [last, affordable, self.limit, eruption.steady_until(done + 1), eruption.step_after];
        let end = ends.into_iter().filter(|&end| end > done).fold(check, u32::min);
        Leg { slot, steps: [done, end], rule: self.rule, sources }
    }

    /// Records a launch's steps, and updates the stopping rule from the slot's weight after them.
    pub fn finish_launch(&mut self, leg: &Leg<Lava>, weight: Weight) {
        let (progress, rule) = (&mut self.progress, &self.rule);
        let [molten_m, thickest_m] =
            [weight.total, weight.most].map(|part| part as f64 / WEIGHT_PER_METRE);
        let [_, last_step] = leg.steps;
        (progress.step, progress.cool) = (last_step, molten_m <= COOLED_M);
        if leg.sources.iter().any(|&(_, amount)| amount > 0.0) {
            progress.last_fall = None;
        }
        if progress.step.is_multiple_of(CHECK_EVERY) {
            progress.last_fall.take_if(|(_, level_m)| molten_m < *level_m - COOLED_M);
            let (since, _) = *progress.last_fall.get_or_insert((progress.step, molten_m));
            // The model keeps a dry vent hot for ever, and with it any pond that circulates through it.
            // If the molten lava has not fallen in the time that its thickest cell takes to freeze, it is
            // such a pond, and counts as cooled.
            let inverse_cube = |kelvins: f64| 1.0 / (kelvins * kelvins * kelvins);
            let steps_to_freeze =
                (inverse_cube(rule.freezing) - inverse_cube(rule.vent)) * thickest_m / rule.cooling;
            progress.cool |= f64::from(progress.step.saturating_sub(since)) > steps_to_freeze;
            progress.cool_at_check = progress.cool;
        }
    }
}
