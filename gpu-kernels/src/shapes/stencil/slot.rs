//! One copy of the grid in memory.
//!
//! The cells are a structure of arrays, with one *plane* of `f64`s for each value of a cell. Beside
//! them are some [`Mark`]s for each tile, and the list of the tiles that have ever been touched. Only
//! listed tiles are visited.

use super::{Counters, FIELDS, Fields, NEIGHBOURS, Parcel, RawShape, TILE, eight};
use crate::shared;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The size of a tile, in cells.
pub(super) const TILE_WIDTH: u32 = 8;
pub(super) const TILE_HEIGHT: u32 = TILE / TILE_WIDTH;

/// After the planes of the fields come those of the eight outflows, and one for their label.
pub(super) const OUTFLOW_PLANES: usize = 9;
const LABEL: usize = FIELDS + 8;

/// The arrangement of a slot's cells. The grid has a margin of at least one tile on every side,
/// so every neighbour of a cell is in bounds.
///
/// A cell's *offset* is its row-major index in a plane, margin included. A tile is identified by
/// the offset of its first cell divided by the tile's width.
#[shared(bytes = 16)]
pub struct Layout {
    /// The cells in a row, margin included.
    pitch: u32,
    /// The rows, margin included.
    rows: u32,
    /// The distance from one plane to the next, in `f64`s.
    plane_len: u64,
}

impl Layout {
    /// The layout of a grid, or `None` if it is empty or has 2³⁰ cells or more with its margin.
    pub fn new(columns: usize, rows: usize) -> Option<Self> {
        // A row of a tile is one cache line. Rows and planes are an odd number of lines long, so that
        // they do not compete for the same cache sets: a plane is whole 4 KiB pages and 13 lines.
        let pitch = ((u32::try_from(columns).ok()?.div_ceil(TILE_WIDTH) + 2) | 1)
            .checked_mul(TILE_WIDTH)?;
        let padded =
            (u32::try_from(rows).ok()?.div_ceil(TILE_HEIGHT) + 2).checked_mul(TILE_HEIGHT)?;
        let padded_cells =
            pitch.checked_mul(padded).filter(|&padded_cells| padded_cells < 1 << 30)?;
        let plane_len = u64::from(padded_cells).next_multiple_of(512) + 8 * 13;
        (columns > 0 && rows > 0).then_some(Self { pitch, rows: padded, plane_len })
    }

    /// The number of cells in a plane, margin included.
    #[inline(always)]
    pub fn padded_cells(&self) -> u32 {
        self.pitch * self.rows
    }

    /// The offset of the cell at a row and column of the grid.
    pub fn offset(&self, row: u32, column: u32) -> u32 {
        (row + TILE_HEIGHT) * self.pitch + column + TILE_WIDTH
    }

    /// The row and column of an offset. For a cell of the margin, one of them is outside the grid.
    pub fn cell(&self, offset: u32) -> (u32, u32) {
        (
            (offset / self.pitch).wrapping_sub(TILE_HEIGHT),
            (offset % self.pitch).wrapping_sub(TILE_WIDTH),
        )
    }

    /// The tile that contains the cell at an offset.
    #[inline(always)]
    pub fn tile_of(&self, offset: u32) -> u32 {
        (offset - offset / self.pitch % TILE_HEIGHT * self.pitch) / TILE_WIDTH
    }

    /// The number of `f64`s in all the planes of a slot.
    #[inline(always)]
    pub fn numbers(&self) -> usize {
        (FIELDS + OUTFLOW_PLANES) * self.plane_len as usize
    }

    /// The number of `u32`s that track a slot's tiles: their marks, and then the list.
    #[inline(always)]
    pub fn words(&self) -> usize {
        self.marks_len() + (self.padded_cells() / TILE) as usize
    }

    #[inline(always)]
    fn marks_len(&self) -> usize {
        (self.padded_cells() / TILE_WIDTH) as usize * MARKS
    }

    /// The offset of the cell at a row and column of a tile.
    #[inline(always)]
    pub(super) fn offset_in(&self, tile: u32, row: u32, column: u32) -> usize {
        tile as usize * TILE_WIDTH as usize + row as usize * self.pitch as usize + column as usize
    }

    /// The row-major index, within its tile, of the cell at an offset.
    #[inline(always)]
    pub(super) fn lane_of(&self, tile: u32, offset: u32) -> u32 {
        let within = offset - tile * TILE_WIDTH;
        within / self.pitch * TILE_WIDTH + within % TILE_WIDTH
    }

    /// One of the 3 × 3 tiles centred on a tile, by its row-major index among them.
    #[inline(always)]
    pub(super) fn tile_near(&self, tile: u32, which: u32) -> u32 {
        let down = self.pitch / TILE_WIDTH * TILE_HEIGHT;
        tile + which / 3 * down + which % 3 - down - 1
    }

    #[inline(always)]
    fn is_margin(&self, tile: u32) -> bool {
        let (row, column) = (tile * TILE_WIDTH / self.pitch, tile * TILE_WIDTH % self.pitch);
        (row == 0)
            | (column == 0)
            | (row + TILE_HEIGHT == self.rows)
            | (column + TILE_WIDTH == self.pitch)
    }
}

