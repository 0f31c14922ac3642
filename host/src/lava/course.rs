//! The course of one run: how it is cut into legs, and when it stops.

use super::eruption::Eruption;
use super::{Flow, MAX_STEPS, Parameters, Rules, Scenario, Vent, capacity};
use crate::Result;
use crate::device::Leg;
use crate::device::require;
use crate::time::seconds;
use samebits_kernels::lava::{Cell, Lava, Rule, WEIGHT_PER_METRE};
use samebits_kernels::shapes::stencil::Weight;
use serde::{Deserialize, Serialize};

/// The stopping rule looks at the molten lava after each this many steps.
const CHECK_EVERY: u32 = 1000;
/// A flow has cooled when its molten thicknesses sum to no more than this many metres.
const COOLED_M: f64 = 1.0;
/// The most tiles times steps in a leg, about a second on a CPU core. Work can be stopped only
/// between legs.
const MOST_WORK: u32 = 1 << 22;

/// The most that a run may last, from the start of the eruption.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    /// So many steps.
    Steps(u32),
    /// The steps that end within so many nanoseconds.
    Until(i64),
}

impl Limit {
    /// In steps of a clock.
    pub fn steps(self, clock_s: f64) -> Result<u32> {
        let steps = match self {
            Self::Steps(steps) => f64::from(steps),
            // The grace keeps a time that is a whole number of steps from losing one.
            Self::Until(nanoseconds) => (seconds(nanoseconds) / clock_s + 1e-6).floor(),
        };
        require!(steps <= MAX_STEPS.into(), "that is {steps} steps, and the limit is {MAX_STEPS}");
        Ok(steps as u32)
    }
}

/// How far a run has come. The names are keys of state files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Progress {
    pub step: u32,
    /// Whether the flow had cooled at the last check, and whether it has now.
    cool_at_check: bool,
    cool: bool,
    /// Since the last lava, the last check at which the molten thickness had fallen, and to what.
    last_fall: Option<(u32, f64)>,
}

impl Progress {
    /// The model's rule, but that dry vents count neither in time nor in molten lava.
    pub fn has_ended(&self, eruption: &Eruption) -> bool {
        let first = eruption.step_after.max(CHECK_EVERY);
        let may_stop =
            self.step == first || (self.step > first && self.step.is_multiple_of(CHECK_EVERY));
        may_stop && self.cool_at_check && self.cool
    }
}

pub(super) struct Course {
    eruption: Eruption,
    rule: Rule,
    limit: u32,
    pub progress: Progress,
}

impl Course {
    /// On a scenario's terrain. The limit is the scenario's own unless one is given.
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

    /// The next steps with steady sources and no decision among them, up to `last` at most, for a
    /// slot that has touched so many tiles.
    pub fn next_leg(&self, slot: usize, tiles: u32, last: u32) -> Leg<Lava> {
        let (done, eruption) = (self.progress.step, &self.eruption);
        let check = (done + 1).next_multiple_of(CHECK_EVERY);
        let sources = eruption.sources(done + 1);
        let affordable = done + (MOST_WORK / (tiles + sources.len() as u32 + 1)).max(16);
        let ends =
            [last, affordable, self.limit, eruption.steady_until(done + 1), eruption.step_after];
        let end = ends.into_iter().filter(|&end| end > done).fold(check, u32::min);
        Leg { slot, steps: [done, end], rule: self.rule, sources }
    }

    pub fn finish_leg(&mut self, leg: &Leg<Lava>, weight: Weight) {
        let (progress, rule) = (&mut self.progress, &self.rule);
        let [molten_m, thickest_m] =
            [weight.total, weight.most].map(|part| part as f64 / WEIGHT_PER_METRE);
        (progress.step, progress.cool) = (leg.steps[1], molten_m <= COOLED_M);
        if leg.sources.iter().any(|source| source.1 > 0.0) {
            progress.last_fall = None;
        }
        if progress.step.is_multiple_of(CHECK_EVERY) {
            progress.last_fall.take_if(|(_, level_m)| molten_m < *level_m - COOLED_M);
            let (since, _) = *progress.last_fall.get_or_insert((progress.step, molten_m));
            // The model heats a dry vent, and so any pond that stirs through it, for ever. Lava that
            // outlasts the time in which the thickest would freeze is such a pond.
            let inverse_cube = |kelvins: f64| 1.0 / (kelvins * kelvins * kelvins);
            let steps_to_freeze =
                (inverse_cube(rule.freezing) - inverse_cube(rule.vent)) * thickest_m / rule.cooling;
            progress.cool |= f64::from(progress.step.saturating_sub(since)) > steps_to_freeze;
            progress.cool_at_check = progress.cool;
        }
    }
}
