//! The search for the rheology and cooling that best fit a mapped flow.
//!
//! It is a form of differential evolution, on the parameters' logarithms. The first quarter of the
//! runs sample a wide box at random. Each later run takes one of the best so far, and moves it by
//! part of the difference of two others, so the search narrows along whatever valley the good fits
//! lie in. No choice depends on the device.

use crate::device::{option, require};
use crate::lava::course::Course;
use crate::lava::eruption::Eruption;
use crate::lava::run::Ensemble;
use crate::lava::{Fit, Limit, MAX_RUNS, Parameters, Range, Scenario};
use crate::{Device, Error, Result};
use samebits_kernels::draws::Draws;
use samebits_kernels::math::ln;
use serde::Serialize;
use std::collections::BTreeMap;

/// How many rounds of refinement share the runs that follow the first quarter.
const ROUNDS: u32 = 12;

/// The parameters that best fit a mapped flow, and how they were found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Calibration {
    /// How many flows were simulated.
    pub runs: u32,
    /// The seed of the search's random draws.
    pub seed: u64,
    /// The fit of the scenario's own parameters.
    pub fit_before: Fit,
    /// The best fit found, which is never worse than `fit_before`.
    pub fit: Fit,
    /// The parameters that give the best fit.
    pub parameters: Parameters,
    /// The names of the parameters that ended at an edge of their range, beyond which a better fit
    /// may lie.
    pub at_edge: Vec<&'static str>,
}

type Field = fn(&mut Parameters) -> &mut f64;

/// Each searched parameter's name, field, and least and greatest usual values. Those of
/// `cooling_m2` are multiples of the scenario's own value.
const SEARCHED: [(&str, Field, f64, f64); 5] = [
    ("relaxation_cold", |p| &mut p.relaxation_cold, 0.005, 1.0),
    ("relaxation_hot", |p| &mut p.relaxation_hot, 0.05, 1.0),
    ("critical_thickness_cold_m", |p| &mut p.critical_thickness_cold_m, 1.0, 300.0),
    ("critical_thickness_hot_m", |p| &mut p.critical_thickness_hot_m, 0.05, 10.0),
    ("cooling_m2", |p| &mut p.cooling_m2, 0.2, 20.0),
];

struct Trial {
    parameters: Parameters,
    fit: Fit,
    /// An error if the flow reached a wide void in the elevation model. Such a trial may guide the
    /// search, but cannot be its result.
    usable: Result<()>,
}

/// A point in the box of the search, from 0 to 1 along the logarithm of each range.
type Point = [f64; SEARCHED.len()];

struct Search {
    start: Parameters,
    ranges: [Range; SEARCHED.len()],
}

impl Search {
    /// A search of the usual ranges, widened where needed to include the scenario's own values.
    fn around(mut start: Parameters) -> Self {
        let ranges = SEARCHED.map(|(name, field, low, high)| {
            let own = *field(&mut start);
            let unit = if name == "cooling_m2" { own } else { 1.0 };
            let (low, high) = (own.min(low * unit).max(1e-6), own.max(high * unit).min(1e9));
            Range { low, high, log_uniform: true }
        });
        Self { start, ranges }
    }

    /// The parameters at a point. Lava must stiffen as it cools, so each cold value is limited by
    /// its hot one.
    fn parameters(&self, point: Point) -> Parameters {
        let mut p = self.start;
        for ((_, field, ..), (range, share)) in SEARCHED.iter().zip(self.ranges.iter().zip(point)) {
            *field(&mut p) = range.at(share);
        }
        p.relaxation_cold = p.relaxation_cold.min(p.relaxation_hot);
        p.critical_thickness_cold_m = p.critical_thickness_cold_m.max(p.critical_thickness_hot_m);
        p
    }

    fn point(&self, mut parameters: Parameters) -> Point {
        std::array::from_fn(|i| {
            let (Range { low, high, .. }, (_, field, ..)) = (self.ranges[i], SEARCHED[i]);
            ln(*field(&mut parameters) / low) / ln(high / low)
        })
    }

