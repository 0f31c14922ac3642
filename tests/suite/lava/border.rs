//! What takes lava and what does not: the sea, voids, and runs that were stored under older rules.

use super::range::{COMMANDS, eruption_on, slope, vent, write_scenario};
use super::{files_of, run};
use crate::support::{Folder, Suite};
use anyhow::Result;
use samebits::Device;
use samebits::lava::{Scenario, Terrain};
use samebits::raster::{Crs, Grid, Raster};
use samebits_tests::Random;
use serde_json::Value;

pub fn register(suite: &mut Suite) {
    suite.once(ground_at_sea_level_is_sea);
    suite.once(a_void_is_filled_and_reported);
    suite.once(filling_keeps_a_plane);
    suite.once(lava_at_a_wide_void_is_refused);
    suite.once(runs_stored_under_the_old_border_open_whole);
    suite.once(work_stored_under_the_old_rules_ends_as_it_would_have);
}

fn coast(_: usize, column: usize) -> f64 {
    slope(column).max(0.0)
}

fn with_void(row: usize, column: usize) -> f64 {
    if (19..22).contains(&row) && (18..20).contains(&column) { -9999.0 } else { slope(column) }
}

fn ground_at_sea_level_is_sea() -> Result<()> {
    let folder = eruption_on(coast)?;
    let summary = folder.json("lava run a.toml --sea-level")?;
    assert_eq!(summary, folder.json("lava run a.toml --sea-level 0.01")?);
    // The last land beside the sea, in column 19, is the border.
    assert!(summary["volume_m3"]["lost"].as_f64() > Some(40_000.0), "{summary}");
    let scenario = Scenario::read(&folder.path("a.toml"), Some(0.0))?;
    let flow = run(&Device::cpu(), &scenario, None)?;
    assert_eq!(flow.invaded().map(|(cell, _)| cell % 60).max(), Some(18));

    folder.run("lava run a.toml --sea-level --steps 60 -o part")?;
    assert!(folder.text("part/state.json")?.starts_with(r#"{"version":2,"#));
    assert_eq!(folder.json("lava run --resume part")?, summary);
    assert_eq!(folder.json("lava run a.toml --resume part")?, summary);
    Ok(())
}

fn without_notes(mut summary: Value) -> Value {
    summary["notes"] = Value::Null;
    summary
}

fn a_void_is_filled_and_reported() -> Result<()> {
    let (holed, whole) = (eruption_on(with_void)?, eruption_on(|_, column| slope(column))?);
    for command in COMMANDS {
        let summary = holed.json(command)?;
        let note = "Voids: 1; cells: 6, with 6 in the largest, at (185, 215).";
        assert!(summary["notes"].to_string().contains(note), "{summary}");
        assert_eq!(without_notes(summary), without_notes(whole.json(command)?));
    }

    // No-data that reaches the edge is outside the map, as a sea often is.
    let inlet = eruption_on(|row, column| if row == 20 && column >= 10 { -9999.0 } else { 9.0 })?;
    inlet.refuses("lava run a.toml", "vent 1: (105, 205) is on no-data")
}

fn filling_keeps_a_plane() -> Result<()> {
    let (mut random, mut filled) = (Random(5), 0);
    let grid =
        Grid { columns: 23, rows: 17, west: 0.0, south: 0.0, cell: 10.0, crs: Crs::default() };
    let plane = |cell: usize| 0.7 * (cell % 23) as f64 - 1.9 * (cell / 23) as f64;
    let near = |cell: usize, other: usize| {
        (cell % 23).abs_diff(other % 23) <= 1 && (cell / 23).abs_diff(other / 23) <= 1
    };
    for _ in 0..60 {
        let share = random.between(0.05, 0.5);
        let missing: Vec<usize> =
            (0..grid.len()).filter(|_| random.between(0.0, 1.0) < share).collect();
        let mut values: Vec<f64> = (0..grid.len()).map(plane).collect();
        missing.iter().for_each(|&cell| values[cell] = f64::NAN);
        // What stays no-data is found here cell by cell, inwards from the edge.
        let on_edge =
            |cell: &usize| [0, 22].contains(&(cell % 23)) || [0, 16].contains(&(cell / 23));
        let (mut outside, mut rest): (Vec<usize>, Vec<usize>) =
            missing.into_iter().partition(on_edge);
        while let Some(at) =
            rest.iter().position(|&cell| outside.iter().any(|&out| near(cell, out)))
        {
            outside.push(rest.swap_remove(at));
        }
        filled += rest.len();
        let terrain = Terrain::new(Raster { grid: grid.clone(), values }, None)?;
        for (cell, z) in terrain.altitudes().iter().enumerate() {
            assert!(if outside.contains(&cell) {
                z.is_nan()
            } else {
                (z - plane(cell)).abs() < 1e-12
            });
        }
    }
    assert!(filled > 1000, "{filled}");
    Ok(())
}

fn with_wide_void(row: usize, column: usize) -> f64 {
    if (4..37).contains(&row) && (14..50).contains(&column) { -9999.0 } else { slope(column) }
}

fn lava_at_a_wide_void_is_refused() -> Result<()> {
    let folder = eruption_on(with_wide_void)?;
    for command in COMMANDS {
        folder.refuses(command, "lava reaches no-data inside the DEM that is over 300 m wide")?;
    }
    folder.refuses(COMMANDS[0], "at (135, ")?;
    assert_eq!(folder.json("lava run a.toml --steps 1")?["volume_m3"]["lost"], 0.0);
    Ok(())
}

/// Version 0.1.0 stored these runs at step 2, and at step 30, when lava had met the sea and the void.
fn runs_stored_under_the_old_border_open_whole() -> Result<()> {
    let folder = Folder::new()?;
    folder.write("dem.asc", include_str!("../../data/raster/shore.asc"))?;
    write_scenario(&folder, &format!("sea_level_m = 0\n{}", vent(45, "2")))?;
    folder.write("state.json", include_str!("../../data/raster/shore-early-state-v1.json"))?;
    folder.run("lava run a.toml -o whole")?;
    for scenario in ["", "a.toml"] {
        let summary = folder.json(&format!("lava run {scenario} --resume . -o resumed"))?;
        assert_eq!(summary["volume_m3"], folder.json("lava run a.toml")?["volume_m3"]);
    }
    assert!(files_of(&folder, "resumed")? == files_of(&folder, "whole")?);

    let late = include_str!("../../data/raster/shore-late-state-v1.json");
    folder.write("state.json", late)?;
    let summary = folder.json("lava run --resume . --steps 30 -o same")?;
    assert!(summary["notes"].to_string().contains("voids take lava"), "{summary}");
    assert_eq!(folder.text("same/state.json")?, late);
    folder.refuses("lava run a.toml --resume .", "run the scenario from the start")
}

/// Version 0.1.0 stored the first half of this map and one step of this run, and wrote the whole
/// map's table. The scenario has a void, a sea at 0, too high a rate, and two vents.
fn work_stored_under_the_old_rules_ends_as_it_would_have() -> Result<()> {
    let folder = Folder::new()?;
    folder.write("dem.asc", include_str!("../../data/raster/shore.asc"))?;
    let place = "[hazard]\nx_m = [20, 120]\ny_m = [20, 70]";
    write_scenario(
        &folder,
        &format!("sea_level_m = 0\n{}{}{place}", vent(25, "200"), vent(65, "5")),
    )?;
    folder.write("half", include_bytes!("../../data/hazard-old-rules-v1.checkpoint"))?;
    let hazard = "lava hazard a.toml --runs 4 --steps 20 -o map";
    folder.refuses(hazard, "carry at most")?;
    for stored in ["--checkpoint half", "--merge half"] {
        let ran = folder.run(&format!("{hazard} {stored}"))?;
        assert!(
            ran.stderr.contains("rules of release 0.1.0") && ran.stdout.contains("share one cell")
        );
        assert_eq!(
            folder.text("map/runs.csv")?,
            include_str!("../../data/hazard-old-rules-runs.csv")
        );
    }

    folder.write("state.json", include_str!("../../data/state-high-rate-v1.json"))?;
    let summary = folder.json("lava run --resume . --steps 20")?;
    assert!(summary["notes"].to_string().contains("any rate runs"), "{summary}");
    assert_eq!(summary["volume_m3"]["lost"], 168_770.116_298_582);
    Ok(())
}
