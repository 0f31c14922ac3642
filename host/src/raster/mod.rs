//! Rasters of square cells, such as digital elevation models (DEMs), in ESRI ASCII grids and
//! GeoTIFFs, and GeoJSON outlines drawn on them.

mod ascii;
mod crs;
mod dem;
mod format;
mod geotiff;
mod grid;
mod layer;
mod no_data;
mod outline;
mod resample;
mod sidecars;
mod stored;
mod xml;

pub use crs::Crs;
pub(crate) use format::first_nonblank_byte;
pub use format::{Format, write};
pub(crate) use geotiff::write_bands;
pub use grid::{Grid, MAX_CELLS};
pub use outline::{Footprint, is_geojson, read_footprint};
pub(crate) use sidecars::describing as sidecars_of;

use crate::files::printable;
use std::path::Path;

/// A value for each cell of a grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Raster {
    /// The size and position of the cells.
    pub grid: Grid,
    /// The values, row by row from the north-west. NaN means no data.
    pub values: Vec<f64>,
}

/// Quotes a path for a shell command that an error message suggests.
fn shell_word(path: &Path) -> String {
    let text = printable(&path.display().to_string());
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
