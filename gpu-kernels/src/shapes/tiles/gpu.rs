//! How a GPU's blocks take tiles, and learn the total of all the items before them.

use super::{FAN, MOST_ROWS, ROW, SPAN_TOTALS, STRIPS, TILES_TAKEN, TOTALS};
use crate::device::{
    has_panicked, instructions, lane, limit_registers, prefetch, shared_memory, shuffle_value,
};
use crate::device::{sync_block, sync_block_any, warp_in_block};
use crate::items::{And, Items, Source};
use crate::kernel::{Args, Function};
use crate::shapes::unrolled_within;
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use core::slice;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// An entry of more instructions than this is limited by arithmetic, and gains nothing by unrolling.
const MOST_UNROLLED_INSTRUCTIONS: u32 = 1000;
/// How many tiles ahead the inputs are prefetched. That is up to 8 MB, a part of the L2 cache.
const TILES_AHEAD: usize = 256;
/// The bytes in a line of that cache.
const LINE_BYTES: usize = 128;
/// The flag on each published word.
const PUBLISHED: u64 = 1 << 32;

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
        Self { rows, first, rest: len.saturating_sub(first).min(rows * ROW) as u32 }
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
                for offset in
                    (lane() as usize * LINE_BYTES..strip * bytes).step_by(ROW * LINE_BYTES)
                {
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
        // SAFETY: the caller promises live inputs, and a column's indices are under their length.
        let load =
            |row: usize| self.index(row).map(|index| unsafe { arrays.item::<_, _, true>(index) });
        // If the items fit in registers, all are loaded before any is used.
        let is_preloaded = is_short() && self.rows <= super::rows(K::Left::BYTES + K::Right::BYTES);
        let mut items = [(K::Left::blank(), K::Right::blank()); MOST_ROWS];
        unrolled_within::<MOST_ROWS>(
            if is_preloaded { self.rows } else { 0 },
            #[inline(always)]
            |row| items[row] = load(row).unwrap_or(items[row]),
        );
        if is_preloaded && self.rows > 1 {
            self.prefetch::<K>(arrays);
        }
        let mut values = [T::zeroed(); MOST_ROWS];
        each_row(
            self.rows,
            #[inline(always)]
            |row| {
                let item =
                    if is_preloaded { self.index(row).map(|_| items[row]) } else { load(row) };
                if let Some((left, right)) = item {
                    values[row] = convert(row, K::value(args, left, right));
                }
            },
        );
        values
    }
}

/// The totals that blocks publish for one another, in global memory.
pub struct Ledger<'a>(pub &'a [AtomicU64]);

