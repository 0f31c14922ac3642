//! Coverage against a count of `samebits alpha`'s rows, and against a published distribution.

use super::folder_on;
use crate::support::{Folder, Row, Suite, rows_of, shared, variants};
use anyhow::Result;
use samebits::Device;
use samebits::orbits::coverage::{CoverageStudy, Places, Rules, Serving};
use samebits::orbits::{EarthModel, FiledSystem, Fleet};
use samebits::parts::Journal;
use samebits::time::{SECOND, Times};
use std::io::Read;

pub fn register(suite: &mut Suite) {
    suite.on_each_device(figures_agree_with_a_count_of_sightings);
    suite.on_each_device(no_setting_changes_a_figure);
    suite.once(a_grid_is_its_cells_centres);
    suite.once(bad_usage_is_refused);
    suite.with_shared_data(|suite| suite.on_each_device(the_published_distribution_is_reproduced));
}

fn figures_agree_with_a_count_of_sightings(device: &Device) -> Result<()> {
    const STEPS: usize = 1441;
    let folder = folder_on(device)?;
    let scene = "--constellation oneweb --station 3,20 --station -41,-60 --station 86,0 --min-elevation 52 --duration 2h --step 5s";
    folder.run(&format!("alpha {scene} -o alpha.csv"))?;
    let sightings = folder.rows("alpha.csv")?;
    let [highest, random, other] =
        ["--serving highest -o out.csv", "", "--seed 2"].map(|options| {
            folder.json(&format!("coverage {scene} --exclusion 21.5 {options}")).unwrap()
        });
    assert!(random["stations"][0]["serving_alpha"] != other["stations"][0]["serving_alpha"]);

    for (index, station) in folder.rows("out.csv")?.iter().enumerate() {
        let mut seen: Vec<Vec<&Row>> = vec![Vec::new(); STEPS];
        for row in sightings.iter().filter(|row| row.text("station") == station.text("station")) {
            seen[row.number("time_s") as usize / 5].push(row);
        }
        let is_usable =
            |row: &&Row| row.text("alpha_deg").is_empty() || row.number("alpha_deg") >= 21.5;
        let usable: Vec<Vec<&Row>> =
            seen.iter().map(|rows| rows.iter().copied().filter(is_usable).collect()).collect();
        for (prefix, steps) in [("", &usable), ("no_zone_", &seen)] {
            let outages =
                steps.chunk_by(|a, b| a.is_empty() && b.is_empty()).filter(|run| run[0].is_empty());
            assert_eq!(
                ["covered_share", "mean_usable", "longest_outage_s"]
                    .map(|key| station.number(&format!("{prefix}{key}"))),
                [
                    steps.iter().filter(|rows| !rows.is_empty()).count() as f64 / STEPS as f64,
                    steps.iter().map(Vec::len).sum::<usize>() as f64 / STEPS as f64,
                    5.0 * outages.map(<[_]>::len).max().unwrap_or(0) as f64,
                ]
            );
        }
        assert!(
            index != 0
                || station.number("longest_outage_s") > station.number("no_zone_longest_outage_s")
        );

        let (mut of_highest, mut of_any) = (vec![0; 180], vec![0.0; 180]);
        for rows in usable
            .iter()
            .filter(|rows| rows.first().is_some_and(|row| !row.text("alpha_deg").is_empty()))
        {
            let top = rows
                .iter()
                .max_by(|a, b| a.number("elevation_deg").total_cmp(&b.number("elevation_deg")))
                .unwrap();
            of_highest[top.number("alpha_deg") as usize] += 1;
            rows.iter().for_each(|row| {
                of_any[row.number("alpha_deg") as usize] += 1.0 / rows.len() as f64
            });
        }
        let counts = |summary: &serde_json::Value| {
            serde_json::from_value::<Vec<u32>>(
                summary["stations"][index]["serving_alpha"]["counts"].clone(),
            )
        };
        assert_eq!(counts(&highest)?, of_highest);
        for (drawn, mean) in counts(&random)?.into_iter().zip(of_any) {
            assert!((f64::from(drawn) - mean).abs() <= 4.0 * mean.sqrt(), "{drawn} for {mean}");
        }
    }
    Ok(())
}

fn no_setting_changes_a_figure(device: &Device) -> Result<()> {
    let fleet = Fleet::of_filed(
        &FiledSystem::parse("v1", crate::filed::VERSION_1)?,
        Times::new(0, 1100 * 20 * SECOND, 20 * SECOND)?,
    );
    let run = |device: &Device, chunk| -> Result<_> {
        let rules = Rules {
            min_elevation_deg: 5.0,
            exclusion_deg: 20.0,
            serving: Serving::Random { seed: 3 },
        };
        let study = CoverageStudy::new(&fleet, Places::grid(20.0, EarthModel::S1503)?, rules)?
            .with_chunks_of(chunk);
        let coverage = study.finish(&Journal::of_run(&study, device)?)?;
        let figures: Vec<_> = (0..162).map(|place| coverage.at(place)).collect();
        Ok((
            figures,
            (0..9).flat_map(|band| coverage.serving_alpha(band).to_vec()).collect::<Vec<_>>(),
        ))
    };
    let expected = run(&Device::cpu(), 3)?;
    assert!(expected.0.iter().any(|[zone, none]| zone.longest_outage_s > none.longest_outage_s
        && none.longest_outage_s > 600.0));
    for (variant, chunk) in variants(device)?.iter().zip([usize::MAX, 50, 1025]) {
        assert!(run(variant, chunk)? == expected, "{variant}");
    }
    Ok(())
}

