//! The benchmarks of events, coverage and EPFD.

use crate::{Bench, Figure, median_seconds, orbits, process};
use anyhow::{Context, Result, ensure};
use samebits_tests::world_stations;
use serde_json::Value;
use std::fs;
use std::time::Instant;

struct Study {
    name: &'static str,
    command: &'static str,
    /// The option that gives the run its length, if any.
    length: &'static str,
    /// A shorter length for the CPU, whose time is then scaled up by the number of steps.
    cpu_length: Option<&'static str>,
}

const STUDIES: [Study; 3] = [
    Study {
        name: "events",
        command: "events starlink.tle --stations ten.csv --within 3 -o events.parquet",
        length: " --duration 7d",
        cpu_length: None,
    },
    Study {
        name: "coverage",
        command: "coverage starlink.tle --grid 1 --step 10s --min-elevation 25 --exclusion 18 -o world.tif",
        length: " --duration 24h",
        cpu_length: Some(" --duration 1270s"),
    },
    Study {
        name: "epfd",
        command: "epfd --constellation starlink-gen1 --station 48.85,2.35 --mask mask.xml --dish 0.6 \
                  --gso-lon 0 --exclusion 18 --min-elevation 25 --nco 4",
        length: "",
        cpu_length: Some(" --duration 30d"),
    },
];

pub fn commands(bench: &Bench) -> Result<()> {
    let folder = bench.folder.path();
    orbits::write_inputs(bench)?;
    fs::write(folder.join("ten.csv"), world_stations(10))?;
    fs::write(folder.join("mask.xml"), include_str!("../../../../examples/example-mask.xml"))?;
    for Study { name, command, length: whole, cpu_length } in STUDIES {
        let short = cpu_length.unwrap_or(whole);
        let scaled = if cpu_length.is_some() { ", scaled from a shorter run" } else { "" };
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
            |_| Some((format!("samebits on the CPU, the same bytes{scaled}"), on_cpu())),
        )?;
    }
    Ok(())
}
