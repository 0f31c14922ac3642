//! Every row of the outside references: alpha, and Vallado's verification cases of SGP4.

use crate::support::{Folder, Row, Suite, degrees_apart, rows_of, shared};
use anyhow::{Context, Result};
use samebits::Device;
use samebits::kernels::DVec3;
use samebits::kernels::orbit::{Fault, Frame, Orbit, States};
use samebits::orbits::{Catalogue, EarthModel, Fleet, ReadOptions, RowOutput, Site, Study};
use samebits::time::{DAY, SECOND, Times, parse_utc};
use std::collections::HashMap;
use std::fs;

pub fn register(suite: &mut Suite) {
    suite.with_shared_data(|suite| {
        suite.on_each_device(geometry);
        suite.on_each_device(sphere);
        suite.on_each_device(end_to_end);
        suite.on_each_device(vallado);
        suite.on_each_device(a_set_that_turns_to_nonsense_drops_out);
        suite.on_each_device(nothing_outlives_its_decay);
    });
}

/// Checks a column, in which an empty value matches only an empty one.
fn assert_angle(got: &Row, expected: &Row, column: &str, tolerance: f64) {
    let (a, b) = (got.number(column), expected.number(column));
    let apart = if column.contains("alpha") { (a - b).abs() } else { degrees_apart(a, b) };
    assert!(apart <= tolerance || (a.is_nan() && b.is_nan()), "{column} is {a} for {expected:?}");
}

fn positions(device: &Device, name: &str, earth: &str, count: usize) -> Result<Vec<(Row, Row)>> {
    let folder = Folder::on(device)?;
    folder.take(&shared(&format!("orbits/reference/{name}")))?;
    folder.run(&format!("alpha --positions {name} --earth {earth} -o out.csv"))?;
    let (got, expected) = (folder.rows("out.csv")?, folder.rows(name)?);
    assert_eq!((got.len(), expected.len()), (count, count));
    Ok(got.into_iter().zip(expected).collect())
}

fn geometry(device: &Device) -> Result<()> {
    for (got, expected) in positions(device, "alpha_geometry.csv", "wgs84", 2020)? {
        assert_angle(&got, &expected, "alpha_deg", 1e-9);
        assert_angle(&got, &expected, "elevation_deg", 1e-9);
        let is_tie = expected.number("runner_up_deg") - expected.number("alpha_deg") < 1e-9;
        if !is_tie && expected.text("case") != "equator_due_pole" {
            assert_angle(&got, &expected, "arc_lon_deg", 1e-9);
        }
    }
    Ok(())
}

fn sphere(device: &Device) -> Result<()> {
    for (got, expected) in positions(device, "alpha_s1503_sphere.csv", "s1503", 500)? {
        for column in ["signed_alpha_deg", "arc_lon_deg", "delta_lon_deg"] {
            assert_angle(&got, &expected, column, 1e-9);
        }
    }
    Ok(())
}

fn end_to_end(device: &Device) -> Result<()> {
    let mut catalogues = HashMap::new();
    for name in ["starlink.tle", "oneweb.tle", "active.tle"] {
        let path = shared(&format!("orbits/data/{name}"));
        catalogues.insert(name, Catalogue::read(&[path], ReadOptions::default())?);
    }
    let rows = rows_of(&shared("orbits/reference/alpha_end_to_end.csv"))?;
    assert_eq!(rows.len(), 1000);
    let folder = Folder::new()?;
    for expected in rows {
        let sets = &catalogues[expected.text("tle_file")].sets;
        let set = sets.iter().find(|set| f64::from(set.norad_id) == expected.number("norad_id"));
        let times = Times::new(parse_utc(expected.text("utc"))?, 0, SECOND)?;
        let fleet = Fleet::of_elements(std::slice::from_ref(set.context("no such set")?), times);
        let [lat, lon, height] = ["lat_deg", "lon_deg", "height_m"]
            .map(|name| expected.number(&format!("station_{name}")));
        let site = Site::geodetic(None, lat, lon, height, EarthModel::Wgs84)?;
        let target = samebits::files::TableTarget::create(&folder.path("out.csv"))?;
        let rows = Some(RowOutput { target, below_deg: None });
        Study::new(&fleet, &[site], -90.0)?.survey(device, &[], rows, |_| ())?;

        let got = &folder.rows("out.csv")?[0];
        for column in ["alpha_deg", "arc_lon_deg", "elevation_deg", "azimuth_deg"] {
            assert_angle(got, &expected, column, 1e-6);
        }
        let miss = got.vector("sat_?_m").distance(expected.vector("sat_?_m"));
        assert!(miss < 2e-3, "{miss} m for {expected:?}");
        assert!((got.number("range_m") - expected.number("range_m")).abs() < 2e-3, "{expected:?}");
    }
    Ok(())
}

