//! The size and position of a raster's cells.

use super::Crs;
use crate::Result;
use crate::device::require;
use serde::{Deserialize, Serialize};

/// The most cells in a map.
pub const MAX_CELLS: usize = 50_000_000;

/// A grid of square cells, numbered row by row. Row 0 is the northernmost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// The number of cells from west to east.
    pub columns: usize,
    /// The number of cells from north to south.
    pub rows: usize,
    /// The x coordinate of the grid's western edge.
    pub west: f64,
    /// The y coordinate of the grid's southern edge.
    pub south: f64,
    /// The side of a cell, in the unit of the coordinates.
    pub cell: f64,
    /// The coordinate reference system.
    pub crs: Crs,
}

impl Grid {
    /// The number of cells.
    pub fn len(&self) -> usize {
        self.columns.saturating_mul(self.rows)
    }

    /// Whether there are no cells.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The x coordinate of the grid's eastern edge.
    pub fn east(&self) -> f64 {
        self.west + self.columns as f64 * self.cell
    }

    /// The y coordinate of the grid's northern edge.
    pub fn north(&self) -> f64 {
        self.south + self.rows as f64 * self.cell
    }

    /// The x and y of a cell's centre.
    pub fn centre(&self, index: usize) -> [f64; 2] {
        let (row, column) = (index / self.columns, index % self.columns);
        [
            self.west + (column as f64 + 0.5) * self.cell,
            self.south + (self.rows as f64 - row as f64 - 0.5) * self.cell,
        ]
    }

    /// The index of the cell that holds a point. A cell includes its western and southern edges.
    pub fn index_at(&self, [x, y]: [f64; 2]) -> Option<usize> {
        let along = |distance: f64, count: usize| {
            let cells = (distance / self.cell).floor();
            (cells >= 0.0 && cells < count as f64).then_some(cells as usize)
        };
        let row = self.rows.checked_sub(1 + along(y - self.south, self.rows)?)?;
        Some(row * self.columns + along(x - self.west, self.columns)?)
    }

    /// Refuses a grid with no cells, too many cells, or a size or position that is not finite.
    pub fn check(&self) -> Result<()> {
        let (Self { columns, rows, cell, .. }, len) = (self, self.len());
        require!(len > 0, "a grid of {columns} × {rows} has no cells");
        require!(len <= MAX_CELLS, "{columns} × {rows} cells are over the limit of {MAX_CELLS}");
        require!(*cell > 0.0 && cell.is_finite(), "the cell size {cell} is not a positive number");
        let is_finite = self.east().is_finite() && self.north().is_finite();
        require!(is_finite, "the grid's corners are not finite");
        Ok(())
    }

    pub(super) fn check_values(&self, values: &[f64]) -> Result<()> {
        self.check()?;
        require!(values.len() == self.len(), "{} values for {} cells", values.len(), self.len());
        Ok(())
    }

    pub(super) fn middle(&self) -> [f64; 2] {
        [(self.west + self.east()) / 2.0, (self.south + self.north()) / 2.0]
    }

    /// The corners and the middle, which are the points at which a projection is checked.
    pub(super) fn landmarks(&self) -> impl Iterator<Item = [f64; 2]> {
        let (xs, ys) = ([self.west, self.east()], [self.south, self.north()]);
        xs.into_iter().flat_map(move |x| ys.map(|y| [x, y])).chain([self.middle()])
    }

    pub(super) fn describe(&self) -> String {
        let Self { columns, rows, west, south, cell, .. } = self;
        format!("{columns} × {rows} cells of {cell} with the south-west corner at {west}, {south}")
    }
}
