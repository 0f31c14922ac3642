//! The summaries of the lava commands.

use super::Summary;
use crate::files::count_of;
use crate::lava::{Calibration, Fit, calibrate, hazard, run};
use crate::raster::Grid;

fn heading(name: &str, Grid { columns, rows, cell, .. }: &Grid, notes: &[String]) -> Vec<String> {
    let first = format!("Scenario: {name}, {columns} × {rows} cells of {cell} m");
    [first].into_iter().chain(notes.iter().map(|note| format!("  {note}"))).collect()
}

fn overlap(Fit { intersection_over_union, square_root, .. }: Fit) -> String {
    format!("{intersection_over_union:.3} intersection over union (square root {square_root:.3})")
}

impl Summary for run::Report {
    fn lines(&self) -> Vec<String> {
        let Self { summary, scenario, .. } = self;
        let ending = match (summary.cooled, summary.eruption_cut_short) {
            (true, _) => "the flow has cooled, away from the vents",
            (false, true) => "the limit cut the eruption short",
            (false, false) => "the limit came after the eruption, but before the stopping rule",
        };
        let (m3, whole) = (summary.volume_m3, |m3: f64| indicatif::HumanCount(m3.round() as u64));
        let [emitted, molten, frozen, lost] =
            [m3.emitted, m3.molten, m3.frozen, m3.lost].map(whole);
        let start = (m3.at_start > 0.0).then(|| format!("{} at the start, ", whole(m3.at_start)));
        let fates = format!("{molten} molten, {frozen} frozen, {lost} lost over the border");
        let steps = count_of(summary.steps.into(), "step");
        let cells = count_of(summary.invaded_cells as u64, "cell");
        let mut out = heading(&scenario.name, scenario.terrain.grid(), &summary.notes);
        out.extend([
            format!("Time: {steps}, {:.1} h; {ending}", summary.time_s / 3600.0),
            format!("Volume, m³: {}{emitted} emitted; {fates}", start.unwrap_or_default()),
            format!("Area: {:.4} km² in {cells}", summary.area_m2 / 1e6),
            format!("Run-out: {:.0} m", summary.runout_m),
            format!("Greatest thickness: {:.2} m", summary.max_thickness_m),
        ]);
        out.extend(summary.fit.map(|fit| format!("Fit at step {}: {}", fit.step, overlap(fit))));
        out
    }
}

impl Summary for hazard::Report {
    fn lines(&self) -> Vec<String> {
        let (summary, runs) = (&self.map.summary, |count: u32| count_of(count.into(), "run"));
        let (any, mean) = (summary.area_m2 / 1e6, summary.mean_area_m2 / 1e6);
        let (cut, left) = (summary.runs_cut_short, 100.0 * summary.share_that_left_the_map);
        let mut out = heading(&summary.scenario, self.scenario.terrain.grid(), &summary.notes);
        out.extend([
            format!("Ensemble: {} from seed {}", runs(summary.runs), summary.seed),
            format!("Area: {any:.4} km² by any run, {mean:.4} km² by the average one"),
            format!("Highest probability: {:.4}", summary.max_probability),
            format!("Left the map: {} ({left:.1}%)", runs(summary.runs_that_left_the_map)),
        ]);
        out.extend((cut > 0).then(|| format!("Cut short by the limit: {}", runs(cut))));
        out
    }
}

impl Summary for calibrate::Report {
    fn lines(&self) -> Vec<String> {
        let Calibration { runs, seed, fit_before, fit, parameters: p, at_edge } = &self.calibration;
        let (cold, hot) = (p.critical_thickness_cold_m, p.critical_thickness_hot_m);
        let mut out = heading(&self.scenario, &self.grid, &self.notes);
        out.extend([
            format!("Search: {} from seed {seed}", count_of((*runs).into(), "run")),
            format!("Fit before: {}", overlap(*fit_before)),
            format!("Fit after:  {}", overlap(*fit)),
            format!("  relaxation: {:.4} cold, {:.4} hot", p.relaxation_cold, p.relaxation_hot),
            format!("  critical thickness: {cold:.3} m cold, {hot:.3} m hot"),
            format!("  cooling: {:.4} m²", p.cooling_m2),
        ]);
        let edges = at_edge.join(", ");
        out.extend((!edges.is_empty()).then(|| format!("At an edge of the search: {edges}")));
        out
    }
}
