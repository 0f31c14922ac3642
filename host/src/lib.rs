//! Scientific kernels that give the same bits on an NVIDIA GPU and on a CPU.
//!
//! Every workload takes a [`Device`], and its result does not depend on which.
//!
//! - [`study`] is the place to start. Each command of the program is a struct of options there, with
//!   one `run` and a typed report. The studies are in [`orbits`] and [`lava`].
//! - [`arrays`] and [`matrices`] have exact or correctly rounded arithmetic on slices, and on arrays
//!   that stay on a device.
//! - [`device`] and [`kernels`] are for kernels of your own.
//!
//! A study can also be put together from its pieces:
//!
//! ```
//! use samebits::orbits::{EarthModel, FiledSystem, Fleet, Site, Study};
//! use samebits::time::{SECOND, Times};
//!
//! let times = Times::new(0, 600 * SECOND, SECOND)?;
//! let fleet = Fleet::of_filed(&FiledSystem::built_in("steam-2")?, times);
//! let paris = Site::geodetic(None, 48.85, 2.35, 0.0, EarthModel::S1503)?;
//! let study = Study::new(&fleet, &[paris], 40.0)?;
//! let stations = study.survey(&samebits::Device::cpu(), &[10.0], None, |_| ())?;
//! assert!(stations[0].sightings > 0);
//! # Ok::<(), samebits::Error>(())
//! ```

pub mod arrays;
#[doc(hidden)]
pub mod cli;
pub mod files;
pub mod lava;
pub mod machine;
pub mod matrices;
pub mod orbits;
pub mod raster;
pub mod scaffold;
pub mod study;
pub mod time;
pub mod verify;

pub use device::{Array, Device, Difference, Error, Result, compare, compare_with};
#[doc(inline)]
pub use samebits_device as device;
pub use samebits_kernels as kernels;
pub use study::parts;

/// Runs the examples of the manual's page on this crate.
#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct Manual;
