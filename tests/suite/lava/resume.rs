//! A resumed run ends in the bytes of an unbroken one.

use super::{HILL, files_of, write_hill};
use crate::support::{Folder, Suite};
use anyhow::Result;
use samebits::Device;

pub fn register(suite: &mut Suite) {
    suite.on_each_device(resuming_changes_no_byte);
    suite.on_each_device(a_resumed_run_takes_new_rates_and_vents);
    suite.once(the_past_cannot_be_revised);
    suite.once(version_1_resumes);
}

fn resuming_changes_no_byte(device: &Device) -> Result<()> {
    let folder = Folder::on(device)?;
    write_hill(&folder)?;
    folder.run("lava run hill.toml -o whole --snapshots 5h --device cpu")?;
    let whole = files_of(&folder, "whole")?;
    folder.run("lava run hill.toml --steps 0 -o part")?;
    for limit in ["--steps 1", "--steps 149", "--until 5h"] {
        folder.run(&format!("lava run --resume part {limit} -o part"))?;
    }
    assert!(files_of(&folder, "part")? == files_of(&folder, "whole/step_000000300")?);
    for (from, scenario) in
        [("part", ""), ("part", "hill.toml"), ("whole/step_000001200", ""), ("whole", "")]
    {
        folder.run(&format!("lava run {scenario} --resume {from} -o rest"))?;
        assert!(files_of(&folder, "rest")? == whole, "from {from}");
    }
    Ok(())
}

const NEW_VENT: &str =
    "[[vent]]\nx_m = 1165\ny_m = 5345\nstart = '5h'\nrate_m3_s = 2\nduration = '1h'\n[hazard]";

fn a_resumed_run_takes_new_rates_and_vents(device: &Device) -> Result<()> {
    let folder = Folder::on(device)?;
    write_hill(&folder)?;
    let revised = HILL.replace("0, 3]", "0, 3, 0.7]").replace("\"4h\"]", "\"2.25h\", \"9h\"]");
    folder.write("revised.toml", revised.replace("[hazard]", NEW_VENT))?;
    folder.run("lava run hill.toml --until 4.5h -o so-far")?;
    let resumed = folder.json("lava run revised.toml --resume so-far -o resumed")?;
    folder.run("lava run revised.toml -o whole")?;
    assert!(files_of(&folder, "resumed")? == files_of(&folder, "whole")?);
    assert_ne!(resumed["volume_m3"], folder.json("lava run hill.toml")?["volume_m3"]);
    Ok(())
}

fn the_past_cannot_be_revised() -> Result<()> {
    let folder = Folder::new()?;
    write_hill(&folder)?;
    folder.run("lava run hill.toml --until 6h -o so-far")?;
    let before = files_of(&folder, "so-far")?;
    folder.write("other.asc", folder.text("hill.asc")?.replacen("\n90 ", "\n91 ", 1))?;
    for (from, to, cause) in [
        ("0, 3]", "0, 3.5]", "vent upper has another rate at 9000 s"),
        ("[hazard]", NEW_VENT, "vent 3 has another rate at 18000 s"),
        ("cooling_m2 = 30", "cooling_m2 = 31", "the parameters are not"),
        ("hill.asc", "other.asc", "the DEM is not"),
        ("-30", "-20", "the sea level is not"),
    ] {
        folder.write("revised.toml", HILL.replace(from, to))?;
        folder.refuses("lava run revised.toml --resume so-far -o so-far", cause)?;
    }
    folder.refuses("lava run --resume so-far --until 5h -o so-far", "count from the start")?;
    assert!(files_of(&folder, "so-far")? == before);

    let state = folder.text("so-far/state.json")?;
    for (text, cause) in [
        (state[..state.len() / 2].to_owned(), "the state is damaged"),
        (state.replace("\"rows\":50", "\"rows\":49"), "the state is damaged"),
        (state.replace("\"version\":1", "\"version\":3"), "reads versions 1 to 2, not 3"),
    ] {
        folder.write("so-far/state.json", text)?;
        folder.refuses("lava run --resume so-far", cause)?;
    }
    Ok(())
}

/// Later releases must read this file unchanged.
fn version_1_resumes() -> Result<()> {
    let folder = Folder::new()?;
    let stored = include_str!("../../data/state-v1.json");
    folder.write("state.json", stored)?;
    folder.run("lava run --resume . --steps 30 -o same")?;
    let parse = serde_json::from_str::<serde_json::Value>;
    assert_eq!(parse(&folder.text("same/state.json")?)?, parse(stored)?);
    let summary = folder.json("lava run --resume .")?;
    let volume = |key: &str| summary["volume_m3"][key].as_f64().unwrap();
    // 1 m³/s for an hour, less the first step.
    assert!((volume("emitted") - 3480.0).abs() < 1e-9 && summary["cooled"] == true, "{summary}");
    assert!(
        (volume("molten") + volume("frozen") + volume("lost") - 3480.0).abs() < 1e-9,
        "{summary}"
    );
    Ok(())
}
