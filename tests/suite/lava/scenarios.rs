//! TOML scenarios, and what `lava run` makes of them.

use super::{COLUMNS, HEADER, HILL, all_cells, altitude, grid_text, hill, run, write_hill};
use crate::support::{Folder, Suite, bits};
use anyhow::Result;
use samebits::Device;
use samebits::lava::{ParameterSet, Parameters, Period, Range, Scenario};
use samebits::raster::Raster;

pub fn register(suite: &mut Suite) {
    suite.once(version_1_reads_whole);
    suite.once(faults_name_their_cause);
    suite.once(the_grids_hold_the_flow_exactly);
    suite.once(the_summary_says_what_ended_the_run);
    suite.once(ground_below_sea_level_is_ground_unless_there_is_a_sea);
    suite.once(a_named_set_brings_its_cell_size);
    suite.once(no_result_replaces_an_input);
}

fn version_1_reads_whole() -> Result<()> {
    let scenario = hill()?;
    assert_eq!(
        scenario.parameters,
        Parameters { cooling_m2: 30.0, ..ParameterSet::B.parameters() }
    );
    assert_eq!((&*scenario.name, scenario.terrain.sea_level_m()), ("hill", Some(-30.0)));
    let period = |(hours, rate_m3_s): (f64, f64)| Period { until_s: 3600.0 * hours, rate_m3_s };
    let [upper, lower] = &scenario.vents[..] else { panic!("{:?}", scenario.vents) };
    assert_eq!((&*upper.name, upper.cell, upper.start_s), ("upper", 10 * COLUMNS + 8, 0.0));
    assert_eq!(upper.periods, [(2.0, 1.5), (2.5, 0.0), (6.5, 3.0)].map(period));
    assert_eq!((&*lower.name, lower.cell, lower.start_s), ("2", 24 * COLUMNS + 20, 10_800.0));
    assert_eq!(lower.periods, [(4.0, 0.5), (5.0, 1.0)].map(period));
    let (hazard, range) =
        (scenario.varying_hazard()?, |low, high| Some(Range { low, high, log_uniform: true }));
    assert_eq!(
        (hazard.sites.len(), hazard.rate_m3_s, hazard.duration_s),
        (30 * 25, range(0.5, 4.0), range(3600.0, 28_800.0))
    );
    assert_eq!(scenario.mapped.and_then(|mapped| mapped.at_ns), Some(12 * 3_600_000_000_000));
    Ok(())
}

fn faults_name_their_cause() -> Result<()> {
    let folder = Folder::new()?;
    write_hill(&folder)?;
    folder.write(
        "narrow.asc",
        HEADER.replace("cellsize 10", "cellsize 5") + &grid_text(|_, _| 1.0),
    )?;
    for (from, to, cause) in [
        ("version = 1", "version = 2", "reads version 1, not 2"),
        ("set = \"b\"", "", "line 11: missing field"),
        ("set = \"b\"", "set = \"C\"", "line 5: unknown variant `C`"),
        ("cell_m = 10", "cell_m = 5", "belongs to cells of 10 m"),
        ("cooling_m2 = 30", "clock_s = 30", "belongs to its own clock"),
        ("cooling_m2 = 30", "cooling = 30", "line 11: unknown field `cooling`"),
        ("cooling_m2 = 30", "cooling_m2 = 0", "line 11: cooling_m2 (Pcool) is 0"),
        ("cooling_m2 = 30", "relaxation_hot = 1.5", "relaxation_hot (Pr(Tvent)) is 1.5"),
        ("cooling_m2 = 30", "vent_k = 1100", "must be above freezing_k"),
        ("cooling_m2 = 30", "critical_thickness_hot_m = 70", "stiffens as it cools"),
        ("x_m = 1085", "x_m = 15.0", "line 14: vent upper: (15, 5395) is off the map"),
        ("x_m = 1085", "x_m = 1005", "is on the border"),
        ("1205\ny_m = 5255", "1595\ny_m = 5015", "is under the sea"),
        ("[1.5, 0, 3]", "[1.5, -1, 3]", "the rate -1 m³/s is negative"),
        ("[1.5, 0, 3]", "[1.5, 3]", "2 rates and 3 durations"),
        ("\"30min\"", "\"30\"", "not a duration with a unit"),
        ("duration = \"1h\"", "duration = 3600", "a duration is a text"),
        ("hill.asc", "missing.asc", "missing.asc"),
        ("flow.geojson", "narrow.asc", "gdalwarp"),
    ] {
        folder.write(
            "bad.toml",
            HILL.replace(from, to).replace("sea_level_m = -30", "sea_level_m = -20"),
        )?;
        folder.refuses("lava run bad.toml -o out", cause)?;
    }
    folder.write("bad.toml", "dem = 'hill.asc'")?;
    folder.refuses("lava run bad.toml -o out", "it has no parameters")?;
    folder.refuses("lava run hill.toml --steps 4000000000 -o out", "the limit is 100000000")?;
    folder.refuses("lava run hill.toml --snapshots 1s -o out", "shorter than a step")?;
    assert!(!folder.path("out").exists());
    Ok(())
}

