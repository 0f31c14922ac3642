//! The header of NumPy's `.npy` format.

use super::binary::{Endian, Stored};
use super::{Dtype, shape_text};
use crate::files::excerpt;
use npyz::TypeChar::{Bool, Complex, Float, Int, Uint};
use npyz::{DType, Endianness, NpyHeader, Order};

pub const MAGIC: &[u8] = b"\x93NUMPY";
pub const MAX_HEADER_BYTES: u64 = 1 << 16;

pub struct Header {
    pub stored: Stored,
    pub shape: Vec<u64>,
    /// Whether the elements are in Fortran's order, with the first axis fastest.
    pub is_fortran: bool,
    /// The length of the header, after which the elements come.
    pub bytes: u64,
}

/// Reads the header from the first bytes of a file.
pub fn read(head: &[u8]) -> Result<Header, String> {
    let head = guarded(head)?;
    let mut rest = &head[..];
    let header = NpyHeader::from_reader(&mut rest)
        .map_err(|error| format!("its header is malformed: {}", excerpt(&error.to_string())))?;
    let descr = header.dtype().descr().replace('\'', "`");
    Ok(Header {
        stored: stored(&header.dtype()).ok_or(format!("its type is {descr}, {WANTED}"))?,
        shape: header.shape().into(),
        is_fortran: header.order() == Order::Fortran,
        bytes: (head.len() - rest.len()) as u64,
    })
}

const WANTED: &str = "not integers, floats or complex numbers of up to double precision";

/// Cuts the header out, and refuses one that is unsafe to give to the npyz crate. npyz allocates
/// whatever length is declared, parses nested brackets by recursion, and multiplies the shape out
/// unchecked.
fn guarded(head: &[u8]) -> Result<Vec<u8>, String> {
    let cut_short = || format!("its header is cut short, or over {MAX_HEADER_BYTES} bytes");
    // After the magic and two bytes of version comes the length: 2 bytes in version 1, and 4 later.
    let start = if head.get(6) == Some(&1) { 10 } else { 12 };
    let (prefix, rest) = head.split_at_checked(start).ok_or_else(cut_short)?;
    let len = prefix[8..].iter().rev().fold(0, |len, &byte| len << 8 | usize::from(byte));
    // Python 2 wrote lengths as `2L`.
    let text = String::from_utf8_lossy(rest.get(..len).ok_or_else(cut_short)?).replace('L', " ");
    if text.matches(['(', '[', '{']).count() > 2 {
        return Err(format!("its elements are records or dates, {WANTED}"));
    }
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    numbers
        .try_fold(1u64, |product, digits| product.checked_mul(digits.parse::<u64>().ok()?.max(1)))
        .ok_or("its shape is larger than any file")?;
    Ok([prefix, text.as_bytes()].concat())
}

fn stored(dtype: &DType) -> Option<Stored> {
    let DType::Plain(plain) = dtype else { return None };
    let (kind, bytes) = (plain.type_char(), plain.num_bytes()?);
    let is_supported =
        matches!((kind, bytes), (Int | Uint | Bool | Float, ..=8) | (Complex, ..=16));
    let endian = if plain.endianness() == Endianness::Big { Endian::Big } else { Endian::Little };
    is_supported.then_some(Stored { kind, bytes, endian })
}

/// The header for elements in C's order and little-endian.
pub fn header(dtype: Dtype, shape: &[u64]) -> Vec<u8> {
    let (Stored { kind, bytes, .. }, shape) =
        (Stored::of(dtype, Endian::Little), shape_text(shape));
    let text = format!("{{'descr': '<{kind}{bytes}', 'fortran_order': False, 'shape': {shape}, }}");
    // With the 10 bytes before it and a newline, the text is padded to a multiple of 64 bytes.
    let len = (text.len() + 11).next_multiple_of(64) - 10;
    [MAGIC, &[1, 0], &(len as u16).to_le_bytes(), format!("{text:<0$}\n", len - 1).as_bytes()]
        .concat()
}
