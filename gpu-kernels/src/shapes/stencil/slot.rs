//! One copy of the grid in memory: a plane for each number of a cell, and marks for each tile.

use super::{FIELDS, Fields, NEIGHBOURS, Parcel, RawShape, Report, TILE, eight};
use crate::shared::shared_struct;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Cells across a tile, and down it.
pub(super) const WIDE: u32 = 8;
pub(super) const HIGH: u32 = TILE / WIDE;

/// After the fields come the eight amounts sent, and their label.
pub(super) const SENT_PLANES: usize = 9;
const LABEL: usize = FIELDS + 8;

shared_struct! {
    /// Where cells are. The grid has a margin of one tile, so every neighbour is in bounds.
    ///
    /// A *place* counts cells by rows, margin included. A tile is its first place over 8.
    pub struct Layout [16 bytes] {
        pitch: u32,
        rows: u32,
        plane: u64,
    }
}

impl Layout {
    /// `None` if the grid is empty or too large.
    pub fn new(columns: usize, rows: usize) -> Option<Self> {
        // Odd numbers of cache lines keep rows and planes from competing for the same cache sets.
        let pitch = ((u32::try_from(columns).ok()?.div_ceil(WIDE) + 2) | 1).checked_mul(WIDE)?;
        let padded = (u32::try_from(rows).ok()?.div_ceil(HIGH) + 2).checked_mul(HIGH)?;
        let places = pitch.checked_mul(padded).filter(|&places| places < 1 << 30)?;
        let plane = u64::from(places).next_multiple_of(512) + 8 * 13;
        (columns > 0 && rows > 0).then_some(Self { pitch, rows: padded, plane })
    }

    /// The number of places.
    #[inline(always)]
    pub fn places(&self) -> u32 {
        self.pitch * self.rows
    }

    /// The place of a cell.
    pub fn place(&self, row: u32, column: u32) -> u32 {
        (row + HIGH) * self.pitch + column + WIDE
    }

    /// The row and column of a place, which are out of the grid's range in the margin.
    pub fn cell(&self, place: u32) -> (u32, u32) {
        ((place / self.pitch).wrapping_sub(HIGH), (place % self.pitch).wrapping_sub(WIDE))
    }

    /// The tile that holds a place.
    #[inline(always)]
    pub fn tile_of(&self, place: u32) -> u32 {
        (place - place / self.pitch % HIGH * self.pitch) / WIDE
    }

    /// The `f64`s of a slot.
    #[inline(always)]
    pub fn numbers(&self) -> usize {
        (FIELDS + SENT_PLANES) * self.plane as usize
    }

    /// The `u32`s of a slot: the marks, then the list.
    #[inline(always)]
    pub fn words(&self) -> usize {
        self.marks() + (self.places() / TILE) as usize
    }

    #[inline(always)]
    fn marks(&self) -> usize {
        (self.places() / WIDE) as usize * MARKS
    }

    /// The place of a tile's cell.
    #[inline(always)]
    pub(super) fn place_in(&self, tile: u32, row: u32, column: u32) -> usize {
        tile as usize * WIDE as usize + row as usize * self.pitch as usize + column as usize
    }

    /// Which of a tile's cells a place is, counted by rows.
    #[inline(always)]
    pub(super) fn lane_of(&self, tile: u32, place: u32) -> u32 {
        let offset = place - tile * WIDE;
        offset / self.pitch * WIDE + offset % WIDE
    }

    /// One of the 3 × 3 tiles around a tile, counted by rows.
    #[inline(always)]
    pub(super) fn beside(&self, tile: u32, which: u32) -> u32 {
        let down = self.pitch / WIDE * HIGH;
        tile + which / 3 * down + which % 3 - down - 1
    }

    #[inline(always)]
    fn is_margin(&self, tile: u32) -> bool {
        let (row, column) = (tile * WIDE / self.pitch, tile * WIDE % self.pitch);
        (row == 0) | (column == 0) | (row + HIGH == self.rows) | (column + WIDE == self.pitch)
    }
}

/// A tile's words.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    /// 1 once it is on the list.
    Listed,
    /// The last step for which a disturbance woke it.
    Woken,
    /// The last step in which a parcel may have touched it.
    Touched,
    /// Written only by whoever works on the tile.
    Own,
}
const MARKS: usize = 4;

