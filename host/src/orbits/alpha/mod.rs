//! Alpha: the least angle, seen from an earth station, between a satellite and the visible part of
//! the geostationary arc.
//!
//! A dish that points at a geostationary satellite picks up any other satellite near its beam, so
//! operators of low orbits keep their links out of a zone of small alpha.
//!
//! ```
//! use samebits::orbits::{Satellites, Stations, alpha};
//! use samebits::{Device, study::Study};
//!
//! let options = alpha::Options {
//!     satellites: Satellites {
//!         constellation: Some("oneweb".into()),
//!         duration: Some("10min".parse()?),
//!         ..Default::default()
//!     },
//!     stations: Stations::at(48.85, 2.35),
//!     ..Default::default()
//! };
//! let report = options.run(&Device::cpu())?;
//! assert!(report.stations[0].sightings > 0);
//! # Ok::<(), samebits::Error>(())
//! ```

mod arrays;
mod options;
mod plot;
pub mod positions;
mod report;
mod rows;
mod study;
mod summary;
mod survey;

pub use arrays::alpha_of_positions;
pub use options::Options;
pub use report::{Least, Report, StationReport, Within};
pub use rows::RowOutput;
pub use study::Study;
