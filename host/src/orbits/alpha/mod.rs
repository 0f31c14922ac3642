//! Alpha: the least angle, seen from a station, between a satellite and the visible arc.

mod arrays;
mod plot;
mod positions;
mod rows;
mod study;
mod summary;

pub use arrays::alpha_of_positions;
pub use plot::{MAX_PLOTTED, plot_skies};
pub use positions::{PositionsReport, alpha_of_position_file};
pub use rows::RowOutput;
pub use study::Study;
pub(crate) use study::checked_thresholds;
pub use summary::{Least, StationSummary, Within};
