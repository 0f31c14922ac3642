//! Systems that break the limits, or runs that cannot tell, and that must not pass.

use super::{flat_mask, folder_on, mask_text};
use crate::support::{Folder, Suite, shared};
use anyhow::Result;
use samebits::Device;
use samebits::kernels::orbit::Orbit;
use samebits::orbits::FiledSystem;
use samebits::orbits::epfd::{Mask, Plan, Precession, Receiver};
use samebits_tests::Random;
use serde_json::{Value, json};
use std::io::Read;

pub fn register(suite: &mut Suite) {
    suite.once(every_shells_tracks_are_even);
    suite.on_each_device(a_resonant_orbit_meets_the_beam_or_is_undecided);
    suite.on_each_device(the_curve_between_the_points_decides);
    suite.once(a_limit_for_all_of_the_time_needs_the_whole_run);
    suite.once(other_tables_of_the_band_are_named);
    suite.with_shared_data(|suite| {
        suite.on_each_device(a_filed_shell_is_ten_decibels_over_the_curve)
    });
}

const RUN: &str = "epfd --constellation meo.toml --station 20,0 --gso-lon 10 --mask mask.xml";

fn shell(altitude_km: f64, inclination_deg: f64) -> String {
    format!(
        "[[shell]]\naltitude_km = {altitude_km}\ninclination_deg = {inclination_deg}\n\
         planes = 4\nsatellites_per_plane = 5\n"
    )
}

fn folder_with(device: &Device, altitude_km: f64, mask: &str) -> Result<Folder> {
    let folder = folder_on(device)?;
    let rules = "min_elevation_deg = 10\nexclusion_deg = 5\nnco = 1\n";
    folder.write("meo.toml", rules.to_owned() + &shell(altitude_km, 55.0))?;
    folder.write("mask.xml", mask)?;
    Ok(folder)
}

fn in_band(mask: String, low_mhz: u32, high_mhz: u32) -> String {
    mask.replace("10700", &low_mhz.to_string()).replace("12750", &high_mhz.to_string())
}

#[track_caller]
fn assert_near(value: &Value, expected: f64, tolerance: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() <= tolerance, "{value}, not {expected}");
}

/// The widest gap between an orbit's ascending nodes in a run, over the gap if they were even.
fn unevenness(orbit: &Orbit, duration_s: f64) -> f64 {
    let (period, spacing) = orbit.nodal_pass();
    let count = (duration_s / period + 1e-6) as u32;
    let mut nodes: Vec<f64> = (0..count).map(|k| f64::from(k) * spacing % 360.0).collect();
    nodes.push(360.0);
    nodes.sort_by(f64::total_cmp);
    nodes.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max) * f64::from(count) / 360.0
}

fn every_shells_tracks_are_even() -> Result<()> {
    let mask = Mask::parse("flat", &flat_mask(-150.0))?;
    let (receiver, mut random) = (Receiver::new(&mask, 0.6, None, None)?, Random(69));
    for _ in 0..100 {
        let text = shell(random.between(400.0, 1500.0), random.between(1.0, 179.0))
            + &shell(random.between(400.0, 40_000.0), random.between(1.0, 179.0));
        let system = FiledSystem::parse("two", &text)?;
        let plan = Plan::with_precession(&system, &receiver, Default::default());
        for orbit in plan.fleet(&system, None)?.orbits().iter().step_by(20) {
            assert!(unevenness(orbit, plan.duration_s) < 1.001, "{text}");
        }
    }
    // Half a sidereal day: as printed, the nodes fall on two longitudes.
    let system = FiledSystem::parse("meo", &shell(20_167.0, 55.0))?;
    let plan = Plan::with_precession(&system, &receiver, Precession::Printed);
    assert_eq!(unevenness(&plan.fleet(&system, None)?.orbits()[0], plan.duration_s).round(), 579.0);
    Ok(())
}

/// In line, a flat mask gives its own value, which is 1 dB over the highest limit.
fn a_resonant_orbit_meets_the_beam_or_is_undecided(device: &Device) -> Result<()> {
    let folder = folder_with(device, 20_167.0, &flat_mask(-159.0))?;
    let even = folder.json(&format!("{RUN} --dish 0.6"))?;
    let found = &even["geometries"][0];
    assert!(even["verdict"] == "fail" && even["sampling"]["track_gap"].is_null(), "{even}");
    assert_near(&found["highest_dbw_m2"], -159.0, 0.1);
    assert_near(&found["points"][6]["percent_met"], 100.0 - 0.066, 0.01);

    let printed = folder.json(&format!("{RUN} --dish 0.6 --precession printed"))?;
    assert_near(&printed["geometries"][0]["highest_dbw_m2"], -190.8, 0.1);
    let gap = &printed["sampling"]["track_gap"];
    assert!(gap["width_deg"].as_f64() > gap["beam_deg"].as_f64(), "{gap}");
    assert_eq!((&printed["verdict"], &printed["steps"]), (&json!("undecided"), &even["steps"]));

    // With a length of the user's there is no precession. This orbit's own tracks then repeat.
    let folder = folder_with(device, 20_182.0, &flat_mask(-190.0))?;
    let said = folder.run(&format!("{RUN} --dish 0.6 --duration 600d"))?.stdout;
    assert!(said.contains("Verdict: undecided.\nThe tracks leave a gap"), "{said}");
    folder.refuses(&format!("{RUN} --dish 0.6 --duration 1d --precession even"), "cannot be used")
}