fn the_grids_hold_the_flow_exactly() -> Result<()> {
    let folder = Folder::new()?;
    let scenario = write_hill(&folder)?;
    let cells = all_cells(&scenario, &run(&Device::cpu(), &scenario, Some(420))?);
    for format in ["asc", "tif"] {
        let summary = folder.json(&format!(
            "lava run hill.toml --until 7h --format {format} -o out --plot flow.png"
        ))?;
        assert_eq!(
            summary,
            serde_json::from_str::<serde_json::Value>(&folder.text("out/summary.json")?)?
        );
        let path = |name: &str| folder.path(&format!("out/{name}.{format}"));
        let altitude = Raster::read_dem(&path("altitude"))?;
        assert_eq!(&altitude.grid, scenario.terrain.grid());
        assert!(
            bits(&altitude.values)
                == bits(&cells.iter().map(|cell| cell.ground).collect::<Vec<_>>())
        );
        for (field, name) in [(1, "thickness"), (2, "temperature"), (3, "solidified")] {
            let expected: Vec<f64> =
                cells.iter().map(|&cell| <[f64; 5]>::from(cell)[field]).collect();
            assert!(Raster::read_layer(&path(name), &altitude.grid)? == expected, "{name}");
        }
        let arrivals: Vec<f64> =
            cells.iter().map(|cell| 60.0 * (cell.reached - 1.0).max(0.0)).collect();
        assert!(Raster::read_layer(&path("arrival_time"), &altitude.grid)? == arrivals);

        let invaded = || (0..cells.len()).filter(|&i| cells[i].molten + cells[i].settled > 0.0);
        let distance = |i: usize, [x, y]: [f64; 2]| {
            (altitude.grid.centre(i)[0] - x).hypot(altitude.grid.centre(i)[1] - y)
        };
        let runout = invaded()
            .map(|i| distance(i, [1085.0, 5395.0]).min(distance(i, [1205.0, 5255.0])))
            .fold(0.0, f64::max);
        assert!((summary["runout_m"].as_f64().unwrap() - runout).abs() < 1e-9);
        assert_eq!(summary["area_m2"], 100.0 * invaded().count() as f64);
    }
    assert!(std::fs::read(folder.path("flow.png"))?.starts_with(b"\x89PNG"));
    Ok(())
}

fn the_summary_says_what_ended_the_run() -> Result<()> {
    let folder = Folder::new()?;
    write_hill(&folder)?;
    // The last lava comes in step 389.
    for (limit, ending) in [
        ("--steps 388", "388 steps, 6.5 h; the limit cut the eruption short"),
        ("--steps 389", "389 steps, 6.5 h; the limit came after the eruption"),
        ("--steps 900000", ",000 steps"),
        ("--until 300d", "the flow has cooled"),
    ] {
        let summary = folder.run(&format!("lava run hill.toml {limit}"))?.stdout;
        assert!(summary.contains(ending) && summary.contains("fitted to Etna alone"), "{summary}");
    }
    assert!(
        folder
            .run("lava run --steps 5")?
            .stdout
            .contains("The volcano and its eruption are invented.")
    );
    Ok(())
}

