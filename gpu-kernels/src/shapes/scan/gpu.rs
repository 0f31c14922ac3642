//! The scan shape on the GPU: a warp sums each row by shuffles, and the [tiles] give it its offsets.

use super::{RawShape, Scan, Sum, output_slot, plus, rows, tile_len, widened};
use crate::device::{WARP, lane, optimisation_barrier, shuffle_value};
use crate::items::{Destination, Source};
use crate::kernel::RawLaunch;
use crate::reduce::Summable;
use crate::shapes::tiles::column::{Column, each_row};
use crate::shapes::tiles::each_level;
use crate::shapes::tiles::ledger::Ledger;

/// The body of a PTX entry.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, of which no other overlaps the output or the ledger.
/// Blocks must have a warp for each strip of a tile, and the tiles' shared memory for a sum.
#[inline(always)]
pub unsafe fn on_gpu<K: Scan>(launch: &RawLaunch<RawShape, K::Params>) {
    let (RawShape { items, ledger }, rows) = (&launch.shape, rows::<K>());
    let (len, first_tile) = (items.len as usize, items.first as usize / tile_len::<K>());
    // SAFETY: the caller promises live arrays. The tile is the same throughout the block, so all its
    // threads come to each shuffle and barrier. Each index that is stored to is one thread's, and under `len`.
    unsafe {
        let (args, ledger) = (launch.args::<K>(), Ledger(ledger.get()));
        while let Some(tile) = ledger.next_tile(len.div_ceil(tile_len::<K>())) {
            let column = Column::new(tile, rows, len);
            let mut sums = column.values(
                &args,
                items,
                #[inline(always)]
                |_, value| widened(value),
            );
            let mut earlier_rows = Sum::<K>::blank();
            each_row(
                rows,
                #[inline(always)]
                |row| {
                    // This is the tree of the CPU's `sum_row`.
                    let mut sum = sums[row];
                    each_level(
                        #[inline(always)]
                        |level| {
                            let total = shuffle_value(
                                sum,
                                (lane() >> level << level).wrapping_sub(1) % WARP,
                            );
                            sum = if lane() >> level & 1 == 1 { plus(total, sum) } else { sum };
                        },
                    );
                    // Left until the store, this would keep its operands in registers.
                    sums[row] = optimisation_barrier(plus(earlier_rows, sum));
                    earlier_rows = plus(earlier_rows, shuffle_value(sum, WARP - 1));
                },
            );
            let [strips, tiles, groups] =
                ledger.offsets(first_tile + tile, earlier_rows, plus, |total| sum_in_order(total));
            each_row(
                rows,
                #[inline(always)]
                |row| {
                    if let Some(index) = column.index(row) {
                        let sum = plus(groups, plus(tiles, plus(strips, sums[row])));
                        sum.store::<true>(items, output_slot::<K>(), index);
                    }
                },
            );
        }
    }
}

/// Adds up a value from each lane, from the first to the last.
///
/// # Safety
///
/// The whole warp must call this together.
#[inline(always)]
unsafe fn sum_in_order<S: Summable>(own: S) -> S {
    // SAFETY: the caller promises the whole warp, and each lane takes as many turns.
    (0..WARP).fold(S::zeroed(), |sum, from| plus(sum, unsafe { shuffle_value(own, from) }))
}
