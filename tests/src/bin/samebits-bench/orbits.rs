//! The benchmarks of alpha and SGP4.

use crate::{Bench, Figure, median_seconds, process};
use anyhow::{Context, Result, ensure};
use samebits::Device;
use samebits::device::InstructionSet;
use samebits::kernels::geometry::Earth;
use samebits::kernels::orbit::{Frame, States};
use samebits::orbits::{Catalogue, EarthModel, Fleet, ReadOptions, alpha_of_positions};
use samebits::time::{SECOND, Times};
use samebits_tests::{Random, shared_folder, world_stations};
use std::fs;
use std::path::PathBuf;

const ONE: &str = "alpha starlink.tle --station 48.85,2.35";
const HUNDRED: &str = "alpha starlink.tle --stations stations.csv";

fn starlink() -> PathBuf {
    shared_folder().join("orbits/data/starlink.tle")
}

pub fn write_inputs(bench: &Bench) -> Result<()> {
    let text = fs::read(starlink()).with_context(|| starlink().display().to_string())?;
    fs::write(bench.folder.path().join("starlink.tle"), text)?;
    Ok(fs::write(bench.folder.path().join("stations.csv"), world_stations(100))?)
}

pub fn commands(bench: &Bench) -> Result<()> {
    write_inputs(bench)?;
    let run = |words: &str, device| {
        process::output(bench.folder.path(), &format!("{words} --json --device {device}"))
    };
    let time = |words, device, runs| {
        Ok(Figure(median_seconds(runs, || run(words, device).map(drop))?, "s"))
    };
    bench.row(
        "CPU: Starlink day, 1 station, whole process",
        || time(ONE, "cpu", 5),
        |peers| Some(("astroz, propagating only".into(), peers.astroz(&starlink(), 86_401, None)?)),
    )?;
    bench.row("GPU: Starlink day, 1 station, whole process", || time(ONE, "gpu", 5), |_| None)?;
    bench.row(
        "GPU: Starlink day, 100 stations, whole process",
        || time(HUNDRED, "gpu", 7),
        |_| {
            let start = std::time::Instant::now();
            let seconds = run(HUNDRED, "cpu").and_then(|on_cpu| {
                let seconds = start.elapsed().as_secs_f64();
                ensure!(on_cpu == run(HUNDRED, "gpu")?, "THE OUTPUTS DIFFER");
                Ok(seconds)
            });
            Some(("samebits on the CPU, the same bytes".into(), seconds))
        },
    )
}

/// The seconds that `propagate`'s kernel takes for the TEME positions and velocities of the first
/// Starlinks, over some steps of a second.
fn sgp4_seconds(device: &Device, satellites: usize, steps: u64, runs: usize) -> Result<f64> {
    let catalogue = Catalogue::read(&[starlink()], ReadOptions::default())?;
    let start = catalogue.median_epoch().context("no sets")?;
    let times = Times::new(start, (steps as i64 - 1) * SECOND, SECOND)?;
    let fleet = Fleet::of_elements(&catalogue.sets[..satellites], times);
    let tables = (&device.upload(fleet.orbits())?, &device.upload(fleet.deep_space())?);
    let instants = device.upload(&(0..steps).map(|step| times.at(step)).collect::<Vec<_>>())?;
    let mut states = device.zeros(satellites * steps as usize)?;
    median_seconds(runs, || {
        Ok(device.map::<States>(Frame::TEME, tables, &instants, &mut states)?)
    })
}

/// Alphas a second by `alpha_of_positions`, which also checks the positions, for satellites in random
/// directions from one station.
fn alpha_rate(device: &Device, count: usize) -> Result<f64> {
    let (station, mut random) = (Earth::WGS84.horizon_at(45.0, 0.0, 0.0).position, Random(1));
    let place = |_| station + 1e6 * random.direction();
    let satellites = device.upload(&(0..count).map(place).collect::<Vec<_>>())?;
    let mut alphas = device.zeros(count)?;
    let run = || {
        alpha_of_positions(device, EarthModel::Wgs84, &[station], &satellites, &mut alphas)?;
        Ok(())
    };
    Ok(count as f64 / median_seconds(11, run)?)
}

pub fn cpu_kernels(bench: &Bench) -> Result<()> {
    const SATELLITES: usize = 10_395;
    const STEPS: u64 = 1024;
    let millions = SATELLITES as f64 * STEPS as f64 / 1e6;
    let core = Device::cpu_with(InstructionSet::available()[0], 1)?;
    let rate = || Ok(Figure(millions / sgp4_seconds(&core, SATELLITES, STEPS, 7)?, "M/s"));
    bench.row("CPU: SGP4 states, one core", rate, |peers| {
        let seconds = peers.astroz(&starlink(), STEPS, Some(1))?;
        Some(("astroz".into(), seconds.map(|seconds| millions / seconds)))
    })?;
    bench.row(
        "CPU: alpha of positions, one core",
        || Ok(Figure(alpha_rate(&core, 1 << 22)? / 1e6, "M/s")),
        |_| None,
    )
}

pub fn gpu_kernels(bench: &Bench, gpu: &Device) -> Result<()> {
    let rate = || Ok(Figure(alpha_rate(gpu, 1 << 26)? / 1e9, "G/s"));
    bench.row("GPU: alpha of resident positions", rate, |peers| {
        peers.best_on_gpu("alpha", "alpha")
    })?;
    let rate = || Ok(Figure(8192.0 * 8192.0 / sgp4_seconds(gpu, 8192, 8192, 11)? / 1e9, "G/s"));
    bench.row("GPU: SGP4 states", rate, |peers| peers.best_on_gpu("sgp4", "sgp4 f64"))
}
