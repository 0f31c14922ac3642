//! Files of numbers: NumPy's `.npy`, text, and raw binary. All are read and written in chunks.

mod binary;
mod npy;
mod scalar;
mod sink;
mod source;
mod text;
mod transposed;

pub use binary::Endian;
pub use scalar::{Dtype, Printed, Scalar};
pub use sink::{Destination, Flagged, Report, Sink};
pub use source::{Feed, Source};

use crate::Result;

/// A shape as NumPy writes it.
pub(crate) fn shape_text(shape: &[u64]) -> String {
    let lengths: Vec<String> = shape.iter().map(u64::to_string).collect();
    format!("({}{})", lengths.join(", "), if shape.len() == 1 { "," } else { "" })
}

/// Divides `count` items of `item_bytes` each into chunks, and calls `take` with the first index
/// and the length of each. `progress` is told the number of items done.
pub(crate) fn for_each_chunk(
    count: u64,
    item_bytes: usize,
    progress: &mut dyn FnMut(u64),
    mut take: impl FnMut(u64, usize) -> Result<()>,
) -> Result<()> {
    const CHUNK_BYTES: usize = 8 << 20;
    let per_chunk = CHUNK_BYTES / item_bytes;
    for first in (0..count).step_by(per_chunk) {
        let len = (count - first).min(per_chunk as u64);
        take(first, len as usize)?;
        progress(first + len);
    }
    Ok(())
}
