//! Writing a GeoTIFF.

use super::Decoder;
use super::key_directory::KeyDirectory;
use crate::Result;
use crate::files::Output;
use crate::raster::{Grid, no_data, sidecars};
use std::fs::File;
use std::io::{self, BufReader, Cursor, Write};
use tiff::TiffResult;
use tiff::encoder::colortype::Gray64Float;
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder};
use tiff::tags::{CompressionMethod, ExtraSamples, Tag};

/// Writes a band for each name, or one band if there are no names. `values` holds all the bands of
/// the first cell, then those of the second, and so on.
pub fn write_bands(
    grid: &Grid,
    values: &[f64],
    names: &[&'static str],
    mut output: Output,
) -> Result<Output> {
    // The file is encoded in memory, since the encoder seeks and an output may be a pipe.
    let bytes = encode(grid, values, names).map_err(io::Error::other);
    bytes.and_then(|bytes| output.write_all(&bytes)).map_err(output.error())?;
    output.supersede_beside(|path| sidecars::describing(path).collect());
    Ok(output)
}

/// Whether a TIFF is encoded as [`write_bands`] does it: strips of deflated 64-bit floats, and the
/// resolution tag that the encoder adds.
pub fn has_own_layout(file: File) -> bool {
    let Ok(mut decoder) = Decoder::new(BufReader::new(file)) else { return false };
    let mut value = |tag| decoder.get_tag_unsigned::<u32>(tag).ok();
    value(Tag::BitsPerSample) == Some(64)
        && value(Tag::Compression) == Some(CompressionMethod::Deflate.to_u16().into())
        && value(Tag::ResolutionUnit).is_some()
        && value(Tag::RowsPerStrip).is_some()
}

fn encode(grid: &Grid, values: &[f64], names: &[&str]) -> TiffResult<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    let compression = Compression::Deflate(DeflateLevel::Fast);
    let mut encoder = TiffEncoder::new(&mut bytes)?.with_compression(compression);
    let mut image = encoder.new_image::<Gray64Float>(grid.columns as u32, grid.rows as u32)?;
    if !names.is_empty() {
        image.extra_samples(&vec![ExtraSamples::Unspecified; names.len() - 1])?;
        let item = |(band, name)| {
            format!(r#"<Item name="DESCRIPTION" sample="{band}" role="description">{name}</Item>"#)
        };
        let items: String = names.iter().enumerate().map(item).collect();
        let metadata = format!("<GDALMetadata>{items}</GDALMetadata>");
        image.encoder().write_tag(super::metadata::TAG, metadata.as_str())?;
    }
    let (tags, mark) = (image.encoder(), no_data::unused_by(values));
    tags.write_tag(Tag::ModelPixelScaleTag, &[grid.cell, grid.cell, 0.0][..])?;
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, grid.west, grid.north(), 0.0][..])?;
    if let Some(keys) = grid.crs.to_keys() {
        let directory = KeyDirectory::encode(keys).ok_or(tiff::TiffError::LimitsExceeded)?;
        tags.write_tag(Tag::GeoKeyDirectoryTag, &directory.entries[..])?;
        if !directory.doubles.is_empty() {
            tags.write_tag(Tag::GeoDoubleParamsTag, &directory.doubles[..])?;
        }
        if !directory.text.is_empty() {
            tags.write_tag(Tag::GeoAsciiParamsTag, directory.text.as_str())?;
        }
    }
    tags.write_tag(Tag::GdalNodata, no_data::spell(mark).as_str())?;
    let marked: Vec<_> = values.iter().map(|&v| if v.is_nan() { mark } else { v }).collect();
    image.write_data(&marked)?;
    Ok(bytes.into_inner())
}
