//! An ensemble as a [`Divisible`] study, whose steps are its runs.

use super::records::{self, InvadedCell, Invasion, Recorder};
use super::{Hazard, HazardMap, HazardSummary, Member, has_room};
use crate::device::require;
use crate::lava::course::Course;
use crate::lava::eruption::volume_and_end;
use crate::lava::run::Ensemble;
use crate::lava::{Limit, MAX_RUNS, Rules, Scenario, Vent};
use crate::parts::{Divisible, Identity, Journal, Recipient};
use crate::{Device, Error, Result};
use samebits_kernels::shapes::stencil::Fields;
use std::cell::RefCell;
use std::ops::Range;

/// The runs of a hazard map, drawn and checked. Each depends only on the seed and its own number.
pub struct HazardStudy<'a> {
    scenario: &'a Scenario,
    hazard: &'a Hazard,
    seed: u64,
    limit: Option<Limit>,
    /// What is drawn for each run.
    members: Vec<Member>,
    /// The step at which every flow is stopped, if there is one.
    max_steps: Option<u32>,
    /// Roughly what one run takes on one CPU core.
    core_seconds: f64,
}

impl<'a> HazardStudy<'a> {
    /// Draws every run, so that an impossible one is refused at once.
    pub fn new(scenario: &'a Scenario, runs: u32, seed: u64, limit: Option<Limit>) -> Result<Self> {
        require!((1..=MAX_RUNS).contains(&runs), "a hazard map takes from 1 to {MAX_RUNS} runs");
        let steps = limit.map(|limit| limit.steps(scenario.parameters.clock_s)).transpose()?;
        let hazard = scenario.varying_hazard()?;
        let (_, core_seconds) = scenario.effort(limit)?;
        let max_steps = steps.or(scenario.max_steps);
        let mut study =
            Self { scenario, hazard, seed, limit, members: Vec::new(), max_steps, core_seconds };
        let member = |run: u32| {
            let (vents, _) = study.draw(run.into())?;
            let (volume, duration_s) = volume_and_end(&vents);
            let vent_m = scenario.terrain.grid().centre(vents[0].cell);
            let rate_m3_s = volume / duration_s;
            Ok(Member { run, vent_m, rate_m3_s, duration_s, ..Member::default() })
        };
        study.members = (0..runs).map(member).collect::<Result<_>>()?;
        Ok(study)
    }

    fn draw(&self, run: u64) -> Result<(Vec<Vent>, Course)> {
        let mut vents = self.hazard.vents(&self.scenario.vents, self.seed, run)?;
        if self.scenario.terrain.rules == Rules::Version1 && !self.hazard.sites.is_empty() {
            let site = vents[0].cell;
            vents.iter_mut().for_each(|vent| vent.cell = site);
        }
        require!(
            has_room(&self.scenario.terrain, &self.scenario.vents, vents[0].cell),
            "run {run} would have a vent off the map or on its border"
        );
        let course = Course::new(self.scenario, &self.scenario.parameters, &vents, self.limit)
            .map_err(|error| Error::input(format!("run {run}: {error}")))?;
        Ok((vents, course))
    }

    /// Reads the hazard map from the journal of all the runs.
    pub fn finish(&self, journal: &Journal) -> Result<HazardMap> {
        let (scenario, grid) = (self.scenario, self.scenario.terrain.grid());
        let (mut members, mut invasion) = (self.members.clone(), Invasion::new(grid.len()));
        journal.replay(self, |runs, words| {
            let record = records::split(words, runs.end - runs.start);
            let (totals, cells) = record.expect("a journal takes only sound records");
            for (member, totals) in members[runs.start as usize..].iter_mut().zip(totals) {
                (member.steps, member.area_m2, member.lost_m3) =
                    (totals.steps as u32, totals.area_m2, totals.lost_m3);
            }
            cells.iter().for_each(|cell| invasion.add(cell));
            Ok(())
        })?;

        let Invasion { counts, max_thickness_m, earliest_arrival_s } = invasion;
        let runs = members.len() as u32;
        let invaded = counts.iter().filter(|&&count| count > 0).count();
        let probability: Vec<f64> =
            counts.iter().map(|&count| f64::from(count) / f64::from(runs)).collect();
        let count = |passes: &dyn Fn(&Member) -> bool| {
            members.iter().filter(|member| passes(member)).count() as u32
        };
        let left = count(&|member| member.lost_m3 > 0.0);
        let left_out = Some(scenario.origin.sites_left_out).filter(|&cells| cells > 0).map(|cells| {
            format!("{cells} cells of the place are never drawn, as another vent would be off the map or on its border.")
        });
        let summary = HazardSummary {
            scenario: scenario.name.clone(),
            runs,
            seed: self.seed,
            runs_that_left_the_map: left,
            share_that_left_the_map: f64::from(left) / f64::from(runs),
            runs_cut_short: count(&|member| {
                (f64::from(member.steps) + 1.0) * scenario.parameters.clock_s < member.duration_s
            }),
            area_m2: grid.cell * grid.cell * invaded as f64,
            mean_area_m2: members.iter().map(|member| member.area_m2).sum::<f64>()
                / f64::from(runs),
            max_probability: probability.iter().copied().fold(0.0, f64::max),
            cell_m: grid.cell,
            parameters: scenario.parameters,
            notes: scenario.all_notes().into_iter().chain(left_out).collect(),
        };
        Ok(HazardMap { probability, max_thickness_m, earliest_arrival_s, members, summary })
    }
}

