//! A folder of results that is used again.

use super::{HILL, files_of, write_hill};
use crate::support::{Folder, Suite};
use anyhow::Result;
use std::fs;

pub fn register(suite: &mut Suite) {
    suite.once(a_second_run_leaves_nothing_of_the_first);
    suite.once(a_resumed_run_keeps_its_own_snapshots);
    suite.once(other_files_are_never_lost);
}

/// Everything in a folder, with the files of its subfolders.
fn tree(folder: &Folder, name: &str) -> Result<Vec<(String, Vec<u8>)>> {
    let mut all = files_of(folder, name)?;
    for entry in fs::read_dir(folder.path(name))? {
        let entry = entry?;
        if entry.path().is_dir() {
            let inner = entry.file_name().display().to_string();
            let files = files_of(folder, &format!("{name}/{inner}"))?;
            all.extend(files.into_iter().map(|(file, bytes)| (format!("{inner}/{file}"), bytes)));
            all.push((inner, Vec::new()));
        }
    }
    all.sort();
    Ok(all)
}

fn a_second_run_leaves_nothing_of_the_first() -> Result<()> {
    let folder = Folder::new()?;
    write_hill(&folder)?;
    folder.write("hill.prj", r#"LOCAL_CS["site",UNIT["metre",1]]"#)?;
    let (run, hazard) = ("run hill.toml --until 2h", "hazard hill.toml --runs 2 --steps 9");
    for (first, second, grid) in [
        ("run hill.toml --until 4h --snapshots 1h", format!("{run} --format tif"), "thickness.asc"),
        (
            &format!("{run} --snapshots 30min --format tif"),
            format!("{run} --snapshots 40min"),
            "altitude.tif",
        ),
        (run, run.into(), "thickness.asc"),
        (hazard, format!("{hazard} --format tif"), "probability.asc"),
    ] {
        folder.run(&format!("lava {first} -o used"))?;
        for suffix in [".ovr", ".aux.xml"] {
            folder.write(&format!("used/{grid}{suffix}"), "<PAMDataset/>")?;
        }
        for name in ["used", "fresh"] {
            folder.run(&format!("lava {second} -o {name}"))?;
        }
        assert!(tree(&folder, "used")? == tree(&folder, "fresh")?, "{first}, then {second}");
        ["used", "fresh"].iter().try_for_each(|name| fs::remove_dir_all(folder.path(name)))?;
    }
    Ok(())
}

fn a_resumed_run_keeps_its_own_snapshots() -> Result<()> {
    let folder = Folder::new()?;
    write_hill(&folder)?;
    let run = |words: &str| folder.run(&format!("lava run {words} --snapshots 1h"));
    run("hill.toml --until 4h -o whole")?;
    run("hill.toml --until 2h -o out")?;
    run("--resume out --until 4h -o out")?;
    assert!(tree(&folder, "out")? == tree(&folder, "whole")?);

    // Going back to a snapshot drops what came after it.
    run("--resume out/step_000000060 --until 2h -o out")?;
    run("hill.toml --until 2h -o short")?;
    assert!(tree(&folder, "out")? == tree(&folder, "short")?);

    // Earlier steps of another run are not its own.
    folder.write("other.toml", HILL.replace("[1.5, 0, 3]", "[2.5, 0, 3]"))?;
    run("other.toml --until 2h -o other")?;
    for name in ["other", "fresh"] {
        run(&format!("--resume short --until 3h -o {name}"))?;
    }
    assert!(tree(&folder, "other")? == tree(&folder, "fresh")?);
    Ok(())
}

fn other_files_are_never_lost() -> Result<()> {
    let folder = Folder::new()?;
    write_hill(&folder)?;
    let run = "lava run hill.toml --until 1h -o out";
    folder.run(&format!("{run} --snapshots 30min"))?;
    let own = ["notes.txt", "runs.csv", "thickness.qml", "step_000000030/photo.jpg"];
    own.iter().try_for_each(|name| folder.write(&format!("out/{name}"), "mine").map(drop))?;
    let before = tree(&folder, "out")?;

    let in_gdal_layout = folder.text("out/thickness.asc")?.replacen("ncols ", "ncols        ", 1);
    let converted = include_bytes!("../../data/raster/f64-bigtiff-point.tif");
    for (name, content) in [
        ("thickness.tif", &converted[..]),
        ("thickness.asc", in_gdal_layout.as_bytes()),
        ("summary.json", b"{\"mine\": 1}"),
    ] {
        let path = folder.path(&format!("out/{name}"));
        let replaced = fs::read(&path).ok();
        fs::write(&path, content)?;
        folder.refuses(run, &format!("{name}: it has the name of a result"))?;
        assert!(fs::read(&path)? == content);
        replaced.map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes))?;
    }
    folder.refuses(&format!("{run} --observed out/step_000000030/thickness.asc"), "is an input")?;
    folder.refuses(&format!("{run} --format tif --observed out/thickness.asc"), "is an input")?;
    folder.refuses(&format!("{run} --observed-at 9h"), "mapped at step 540")?;
    assert!(tree(&folder, "out")? == before);

    folder.run(&format!("{run} --format tif"))?;
    for name in own {
        assert_eq!(folder.text(&format!("out/{name}"))?, "mine");
    }
    assert_eq!(files_of(&folder, "out/step_000000030")?.len(), 1);

    // Neither command replaces the other's results.
    let hazard = "lava hazard hill.toml --runs 2 --steps 9";
    fs::remove_file(folder.path("out/runs.csv"))?;
    folder.refuses(&format!("{hazard} -o out"), "it is a result of `lava run`")?;
    folder.run(&format!("{hazard} -o map"))?;
    folder.refuses("lava run hill.toml -o map", "it is a result of `lava hazard`")
}
