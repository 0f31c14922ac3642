//! The filter shape on the GPU: a running count over [tiles] gives each kept value its place.

use super::{Element, Filter, Kept, RawShape};
use crate::device::{ballot, lane, optimisation_barrier, shuffle, warp_in_block};
use crate::items::{Source, write};
use crate::kernel::RawLaunch;
use crate::shapes::spread_below;
use crate::shapes::tiles::column::{Column, each_row, is_short};
use crate::shapes::tiles::ledger::Ledger;
use crate::shapes::tiles::{self, KEPT, ROW, STRIPS, each_level};
use core::sync::atomic::Ordering::Relaxed;

/// The body of a PTX entry.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, of which no other overlaps the output or the ledger.
/// The output has at most [`MOST_ITEMS`](super::MOST_ITEMS) elements. Blocks must have [`STRIPS`] warps,
/// and [`tiles::shared_bytes`] for a `u32`.
#[inline(always)]
pub unsafe fn on_gpu<K: Filter>(launch: &RawLaunch<RawShape, K::Params>) {
    // SAFETY: `filter` asks of its caller just what this function does.
    unsafe {
        if is_short() && launch.shape.items.len as usize >= spread_below::<K>() {
            filter::<K>(
                launch,
                tiles::rows(size_of::<Element<K>>().max(K::Left::BYTES + K::Right::BYTES)),
            )
        } else {
            filter::<K>(launch, 1)
        }
    }
}

/// Each strip has `rows` rows, which is a constant once this is inlined.
///
/// # Safety
///
/// As for [`on_gpu`].
#[inline(always)]
unsafe fn filter<K: Filter>(launch: &RawLaunch<RawShape, K::Params>, rows: usize) {
    let RawShape { items, output, ledger } = &launch.shape;
    let tiles = (items.len as usize).div_ceil(STRIPS * rows * ROW);
    // SAFETY: the caller promises live arrays. The tile is the same throughout the block, so all its
    // threads come to each vote and barrier. No two kept values have one place, and each is checked to be
    // within the output.
    unsafe {
        let (args, ledger) = (launch.args::<K>(), Ledger(ledger.get()));
        while let Some(tile) = ledger.next_tile(tiles) {
            // This has a bit for each row in which this thread keeps its value.
            let mut keeps = 0u32;
            let values = Column::new(tile, rows, items.len as usize).values(
                &args,
                items,
                #[inline(always)]
                |row, value: K::Value| {
                    keeps |= u32::from(value.kept().is_some()) << row;
                    value.kept().unwrap_or(Element::<K>::blank())
                },
            );
            let keeps = optimisation_barrier(keeps);
            let count_in_warp = |count| sum_of_lanes(count);
            let offsets = ledger.offsets(
                tile,
                count_in_warp(keeps.count_ones()),
                u32::wrapping_add,
                count_in_warp,
            );
            let mut first = offsets.into_iter().fold(0, u32::wrapping_add);
            each_row(
                rows,
                #[inline(always)]
                |row| {
                    let is_kept = keeps >> row & 1 != 0;
                    let lanes = ballot(is_kept);
                    let place = first.wrapping_add((lanes & ((1 << lane()) - 1)).count_ones());
                    if is_kept & (place < output.len as u32) {
                        write::<_, true>(
                            (output.address as *mut Element<K>).add(place as usize),
                            values[row],
                        );
                    }
                    first = first.wrapping_add(lanes.count_ones());
                },
            );
            if tile == tiles - 1 && warp_in_block().0 as usize == STRIPS - 1 && lane() == 0 {
                ledger.0[KEPT].store(first.into(), Relaxed);
            }
        }
    }
}

/// Adds up a count from each lane.
///
/// # Safety
///
/// The whole warp must call this together.
#[inline(always)]
unsafe fn sum_of_lanes(mut count: u32) -> u32 {
    each_level(
        #[inline(always)]
        // SAFETY: the caller promises the whole warp.
        |level| count = count.wrapping_add(unsafe { shuffle(count, lane() ^ 1 << level) }),
    );
    count
}
