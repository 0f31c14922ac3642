//! The conventions of the command line: defaults, refusals, and what happens to files.

use crate::elements::TLE;
use crate::support::{Folder, Ran, Suite, omm_csv, random_sets};
use anyhow::Result;
use samebits::Device;
use samebits_tests::Random;

pub fn register(suite: &mut Suite) {
    suite.once(defaults_come_from_the_input_and_are_named);
    suite.once(bad_usage_is_refused_and_leaves_nothing);
    suite.once(a_bad_record_stops_the_run_unless_skipped);
    suite.once(without_a_gpu_the_reason_is_given);
    suite.once(names_stay_text);
    #[cfg(target_os = "linux")]
    suite.once(a_terminal_is_sent_no_control_characters);
    suite.once(standard_output_takes_the_table);
    suite.on_each_device(the_device_is_listed_and_named);
    suite.on_each_device(plots_are_the_same_pictures);
}

const ALPHA: &str = "alpha sets.tle --station -33.9,-70.7";

fn folder_with_sets() -> Result<Folder> {
    let folder = Folder::new()?;
    folder.write("sets.tle", TLE)?;
    Ok(folder)
}

fn defaults_come_from_the_input_and_are_named() -> Result<()> {
    let folder = folder_with_sets()?;
    let ran = folder.run(ALPHA)?;
    for line in [
        "Times: 2026-05-31T12:00:00Z to 2026-06-01T12:00:00Z, every 1 s (86,401 steps)",
        "Minimum elevation: 0°",
        "Earth: the WGS84 ellipsoid",
        "Station 33.9S 70.7W",
    ] {
        assert!(ran.stdout.contains(line) && !ran.stderr.contains("warning"), "{line}: {ran:?}");
    }
    let late = folder.run(&format!("{ALPHA} --start 2026-06-14 --step 1h --quiet"))?;
    assert!(late.stderr.starts_with("warning: the run is more than 14 days"), "{late:?}");
    Ok(())
}

fn bad_usage_is_refused_and_leaves_nothing() -> Result<()> {
    let folder = folder_with_sets()?;
    for (options, cause) in [
        ("--step 0", "the step must be"),
        ("--step 1ns", "the limit is 10^12"),
        ("--duration 24", "with a unit"),
        ("--duration 1000000y", "limit of 100 years"),
        ("--start 01/06/2026", "the day or the month"),
        ("--start 2026-06-01T12:00[Europe/Paris]", "names a time zone; give its offset"),
        ("--station 91,0", "the latitude 91"),
        ("--station 48.85", "LAT,LON"),
        ("--station -33.9,-70.7", "given twice"),
        ("--min-elevation nan", "the minimum elevation"),
        ("--within 3,0", "--within"),
        ("--below 0", "--below"),
        ("--below 0 --plot sky.png --step 1ms --duration 9y", "--below"),
        ("--plot sky.jpg", ".png"),
        ("--plot missing/sky.png", "cannot write there"),
        ("--constellation kuiper", "cannot be used with"),
        ("--device tpu", "auto, cpu, gpu"),
        ("missing.tle", "missing.tle"),
    ] {
        folder.refuses(&format!("{ALPHA} -o out.csv {options}"), cause)?;
    }
    folder.refuses(&format!("{ALPHA} -o out.xlsx"), ".csv or .parquet")?;
    folder.refuses(&format!("{ALPHA} -o - --json"), "standard output")?;
    folder.refuses("alpha sets.tle", "give a station")?;
    folder
        .refuses("alpha --constellation starlink --station 0,0", "starlink-gen1, starlink-gen2")?;
    folder.refuses("alpha --constellation kuiper --station 0,0 --start 2026-06-01", "no date")?;
    assert_eq!(folder.names()?, ["sets.tle"]);

    folder.write("sets.csv", TLE)?;
    folder.refuses("propagate sets.csv -o ./sets.csv", "is an input")?;
    assert_eq!(folder.text("sets.csv")?, TLE);
    Ok(())
}

fn a_bad_record_stops_the_run_unless_skipped() -> Result<()> {
    let folder = Folder::new()?;
    folder.write("sets.tle", TLE.replace("53.0500", "53.0600"))?;
    let run = "propagate sets.tle --duration 0 -o out.csv";
    folder.refuses(run, "sets.tle, line 3: the checksum")?;
    assert!(folder.run(&format!("{run} --skip-bad"))?.stderr.contains("skipped sets.tle, line 3"));
    assert_eq!(folder.rows("out.csv")?.len(), 1);
    assert_eq!(folder.json(&format!("{run} --no-checksum"))?["rows"], 2);
    Ok(())
}

fn without_a_gpu_the_reason_is_given() -> Result<()> {
    let folder = folder_with_sets()?;
    let hidden = |words: &str| Ran::of(folder.command(words).env("CUDA_VISIBLE_DEVICES", ""));
    let ran = hidden("devices")?;
    assert!(
        ran.code == Some(0) && ran.stdout.contains("none: ") && ran.stdout.contains("driver"),
        "{ran:?}"
    );
    let ran = hidden(&format!("{ALPHA} --device gpu -o out.csv"))?;
    assert!(ran.code == Some(1) && ran.stderr.contains("driver"), "{ran:?}");
    assert_eq!(folder.names()?, ["sets.tle"]);
    let long = "alpha --constellation starlink-gen2 --station 0,0 --threads 1 --device auto";
    let ran = hidden(long)?;
    assert!(ran.code == Some(0) && ran.stderr.starts_with("device: cpu (1 thread"), "{ran:?}");
    Ok(())
}

