//! Archives and other programs' files, which are named so that they are never read as data.

/// How much of a file's start tells what it is.
pub const HEAD_BYTES: u64 = 4096;

/// The formats of numerical programs, which `infer` does not know.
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

/// The kinds to believe of `infer`. Many of its others have signatures of two bytes, with which raw
/// numbers start by chance.
const ARCHIVES: [&str; 9] = ["gz", "bz2", "xz", "zst", "lz4", "zip", "7z", "rar", "tar"];
const DOCUMENTS: [&str; 9] = ["xlsx", "ods", "docx", "odt", "pdf", "sqlite", "tif", "png", "wav"];

/// What a file that starts with these bytes is, and what to do about it, if it is a known container.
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
