//! Reading a GeoTIFF.

use super::key_directory::KeyDirectory;
use super::{Decoder, Fault, cells, doubles_tag, metadata, text_tag};
use crate::raster::stored::Stored;
use crate::raster::{Crs, Grid, MAX_CELLS, excerpt, no_data, shell_word};
use crate::{Error, Result};
use std::fs::File;
use std::io::{BufReader, ErrorKind};
use std::path::Path;
use tiff::TiffError;
use tiff::decoder::Limits;
use tiff::tags::Tag;

pub fn read(path: &Path) -> Result<Stored> {
    let name = shell_word(path);
    let unsupported = |what: &str| {
        format!("{what} is not supported; rewrite it with `gdalwarp -ot Float64 {name} plain.tif`")
    };
    decode(path, &name).map_err(|fault| {
        let cause = match fault {
            Fault::Tiff(TiffError::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                "the file is cut short or damaged".into()
            }
            Fault::Tiff(TiffError::UnsupportedError(error)) => {
                unsupported(&format!("this kind of TIFF ({error})"))
            }
            Fault::Tiff(error) => format!("the TIFF is damaged: {}", excerpt(&error.to_string())),
            Fault::Unsupported(what) => unsupported(&what),
            Fault::Other(cause) => cause,
        };
        Error::in_file(path, cause)
    })
}

fn decode(path: &Path, name: &str) -> Result<Stored, Fault> {
    let file = File::open(path).map_err(TiffError::from)?;
    let file_bytes = file.metadata().map_err(TiffError::from)?.len();
    // One strip may hold the whole map.
    let mut limits = Limits::default();
    limits.decoding_buffer_size = 8 * MAX_CELLS;
    limits.intermediate_buffer_size = 16 * MAX_CELLS;
    let decoder = &mut Decoder::new(BufReader::new(file))?.with_limits(limits);
    cells::check(decoder, name)?;

    let directory = KeyDirectory {
        entries: decoder.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default(),
        doubles: doubles_tag(decoder, Tag::GeoDoubleParamsTag)?,
        text: text_tag(decoder, Tag::GeoAsciiParamsTag)?.unwrap_or_default(),
    };
    let (keys, is_point) = directory.decode().ok_or("the GeoTIFF keys are damaged")?;
    let [[x, x_across, x_down], [y, y_across, y_down]] = transform(decoder, name)?;
    let back = if is_point { 0.5 } else { 0.0 };
    let (west, north) = (x - back * (x_across + x_down), y - back * (y_across + y_down));
    let length = |a: f64, b: f64| if b == 0.0 { a.abs() } else { (a * a + b * b).sqrt() };
    let (cell, cell_height) = (length(x_across, y_across), length(y_down, x_down));
    let upright = x_across > 0.0 && y_down < 0.0 && x_down.abs().max(y_across.abs()) < 1e-9 * cell;
    let (columns, rows) = decoder.dimensions()?;
    let south = north - f64::from(rows) * cell_height;
    let (columns, rows) = (columns as usize, rows as usize);
    let grid = Grid { columns, rows, west, south, cell, crs: Crs::of_keys(keys) };
    grid.check().map_err(|error| Fault::Other(error.to_string()))?;

    let xml = text_tag(decoder, metadata::TAG)?.unwrap_or_default();
    let scale = metadata::scale(&xml).ok_or("the scale and offset in its metadata are damaged")?;
    let mark = declared_no_data(decoder)?;
    let mut values = cells::read(decoder, &grid, file_bytes)?;
    for value in &mut values {
        if !value.is_finite() || no_data::is_declared(*value, mark) {
            *value = f64::NAN;
        }
    }
    Ok(Stored { grid, cell_height, upright, values, scale })
}

/// For x and for y: the first cell's coordinate, its step across, and its step down.
fn transform(decoder: &mut Decoder, name: &str) -> Result<[[f64; 3]; 2], Fault> {
    let scale = doubles_tag(decoder, Tag::ModelPixelScaleTag)?;
    let ties = doubles_tag(decoder, Tag::ModelTiepointTag)?;
    let matrix = doubles_tag(decoder, Tag::ModelTransformationTag)?;
    match (&scale[..], &ties[..], &matrix[..]) {
        (&[width, height, ..], &[column, row, _, x, y, ..], _) => {
            Ok([[x - column * width, width, 0.0], [y + row * height, 0.0, -height]])
        }
        (_, _, &[x_across, x_down, _, x, y_across, y_down, _, y, ..]) => {
            Ok([[x, x_across, x_down], [y, y_across, y_down]])
        }
        _ => Err(Fault::Other(format!(
            "the TIFF holds no corner and cell size; if a world file or control points place it, \
             apply them with `gdalwarp {name} placed.tif`"
        ))),
    }
}

/// NaN if there is none.
fn declared_no_data(decoder: &mut Decoder) -> Result<f64, Fault> {
    let text = text_tag(decoder, Tag::GdalNodata)?.unwrap_or_default();
    match text.trim() {
        "" => Ok(f64::NAN),
        text => text.replace(',', ".").parse().map_err(|_| {
            Fault::Other(format!("the no-data value `{}` is not a number", excerpt(text)))
        }),
    }
}
