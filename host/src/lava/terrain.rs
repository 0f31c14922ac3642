//! The ground, and the border at which lava leaves it.

use super::voids::Voids;
use crate::device::{Slots, require};
use crate::raster::{Grid, Raster};
use crate::{Device, Error, Result};
use samebits_kernels::lava::{BORDER, Lava};
use samebits_kernels::shapes::stencil::Layout;

/// A digital elevation model (DEM) in metres, and its border, where lava is lost. The border is the
/// outer ring of cells, and the cells in or next to no-data or the sea.
#[derive(Clone, Debug)]
pub struct Terrain {
    dem: Raster,
    sea_level_m: Option<f64>,
    border: Vec<bool>,
    pub(super) voids: Voids,
    pub(super) rules: Rules,
}

/// The version of the model's boundary rules that a scenario runs under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rules {
    Current,
    /// The rules of version 1 of states and checkpoints, used only to resume those that depend on
    /// them: lava is lost in voids, ground exactly at sea level is land, no rate is too high, and a
    /// hazard map puts all its vents in the one cell that it draws.
    Version1,
}

impl Terrain {
    /// Checks a DEM and finds its border. Ground at or below `sea_level_m`, if that is given, is
    /// sea.
    ///
    /// No-data that is enclosed by land is filled by interpolation, if it is at most 300 m wide.
    pub fn new(dem: Raster, sea_level_m: Option<f64>) -> Result<Self> {
        Self::under(Rules::Current, dem, sea_level_m)
    }

    /// Does what [`new`](Self::new) does, under either version of the rules.
    pub(super) fn under(rules: Rules, mut dem: Raster, sea_level_m: Option<f64>) -> Result<Self> {
        dem.grid.check()?;
        let Grid { columns, rows, cell, .. } = dem.grid;
        require!(dem.grid.len() == dem.values.len(), "the DEM's values do not fill its grid");
        let least = columns.min(rows);
        require!(least >= 3, "the DEM has {columns} × {rows} cells, and 3 × 3 are the least");
        require!((1e-3..=1e5).contains(&cell), "cells of {cell} m are outside 1 mm to 100 km");
        require!(dem.values.iter().all(|z| !z.is_infinite()), "the DEM has an infinite altitude");
        require!(sea_level_m.is_none_or(f64::is_finite), "the sea level is not a number");

        let is_current = rules == Rules::Current;
        let is_sea =
            |z: f64| sea_level_m.is_some_and(|level| z < level || (is_current && z == level));
        let voids = if is_current { Voids::fill(&mut dem, is_sea) } else { Voids::default() };
        Ok(Self { border: border(&dem, is_sea), dem, sea_level_m, voids, rules })
    }

    /// The size and position of the terrain's cells.
    pub fn grid(&self) -> &Grid {
        &self.dem.grid
    }

    /// The altitude of each cell before the eruption, in metres. NaN means no data.
    pub fn altitudes(&self) -> &[f64] {
        &self.dem.values
    }

    /// The level of the sea, if there is one.
    pub fn sea_level_m(&self) -> Option<f64> {
        self.sea_level_m
    }

    /// Whether some of the sea is exactly at sea level, which version 1 of stored runs took for land.
    pub(super) fn has_sea_at_its_level(&self) -> bool {
        self.rules == Rules::Current
            && self.sea_level_m.is_some_and(|level| self.dem.values.contains(&level))
    }

    /// Whether lava that comes to a cell is lost.
    pub fn is_border(&self, cell: usize) -> bool {
        self.border[cell]
    }

    /// The cell of a vent at some map coordinates.
    pub fn vent_cell(&self, [x, y]: [f64; 2]) -> Result<usize> {
        let grid = self.grid();
        let (Grid { west, south, .. }, east, north) = (grid, grid.east(), grid.north());
        let cell = grid.index_at([x, y]).ok_or_else(|| {
            let extent = format!("x from {west} to {east} and y from {south} to {north}");
            Error::input(format!("({x}, {y}) is off the map, which has {extent}"))
        })?;
        self.check_vent(cell).map(|()| cell)
    }

    pub(super) fn check_vent(&self, cell: usize) -> Result<()> {
        require!(cell < self.border.len(), "cell {cell} is off the map");
        let ([x, y], z) = (self.grid().centre(cell), self.dem.values[cell]);
        require!(!z.is_nan(), "({x}, {y}) is on no-data");
        let is_land = !self.border[cell] || self.sea_level_m.is_none_or(|level| z > level);
        require!(is_land, "({x}, {y}) is under the sea");
        require!(
            !self.border[cell],
            "({x}, {y}) is on the border: at the map's edge, or next to no-data or the sea"
        );
        Ok(())
    }

    /// Whether two terrains have the same cells and altitudes.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let same = |(a, b): (&f64, &f64)| a == b || (a.is_nan() && b.is_nan());
        let place = |grid: &Grid| (grid.columns, grid.rows, grid.west, grid.south, grid.cell);
        place(self.grid()) == place(other.grid())
            && self.altitudes().iter().zip(other.altitudes()).all(same)
    }

    /// Allocates up to `most` copies of the grid on a device, each of which holds one run.
    pub(super) fn slots(&self, device: &Device, most: usize) -> Result<Slots<Lava>> {
        let seed = |cell: usize| {
            let z = self.dem.values[cell];
            // Adding 0 turns −0 into 0. A step would otherwise do so, but only in active tiles.
            [if z.is_nan() { 0.0 } else { z + 0.0 }, if self.border[cell] { BORDER } else { 0.0 }]
        };
        let most = if device.is_gpu() { most } else { slots_that_fit(self.grid(), most) };
        device.slots((self.grid().columns, self.grid().rows), seed, [0.0, BORDER], most)
    }
}

fn border(dem: &Raster, is_sea: impl Fn(f64) -> bool) -> Vec<bool> {
    let Grid { columns, rows, .. } = dem.grid;
    let on_ring = |index: usize| {
        [0, rows - 1].contains(&(index / columns)) || [0, columns - 1].contains(&(index % columns))
    };
    let mut border: Vec<bool> = (0..dem.values.len()).map(on_ring).collect();
    let is_outside = |z: f64| z.is_nan() || is_sea(z);
    for index in (0..dem.values.len()).filter(|&index| is_outside(dem.values[index])) {
        let (row, column) = (index / columns, index % columns);
        for near in row.saturating_sub(1)..rows.min(row + 2) {
            border[near * columns..][column.saturating_sub(1)..columns.min(column + 2)].fill(true);
        }
    }
    border
}

/// How many copies of a grid, from 1 to `most`, this process may reserve with room left to work in.
///
/// It finds out by reserving address space, which touches no memory. So it heeds `ulimit -v`, and
/// the system's limit on overcommitting.
fn slots_that_fit(grid: &Grid, most: usize) -> usize {
    let Some(layout) = Layout::new(grid.columns, grid.rows) else { return most };
    let slot_bytes = 8 * layout.numbers() + 4 * layout.words();
    // The seeds and their copy, a hazard map's sums, and the flows that are read back.
    let spare_bytes = 64 * grid.len() + (1 << 30);
    let fits = |count: usize| {
        let mut probe = Vec::<u8>::new();
        let reserved =
            probe.try_reserve_exact(count.saturating_mul(slot_bytes).saturating_add(spare_bytes));
        // An allocation that nothing uses could be optimised away.
        std::hint::black_box(&probe);
        reserved.is_ok()
    };
    let mut count = most;
    while count > 1 && !fits(count) {
        count -= count.div_ceil(8);
    }
    count
}
