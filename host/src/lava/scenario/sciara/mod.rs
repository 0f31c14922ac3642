//! Reading the input files of the original SCIARA programs: the serial one, and its CUDA port.

mod config;
mod file_set;
mod rates;

use super::Scenario;
use crate::device::require;
use crate::lava::{MAX_VENTS, Mapped, Rules, Terrain, Vent};
use crate::raster::{Format, Grid, Raster, first_nonblank_byte};
use crate::{Error, Result};
use config::Config;
use file_set::FileSet;
use samebits_kernels::lava::Cell;
use std::path::Path;

/// A name without case or punctuation, in which the dialects agree: `Pr(Tsol)` is `Pr_Tsol`.
fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

/// A file's words, each with its line. `#` starts a comment.
fn words(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let lines = lines.map(|line| line.split_once('#').map_or(line, |(before, _)| before));
    (1..)
        .zip(lines)
        .flat_map(|(number, line)| line.split_whitespace().map(move |word| (number, word)))
}

/// Whether a grid's text starts with a number, where a header would be.
fn is_headerless(path: &Path) -> Result<bool> {
    Ok(first_nonblank_byte(path)?
        .is_some_and(|byte| byte.is_ascii_digit() || b"+-.".contains(&byte)))
}

fn read_dem(path: &Path, config: &Config) -> Result<Raster> {
    let Some(grid) = &config.grid else { return Raster::read_dem(path) };
    if is_headerless(path)? {
        return Ok(Raster { grid: grid.clone(), values: Raster::read_headerless(path, grid)? });
    }
    let dem = Raster::read_dem(path)?;
    let size = |grid: &Grid| format!("{} × {} cells of {} m", grid.columns, grid.rows, grid.cell);
    let (found, stated) = (size(&dem.grid), size(grid));
    require!(found == stated, "{}: it has {found}, and the .cfg says {stated}", path.display());
    Ok(dem)
}

fn read_layer(path: &Path, grid: &Grid) -> Result<Vec<f64>> {
    if !is_headerless(path)? {
        return Raster::read_layer(path, grid);
    }
    let values = Raster::read_headerless(path, grid)?.into_iter();
    Ok(values.map(|value| if value.is_nan() { 0.0 } else { value }).collect())
}

/// Reads the raster that has a vent's id in its cell, and the file of each id's rates.
fn read_vents(grid_path: &Path, rates_path: &Path, terrain: &Terrain) -> Result<Vec<Vent>> {
    let (series, mut vents) = (rates::read(rates_path)?, Vec::new());
    let (grid_name, rates_name) = (grid_path.display(), rates_path.display());
    let ids = read_layer(grid_path, terrain.grid())?;
    for (cell, &id) in ids.iter().enumerate().filter(|(_, id)| **id > 0.0) {
        let periods = series.get(&(id as u32)).filter(|_| id.fract() == 0.0);
        let periods = periods.ok_or_else(|| {
            Error::in_file(grid_path, format!("vent {id} has no rates in {rates_name}"))
        })?;
        let vent = Vent { name: id.to_string(), cell, start_s: 0.0, periods: periods.clone() };
        vent.check(terrain).map_err(|error| Error::in_file(grid_path, error))?;
        vents.push(vent);
        require!(vents.len() <= MAX_VENTS, "{grid_name}: over the limit of {MAX_VENTS} vents");
    }
    for id in series.keys() {
        let is_placed = vents.iter().any(|vent| vent.name == id.to_string());
        require!(is_placed, "{rates_name}: vent {id} is nowhere in {grid_name}");
    }
    Ok(vents)
}

/// Reads the lava that the run starts with, from the optional rasters that an earlier run left.
fn read_lava(set: &FileSet, scenario: &Scenario) -> Result<Vec<(usize, Cell)>> {
    let (terrain, mut lava) = (&scenario.terrain, Vec::new());
    let layer = |name| set.find(&[name])?.map(|path| read_layer(path, terrain.grid())).transpose();
    let layers = [layer("Thickness")?, layer("Temperature")?, layer("SolidifiedLavaThickness")?];
    for index in (0..terrain.grid().len()).filter(|_| layers.iter().any(Option::is_some)) {
        let [molten, temperature, settled] =
            [0, 1, 2].map(|i| layers[i].as_ref().map_or(0.0, |values| values[index] + 0.0));
        if molten == 0.0 && settled == 0.0 {
            continue;
        }
        let ([x, y], hottest) = (terrain.grid().centre(index), scenario.parameters.vent_k);
        let fault = if !(0.0..=1e4).contains(&molten) || !(0.0..=1e4).contains(&settled) {
            "a thickness outside 0 to 10 km"
        } else if !(0.0..=hottest).contains(&temperature) || (molten > 0.0 && temperature == 0.0) {
            "no temperature from 0 to PTvent"
        } else if terrain.is_border(index) {
            "a place on the border"
        } else {
            let ground = terrain.altitudes()[index] + 0.0;
            lava.push((index, Cell { ground, molten, temperature, settled, reached: 1.0 }));
            continue;
        };
        let cause = format!("the lava of its set at ({x}, {y}) has {fault}");
        return Err(Error::in_file(&set.config, cause));
    }
    Ok(lava)
}

pub fn read(path: &Path, sea_level_m: Option<f64>, rules: Rules) -> Result<Scenario> {
    let (config, set) = (config::read(path)?, FileSet::beside(path)?);
    let dem_path = set.need(&["Morphology"])?;
    let terrain = Terrain::under(rules, read_dem(dem_path, &config)?, sea_level_m)
        .map_err(|error| Error::in_file(dem_path, error))?;
    let (ids, rates) = (set.need(&["Vents"])?, set.need(&["EmissionRate", "Emissions_Rate"])?);
    let vents = read_vents(ids, rates, &terrain)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut scenario = Scenario::new(&name, terrain, config.parameters, vents)
        .map_err(|error| Error::in_file(path, error))?;
    (scenario.max_steps, scenario.format) = (config.steps, Format::of_file(dem_path)?);
    scenario.lava_at_start = read_lava(&set, &scenario)?;
    if let Some(mapped) = set.find(&["RealEvent"])? {
        let values = read_layer(mapped, scenario.terrain.grid())?;
        let cells: Vec<usize> = (0..values.len()).filter(|&cell| values[cell] > 0.0).collect();
        scenario.mapped =
            (!cells.is_empty()).then_some(Mapped { cells, at_ns: None, cells_off_map: 0 });
    }

    if !set.stem.is_empty() && set.stem != plain(&name) {
        let dem = dem_path.file_name().unwrap_or_default().display();
        scenario.notes.push(format!(
            "The terrain and vents are of the one file set in the folder, that of {dem}."
        ));
    }
    if !scenario.lava_at_start.is_empty() {
        scenario.notes.push(
            "The run starts with the lava of the set's grids, and its rates from their beginning."
                .into(),
        );
    }
    scenario.origin.inputs = set.paths();
    Ok(scenario)
}