fn vallado(device: &Device) -> Result<()> {
    let path = shared("orbits/data/vallado/SGP4-VER.TLE");
    let error = Catalogue::read(&[&path], ReadOptions::default()).unwrap_err().to_string();
    assert!(error.contains("checksum"), "{error}");
    let unchecked = ReadOptions { ignore_checksums: true, ..ReadOptions::default() };
    let sets = Catalogue::read(&[&path], unchecked)?.sets;
    let text = fs::read_to_string(&path)?;
    let numbers = |line: &str, count| -> Vec<f64> {
        line.split_whitespace().take(count).map(|word| word.parse().unwrap()).collect()
    };
    let runs =
        text.lines().filter(|line| line.starts_with("2 ")).map(|line| numbers(&line[69..], 3));
    let results = fs::read_to_string(shared("orbits/data/vallado/tcppver.out"))?;
    let lines: Vec<&str> = results.lines().collect();
    let cases: Vec<_> = lines.split(|line| line.contains("xx")).skip(1).collect();
    assert_eq!((sets.len(), cases.len()), (33, 33));

    let mut faults = vec![];
    for ((set, run), case) in sets.iter().zip(runs).zip(cases) {
        let (id, (orbit, deep)) = (set.norad_id, Orbit::sgp4(&set.elements, 0));
        let tables = (&device.upload(&[orbit])?, &device.upload(deep.as_slice())?);
        let instant = |minutes: f64| set.elements.epoch + (minutes * 60e9).round() as i64;
        let state = |minutes| -> Result<_> {
            Ok(device.map_slice::<States>(Frame::TEME, tables, 1, &[instant(minutes)])?[0])
        };
        // The one row of 33334 is left over from the case before: SGP4 fails at its epoch.
        let rows: Vec<_> =
            case.iter().filter(|_| id != 33334).map(|line| numbers(line, 7)).collect();
        for row in &rows {
            let state = state(row[0])?;
            let miss = state.position.distance(1000.0 * DVec3::from_slice(&row[1..4]));
            let slip = state.velocity.distance(1000.0 * DVec3::from_slice(&row[4..7]));
            assert!(miss < 1e-3 && slip < 1e-5, "{id} at {} min: {miss} m, {slip} m/s", row[0]);
        }
        // A listing that stops short does so at the first step that gave an error.
        let last = rows.last().map(|row| row[0]);
        if last.is_none_or(|last| last < run[1] - 1e-6) {
            let next = last.map_or(0.0, |last| last + run[2]);
            assert!(state(next)?.position.is_nan(), "{id} at {next} min");
            let failure = orbit.first_failure(deep.as_slice(), instant(next));
            faults.push((id, failure.context("no failure")?.fault));
        }
    }
    use Fault::{Decayed, Eccentricity};
    let expected = [
        (22312, Eccentricity),
        (28350, Eccentricity),
        (28872, Decayed),
        (29141, Decayed),
        (33333, Eccentricity),
        (33334, Eccentricity),
        (20413, Decayed),
    ];
    assert_eq!(faults, expected);
    Ok(())
}

fn a_set_that_turns_to_nonsense_drops_out(device: &Device) -> Result<()> {
    let notes = fs::read_to_string(shared("orbits/NOTES.md"))?;
    let set: Vec<&str> = notes.lines().filter(|line| line.contains(" 55897")).collect();
    let folder = Folder::on(device)?;
    folder.write("set.tle", set.join("\n"))?;
    let sky = "alpha set.tle --station 0,0 --min-elevation -90 --step 1min";

    let whole = folder.json(&format!("{sky} --duration 60d"))?;
    let gone = parse_utc(whole["dropped"][0]["from_utc"].as_str().context("not dropped")?)?;
    let alive = gone - parse_utc(whole["start_utc"].as_str().unwrap())?;
    assert!((DAY / 2..3 * DAY).contains(&alive), "{whole}");
    assert_eq!(whole["stations"][0]["sightings"], alive / (60 * SECOND) + 1);

    // Here plain SGP4 gives 2.2e10 km and no error.
    let late = folder.json(&format!("{sky} --start 2025-03-20T21:39:16Z"))?;
    assert_eq!(late["dropped"], whole["dropped"]);
    assert_eq!(late["stations"][0]["sightings"], 0);
    Ok(())
}

/// Ninety days on, plain SGP4 fails for 504 Starlinks and silently flings 66 more far away.
fn nothing_outlives_its_decay(device: &Device) -> Result<()> {
    let folder = Folder::on(device)?;
    folder.take(&shared("orbits/data/starlink.tle"))?;
    let summary =
        folder.json("propagate starlink.tle --start 2026-08-28 --duration 0 -o out.csv")?;
    let (rows, dropped) = (folder.rows("out.csv")?, summary["dropped"].as_array().unwrap().len());
    assert!((570..700).contains(&dropped) && rows.len() + dropped == 10_395, "{dropped}");
    for row in rows {
        assert!((6.378e6..1.1e7).contains(&row.vector("?_m").length()), "{row:?}");
    }
    Ok(())
}
