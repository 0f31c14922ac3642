//! GeoTIFFs. Those that are read have one band.

mod cells;
mod key_directory;
mod metadata;
mod read;
mod write;

pub use read::read;
pub use write::{has_own_layout, write_bands};

use std::path::Path;
use tiff::tags::Tag;

const MAX_TEXT_BYTES: u64 = 16_000_000;

type Decoder = tiff::decoder::Decoder<std::io::BufReader<std::fs::File>>;

/// Why a file cannot be read: a [`tiff::TiffError`], a [`crate::Error`] in a sidecar, or the text of
/// any other cause.
type Fault = Box<dyn std::error::Error>;

/// The message for a valid feature that is not read here, and that GDAL can convert.
fn unsupported(what: &str, path: &Path) -> String {
    let name = super::shell_word(path);
    format!("{what} is not supported; rewrite it with `gdalwarp -ot Float64 {name} plain.tif`")
}

fn text_tag(decoder: &mut Decoder, tag: Tag) -> Result<Option<String>, Fault> {
    // The decoder would allocate whatever length the tag claims.
    if decoder.image_ifd().find_entry(tag).is_some_and(|entry| entry.count() > MAX_TEXT_BYTES) {
        return Err("the TIFF is damaged: a tag of text is over 16 MB".into());
    }
    Ok(decoder.find_tag(tag)?.map(|value| value.into_string()).transpose()?)
}

fn doubles_tag(decoder: &mut Decoder, tag: Tag) -> Result<Vec<f64>, Fault> {
    Ok(decoder.find_tag(tag)?.map(|value| value.into_f64_vec()).transpose()?.unwrap_or_default())
}
