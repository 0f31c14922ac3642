//! Vents and their effusion rates: in seconds as users give them, and in the automaton's steps.

use super::{MAX_STEPS, MAX_VENTS, Terrain};
use crate::device::require;
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A cell from which lava erupts. The field names are also the keys in `state.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vent {
    /// The name by which messages refer to the vent.
    pub name: String,
    /// The index of the vent's cell, counted row by row from the north-west.
    pub cell: usize,
    /// When the vent opens, in seconds from the start of the run. From then on the model keeps its
    /// cell hot, even while it emits nothing.
    pub start_s: f64,
    /// Consecutive periods of effusion from `start_s` on. After the last the vent emits nothing.
    pub periods: Vec<Period>,
}

/// A time of steady effusion.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Period {
    /// When the period ends, in seconds from the start of the run.
    pub until_s: f64,
    /// The effusion rate, in m³/s.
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
        check().map_err(|error: Error| error.at(format!("vent {}", self.name)))
    }
}

/// The total volume that the vents emit, in m³, and the time at which the last of them stops.
pub(super) fn volume_and_end(vents: &[Vent]) -> (f64, f64) {
    let wet = vents.iter().flat_map(Vent::spans).filter(|&(_, _, rate)| rate > 0.0);
    wet.fold((0.0, 0.0), |(volume, end), (from, until, rate)| {
        (volume + rate * (until - from), until.max(end))
    })
}

fn summed_by_cell(amounts: impl Iterator<Item = (usize, f64)>) -> Vec<(usize, f64)> {
    let mut sums = BTreeMap::new();
    amounts.for_each(|(cell, amount)| *sums.entry(cell).or_insert(0.0) += amount);
    sums.into_iter().collect()
}

/// A change of one vent's rate.
#[derive(Clone, Copy, Debug)]
struct Change {
    /// The first step at the new rate.
    step: u32,
    /// The thickness that the vent adds to its cell in each step from then on.
    thickness_m: f64,
}

/// The vents' rates by step. Step n emits at the rate in force at its end, n × `clock_s` from the
/// start.
#[derive(Clone, Debug)]
pub(super) struct Eruption {
    /// Each vent's cell, and its changes of rate in order. The last change is to zero.
    vents: Vec<(usize, Vec<Change>)>,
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
            let mut changes: Vec<Change> = Vec::new();
            for (time, rate) in vent.spans().map(|(from, _, rate)| (from, rate)).chain([(end, 0.0)])
            {
                let step = ((time / clock_s).ceil() as u32).max(1);
                // Adding 0 turns a rate of −0 into 0.
                let thickness_m = rate / area * clock_s + 0.0;
                changes.pop_if(|last| last.step == step);
                if changes.last().is_none_or(|last| last.thickness_m != thickness_m) {
                    changes.push(Change { step, thickness_m });
                }
            }
            (vent.cell, changes)
        };
        Ok(Self { vents: vents.iter().map(changes).collect(), step_after: steps as u32 + 1 })
    }

    /// The cells that are open in a step, with the thickness that each adds.
    pub fn sources(&self, step: u32) -> Vec<(usize, f64)> {
        summed_by_cell(self.vents.iter().filter_map(|(cell, changes)| {
            let begun = &changes[..changes.partition_point(|change| change.step <= step)];
            Some((*cell, begun.last()?.thickness_m))
        }))
    }

    /// The cells of all the vents, with the thickness that each adds in a step at its highest rate.
    pub fn peaks(&self) -> Vec<(usize, f64)> {
        let peak = |changes: &[Change]| {
            changes.iter().map(|change| change.thickness_m).fold(0.0, f64::max)
        };
        summed_by_cell(self.vents.iter().map(|(cell, changes)| (*cell, peak(changes))))
    }

    /// The last step that has the same [`sources`](Self::sources) as `step`.
    pub fn steady_until(&self, step: u32) -> u32 {
        let next = self.vents.iter().filter_map(|(_, changes)| {
            changes.get(changes.partition_point(|change| change.step <= step))
        });
        next.map(|change| change.step - 1).min().unwrap_or(u32::MAX)
    }

    /// Each vent's cell, and the thickness that it has added by the end of a step.
    pub fn emitted(&self, step: u32) -> impl Iterator<Item = (usize, f64)> {
        self.vents.iter().map(move |(cell, changes)| {
            let part = |pair: &[Change]| {
                f64::from(pair[1].step.min(step + 1).saturating_sub(pair[0].step))
                    * pair[0].thickness_m
            };
            (*cell, changes.windows(2).map(part).fold(0.0, |sum, part| sum + part))
        })
    }

    /// Whether any lava comes after a step.
    pub fn goes_on_after(&self, step: u32) -> bool {
        let mut pairs = self.vents.iter().flat_map(|(_, changes)| changes.windows(2));
        pairs.any(|pair| pair[0].thickness_m > 0.0 && pair[1].step > step + 1)
    }

    /// The first step up to `last` in which two eruptions emit differently, and a cell where they
    /// do.
    pub fn first_difference(&self, other: &Self, last: u32) -> Option<(u32, usize)> {
        let mut step = 1;
        while step <= last {
            let [ours, theirs] = [self, other].map(|eruption| eruption.sources(step));
            let differs = |source @ (_, thickness_m): &&(usize, f64)| {
                *thickness_m > 0.0 && !(ours.contains(source) && theirs.contains(source))
            };
            if let Some(&(cell, _)) = ours.iter().chain(&theirs).find(differs) {
                return Some((step, cell));
            }
            step = self.steady_until(step).min(other.steady_until(step)).min(last) + 1;
        }
        None
    }
}
