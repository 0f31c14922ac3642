//! The benchmarks of events, coverage and EPFD.

use crate::{Bench, Figure, median_seconds, orbits, process};
use anyhow::{Context, Result, ensure};
use samebits_tests::world_stations;
use serde_json::Value;
use std::fs;
use std::time::Instant;

/// The name, the command, its full length, and a length that the CPU can be timed on.
const STUDIES: [(&str, &str, &str, &str); 3] = [
    (
        "events",
        "events starlink.tle --stations ten.csv --within 3 -o events.parquet",
        " --duration 7d",
        " --duration 7d",
    ),
    (
        "coverage",
        "coverage starlink.tle --grid 1 --step 10s --min-elevation 25 --exclusion 18 -o world.tif",
        " --duration 24h",
        " --duration 1270s",
    ),
    (
        "epfd",
        "epfd --constellation starlink-gen1 --station 48.85,2.35 --mask mask.xml --dish 0.6 --gso-lon 0 \
         --exclusion 18 --min-elevation 25 --nco 4",
        "",
        " --duration 30d",
    ),
];

pub fn commands(bench: &Bench) -> Result<()> {
    let folder = bench.folder.path();
    orbits::write_inputs(bench)?;
    fs::write(folder.join("ten.csv"), world_stations(10))?;
    fs::write(folder.join("mask.xml"), include_str!("../../../../examples/example-mask.xml"))?;
    for (name, command, whole, short) in STUDIES {
        let run = |length: &str, device| -> Result<Value> {
            let words = format!("{command}{length} --json --device {device}");
            Ok(serde_json::from_str(&process::output(folder, &words)?)?)
        };
        let steps = |summary: &Value| summary["steps"].as_f64().context("the summary has no steps");
        let on_cpu = || {
            let start = Instant::now();
            let summary = run(short, "cpu")?;
            let seconds = start.elapsed().as_secs_f64();
            ensure!(summary == run(short, "gpu")?, "THE OUTPUTS DIFFER");
            Ok(seconds * steps(&run(whole, "gpu")?)? / steps(&summary)?)
        };
        bench.row(
            &format!("GPU: {name}, whole process"),
            || Ok(Figure(median_seconds(3, || run(whole, "gpu").map(drop))?, "s")),
            |_| Some(("samebits on the CPU, the same bytes".into(), on_cpu())),
        )?;
    }
    Ok(())
}