fn a_grid_is_its_cells_centres() -> Result<()> {
    let (folder, run) =
        (folder_on(&Device::cpu())?, "coverage --constellation v1.toml --step 1min");
    let summary = folder
        .json(&format!("{run} --grid 45 -o grid.csv --distribution alphas.csv --plot map.svg"))?;
    folder.run(&format!("{run} --station 22.5,-112.5 -o one.csv --plot one.png"))?;
    let (cells, one) = (folder.rows("grid.csv")?, folder.rows("one.csv")?.remove(0));
    let header = folder.text("grid.csv")?.lines().next().unwrap().to_owned();
    assert!(
        cells.len() == 32 && header.split(',').all(|key| cells[9].text(key) == one.text(key)),
        "{one:?}"
    );
    let area = |cell: &Row| cell.number("lat_deg").to_radians().cos();
    let mean = cells.iter().map(|cell| area(cell) * cell.number("mean_usable")).sum::<f64>()
        / cells.iter().map(area).sum::<f64>();
    assert!(
        (summary["overall"]["with_zone"]["mean_usable"].as_f64().unwrap() - mean).abs() < 1e-12
    );
    assert_eq!(folder.rows("alphas.csv")?.len(), 4 * 180);
    assert!(folder.text("map.svg")?.contains("Time covered by latitude"));

    // The one strip of the GeoTIFF follows its header, and holds the same numbers.
    folder.run(&format!("{run} --grid 45 -o grid.tif"))?;
    let (tiff, mut strip) = (std::fs::read(folder.path("grid.tif"))?, Vec::new());
    let inflates =
        |&at: &usize| flate2::read::ZlibDecoder::new(&tiff[at..]).read_to_end(&mut strip).is_ok();
    (8..tiff.len()).find(inflates).expect("a deflated strip");
    let expected = cells
        .iter()
        .flat_map(|cell| header.split(',').skip(2).flat_map(|key| cell.number(key).to_le_bytes()));
    assert!(
        strip.ends_with(&expected.collect::<Vec<_>>())
            && String::from_utf8_lossy(&tiff).contains("no_zone_mean_usable")
    );
    Ok(())
}

fn bad_usage_is_refused() -> Result<()> {
    let folder = folder_on(&Device::cpu())?;
    let names = folder.names()?;
    folder.refuses("coverage sets.csv --min-elevation 10", "give --exclusion")?;
    folder.refuses("coverage sets.csv --exclusion 10", "give --min-elevation")?;
    for (options, cause) in [
        ("--grid 7", "divide 180"),
        ("--grid 0.001", "from 0.25"),
        ("--grid 0", "divide 180"),
        ("--grid 1 --station 0,0", "cannot be used with"),
        ("--station 0,0 -o out.tif", "a GeoTIFF holds a world grid"),
        ("-o out.asc", ".parquet or .tif"),
        ("--exclusion -1", "outside 0 to 180"),
        ("--min-elevation 91", "outside -90 to 90"),
        ("-o a.csv --distribution ./a.csv", "two outputs"),
        ("--checkpoint v1.toml", "is an input"),
    ] {
        folder.refuses(&format!("coverage --constellation v1.toml {options}"), cause)?;
    }
    assert_eq!(folder.names()?, names);
    Ok(())
}

/// The command is the manual's own.
fn the_published_distribution_is_reproduced(device: &Device) -> Result<()> {
    let manual = include_str!("../../../docs/coverage.md");
    let command = manual
        .split("samebits ")
        .find(|text| text.starts_with("coverage --constellation steam-2"))
        .unwrap();
    let folder = Folder::on(device)?;
    folder.run(&command.split("```").next().unwrap().replace('\\', ""))?;
    let (ours, mut compared) = (folder.rows("steam-2.csv")?, 0);
    for published in rows_of(&shared("orbits/reference/steam2_alpha_cdf_published.csv"))? {
        for row in
            ours.iter().filter(|row| row.number("alpha_deg") == published.number("alpha_deg"))
        {
            let expected = published.number(&format!("lat_{}", row.number("lat_deg")));
            assert!(
                (row.number("share_under") - expected).abs() <= 0.01,
                "{row:?}, not {expected}"
            );
            compared += 1;
        }
    }
    assert_eq!(compared, 6 * 16);
    Ok(())
}
