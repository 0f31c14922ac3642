//! Satellites and earth stations: propagation, and alpha.

mod alpha;
mod elements;
mod filed;
mod fleet;
mod propagate;
mod sites;

pub use alpha::{
    Least, MAX_PLOTTED, PositionsReport, RowOutput, StationSummary, Study, Within,
    alpha_of_position_file, plot_skies,
};
pub use elements::{Catalogue, ElementSet, ReadOptions};
pub use filed::{FiledSatellite, FiledSystem};
pub use fleet::{Absence, Fleet, Satellite};
pub use propagate::write_states;
pub use sites::{EarthModel, MAX_SITES, Site, read_sites};

/// The most element sets, or satellites of a filed system, in one run.
pub const MAX_ORBITS: usize = 200_000;
