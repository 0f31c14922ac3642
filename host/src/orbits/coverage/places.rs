//! Where coverage is wanted.

use crate::Result;
use crate::device::{option, require};
use crate::orbits::{EarthModel, Site};
use crate::raster::{Crs, Grid};
use samebits_kernels::geometry::Horizon;

/// Some stations, or the centres of a world grid's cells.
///
/// A *band* is one station, or one latitude of the grid.
#[derive(Clone, Debug)]
pub enum Places {
    /// In the order given.
    Stations(Vec<Site>),
    /// Row by row from the north-west, at a height of 0.
    #[non_exhaustive]
    World {
        /// In degrees of longitude and latitude.
        grid: Grid,
        /// What the cells lie on.
        earth: EarthModel,
    },
}

impl Places {
    /// A world grid whose cells have that side.
    pub fn grid(degrees: f64, earth: EarthModel) -> Result<Self> {
        let rows = (180.0 / degrees).round();
        require!(
            (1.0..=720.0).contains(&rows) && (rows * degrees - 180.0).abs() < 1e-6,
            option("grid") + format!(" takes degrees that divide 180, from 0.25 up, not {degrees}")
        );
        let (cell, rows) = (180.0 / rows, rows as usize);
        let grid = Grid {
            columns: 2 * rows,
            rows,
            west: -180.0,
            south: -90.0,
            cell,
            crs: Crs::epsg(4326),
        };
        Ok(Self::World { grid, earth })
    }

    /// How many places there are.
    pub fn count(&self) -> usize {
        match self {
            Self::Stations(sites) => sites.len(),
            Self::World { grid, .. } => grid.len(),
        }
    }

    /// The places in each band.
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

    /// A band's part in figures for all the places: by its area on a grid.
    pub(super) fn weight(&self, band: usize) -> f64 {
        match self {
            Self::Stations(_) => 1.0,
            Self::World { .. } => samebits_kernels::math::sin_cos_degrees(self.latitude_of(band)).1,
        }
    }
}
