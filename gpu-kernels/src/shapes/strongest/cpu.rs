//! The CPU form: each stage but the last is a loop over a tile, which the compiler vectorises.

use super::{Column, Extent, SPAN, Strongest, TILE};
use crate::kernel::{Args, settle};
use crate::shapes::lanes::{LANES, fill, mask, ones};
use core::cell::Cell;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Sums each column of one span in its scratch memory, and updates the histogram and the minimum key.
#[inline(always)]
pub fn sum_span<K: Strongest>(
    args: &Args<K>,
    extent: Extent,
    span: u32,
    scratch: &mut [u64],
    counts: &[AtomicU64],
    least: &AtomicU64,
) {
    let scratch = Cell::from_mut(scratch).as_slice_of_cells();
    let start = span * SPAN;
    let last = (extent.columns - 1).min(start + SPAN - 1);
    let tiles = ((last - start) / TILE + 1) as usize;
    // Columns past the end repeat the last one, which keeps every loop a whole number of vectors.
    let column = |tile: usize, lane: usize| (start + (tile * LANES + lane) as u32).min(last);

    let mut admitted = [false; LANES];
    let mut items = [K::Item::default(); LANES];
    let mut values = [K::Value::default(); LANES];
    for row in 0..extent.rows as usize {
        if !settle!(K::admits(args, row, start, last)) {
            continue;
        }
        fill!(admitted, |i| K::admits(args, row, column(i, 0), column(i, LANES - 1)), if i < tiles);
        for tile in (0..tiles).filter(|&tile| admitted[tile]) {
            fill!(items, |i| K::item(args, row, column(tile, i)), if true);
            // A bit for each lane that is a real column, and not padding.
            let present = u32::MAX >> (TILE - 1 - (column(tile, LANES - 1) - column(tile, 0)));
            let kept = present & mask(&items, |item| K::keeps(args, item));
            if kept == 0 {
                continue;
            }
            fill!(values, |i| K::value(args, items[i]), if kept >> i & 1 != 0);
            for lane in ones(kept.into()) {
                Column::new(scratch, extent, column(tile, lane)).add(K::term(args, values[lane]));
            }
        }
    }

    let mut least_here = u64::MAX;
    for column in start..=last {
        let (bin, key) = Column::new(scratch, extent, column).finish(args, column);
        counts[bin as usize].fetch_add(1, Relaxed);
        least_here = least_here.min(key);
    }
    least.fetch_min(least_here, Relaxed);
}
