//! The GPU form: a warp takes a span. It culls with a row in each lane, then with a tile in each
//! lane, and visits the admitted tiles with a column in each lane.

use super::{Column, Extent, RawShape, SPAN, Strongest, TILE};
use crate::device::{WARP, atomic_add, atomic_min, ballot, lane, warp};
use crate::kernel::{Args, RawLaunch, settle};
use core::cell::Cell;
use core::sync::atomic::AtomicU64;

const _: () = assert!(TILE == WARP && SPAN == WARP * TILE);

/// The body of a strongest-terms kernel's PTX entry. Each warp takes spans in a grid-stride loop.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, none of which overlaps the scratch memory.
/// The spans must be within the extent, and blocks must be whole warps.
#[inline(always)]
pub unsafe fn on_gpu<K: Strongest>(launch: &RawLaunch<RawShape, K::Params>) {
    let RawShape { extent, spans: [first, end], words, counts, least } = launch.shape;
    // SAFETY: the caller passes live arrays of these types. Each scratch entry is used by one thread
    // only: the lane of its column, in the warp of its span.
    let (args, scratch, counts, least) = unsafe {
        let scratch = words.get::<Cell<u64>>();
        (launch.args::<K>(), scratch, counts.get::<AtomicU64>(), &least.get::<AtomicU64>()[0])
    };
    let (this_warp, warps) = warp();
    let mut span = first.saturating_add(this_warp);
    while span < end {
        let scratch = &scratch[span as usize * extent.words_per_span()..];
        let start = span * SPAN;
        let last = (extent.columns - 1).min(start + SPAN - 1);
        // SAFETY: `span` is the same in every lane, so the whole warp makes the same call.
        unsafe { add_terms::<K>(&args, extent, scratch, start, last) };

        let (mut column, mut least_here) = (start + lane(), u64::MAX);
        while column <= last {
            let (bin, key) = Column::new(scratch, extent, column).finish(&args, column);
            // SAFETY: the histogram was allocated by the host, so it is in global memory.
            unsafe { atomic_add(&counts[bin as usize], 1) };
            least_here = least_here.min(key);
            column += WARP;
        }
        // SAFETY: the minimum was allocated by the host, so it is in global memory.
        unsafe { atomic_min(least, least_here) };
        span = span.saturating_add(warps);
    }
}

/// Adds every row's terms to the columns from `start` to `last`, inclusive.
///
/// # Safety
///
/// The whole warp must call this with the same arguments.
#[inline(always)]
unsafe fn add_terms<K: Strongest>(
    args: &Args<K>,
    extent: Extent,
    scratch: &[Cell<u64>],
    start: u32,
    last: u32,
) {
    let first = start + lane() * TILE;
    for base in (0..extent.rows.div_ceil(WARP)).map(|group| group * WARP) {
        let own_row = base + lane();
        let admitted =
            own_row < extent.rows && settle!(K::admits(args, own_row as usize, start, last));
        // SAFETY: the loop's bounds are the same in every lane, so the whole warp votes.
        let mut rows = unsafe { ballot(admitted) };
        while rows != 0 {
            let row = (base + rows.trailing_zeros()) as usize;
            rows &= rows - 1;
            let admitted =
                first <= last && settle!(K::admits(args, row, first, last.min(first + TILE - 1)));
            // SAFETY: `rows` came from a vote and is the same in every lane, so the whole warp votes.
            let mut tiles = unsafe { ballot(admitted) };
            while tiles != 0 {
                let column = start + tiles.trailing_zeros() * TILE + lane();
                tiles &= tiles - 1;
                let item = settle!(K::item(args, row, column.min(last)));
                if (column <= last) & K::keeps(args, item) {
                    let term = K::term(args, settle!(K::value(args, item)));
                    Column::new(scratch, extent, column).add(term);
                }
            }
        }
    }
}
