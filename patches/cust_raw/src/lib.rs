//! The CUDA driver API, loaded at run time instead of linked.

pub use cudarc::driver::sys::*;
