//! The studies' typed options, as a Rust program uses them.

use crate::elements::TLE;
use crate::spectrum::EXAMPLE_MASK;
use crate::support::{Folder, Suite};
use anyhow::{Context as _, Result};
use samebits::device::Choice;
use samebits::files::InputFile;
use samebits::orbits::{EarthModel, Satellites, Stations, alpha, coverage, epfd, events};
use samebits::study::{Cluster, Context, LongStudy, Order, Record, Study, parts::Part};
use samebits::{Device, Error, lava};
use serde_json::{Value, json};
use std::marker::PhantomData;

pub fn register(suite: &mut Suite) {
    suite.once(a_checkpoints_identity_has_every_option_that_matters);
    suite.once(a_rust_caller_gets_the_commands_defaults);
    suite.once(errors_name_options_as_data);
    suite.once(a_cluster_needs_no_files_and_gives_the_same_report);
    suite.once(a_table_stands_for_a_toml_file);
}

/// Options that change no result of a run's steps, so that its checkpoints need not differ.
/// `skip_bad` and `no_checksum` act only through the element sets, which the identity has.
const NEUTRAL: [&str; 7] =
    ["output", "distribution", "plot", "format", "rows", "skip_bad", "no_checksum"];

fn merged(mut options: Value, more: &Value) -> Value {
    for (key, value) in more.as_object().into_iter().flatten() {
        options[key] = value.clone();
    }
    options
}

/// Each change is an option's other value, and any further options that it needs beside `base`.
fn check_identity<S: LongStudy + Default>(
    folder: &Folder,
    base: &Value,
    changes: &[(&str, Value, Value)],
    neutral: &[&str],
) -> Result<()> {
    let identity = |options: Value| -> Result<Vec<u8>> {
        let path = folder.path("identity");
        let options: S = serde_json::from_value(merged(options, &json!({ "checkpoint": path })))?;
        // So small a part has no steps, and writes only the checkpoint's header.
        options.run_part(Part::new(1, u32::MAX)?, &Device::cpu())?;
        let header = std::fs::read(&path)?;
        std::fs::remove_file(path)?;
        Ok(header)
    };
    let all = serde_json::to_value(S::default())?;
    for name in all.as_object().context("not an object")?.keys().map(String::as_str) {
        let Some((_, value, needs)) = changes.iter().find(|change| change.0 == name) else {
            let is_neutral = NEUTRAL.contains(&name) || neutral.contains(&name);
            assert!(is_neutral, "{}: give `{name}` a change, or list it as neutral", S::NAME);
            continue;
        };
        let before = merged(base.clone(), needs);
        let after = merged(before.clone(), &json!({ name: value }));
        assert!(
            identity(before)? != identity(after)?,
            "{}: the identity ignores `{name}`",
            S::NAME
        );
    }
    Ok(())
}

