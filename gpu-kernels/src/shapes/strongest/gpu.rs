//! The GPU form: a warp takes a span. It culls with a row in each lane, then with a tile in each
//! lane, and visits the admitted tiles with a column in each lane.

use super::{Column, Extent, RawShape, SPAN, Strongest, TILE};
use crate::device::{WARP, add_to, ballot, lane, lower_to, warp};
use crate::kernel::{Args, RawLaunch, settle};
use core::cell::Cell;
use core::sync::atomic::AtomicU64;

const _: () = assert!(TILE == WARP && SPAN == WARP * TILE);

/// The body of a PTX entry.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, of which no other overlaps the words. The
/// spans must be the extent's, and blocks must be whole warps.
#[inline(always)]
pub unsafe fn on_gpu<K: Strongest>(launch: &RawLaunch<RawShape, K::Params>) {
    let RawShape { extent, spans: [first, end], words, counts, least } = launch.shape;
    // SAFETY: the caller's promise. Each word is used by one thread alone: the lane of its column,
    // in the warp of its span.
    let (args, words, counts, least) = unsafe {
        let words = words.get::<Cell<u64>>();
        (launch.args::<K>(), words, counts.get::<AtomicU64>(), &least.get::<AtomicU64>()[0])
    };
    let (own, warps) = warp();
    let mut span = first.saturating_add(own);
    while span < end {
        let words = &words[span as usize * extent.words_per_span()..];
        let start = span * SPAN;
        let last = (extent.columns - 1).min(start + SPAN - 1);
        // SAFETY: `span` is the same in every lane.
        unsafe { add_terms::<K>(&args, extent, words, start, last) };

        let (mut column, mut least_here) = (start + lane(), u64::MAX);
        while column <= last {
            let (bin, key) = Column::new(words, extent, column).close(&args, column);
            // SAFETY: the sinks are the host's allocations, which are global.
            unsafe { add_to(&counts[bin as usize], 1) };
            least_here = least_here.min(key);
            column += WARP;
        }
        // SAFETY: as above.
        unsafe { lower_to(least, least_here) };
        span = span.saturating_add(warps);
    }
}

/// # Safety
///
/// The whole warp must call this with the same arguments.
#[inline(always)]
unsafe fn add_terms<K: Strongest>(
    args: &Args<K>,
    extent: Extent,
    words: &[Cell<u64>],
    start: u32,
    last: u32,
) {
    let first = start + lane() * TILE;
    for base in (0..extent.rows.div_ceil(WARP)).map(|group| group * WARP) {
        let mine = base + lane();
        let near = mine < extent.rows && settle!(K::admits(args, mine as usize, start, last));
        // SAFETY: the loops around this and the next vote run alike in every lane.
        let mut rows = unsafe { ballot(near) };
        while rows != 0 {
            let row = (base + rows.trailing_zeros()) as usize;
            rows &= rows - 1;
            let near =
                first <= last && settle!(K::admits(args, row, first, last.min(first + TILE - 1)));
            // SAFETY: as above.
            let mut tiles = unsafe { ballot(near) };
            while tiles != 0 {
                let column = start + tiles.trailing_zeros() * TILE + lane();
                tiles &= tiles - 1;
                let item = settle!(K::item(args, row, column.min(last)));
                if (column <= last) & K::keeps(args, item) {
                    let term = K::term(args, settle!(K::value(args, item)));
                    Column::new(words, extent, column).add(term);
                }
            }
        }
    }
}
