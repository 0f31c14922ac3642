//! All of samebits' mathematics, and every type that crosses to a device.
//!
//! To write a kernel, start with [`#[kernel]`](macro@kernel), [`#[shared]`](macro@shared) and [`math`].
//! A kernel is a pure function of one element, which one of the [`shapes`] applies to whole arrays.
//!
//! This crate is compiled twice: for the host, where the CPU runs it, and to the PTX (NVIDIA's assembly
//! language) in `ptx/`, which the GPU runs. Nothing here knows of files, threads or the CUDA driver.

#![no_std]
#![cfg_attr(
    target_arch = "nvptx64",
    feature(asm_experimental_arch, core_float_math, link_llvm_intrinsics, stdarch_nvptx),
    allow(internal_features)
)]

// For the hardware's `mul_add` and `sqrt`, which stable `core` lacks, and to pass on panics.
#[cfg(not(target_arch = "nvptx64"))]
extern crate std;
// The code that the attributes write names this crate as other crates do.
extern crate self as samebits_kernels;

pub mod alpha;
pub mod arc;
pub mod arrays;
#[cfg(target_arch = "nvptx64")]
mod device;
#[doc(hidden)]
pub mod draws;
pub mod exact;
#[cfg(target_os = "linux")]
#[doc(hidden)]
pub mod export;
pub mod geometry;
pub mod items;
pub mod kernel;
pub mod launch;
pub mod lava;
pub mod math;
pub mod matrix;
pub mod orbit;
#[doc(hidden)]
pub mod own;
#[doc(hidden)]
pub mod probe;
pub mod random;
pub mod real;
pub mod reduce;
pub mod shapes;
pub mod shared;
pub mod spectrum;

pub use glam::DVec3;
pub use kernel::Attempt;
pub use num_complex::Complex;
pub use random::Random;
pub use real::Real;
pub use reduce::{Least, Product};
pub use samebits_macros::{kernel, shared};
pub use shapes::grid::{Around, Border, Grid, Stepped, Steps};
pub use shared::Shared;
pub use {bytemuck, glam, nalgebra, num_complex, num_traits};
