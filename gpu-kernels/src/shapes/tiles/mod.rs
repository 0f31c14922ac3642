//! The tiles in which a [filter](super::filter) and a [running sum](super::scan) go through their items.
//!
//! A *row* is 32 consecutive items, a *strip* is a few rows, a *tile* is [`STRIPS`] strips, and a *group* is
//! [`GROUP`] tiles. On a GPU a warp takes a strip and a block takes a tile. Each block publishes its tile's
//! total in a *ledger*, and reads those that it needs of earlier tiles. So one pass over the items is
//! enough, and the totals are always added in the same order.

#[cfg(target_arch = "nvptx64")]
pub(super) mod column;
#[cfg(target_arch = "nvptx64")]
pub(super) mod ledger;

/// The number of items in a row.
pub const ROW: usize = 32;
/// The most rows in a strip.
pub const MOST_ROWS: usize = 16;
/// The number of strips in a tile, which is the number of warps in a block.
pub const STRIPS: usize = 8;
/// The number of tiles in a group.
pub const GROUP: usize = 32;

/// The rows in a strip whose values each have that size. A thread keeps about 128 bytes in its registers.
pub const fn rows(value_bytes: usize) -> usize {
    match 128usize.checked_div(value_bytes) {
        None | Some(MOST_ROWS..) => MOST_ROWS,
        Some(0) => 1,
        Some(count) => count,
    }
}

/// The word of a GPU's ledger that counts the tiles which blocks have taken in this launch.
pub const TILES_TAKEN: usize = 0;
/// The word of the ledger in which a filter leaves its count.
pub const KEPT: usize = 1;
/// The word of the ledger at which the published totals start.
const TOTALS: usize = 16;
/// The totals for one group: those of its tiles, and then the sum of all the groups before it.
const GROUP_TOTALS: usize = GROUP + 1;

/// The `u64`s in the ledger of that many tiles, which must start as zeros. Each holds four bytes of a
/// total, and a flag that says that they have been published.
pub const fn ledger_words(tiles: usize, total_bytes: usize) -> usize {
    TOTALS + tiles.div_ceil(GROUP) * GROUP_TOTALS * (total_bytes / 4)
}

/// The shared memory that a block needs: its tile's number, and two totals for each warp.
pub const fn shared_bytes(total_bytes: usize) -> usize {
    16 + 2 * STRIPS * total_bytes
}

/// Calls `f` on each level of a binary tree over a row, from the leaves up. The calls are unrolled.
#[inline(always)]
pub(super) fn each_level(f: impl FnMut(usize)) {
    const LEVELS: usize = ROW.ilog2() as usize;
    super::unrolled_within::<LEVELS>(LEVELS, f)
}
