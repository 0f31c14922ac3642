//! The ways of applying a kernel to many items.
//!
//! Each shape has a CPU form and a GPU form, which call the same kernel and whose results do not
//! depend on how the work is cut. Only shapes touch warps, barriers and atomics.

pub mod map;
pub mod map_reduce;
pub mod stencil;
