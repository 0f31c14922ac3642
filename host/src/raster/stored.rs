//! A map as its file holds it, before the checks that depend on its use.

use super::{Format, Grid, ascii, geotiff};
use crate::Result;
use std::path::Path;

pub struct Stored {
    /// Its `cell` is a cell's width.
    pub grid: Grid,
    pub cell_height: f64,
    /// Whether rows run from west to east, and columns from north to south.
    pub upright: bool,
    /// Unscaled, with NaN for the declared no-data value.
    pub values: Vec<f64>,
    pub scale: Scale,
}

/// What the stored numbers stand for.
pub struct Scale {
    pub factor: f64,
    pub offset: f64,
    /// The unit's name, or empty.
    pub unit: String,
}

impl Default for Scale {
    fn default() -> Self {
        Self { factor: 1.0, offset: 0.0, unit: String::new() }
    }
}

impl Scale {
    pub fn apply(&self, values: &mut [f64]) {
        if (self.factor, self.offset) != (1.0, 0.0) {
            values.iter_mut().for_each(|value| *value = *value * self.factor + self.offset);
        }
    }
}

impl Stored {
    pub fn read(path: &Path) -> Result<Self> {
        match Format::of_file(path)? {
            Format::Asc => ascii::read(path),
            Format::Tif => geotiff::read(path),
        }
    }

    /// Why the cells do not make a [`Grid`], if they do not.
    pub fn misshapen(&self) -> Option<String> {
        let (width, height) = (self.grid.cell, self.cell_height);
        let square = (width - height).abs() <= 1e-6 * width;
        match (self.upright, square) {
            (false, _) => Some("the grid is rotated or flipped".into()),
            (true, false) => Some(format!("the cells are not square, but {width} by {height}")),
            (true, true) => None,
        }
    }
}
