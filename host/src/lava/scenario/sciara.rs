//! The file sets of the SCIARA programs: the serial one's, and the CUDA port's.

use super::{Scenario, rates};
use crate::error::require;
use crate::files::{open_text, parse_number, read_text};
use crate::lava::{MAX_STEPS, Mapped, Parameters, Terrain, Vent};
use crate::raster::{Crs, Format, Grid, Raster};
use crate::{Error, Result};
use samebits_kernels::lava::Cell;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

/// A name without case or punctuation, in which the dialects agree: `Pr(Tsol)` is `Pr_Tsol`.
fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

const PARAMETERS: [&str; 12] = [
    "Pclock",
    "PTsol",
    "PTvent",
    "Pr(Tsol)",
    "Pr(Tvent)",
    "Phc(Tsol)",
    "Phc(Tvent)",
    "Pcool",
    "Prho",
    "Pepsilon",
    "Psigma",
    "Pcv",
];
const OF_THE_PORT: [&str; 4] = ["nsteps", "ncols", "nrows", "Pc"];
const WITHOUT_EFFECT: [&str; 4] = [
    "maximum_steps_(0_for_loop)",
    "stopping_threshold_(height)",
    "refreshing_step",
    "thickness_visual_threshold",
];

struct Config {
    parameters: Parameters,
    steps: Option<u32>,
    /// The port's, for its grids with no header.
    grid: Option<Grid>,
}

fn read_config(path: &Path) -> Result<Config> {
    let text = read_text(path, 1)?;
    let (mut words, mut values) = (rates::words(&text), BTreeMap::new());
    while let Some((line, key)) = words.next() {
        let fault = |cause: String| Error::at_line(path, line, format!("{key}: {cause}"));
        let is = |known: &str| plain(known) == plain(key);
        let value = words.next().map_or("", |word| word.1);
        if is("algorithm") && ["min", "prop"].contains(&&*plain(value)) {
            continue;
        }
        let known =
            PARAMETERS.iter().chain(&OF_THE_PORT).chain(&WITHOUT_EFFECT).find(|known| is(known));
        let known = known.ok_or_else(|| {
            fault(
                if is("algorithm") { "it must be MIN or PROP" } else { "SCIARA has no such key" }
                    .into(),
            )
        })?;
        if values.insert(*known, parse_number(value, '.').map_err(fault)?).is_some() {
            return Err(fault("it is given twice".into()));
        }
    }

    let get = |key: &str| {
        values.get(key).copied().ok_or_else(|| Error::Input(format!("{key} is missing")))
    };
    let count = |key: &str| {
        let value = get(key)?;
        require!(
            value.fract() == 0.0 && (0.0..=MAX_STEPS.into()).contains(&value),
            "{key} is {value}, not a count up to {MAX_STEPS}"
        );
        Ok(value as u32)
    };
    let config = || {
        let parameters = Parameters {
            clock_s: get("Pclock")?,
            freezing_k: get("PTsol")?,
            vent_k: get("PTvent")?,
            relaxation_cold: get("Pr(Tsol)")?,
            relaxation_hot: get("Pr(Tvent)")?,
            critical_thickness_cold_m: get("Phc(Tsol)")?,
            critical_thickness_hot_m: get("Phc(Tvent)")?,
            cooling_m2: get("Pcool")?,
            density_kg_m3: get("Prho")?,
            emissivity: get("Pepsilon")?,
            stefan_boltzmann: get("Psigma")?,
            specific_heat_j_kg_k: get("Pcv")?,
        };
        parameters.check()?;
        let grid = || -> Result<Grid> {
            let (columns, rows) = (count("ncols")? as usize, count("nrows")? as usize);
            let grid = Grid {
                columns,
                rows,
                west: 0.0,
                south: 0.0,
                cell: get("Pc")?,
                crs: Crs::default(),
            };
            grid.check().map(|()| grid)
        };
        let has_grid = OF_THE_PORT[1..].iter().any(|key| values.contains_key(key));
        let steps = values.contains_key("nsteps").then(|| count("nsteps")).transpose()?;
        Ok(Config { parameters, steps, grid: has_grid.then(grid).transpose()? })
    };
    config().map_err(|error: Error| Error::in_file(path, error))
}

