//! The keys and values above an ASCII grid's cells.

use super::words::Words;
use crate::files::excerpt;
use crate::raster::stored::{Scale, Stored};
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

/// Reads up to the first cell. Returns the map, as yet without its cells or its coordinate system,
/// and its no-data value.
pub fn read(words: &mut Words) -> Result<(Stored, Option<f64>)> {
    let mut values = BTreeMap::new();
    while let Some(key) = key_of(words.word()) {
        let line = words.line;
        words.advance()?;
        if words.word().is_empty() || words.line != line {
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
    let stored = empty_map(&values).map_err(|cause| Error::in_file(words.path, cause))?;
    Ok((stored, values.get("nodata_value").copied()))
}

fn empty_map(values: &BTreeMap<&str, f64>) -> Result<Stored, String> {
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
    Ok(Stored { grid, cell_height, upright: true, values: Vec::new(), scale: Scale::default() })
}

fn key_of(word: &str) -> Option<&'static str> {
    let word = word.to_ascii_lowercase().replace("centre", "center");
    KEYS.into_iter().find(|key| *key == word || (*key, &*word) == ("nodata_value", "nodata"))
}
