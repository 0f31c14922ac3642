//! The search for the rheology and cooling that best fit a mapped flow.
//!
//! It works in logarithms. The first quarter of the runs sample a wide box. Each later one is one of
//! the best so far, moved by part of the difference of two others, so the search narrows along
//! whatever valley the good ones lie in. The device has no part in any choice.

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

/// Rounds after the first.
const ROUNDS: u32 = 12;

/// The result of a search.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Calibration {
    /// How many runs it took.
    pub runs: u32,
    /// What they were drawn from.
    pub seed: u64,
    /// The fit of the scenario's own parameters.
    pub fit_before: Fit,
    /// The best fit, which is never worse.
    pub fit: Fit,
    /// The parameters that give it.
    pub parameters: Parameters,
    /// Those that ended at an edge of the search, where a better fit may lie beyond.
    pub at_edge: Vec<&'static str>,
}

type Field = fn(&mut Parameters) -> &mut f64;

/// A searched parameter, with its usual range; the cooling's is relative to the scenario's.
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
    /// A flow that came to a wide void may guide the search, but cannot be its result.
    usable: Result<()>,
}

/// A place in the box, from 0 to 1 along each range.
type Point = [f64; SEARCHED.len()];

struct Search {
    start: Parameters,
    ranges: [Range; SEARCHED.len()],
}

impl Search {
    fn around(mut start: Parameters) -> Self {
        let ranges = SEARCHED.map(|(name, field, low, high)| {
            let own = *field(&mut start);
            let unit = if name == "cooling_m2" { own } else { 1.0 };
            Range {
                low: own.min(low * unit).max(1e-6),
                high: own.max(high * unit).min(1e9),
                log_uniform: true,
            }
        });
        Self { start, ranges }
    }

    /// Lava must stiffen as it cools, so the cold values give way to the hot ones.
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
            let Range { low, high, .. } = self.ranges[i];
            ln(*SEARCHED[i].1(&mut parameters) / low) / ln(high / low)
        })
    }

    /// The next parameters to try, given the best so far.
    fn propose(&self, best: &[Parameters], draws: Draws) -> Parameters {
        if best.is_empty() {
            return self.parameters(std::array::from_fn(|i| draws.unit(i as u64)));
        }
        let pick = |share: f64| self.point(best[(share * best.len() as f64) as usize]);
        // The square favours the very best as a base.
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
    let mapped = scenario
        .mapped
        .as_ref()
        .ok_or_else(|| Error::input("give a mapped flow, with " + option("observed")))?;
    let clock_s = scenario.parameters.clock_s;
    let then = mapped.step(clock_s)?;
    if let Some(most) = scenario.max_steps {
        let eruption = Eruption::new(&scenario.vents, &scenario.terrain, clock_s)?;
        let cause = format!(
            "the scenario stops at step {most}, before the flow was mapped; raise or remove its \
             `nsteps`, or give the time of the mapping with "
        );
        require!(
            then.map_or(!eruption.goes_on_after(most), |then| then <= most),
            &*cause + option("observed_at")
        );
    }
    let limit = then.or(scenario.max_steps).map(Limit::Steps);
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
        let propose = |run| {
            if run == 0 {
                search.start
            } else {
                search.propose(&best, Draws::new(seed, u64::from(run)))
            }
        };
        let batch: Vec<Parameters> = numbers.map(propose).collect();

        let mut trials = BTreeMap::new();
        let courses = batch
            .iter()
            .map(|parameters| Course::new(scenario, parameters, &scenario.vents, limit));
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
    let is_inside =
        |i: usize, share: f64| share > 1e-9 && (share < 1.0 - 1e-9 || search.ranges[i].high == 1.0);
    let shares = search.point(parameters).into_iter().enumerate();
    let at_edge =
        shares.filter(|&(i, share)| !is_inside(i, share)).map(|(i, _)| SEARCHED[i].0).collect();
    Ok(Calibration { runs, seed, fit_before: fit_before.unwrap_or(fit), fit, parameters, at_edge })
}
