//! A map as its file holds it, before the checks that depend on its use.

use super::sidecars::{self, Auxiliary};
use super::{Format, Grid, ascii, geotiff};
use crate::Result;
use std::path::Path;

pub struct Stored {
    /// The grid, whose `cell` is the width of a cell. The height may differ.
    pub grid: Grid,
    pub cell_height: f64,
    /// Whether rows and columns follow the axes of the coordinates.
    pub upright: bool,
    /// The stored numbers before scaling, with NaN for the declared no-data value.
    pub values: Vec<f64>,
    pub scale: Scale,
}

/// How to turn stored numbers into values: multiply by `factor`, and add `offset`.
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
    /// Applies the metadata items `scale`, `offset` and `unittype`, which `text` looks up by name.
    /// Returns `None` if a number is unusable.
    pub fn overridden<'a>(self, text: impl Fn(&str) -> Option<&'a str>) -> Option<Self> {
        let unit = text("unittype").map_or(self.unit, String::from);
        if text("scale").or(text("offset")).is_none() {
            return Some(Self { unit, ..self });
        }
        // As in GDAL, either number replaces both.
        let number = |name, default| {
            text(name)
                .map_or(Some(default), |text| text.parse().ok().filter(|n: &f64| n.is_finite()))
        };
        let factor = number("scale", 1.0).filter(|&factor| factor != 0.0)?;
        Some(Self { factor, offset: number("offset", 0.0)?, unit })
    }

    pub fn apply(&self, values: &mut [f64]) {
        if (self.factor, self.offset) != (1.0, 0.0) {
            values.iter_mut().for_each(|value| *value = *value * self.factor + self.offset);
        }
    }
}

/// The affine transform from cells to coordinates. For x and then for y, it holds the coordinate of
/// the first cell's outer corner, the change from one column to the next, and the change from one
/// row to the next.
pub type Transform = [[f64; 3]; 2];

/// Corrects a transform that gives the first cell's centre in place of its corner.
pub fn from_centres(transform: Transform) -> Transform {
    transform.map(|[at, across, down]| [at - 0.5 * (across + down), across, down])
}

impl Stored {
    pub fn read(path: &Path) -> Result<Self> {
        let format = Format::of_file(path)?;
        sidecars::check_unmasked(path)?;
        let auxiliary = Auxiliary::beside(path)?;
        let stored = match format {
            // GDAL takes an ASCII grid's place, CRS and no-data from its header and `.prj` alone.
            Format::Asc => ascii::read(path)?,
            Format::Tif => geotiff::read(path, &auxiliary)?,
        };
        Ok(Self { scale: auxiliary.scale(stored.scale)?, ..stored })
    }

    /// Why the cells do not make a [`Grid`], if they do not.
    pub fn misshapen(&self) -> Option<String> {
        let (width, height) = (self.grid.cell, self.cell_height);
        let square = (width - height).abs() <= 1e-6 * width;
        match (self.upright, square) {
            (false, _) => Some("the grid is rotated".into()),
            (true, false) => Some(format!("the cells are not square, but {width} by {height}")),
            (true, true) => None,
        }
    }
}
