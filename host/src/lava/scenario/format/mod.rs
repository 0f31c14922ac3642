//! The TOML scenario file, version 1. `docs/lava.md` describes its keys.

mod tables;

use super::{Scenario, sciara};
use crate::device::require;
use crate::files::TomlFile;
use crate::lava::{ParameterSet, Parameters, Rules, Terrain};
use crate::raster::{Format, Raster};
use crate::time::{parse_duration, seconds};
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use tables::{HazardTable, VentTable};
use toml::Spanned;

const VERSION: u32 = 1;

/// A scenario file's keys, as they are written.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    version: Option<u32>,
    name: Option<String>,
    dem: Option<PathBuf>,
    sciara: Option<PathBuf>,
    set: Option<ParameterSet>,
    cell_m: Option<f64>,
    sea_level_m: Option<f64>,
    pub observed: Option<PathBuf>,
    observed_at: Option<Spanned<String>>,
    parameters: Option<Spanned<toml::Table>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    vent: Vec<Spanned<VentTable>>,
    hazard: Option<Spanned<HazardTable>>,
}

impl File {
    /// The file that would name a SCIARA file set, and add nothing to it.
    pub fn of_sciara(config: &Path) -> Self {
        Self { sciara: Some(config.into()), ..Self::default() }
    }

    fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let of_hazard = self.hazard.iter_mut().flat_map(|hazard| hazard.get_mut().paths());
        [&mut self.dem, &mut self.sciara, &mut self.observed].into_iter().flatten().chain(of_hazard)
    }

    /// The model's parameters. Any that the `[parameters]` table lacks come from the named set, or
    /// else from the SCIARA `.cfg`.
    fn parameters(&self, toml: TomlFile, of_sciara: Option<Parameters>) -> Result<Parameters> {
        let base = self.set.map(ParameterSet::parameters).or(of_sciara);
        let Some(table) = &self.parameters else {
            let cure = "give set = \"A\" or \"B\", which were fitted to Etna alone, or a [parameters] table";
            return base
                .ok_or_else(|| Error::in_file(toml.path, format!("it has no parameters: {cure}")));
        };
        toml.read(table, |given| {
            let mut all =
                base.and_then(|base| toml::Table::try_from(base).ok()).unwrap_or_default();
            all.extend(given.clone());
            let parameters: Parameters = all
                .try_into()
                .map_err(|error| Error::input(error.to_string().trim().replace('\n', " ")))?;
            require!(
                self.set.is_none_or(|set| set.parameters().clock_s == parameters.clock_s),
                "a named set belongs to its own clock; for another, give every parameter and no set"
            );
            parameters.check().map(|()| parameters)
        })
    }

    /// The scenario of a digital elevation model (DEM), resampled to `cell_m`, as yet with no name
    /// or vents.
    fn of_dem(
        &self,
        toml: TomlFile,
        path: &Path,
        cell_m: Option<f64>,
        sea_level_m: Option<f64>,
        rules: Rules,
    ) -> Result<Scenario> {
        let parameters = self.parameters(toml, None)?;
        let dem = Raster::read_dem(path)?;
        let own = dem.grid.clone();
        let dem = if let Some(cell_m) = cell_m { dem.resample(cell_m) } else { Ok(dem) };
        let terrain = dem
            .and_then(|dem| Terrain::under(rules, dem, sea_level_m))
            .map_err(|error| Error::in_file(path, error))?;
        let mut scenario = Scenario::new("", terrain, parameters, Vec::new())?;
        scenario.format = Format::of_file(path)?;
        let cell = scenario.terrain.grid().cell;
        if cell != own.cell {
            let note = format!(
                "The DEM was resampled from {} m to the {cell} m cells that the parameters belong to.",
                own.cell
            );
            scenario.notes.push(note);
            scenario.origin.resampled_from = Some(own);
        }
        Ok(scenario)
    }
}