/// The files beside a `.cfg` that make one set.
struct FileSet {
    /// Each with its plain name.
    files: Vec<(String, PathBuf)>,
    /// Plain; empty for the port's.
    stem: String,
    config: PathBuf,
}

impl FileSet {
    /// The set of the `.cfg`'s own stem or, failing that, the only set in its folder.
    fn beside(config: &Path) -> Result<Self> {
        let folder = config.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let name_of = |path: &Path| plain(&path.file_stem().unwrap_or_default().to_string_lossy());
        let is_data = |path: &PathBuf| {
            path.extension().is_some_and(|kind| {
                ["asc", "stt", "txt", "tif", "tiff"]
                    .iter()
                    .any(|known| kind.eq_ignore_ascii_case(known))
            })
        };
        let entries = folder.read_dir().map_err(|error| Error::in_file(folder, error))?;
        let mut files: Vec<_> = entries
            .flatten()
            .map(|entry| entry.path())
            .filter(is_data)
            .map(|path| (name_of(&path), path))
            .collect();
        files.sort();
        let mut stems: Vec<&str> =
            files.iter().filter_map(|(name, _)| name.strip_suffix("morphology")).collect();
        stems.dedup();
        let own = name_of(config);
        let stem = match stems[..] {
            _ if stems.contains(&&*own) => own,
            _ if own == "parameters" && stems.contains(&"") => String::new(),
            [only] => only.into(),
            _ => {
                let wanted =
                    format!("{}_Morphology.asc", config.file_stem().unwrap_or_default().display());
                return Err(Error::in_file(
                    config,
                    format!("there is no {wanted} beside it, nor one other SCIARA file set alone"),
                ));
            }
        };
        Ok(Self { files, stem, config: config.into() })
    }

    fn find(&self, parts: &[&str]) -> Result<Option<&Path>> {
        let is_wanted = |name: &str| {
            parts.iter().any(|part| name.strip_prefix(&self.stem) == Some(&plain(part)))
        };
        let mut found =
            self.files.iter().filter(|(name, _)| is_wanted(name)).map(|(_, path)| path.as_path());
        match (found.next(), found.next()) {
            (Some(a), Some(b)) => Err(Error::Input(format!(
                "{} and {} stand for the same; keep one",
                a.display(),
                b.display()
            ))),
            (first, _) => Ok(first),
        }
    }

    fn need(&self, parts: &[&str]) -> Result<&Path> {
        self.find(parts)?.ok_or_else(|| {
            Error::in_file(&self.config, format!("its set has no {} file", parts[0]))
        })
    }
}

/// Whether a grid's text starts with a number, where a header would be.
fn is_headerless(path: &Path) -> Result<bool> {
    let mut start = Vec::new();
    open_text(path)?
        .take(256)
        .read_to_end(&mut start)
        .map_err(|error| Error::in_file(path, error))?;
    Ok(start
        .trim_ascii_start()
        .first()
        .is_some_and(|byte| byte.is_ascii_digit() || b"+-.".contains(byte)))
}

fn read_dem(path: &Path, config: &Config) -> Result<Raster> {
    let Some(grid) = &config.grid else { return Raster::read_dem(path) };
    if is_headerless(path)? {
        return Ok(Raster { grid: grid.clone(), values: Raster::read_headerless(path, grid)? });
    }
    let dem = Raster::read_dem(path)?;
    let size = |grid: &Grid| format!("{} × {} cells of {} m", grid.columns, grid.rows, grid.cell);
    require!(
        size(&dem.grid) == size(grid),
        "{}: it has {}, and the .cfg says {}",
        path.display(),
        size(&dem.grid),
        size(grid)
    );
    Ok(dem)
}

