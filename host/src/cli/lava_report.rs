//! The summaries of `samebits lava`, for people and as JSON. They never name the device.

use super::console::{Console, count_of};
use crate::Result;
use crate::lava::{Calibration, Fit, HazardSummary, Scenario, Summary};
use indicatif::HumanCount;
use serde_json::json;

fn heading(scenario: &Scenario, notes: &[String]) -> Vec<String> {
    let grid = scenario.terrain.grid();
    let first = format!(
        "Scenario: {}, {} × {} cells of {} m",
        scenario.name, grid.columns, grid.rows, grid.cell
    );
    [first].into_iter().chain(notes.iter().map(|note| format!("  {note}"))).collect()
}

fn hours(seconds: f64) -> String {
    format!("{:.1} h", seconds / 3600.0)
}

fn fit_text(fit: &Fit) -> String {
    format!(
        "{:.3} intersection over union (square root {:.3})",
        fit.intersection_over_union, fit.square_root
    )
}

pub fn flow(console: &Console, scenario: &Scenario, summary: &Summary) -> Result<()> {
    let ending = match (summary.cooled, summary.eruption_cut_short) {
        (true, _) => "the flow has cooled, away from the vents",
        (false, true) => "the limit cut the eruption short",
        (false, false) => "the limit came after the eruption, but before the stopping rule",
    };
    let whole = |volume: f64| HumanCount(volume.round() as u64);
    let volume = summary.volume_m3;
    let at_start = if volume.at_start > 0.0 {
        format!("{} at the start, ", whole(volume.at_start))
    } else {
        String::new()
    };
    let mut lines = heading(scenario, &summary.notes);
    lines.extend([
        format!(
            "Time: {}, {}; {ending}",
            count_of(summary.steps.into(), "step"),
            hours(summary.time_s)
        ),
        format!(
            "Volume, m³: {at_start}{} emitted; {} molten, {} frozen, {} lost over the border",
            whole(volume.emitted),
            whole(volume.molten),
            whole(volume.frozen),
            whole(volume.lost)
        ),
        format!(
            "Area: {:.4} km² in {}",
            summary.area_m2 / 1e6,
            count_of(summary.invaded_cells as u64, "cell")
        ),
        format!("Run-out: {:.0} m", summary.runout_m),
        format!("Greatest thickness: {:.2} m", summary.max_thickness_m),
    ]);
    lines.extend(summary.fit.map(|fit| format!("Fit at step {}: {}", fit.step, fit_text(&fit))));
    if let Some(seconds) = summary.reached_border_s {
        console.warn(&format!(
            "lava reached the edge of the map, no-data or the sea after {}, and was lost there",
            hours(seconds)
        ));
    }
    console.summary(|| json!(summary), || lines)
}

pub fn hazard(console: &Console, scenario: &Scenario, summary: &HazardSummary) -> Result<()> {
    let mut lines = heading(scenario, &summary.notes);
    let share = 100.0 * summary.share_that_left_the_map;
    lines.extend([
        format!("Ensemble: {} from seed {}", count_of(summary.runs.into(), "run"), summary.seed),
        format!(
            "Area: {:.4} km² by any run, {:.4} km² by the average one",
            summary.area_m2 / 1e6,
            summary.mean_area_m2 / 1e6
        ),
        format!("Highest probability: {:.4}", summary.max_probability),
        format!(
            "Left the map: {} ({share:.1}%)",
            count_of(summary.runs_that_left_the_map.into(), "run")
        ),
    ]);
    if summary.runs_cut_short > 0 {
        lines.push(format!(
            "Cut short by the limit: {}",
            count_of(summary.runs_cut_short.into(), "run")
        ));
    }
    console.summary(|| json!(summary), || lines)
}

pub fn calibration(console: &Console, scenario: &Scenario, found: &Calibration) -> Result<()> {
    let (mut lines, p) = (heading(scenario, &scenario.all_notes()), &found.parameters);
    lines.extend([
        format!("Search: {} from seed {}", count_of(found.runs.into(), "run"), found.seed),
        format!("Fit before: {}", fit_text(&found.fit_before)),
        format!("Fit after:  {}", fit_text(&found.fit)),
        format!("  relaxation: {:.4} cold, {:.4} hot", p.relaxation_cold, p.relaxation_hot),
        format!(
            "  critical thickness: {:.3} m cold, {:.3} m hot",
            p.critical_thickness_cold_m, p.critical_thickness_hot_m
        ),
        format!("  cooling: {:.4} m²", p.cooling_m2),
    ]);
    if !found.at_edge.is_empty() {
        lines.push(format!("At an edge of the search: {}", found.at_edge.join(", ")));
    }
    let json = || {
        let mut summary = json!(found);
        (summary["scenario"], summary["notes"]) =
            (json!(scenario.name), json!(scenario.all_notes()));
        summary
    };
    console.summary(json, || lines)
}
