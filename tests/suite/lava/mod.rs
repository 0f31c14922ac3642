//! Lava: the model, its scenarios, resuming, ensembles, and the published runs.

mod border;
mod ensembles;
mod etna;
mod folders;
mod long_work;
mod model;
mod range;
mod resume;
mod scenarios;
mod sciara;

use crate::support::{Folder, Suite};
use anyhow::Result;
use samebits::Device;
use samebits::kernels::lava::{BORDER, Cell};
use samebits::kernels::math::sin;
use samebits::lava::{Flow, Limit, Run, Scenario, Summary};

pub fn register(suite: &mut Suite) {
    for register in [
        border::register,
        ensembles::register,
        etna::register,
        folders::register,
        long_work::register,
        model::register,
        range::register,
        resume::register,
        scenarios::register,
        sciara::register,
    ] {
        register(suite);
    }
}

const HILL: &str = include_str!("../../data/scenario-v1.toml");
const COLUMNS: usize = 61;
const ROWS: usize = 50;
const HEADER: &str =
    "ncols 61\nnrows 50\nxllcorner 1000\nyllcorner 5000\ncellsize 10\nNODATA_value -9999\n";

/// The values of a grid as text, from a function of the row and column.
fn grid_text(value: impl Fn(usize, usize) -> f64) -> String {
    let line = |row| {
        (0..COLUMNS).map(|column| format!("{} ", value(row, column))).collect::<String>() + "\n"
    };
    (0..ROWS).map(line).collect()
}

/// A bumpy slope down to the south-east and below 0, with a void.
fn altitude(row: usize, column: usize) -> f64 {
    let (x, y) = (column as f64, row as f64);
    let z =
        90.0 - 1.3 * x - 0.9 * y + 2.5 * sin(0.31 * x + 0.1 * y) + 1.7 * sin(0.53 * y - 0.2 * x);
    if (30..33).contains(&row) && (44..47).contains(&column) {
        -9999.0
    } else {
        (100.0 * z).round() / 100.0
    }
}

/// Writes `hill.toml` and its files.
pub fn write_hill(folder: &Folder) -> Result<Scenario> {
    folder.write("hill.asc", HEADER.to_owned() + &grid_text(altitude))?;
    let ring = "[[1060, 5410], [1120, 5410], [1420, 5200], [1330, 5140], [1060, 5410]]";
    folder.write("flow.geojson", format!(r#"{{"type": "Polygon", "coordinates": [{ring}]}}"#))?;
    Ok(Scenario::read(&folder.write("hill.toml", HILL)?, None)?)
}

fn hill() -> Result<Scenario> {
    write_hill(&Folder::new()?)
}

fn run(device: &Device, scenario: &Scenario, steps: Option<u32>) -> Result<Flow> {
    let mut run = Run::start(device, scenario, steps.map(Limit::Steps))?;
    run.advance_to(u32::MAX, |_| ())?;
    Ok(run.flow()?)
}

fn bare_ground(scenario: &Scenario) -> Vec<Cell> {
    scenario.terrain.altitudes().iter().map(|&ground| Cell { ground, ..Cell::default() }).collect()
}

/// Every cell, with the border's as if nothing had happened to them.
fn all_cells(scenario: &Scenario, flow: &Flow) -> Vec<Cell> {
    let mut cells = bare_ground(scenario);
    flow.cells()
        .iter()
        .filter(|(_, cell)| cell.temperature != BORDER)
        .for_each(|&(index, cell)| cells[index] = cell);
    cells
}

fn assert_mass_is_kept(summary: &Summary) {
    let volume = summary.volume_m3;
    let ratio = (volume.molten + volume.frozen + volume.lost) / (volume.at_start + volume.emitted);
    assert!((ratio - 1.0).abs() < 1e-11, "{volume:?}");
}

/// The bytes of every file in a folder of results.
fn files_of(folder: &Folder, name: &str) -> Result<Vec<(String, Vec<u8>)>> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder.path(name))? {
        let path = entry?.path();
        if path.is_file() {
            files.push((path.file_name().unwrap().display().to_string(), std::fs::read(&path)?));
        }
    }
    files.sort();
    Ok(files)
}
