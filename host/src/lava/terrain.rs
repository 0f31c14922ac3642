//! The ground, and the border at which lava leaves it.

use crate::device::Slots;
use crate::device::require;
use crate::raster::{Grid, Raster};
use crate::{Device, Error, Result};
use samebits_kernels::lava::{BORDER, Lava};

/// A DEM in metres, and its border: the outer ring, and the cells in or next to no-data or the sea.
#[derive(Clone, Debug)]
pub struct Terrain {
    dem: Raster,
    sea_level_m: Option<f64>,
    border: Vec<bool>,
}

impl Terrain {
    /// Ground below `sea_level_m`, if that is given, is outside like no-data.
    pub fn new(dem: Raster, sea_level_m: Option<f64>) -> Result<Self> {
        dem.grid.check()?;
        let Grid { columns, rows, cell, .. } = dem.grid;
        require!(
            columns.checked_mul(rows) == Some(dem.values.len()),
            "the DEM's values do not fill its grid"
        );
        require!(
            columns >= 3 && rows >= 3,
            "the DEM has {columns} × {rows} cells, and 3 × 3 are the least"
        );
        require!((1e-3..=1e5).contains(&cell), "cells of {cell} m are outside 1 mm to 100 km");
        require!(dem.values.iter().all(|z| !z.is_infinite()), "the DEM has an infinite altitude");
        require!(sea_level_m.is_none_or(f64::is_finite), "the sea level is not a number");

        let on_ring = |index: usize| {
            [0, rows - 1].contains(&(index / columns))
                || [0, columns - 1].contains(&(index % columns))
        };
        let mut border: Vec<bool> = (0..dem.values.len()).map(on_ring).collect();
        let is_outside = |z: f64| z.is_nan() || sea_level_m.is_some_and(|level| z < level);
        for index in (0..dem.values.len()).filter(|&index| is_outside(dem.values[index])) {
            let (row, column) = (index / columns, index % columns);
            for near in row.saturating_sub(1)..rows.min(row + 2) {
                border[near * columns..][column.saturating_sub(1)..columns.min(column + 2)]
                    .fill(true);
            }
        }
        Ok(Self { dem, sea_level_m, border })
    }

    /// Where its cells are.
    pub fn grid(&self) -> &Grid {
        &self.dem.grid
    }

    /// The altitudes before the eruption; NaN for no-data.
    pub fn altitudes(&self) -> &[f64] {
        &self.dem.values
    }

    /// The level of the sea, if there is one.
    pub fn sea_level_m(&self) -> Option<f64> {
        self.sea_level_m
    }

    /// Whether lava that comes to a cell is lost.
    pub fn is_border(&self, cell: usize) -> bool {
        self.border[cell]
    }

    /// The cell of a vent at some map coordinates.
    pub fn vent_cell(&self, [x, y]: [f64; 2]) -> Result<usize> {
        let grid = self.grid();
        let cell = grid.index_at([x, y]).ok_or_else(|| {
            let (east, north) = (grid.east(), grid.north());
            Error::Input(format!(
                "({x}, {y}) is off the map, which has x from {} to {east} and y from {} to {north}",
                grid.west, grid.south
            ))
        })?;
        self.check_vent(cell).map(|()| cell)
    }

    pub(super) fn check_vent(&self, cell: usize) -> Result<()> {
        require!(cell < self.border.len(), "cell {cell} is off the map");
        let ([x, y], z) = (self.grid().centre(cell), self.dem.values[cell]);
        require!(!z.is_nan(), "({x}, {y}) is on no-data");
        require!(self.sea_level_m.is_none_or(|level| z >= level), "({x}, {y}) is under the sea");
        require!(
            !self.border[cell],
            "({x}, {y}) is on the border: at the map's edge, or next to no-data or the sea"
        );
        Ok(())
    }

    /// Whether the two give the same runs.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let same = |(a, b): (&f64, &f64)| a == b || (a.is_nan() && b.is_nan());
        let place = |grid: &Grid| (grid.columns, grid.rows, grid.west, grid.south, grid.cell);
        place(self.grid()) == place(other.grid())
            && self.altitudes().iter().zip(other.altitudes()).all(same)
    }

    /// Up to `most` copies on a device.
    pub(super) fn slots(&self, device: &Device, most: usize) -> Result<Slots<Lava>> {
        let seed = |cell: usize| {
            let z = self.dem.values[cell];
            // Adding 0 rids the ground of −0, which a step would change in some tiles only.
            [if z.is_nan() { 0.0 } else { z + 0.0 }, if self.border[cell] { BORDER } else { 0.0 }]
        };
        device.slots((self.grid().columns, self.grid().rows), seed, [0.0, BORDER], most)
    }
}
