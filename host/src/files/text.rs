//! Reading text files within a limit of size, and putting users' text into messages.

use super::container;
use crate::{Error, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

/// Opens a text file, without its byte-order mark and with UTF-16 turned into UTF-8. An archive or
/// another program's binary file is refused as what it is.
pub fn open_text(path: &Path) -> Result<impl Read + use<>> {
    decoded(path, File::open(path).map_err(|error| Error::in_file(path, error))?)
}

/// Does the work of [`open_text`] on a file that is open already. Errors name it as `path`.
pub(super) fn decoded<R: Read>(path: &Path, file: R) -> Result<impl Read + use<R>> {
    let failed = |error| Error::in_file(path, error);
    let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    let mut head = Vec::new();
    text.by_ref().take(container::HEAD_BYTES).read_to_end(&mut head).map_err(failed)?;
    // Text may happen to start with a binary format's signature, so only what is not text is
    // refused.
    if String::from_utf8_lossy(&head).contains(['\0', char::REPLACEMENT_CHARACTER])
        && let Some(refusal) = container::refusal(&head)
    {
        return Err(Error::in_file(path, refusal));
    }
    Ok(Cursor::new(head).chain(text))
}

/// Reads a whole text file of at most `megabytes`.
pub fn read_text(path: &Path, megabytes: u64) -> Result<String> {
    if path.metadata().is_ok_and(|metadata| metadata.len() > megabytes * 1_000_000) {
        return Err(too_large(path, megabytes));
    }
    read_limited(path, open_text(path)?, megabytes)
}

fn too_large(path: &Path, megabytes: u64) -> Error {
    Error::in_file(path, format!("the file is over the limit of {megabytes} MB"))
}

/// Reads all of an opened text, which may have at most `megabytes`. Errors name it as `path`.
pub(super) fn read_limited(path: &Path, text: impl Read, megabytes: u64) -> Result<String> {
    let (limit, mut bytes) = (megabytes * 1_000_000, Vec::new());
    let read = text.take(limit + 1).read_to_end(&mut bytes);
    if read.map_err(|error| Error::in_file(path, error))? as u64 > limit {
        return Err(too_large(path, megabytes));
    }
    decode(bytes, path, 1)
}

/// Takes bytes that start on `line` of a file as UTF-8. NUL is refused too: it is how UTF-16
/// without a byte-order mark looks.
pub(super) fn decode(bytes: Vec<u8>, path: &Path, line: u64) -> Result<String> {
    let refusal = |good: &[u8], sign: &str| {
        let line = line + good.iter().filter(|&&byte| byte == b'\n').count() as u64;
        Error::at_line(path, line, format!("this is not UTF-8 text{sign}; save the file as UTF-8"))
    };
    let text = String::from_utf8(bytes)
        .map_err(|error| refusal(&error.as_bytes()[..error.utf8_error().valid_up_to()], ""))?;
    match text.find('\0') {
        Some(at) => Err(refusal(&text.as_bytes()[..at], ", since it has a NUL byte")),
        None => Ok(text),
    }
}

/// The text with its control characters escaped, so that a terminal shows them and does not obey
/// them.
pub fn printable(text: &str) -> String {
    let escape =
        |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(escape).collect()
}

/// The start of a text, for quoting in a message.
pub fn excerpt(text: &str) -> String {
    text.trim().chars().take(40).collect()
}

/// A count with its thousands grouped, and a noun that agrees with it: `4,408 satellites`.
pub fn count_of(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}
