//! How a GPU's blocks take tiles, and learn the total of all the items before them.

use super::{GROUP, GROUP_TOTALS, STRIPS, TILES_TAKEN, TOTALS};
use crate::device::{has_panicked, lane, shared_memory};
use crate::device::{sync_block, sync_block_any, sync_warp, warp_in_block};
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use core::slice;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The flag on each published word.
const PUBLISHED: u64 = 1 << 32;
/// The number of groups before its own that a block adds up for itself. They may still be in progress, and to
/// wait for another block to add them up would take twice as long.
const RECENT_GROUPS: usize = STRIPS - 2;

#[inline(always)]
fn is_first_thread() -> bool {
    warp_in_block().0 == 0 && lane() == 0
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
        let shared = shared_memory().cast::<u64>();
        // SAFETY: the barrier puts this write before the reads, and those in `offsets` put the reads
        // before the next write.
        unsafe {
            if is_first_thread() {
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

    /// Takes the total of this warp's strip, and returns three sums: of the earlier strips in its tile, the
    /// earlier tiles in its group, and the earlier groups. `over_lanes` adds up a value from each lane of
    /// a warp.
    ///
    /// # Safety
    ///
    /// The whole block must call this together, once after each [`next_tile`](Self::next_tile).
    #[inline(always)]
    pub unsafe fn offsets<V: Pod>(
        &self,
        tile: usize,
        strip_total: V,
        plus: impl Fn(V, V) -> V,
        over_lanes: impl Fn(V) -> V,
    ) -> [V; 3] {
        let (warp, group, in_group) = (warp_in_block().0 as usize, tile / GROUP, tile % GROUP);
        // SAFETY: shared memory has room for two totals for each warp, after the tile's number. Each is written
        // by one thread, and read only after the next barrier. The warp's number is the same in all its lanes.
        unsafe {
            let [strips, sums] =
                [0, STRIPS].map(|first| shared_memory().add(16).cast::<V>().add(first));
            if lane() == 0 {
                strips.add(warp).write(strip_total);
            }
            sync_block();
            let (mut earlier_strips, mut tile_total) = (V::zeroed(), V::zeroed());
            for strip in 0..STRIPS {
                earlier_strips = if strip == warp { tile_total } else { earlier_strips };
                tile_total = plus(tile_total, strips.add(strip).read());
            }
            if is_first_thread() {
                self.publish(group * GROUP_TOTALS + in_group, tile_total);
            }

            // The first warp reads the sum of the older groups. Each of the next adds up a recent group, and
            // the last adds up the start of this one. There are no groups before the first.
            let own_group = (group + warp.max(1) - 1).checked_sub(RECENT_GROUPS);
            let (first, count) = match own_group {
                None => (0, 0),
                Some(own) if warp == 0 => (own * GROUP_TOTALS + GROUP, own.min(1)),
                Some(own) => (own * GROUP_TOTALS, if own == group { in_group } else { GROUP }),
            };
            let own = if (lane() as usize) < count {
                self.wait_for(first + lane() as usize)
            } else {
                V::zeroed()
            };
            // Shuffles are far slower unless the lanes have rejoined.
            sync_warp();
            let sum = over_lanes(own);
            if lane() == 0 {
                sums.add(warp).write(sum);
            }
            sync_block();
            let earlier_groups =
                (1..STRIPS - 1).fold(sums.read(), |total, warp| plus(total, sums.add(warp).read()));
            if is_first_thread() && in_group == 0 {
                self.publish(group * GROUP_TOTALS + GROUP, earlier_groups);
            }
            sync_warp();
            [earlier_strips, sums.add(STRIPS - 1).read(), earlier_groups]
        }
    }
}
