//! Coverage: what keeping out of the exclusion zone costs, at stations or over the world.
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
