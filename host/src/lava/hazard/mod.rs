//! Hazard maps: ensembles over the vent's position, the rate and the duration.

mod options;
mod records;
mod study;

pub use options::{Options, Report};
pub use study::HazardStudy;

use super::eruption::volume_and_end;
use super::{Limit, Parameters, Period, Rules, Scenario, Terrain, Vent};
use crate::device::require;
use crate::parts::{Journal, Part};
use crate::{Device, Error, Result};
use samebits_kernels::draws::Draws;
use samebits_kernels::math::{exp, ln};
use serde::{Deserialize, Serialize};

/// What varies between the runs of an ensemble. The rest is the scenario's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hazard {
    /// Cells where the first vent may open, each with the sum of the weights up to its own.
    pub sites: Vec<(usize, f64)>,
    /// The mean rate of all vents together.
    pub rate_m3_s: Option<Range>,
    /// The time until the last lava.
    pub duration_s: Option<Range>,
}

/// Positive values to draw from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    /// The least.
    pub low: f64,
    /// The greatest.
    pub high: f64,
    /// Whether the logarithm is uniform, rather than the value.
    pub log_uniform: bool,
}

impl Range {
    pub(super) fn at(self, share: f64) -> f64 {
        let Self { low, high, log_uniform } = self;
        let value = if log_uniform {
            low * exp(share * ln(high / low))
        } else {
            low + share * (high - low)
        };
        value.max(low).min(high)
    }
}

impl Hazard {
    fn varies(&self) -> bool {
        self.sites.len() > 1
            || [self.rate_m3_s, self.duration_s]
                .iter()
                .flatten()
                .any(|range| range.low < range.high)
    }

    /// The vents of one run: the scenario's, moved and scaled as drawn. With none, one steady vent.
    ///
    /// The first moves to the drawn cell, and the others keep their offsets from it.
    pub fn vents(&self, given: &[Vent], seed: u64, run: u64) -> Result<Vec<Vent>> {
        let draws = Draws::new(seed, run);
        let site = self.sites.last().map(|&(_, total)| {
            let index = self.sites.partition_point(|site| site.1 <= total * draws.unit(0));
            self.sites[index.min(self.sites.len() - 1)].0
        });
        let rate = self.rate_m3_s.map(|range| range.at(draws.unit(1)));
        let duration = self.duration_s.map(|range| range.at(draws.unit(2)));
        if let ([], Some(cell), Some(rate_m3_s), Some(until_s)) = (given, site, rate, duration) {
            return Ok(vec![Vent {
                name: "1".into(),
                cell,
                start_s: 0.0,
                periods: vec![Period { until_s, rate_m3_s }],
            }]);
        }

        let (volume, end) = volume_and_end(given);
        require!(
            volume > 0.0,
            "with no [[vent]] that gives lava, [hazard] needs a place, rate_m3_s and duration"
        );
        let (faster, longer) = (
            rate.map_or(1.0, |rate| rate * end / volume),
            duration.map_or(1.0, |duration| duration / end),
        );
        let scale = |period: &Period| Period {
            until_s: period.until_s * longer,
            rate_m3_s: period.rate_m3_s * faster,
        };
        let vent = |vent: &Vent| Vent {
            name: vent.name.clone(),
            cell: site.map_or(vent.cell, |site| (vent.cell + site).wrapping_sub(given[0].cell)),
            start_s: vent.start_s * longer,
            periods: vent.periods.iter().map(scale).collect(),
        };
        Ok(given.iter().map(vent).collect())
    }
}

/// Whether all of some vents are on the map and off its border, once the first is moved to a cell.
pub(super) fn has_room(terrain: &Terrain, vents: &[Vent], site: usize) -> bool {
    let (columns, rows) = (terrain.grid().columns, terrain.grid().rows);
    terrain.rules == Rules::Version1
        || vents.iter().all(|vent| {
            let moved = |along: &dyn Fn(usize) -> usize, count: usize| {
                (along(vent.cell) + along(site))
                    .checked_sub(along(vents[0].cell))
                    .filter(|&at| at < count)
            };
            let place =
                moved(&|cell| cell / columns, rows).zip(moved(&|cell| cell % columns, columns));
            place.is_some_and(|(row, column)| !terrain.is_border(row * columns + column))
        })
}

/// One run of an ensemble.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Member {
    /// Its number, from 0.
    pub run: u32,
    /// The map coordinates of its first vent.
    pub vent_m: [f64; 2],
    /// The mean rate.
    pub rate_m3_s: f64,
    /// The time until the last lava.
    pub duration_s: f64,
    /// The steps that it took.
    pub steps: u32,
    /// The area invaded.
    pub area_m2: f64,
    /// The volume lost over the border.
    pub lost_m3: f64,
}

/// What is reported of an ensemble. It is `summary.json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HazardSummary {
    /// The scenario's name.
    pub scenario: String,
    /// How many runs there were.
    pub runs: u32,
    /// What they were drawn from.
    pub seed: u64,
    /// Runs that lost lava over the border.
    pub runs_that_left_the_map: u32,
    /// Their share, from 0 to 1.
    pub share_that_left_the_map: f64,
    /// Runs that a limit stopped before their last lava.
    pub runs_cut_short: u32,
    /// The area that any run invaded.
    pub area_m2: f64,
    /// The area that the average run invaded.
    pub mean_area_m2: f64,
    /// The highest probability of any cell.
    pub max_probability: f64,
    /// The side of a cell.
    pub cell_m: f64,
    /// Those of every run.
    pub parameters: Parameters,
    /// What a reader should know of the scenario.
    pub notes: Vec<String>,
}

/// The result of an ensemble. Its grids hold a value for each cell.
#[derive(Clone, Debug)]
pub struct HazardMap {
    /// The share of runs that invaded it.
    pub probability: Vec<f64>,
    /// The most lava on it at the end of any run.
    pub max_thickness_m: Vec<f64>,
    /// The soonest that any run invaded it; NaN if none did.
    pub earliest_arrival_s: Vec<f64>,
    /// In order.
    pub members: Vec<Member>,
    /// The totals.
    pub summary: HazardSummary,
}

impl Scenario {
    /// What varies in a hazard map of it, or why there can be none.
    pub fn varying_hazard(&self) -> Result<&Hazard> {
        self.hazard.as_ref().filter(|hazard| hazard.varies()).ok_or_else(|| {
            let cure = "a TOML scenario's [hazard] table needs an area, a density, or a range of rates or durations";
            Error::input(format!("nothing varies, so every run would be the same: {cure}"))
        })
    }
}

impl HazardMap {
    /// Runs a [`HazardStudy`] in one go. `progress` is told the runs done.
    pub fn compute(
        device: &Device,
        scenario: &Scenario,
        runs: u32,
        seed: u64,
        limit: Option<Limit>,
        progress: impl FnMut(u64),
    ) -> Result<Self> {
        let study = HazardStudy::new(scenario, runs, seed, limit)?;
        let mut journal = Journal::new(&study);
        journal.run(device, Part::WHOLE, progress)?;
        study.finish(&journal)
    }
}
