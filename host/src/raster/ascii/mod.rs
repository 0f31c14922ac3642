//! ESRI ASCII grids, and the `.prj` files beside them.

mod header;
mod read;
mod words;
mod write;

pub use read::{read, read_headerless};
pub use write::write;

use std::path::{Path, PathBuf};

/// The `.prj` file beside a grid, if there is one.
fn existing_prj(path: &Path) -> Option<PathBuf> {
    ["prj", "PRJ"].map(|end| path.with_extension(end)).into_iter().find(|path| path.is_file())
}
