//! The edges of the model's range: high rates, moved vents, and the time and extent of a fit.

use super::run;
use crate::support::{Folder, Suite};
use anyhow::Result;
use samebits::Device;
use samebits::lava::{Limit, Run, Scenario};
use samebits::raster::Raster;
use serde_json::{Value, json};

pub fn register(suite: &mut Suite) {
    suite.once(a_rate_that_the_cells_cannot_carry_is_refused);
    suite.once(drawn_vents_keep_their_offsets);
    suite.once(a_fit_is_of_the_time_of_the_mapping);
    suite.once(a_fit_is_against_the_whole_outline);
}

/// Ground that falls 2 m a cell to the east, and is at 0 m in column 20.
pub fn slope(column: usize) -> f64 {
    40.0 - 2.0 * column as f64
}

/// Writes a DEM of 60 × 41 cells of 10 m with its corner at 0, 0, from the row and column.
fn write_dem(folder: &Folder, altitude: impl Fn(usize, usize) -> f64) -> Result<()> {
    let cells: String =
        (0..60 * 41).map(|cell| format!("{} ", altitude(cell / 60, cell % 60))).collect();
    folder
        .write(
            "dem.asc",
            format!("ncols 60\nnrows 41\nxllcorner 0\nyllcorner 0\ncellsize 10\n{cells}"),
        )
        .map(drop)
}

pub fn vent(y_m: u32, rates: &str) -> String {
    format!("[[vent]]\nx_m = 105\ny_m = {y_m}\nrate_m3_s = {rates}\nduration = '3h'\n")
}

pub fn write_scenario(folder: &Folder, tables: &str) -> Result<()> {
    folder.write("a.toml", format!("dem = 'dem.asc'\nset = 'B'\n{tables}")).map(drop)
}

/// Writes an outline of 5 rows along the flow, from the vent's column to `east`.
fn write_outline(folder: &Folder, east: u32) -> Result<()> {
    let ring = [[100, 180], [east, 180], [east, 230], [100, 230], [100, 180]];
    folder
        .write("flow.json", json!({ "type": "Polygon", "coordinates": [ring] }).to_string())
        .map(drop)
}

/// A folder with a DEM, an outline, and one vent in row 20 and column 10, whose rate may vary.
pub fn eruption_on(altitude: impl Fn(usize, usize) -> f64) -> Result<Folder> {
    let folder = Folder::new()?;
    write_dem(&folder, altitude)?;
    write_outline(&folder, 600)?;
    write_scenario(&folder, &(vent(205, "5") + "[hazard]\nrate_m3_s = [4, 6]"))?;
    Ok(folder)
}

pub const COMMANDS: [&str; 3] = [
    "lava run a.toml -o flow",
    "lava hazard a.toml --runs 9 -o map",
    "lava calibrate a.toml --observed flow.json --observed-at 2h --runs 16 -o best.toml",
];

fn a_rate_that_the_cells_cannot_carry_is_refused() -> Result<()> {
    let folder = eruption_on(|_, column| slope(column))?;
    // 80 m in a step of 60 s, on 100 m².
    let cause = "cells of 10 m with a clock of 60 s carry at most 133.3 m³/s";
    write_scenario(&folder, &(vent(205, "1000") + "[hazard]\nduration = ['1h', '2h']"))?;
    COMMANDS.iter().try_for_each(|command| folder.refuses(command, cause))?;
    let scenario = Scenario::read(&folder.path("a.toml"), None)?;
    let refusal = Run::start(&Device::cpu(), &scenario, None).err().map(|error| error.to_string());
    assert!(refusal.is_some_and(|message| message.contains("a clock_s of at most 8,")));

    for (tables, is_carried) in [
        (vent(205, "133"), true),
        (vent(205, "134"), false),
        (vent(205, "100") + &vent(215, "100"), false),
        (vent(105, "100") + &vent(305, "100"), true),
        (vent(205, "[100, 0]") + &vent(215, "[0, 100]"), true),
        // The run ends before the second rate begins.
        (vent(205, "[5, 5, 1000]"), true),
    ] {
        write_scenario(&folder, &tables)?;
        let command = "lava run a.toml --until 5h";
        if is_carried { folder.run(command).map(drop) } else { folder.refuses(command, cause) }?;
    }
    write_scenario(&folder, &(vent(205, "5") + "[hazard]\nrate_m3_s = [5, 900]"))?;
    folder.refuses(COMMANDS[1], cause)
}

