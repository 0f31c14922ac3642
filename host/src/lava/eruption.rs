//! Vents and their rates, in seconds and then in steps.

use super::{MAX_STEPS, MAX_VENTS, Terrain};
use crate::device::require;
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A cell from which lava comes. The names are keys of state files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vent {
    /// What it is called.
    pub name: String,
    /// Counted by rows from the north-west.
    pub cell: usize,
    /// When it opens. From then on the model keeps it hot, also when it is dry.
    pub start_s: f64,
    /// One after another from the start. After the last it is dry.
    pub periods: Vec<Period>,
}

/// A time of steady effusion.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Period {
    /// When it ends, from the start of the run.
    pub until_s: f64,
    /// The effusion rate.
    pub rate_m3_s: f64,
}

impl Vent {
    /// Each period's start, end and rate.
    pub(super) fn spans(&self) -> impl Iterator<Item = (f64, f64, f64)> {
        let starts =
            [self.start_s].into_iter().chain(self.periods.iter().map(|period| period.until_s));
        starts.zip(&self.periods).map(|(from, period)| (from, period.until_s, period.rate_m3_s))
    }

    pub(super) fn check(&self, terrain: &Terrain) -> Result<()> {
        let check = || {
            terrain.check_vent(self.cell)?;
            for (from, until, rate) in self.spans() {
                require!(rate >= 0.0, "the rate {rate} m³/s is negative");
                require!(rate <= 1e7, "the rate {rate} m³/s is over the limit of 10^7");
                require!(0.0 <= from && from < until, "a rate lasts for no time");
            }
            Ok(())
        };
        check().map_err(|error| Error::input(format!("vent {}: {error}", self.name)))
    }
}

/// The volume of some vents, and when the last of it comes.
pub(super) fn volume_and_end(vents: &[Vent]) -> (f64, f64) {
    let wet = vents.iter().flat_map(Vent::spans).filter(|span| span.2 > 0.0);
    wet.fold((0.0, 0.0), |(volume, end), (from, until, rate)| {
        (volume + rate * (until - from), until.max(end))
    })
}

fn summed_by_cell(amounts: impl Iterator<Item = (usize, f64)>) -> Vec<(usize, f64)> {
    let mut sums = BTreeMap::new();
    amounts.for_each(|(cell, amount)| *sums.entry(cell).or_insert(0.0) += amount);
    sums.into_iter().collect()
}

/// The vents in steps. Step n emits at the rate in force at its end, n clocks from the start.
#[derive(Clone, Debug)]
pub(super) struct Eruption {
    /// Each vent's cell, and its changes: a step, and the thickness added in each from then on.
    vents: Vec<(usize, Vec<(u32, f64)>)>,
    /// The first step that ends after the last lava.
    pub step_after: u32,
}

impl Eruption {
    pub fn new(vents: &[Vent], terrain: &Terrain, clock_s: f64) -> Result<Self> {
        require!(vents.len() <= MAX_VENTS, "over the limit of {MAX_VENTS} vents");
        vents.iter().try_for_each(|vent| vent.check(terrain))?;
        let steps = volume_and_end(vents).1 / clock_s;
        require!(
            steps < MAX_STEPS.into(),
            "the eruption lasts {steps:.0} steps, and the limit is {MAX_STEPS}"
        );

        let area = terrain.grid().cell * terrain.grid().cell;
        let changes = |vent: &Vent| {
            let end = vent.periods.last().map_or(vent.start_s, |period| period.until_s);
            let mut changes: Vec<(u32, f64)> = Vec::new();
            for (time, rate) in vent.spans().map(|span| (span.0, span.2)).chain([(end, 0.0)]) {
                let (step, amount) =
                    (((time / clock_s).ceil() as u32).max(1), rate / area * clock_s + 0.0);
                changes.pop_if(|last| last.0 == step);
                if changes.last().is_none_or(|last| last.1 != amount) {
                    changes.push((step, amount));
                }
            }
            (vent.cell, changes)
        };
        Ok(Self { vents: vents.iter().map(changes).collect(), step_after: steps as u32 + 1 })
    }

    /// The cells that are open in a step, with the thickness that each adds.
    pub fn sources(&self, step: u32) -> Vec<(usize, f64)> {
        summed_by_cell(self.vents.iter().filter_map(|(cell, changes)| {
            let begun = &changes[..changes.partition_point(|change| change.0 <= step)];
            Some((*cell, begun.last()?.1))
        }))
    }

    /// The same, with every vent at its highest rate.
    pub fn peaks(&self) -> Vec<(usize, f64)> {
        let peak =
            |changes: &[(u32, f64)]| changes.iter().map(|change| change.1).fold(0.0, f64::max);
        summed_by_cell(self.vents.iter().map(|(cell, changes)| (*cell, peak(changes))))
    }

    /// The last step whose sources are those of this one.
    pub fn steady_until(&self, step: u32) -> u32 {
        let next = |changes: &[(u32, f64)]| {
            changes
                .get(changes.partition_point(|change| change.0 <= step))
                .map(|change| change.0 - 1)
        };
        self.vents.iter().filter_map(|(_, changes)| next(changes)).min().unwrap_or(u32::MAX)
    }

    /// Each vent's cell, and the thickness that it has added by the end of a step.
    pub fn emitted(&self, step: u32) -> impl Iterator<Item = (usize, f64)> {
        self.vents.iter().map(move |(cell, changes)| {
            let part = |pair: &[(u32, f64)]| {
                f64::from(pair[1].0.min(step + 1).saturating_sub(pair[0].0)) * pair[0].1
            };
            (*cell, changes.windows(2).map(part).fold(0.0, |sum, part| sum + part))
        })
    }

    /// Whether any lava comes after a step.
    pub fn goes_on_after(&self, step: u32) -> bool {
        let mut pairs = self.vents.iter().flat_map(|(_, changes)| changes.windows(2));
        pairs.any(|pair| pair[0].1 > 0.0 && pair[1].0 > step + 1)
    }

    /// The first step up to `last`, and a cell, at which the two emit differently.
    pub fn first_difference(&self, other: &Self, last: u32) -> Option<(u32, usize)> {
        let mut step = 1;
        while step <= last {
            let [ours, theirs] = [self, other].map(|eruption| eruption.sources(step));
            let is_lone = |source: &&(usize, f64)| {
                source.1 > 0.0 && !(ours.contains(source) && theirs.contains(source))
            };
            if let Some(source) = ours.iter().chain(&theirs).find(is_lone) {
                return Some((step, source.0));
            }
            step = self.steady_until(step).min(other.steady_until(step)).min(last) + 1;
        }
        None
    }
}
