//! Reading an ASCII grid.

use super::header;
use super::words::Words;
use crate::raster::stored::Stored;
use crate::raster::{Grid, no_data, sidecars};
use crate::{Error, Result};
use std::path::Path;

pub fn read(path: &Path) -> Result<Stored> {
    let mut words = Words::open(path)?;
    let (mut stored, no_data) = header::read(&mut words)?;
    stored.values = read_cells(words, &stored.grid, no_data)?;
    stored.grid.crs = sidecars::read_prj(path)?;
    Ok(stored)
}

pub fn read_headerless(path: &Path, grid: &Grid) -> Result<Vec<f64>> {
    read_cells(Words::open(path)?, grid, None)
}

fn read_cells(mut words: Words, grid: &Grid, no_data: Option<f64>) -> Result<Vec<f64>> {
    let wanted = format!("the {} of {} columns × {} rows", grid.len(), grid.columns, grid.rows);
    // Nothing is reserved, since a header may claim what the file does not hold.
    let mut values = Vec::new();
    while !words.word().is_empty() {
        let value = words.number()?;
        if values.len() == grid.len() {
            return Err(words.error(format!("there are more values than {wanted}")));
        }
        if value.is_nan() || no_data.is_some_and(|mark| no_data::is_declared(value, mark)) {
            values.push(f64::NAN);
        } else if value.is_finite() {
            values.push(value);
        } else {
            return Err(words.not_a_number());
        }
        words.advance()?;
    }
    if values.len() < grid.len() {
        let cause = format!("the file ends after {} values, short of {wanted}", values.len());
        return Err(Error::in_file(words.path, cause));
    }
    words.finish()?;
    Ok(values)
}
