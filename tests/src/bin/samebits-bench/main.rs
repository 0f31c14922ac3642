//! Measures samebits and its peers in one run, and prints a table.

mod arrays;
mod lava;
mod orbits;
mod peers;
mod process;
mod spectrum;
mod waits;

use anyhow::{Result, ensure};
use clap::Parser;
use peers::Peers;
use samebits::Device;
use std::path::PathBuf;
use std::time::Instant;

#[derive(Parser)]
#[command(about, bin_name = "cargo xtask bench --")]
struct Options {
    /// Measure only the work whose name holds one of these texts
    filters: Vec<String>,
    /// Leave the peers out
    #[arg(long)]
    no_peers: bool,
    /// The Python that has the peers
    #[arg(long, default_value = "python3", value_name = "PROGRAM")]
    python: PathBuf,
}

/// The table being printed.
struct Bench {
    filters: Vec<String>,
    peers: Peers,
    /// The folder that commands run in.
    folder: tempfile::TempDir,
    has_gpu: bool,
}

/// A measured figure. Its unit ends in `/s` if more is better.
struct Figure(f64, &'static str);

impl std::fmt::Display for Figure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let decimals = [100.0, 10.0, 1.0, 0.1].iter().filter(|&&size| self.0 < size).count();
        write!(f, "{:.decimals$} {}", self.0, self.1)
    }
}

impl Bench {
    /// False if the filter leaves it out, or it needs a GPU that is absent.
    fn wants(&self, work: &str) -> bool {
        let is_named = self.filters.iter().any(|filter| work.contains(filter));
        (is_named || self.filters.is_empty()) && (self.has_gpu || !work.starts_with("GPU"))
    }

    /// Prints a row, if it is wanted.
    fn row(
        &self,
        work: &str,
        ours: impl FnOnce() -> Result<Figure>,
        peer: impl FnOnce(&Peers) -> Option<(String, Result<f64>)>,
    ) -> Result<()> {
        if !self.wants(work) {
            return Ok(());
        }
        let ours = ours()?;
        let compared = match peer(&self.peers) {
            None => "| |".into(),
            Some((name, Err(error))) => format!("{name}: not measured ({error}) | |"),
            Some((name, Ok(theirs))) => {
                let ratio = if ours.1.ends_with("/s") { ours.0 / theirs } else { theirs / ours.0 };
                let decimals = if ratio < 2.0 { 2 } else { 1 };
                format!("{name}: {} | {ratio:.decimals$}× |", Figure(theirs, ours.1))
            }
        };
        println!("| {work} | {ours} | {compared}");
        Ok(())
    }
}

/// The median wall time of some runs, after one that warms up.
fn median_seconds(runs: usize, mut run: impl FnMut() -> Result<()>) -> Result<f64> {
    run()?;
    let mut timed = || {
        let start = Instant::now();
        run().map(|()| start.elapsed().as_secs_f64())
    };
    let mut times = (0..runs).map(|_| timed()).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[runs / 2])
}

fn main() -> Result<()> {
    let options = Options::parse();
    ensure!(!cfg!(debug_assertions), "measure a release build: run `cargo xtask bench`");
    let folder = tempfile::tempdir()?;
    // Through a child, since a driver that is open here would start faster in the timed commands.
    let devices = process::output(folder.path(), "devices")?;
    let bench = Bench {
        filters: options.filters,
        peers: Peers::new((!options.no_peers).then_some(options.python)),
        folder,
        has_gpu: devices.contains("gpu:0"),
    };
    println!("{devices}\n| Work | samebits | Peer | Ratio |\n|---|---|---|---|");
    orbits::commands(&bench)?;
    spectrum::commands(&bench)?;
    lava::commands(&bench)?;
    waits::commands(&bench)?;
    orbits::cpu_kernels(&bench)?;
    lava::on_cpu(&bench)?;
    arrays::on_cpu(&bench)?;
    if bench.has_gpu {
        let gpu = Device::gpu(0)?;
        orbits::gpu_kernels(&bench, &gpu)?;
        lava::on_gpu(&bench, &gpu)?;
        arrays::on_gpu(&bench, &gpu)?;
        bench.peers.print_ceilings();
    }
    Ok(())
}
