//! Text files, and users' text.

use crate::{Error, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Opens a text file as UTF-8 without a byte-order mark.
pub fn open_text(path: &Path) -> Result<impl Read + use<>> {
    let file = File::open(path).map_err(|error| Error::in_file(path, error))?;
    Ok(DecodeReaderBytesBuilder::new().build(file))
}

/// Reads a whole text file of at most `megabytes`.
pub fn read_text(path: &Path, megabytes: u64) -> Result<String> {
    let limit = megabytes * 1_000_000;
    let too_large =
        || Error::in_file(path, format!("the file is over the limit of {megabytes} MB"));
    if path.metadata().is_ok_and(|metadata| metadata.len() > limit) {
        return Err(too_large());
    }
    let text = io::read_to_string(open_text(path)?.take(limit + 1));
    let text = text.map_err(|error| Error::in_file(path, error))?;
    if text.len() as u64 > limit { Err(too_large()) } else { Ok(text) }
}

/// The text with its control characters escaped, so that a terminal or a picture only shows it.
pub fn printable(text: &str) -> String {
    let escape =
        |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(escape).collect()
}
