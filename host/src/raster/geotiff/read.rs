//! Reading a GeoTIFF.

use super::key_directory::KeyDirectory;
use super::{Decoder, Fault, cells, doubles_tag, metadata, text_tag, unsupported};
use crate::files::printable;
use crate::raster::sidecars::{self, Auxiliary};
use crate::raster::stored::{Stored, Transform, from_centres};
use crate::raster::{Crs, Grid, MAX_CELLS, no_data, shell_word};
use crate::{Error, Result};
use std::fs::File;
use std::io::{BufReader, ErrorKind};
use std::path::Path;
use tiff::TiffError;
use tiff::decoder::Limits;
use tiff::tags::Tag;

pub fn read(path: &Path, auxiliary: &Auxiliary) -> Result<Stored> {
    decode(path, auxiliary).map_err(|fault| {
        let cause = match fault.downcast_ref() {
            Some(TiffError::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                "the file is cut short or damaged".into()
            }
            Some(TiffError::UnsupportedError(error)) => {
                unsupported(&format!("this kind of TIFF ({error})"), path)
            }
            Some(error) => format!("the TIFF is damaged: {:.60}", printable(&error.to_string())),
            None => fault.to_string(),
        };
        // An error in a sidecar already names its file.
        fault.downcast().map_or_else(|_| Error::in_file(path, cause), |in_sidecar| *in_sidecar)
    })
}

fn decode(path: &Path, auxiliary: &Auxiliary) -> Result<Stored, Fault> {
    let file = File::open(path).map_err(TiffError::from)?;
    let file_bytes = file.metadata().map_err(TiffError::from)?.len();
    // One strip may hold the whole map.
    let mut limits = Limits::default();
    limits.decoding_buffer_size = 8 * MAX_CELLS;
    limits.intermediate_buffer_size = 16 * MAX_CELLS;
    let decoder = &mut Decoder::new(BufReader::new(file))?.with_limits(limits);
    cells::check(decoder, path)?;

    let ([[x, x_across, x_down], [y, y_across, y_down]], crs) =
        georeferencing(decoder, path, auxiliary)?;
    let length = |a: f64, b: f64| if b == 0.0 { a.abs() } else { (a * a + b * b).sqrt() };
    let (cell, cell_height) = (length(x_across, y_across), length(y_down, x_down));
    let upright = x_down.abs().max(y_across.abs()) < 1e-9 * cell;
    let (runs_west, runs_north) = (x_across < 0.0, y_down > 0.0);
    let (columns, rows) = decoder.dimensions()?;
    let west = if runs_west { x - f64::from(columns) * cell } else { x };
    let south = if runs_north { y } else { y - f64::from(rows) * cell_height };
    let (columns, rows) = (columns as usize, rows as usize);
    let grid = Grid { columns, rows, west, south, cell, crs };
    grid.check().map_err(|error| error.to_string())?;

    let xml = text_tag(decoder, metadata::TAG)?.unwrap_or_default();
    let scale = metadata::scale(&xml).ok_or("the scale and offset in its metadata are damaged")?;
    let mark = auxiliary.no_data()?.or(declared_no_data(decoder)?);
    let mut values = cells::read(decoder, path, &grid, file_bytes, mark.unwrap_or(0.0))?;
    for value in &mut values {
        if !value.is_finite() || mark.is_some_and(|mark| no_data::is_declared(*value, mark)) {
            *value = f64::NAN;
        }
    }
    // Reversing all the cells turns both axes round.
    if runs_north {
        values.reverse();
    }
    if runs_north != runs_west {
        values.chunks_mut(columns).for_each(<[f64]>::reverse);
    }
    Ok(Stored { grid, cell_height, upright, values, scale })
}

/// Finds the transform and the coordinate system, in GDAL's order of precedence: the `.aux.xml`
/// file, the TIFF's own tags, then a world file.
fn georeferencing(
    decoder: &mut Decoder,
    path: &Path,
    auxiliary: &Auxiliary,
) -> Result<(Transform, Crs), Fault> {
    let directory = KeyDirectory {
        entries: decoder.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default(),
        doubles: doubles_tag(decoder, Tag::GeoDoubleParamsTag)?,
        text: text_tag(decoder, Tag::GeoAsciiParamsTag)?.unwrap_or_default(),
    };
    let (keys, is_point) = directory.decode().ok_or("the GeoTIFF keys are damaged")?;
    let crs = auxiliary.crs()?.unwrap_or_else(|| Crs::of_keys(keys));
    let unplaced = |cause: &str| {
        let cure = format!("apply them with `gdalwarp {} placed.tif`", shell_word(path));
        Fault::from(format!("{cause}, {cure}"))
    };
    if auxiliary.has_control_points() {
        return Err(unplaced("its .aux.xml file holds control points; to place it"));
    }
    let own = own_transform(decoder)?.map(|own| if is_point { from_centres(own) } else { own });
    if let Some(transform) = auxiliary.transform()?.or(own) {
        return Ok((transform, crs));
    }
    let cause = "the TIFF has no corner and cell size, and no world file; if it has control points";
    let transform = sidecars::read_world_file(path)?.ok_or_else(|| unplaced(cause))?;
    // GDAL ignores the `.prj` that comes with a world file, but it may show degrees or feet.
    Ok((transform, if crs.is_stated() { crs } else { sidecars::read_prj(path)? }))
}

/// The transform in the TIFF's own tags: a cell size with a tie point, or else a matrix.
fn own_transform(decoder: &mut Decoder) -> Result<Option<Transform>, Fault> {
    let scale = doubles_tag(decoder, Tag::ModelPixelScaleTag)?;
    let ties = doubles_tag(decoder, Tag::ModelTiepointTag)?;
    let matrix = doubles_tag(decoder, Tag::ModelTransformationTag)?;
    Ok(match (&scale[..], &ties[..], &matrix[..]) {
        // GDAL takes a negative height for a writer's mistake, and the map for north-up.
        (&[width, height, ..], &[column, row, _, x, y, ..], _) => {
            let height = height.abs();
            Some([[x - column * width, width, 0.0], [y + row * height, 0.0, -height]])
        }
        (_, _, &[x_across, x_down, _, x, y_across, y_down, _, y, ..]) => {
            Some([[x, x_across, x_down], [y, y_across, y_down]])
        }
        _ => None,
    })
}

fn declared_no_data(decoder: &mut Decoder) -> Result<Option<f64>, Fault> {
    let text = text_tag(decoder, Tag::GdalNodata)?.filter(|text| !text.trim().is_empty());
    Ok(text.as_deref().map(no_data::parse).transpose()?)
}
