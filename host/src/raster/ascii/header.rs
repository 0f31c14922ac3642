//! The keys and values above an ASCII grid's cells.

use super::words::Words;
use crate::files::excerpt;
use crate::raster::{Crs, Grid};
use crate::{Error, Result};
use std::collections::BTreeMap;

const KEYS: [&str; 10] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
];

pub struct Header {
    /// The grid, with no coordinate system: that is in the `.prj` file.
    pub grid: Grid,
    pub cell_height: f64,
    pub no_data: Option<f64>,
}

impl Header {
    /// Reads up to the first cell.
    pub fn read(words: &mut Words) -> Result<Self> {
        let mut values = BTreeMap::new();
        while let Some(key) = key_of(words.word()) {
            let line = words.line();
            words.advance()?;
            if words.word().is_empty() || words.line() != line {
                return Err(Error::at_line(words.path, line, format!("`{key}` has no value")));
            }
            if values.insert(key, words.number()?).is_some() {
                return Err(words.error(format!("`{key}` is given twice")));
            }
            words.advance()?;
        }
        if values.is_empty() {
            let cause = "this is neither a GeoTIFF nor an ESRI ASCII grid, which starts with a \
                         header such as `ncols 100`";
            return Err(Error::in_file(words.path, cause));
        }
        if words.word().starts_with(char::is_alphabetic) && words.number().is_err() {
            let word = excerpt(words.word());
            return Err(words.error(format!("`{word}` is not a number or a key of the header")));
        }
        Self::of(&values).map_err(|cause| Error::in_file(words.path, cause))
    }

    fn of(values: &BTreeMap<&str, f64>) -> Result<Self, String> {
        let get = |key: &str| values.get(key).copied();
        let count = |key| match get(key) {
            Some(count) if count >= 1.0 && count.floor() == count => Ok(count as usize),
            Some(count) => Err(format!("`{key}` is {count}, not a positive whole number")),
            None => Err(format!("the header has no `{key}`")),
        };
        let side = |key| match (get("cellsize"), get(key)) {
            (Some(a), Some(b)) if a != b => Err(format!("`cellsize` and `{key}` disagree")),
            (Some(side), _) | (_, Some(side)) if side > 0.0 && side.is_finite() => Ok(side),
            (None, None) => Err(format!("the header has no `cellsize` or `{key}`")),
            _ => Err("the cell size is not a positive number".into()),
        };
        let edge = |corner, centre, side: f64| match (get(corner), get(centre)) {
            (Some(edge), None) => Ok(edge),
            (None, Some(centre)) => Ok(centre - side / 2.0),
            _ => Err(format!("the header must have either `{corner}` or `{centre}`")),
        };
        let (columns, rows) = (count("ncols")?, count("nrows")?);
        let (cell, cell_height) = (side("dx")?, side("dy")?);
        let west = edge("xllcorner", "xllcenter", cell)?;
        let south = edge("yllcorner", "yllcenter", cell_height)?;
        let grid = Grid { columns, rows, west, south, cell, crs: Crs::default() };
        grid.check().map_err(|error| error.to_string())?;
        Ok(Self { grid, cell_height, no_data: get("nodata_value") })
    }
}

fn key_of(word: &str) -> Option<&'static str> {
    let word = word.to_ascii_lowercase().replace("centre", "center");
    KEYS.into_iter().find(|key| *key == word || (*key, &*word) == ("nodata_value", "nodata"))
}
