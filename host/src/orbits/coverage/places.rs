//! The places at which coverage is computed.

use crate::Result;
use crate::device::{option, require};
use crate::orbits::{EarthModel, Site};
use crate::raster::{Crs, Grid};
use samebits_kernels::geometry::Horizon;

/// The places of a coverage study: some stations, or the centres of a world grid's cells.
///
/// Some results are pooled by *band*, which is one row of the grid, and so one latitude. With
/// stations, each station is a band of its own.
#[derive(Clone, Debug)]
pub enum Places {
    /// Earth stations, in the order given.
    Stations(Vec<Site>),
    /// The cells' centres at a height of 0, row by row from the north-west.
    #[non_exhaustive]
    World {
        /// The cells, in degrees of longitude and latitude.
        grid: Grid,
        /// The Earth model that the cells lie on.
        earth: EarthModel,
    },
}

impl Places {
    /// A world grid of cells `degrees` on a side, which must divide 180 and be at least 0.25.
    pub fn grid(degrees: f64, earth: EarthModel) -> Result<Self> {
        let rows = (180.0 / degrees).round();
        require!(
            (1.0..=720.0).contains(&rows) && (rows * degrees - 180.0).abs() < 1e-6,
            option("grid") + format!(" takes degrees that divide 180, from 0.25 up, not {degrees}")
        );
        let (cell, rows) = (180.0 / rows, rows as usize);
        // EPSG:4326 is longitude and latitude on WGS84.
        let crs = Crs::epsg(4326);
        let grid = Grid { columns: 2 * rows, rows, west: -180.0, south: -90.0, cell, crs };
        Ok(Self::World { grid, earth })
    }

    /// How many places there are.
    pub fn count(&self) -> usize {
        match self {
            Self::Stations(sites) => sites.len(),
            Self::World { grid, .. } => grid.len(),
        }
    }

    /// How many places each band has.
    pub fn per_band(&self) -> usize {
        match self {
            Self::Stations(_) => 1,
            Self::World { grid, .. } => grid.columns,
        }
    }

    /// How many bands there are.
    pub fn bands(&self) -> usize {
        self.count() / self.per_band()
    }

    /// A place's latitude and longitude in degrees.
    pub fn lat_lon(&self, place: usize) -> (f64, f64) {
        match self {
            Self::Stations(sites) => (sites[place].lat_deg, sites[place].lon_deg),
            Self::World { grid, .. } => (grid.centre(place)[1], grid.centre(place)[0]),
        }
    }

    /// A band's latitude in degrees.
    pub fn latitude_of(&self, band: usize) -> f64 {
        self.lat_lon(band * self.per_band()).0
    }

    pub(super) fn horizon(&self, place: usize) -> Horizon {
        let (lat, lon) = self.lat_lon(place);
        match self {
            Self::Stations(sites) => sites[place].horizon,
            Self::World { earth, .. } => earth.shape().horizon_at(lat, lon, 0.0),
        }
    }

    /// A band's weight in the means over all places. On a grid it is in proportion to the band's
    /// area.
    pub(super) fn weight(&self, band: usize) -> f64 {
        match self {
            Self::Stations(_) => 1.0,
            Self::World { .. } => samebits_kernels::math::sin_cos_degrees(self.latitude_of(band)).1,
        }
    }
}
