//! In-line events: every stay of a satellite inside a station's exclusion zone.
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
pub use results::StationEvents;
pub use samebits_kernels::spectrum::events::MILLISECOND;
pub use search::EventSearch;

/// An unbroken time inside a zone. Instants are whole milliseconds. Checkpoints hold this layout.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct InlineEvent {
    /// An index into the stations.
    pub station: u32,
    /// The satellite's [`key`](super::Satellite::key), which is its number unless numbers are shared.
    pub satellite: u32,
    /// The first instant inside.
    pub start: i64,
    /// The instant of the least angle; the earliest of equals.
    pub peak: i64,
    /// The last instant inside.
    pub end: i64,
    /// The least angle.
    pub min_alpha_deg: f64,
    /// At the peak.
    pub elevation_deg: f64,
    /// Of the nearest point of the arc at the peak, or of the one protected satellite.
    pub arc_lon_deg: f64,
}

impl InlineEvent {
    /// The nanoseconds inside, counting a millisecond for each instant.
    pub fn duration(&self) -> i64 {
        self.end - self.start + MILLISECOND
    }

    fn who(&self) -> (u32, u32) {
        (self.station, self.satellite)
    }

    /// Takes in `next` if that is the same event going on.
    fn absorb(&mut self, next: &Self) -> bool {
        let goes_on = self.who() == next.who() && self.end + MILLISECOND == next.start;
        if goes_on {
            let closer = if next.min_alpha_deg < self.min_alpha_deg { *next } else { *self };
            *self = Self { start: self.start, end: next.end, ..closer };
        }
        goes_on
    }
}
