//! Detecting a raster file's format, and writing in either format.

use super::sidecars::with_suffix;
use super::{Grid, ascii, geotiff};
use crate::device::require;
use crate::files::container::read_head;
use crate::files::{Output, open_text};
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use strum::{EnumMessage, EnumString, VariantArray};

/// A file format for rasters.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, EnumMessage, EnumString, VariantArray, Serialize, Deserialize,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// ESRI ASCII grid, with its coordinate system in a .prj file
    Asc,
    /// GeoTIFF
    Tif,
}

impl Format {
    /// The extension, without its dot.
    pub fn extension(self) -> &'static str {
        self.get_serializations()[0]
    }

    /// The format that a file is read as: `Tif` if it starts as a TIFF does, and otherwise `Asc`.
    ///
    /// An archive, a compressed file or another binary format is refused by name.
    pub fn of_file(path: &Path) -> Result<Self> {
        let start = read_head(path, 1024).map_err(|error| Error::in_file(path, error))?;
        if matches!(start.first_chunk(), Some(b"II*\0" | b"MM\0*" | b"II+\0" | b"MM\0+")) {
            return Ok(Self::Tif);
        }
        let binary =
            infer::get(&start).filter(|kind| kind.matcher_type() != infer::MatcherType::Text);
        let Some(kind) = binary else { return Ok(Self::Asc) };
        let cure = "unpack it, or convert it with `gdal_translate` or `ogr2ogr`";
        Err(Error::in_file(path, format!("this is a {} file; {cure}", kind.extension())))
    }

    /// Whether a file is laid out as [`write()`] does it in this format, which is a sign that
    /// samebits wrote it.
    pub(crate) fn has_own_layout(self, path: &Path) -> bool {
        File::open(path).is_ok_and(match self {
            Self::Asc => ascii::has_own_layout,
            Self::Tif => geotiff::has_own_layout,
        })
    }

    /// Refuses a grid that is invalid, or whose coordinate system this format cannot store.
    pub fn check(self, grid: &Grid) -> Result<()> {
        grid.check()?;
        let (carried, other) = match self {
            Self::Asc => (grid.crs.to_prj().is_some(), Self::Tif),
            Self::Tif => (grid.crs.to_keys().is_some(), Self::Asc),
        };
        let (crs, own, other) = (&grid.crs, self.extension(), other.extension());
        require!(
            carried || !crs.is_stated(),
            "the coordinate system ({crs}) cannot be carried into the format {own}; use {other}"
        );
        Ok(())
    }
}

/// The first byte of a map's or outline's text that is not white space. A TIFF has none.
pub(crate) fn first_nonblank_byte(path: &Path) -> Result<Option<u8>> {
    if Format::of_file(path)? == Format::Tif {
        return Ok(None);
    }
    let mut start = Vec::new();
    let read = open_text(path)?.take(4096).read_to_end(&mut start);
    read.map_err(|error| Error::in_file(path, error))?;
    Ok(start.trim_ascii_start().first().copied())
}

/// Writes `stem.tif`, or `stem.asc` and `stem.prj`. The caller [finishes](Output::finish) them.
///
/// Finishing also removes the files that GDAL kept beside an earlier raster of that name, such as
/// its overviews.
pub fn write(grid: &Grid, values: &[f64], format: Format, stem: &Path) -> Result<Vec<Output>> {
    format.check(grid)?;
    grid.check_values(values)?;
    let path = &with_suffix(stem, &format!(".{}", format.extension()));
    if values.iter().any(|value| value.is_infinite()) {
        return Err(Error::in_file(path, "a map cannot hold an infinite value"));
    }
    match format {
        Format::Asc => ascii::write(grid, values, path),
        Format::Tif => Ok(vec![geotiff::write_bands(grid, values, &[], Output::create(path)?)?]),
    }
}