fn the_curve_between_the_points_decides(device: &Device) -> Result<()> {
    // The mask falls off towards the arc as the dish's gain rises, so the level hardly varies.
    let notch = |shift: f64| {
        let rows = [(-33, -135.0), (-10, -149.0), (0, -185.0), (10, -149.0), (33, -135.0)];
        let row = |(b, pfd)| format!(r#"<by_b b="{b}"><pfd c="0">{}</pfd></by_b>"#, pfd + shift);
        let table = format!(r#"<by_a a="0">{}</by_a>"#, rows.map(row).concat());
        in_band(mask_text("alpha_deltaLongitude", &table), 10_700, 11_700)
    };
    let folder = folder_with(device, 20_000.0, &notch(0.0))?;
    let summary = folder.json(&format!("{RUN} --dish 1.2"))?;
    let (found, curve) = (&summary["geometries"][0], &summary["geometries"][0]["curve"]);
    assert!(found["points_outcome"] == "pass" && summary["verdict"] == "fail", "{summary}");
    assert_near(&found["margin_db"], -2.1, 0.2);
    assert_near(&curve["epfd_dbw_m2"], -179.5, 1e-9);
    assert_near(&curve["percent_exceeded"], 66.0, 0.5);
    // On the line from 100% at −181.9 to 0.5% at −178.4.
    assert_near(&curve["percent_allowed"], 100.0 * 0.005f64.powf(2.4 / 3.5), 1e-9);

    // The margin is what it takes to pass, to a bin.
    for (shift, verdict) in [(-2.1, "fail"), (-2.2, "pass")] {
        folder.write("mask.xml", notch(shift))?;
        assert_eq!(folder.json(&format!("{RUN} --dish 1.2"))?["verdict"], verdict, "{shift}");
    }
    Ok(())
}

fn a_limit_for_all_of_the_time_needs_the_whole_run() -> Result<()> {
    let folder = folder_with(&Device::cpu(), 20_000.0, &in_band(flat_mask(-175.0), 3700, 4200))?;
    folder.write("c.csv", "epfd_dbw_m2,percent,refbw_khz\n-195.4,100,4\n")?;
    let run = format!("{RUN} --dish 1.8 --limits c.csv");
    let whole = folder.json(&run)?;
    assert_near(&whole["geometries"][0]["highest_dbw_m2"], -185.0, 0.05);
    assert_eq!(whole["verdict"], "fail");
    assert_eq!(folder.json(&format!("{run} --duration 1min"))?["verdict"], "undecided");

    folder.write("c.csv", "epfd_dbw_m2,percent,refbw_khz\n-184,100,4\n")?;
    for (options, verdict) in
        [("", "pass"), ("--duration 300d", "undecided"), ("--step 1h", "undecided")]
    {
        assert_eq!(folder.json(&format!("{run} {options}"))?["verdict"], verdict, "{options}");
    }
    Ok(())
}

fn other_tables_of_the_band_are_named() -> Result<()> {
    let folder = folder_on(&Device::cpu())?;
    let ring =
        "min_elevation_deg = 0\nexclusion_deg = 0\nnco = 1\n".to_owned() + &shell(8000.0, 0.0);
    folder.write("meo.toml", ring)?;
    folder.write("own.csv", "epfd,percent\n-160,100\n")?;
    for (low, high, options, left_out) in [
        (10_700, 11_700, "", &[][..]),
        (10_700, 11_701, "", &["22-1D"]),
        (12_000, 12_000, "", &["22-1D"]),
        (11_700, 12_700, "--limits own.csv", &["22-1A", "22-1D"]),
        (19_700, 20_200, "--limits own.csv", &[]),
        (17_700, 20_200, "--limits own.csv", &["22-1B", "22-1C"]),
        (10_700, 18_000, "", &["22-1B", "22-1D"]),
    ] {
        folder.write("mask.xml", in_band(flat_mask(-200.0), low, high))?;
        let summary = folder.json(&format!("{RUN} --dish 0.6 {options}"))?;
        let verdict = if left_out.is_empty() { "pass" } else { "incomplete" };
        assert_eq!(
            (&summary["verdict"], &summary["not_examined"]),
            (&json!(verdict), &json!(left_out))
        );
    }
    let said = folder.run(&format!("{RUN} --dish 0.6"))?.stdout;
    assert!(said.contains("Verdict: incomplete") && said.contains("Table 22-1D"), "{said}");
    Ok(())
}

fn a_filed_shell_is_ten_decibels_over_the_curve(device: &Device) -> Result<()> {
    let (folder, mut mask) = (Folder::on(device)?, Vec::new());
    let zipped = std::fs::File::open(shared("orbits/epfd/data/made/steam2b-rebuilt.xml.gz"))?;
    flate2::read::GzDecoder::new(zipped).read_to_end(&mut mask)?;
    folder.write("mask.xml", mask)?;
    folder.take(&shared("orbits/epfd/data/limits/22-1C-2.5m.csv"))?;
    let summary = folder.json(
        "epfd --constellation steam-2 --mask mask.xml --limits 22-1C-2.5m.csv --dish 2.5 \
         --frequency-mhz 19700.02 --station 40,0 --gso-lon 10 --duration 2d --step 2s",
    )?;
    let found = &summary["geometries"][0];
    assert_eq!(summary["verdict"], "fail");
    assert_near(&found["points_margin_db"], 12.4, 0.15);
    assert_near(&found["margin_db"], -10.9, 0.3);
    assert_near(&found["curve"]["percent_exceeded"], 86.0, 0.5);
    assert_near(&found["curve"]["percent_allowed"], 5.8, 0.05);
    Ok(())
}
