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
use samebits_tests::shared_folder;
use std::path::PathBuf;
use std::time::Instant;

#[derive(Parser)]
#[command(about, bin_name = "cargo xtask bench --")]
struct Options {
    /// Measure only the rows whose name contains one of these texts
    filters: Vec<String>,
    /// Leave the peers out
    #[arg(long)]
    no_peers: bool,
    /// The Python interpreter in which the peers are installed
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
    /// Whether to measure a row: the filters admit its name, and there is a GPU if it needs one.
    fn wants(&self, work: &str) -> bool {
        let is_named = self.filters.iter().any(|filter| work.contains(filter));
        (is_named || self.filters.is_empty()) && (self.has_gpu || !work.starts_with("GPU"))
    }

    /// Measures and prints a row, if it is wanted. `peer` gives a name, and a figure in our unit.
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

/// Whether a file of the outside data is there. If not, says which rows are left out.
fn has_outside_data(file: &str, rows: &str) -> bool {
    let path = shared_folder().join(file);
    let is_there = path.is_file();
    if !is_there {
        eprintln!("Leaving out {rows}: there is no {}. See docs/test-data.md.", path.display());
    }
    is_there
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
    let has_orbits = has_outside_data("orbits/data/starlink.tle", "the orbits and the waits");
    let has_lava = has_outside_data(lava::ETNA, "the lava");
    println!("{devices}\n| Work | samebits | Peer | Ratio |\n|---|---|---|---|");

    // Whole commands come first, while this process has not opened the driver.
    if has_orbits {
        orbits::commands(&bench)?;
        spectrum::commands(&bench)?;
        waits::commands(&bench)?;
        orbits::cpu_kernels(&bench)?;
    }
    if has_lava {
        lava::commands(&bench)?;
        lava::on_cpu(&bench)?;
    }
    arrays::on_cpu(&bench)?;
    if bench.has_gpu {
        let gpu = Device::gpu(0)?;
        if has_orbits {
            orbits::gpu_kernels(&bench, &gpu)?;
        }
        if has_lava {
            lava::on_gpu(&bench, &gpu)?;
        }
        arrays::on_gpu(&bench, &gpu)?;
        bench.peers.print_ceilings();
    }
    Ok(())
}
