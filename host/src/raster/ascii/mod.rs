//! ESRI ASCII grids.

mod header;
mod read;
mod words;
mod write;

pub use read::{read, read_headerless};
pub use write::{has_own_layout, write};
