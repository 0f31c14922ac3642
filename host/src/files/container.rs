//! Telling what kind of file something is, so that an archive or another program's file is refused
//! by name and never read as data.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// How many bytes at the start of a file are enough to tell its kind.
pub const HEAD_BYTES: u64 = 4096;

/// The signatures and names of scientific formats that the `infer` crate does not know.
const SCIENTIFIC: [(&[u8], &str); 14] = [
    (b"MATLAB ", "a MATLAB"),
    (b"Octave-1-", "an Octave"),
    (b"\x89HDF\r\n", "an HDF5"),
    (b"CDF\x01", "a NetCDF"),
    (b"CDF\x02", "a NetCDF"),
    (b"CDF\x05", "a NetCDF"),
    (b"SIMPLE  =", "a FITS"),
    (b"PAR1", "a Parquet"),
    (b"ARROW1", "an Arrow"),
    (b"\x93NUMPY", "a NumPy"),
    (b"\x80\x04\x95", "a Python pickle"),
    (b"\x80\x05\x95", "a Python pickle"),
    (b"RDX3\n", "an R"),
    (b"X\n\0\0\0", "an R"),
];

/// The kinds for which `infer` is trusted. Many of its other signatures are only two bytes long,
/// and a raw array of numbers can start with those by chance.
const ARCHIVES: [&str; 9] = ["gz", "bz2", "xz", "zst", "lz4", "zip", "7z", "rar", "tar"];
const DOCUMENTS: [&str; 9] = ["xlsx", "ods", "docx", "odt", "pdf", "sqlite", "tif", "png", "wav"];

/// Whether a path ends in any of the extensions, in either case.
pub fn has_extension(path: &Path, any: &[&str]) -> bool {
    path.extension().is_some_and(|own| any.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// Reads up to `bytes` from the start of a file.
pub fn read_head(path: &Path, bytes: u64) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    File::open(path)?.take(bytes).read_to_end(&mut head).map(|_| head)
}

/// If a file that starts with `head` is a known archive or document, a message that says what it is
/// and what to do.
pub fn refusal(head: &[u8]) -> Option<String> {
    let own = SCIENTIFIC.iter().find(|(signature, _)| head.starts_with(signature));
    let what = match (own, infer::get(head).map_or("", |kind| kind.extension())) {
        (Some((_, name)), _) => name.to_string(),
        // Office's old formats share one container, which `infer` takes for an installer.
        (_, "doc" | "xls" | "msi") => "an .xls or other Office".into(),
        (_, kind) if DOCUMENTS.contains(&kind) => format!("a .{kind}"),
        (_, kind) if ARCHIVES.contains(&kind) => {
            return Some(format!("it is a .{kind} archive; unpack it first"));
        }
        _ => return None,
    };
    Some(format!("it is {what} file; export its data as text, such as CSV"))
}
