//! What every study shares.
//!
//! A study is a struct of `Options`, which has all its defaults and checks. [`Study::run`] takes it
//! to a `Report`, which serialises to the JSON that the command line prints. An option has one name
//! here, on the command line and in Python.
//!
//! | Study | Options |
//! |---|---|
//! | Alpha, the angle to the geostationary arc | [`orbits::alpha::Options`](crate::orbits::alpha::Options) |
//! | Positions and velocities | [`orbits::propagate::Options`](crate::orbits::propagate::Options) |
//! | In-line events | [`orbits::events::Options`](crate::orbits::events::Options) |
//! | Coverage | [`orbits::coverage::Options`](crate::orbits::coverage::Options) |
//! | Equivalent power flux-density (EPFD) | [`orbits::epfd::Options`](crate::orbits::epfd::Options) |
//! | One lava flow | [`lava::run::Options`](crate::lava::run::Options) |
//! | A lava hazard map | [`lava::hazard::Options`](crate::lava::hazard::Options) |
//! | Calibrating the lava model | [`lava::calibrate::Options`](crate::lava::calibrate::Options) |
//! | Arithmetic on files of numbers | [`arrays::Options`](crate::arrays::Options), [`matrices::Options`](crate::matrices::Options) |
//! | The check that this machine gives the same bits | [`verify::Options`](crate::verify::Options) |

mod cluster;
mod context;
mod long;
mod outputs;
pub mod parts;

pub use cluster::{Cluster, Order, Record};
pub use context::Context;
pub use long::{Checkpoints, Driver, LongStudy, PartReport};
pub(crate) use outputs::{PlotFile, RowSink, check_outputs};

use crate::Result;
use crate::files::Columns;
use crate::raster::Grid;

/// The options of a study.
pub trait Study {
    /// What a run gives.
    type Report: Report;

    /// Checks the options, reads the input, runs the study, and writes the files that the options name.
    ///
    /// The `context` may be a [`Device`](crate::Device), or a [`Choice`](crate::device::Choice) of one.
    fn run(&self, context: &dyn Context) -> Result<Self::Report>;
}

/// The results of a study. It serialises to the summary that the command line prints as JSON.
pub trait Report: serde::Serialize + Sized {
    /// The tables and maps among the results, as plain columns and grids.
    fn into_data(self) -> Result<Data> {
        Ok(Data::default())
    }
}

/// A study's tables and maps, under the names that the manual gives them.
#[derive(Debug, Default)]
pub struct Data {
    /// Each table's name and columns.
    pub tables: Vec<(&'static str, Columns)>,
    /// Each map's name and its value in each cell, row by row from the north-west. NaN is no data.
    pub maps: Vec<(&'static str, Vec<f64>)>,
    /// Where the cells of the maps are.
    pub grid: Option<Grid>,
}

impl Data {
    /// One table, if it was kept, and no maps.
    pub(crate) fn of_table(name: &'static str, table: Option<Columns>) -> Self {
        Self { tables: table.map(|table| (name, table)).into_iter().collect(), ..Self::default() }
    }

    /// These tables, and maps on a grid.
    pub(crate) fn with_maps(
        self,
        grid: &Grid,
        maps: impl Iterator<Item = (&'static str, Vec<f64>)>,
    ) -> Self {
        Self { maps: maps.collect(), grid: Some(grid.clone()), ..self }
    }
}

/// Refuses two options that exclude each other, where both are given.
pub(crate) fn check_not_both(both_given: bool, [one, other]: [&'static str; 2]) -> Result<()> {
    use crate::device::{option, require};
    require!(!both_given, option(one) + " cannot be used with " + option(other));
    Ok(())
}
