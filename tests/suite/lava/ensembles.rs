//! Hazard maps and calibration.

use super::{COLUMNS, HEADER, HILL, all_cells, files_of, grid_text, hill, run, write_hill};
use crate::support::{Folder, Suite, bits, variants};
use anyhow::Result;
use samebits::Device;
use samebits::lava::{HazardMap, Limit, Scenario};

pub fn register(suite: &mut Suite) {
    suite.on_each_device(a_stored_half_merges_into_the_same_map);
    suite.on_each_device(a_hazard_map_sums_its_runs);
    suite.on_each_device(run_k_depends_only_on_the_seed_and_k);
    suite.once(draws_follow_the_hazard_table);
    suite.once(a_hazard_with_nothing_to_vary_is_refused);
    suite.on_each_device(calibration_finds_a_flow_again_and_run_reproduces_it);
}

fn a_hazard_map_sums_its_runs(device: &Device) -> Result<()> {
    const RUNS: u32 = 40;
    let (scenario, mut left) = (hill()?, 0);
    let len = scenario.terrain.grid().len();
    let (mut count, mut thickness, mut arrival) =
        (vec![0.0; len], vec![0f64; len], vec![f64::NAN; len]);
    for k in 0..RUNS {
        let mut alone = scenario.clone();
        alone.vents = scenario.varying_hazard()?.vents(&scenario.vents, 3, k.into())?;
        let flow = run(&Device::cpu(), &alone, Some(1500))?;
        left += u32::from(flow.summary(&alone)?.volume_m3.lost > 0.0);
        for (index, cell) in all_cells(&alone, &flow)
            .iter()
            .enumerate()
            .filter(|(_, cell)| cell.molten + cell.settled > 0.0)
        {
            count[index] += 1.0;
            thickness[index] = thickness[index].max(cell.molten + cell.settled);
            arrival[index] = arrival[index].min(60.0 * (cell.reached - 1.0));
        }
    }
    assert!((1..RUNS).contains(&left), "{left}");
    let probability: Vec<f64> = count.iter().map(|count| count / f64::from(RUNS)).collect();
    for device in variants(device)? {
        let map =
            HazardMap::compute(&device, &scenario, RUNS, 3, Some(Limit::Steps(1500)), |_| ())?;
        assert!(map.probability == probability && map.max_thickness_m == thickness, "{device}");
        assert!(bits(&map.earliest_arrival_s) == bits(&arrival), "{device}");
        assert_eq!(map.summary.share_that_left_the_map, f64::from(left) / f64::from(RUNS));
    }
    Ok(())
}

/// More runs than any device has slots, so that slots are used again.
fn run_k_depends_only_on_the_seed_and_k(device: &Device) -> Result<()> {
    let folder = Folder::on(device)?;
    write_hill(&folder)?;
    let hazard = "lava hazard hill.toml --steps 120";
    let summary = folder.json(&format!("{hazard} --runs 1200 -o many --plot many.svg"))?;
    folder.run(&format!("{hazard} --runs 1200 -o again --device cpu --threads 3"))?;
    assert!(files_of(&folder, "many")? == files_of(&folder, "again")?);
    folder.run(&format!("{hazard} --runs 3 -o few"))?;
    folder.run(&format!("{hazard} --runs 3 --seed 1 -o other"))?;
    let many = folder.rows("many/runs.csv")?;
    assert!(
        folder.rows("few/runs.csv")? == many[..3] && folder.rows("other/runs.csv")?[0] != many[0]
    );
    assert_eq!(
        summary["runs_cut_short"],
        many.iter().filter(|run| run.number("duration_s") > 121.0 * 60.0).count()
    );
    assert!(folder.text("many.svg")?.contains("probability of invasion"));
    Ok(())
}