/// The `u32`s that are kept for each tile.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    /// 1 once the tile is on the list.
    Listed,
    /// The last step in which the tile must check for outflows, because a cell in or near it changed.
    Woken,
    /// The last step in which a flow may have left or entered the tile.
    Touched,
    /// The tile's state bits, which `sweep` defines. In a step, only the tile's worker writes them.
    Flags,
}
const MARKS: usize = 4;

/// A slot's memory.
///
/// The methods check no bounds, and are private to this shape because they are sound only as `sweep`
/// uses them. It visits only listed tiles, which are never in the margin, so their cells and those
/// cells' neighbours are in bounds. It puts a barrier between a write and any other worker's read.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    pub layout: Layout,
    values: *mut f64,
    tracking: *const AtomicU32,
    listed: &'a AtomicU32,
}

impl Slot<'_> {
    /// # Safety
    ///
    /// The arrays must be as [`RawShape`] describes them and must hold this slot, and `counters` must
    /// outlive the result.
    #[inline(always)]
    pub unsafe fn new(shape: &RawShape, slot: u32, counters: *mut Counters) -> Self {
        let (layout, slot) = (shape.layout, slot as usize);
        // SAFETY: both arrays hold this slot, and `listed` is only accessed atomically.
        unsafe {
            Self {
                layout,
                values: shape.values.pointer::<f64>().add(slot * layout.numbers()),
                tracking: shape.tracking.pointer::<AtomicU32>().add(slot * layout.words()),
                listed: AtomicU32::from_ptr(&raw mut (*counters).listed),
            }
        }
    }

    #[inline(always)]
    fn get(&self, plane: usize, offset: usize) -> f64 {
        // SAFETY: `plane` is one of this file's constants, and `offset` is in a listed tile or next to
        // one. No other worker writes this plane at this offset between the same two barriers.
        unsafe { self.values.add(plane * self.layout.plane_len as usize).add(offset).read() }
    }

    #[inline(always)]
    pub fn set(&self, plane: usize, offset: usize, value: f64) {
        // SAFETY: `plane` is a field or an outflow, or is `Stencil::DRIFTING`, which is asserted at
        // compile time to be a field. `offset` is within the plane, and no other worker reads or writes
        // this value before the next barrier.
        unsafe { self.values.add(plane * self.layout.plane_len as usize).add(offset).write(value) }
    }

    /// Reads a cell's state. The compiler drops the loads of fields that a kernel does not use.
    #[inline(always)]
    pub fn cell(&self, offset: usize) -> Fields {
        let get = |plane| self.get(plane, offset);
        [get(0), get(1), get(2), get(3), get(4)]
    }

    #[inline(always)]
    fn neighbour(&self, offset: usize, k: usize) -> usize {
        let (down, right) = NEIGHBOURS[k];
        offset.wrapping_add_signed(down as isize * self.layout.pitch as isize + right as isize)
    }

    /// Reads the states of a cell's neighbours.
    #[inline(always)]
    pub fn around(&self, offset: usize) -> [Fields; 8] {
        eight(
            #[inline(always)]
            |k| self.cell(self.neighbour(offset, k)),
        )
    }

    /// Reads the sum of a cell's outflows, and its inflow from each neighbour.
    #[inline(always)]
    pub fn flows(&self, offset: usize) -> (f64, [Parcel; 8]) {
        /// For each of the `NEIGHBOURS`, the index of the opposite direction.
        const OPPOSITE: [usize; 8] = [3, 2, 1, 0, 6, 7, 4, 5];
        let received = eight(
            #[inline(always)]
            |k| {
                let from = self.neighbour(offset, k);
                Parcel {
                    amount: self.get(FIELDS + OPPOSITE[k], from),
                    label: self.get(LABEL, from),
                }
            },
        );
        let [a, b, c, d, e, f, g, h] = eight(
            #[inline(always)]
            |k| self.get(FIELDS + k, offset),
        );
        (((a + b) + (c + d)) + ((e + f) + (g + h)), received)
    }

    #[inline(always)]
    fn tracking_entry(&self, index: usize) -> &AtomicU32 {
        // SAFETY: every tile has marks, even in the margin. The list has room for every tile, and none
        // is added twice.
        unsafe { &*self.tracking.add(index) }
    }

    #[inline(always)]
    pub fn mark(&self, tile: u32, mark: Mark) -> &AtomicU32 {
        self.tracking_entry(tile as usize * MARKS + mark as usize)
    }

    /// The length of the list.
    #[inline(always)]
    pub fn listed(&self) -> u32 {
        self.listed.load(Relaxed)
    }

    /// The tile at an index of the list.
    #[inline(always)]
    pub fn tile(&self, index: u32) -> u32 {
        self.tracking_entry(self.layout.marks_len() + index as usize).load(Relaxed)
    }

    /// Appends a tile to the list, unless it is already there or is in the margin.
    #[inline(always)]
    pub fn add_to_list(&self, tile: u32) {
        let listed = self.mark(tile, Mark::Listed);
        if listed.load(Relaxed) == 0 && !self.layout.is_margin(tile) && listed.swap(1, Relaxed) == 0
        {
            let index = self.listed.fetch_add(1, Relaxed);
            self.tracking_entry(self.layout.marks_len() + index as usize).store(tile, Relaxed);
        }
    }
}
