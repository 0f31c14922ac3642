//! The test harness, and helpers that the tests share.

mod folder;
mod harness;
mod orbits;
mod package;
mod table;

pub use folder::{Folder, Ran};
pub use harness::{Suite, checkout, shared, variants};
pub use orbits::{EPOCH, omm_csv, random_sets};
pub use package::Package;
pub use table::{Row, rows_of};

/// The bits of some values, for comparisons that tell NaNs and zeros apart.
pub fn bits<T: bytemuck::Pod>(values: &[T]) -> &[u64] {
    bytemuck::cast_slice(values)
}

/// The difference of two angles in degrees, from 0 to 180.
pub fn degrees_apart(a: f64, b: f64) -> f64 {
    ((a - b + 180.0).rem_euclid(360.0) - 180.0).abs()
}
