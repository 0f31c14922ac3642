//! Satellites and earth stations: propagation, the angle to the geostationary arc (alpha), and the
//! spectrum studies that stand on it.
//!
//! Each study is a module with `Options` and a `Report`; see [`study`](crate::study). The other items
//! here are what those are built from, for a program that wants to put the pieces together itself.

pub mod alpha;
pub mod coverage;
mod earth;
mod elements;
pub mod epfd;
pub mod events;
mod filed;
mod fleet;
pub mod propagate;
mod report;
mod resident;
mod scene;
mod site_table;
mod sites;

pub use alpha::{RowOutput, Study, alpha_of_positions};
pub use earth::EarthModel;
pub use elements::{Catalogue, ElementSet, ReadOptions};
pub use filed::{FiledSatellite, FiledSystem};
pub use fleet::{Absence, Fleet, Satellite};
pub use report::{FleetReport, Histogram, Keyed, SatelliteLabel, SceneReport, Time};
pub use scene::{Satellites, Stations};
pub use site_table::read_sites;
pub use sites::{EarthFixed, Geodetic, MAX_SITES, Site};

/// The most element sets, or satellites of a filed system, in one run.
pub const MAX_ORBITS: usize = 200_000;
