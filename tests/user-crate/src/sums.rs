//! Reductions of vectors and integers, scatter-sums and histograms.

use samebits_kernels::glam::IVec2;
use samebits_kernels::nalgebra::Matrix2;
use samebits_kernels::{DVec3, kernel};

#[kernel(sum, T = [DVec3, IVec2, Matrix2::<f32>, u8, i64, u64])]
pub fn total<T>(x: T) -> T {
    x
}

#[kernel(sum)]
pub fn powers(#[index] i: u32) -> [i32; 2] {
    [i as i32, -((i % 1000 * (i % 1000)) as i32)]
}

#[kernel(min, T = [f64, i8, u64])]
pub fn smallest<T>(x: T) -> T {
    x
}

#[kernel(max, T = [f32, i64, u16])]
pub fn largest<T>(x: T) -> T {
    x
}

#[kernel(argmin)]
pub fn valley(#[index] [i, j]: [u64; 2]) -> f64 {
    (i.abs_diff(70) + j.abs_diff(11)) as f64
}

#[kernel(scatter_sum, T = [f64, f32, i64, DVec3])]
pub fn scatter<T>(cell: u32, amount: T) -> (u32, T) {
    (cell, amount)
}

/// Shares a unit between the two cells on either side of x, and drops what is off the end.
#[kernel(scatter_sum)]
pub fn shared_out(#[param] cells: u32, x: f64) -> [Option<(u32, f64)>; 2] {
    let (cell, share) = (x as u32, x - f64::from(x as u32));
    [(cell, 1.0 - share), (cell + 1, share)].map(|term| (term.0 < cells).then_some(term))
}

/// Many terms for each item, all as large as a limb's half can be.
#[kernel(scatter_sum)]
pub fn heavy(#[index] i: u32) -> [(u32, f64); 64] {
    [(i % 2, if i.is_multiple_of(2) { 2.0 - f64::EPSILON } else { f64::EPSILON - 2.0 }); 64]
}

#[kernel(histogram)]
pub fn residues(#[param] modulus: u32, #[index] i: u32) -> Option<u32> {
    (!i.is_multiple_of(3)).then_some(i % modulus)
}

#[kernel(histogram = 1000)]
pub fn last_digits(#[index] i: u32) -> u32 {
    i % 1000
}

#[kernel(histogram)]
pub fn bins(bin: u32) -> u32 {
    bin
}