fn draws_follow_the_hazard_table() -> Result<()> {
    let folder = Folder::new()?;
    write_hill(&folder)?;
    let draws = |text: &str| -> Result<Vec<_>> {
        let scenario = Scenario::read(&folder.write("drawn.toml", text)?, None)?;
        Ok(HazardMap::compute(&Device::cpu(), &scenario, 4000, 0, Some(Limit::Steps(0)), |_| ())?
            .members)
    };
    let is_about = |count: usize, share: f64| (count as f64 / 4000.0 - share).abs() < 0.03;
    for (text, median) in
        [(HILL.to_owned(), 2f64.sqrt()), (HILL.replace("log_uniform = true", ""), 2.25)]
    {
        let runs = draws(&text)?;
        assert!(runs.iter().all(|run| (0.5..4.0).contains(&run.rate_m3_s)
            && (3600.0..28_800.0).contains(&run.duration_s)));
        assert!(runs.iter().all(|run| (1050.0..1350.0).contains(&run.vent_m[0])
            && (5200.0..5450.0).contains(&run.vent_m[1])));
        assert!(is_about(
            runs.iter().filter(|run| run.rate_m3_s < median && run.vent_m[0] < 1200.0).count(),
            0.25
        ));
    }

    // With no vent of its own. A weight on the border counts for nothing.
    let weights = [(5 * COLUMNS + 5, 1.0), (9 * COLUMNS + 20, 3.0), (0, 50.0)];
    let weight = |row, column| {
        weights.iter().find(|site| site.0 == row * COLUMNS + column).map_or(0.0, |site| site.1)
    };
    folder.write("density.asc", HEADER.replace("-9999", "0") + &grid_text(weight))?;
    let bare = "dem = 'hill.asc'\nset = 'A'\n[hazard]\nrate_m3_s = 2\nduration = '1h'\n";
    let runs = draws(&format!("{bare}density = 'density.asc'"))?;
    let at = |place| runs.iter().filter(|run| run.vent_m == place && run.rate_m3_s == 2.0).count();
    assert!(
        is_about(at([1055.0, 5445.0]), 0.25) && at([1055.0, 5445.0]) + at([1205.0, 5405.0]) == 4000
    );
    let runs = draws(&format!("{bare}area = 'flow.geojson'"))?;
    assert!(runs.iter().all(|run| (1060.0..1420.0).contains(&run.vent_m[0])
        && run.vent_m[0] + 1.5 * run.vent_m[1] > 9030.0));
    Ok(())
}

fn a_hazard_with_nothing_to_vary_is_refused() -> Result<()> {
    let folder = Folder::new()?;
    write_hill(&folder)?;
    let fixed = HILL.split("[hazard]").next().unwrap();
    for (table, cause) in [
        ("", "nothing varies"),
        ("[hazard]\nrate_m3_s = [2, 2]\nx_m = [1100, 1110]\ny_m = [5300, 5310]", "nothing varies"),
        ("[hazard]\nrate_m3_s = [3, 2]", "with the least first"),
        ("[hazard]\nx_m = [900, 1110]\ny_m = [5300, 5310]", "x_m is 900, outside 1000 to 1610"),
        ("[hazard]\nx_m = [1100, 1200]", "give the place one way"),
    ] {
        folder.write("fixed.toml", format!("{fixed}{table}"))?;
        folder.refuses("lava hazard fixed.toml --runs 5 -o out", cause)?;
    }
    folder.refuses("lava hazard hill.toml --runs 0 -o out", "from 1 to 1000000 runs")
}

fn calibration_finds_a_flow_again_and_run_reproduces_it(device: &Device) -> Result<()> {
    let folder = Folder::on(device)?;
    write_hill(&folder)?;
    folder.write(
        "true.toml",
        HILL.replace("cooling_m2 = 30", "cooling_m2 = 12\ncritical_thickness_hot_m = 2.5"),
    )?;
    folder.run("lava run true.toml --until 5h -o true")?;
    std::fs::create_dir(folder.path("elsewhere"))?;
    let mapped = "--observed true/arrival_time.asc";
    let found = folder.json(&format!(
        "lava calibrate hill.toml {mapped} --observed-at 5h --runs 400 -o elsewhere/best.toml"
    ))?;
    let fit = |key: &str| found[key]["intersection_over_union"].as_f64().unwrap();
    assert!(fit("fit_before") < 0.7 && fit("fit") > 0.9, "{found}");
    for options in ["", mapped, &format!("{mapped} --until 5h")] {
        let summary = folder.json(&format!("lava run elsewhere/best.toml {options}"))?;
        assert_eq!(
            (&summary["fit"], &summary["parameters"]),
            (&found["fit"], &found["parameters"])
        );
    }
    assert!(folder.text("elsewhere/best.toml")?.contains("dem = \"../hill.asc\""));
    folder.refuses("lava calibrate hill.toml -o hill.toml", "is an input")
}

/// The stored half is in version 1 of the checkpoint.
fn a_stored_half_merges_into_the_same_map(device: &Device) -> Result<()> {
    let (folder, study) = (Folder::on(device)?, "lava hazard --runs 4 --steps 60");
    folder.write("first", include_bytes!("../../data/hazard-v1.checkpoint"))?;
    folder.run(&format!("{study} --part 2/2 --checkpoint second"))?;
    folder.run(&format!("{study} --merge second first -o merged"))?;
    folder.run(&format!("{study} -o whole"))?;
    assert!(super::files_of(&folder, "merged")? == super::files_of(&folder, "whole")?);
    folder.refuses(&format!("{study} --seed 1 --merge first second -o other"), "other input")
}