/// A slot's memory.
///
/// Its methods are safe only as the sweep uses them: on places of tiles outside the margin, with a
/// barrier between a write and any other worker's read.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    pub layout: Layout,
    numbers: *mut f64,
    words: *const AtomicU32,
    listed: &'a AtomicU32,
}

impl Slot<'_> {
    /// # Safety
    ///
    /// The shape's arrays must be as it describes them, and `report` must be live.
    #[inline(always)]
    pub unsafe fn new(shape: &RawShape, slot: u32, report: *mut Report) -> Self {
        let (layout, slot) = (shape.layout, slot as usize);
        // SAFETY: the caller's promise.
        unsafe {
            Self {
                layout,
                numbers: shape.numbers.pointer::<f64>().add(slot * layout.numbers()),
                words: shape.words.pointer::<AtomicU32>().add(slot * layout.words()),
                listed: AtomicU32::from_ptr(&raw mut (*report).listed),
            }
        }
    }

    #[inline(always)]
    fn get(&self, plane: usize, place: usize) -> f64 {
        // SAFETY: see the type.
        unsafe { self.numbers.add(plane * self.layout.plane as usize).add(place).read() }
    }

    #[inline(always)]
    pub fn set(&self, plane: usize, place: usize, value: f64) {
        // SAFETY: see the type.
        unsafe { self.numbers.add(plane * self.layout.plane as usize).add(place).write(value) }
    }

    /// The compiler drops the loads of fields that a kernel does not use.
    #[inline(always)]
    pub fn cell(&self, place: usize) -> Fields {
        let get = |plane| self.get(plane, place);
        [get(0), get(1), get(2), get(3), get(4)]
    }

    #[inline(always)]
    fn neighbour(&self, place: usize, k: usize) -> usize {
        let (down, right) = NEIGHBOURS[k];
        place.wrapping_add_signed(down as isize * self.layout.pitch as isize + right as isize)
    }

    #[inline(always)]
    pub fn around(&self, place: usize) -> [Fields; 8] {
        eight(
            #[inline(always)]
            |k| self.cell(self.neighbour(place, k)),
        )
    }

    /// The sum that a cell sent, and what it received.
    #[inline(always)]
    pub fn parcels(&self, place: usize) -> (f64, [Parcel; 8]) {
        const OPPOSITE: [usize; 8] = [3, 2, 1, 0, 6, 7, 4, 5];
        let received = eight(
            #[inline(always)]
            |k| {
                let from = self.neighbour(place, k);
                Parcel {
                    amount: self.get(FIELDS + OPPOSITE[k], from),
                    label: self.get(LABEL, from),
                }
            },
        );
        let [a, b, c, d, e, f, g, h] = eight(
            #[inline(always)]
            |k| self.get(FIELDS + k, place),
        );
        (((a + b) + (c + d)) + ((e + f) + (g + h)), received)
    }

    #[inline(always)]
    fn word(&self, index: usize) -> &AtomicU32 {
        // SAFETY: see the type. The list has room for every tile.
        unsafe { &*self.words.add(index) }
    }

    #[inline(always)]
    pub fn mark(&self, tile: u32, mark: Mark) -> &AtomicU32 {
        self.word(tile as usize * MARKS + mark as usize)
    }

    /// The length of the list.
    #[inline(always)]
    pub fn listed(&self) -> u32 {
        self.listed.load(Relaxed)
    }

    /// A tile of the list.
    #[inline(always)]
    pub fn tile(&self, index: u32) -> u32 {
        self.word(self.layout.marks() + index as usize).load(Relaxed)
    }

    /// Puts a tile on the list, once, unless it is in the margin.
    #[inline(always)]
    pub fn enlist(&self, tile: u32) {
        let listed = self.mark(tile, Mark::Listed);
        if listed.load(Relaxed) == 0 && !self.layout.is_margin(tile) && listed.swap(1, Relaxed) == 0
        {
            let index = self.listed.fetch_add(1, Relaxed);
            self.word(self.layout.marks() + index as usize).store(tile, Relaxed);
        }
    }
}