fn a_checkpoints_identity_has_every_option_that_matters() -> Result<()> {
    let folder = Folder::new()?;
    let (sets, mask) = (folder.write("a.tle", TLE)?, folder.write("mask.xml", EXAMPLE_MASK)?);
    let fewer_sets = folder.write("b.tle", TLE.lines().take(3).collect::<Vec<_>>().join("\n"))?;
    let other_mask = folder.write("other.xml", EXAMPLE_MASK.replace("-178<", "-177<"))?;
    let stations = folder.write("stations.csv", "lat,lon\n20,20\n")?;
    let limits = folder.write("limits.csv", "epfd_dbw_m2,percent,refbw_khz\n-160,100,1000\n")?;
    let of_sets = json!({ "constellation": null, "elements": [sets] });
    let change = |name, value| (name, value, Value::Null);
    let with = |own: Vec<_>| {
        let shared = vec![
            ("elements", json!([fewer_sets]), of_sets.clone()),
            ("start", json!("2026-06-02"), of_sets.clone()),
            change("constellation", json!("oneweb")),
            change("duration", json!("2h")),
            change("station", json!([[9, 9, 1]])),
            change("station_ecef", json!([[6_378_145, 0, 0]])),
            change("stations", json!(stations)),
            change("earth", json!("wgs84")),
            change("min_elevation", json!(11)),
        ];
        [shared, own].concat()
    };
    let base = json!({
        "constellation": "steam-2", "station": [[9, 9]], "duration": "1h",
        "min_elevation": 10, "exclusion": 5, "nco": 2,
    });
    let (step, exclusion) = (change("step", json!("7s")), change("exclusion", json!(6)));

    let own = vec![
        step.clone(),
        change("within", json!([4])),
        change("rows", json!(true)),
        change("output", json!("sightings.csv")),
        change("plot", json!("sky.png")),
        ("below", json!(3), json!({ "rows": true })),
    ];
    check_identity::<alpha::Options>(&folder, &base, &with(own), &[])?;

    let own = vec![change("within", json!(4)), change("gso_lon", json!(4))];
    let of_events = merged(base.clone(), &json!({ "within": 3 }));
    check_identity::<events::Options>(&folder, &of_events, &with(own), &["step"])?;

    let own = vec![
        step.clone(),
        exclusion.clone(),
        ("grid", json!(2), json!({ "station": [] })),
        change("serving", json!("highest")),
        change("seed", json!(2)),
    ];
    check_identity::<coverage::Options>(&folder, &base, &with(own), &[])?;

    let own = vec![
        step,
        exclusion,
        change("mask", json!(other_mask)),
        change("dish", json!(1.2)),
        change("gso_lon", json!([1])),
        change("nco", json!(3)),
        change("limits", json!(limits)),
        change("frequency_mhz", json!(11_000)),
        ("precession", json!("printed"), json!({ "duration": null })),
    ];
    let of_epfd = merged(base, &json!({ "mask": mask, "dish": 0.6, "gso_lon": [0] }));
    check_identity::<epfd::Options>(&folder, &of_epfd, &with(own), &[])?;

    let changes = [
        change("scenario", json!({ "name": "scenario", "table": slope(&folder)? })),
        change("sea_level", json!(-5)),
        change("runs", json!(3)),
        change("seed", json!(1)),
        change("steps", json!(9)),
        change("until", json!("1h")),
    ];
    check_identity::<lava::hazard::Options>(&folder, &json!({ "runs": 2 }), &changes, &[])
}

/// A scenario on a small slope, whose DEM is put in the folder.
fn slope(folder: &Folder) -> Result<Value> {
    let rows: String = (0..9).map(|row| format!("{} ", 90 - 2 * row).repeat(9) + "\n").collect();
    let header = "ncols 9\nnrows 9\nxllcorner 0\nyllcorner 0\ncellsize 10\n";
    Ok(json!({
        "name": "slope",
        "dem": folder.write("slope.asc", header.to_owned() + &rows)?,
        "set": "A",
        "vent": [{ "x_m": 45, "y_m": 65, "rate_m3_s": 1, "duration": "1h" }],
        "hazard": { "rate_m3_s": [0.5, 2] },
    }))
}

fn for_an_hour(constellation: impl Into<InputFile>) -> Result<Satellites> {
    let (constellation, duration) = (Some(constellation.into()), Some("1h".parse()?));
    Ok(Satellites { constellation, duration, ..Default::default() })
}

fn a_rust_caller_gets_the_commands_defaults() -> Result<()> {
    let (satellites, stations) = (for_an_hour("steam-2")?, Stations::at(48.85, 2.35));
    let report = alpha::Options { satellites, stations, ..Default::default() }.run(&Choice::Cpu)?;
    assert_eq!((report.scene.earth, report.scene.min_elevation_deg), (EarthModel::S1503, 40.0));
    let command = "alpha --constellation steam-2 --station 48.85,2.35 --duration 1h";
    assert_eq!(json!(report).to_string(), Folder::new()?.json(command)?.to_string());
    Ok(())
}

