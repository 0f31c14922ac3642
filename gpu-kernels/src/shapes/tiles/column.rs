//! The items that one thread of a GPU takes in a tile.

use super::{MOST_ROWS, ROW, STRIPS};
use crate::device::{
    instructions, lane, limit_registers, optimisation_barrier, prefetch, warp_in_block,
};
use crate::items::{And, Items, Source};
use crate::kernel::{Args, Function};
use crate::shapes::unrolled_within;
use bytemuck::Pod;

/// An entry of more instructions than this is limited by arithmetic, and gains nothing by unrolling.
const MOST_UNROLLED_INSTRUCTIONS: u32 = 1000;
/// How many tiles ahead the inputs are prefetched. That is up to 4 MB, a small part of the L2 cache.
const TILES_AHEAD: usize = 128;
/// The bytes in a line of that cache.
const LINE_BYTES: usize = 128;

/// Whether the kernel is short enough to be unrolled for each row of a strip.
#[inline(always)]
pub fn is_short() -> bool {
    instructions() <= MOST_UNROLLED_INSTRUCTIONS
}

/// Calls `f` on each row of a strip. For a short kernel the calls are unrolled.
#[inline(always)]
pub fn each_row(rows: usize, f: impl FnMut(usize)) {
    if is_short() { unrolled_within::<MOST_ROWS>(rows, f) } else { (0..rows).for_each(f) }
}

/// One thread's items in a strip: one in each row, until the items run out.
#[derive(Clone, Copy)]
pub struct Column {
    rows: usize,
    /// The index of the first.
    first: usize,
    /// The number of items from there to the end of the launch, or at least to the end of the strip.
    rest: u32,
}

impl Column {
    /// This thread's column in a tile, whose strips have that many rows, of a launch on `len` items.
    #[inline(always)]
    pub fn new(tile: usize, rows: usize, len: usize) -> Self {
        let first = (tile * STRIPS + warp_in_block().0 as usize) * rows * ROW + lane() as usize;
        // The barrier keeps the comparisons with this in 32 bits.
        let rest = optimisation_barrier(len.saturating_sub(first).min(rows * ROW) as u32);
        Self { rows, first, rest }
    }

    /// The index of the item in a row, if there is one.
    #[inline(always)]
    pub fn index(self, row: usize) -> Option<usize> {
        (((row * ROW) as u32) < self.rest).then_some(self.first + row * ROW)
    }

    /// Has the warp ask for the inputs of the same strip of a later tile. The card's memory then stays busy
    /// while blocks wait for one another, and they wait less, since they find their inputs in the cache.
    #[inline(always)]
    fn prefetch<K: Function>(self, arrays: &Items) {
        let strip = self.rows * ROW;
        let first = self.first - lane() as usize + TILES_AHEAD * STRIPS * strip;
        if first + strip <= arrays.len as usize {
            And::<K::Left, K::Right>::arrays(0, &mut |slot, bytes| {
                // A thread holds at most a line's worth of items, so a line for each lane covers the strip.
                let offset = lane() as usize * LINE_BYTES;
                if offset < strip * bytes {
                    prefetch(arrays.addresses[slot] + (first * bytes + offset) as u64);
                }
            });
        }
    }

    /// Computes the value of each item, and returns `convert(row, value)` for each, or else zeros.
    ///
    /// # Safety
    ///
    /// `arrays` must describe live inputs of `K`'s types, as long as the launch.
    #[inline(always)]
    pub unsafe fn values<K: Function, T: Pod>(
        self,
        args: &Args<K>,
        arrays: &Items,
        mut convert: impl FnMut(usize, K::Value) -> T,
    ) -> [T; MOST_ROWS] {
        // SAFETY: the caller promises live inputs, and each use below is of one of this column's indices.
        let load = |index| unsafe { arrays.item::<_, _, true>(index) };
        if is_short() {
            // Four blocks then fit on a multiprocessor, and some load while the others wait.
            limit_registers::<64>();
        }
        let mut items = [(K::Left::blank(), K::Right::blank()); MOST_ROWS];
        // If the items fit in registers, all are loaded before any is used.
        let is_preloaded =
            is_short() && (2..=super::rows(K::Left::BYTES + K::Right::BYTES)).contains(&self.rows);
        if is_preloaded && self.index(self.rows - 1).is_some() {
            each_row(
                self.rows,
                #[inline(always)]
                |row| items[row] = load(self.first + row * ROW),
            );
            self.prefetch::<K>(arrays);
        } else if is_preloaded {
            each_row(
                self.rows,
                #[inline(always)]
                |row| items[row] = self.index(row).map_or(items[row], load),
            );
        }
        let mut values = [T::zeroed(); MOST_ROWS];
        each_row(
            self.rows,
            #[inline(always)]
            |row| {
                if let Some(index) = self.index(row) {
                    let (left, right) = if is_preloaded { items[row] } else { load(index) };
                    values[row] = convert(row, K::value(args, left, right));
                }
            },
        );
        values
    }
}