/// Reads a scenario, and the files that it names. `sea_level_m`, if given, replaces the file's.
pub fn read(toml: TomlFile, sea_level_m: Option<f64>, rules: Rules) -> Result<Scenario> {
    let mut file: File = toml.parse(VERSION)?;
    let folder = toml.path.parent().unwrap_or(Path::new(""));
    file.paths().for_each(|path| *path = folder.join(&*path));
    let fault = |cause: &str| Err(Error::in_file(toml.path, cause));
    let sea_level_m = sea_level_m.or(file.sea_level_m);
    let cell_m = file.set.map(|_| ParameterSet::CELL_M).or(file.cell_m);
    if file.cell_m.is_some_and(|given| Some(given) != cell_m) {
        return fault(
            "a named set belongs to cells of 10 m; for another cell_m, give every parameter and no set",
        );
    }

    let mut scenario = match (&file.dem, &file.sciara) {
        (Some(dem), None) => file.of_dem(toml, dem, cell_m, sea_level_m, rules)?,
        (None, Some(config)) => {
            let scenario = sciara::read(config, sea_level_m, rules)?;
            if cell_m.is_some_and(|cell_m| cell_m != scenario.terrain.grid().cell) {
                return fault(
                    "a SCIARA file set cannot be resampled; name its DEM with `dem`, and give the vents",
                );
            }
            Scenario { parameters: file.parameters(toml, Some(scenario.parameters))?, ..scenario }
        }
        _ => return fault("give either `dem`, or `sciara` for a .cfg"),
    };
    let file_stem = || toml.path.file_stem().unwrap_or_default().display().to_string();
    scenario.name = file.name.clone().unwrap_or_else(file_stem);
    let altered = file.set.filter(|set| set.parameters() != scenario.parameters);
    scenario.notes.extend(altered.map(|set| set.note("start from")));
    for table in &file.vent {
        let vent =
            toml.read(table, |table| table.vent(scenario.vents.len() + 1, &scenario.terrain))?;
        scenario.vents.push(vent);
    }
    match &file.hazard {
        Some(table) => {
            let (hazard, left_out) = toml.read(table, |table| table.hazard(&scenario))?;
            (scenario.hazard, scenario.origin.sites_left_out) = (Some(hazard), left_out);
        }
        None if scenario.vents.is_empty() => return fault("it has no [[vent]]"),
        None => {}
    }

    let duration = |at| toml.read(at, |text: &String| parse_duration(text));
    let at_ns = file.observed_at.as_ref().map(duration).transpose()?;
    match (&file.observed, &mut scenario.mapped) {
        (Some(path), _) => scenario.observe(path, at_ns)?,
        (None, Some(mapped)) => mapped.at_ns = at_ns,
        (None, None) if at_ns.is_some() => return fault("observed_at needs `observed`"),
        (None, None) => {}
    }
    scenario.origin.inputs.extend(file.paths().map(|path| path.clone()));
    scenario.origin.file = Some(file);
    Ok(scenario)
}

/// The text of [`Scenario::to_toml`].
pub fn write(scenario: &Scenario, parameters: &Parameters, destination: &Path) -> Result<String> {
    let unwritable = |cause: &dyn std::fmt::Display| {
        Error::in_file(destination, format!("cannot describe the scenario: {cause}"))
    };
    let given =
        scenario.origin.file.clone().ok_or_else(|| unwritable(&"it was not read from a file"))?;
    let at_ns = scenario.mapped.as_ref().and_then(|mapped| mapped.at_ns);
    let parameters = toml::Table::try_from(parameters).map_err(|error| unwritable(&error))?;
    let mut file = File {
        version: Some(VERSION),
        set: None,
        cell_m: given.dem.as_ref().map(|_| scenario.terrain.grid().cell),
        sea_level_m: scenario.terrain.sea_level_m(),
        observed_at: at_ns.map(|at| Spanned::new(0..0, format!("{}s", seconds(at)))),
        parameters: Some(Spanned::new(0..0, parameters)),
        ..given
    };
    // Paths lead from the new file, so that the folders can be moved together.
    let real_folder =
        |path: &Path| std::path::absolute(path)?.parent().unwrap_or(path).canonicalize();
    let from = real_folder(destination).map_err(|error| unwritable(&error))?;
    for path in file.paths() {
        let folder = real_folder(path).map_err(|error| unwritable(&error))?;
        let real = folder.join(path.file_name().unwrap_or_default());
        *path = pathdiff::diff_paths(&real, &from).unwrap_or(real);
    }
    toml::to_string(&file).map_err(|error| unwritable(&error))
}