    /// The next parameters to try, given the best so far.
    fn propose(&self, best: &[Parameters], draws: Draws) -> Parameters {
        if best.is_empty() {
            return self.parameters(std::array::from_fn(|i| draws.unit(i as u64)));
        }
        let pick = |share: f64| self.point(best[(share * best.len() as f64) as usize]);
        // Draws 0 to 4 are one for each parameter. Squaring draw 5 favours the very best as a base.
        let (base, to, from) =
            (pick(draws.unit(5) * draws.unit(5)), pick(draws.unit(6)), pick(draws.unit(7)));
        let stride = 0.2 + 0.6 * draws.unit(8);
        let jitter = |i: usize| 0.01 * (draws.unit(i as u64) - 0.5);
        self.parameters(std::array::from_fn(|i| base[i] + stride * (to[i] - from[i]) + jitter(i)))
    }
}

/// Searches for the best fit to the scenario's mapped flow. `progress` is told the runs done.
pub fn calibrate(
    device: &Device,
    scenario: &Scenario,
    runs: u32,
    seed: u64,
    mut progress: impl FnMut(u64),
) -> Result<Calibration> {
    require!((16..=MAX_RUNS).contains(&runs), "a calibration takes from 16 to {MAX_RUNS} runs");
    let unmapped = || Error::input("give a mapped flow, with " + option("observed"));
    let mapped = scenario.mapped.as_ref().ok_or_else(unmapped)?;
    let clock_s = scenario.parameters.clock_s;
    let mapped_step = mapped.step(clock_s)?;
    if let Some(most) = scenario.max_steps {
        let eruption = Eruption::new(&scenario.vents, &scenario.terrain, clock_s)?;
        let cause = format!(
            "the scenario stops at step {most}, before the flow was mapped; raise or remove its \
             `nsteps`, or give the time of the mapping with "
        );
        require!(
            mapped_step.map_or(!eruption.goes_on_after(most), |step| step <= most),
            &*cause + option("observed_at")
        );
    }
    let limit = mapped_step.or(scenario.max_steps).map(Limit::Steps);
    require!(
        limit != Some(Limit::Steps(0)),
        "the flow was mapped before the end of the first step"
    );

    let search = Search::around(scenario.parameters);
    let round = (runs * 3 / 4).div_ceil(ROUNDS);
    let mut ensemble = Ensemble::new(device, scenario, (runs / 4).max(round) as usize)?;
    let mut tried: Vec<Trial> = Vec::new();
    let (mut fit_before, mut done) = (None, 0);
    while tried.len() < runs as usize {
        let first = tried.len() as u32;
        let best: Vec<_> =
            tried.iter().take((round as usize / 4).max(4)).map(|trial| trial.parameters).collect();
        let numbers = first..runs.min(first + if first == 0 { runs / 4 } else { round });
        let propose = |run| match run {
            0 => search.start,
            _ => search.propose(&best, Draws::new(seed, u64::from(run))),
        };
        let batch: Vec<Parameters> = numbers.map(propose).collect();

        let mut trials = BTreeMap::new();
        let courses = batch.iter().map(|p| Course::new(scenario, p, &scenario.vents, limit));
        ensemble.run(courses, |index, flow| {
            let usable = scenario.terrain.voids.check_unreached(&flow, scenario.terrain.grid());
            let fit = flow.fit(mapped, clock_s)?;
            trials.insert(index, Trial { parameters: batch[index], fit, usable });
            done += 1;
            progress(done);
            Ok(())
        })?;
        tried.extend(trials.into_values());
        fit_before.get_or_insert(tried[0].fit);
        // The sort is stable, so the earlier of two equal fits stays ahead.
        tried.sort_by(|a, b| {
            b.fit.intersection_over_union.total_cmp(&a.fit.intersection_over_union)
        });
    }

    let Trial { parameters, fit, usable } = tried.swap_remove(0);
    usable?;
    // A relaxation rate cannot exceed 1, so no better fit lies beyond that edge.
    let is_inside =
        |share: f64, range: Range| share > 1e-9 && (share < 1.0 - 1e-9 || range.high == 1.0);
    let each = SEARCHED.iter().zip(search.point(parameters).into_iter().zip(search.ranges));
    let outside = each.filter(|&(_, (share, range))| !is_inside(share, range));
    let at_edge = outside.map(|(&(name, ..), _)| name).collect();
    Ok(Calibration { runs, seed, fit_before: fit_before.unwrap_or(fit), fit, parameters, at_edge })
}
