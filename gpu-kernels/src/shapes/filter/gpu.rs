//! The filter shape on the GPU: a running count over [tiles] gives each kept value its place.

use super::{Element, Filter, Kept, RawShape};
use crate::device::{ballot, lane, optimisation_barrier, shuffle, warp_in_block};
use crate::items::{Source, write};
use crate::kernel::RawLaunch;
use crate::shapes::spread_below;
use crate::shapes::tiles::gpu::{Column, Ledger, each_row, is_short};
use crate::shapes::tiles::{self, KEPT, ROW, STRIPS, each_level};
use core::sync::atomic::Ordering::Relaxed;

/// The body of a PTX entry.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, of which no other overlaps the output or the ledger.
/// Blocks must have [`STRIPS`] warps, and [`tiles::shared_bytes`] for a `u32`.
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
            let mut count = keeps.count_ones();
            each_level(
                #[inline(always)]
                |level| count = count.wrapping_add(shuffle(count, lane() ^ 1 << level)),
            );
            let offsets = ledger.offsets(tile, count, u32::wrapping_add);
            let mut first = offsets.into_iter().fold(0, u32::wrapping_add);
            each_row(
                rows,
                #[inline(always)]
                |row| {
                    let is_kept = keeps >> row & 1 != 0;
                    let lanes = ballot(is_kept);
                    let place = first.wrapping_add((lanes & ((1 << lane()) - 1)).count_ones());
                    if is_kept && u64::from(place) < output.len {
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