fn errors_name_options_as_data() -> Result<()> {
    let options = coverage::Options { satellites: for_an_hour("oneweb")?, ..Default::default() };
    let Err(Error::Input(message)) = options.run(&Device::cpu()) else { panic!("not refused") };
    assert!(message.starts_with("give `exclusion`: "), "{message}");
    assert!(message.spelled(|name, _| format!("<{name}>")).starts_with("give <exclusion>: "));
    // Users' text is not taken for an option.
    Folder::new()?.refuses("alpha --constellation step --station 0,0", "`step` is neither")
}

/// Removes the input files, then runs three ranges of the steps, last first.
struct Elsewhere<'a, S>(&'a Folder, PhantomData<S>);

impl<S: LongStudy> Context for Elsewhere<'_, S> {
    fn choice(&self) -> Choice {
        Choice::Cpu
    }

    fn cluster(&self) -> Option<&dyn Cluster> {
        Some(self)
    }
}

impl<S: LongStudy> Cluster for Elsewhere<'_, S> {
    fn run(
        &self,
        order: Order,
        deliver: &mut dyn FnMut(Record) -> samebits::Result<()>,
    ) -> samebits::Result<()> {
        // The hidden files are outputs under way.
        for name in self.0.names().unwrap().iter().filter(|name| !name.starts_with('.')) {
            std::fs::remove_file(self.0.path(name)).unwrap();
        }
        let end = order.steps[0].end;
        let ranges = [end / 2..end, 1..end / 2, 0..1];
        ranges.into_iter().try_for_each(|steps| {
            S::run_steps(&order.job, steps, &Device::cpu())?.into_iter().try_for_each(&mut *deliver)
        })
    }
}

fn assert_same_on_a_cluster<S: LongStudy>(folder: &Folder, options: Value) -> Result<()> {
    use samebits::study::Report;
    let options: S = serde_json::from_value(options)?;
    let whole = |report: S::Report| (json!(report), format!("{:?}", report.into_data()));
    let alone = whole(options.run(&Device::cpu())?);
    assert!(alone.1.len() > 1000, "{}", alone.1);
    assert!(whole(options.run(&Elsewhere::<S>(folder, PhantomData))?) == alone, "{}", S::NAME);
    Ok(())
}

fn a_cluster_needs_no_files_and_gives_the_same_report() -> Result<()> {
    let folder = Folder::new()?;
    let sets = folder.write("sets.tle", TLE)?;
    let stations = folder.write("stations.csv", "name,lat,lon\nA,20,20\nB,-5,100\n")?;
    let options = json!({ "elements": [sets], "stations": stations, "step": "1min", "rows": true, "plot": folder.path("sky.svg") });
    assert_same_on_a_cluster::<alpha::Options>(&folder, options)?;
    let scenario = json!({ "name": "scenario", "table": slope(&folder)? });
    let options = json!({ "scenario": scenario, "runs": 5, "steps": 30 });
    assert_same_on_a_cluster::<lava::hazard::Options>(&folder, options)
}

fn a_table_stands_for_a_toml_file() -> Result<()> {
    let survey = |constellation: InputFile| -> Result<Value> {
        let (satellites, stations) = (for_an_hour(constellation)?, Stations::at(9.0, 9.0));
        Ok(json!(
            alpha::Options { satellites, stations, ..Default::default() }.run(&Device::cpu())?
        ))
    };
    let (folder, text) = (Folder::new()?, crate::filed::VERSION_1);
    let of_text = |text: &str| Ok::<_, anyhow::Error>(InputFile::of_table("mine", &text.parse()?));
    assert_eq!(survey(of_text(text)?)?, survey(folder.write("v1.toml", text)?.into())?);
    // The user never saw a line of it, so an error names the table or the key.
    for (wrong, cause) in [
        (text.replace("planes = 2", "planes = 0"), "mine: at `shell[1]`: "),
        (text.replace("phasing", "phase"), "mine: at `phase = 1`: unknown field"),
    ] {
        let error = survey(of_text(&wrong)?).unwrap_err().to_string();
        assert!(error.starts_with(cause), "{error}");
    }
    Ok(())
}
