//! The numbers in a TIFF's strips or tiles.

use super::{Decoder, Fault, unsupported};
use crate::raster::{Grid, MAX_CELLS, shell_word, sidecars};
use std::path::Path;
use tiff::decoder::{ChunkType, DecodingResult};
use tiff::tags::Tag;

const BLACK_IS_ZERO: u16 = 1;
const WHITE_IS_ZERO: u16 = 0;
const FLOAT: u16 = 3;
const FLOAT_PREDICTOR: u16 = 3;
const ZSTD: u16 = 50_000;
/// The codes for no compression, LZW, Deflate, PackBits, Deflate's older code, and ZSTD.
const COMPRESSIONS: [u16; 6] = [1, 5, 8, 32773, 32946, ZSTD];
/// The bit of a later image's `NewSubfileType` that makes it a mask.
const MASK: u32 = 4;
/// A bound on the compression ratio, by which a header that claims too many cells is caught.
/// Deflate reaches 1,032, and LZW about 1,400. ZSTD reaches far more, and is exempt.
const MAX_INFLATION: u64 = 4096;

/// Refuses a TIFF that is not one band of plain numbers.
pub fn check(decoder: &mut Decoder, path: &Path) -> Result<(), Fault> {
    let mut number = |tag, default: u16| -> Result<u16, Fault> {
        let values = decoder.find_tag_unsigned_vec(tag)?;
        Ok(values.and_then(|values| values.first().copied()).unwrap_or(default))
    };
    let (bands, bits) = (number(Tag::SamplesPerPixel, 1)?, number(Tag::BitsPerSample, 1)?);
    let colours = number(Tag::PhotometricInterpretation, BLACK_IS_ZERO)?;
    let is_float = number(Tag::SampleFormat, 1)? == FLOAT;
    let (compression, predictor) = (number(Tag::Compression, 1)?, number(Tag::Predictor, 1)?);
    let cause = if colours > BLACK_IS_ZERO {
        "this is a colour image, not a map of one band of numbers".into()
    } else if bands != 1 {
        let cure = format!("take one with `gdal_translate -b 1 {} band.tif`", shell_word(path));
        format!("the file has {bands} bands; {cure}")
    } else if colours == WHITE_IS_ZERO {
        unsupported("an inverted grey scale", path)
    } else if ![8, 16, 32, 64].contains(&bits) || (is_float && bits == 8) {
        unsupported(&format!("a sample size of {bits} bits"), path)
    } else if predictor == FLOAT_PREDICTOR && !is_float {
        "the TIFF is damaged: it has integers and a predictor for floats".into()
    } else if !COMPRESSIONS.contains(&compression) {
        unsupported("compression other than LZW, Deflate, ZSTD or PackBits", path)
    } else if has_mask(decoder)? {
        sidecars::mask_fault(path)
    } else {
        return Ok(());
    };
    Err(cause.into())
}

fn has_mask(decoder: &mut Decoder) -> Result<bool, Fault> {
    let mut next = decoder.ifd_pointer();
    // Only overviews can come before it, and the bound ends a chain that loops.
    for _ in 0..64 {
        let Some(pointer) = next else { break };
        let directory = decoder.read_directory(pointer)?;
        let kind = decoder.read_directory_tags(&directory).find_tag(Tag::NewSubfileType)?;
        if kind.is_some_and(|kind| kind.into_u32().is_ok_and(|kind| kind & MASK != 0)) {
            return Ok(true);
        }
        next = directory.next();
    }
    Ok(false)
}

/// Reads every cell. Those of a strip or tile that a sparse file leaves out get `absent`.
pub fn read(
    decoder: &mut Decoder,
    path: &Path,
    grid: &Grid,
    file_bytes: u64,
    absent: f64,
) -> Result<Vec<f64>, Fault> {
    let (width, height) = decoder.chunk_dimensions();
    let (width, height) = (width as usize, height as usize);
    let sizes = decoder.get_tag_u64_vec(match decoder.get_chunk_type() {
        ChunkType::Strip => Tag::StripByteCounts,
        ChunkType::Tile => Tag::TileByteCounts,
    })?;
    // Decoding goes through the padding of tiles too.
    let across = grid.columns.div_ceil(width);
    let padded_row = across.saturating_mul(width);
    if padded_row > 2 * grid.columns + 4096 || padded_row.saturating_mul(grid.rows) > 4 * MAX_CELLS
    {
        return Err(unsupported(&format!("a tile of {width} × {height} cells"), path).into());
    }
    let may_be_tiny =
        sizes.contains(&0) || decoder.find_tag_unsigned(Tag::Compression)? == Some(ZSTD);
    if !may_be_tiny && grid.len() as u64 > file_bytes.saturating_mul(MAX_INFLATION) {
        return Err(format!("the file is too short for its {} cells", grid.len()).into());
    }
    let row_bytes = width * usize::from(decoder.colortype()?.bit_depth() / 8);
    let (mut values, mut chunk) = (vec![absent; grid.len()], DecodingResult::U8(Vec::new()));
    for (index, _) in sizes.iter().enumerate().filter(|(_, size)| **size > 0) {
        // The chunk is decoded whole, with its padding. `read_chunk` takes an edge tile row by row,
        // and the LZW decoder can then report an early end in a valid file.
        decoder.read_chunk_to_buffer(&mut chunk, index as u32, row_bytes)?;
        let (row, column) = (index / across * height, index % across * width);
        let rows = values[row * grid.columns..].chunks_mut(grid.columns);
        let rows = rows.map(|row| &mut row[column..]);
        macro_rules! place {
            ($($kind:ident)*) => {
                match &chunk {
                    DecodingResult::F16(chunk) => copy(chunk, width, rows, |value| value.to_f64()),
                    DecodingResult::F64(chunk) => copy(chunk, width, rows, |value| value),
                    $(DecodingResult::$kind(chunk) => copy(chunk, width, rows, |v| v as f64),)*
                }
            };
        }
        place!(U8 U16 U32 U64 I8 I16 I32 I64 F32);
    }
    Ok(values)
}

fn copy<'a, T: Copy>(
    chunk: &[T],
    width: usize,
    rows: impl Iterator<Item = &'a mut [f64]>,
    convert: impl Fn(T) -> f64,
) {
    for (from, to) in chunk.chunks(width).zip(rows) {
        from.iter().zip(to).for_each(|(from, to)| *to = convert(*from));
    }
}