impl Ledger<'_> {
    /// Gives the block the next tile, unless all have been taken or a thread has panicked. Tiles are taken
    /// in order, so any that a block waits for is in the hands of one that is running.
    ///
    /// # Safety
    ///
    /// The whole block must call this together, and have [`shared_bytes`](super::shared_bytes).
    #[inline(always)]
    pub unsafe fn next_tile(&self, tiles: usize) -> Option<usize> {
        if is_short() {
            // Four blocks then fit on a multiprocessor, and some load while the others wait.
            limit_registers::<64>();
        }
        let (shared, is_first) =
            (shared_memory().cast::<u64>(), warp_in_block().0 == 0 && lane() == 0);
        // SAFETY: the barrier puts this write before the reads, and those in `offsets` put the reads
        // before the next write.
        unsafe {
            if is_first {
                shared.write(self.0[TILES_TAKEN].fetch_add(1, Relaxed));
            }
            let is_lost = sync_block_any(has_panicked());
            Some(shared.read() as usize).filter(|&tile| tile < tiles && !is_lost)
        }
    }

    #[inline(always)]
    fn words<V>(&self, total: usize) -> &[AtomicU64] {
        &self.0[TOTALS + total * (size_of::<V>() / 4)..][..size_of::<V>() / 4]
    }

    /// Each word carries its own flag, so no fence is needed.
    #[inline(always)]
    fn publish<V: Pod>(&self, total: usize, value: V) {
        for (word, &part) in
            self.words::<V>(total).iter().zip(cast_slice::<V, u32>(slice::from_ref(&value)))
        {
            word.store(PUBLISHED | u64::from(part), Relaxed);
        }
    }

    /// Waits for a total to be published. It gives up if a thread has panicked.
    #[inline(always)]
    fn wait_for<V: Pod>(&self, total: usize) -> V {
        let (mut value, mut tries) = (V::zeroed(), 0u32);
        loop {
            let mut flags = PUBLISHED;
            let parts = cast_slice_mut::<V, u32>(slice::from_mut(&mut value));
            for (word, part) in self.words::<V>(total).iter().zip(parts) {
                let word = word.load(Relaxed);
                (*part, flags) = (word as u32, flags & word);
            }
            tries = tries.wrapping_add(1);
            if flags != 0 || (tries.is_multiple_of(64) && has_panicked()) {
                return value;
            }
        }
    }

    /// Adds up `count` consecutive totals, of at most 32, in order.
    ///
    /// # Safety
    ///
    /// The whole warp must call this together.
    #[inline(always)]
    unsafe fn sum<V: Pod>(&self, first: usize, count: usize, plus: impl Fn(V, V) -> V) -> V {
        let lane = lane() as usize;
        let own = if lane < count { self.wait_for(first + lane) } else { V::zeroed() };
        let mut sum = V::zeroed();
        // Adding the zeros too lets the loop be unrolled, so that the shuffles overlap.
        for from in 0..FAN as u32 {
            // SAFETY: the caller promises the whole warp, and each lane takes as many turns.
            sum = plus(sum, unsafe { shuffle_value(own, from) });
        }
        sum
    }

    /// Takes the total of this warp's strip, and returns four sums: of the earlier strips in its tile, the
    /// earlier tiles in its group, the earlier groups in its span, and the earlier spans.
    ///
    /// # Safety
    ///
    /// The whole block must call this together, once after each [`next_tile`](Self::next_tile).
    #[inline(always)]
    pub unsafe fn offsets<V: Pod>(
        &self,
        tile: usize,
        strip_total: V,
        plus: impl Fn(V, V) -> V + Copy,
    ) -> [V; 4] {
        let (warp, is_first) = (warp_in_block().0 as usize, lane() == 0);
        let (in_group, group) = (tile % FAN, tile / FAN % FAN);
        let span = tile / (FAN * FAN) * SPAN_TOTALS;
        let (first_tile, first_group) = (span + group * FAN, span + FAN * FAN);
        // SAFETY: shared memory has room for these totals, after the tile's number. Each is written by one
        // thread, and read only after the next barrier. The warp's number is the same in all its lanes.
        unsafe {
            let shared = shared_memory().add(16).cast::<V>();
            if is_first {
                shared.add(warp).write(strip_total);
            }
            sync_block();
            let (mut strips, mut tile_total) = (V::zeroed(), V::zeroed());
            for strip in 0..STRIPS {
                strips = if strip == warp { tile_total } else { strips };
                tile_total = plus(tile_total, shared.add(strip).read());
            }
            // A warp for each level waits for its totals.
            if warp < 3 {
                if warp == 0 && is_first {
                    self.publish(first_tile + in_group, tile_total);
                }
                let (first, count) = match warp {
                    0 => (first_tile, in_group),
                    1 => (first_group, group),
                    _ => (span.wrapping_sub(1), span.min(1)),
                };
                let sum = self.sum(first, count, plus);
                if is_first {
                    shared.add(STRIPS + warp).write(sum);
                }
                if warp == 0 && is_first && in_group == FAN - 1 {
                    self.publish(first_group + group, plus(sum, tile_total));
                }
            }
            sync_block();
            let [tiles, groups, spans] = shared.add(STRIPS).cast::<[V; 3]>().read();
            if warp == 0 && is_first && in_group == FAN - 1 && group == FAN - 1 {
                self.publish(first_group + FAN, plus(spans, plus(groups, plus(tiles, tile_total))));
            }
            [strips, tiles, groups, spans]
        }
    }
}
