//! The scan shape on the CPU, in three phases, of which the middle one is short and has a single thread.

use super::{Scan, Sum, plus, rows, tile_len, widened};
use crate::items::Items;
use crate::kernel::Args;
use crate::reduce::Summable;
use crate::shapes::tiles::{GROUP, ROW, each_level};
use crate::shapes::value_of;
use crate::shared::Shared;
use bytemuck::Zeroable;

/// Replaces a row's values with their running sum, by Sklansky's tree: in ever larger halves, the total of
/// each first half is added to all of the second.
#[inline(always)]
fn sum_row<S: Summable>(row: &mut [S; ROW]) {
    each_level(
        #[inline(always)]
        |level| {
            for pair in row.chunks_exact_mut(2 << level) {
                let (first, second) = pair.split_at_mut(1 << level);
                let total = first[first.len() - 1];
                second.iter_mut().for_each(|sum| *sum = plus(total, *sum));
            }
        },
    );
}

/// Writes the running sum within each tile, and leaves the tile's total in the first of its `offsets`.
///
/// # Safety
///
/// `items` must describe live inputs of `K`'s types, as long as the output.
#[inline(always)]
pub unsafe fn within_tiles<K: Scan>(
    args: &Args<K>,
    items: &Items,
    output: &mut [Sum<K>],
    offsets: &mut [[Sum<K>; 2]],
) {
    let mut first = 0;
    for (tile, offsets) in output.chunks_mut(tile_len::<K>()).zip(offsets) {
        for (i, sum) in tile.iter_mut().enumerate() {
            // SAFETY: the caller promises live inputs with an item for each output.
            *sum = widened(unsafe { value_of::<K, false>(args, items, first + i) });
        }
        first += tile.len();
        let mut earlier_strips = Sum::<K>::zeroed();
        for strip in tile.chunks_mut(rows::<K>() * ROW) {
            let mut earlier_rows = Sum::<K>::zeroed();
            let mut finish = |row: &mut [Sum<K>; ROW]| {
                sum_row(row);
                let total = row[ROW - 1];
                row.iter_mut()
                    .for_each(|sum| *sum = plus(earlier_strips, plus(earlier_rows, *sum)));
                earlier_rows = plus(earlier_rows, total);
            };
            let (whole_rows, rest) = strip.as_chunks_mut();
            whole_rows.iter_mut().for_each(&mut finish);
            if !rest.is_empty() {
                let mut row = [Sum::<K>::zeroed(); ROW];
                row[..rest.len()].copy_from_slice(rest);
                finish(&mut row);
                rest.copy_from_slice(&row[..rest.len()]);
            }
            earlier_strips = plus(earlier_strips, earlier_rows);
        }
        offsets[0] = earlier_strips;
    }
}

/// Replaces each tile's total with the sums of the earlier tiles in its group, and of the earlier groups.
#[inline(always)]
pub fn offsets<S: Summable>(first_tile: usize, offsets: &mut [[S; 2]], next: &mut [S; 2]) {
    for (done, own) in (first_tile + 1..).zip(offsets) {
        let [tiles, groups] = [plus(next[0], own[0]), next[1]];
        *own = *next;
        *next = if done.is_multiple_of(GROUP) {
            [S::zeroed(), plus(groups, tiles)]
        } else {
            [tiles, groups]
        };
    }
}

/// Adds its tile's offsets to each output.
#[inline(always)]
pub fn shift<K: Scan>(output: &mut [Sum<K>], offsets: &[[Sum<K>; 2]]) {
    for (tile, &[tiles, groups]) in output.chunks_mut(tile_len::<K>()).zip(offsets) {
        for sum in tile {
            *sum = plus(groups, plus(tiles, *sum)).canonical();
        }
    }
}