fn drawn_vents_keep_their_offsets() -> Result<()> {
    let folder = eruption_on(|_, column| slope(column))?;
    let vents = vent(105, "5") + &vent(305, "5");
    write_scenario(&folder, &format!("{vents}[hazard]\nx_m = [200, 210]\ny_m = [180, 230]"))?;
    let summary = folder.json("lava hazard a.toml --runs 30 --steps 1 -o map")?;
    // From y = 205 m on, the second vent would be on the border or past it.
    assert!(summary["notes"].to_string().contains("3 cells of the place are never drawn"));
    let scenario = Scenario::read(&folder.path("a.toml"), None)?;
    let (grid, hazard) = (scenario.terrain.grid(), scenario.varying_hazard()?);
    let arrivals = Raster::read_layer(&folder.path("map/earliest_arrival.asc"), grid)?;
    for (run, row) in (0..).zip(folder.rows("map/runs.csv")?) {
        let (drawn, y) = (hazard.vents(&scenario.vents, 0, run)?, row.number("vent_y_m"));
        assert_eq!([0, 1].map(|at| grid.centre(drawn[at].cell)), [[205.0, y], [205.0, y + 200.0]]);
        assert!(
            [185.0, 195.0].contains(&y) && drawn.iter().all(|vent| arrivals[vent.cell] == 60.0)
        );
    }

    write_scenario(&folder, &format!("{vents}[hazard]\nx_m = [200, 250]\ny_m = [250, 300]"))?;
    folder.refuses(COMMANDS[1], "no cell that can be the first vent")?;
    write_outline(&folder, 1100)?;
    write_scenario(&folder, &format!("{vents}[hazard]\narea = 'flow.json'"))?;
    folder.refuses(COMMANDS[1], "flow.json: 250 of its cells are off the map")
}

fn a_fit_is_of_the_time_of_the_mapping() -> Result<()> {
    let folder = eruption_on(|_, column| slope(column))?;
    let early = "lava run a.toml --observed flow.json --observed-at 2h --until 1h";
    folder.refuses(early, "mapped at step 120, but the run stops at step 60")?;

    // A scenario's own mapping does not keep a shorter run from being made.
    write_scenario(
        &folder,
        &format!("observed = 'flow.json'\nobserved_at = '2h'\n{}", vent(205, "5")),
    )?;
    let summary = folder.json("lava run a.toml --until 1h")?;
    assert!(summary["fit"].is_null() && summary["notes"].to_string().contains("There is no fit"));
    assert_eq!(folder.json("lava run a.toml --until 3h")?["fit"]["step"], 120);
    let cooled = folder.json("lava run a.toml --observed-at 300d")?;
    assert!(cooled["cooled"] == true && cooled["fit"]["step"] == cooled["steps"], "{cooled}");

    let mut scenario = Scenario::read(&folder.path("a.toml"), None)?;
    let mapped = scenario.mapped.clone().unwrap();
    assert!(run(&Device::cpu(), &scenario, Some(119))?.fit(&mapped, 60.0).is_err());
    scenario.max_steps = Some(Limit::Until(3_600_000_000_000).steps(60.0)?);
    for at_ns in [mapped.at_ns, None] {
        scenario.mapped.as_mut().unwrap().at_ns = at_ns;
        let refusal =
            samebits::lava::calibrate(&Device::cpu(), &scenario, 16, 0, |_| ()).unwrap_err();
        assert!(refusal.to_string().contains("stops at step 60, before the flow was mapped"));
    }
    Ok(())
}

fn a_fit_is_against_the_whole_outline() -> Result<()> {
    let folder = eruption_on(|_, column| slope(column))?;
    let command = "lava run a.toml --observed flow.json --observed-at 2h";
    let on_map = folder.json(command)?["fit"].clone();
    write_outline(&folder, 1100)?;
    let whole = folder.json(&format!("{command} -o flow"))?["fit"].clone();
    let cells = |fit: &Value| {
        ["mapped", "union", "intersection"].map(|of| fit[format!("{of}_cells")].as_u64().unwrap())
    };
    let [mapped, union, both] = cells(&on_map);
    assert_eq!((mapped, cells(&whole)), (250, [500, union + 250, both]));
    assert_eq!(whole["intersection_over_union"], both as f64 / (union + 250) as f64);
    assert_eq!(folder.json("lava run --resume flow")?["fit"], whole);
    assert_eq!(folder.json(COMMANDS[2])?["fit_before"], whole);
    Ok(())
}
