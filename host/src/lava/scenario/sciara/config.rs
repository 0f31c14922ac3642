//! The `.cfg` file: pairs of a key and a value.

use super::{plain, words};
use crate::device::require;
use crate::files::{parse_number, read_text};
use crate::lava::parameters::fields;
use crate::lava::{MAX_STEPS, ParameterSet, Parameters};
use crate::raster::{Crs, Grid};
use crate::{Error, Result};
use std::collections::BTreeMap;
use std::path::Path;

/// The keys that only SCIARA's CUDA port has: the number of steps, and then the size of the grid.
const CUDA_PORT_KEYS: [&str; 4] = ["nsteps", "ncols", "nrows", "Pc"];
/// Keys that are accepted and have no effect on a run.
const IGNORED_KEYS: [&str; 4] = [
    "maximum_steps_(0_for_loop)",
    "stopping_threshold_(height)",
    "refreshing_step",
    "thickness_visual_threshold",
];

pub struct Config {
    pub parameters: Parameters,
    pub steps: Option<u32>,
    /// The grid that the CUDA port's files state here, since its rasters have no header.
    pub grid: Option<Grid>,
}

pub fn read(path: &Path) -> Result<Config> {
    let text = read_text(path, 1)?;
    // The file must replace every one of these values.
    let mut parameters = ParameterSet::A.parameters();
    let parameter_keys = fields(&mut parameters).map(|(_, key, ..)| key);
    let (mut words, mut values) = (words(&text), BTreeMap::new());
    while let Some((line, key)) = words.next() {
        let fault = |cause: String| Error::at_line(path, line, format!("{key}: {cause}"));
        let is = |known: &str| plain(known) == plain(key);
        let value = words.next().map_or("", |(_, word)| word);
        if is("algorithm") && ["min", "prop"].contains(&&*plain(value)) {
            continue;
        }
        let mut keys = parameter_keys.iter().chain(&CUDA_PORT_KEYS).chain(&IGNORED_KEYS);
        let cause =
            if is("algorithm") { "it must be MIN or PROP" } else { "SCIARA has no such key" };
        let known = keys.find(|known| is(known)).ok_or_else(|| fault(cause.into()))?;
        if values.insert(*known, parse_number(value, '.').map_err(fault)?).is_some() {
            return Err(fault("it is given twice".into()));
        }
    }

    let get = |key: &str| {
        values.get(key).copied().ok_or_else(|| Error::input(format!("{key} is missing")))
    };
    let count = |key: &str| {
        let value = get(key)?;
        require!(
            value.fract() == 0.0 && (0.0..=MAX_STEPS.into()).contains(&value),
            "{key} is {value}, not a count up to {MAX_STEPS}"
        );
        Ok(value as u32)
    };
    let mut config = || {
        for (_, key, value, _) in fields(&mut parameters) {
            *value = get(key)?;
        }
        parameters.check()?;
        let grid = || -> Result<Grid> {
            let (columns, rows) = (count("ncols")? as usize, count("nrows")? as usize);
            let (cell, crs) = (get("Pc")?, Crs::default());
            let grid = Grid { columns, rows, west: 0.0, south: 0.0, cell, crs };
            grid.check().map(|()| grid)
        };
        let has_grid = CUDA_PORT_KEYS[1..].iter().any(|key| values.contains_key(key));
        let steps = values.contains_key("nsteps").then(|| count("nsteps")).transpose()?;
        Ok(Config { parameters, steps, grid: has_grid.then(grid).transpose()? })
    };
    config().map_err(|error: Error| Error::in_file(path, error))
}
