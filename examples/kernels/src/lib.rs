//! The kernels of six examples. Each module has a program of the same name in `src/bin`.

#![no_std]

pub mod arc;
pub mod deposit;
pub mod heat;
pub mod nbody;
pub mod pendulums;
pub mod walks;
