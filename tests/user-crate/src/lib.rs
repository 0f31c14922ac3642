//! A kernel for each way in which safe Rust could give other bits on another device.

#![no_std]

pub mod algebra;
pub mod arguments;
pub mod forms;
pub mod grids;
pub mod language;
pub mod libraries;
pub mod random;
pub mod shapes;
pub mod streams;
pub mod sums;
pub mod work;

// The launch runtime's own tests include `shapes` too, with another macro of this name.
#[macro_use(own_entry)]
extern crate samebits_kernels;
