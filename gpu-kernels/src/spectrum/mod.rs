//! The kernels of the studies that stand on alpha: in-line events, coverage and EPFD.

pub mod coverage;
pub mod dish;
pub mod epfd;
pub mod events;
pub mod mask;
mod track;
