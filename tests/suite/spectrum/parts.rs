//! Runs that are cut up, interrupted and resumed.

use super::folder_on;
use crate::support::{Folder, Suite};
use anyhow::Result;
use samebits::Device;
use std::process::Stdio;

pub fn register(suite: &mut Suite) {
    suite.on_each_device(parts_merge_into_the_same_bytes);
    suite.on_each_device(a_survey_in_parts_has_the_same_rows_and_plot);
    suite.once(a_surveys_stored_part_opens_whole);
    suite.once(a_damaged_checkpoint_loses_only_its_end);
    suite.once(version_1_checkpoints_open_whole);
    suite.once(the_wrong_checkpoints_are_refused_and_kept);
    suite.once(a_killed_run_resumes_by_itself);
    suite.once(a_version_1_run_of_the_printed_precession_opens_whole);
}

const STUDIES: [&str; 3] = [
    "events sets.csv --station 9,9 --station -50,100 --within 6 --duration 1h",
    "coverage --constellation v1.toml --station 9,9 --step 1min",
    "epfd --constellation v1.toml --station 9,9 --mask mask.xml --dish 0.6 --gso-lon 0 --duration 1d --step 1min",
];

/// The summary and the table.
fn results(folder: &Folder, command: &str) -> Result<(String, String)> {
    Ok((folder.run(&format!("{command} --json -o out.csv"))?.stdout, folder.text("out.csv")?))
}

fn parts_merge_into_the_same_bytes(device: &Device) -> Result<()> {
    for study in STUDIES {
        let folder = folder_on(device)?;
        let whole = results(&folder, &format!("{study} --device cpu"))?;
        assert!(whole.1.lines().count() > 1 && folder.names()?.len() == 4);
        for (part, options) in [("1/2", ""), ("4/6", "--device cpu --threads 1"), ("3/3", "")] {
            folder.run(&format!("{study} --part {part} --checkpoint p{} {options}", &part[..1]))?;
        }
        assert!(results(&folder, &format!("{study} --merge p3 p1 p4"))? == whole, "{study}");
        // A checkpoint of the middle resumes on both sides.
        assert!(results(&folder, &format!("{study} --checkpoint p4"))? == whole, "{study}");
        assert!(results(&folder, &format!("{study} --merge p4"))? == whole, "{study}");
    }
    Ok(())
}

const SURVEY: &str = "alpha sets.csv --station 9,9 --station -50,100 --duration 3d --step 7min";

fn a_survey_in_parts_has_the_same_rows_and_plot(device: &Device) -> Result<()> {
    let folder = folder_on(device)?;
    let all = |options: &str| -> Result<_> {
        let (summary, table) = results(&folder, &format!("{SURVEY} --plot sky.svg {options}"))?;
        Ok((summary, table, folder.text("sky.svg")?))
    };
    let whole = all("--device cpu")?;
    assert!(whole.1.lines().count() > 1000);
    // Standard output gets its rows as they are found, by another route.
    assert!(folder.run(&format!("{SURVEY} -o -"))?.stdout == whole.1);
    for (part, options) in [("1/2", ""), ("4/6", "--device cpu --threads 1"), ("3/3", "")] {
        let name = &part[..1];
        let part = format!("{SURVEY} --part {part} {options} --checkpoint");
        folder.run(&format!("{part} p{name} -o unwritten.csv --plot unwritten.svg"))?;
        folder.run(&format!("{part} bare{name}"))?;
    }
    assert!(!folder.names()?.iter().any(|name| name.starts_with("unwritten")));
    assert!(all("--merge p3 p1 p4")? == whole);
    // A merge may leave out what its parts recorded, but cannot add to it.
    for parts in ["p1 p3 p4", "bare1 bare3 bare4"] {
        assert!(folder.run(&format!("{SURVEY} --merge {parts} --json"))?.stdout == whole.0);
    }
    for (options, cause) in [
        (
            "--merge bare1 bare3 bare4 -o out.csv",
            "bare1: this checkpoint was made without --output",
        ),
        ("--merge bare1 bare3 bare4 --plot sky.svg", "made without --plot"),
        ("--merge p1 p3 p4 -o out.csv --below 3", "made without --below"),
        ("--merge p1 p3", "no checkpoint has the run from 50.0% to 66.7%"),
    ] {
        folder.refuses(&format!("{SURVEY} {options}"), cause)?;
    }
    assert!(all("--checkpoint p4")? == whole);
    Ok(())
}

/// The file holds the first half of its survey, with the sightings under 30°.
fn a_surveys_stored_part_opens_whole() -> Result<()> {
    let folder = folder_on(&Device::cpu())?;
    folder.write("first", include_bytes!("../../data/alpha-v2.checkpoint"))?;
    let survey = "alpha --constellation v1.toml --station 9,9 --step 10min --below 30";
    let whole = results(&folder, survey)?;
    folder.run(&format!("{survey} --part 2/2 --checkpoint second -o out.csv"))?;
    assert!(results(&folder, &format!("{survey} --merge first second"))? == whole);
    Ok(())
}

fn a_damaged_checkpoint_loses_only_its_end() -> Result<()> {
    let (folder, study) = (folder_on(&Device::cpu())?, STUDIES[1]);
    let whole = results(&folder, study)?;
    for part in 1..=3 {
        folder.run(&format!("{study} --part {part}/4 --checkpoint state"))?;
    }
    let bytes = std::fs::read(folder.path("state"))?;
    let mut flipped = bytes.clone();
    flipped[bytes.len() / 2] ^= 1;
    for (damaged, done) in [(&bytes[..], 74), (&bytes[..bytes.len() - 1], 49), (&flipped, 24)] {
        folder.write("state", damaged)?;
        let ran = folder.run(&format!("{study} --checkpoint state --json -o out.csv"))?;
        assert!(
            ran.stderr.contains(&format!("resuming from state: {done}% is done")),
            "{}",
            ran.stderr
        );
        assert!(
            (ran.stdout, folder.text("out.csv")?) == whole
                && results(&folder, &format!("{study} --merge state"))? == whole
        );
    }
    Ok(())
}