fn ground_below_sea_level_is_ground_unless_there_is_a_sea() -> Result<()> {
    let folder = Folder::new()?;
    write_hill(&folder)?;
    let text = "dem = 'hill.asc'\nset = 'B'\n[[vent]]\nx_m = 1085\ny_m = 5395\nrate_m3_s = 0.5\nduration = '5h'";
    folder.write("high.toml", text)?;
    folder.write("low.toml", text.replace("hill", "low"))?;
    folder.write(
        "low.asc",
        HEADER.to_owned() + &grid_text(|row, column| (altitude(row, column) - 64.0).max(-9999.0)),
    )?;
    let (high, low) = (folder.json("lava run high.toml")?, folder.json("lava run low.toml")?);
    assert!(
        low["invaded_cells"] == high["invaded_cells"] && low["reached_border_s"].is_null(),
        "{low}"
    );

    let coast = folder.json("lava run low.toml --sea-level")?;
    assert_eq!(
        coast["invaded_cells"],
        folder.json("lava run high.toml --sea-level 64")?["invaded_cells"]
    );
    assert!(coast["volume_m3"]["lost"].as_f64() > Some(100.0), "{coast}");
    assert!(
        folder
            .run("lava run low.toml --sea-level -1 --quiet")?
            .stderr
            .starts_with("warning: lava reached")
    );
    Ok(())
}

fn a_named_set_brings_its_cell_size() -> Result<()> {
    let folder = Folder::new()?;
    let plane = |cell: f64| {
        grid_text(|row, column| {
            500.0 - 0.125 * cell * (column as f64 + 0.5) - 0.0625 * cell * (row as f64 + 0.5)
        })
    };
    let mut flows = Vec::new();
    for cell in [5.0, 10.0, 30.0] {
        let header = format!(
            "ncols 61\nnrows 50\nxllcorner 0\nyllcorner {}\ncellsize {cell}\n",
            -50.0 * cell
        );
        folder.write("plane.asc", header.clone() + &plane(cell))?;
        let inside = |index: usize| f64::from((30.0..90.0).contains(&(index as f64 * cell)));
        folder
            .write("mapped.asc", header + &grid_text(|row, column| inside(row) * inside(column)))?;
        folder.write("plane.toml", "dem = 'plane.asc'\nset = 'A'\n[[vent]]\nx_m = 45\ny_m = -55\nrate_m3_s = 0.5\nduration = '1h'")?;
        let summary = folder.json("lava run plane.toml --observed mapped.asc")?;
        let said =
            summary["notes"].to_string().contains(&format!("resampled from {cell} m to the 10 m"));
        assert!(
            summary["cell_m"] == 10.0
                && said == (cell != 10.0)
                && summary["fit"]["mapped_cells"] == 36,
            "{summary}"
        );
        flows.push(summary["fit"].clone());
    }
    assert!(flows[0] == flows[1] && flows[1] == flows[2], "{flows:?}");
    Ok(())
}

fn no_result_replaces_an_input() -> Result<()> {
    let folder = Folder::new()?;
    write_hill(&folder)?;
    folder.run("lava run hill.toml --steps 9 -o out")?;
    folder.write("next.toml", HILL.replace("hill.asc", "out/altitude.asc"))?;
    folder.refuses("lava run next.toml -o out", "is an input")?;
    folder.refuses("lava run hill.toml --observed out/thickness.asc -o out", "is an input")?;
    assert_eq!(Scenario::read(&folder.path("next.toml"), None)?.vents.len(), 2);
    Ok(())
}
