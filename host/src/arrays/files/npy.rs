//! The header of NumPy's `.npy` format.

use super::binary::{Endian, Kind, Stored};
use super::{Dtype, shape_text};
use std::io::Read;

pub const MAGIC: &[u8] = b"\x93NUMPY";
const LONGEST_HEADER: u32 = 1 << 16;

pub struct Header {
    pub stored: Stored,
    pub shape: Vec<u64>,
    pub is_fortran: bool,
    /// Its own length, after which the elements come.
    pub bytes: u64,
}

pub fn read(mut file: impl Read) -> Result<Header, String> {
    let mut take = |count: u32| {
        let mut bytes = vec![0; count as usize];
        file.read_exact(&mut bytes)
            .map(|()| bytes)
            .map_err(|_| "its header is cut short".to_owned())
    };
    let width = match take(8)?[6] {
        1 => 2,
        2 | 3 => 4,
        version => return Err(format!("it is of .npy version {version}, and 1 to 3 are known")),
    };
    let len = take(width)?.iter().rev().fold(0, |len, &byte| len << 8 | u32::from(byte));
    if len > LONGEST_HEADER {
        return Err(format!("its header is over the limit of {LONGEST_HEADER} bytes"));
    }
    // It is a Python dictionary of three keys.
    let text =
        String::from_utf8_lossy(&take(len)?).replace('"', "'").replace(char::is_whitespace, "");
    let value = |key: &str| {
        text.split_once(&format!("'{key}':"))
            .map(|(_, rest)| rest)
            .ok_or(format!("its header has no `{key}`"))
    };
    let shape = value("shape")?.strip_prefix('(').and_then(|rest| {
        let lengths = rest.split_once(')')?.0.split_terminator(',');
        lengths
            .map(|length| length.trim_end_matches('L').parse().ok())
            .collect::<Option<Vec<u64>>>()
    });
    let descr = value("descr")?
        .strip_prefix('\'')
        .and_then(|rest| rest.split('\'').next())
        .unwrap_or("records");
    Ok(Header {
        stored: stored(descr).ok_or(format!(
            "its type is `{descr}`, not integers, float32, float64, complex64 or complex128"
        ))?,
        shape: shape.ok_or("its shape is malformed")?,
        is_fortran: value("fortran_order")?.starts_with("True"),
        bytes: (8 + width + len).into(),
    })
}

fn stored(descr: &str) -> Option<Stored> {
    let (order, rest) = descr.split_at_checked(1)?;
    let endian = match order {
        "<" | "|" => Endian::Little,
        ">" => Endian::Big,
        _ => return None,
    };
    let kind = match rest {
        "i1" | "i2" | "i4" | "i8" => Kind::Signed,
        "b1" | "u1" | "u2" | "u4" | "u8" => Kind::Unsigned,
        "f4" | "f8" => Kind::Float,
        "c8" | "c16" => Kind::Complex,
        _ => return None,
    };
    Some(Stored { kind, bytes: rest[1..].parse().ok()?, endian })
}

/// The header for elements in C's order and little-endian.
pub fn header(dtype: Dtype, shape: &[u64]) -> Vec<u8> {
    let kind = if dtype.is_complex() {
        'c'
    } else if dtype.is_integer() {
        'i'
    } else {
        'f'
    };
    let text = format!(
        "{{'descr': '<{kind}{}', 'fortran_order': False, 'shape': {}, }}",
        dtype.bytes(),
        shape_text(shape)
    );
    let len = (text.len() + 11).next_multiple_of(64) - 10;
    [MAGIC, &[1, 0], &(len as u16).to_le_bytes(), format!("{text:<0$}\n", len - 1).as_bytes()]
        .concat()
}
