//! Coverage: how much service a constellation loses by protecting the geostationary arc.
//!
//! A satellite is *usable* from a place if it is above the minimum elevation and outside the
//! exclusion zone, where [alpha](super::alpha) is under the exclusion angle. The study counts
//! usable satellites and outages, with the zone and without it, at some stations or over a world
//! grid.
//!
//! ```
//! use samebits::orbits::{Satellites, coverage};
//! use samebits::{Device, study::Study};
//!
//! let options = coverage::Options {
//!     satellites: Satellites {
//!         constellation: Some("oneweb".into()),
//!         duration: Some("10min".parse()?),
//!         step: Some("10s".parse()?),
//!         ..Default::default()
//!     },
//!     grid: Some(30.0),
//!     exclusion: Some(8.4),
//!     min_elevation: Some(45.0),
//!     ..Default::default()
//! };
//! let overall = options.run(&Device::cpu())?.overall;
//! assert!(overall.with_zone.mean_usable < overall.no_zone.mean_usable);
//! # Ok::<(), samebits::Error>(())
//! ```
//!
//! At a lower level, a [`CoverageStudy`] takes a fleet, places and rules that are already built:
//!
//! ```
//! use samebits::orbits::coverage::{CoverageStudy, Places, Rules, Serving};
//! use samebits::orbits::{EarthModel, FiledSystem, Fleet};
//! use samebits::time::{SECOND, Times};
//! use samebits::{Device, parts::Journal};
//!
//! let times = Times::new(0, 600 * SECOND, 10 * SECOND)?;
//! let fleet = Fleet::of_filed(&FiledSystem::built_in("oneweb")?, times);
//! let rules = Rules { min_elevation_deg: 45.0, exclusion_deg: 8.4, serving: Serving::Highest };
//! let study = CoverageStudy::new(&fleet, Places::grid(30.0, EarthModel::S1503)?, rules)?;
//! let coverage = study.finish(&Journal::of_run(&study, &Device::cpu())?)?;
//! let [with_zone, without] = coverage.overall();
//! assert!(with_zone.mean_usable < without.mean_usable);
//! # Ok::<(), samebits::Error>(())
//! ```

mod files;
mod options;
mod places;
mod plot;
mod report;
mod results;
mod study;
mod tally;

pub use files::CoverageTarget;
pub use options::Options;
pub use places::Places;
pub use report::{Band, BandReport, Comparison, Report};
pub use results::{Coverage, Figures};
pub use study::{CoverageStudy, Rules, Serving, ServingRule};
