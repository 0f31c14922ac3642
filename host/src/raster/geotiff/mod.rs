//! GeoTIFFs. Those that are read have one band.

mod cells;
mod key_directory;
mod metadata;
mod read;
mod write;

pub use read::read;
pub use write::{has_own_layout, write, write_bands};

use tiff::TiffError;
use tiff::tags::Tag;

const MAX_TEXT_BYTES: u64 = 16_000_000;

type Decoder = tiff::decoder::Decoder<std::io::BufReader<std::fs::File>>;

/// Why a file cannot be read.
enum Fault {
    Tiff(TiffError),
    /// A valid feature that is not read here, and that GDAL can convert.
    Unsupported(String),
    Other(String),
    /// An error in a file beside the TIFF. It already names that file.
    Sidecar(crate::Error),
}

impl From<crate::Error> for Fault {
    fn from(error: crate::Error) -> Self {
        Self::Sidecar(error)
    }
}

impl From<TiffError> for Fault {
    fn from(error: TiffError) -> Self {
        Self::Tiff(error)
    }
}

impl From<&str> for Fault {
    fn from(cause: &str) -> Self {
        Self::Other(cause.into())
    }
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
