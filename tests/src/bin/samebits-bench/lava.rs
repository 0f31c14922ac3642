//! The benchmarks of lava: Etna 2006 with set A, 16,000 steps.

use crate::{Bench, Figure, process};
use anyhow::{Context, Result, ensure};
use samebits::Device;
use samebits::device::InstructionSet;
use samebits::lava::{Hazard, HazardMap, Range, Run, Scenario, Terrain, Vent};
use samebits::raster::{Grid, Raster};
use samebits_tests::plain_lava::PlainLava;
use samebits_tests::shared_folder;
use std::path::PathBuf;
use std::time::Instant;

/// The scenario, in the outside data.
pub const ETNA: &str = "lava/etna-2006/2006_000000000000.cfg";
const STEPS: u32 = 16_000;
/// The recorded time of the published CUDA C++ port on an H100. This program does not run it.
const PORT_SECONDS: f64 = 1.85;
const PORT: &str = "the CUDA C++ port, as recorded on an H100";

fn config() -> PathBuf {
    shared_folder().join(ETNA)
}

fn etna() -> Result<Scenario> {
    Ok(Scenario::read(&config(), None)?)
}

/// The same flow in the middle of a DEM with ten times the cells.
fn etna_in_a_larger_map() -> Result<Scenario> {
    let etna = etna()?;
    let (small, (left, top)) = (etna.terrain.grid(), (557, 409));
    let grid = Grid { columns: 1635, rows: 1196, ..small.clone() };
    let altitude = |cell: usize| {
        let row = (cell / grid.columns).saturating_sub(top).min(small.rows - 1);
        let column = (cell % grid.columns).saturating_sub(left).min(small.columns - 1);
        etna.terrain.altitudes()[row * small.columns + column]
    };
    let moved = |vent: &Vent| Vent {
        cell: (vent.cell / small.columns + top) * grid.columns + vent.cell % small.columns + left,
        ..vent.clone()
    };
    let vents = etna.vents.iter().map(moved).collect();
    let values = (0..grid.len()).map(altitude).collect();
    Ok(Scenario::new(
        "larger",
        Terrain::new(Raster { grid, values }, None)?,
        etna.parameters,
        vents,
    )?)
}

/// The median time of a run's steps, after one run that warms up.
fn stepping(device: &Device, scenario: &Scenario) -> Result<f64> {
    let once = |_| {
        let mut run = Run::start(device, scenario, None)?;
        let start = Instant::now();
        run.advance_to(u32::MAX, |_| ())?;
        ensure!(run.step() == STEPS, "the run stopped at step {}", run.step());
        Ok(start.elapsed().as_secs_f64())
    };
    let mut times = (0..6).map(once).collect::<Result<Vec<_>>>()?;
    times[1..].sort_by(f64::total_cmp);
    Ok(times[3])
}

fn larger_map(bench: &Bench, work: &str, device: &Device) -> Result<()> {
    let ours = || Ok(Figure(stepping(device, &etna_in_a_larger_map()?)?, "s"));
    bench.row(work, ours, |_| {
        Some(("samebits on the small map".into(), etna().and_then(|etna| stepping(device, &etna))))
    })
}

/// The runs a second of a hazard map, including its set-up and summing. The runs' effusion rates
/// differ by at most a millionth, so each is as much work as the single run.
fn ensemble_rate(device: &Device, runs: u32) -> Result<f64> {
    let mut etna = etna()?;
    let mean = etna
        .vents
        .iter()
        .flat_map(|vent| &vent.periods)
        .map(|period| period.rate_m3_s)
        .sum::<f64>()
        / 10.0;
    let rate_m3_s = Some(Range { low: mean, high: mean * 1.000_001, log_uniform: false });
    etna.hazard = Some(Hazard { rate_m3_s, ..Hazard::default() });
    let start = Instant::now();
    let map = HazardMap::compute(device, &etna, runs, 0, None, |_| ())?;
    ensure!(map.members.iter().all(|member| member.steps >= STEPS), "a run was shorter");
    Ok(f64::from(runs) / start.elapsed().as_secs_f64())
}

pub fn commands(bench: &Bench) -> Result<()> {
    let calibrate = || {
        std::fs::write(bench.folder.path().join("etna.toml"), format!("sciara = {:?}", config()))?;
        let start = Instant::now();
        let summary = process::output(
            bench.folder.path(),
            "lava calibrate etna.toml -o best.toml --json --device gpu",
        )?;
        let seconds = start.elapsed().as_secs_f64();
        let summary: serde_json::Value = serde_json::from_str(&summary)?;
        let fit = |key: &str| summary[key]["intersection_over_union"].as_f64().context("no fit");
        println!(
            "| GPU: lava calibration, intersection over union | {:.3} | set A: {:.3} | |",
            fit("fit")?,
            fit("fit_before")?
        );
        Ok(Figure(seconds, "s"))
    };
    bench.row("GPU: lava calibration, whole process", calibrate, |_| None)
}

pub fn on_cpu(bench: &Bench) -> Result<()> {
    let core = Device::cpu_with(InstructionSet::available()[0], 1)?;
    let plain = |etna: Scenario| {
        let (mut lava, start) = (PlainLava::new(&etna), Instant::now());
        (0..STEPS).for_each(|_| lava.step());
        std::hint::black_box(&lava.frozen);
        start.elapsed().as_secs_f64()
    };
    bench.row(
        "CPU: lava, one run on one core",
        || Ok(Figure(stepping(&core, &etna()?)?, "s")),
        |peers| {
            peers.are_wanted().then(|| ("a plain loop over the grid".into(), etna().map(plain)))
        },
    )?;
    larger_map(bench, "CPU: lava, in ten times the cells", &core)?;
    let runs = 8 * std::thread::available_parallelism()?.get() as u32;
    bench.row(
        "CPU: lava, ensemble",
        || Ok(Figure(ensemble_rate(&Device::cpu(), runs)?, "runs/s")),
        |_| None,
    )
}

pub fn on_gpu(bench: &Bench, gpu: &Device) -> Result<()> {
    bench.row(
        "GPU: lava, one run",
        || Ok(Figure(stepping(gpu, &etna()?)?, "s")),
        |_| Some((PORT.into(), Ok(PORT_SECONDS))),
    )?;
    larger_map(bench, "GPU: lava, in ten times the cells", gpu)?;
    let rate = || Ok(Figure(ensemble_rate(gpu, 1000)?, "runs/s"));
    bench.row("GPU: lava, ensemble", rate, |_| Some((PORT.into(), Ok(1.0 / PORT_SECONDS))))
}