fn names_stay_text() -> Result<()> {
    let folder = Folder::new()?;
    let mut sets = random_sets(&mut Random(13), 1);
    sets[0].name = "=SUM(1,\"2\")\u{1b}[2J".into();
    folder.write("sets.csv", omm_csv(&sets))?;
    folder.write("stations.csv", "name,lat,lon\n@<script>&$x^2$,10,20\n")?;
    let words = "alpha sets.csv --stations stations.csv --min-elevation -90 --duration 0";
    let ran = folder.run(&format!("{words} -o out.csv --plot sky.svg"))?;
    assert!(ran.stdout.contains("=SUM(1,\"2\")\\u{1b}[2J") && !ran.stdout.contains('\u{1b}'));
    let row = &folder.rows("out.csv")?[0];
    assert_eq!(
        (row.text("name"), row.text("station")),
        (&*format!("'{}", sets[0].name), "'@<script>&$x^2$")
    );
    let picture = folder.text("sky.svg")?;
    assert!(picture.contains("@&lt;script&gt;&amp;$x^2$") && !picture.contains("<script"));
    assert_eq!(folder.json(words)?["stations"][0]["least"]["name"], sets[0].name);

    let hostile = "&lt;script&gt;&#27;[2J";
    folder
        .write("mask.xml", crate::spectrum::EXAMPLE_MASK.replace("Generated example", hostile))?;
    folder.write("stations.csv", "name,lat,lon\n=<script>\u{1b}[2J,10,20\nB,20,20\n")?;
    let scene = "--constellation steam-2 --stations stations.csv --duration 9min -o out.csv";
    for words in [
        format!("events {scene} --within 90"),
        format!("coverage {scene} --plot sky.svg"),
        format!("epfd {scene} --mask mask.xml --dish 0.6 --gso-lon 0 --plot sky.svg"),
    ] {
        let (said, picture) = (folder.run(&words)?.stdout, folder.text("sky.svg")?);
        assert!(said.contains("=<script>\\u{1b}[2J") && !said.contains('\u{1b}'), "{said}");
        assert!(!picture.contains("<script") && !picture.contains('\u{1b}'), "{words}");
        assert_eq!(folder.rows("out.csv")?[0].text("station"), "'=<script>\u{1b}[2J", "{words}");
    }
    Ok(())
}

/// `script` runs a command with a terminal for its output.
#[cfg(target_os = "linux")]
fn a_terminal_is_sent_no_control_characters() -> Result<()> {
    let (folder, name) = (Folder::new()?, "A\u{1b}[2J\u{9b}\u{7}B");
    folder.write("sets.tle", TLE.replace("SAMPLE A [+]", name))?;
    folder.write("cut.tle", format!("{TLE}{name}"))?;
    let (table, alpha) = ("--duration 0 -o -", "alpha sets.tle --station 0,0 --min-elevation -90");
    for (words, shown) in [
        (format!("propagate sets.tle {table}"), r",A\u{1b}[2J\u{9b}\u{7}B,"),
        (format!("{alpha} {table}"), r",A\u{1b}[2J\u{9b}\u{7}B,"),
        (format!("propagate cut.tle {table}"), r"follow `A\u{1b}[2J"),
        (format!("propagate cut.tle {table} --skip-bad"), r"follow `A\u{1b}[2J"),
        (format!("{alpha} --start '{name}'"), r"\u{9b}"),
        (format!("{alpha} --step 1min --json"), r"A\u001b[2J\u009b\u0007B"),
    ] {
        let mut script = std::process::Command::new("script");
        script.args(["-qc", &format!("\"$SAMEBITS\" {words} --device cpu -q"), "/dev/null"]);
        script.env("SAMEBITS", folder.command("").get_program()).current_dir(folder.path(""));
        let seen = Ran::of(&mut script)?.stdout.replace("\r\n", " ");
        assert!(seen.contains(shown) && !seen.contains(char::is_control), "{words}: {seen:?}");
    }
    assert!(folder.run(&format!("propagate sets.tle {table}"))?.stdout.contains(name));
    Ok(())
}

fn standard_output_takes_the_table() -> Result<()> {
    let folder = folder_with_sets()?;
    folder.run("propagate sets.tle --step 1h -o out.csv")?;
    let table = folder.run("propagate sets.tle --step 1h -o -")?.stdout;
    assert!(table.starts_with("utc,norad_id,name,x_m,y_m,z_m,vx_m_s,vy_m_s,vz_m_s\n"));
    assert_eq!(table, folder.text("out.csv")?);
    Ok(())
}

fn the_device_is_listed_and_named(device: &Device) -> Result<()> {
    let folder = Folder::on(device)?;
    let ran = folder.run("alpha --constellation oneweb --station 0,0 --duration 0")?;
    assert_eq!(ran.stderr, format!("device: {device}\n"));
    let listed = folder.json("devices")?;
    let name = if device.is_gpu() {
        &listed["gpus"][0]["name"]
    } else {
        &listed["cpu"]["instruction_sets"][0]
    };
    assert!(ran.stderr.contains(name.as_str().unwrap()), "{listed}");
    Ok(())
}

fn plots_are_the_same_pictures(device: &Device) -> Result<()> {
    let folder = Folder::on(device)?;
    let run = "alpha --constellation oneweb --station 48.85,2.35 --station 88,0 --duration 1h";
    for (name, start) in [("sky.png", &b"\x89PNG"[..]), ("sky.svg", b"<svg")] {
        folder.run(&format!("{run} --plot {name} --device cpu --threads 1"))?;
        let expected = std::fs::read(folder.path(name))?;
        folder.run(&format!("{run} --plot {name}"))?;
        assert!(
            expected.starts_with(start) && std::fs::read(folder.path(name))? == expected,
            "{name}"
        );
        folder.run(&format!("{run} --plot {name} --step 2s"))?;
        assert!(std::fs::read(folder.path(name))? != expected, "{name}");
    }
    Ok(())
}