fn read_layer(path: &Path, grid: &Grid) -> Result<Vec<f64>> {
    match is_headerless(path)? {
        true => Ok(Raster::read_headerless(path, grid)?
            .into_iter()
            .map(|value| if value.is_nan() { 0.0 } else { value })
            .collect()),
        false => Raster::read_layer(path, grid),
    }
}

fn read_vents(grid_path: &Path, rates_path: &Path, terrain: &Terrain) -> Result<Vec<Vent>> {
    let (series, mut vents) = (rates::read(rates_path)?, Vec::new());
    let ids = read_layer(grid_path, terrain.grid())?;
    for (cell, &id) in ids.iter().enumerate().filter(|(_, id)| **id > 0.0) {
        let periods = series.get(&(id as u32)).filter(|_| id.fract() == 0.0);
        let periods = periods.ok_or_else(|| {
            Error::in_file(grid_path, format!("vent {id} has no rates in {}", rates_path.display()))
        })?;
        let vent = Vent { name: id.to_string(), cell, start_s: 0.0, periods: periods.clone() };
        vent.check(terrain).map_err(|error| Error::in_file(grid_path, error))?;
        vents.push(vent);
        require!(
            vents.len() <= crate::lava::MAX_VENTS,
            "{}: over the limit of {} vents",
            grid_path.display(),
            crate::lava::MAX_VENTS
        );
    }
    if let Some(id) = series.keys().find(|id| !vents.iter().any(|vent| vent.name == id.to_string()))
    {
        return Err(Error::in_file(
            rates_path,
            format!("vent {id} is nowhere in {}", grid_path.display()),
        ));
    }
    Ok(vents)
}

/// The lava of the optional grids, with which an earlier run ended.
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
        let fault = match () {
            () if !(0.0..=1e4).contains(&molten) || !(0.0..=1e4).contains(&settled) => {
                "a thickness outside 0 to 10 km"
            }
            () if !(0.0..=hottest).contains(&temperature)
                || (molten > 0.0 && temperature == 0.0) =>
            {
                "no temperature from 0 to PTvent"
            }
            () if terrain.is_border(index) => "a place on the border",
            () => {
                let ground = terrain.altitudes()[index] + 0.0;
                lava.push((index, Cell { ground, molten, temperature, settled, reached: 1.0 }));
                continue;
            }
        };
        return Err(Error::in_file(
            &set.config,
            format!("the lava of its set at ({x}, {y}) has {fault}"),
        ));
    }
    Ok(lava)
}

pub fn read(path: &Path, sea_level_m: Option<f64>) -> Result<Scenario> {
    let (config, set) = (read_config(path)?, FileSet::beside(path)?);
    let dem_path = set.need(&["Morphology"])?;
    let terrain = Terrain::new(read_dem(dem_path, &config)?, sea_level_m)
        .map_err(|error| Error::in_file(dem_path, error))?;
    let vents = read_vents(
        set.need(&["Vents"])?,
        set.need(&["EmissionRate", "Emissions_Rate"])?,
        &terrain,
    )?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut scenario = Scenario::new(&name, terrain, config.parameters, vents)
        .map_err(|error| Error::in_file(path, error))?;
    (scenario.max_steps, scenario.format) = (config.steps, Format::of_file(dem_path)?);
    scenario.lava_at_start = read_lava(&set, &scenario)?;
    if let Some(mapped) = set.find(&["RealEvent"])? {
        let values = read_layer(mapped, scenario.terrain.grid())?;
        let cells: Vec<usize> = (0..values.len()).filter(|&cell| values[cell] > 0.0).collect();
        scenario.mapped = (!cells.is_empty()).then_some(Mapped { cells, at_ns: None });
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
    let own =
        set.files.iter().filter(|(name, _)| name.starts_with(&set.stem) && !set.stem.is_empty());
    let of_the_port = ["Morphology", "Vents", "Thickness", "Temperature", "RealEvent"]
        .into_iter()
        .filter_map(|part| set.find(&[part]).ok()?);
    scenario.origin.inputs =
        own.map(|file| &*file.1).chain(of_the_port).chain([path]).map(PathBuf::from).collect();
    Ok(scenario)
}
