//! `samebits propagate`.

use super::console::count_of;
use super::orbit_options::RunOptions;
use super::orbit_report::{absence_lines, fleet_json, times_line};
use super::{Common, Console};
use crate::Result;
use crate::files::check_not_an_input;
use crate::orbits::write_states;
use samebits_kernels::orbit::Frame;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Propagate {
    /// TLE, 3LE or OMM (JSON, CSV, XML, KVN) files
    #[arg(value_name = "ELEMENT_FILE", required = true)]
    files: Vec<PathBuf>,
    /// The axes of positions and velocities
    #[arg(long, value_enum, default_value_t = Axes::Ecef, ignore_case = true)]
    frame: Axes,
    /// The table: FILE.csv, FILE.parquet, or - for CSV on stdout
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    run: RunOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Axes {
    /// Earth-fixed, with velocities relative to the ground
    Ecef,
    /// True equator and mean equinox, SGP4's own
    Teme,
}

impl Propagate {
    pub fn run(self, common: &Common) -> Result<()> {
        let console = Console::new(common, Some(&self.output))?;
        check_not_an_input(&self.output, self.files.iter().map(PathBuf::as_path))?;
        let mut target = Some(console.table("states", &self.output)?);
        let fleet = self.run.fleet_of_files(&self.files, &console)?;
        let (frame, name) = match self.frame {
            Axes::Ecef => (Frame::EARTH_FIXED, "ecef"),
            Axes::Teme => (Frame::TEME, "teme"),
        };
        // Copying a near-Earth state back from a GPU takes as long as computing it on a CPU.
        let deep_states = fleet.deep_space().len() as f64 * fleet.times().count() as f64;
        let rows = common.on_device(&console, 250e-9 * deep_states, |device| {
            let target = console.take_table(&mut target, "states", &self.output)?;
            write_states(device, &fleet, frame, target, console.progress(fleet.times().count()))
        })?;

        let json = || {
            let mut summary = fleet_json(&fleet);
            (summary["frame"], summary["rows"]) = (name.into(), rows.into());
            summary
        };
        let satellites = count_of(fleet.satellite_count() as u64, "satellite");
        let first = format!("{} for {satellites}, in the {name} frame", count_of(rows, "row"));
        console.summary(json, || [vec![first, times_line(&fleet)], absence_lines(&fleet)].concat())
    }
}
