//! Maps of square cells: ESRI ASCII grids and GeoTIFFs, and GeoJSON outlines drawn on them.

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
pub(crate) use format::first_text_byte;
pub use format::{Format, write};
pub(crate) use geotiff::write_bands;
pub use grid::{Grid, MAX_CELLS};
pub use outline::{Footprint, is_geojson, read_footprint, read_outline};
pub(crate) use sidecars::describing as sidecars_of;

use crate::files::printable;
use std::path::Path;

/// A value for each cell of a grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Raster {
    /// Where the cells are.
    pub grid: Grid,
    /// Row by row from the north-west. NaN is no-data.
    pub values: Vec<f64>,
}

/// A path as one word of a command that a message suggests.
fn shell_word(path: &Path) -> String {
    let text = printable(&path.display().to_string());
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// The start of a file's text, for a message.
fn excerpt(text: &str) -> String {
    printable(&text.chars().take(60).collect::<String>())
}
