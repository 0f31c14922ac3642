//! A dependency of some kernels, with features that change a type and a value.

#![no_std]

extern crate alloc;

#[cfg(feature = "double")]
pub type Real = f64;
#[cfg(not(feature = "double"))]
pub type Real = f32;

/// In m/s².
pub fn gravity() -> Real {
    if cfg!(feature = "lunar") { 1.625 } else { 9.75 }
}

/// No kernel can call this, and it must not keep them from the rest.
pub fn heights(count: u16) -> alloc::vec::Vec<Real> {
    (0..count).map(Real::from).collect()
}