/// Each holds the first half of its study, as version 1 stores it.
fn version_1_checkpoints_open_whole() -> Result<()> {
    let stored: [&[u8]; 3] = [
        include_bytes!("../../data/events-v1.checkpoint"),
        include_bytes!("../../data/coverage-v1.checkpoint"),
        include_bytes!("../../data/epfd-v1.checkpoint"),
    ];
    for (study, bytes) in STUDIES.into_iter().zip(stored) {
        let folder = folder_on(&Device::cpu())?;
        folder.write("first", bytes)?;
        folder.run(&format!("{study} --part 2/2 --checkpoint second"))?;
        assert!(
            results(&folder, &format!("{study} --merge first second"))? == results(&folder, study)?,
            "{study}"
        );
    }
    Ok(())
}

/// The file holds the first half of a run of S.1503's own length, where the precession counts.
fn a_version_1_run_of_the_printed_precession_opens_whole() -> Result<()> {
    let folder = folder_on(&Device::cpu())?;
    folder.write("first", include_bytes!("../../data/epfd-printed-v1.checkpoint"))?;
    let study = STUDIES[2].replace("--duration 1d --step 1min", "--step 1d");
    folder.refuses(&format!("{study} --checkpoint first"), "with --precession printed")?;
    let study = format!("{study} --precession printed");
    folder.run(&format!("{study} --part 2/2 --checkpoint second"))?;
    assert!(
        results(&folder, &format!("{study} --merge first second"))? == results(&folder, &study)?
    );
    Ok(())
}

fn the_wrong_checkpoints_are_refused_and_kept() -> Result<()> {
    let (folder, study) = (folder_on(&Device::cpu())?, STUDIES[2]);
    folder.run(&format!("{study} --part 1/4 --checkpoint state"))?;
    folder.write("notes", "what someone wrote")?;
    folder.write("other.xml", folder.text("mask.xml")?.replace("-178<", "-177<"))?;
    let bytes = std::fs::read(folder.path("state"))?;
    folder.write("later", [&bytes[..16], &[3], &bytes[17..]].concat())?;
    for (options, cause) in [
        ("--merge state -o -", "no checkpoint has the run from 25.0% to 100.0%"),
        ("--merge state state", "overlap"),
        ("--merge absent", "absent"),
        ("--merge later", "reads versions up to 2, not 3"),
        ("--checkpoint notes", "not a samebits checkpoint"),
        ("--checkpoint state --nco 3", "other input or settings"),
        ("--checkpoint state --earth wgs84", "other input"),
        ("--part 1/2", "--checkpoint"),
        ("--part 3/2 --checkpoint state", "no part 3 of 2"),
        ("--part 1/2 --checkpoint state -o out.csv", "cannot be used with"),
    ] {
        folder.refuses(&format!("{study} {options}"), cause)?;
    }
    folder.refuses(
        &format!("{} --checkpoint state", study.replace("mask.xml", "other.xml")),
        "other input",
    )?;
    folder.refuses(&format!("{} --checkpoint state", STUDIES[1]), "other input")?;
    let held = std::fs::File::open(folder.path("state"))?;
    held.lock()?;
    folder.refuses(&format!("{study} --checkpoint state"), "another run is using")?;
    assert_eq!(
        (std::fs::read(folder.path("state"))?, &*folder.text("notes")?),
        (bytes, "what someone wrote")
    );
    Ok(())
}

/// The run is far too long to end. The checkpoint of a short one is then shown to go when it ends.
fn a_killed_run_resumes_by_itself() -> Result<()> {
    let folder = folder_on(&Device::cpu())?;
    let long = "coverage --constellation v1.toml --station 9,9 --duration 90y --threads 1";
    let checkpoint = || -> Result<_> {
        Ok(folder.names()?.into_iter().find(|name| name.ends_with(".checkpoint")))
    };
    let mut child = folder.command(long).stderr(Stdio::null()).spawn()?;
    let has_record = |name: String| {
        folder.path(&name).metadata().is_ok_and(|file| file.len() >= 56 + 32 + 8 * 191)
    };
    while !checkpoint()?.is_some_and(has_record) && child.try_wait()?.is_none() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    child.kill()?;
    child.wait()?;
    let mut child = folder.command(long).stderr(Stdio::piped()).spawn()?;
    let mut said = String::new();
    std::io::BufRead::read_line(
        &mut std::io::BufReader::new(child.stderr.take().unwrap()),
        &mut said,
    )?;
    child.kill()?;
    child.wait()?;
    let name = checkpoint()?.unwrap();
    assert!(said.starts_with(&format!("resuming from {name}")), "{said}");
    std::fs::remove_file(folder.path(&name))?;

    let whole = results(&folder, STUDIES[1])?;
    folder.run(&format!("{} --part 1/2 --checkpoint half", STUDIES[1]))?;
    let identity: String = std::fs::read(folder.path("half"))?[24..28]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    std::fs::rename(
        folder.path("half"),
        folder.path(&format!("samebits-coverage-{identity}.checkpoint")),
    )?;
    assert!(results(&folder, STUDIES[1])? == whole && checkpoint()?.is_none());
    Ok(())
}