impl Divisible for HazardStudy<'_> {
    fn identity(&self) -> Identity {
        let Scenario { terrain, parameters: p, vents, lava_at_start, .. } = self.scenario;
        let (grid, none) = (terrain.grid(), f64::INFINITY);
        let altitudes: Vec<f64> =
            terrain.altitudes().iter().map(|&z| if z.is_nan() { none } else { z }).collect();
        let ranges = [self.hazard.rate_m3_s, self.hazard.duration_s].map(|range| {
            range.map_or([none; 3], |range| [range.low, range.high, range.log_uniform.into()])
        });
        let sites: Vec<_> =
            self.hazard.sites.iter().map(|&(cell, weight)| [cell as f64, weight]).collect();
        let mut identity = Identity::new("hazard")
            .with(&[self.steps(), self.seed, self.max_steps.map_or(u64::MAX, u64::from)])
            .with(&[grid.columns as f64, grid.cell, terrain.sea_level_m().unwrap_or(none)])
            .with(&altitudes)
            .with(&[p.clock_s, p.freezing_k, p.vent_k, p.relaxation_cold, p.relaxation_hot])
            .with(&[p.critical_thickness_cold_m, p.critical_thickness_hot_m, p.cooling_m2])
            .with(&[p.density_kg_m3, p.emissivity, p.stefan_boltzmann, p.specific_heat_j_kg_k])
            .with(&ranges)
            .with(&sites)
            .with(&[vents.len() as u64]);
        for vent in vents {
            let periods: Vec<_> =
                vent.periods.iter().map(|period| [period.until_s, period.rate_m3_s]).collect();
            identity = identity.with(&[vent.cell as f64, vent.start_s]).with(&periods);
        }
        // Version 1 of the checkpoints had none of these rules. Each enters the identity only where
        // it changes the runs, so that the old checkpoints that it does not affect still open.
        let moves_apart = !sites.is_empty() && vents.iter().any(|vent| vent.cell != vents[0].cell);
        for (applies, rule) in [
            (moves_apart, "vents keep their offsets"),
            (terrain.has_sea_at_its_level(), "sea level is sea"),
            (terrain.voids.has_wide(), "wide voids are refused"),
        ] {
            if applies && terrain.rules == Rules::Current {
                identity = identity.with(rule.as_bytes());
            }
        }
        lava_at_start.iter().fold(identity, |identity, &(index, cell)| {
            identity.with(&[index as u64]).with::<Fields>(&[cell.into()])
        })
    }

    fn steps(&self) -> u64 {
        self.members.len() as u64
    }

    fn core_seconds(&self) -> f64 {
        self.core_seconds * self.members.len() as f64
    }

    fn sweep(&self, device: &Device, steps: Range<u64>, to: &mut dyn Recipient) -> Result<()> {
        let (scenario, grid) = (self.scenario, self.scenario.terrain.grid());
        let mut ensemble = Ensemble::new(device, scenario, (steps.end - steps.start) as usize)?;
        let recorder = RefCell::new(Recorder::new(steps.start, grid.len()));
        let mut unstarted = steps.clone();
        let next = || if recorder.borrow().is_full() { None } else { unstarted.next() };
        let courses = std::iter::from_fn(next).map(|run| self.draw(run).map(|(_, course)| course));
        let mut unrecorded = 0;
        ensemble.run(courses, |number, flow| {
            scenario.terrain.voids.check_unreached(&flow, grid)?;
            let mut recorder = recorder.borrow_mut();
            recorder.add(steps.start + number as u64, &flow, scenario);
            unrecorded += 1;
            // Each record holds a map, so one is made only when it will be saved.
            if to.is_due()
                && let Some((runs, words)) = recorder.take()
            {
                unrecorded -= runs.end - runs.start;
                to.take(runs, words)?;
            }
            to.report_progress(unrecorded);
            Ok(())
        })?;
        recorder.into_inner().take().map_or(Ok(()), |(runs, words)| to.take(runs, words))
    }

    fn attachment(&self) -> Vec<u8> {
        self.scenario.pack()
    }

    fn is_valid(&self, steps: &Range<u64>, words: &[u64]) -> bool {
        let (runs, map_cells) = (steps.end - steps.start, self.scenario.terrain.grid().len());
        let fits =
            |cell: &InvadedCell| (cell.index as usize) < map_cells && u64::from(cell.runs) <= runs;
        records::split(words, runs).is_some_and(|(_, cells)| {
            cells.iter().all(fits) && cells.is_sorted_by(|a, b| a.index < b.index)
        })
    }
}
