//! The kernels of the spectrum-sharing studies, which build on [alpha](crate::alpha): in-line events,
//! coverage, and equivalent power flux density (EPFD).

pub mod coverage;
pub mod dish;
pub mod epfd;
pub mod events;
pub mod mask;
mod track;
