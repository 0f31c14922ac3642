//! Large and long work: memory, checkpoints, and the chance to stop.

use super::write_hill;
use crate::support::{Folder, Suite};
use anyhow::Result;
use samebits::Device;
use samebits::lava::{
    HazardMap, HazardStudy, Limit, ParameterSet, Period, Run, Scenario, Terrain, Vent,
};
use samebits::parts::{Journal, Part};
use samebits::raster::{Crs, Grid, Raster};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub fn register(suite: &mut Suite) {
    #[cfg(target_os = "linux")]
    suite.once(little_memory_means_fewer_runs_at_once);
    suite.once(an_ensemble_of_slow_runs_is_saved_as_it_goes);
    suite.once(a_wide_flow_is_cut_into_short_launches);
}

/// Sixteen threads would take 64 runs at once, of about 100 MB each.
#[cfg(target_os = "linux")]
fn little_memory_means_fewer_runs_at_once() -> Result<()> {
    let folder = Folder::new()?;
    let rows: String = (0..1000).map(|row| format!("{} ", 3000 - row).repeat(1000)).collect();
    folder.write(
        "dem.asc",
        format!("ncols 1000\nnrows 1000\nxllcorner 0\nyllcorner 0\ncellsize 10\n{rows}"),
    )?;
    let hazard = "x_m = [500, 9000]\ny_m = [500, 9000]\nrate_m3_s = 5\nduration = '1h'";
    folder.write("a.toml", format!("dem = 'dem.asc'\nset = 'A'\n[hazard]\n{hazard}"))?;
    let words = "lava hazard a.toml --runs 64 --steps 20 --format tif";
    folder.run(&format!("{words} --threads 1 -o free"))?;

    let inner = folder.command(&format!("{words} --threads 16 -o limited"));
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "ulimit -v 4000000 && exec \"$@\"", "sh"]).arg(inner.get_program());
    let ran = crate::support::Ran::of(shell.args(inner.get_args()).current_dir(folder.path("")))?;
    assert_eq!(ran.code, Some(0), "{ran:?}");
    assert!(super::files_of(&folder, "limited")? == super::files_of(&folder, "free")?);
    Ok(())
}

/// The first run is made to take over five seconds, and the work is stopped after the third.
fn an_ensemble_of_slow_runs_is_saved_as_it_goes() -> Result<()> {
    let (folder, limit) = (Folder::new()?, Some(Limit::Steps(50)));
    let scenario = write_hill(&folder)?;
    let (study, path) = (HazardStudy::new(&scenario, 20, 0, limit)?, folder.path("checkpoint"));
    let (cpu, stop) = (Device::cpu(), Arc::new(AtomicBool::new(false)));
    let core = Device::cpu_with(samebits::device::InstructionSet::available()[0], 1)?;
    let progress = |done| match done {
        1 => std::thread::sleep(Duration::from_millis(5100)),
        3 => stop.store(true, Ordering::Relaxed),
        _ => {}
    };
    let warn = |error| panic!("{error}");
    let mut journal = Journal::kept_if_long(&study, &path, &warn);
    assert!(journal.run(&core.stopped_by(stop.clone()), Part::WHOLE, progress).is_err());
    drop(journal);

    let mut journal = Journal::kept_in(&study, &path)?;
    let missing = journal.missing(Part::WHOLE);
    assert_eq!((missing.len(), &missing[0]), (1, &(2..20)));
    journal.run(&cpu, Part::WHOLE, |_| ())?;
    let (resumed, whole) =
        (study.finish(&journal)?, HazardMap::compute(&cpu, &scenario, 20, 0, limit, |_| ())?);
    assert!(resumed.members == whole.members && resumed.probability == whole.probability);
    assert!(resumed.max_thickness_m == whole.max_thickness_m);
    Ok(())
}

/// A caller can stop a run, and hears of its progress, only between launches.
fn a_wide_flow_is_cut_into_short_launches() -> Result<()> {
    let grid =
        Grid { columns: 810, rows: 810, west: 0.0, south: 0.0, cell: 10.0, crs: Crs::default() };
    let terrain = Terrain::new(Raster { values: vec![0.0; grid.len()], grid }, None)?;
    let vent = |number: usize| Vent {
        name: String::new(),
        cell: (4 + 8 * (number / 100)) * 810 + 4 + 8 * (number % 100),
        start_s: 0.0,
        periods: vec![Period { until_s: 1e6, rate_m3_s: 0.001 }],
    };
    let scenario =
        Scenario::new("", terrain, ParameterSet::B.parameters(), (0..10_000).map(vent).collect())?;
    let (stop, mut first) = (Arc::new(AtomicBool::new(false)), 0);
    let mut run = Run::start(&Device::cpu().stopped_by(stop.clone()), &scenario, None)?;
    let ended = run.advance_to(1000, |step| {
        first = step;
        stop.store(true, Ordering::Relaxed);
    });
    assert!(
        matches!(ended, Err(samebits::Error::Interrupted)) && (1..500).contains(&first),
        "{first}"
    );
    Ok(())
}
