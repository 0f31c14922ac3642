//! A full disk and a closed pipe.

use crate::spectrum::EXAMPLE_MASK;
use crate::support::{Folder, Ran, Suite};
use anyhow::{Result, ensure};
use std::process::{Command, Stdio};

pub fn register(suite: &mut Suite) {
    suite.once(a_full_disk_keeps_every_earlier_file);
    suite.once(a_closed_or_full_standard_output_ends_the_run);
}

const SCENE: &str = "--constellation steam-2 --station 30,0 --duration 1h";

/// Every file under a folder, with its content.
fn contents(folder: &std::path::Path) -> Result<Vec<(std::path::PathBuf, Vec<u8>)>> {
    let mut all = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        all.extend(if path.is_dir() {
            contents(&path)?
        } else {
            vec![(path.clone(), std::fs::read(path)?)]
        });
    }
    all.sort();
    Ok(all)
}

/// A limit on the size of files fails a write midway, as a full disk does.
fn a_full_disk_keeps_every_earlier_file() -> Result<()> {
    let folder = Folder::new()?;
    folder.write("mask.xml", EXAMPLE_MASK)?;
    folder.write("numbers.txt", "1.5 2 3 4\n".repeat(1001))?;
    folder.run("lava run --steps 1 -o flow --format tif")?;
    folder.run("lava hazard --runs 1 --steps 1 -o map")?;
    for name in ["out.csv", "out.parquet", "out.tif", "out.npy", "out.png", "out.svg"] {
        folder.write(name, "earlier")?;
    }
    let before = contents(&folder.path(""))?;
    for words in [
        format!("alpha {SCENE} -o out.csv"),
        format!("alpha {SCENE} -o out.parquet"),
        // The table is empty and would fit.
        format!("alpha {SCENE} -o out.csv --below 1e-9 --plot out.png"),
        format!("events {SCENE} --within 40 -o out.csv"),
        format!("coverage {SCENE} -o out.csv --plot out.svg"),
        "coverage --constellation steam-2 --grid 5 --duration 0 -o out.tif".into(),
        format!(
            "epfd {SCENE} --mask mask.xml --dish 0.6 --gso-lon 0 -o out.parquet --plot out.png"
        ),
        "lava run --steps 50 -o flow --format tif".into(),
        "lava hazard --runs 2 --steps 50 -o map".into(),
        "matrix inv numbers.txt -o out.npy".into(),
        "array exp numbers.txt -o out.csv".into(),
    ] {
        let own = folder.command(&words);
        let mut limited = Command::new("sh");
        limited.args(["-c", "trap '' XFSZ; ulimit -f 2; exec \"$@\"", "sh"]).arg(own.get_program());
        let ran = Ran::of(limited.args(own.get_args()).current_dir(folder.path("")))?;
        ensure!(ran.code == Some(1) && ran.stderr.contains("cannot write"), "{words}: {ran:?}");
        ensure!(contents(&folder.path(""))? == before, "`{words}` changed the files");
    }
    Ok(())
}

fn a_closed_or_full_standard_output_ends_the_run() -> Result<()> {
    let folder = Folder::new()?;
    folder.write("numbers.txt", "1.5\n".repeat(100_000))?;
    for words in [&format!("alpha {SCENE} -o - -q"), "array exp numbers.txt -q"] {
        let mut child =
            folder.command(words).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        drop(child.stdout.take());
        let ended = child.wait_with_output()?;
        assert!(ended.status.code() == Some(1) && ended.stderr.is_empty(), "{words}: {ended:?}");

        let full = std::fs::File::options().write(true).open("/dev/full")?;
        let ran = Ran::of(folder.command(words).stdout(full))?;
        assert!(ran.code == Some(1) && ran.stderr.contains("No space left"), "{words}: {ran:?}");
    }
    Ok(())
}
