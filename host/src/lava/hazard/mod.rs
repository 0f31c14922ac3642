//! Hazard maps: the probability that lava invades each cell, over an ensemble of eruptions.
//!
//! Each eruption, or *run*, draws the vent's position, the effusion rate and the duration as the
//! scenario's [`Hazard`] says.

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

/// What varies between the runs of an ensemble. Everything else is as in the scenario.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hazard {
    /// The cells where the first vent may open, each with its cumulative weight: the sum of its own
    /// and those before it. If there are none, the vents stay where the scenario has them.
    pub sites: Vec<(usize, f64)>,
    /// The mean effusion rate of all the vents together.
    pub rate_m3_s: Option<Range>,
    /// The eruption's duration: the time until the last vent stops.
    pub duration_s: Option<Range>,
}

/// A range of positive values to draw from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    /// The least value.
    pub low: f64,
    /// The greatest value.
    pub high: f64,
    /// Whether the logarithm is uniform, rather than the value.
    pub log_uniform: bool,
}

impl Range {
    /// The value at a quantile, `share`, from 0 to 1.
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
        let mut ranges = self.rate_m3_s.iter().chain(&self.duration_s);
        self.sites.len() > 1 || ranges.any(|range| range.low < range.high)
    }

    /// The vents of one run: those `given`, moved and scaled as drawn. If none is given, one vent
    /// with a steady rate.
    ///
    /// The first vent moves to the drawn cell, and the others keep their offsets from it.
    pub fn vents(&self, given: &[Vent], seed: u64, run: u64) -> Result<Vec<Vent>> {
        let draws = Draws::new(seed, run);
        let site = self.sites.last().map(|&(_, total)| {
            let index = self.sites.partition_point(|&(_, sum)| sum <= total * draws.unit(0));
            let (cell, _) = self.sites[index.min(self.sites.len() - 1)];
            cell
        });
        let rate = self.rate_m3_s.map(|range| range.at(draws.unit(1)));
        let duration = self.duration_s.map(|range| range.at(draws.unit(2)));
        if let ([], Some(cell), Some(rate_m3_s), Some(until_s)) = (given, site, rate, duration) {
            let periods = vec![Period { until_s, rate_m3_s }];
            return Ok(vec![Vent { name: "1".into(), cell, start_s: 0.0, periods }]);
        }

        let (volume, end) = volume_and_end(given);
        require!(
            volume > 0.0,
            "with no [[vent]] that gives lava, [hazard] needs a place, rate_m3_s and duration"
        );
        let faster = rate.map_or(1.0, |rate| rate * end / volume);
        let longer = duration.map_or(1.0, |duration| duration / end);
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

/// Whether all the vents are on the map and off its border, once the first is moved to the cell
/// `site`.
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

/// One run of an ensemble: what was drawn for it, and what its flow did.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Member {
    /// The run's number, counted from 0.
    pub run: u32,
    /// The map coordinates of its first vent.
    pub vent_m: [f64; 2],
    /// The mean effusion rate of all its vents together.
    pub rate_m3_s: f64,
    /// The time until its last vent stopped.
    pub duration_s: f64,
    /// How many steps were simulated.
    pub steps: u32,
    /// The area that lava invaded.
    pub area_m2: f64,
    /// The volume of lava that flowed over the map's border.
    pub lost_m3: f64,
}

/// The totals of an ensemble, as `summary.json` has them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HazardSummary {
    /// The scenario's name.
    pub scenario: String,
    /// How many runs there were.
    pub runs: u32,
    /// The seed of the random draws.
    pub seed: u64,
    /// How many runs lost lava over the map's border.
    pub runs_that_left_the_map: u32,
    /// The share of the runs that did so, from 0 to 1.
    pub share_that_left_the_map: f64,
    /// How many runs a limit stopped before their eruption had ended.
    pub runs_cut_short: u32,
    /// The area that any run invaded.
    pub area_m2: f64,
    /// The mean area that a run invaded.
    pub mean_area_m2: f64,
    /// The highest probability of any cell.
    pub max_probability: f64,
    /// The side of a cell.
    pub cell_m: f64,
    /// The model's parameters, which all the runs share.
    pub parameters: Parameters,
    /// The scenario's [notes](Scenario::all_notes), and any about the draws.
    pub notes: Vec<String>,
}

/// The result of an ensemble. Its grids hold a value for each cell.
#[derive(Clone, Debug)]
pub struct HazardMap {
    /// The share of the runs that invaded each cell.
    pub probability: Vec<f64>,
    /// The thickest lava, molten and solid, on each cell at the end of any run.
    pub max_thickness_m: Vec<f64>,
    /// The earliest time that any run invaded each cell; NaN if none did.
    pub earliest_arrival_s: Vec<f64>,
    /// The runs, in order of their numbers.
    pub members: Vec<Member>,
    /// The totals over all the runs.
    pub summary: HazardSummary,
}

impl Scenario {
    /// The scenario's [`hazard`](Self::hazard). It is an error if there is none, or if nothing in
    /// it varies.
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
