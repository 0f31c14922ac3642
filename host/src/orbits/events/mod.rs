//! In-line events: the times when a satellite passes close to the geostationary arc, as an earth
//! station sees it.
//!
//! A dish that points at a geostationary satellite then has the other satellite near its beam, and
//! interference peaks. An event is an unbroken time in which [alpha](super::alpha) is under some
//! angle, which bounds the station's *exclusion zone*. Its start, peak and end are found to the
//! millisecond.
//!
//! ```
//! use samebits::orbits::{Satellites, Stations, events};
//! use samebits::{Device, study::Study};
//!
//! let options = events::Options {
//!     satellites: Satellites {
//!         constellation: Some("kuiper".into()),
//!         duration: Some("10min".parse()?),
//!         ..Default::default()
//!     },
//!     stations: Stations::at(-0.2, -78.5),
//!     within: 3.0,
//!     ..Default::default()
//! };
//! let report = options.run(&Device::cpu())?;
//! assert!(report.stations[0].events > 0);
//! # Ok::<(), samebits::Error>(())
//! ```
//!
//! At a lower level, an [`EventSearch`] takes a fleet and stations that are already built:
//!
//! ```
//! use samebits::orbits::events::{EventSearch, MILLISECOND};
//! use samebits::orbits::{EarthModel, FiledSystem, Fleet, Site};
//! use samebits::time::{SECOND, Times};
//! use samebits::{Device, parts::Journal};
//!
//! let times = Times::new(0, 600 * SECOND, MILLISECOND)?;
//! let fleet = Fleet::of_filed(&FiledSystem::built_in("kuiper")?, times);
//! let quito = Site::geodetic(None, -0.2, -78.5, 2850.0, EarthModel::S1503)?;
//! let search = EventSearch::new(&fleet, &[quito], 35.0, 3.0, None)?;
//! let stations = search.finish(&Journal::of_run(&search, &Device::cpu())?, None)?;
//! assert!(stations[0].events > 0);
//! # Ok::<(), samebits::Error>(())
//! ```

mod options;
mod report;
mod results;
mod search;

pub use options::Options;
pub use report::{EventReport, Report, StationReport};
pub use samebits_kernels::spectrum::events::MILLISECOND;
pub use search::EventSearch;

/// An unbroken time that one satellite spends inside one station's exclusion zone.
///
/// Its instants are in nanoseconds, and are whole milliseconds. Checkpoints store this layout.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct InlineEvent {
    /// The station's index among those of the search.
    pub station: u32,
    /// The satellite's [`key`](super::Satellite::key), which is its number unless numbers are shared.
    pub satellite: u32,
    /// The first instant inside the zone.
    pub start: i64,
    /// The instant of the least angle; the earliest if there are several.
    pub peak: i64,
    /// The last instant inside the zone.
    pub end: i64,
    /// The least angle to the arc, or to the one protected satellite.
    pub min_alpha_deg: f64,
    /// The satellite's elevation at the peak.
    pub elevation_deg: f64,
    /// The longitude of the arc's nearest point at the peak, or of the one protected satellite.
    pub arc_lon_deg: f64,
}

impl InlineEvent {
    /// The event's length in nanoseconds. Both its first and its last millisecond count.
    pub fn duration(&self) -> i64 {
        self.end - self.start + MILLISECOND
    }

    /// The station and the satellite.
    fn who(&self) -> (u32, u32) {
        (self.station, self.satellite)
    }

    /// Extends this event by `next` and returns true, if `next` is its continuation.
    fn absorb(&mut self, next: &Self) -> bool {
        let goes_on = self.who() == next.who() && self.end + MILLISECOND == next.start;
        if goes_on {
            let closer = if next.min_alpha_deg < self.min_alpha_deg { *next } else { *self };
            *self = Self { start: self.start, end: next.end, ..closer };
        }
        goes_on
    }
}
