//! Satellites and earth stations: propagation, alpha, and the studies that stand on it.

mod alpha;
pub mod coverage;
mod earth;
mod elements;
pub mod epfd;
pub mod events;
mod filed;
mod fleet;
mod propagate;
mod resident;
mod site_table;
mod sites;

pub use alpha::{Least, RowOutput, StationSummary, Study, Within, alpha_of_positions, plot_skies};
pub(crate) use alpha::{MAX_PLOTTED, PositionsReport, alpha_of_position_file, checked_thresholds};
pub use earth::EarthModel;
pub use elements::{Catalogue, ElementSet, ReadOptions};
pub use filed::{FiledSatellite, FiledSystem};
pub use fleet::{Absence, Fleet, Satellite};
pub use propagate::write_states;
pub use site_table::read_sites;
pub use sites::{MAX_SITES, Site};

/// The most element sets, or satellites of a filed system, in one run.
pub const MAX_ORBITS: usize = 200_000;
