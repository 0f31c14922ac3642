//! Launches of the scan shape.

use super::Job;
use super::filter::ROUND_BYTES;
use crate::cpu::Cpu;
use crate::{Result, require};
use samebits_kernels::kernel::RawSlice;
use samebits_kernels::shapes::scan::{OFFSETS, Part, Plan, RawShape, SHIFT, WITHIN_TILES};
use samebits_kernels::shapes::tiles::{self, TILES_TAKEN};
use std::ops::Range;

/// The largest sum, in bytes. A GPU's block must have shared memory for a few.
const MOST_SUM_BYTES: usize = 2048;

impl Job<'_> {
    /// # Safety
    ///
    /// The kernel must be of the scan shape, with this plan.
    pub unsafe fn scan(&self, plan: Plan) -> Result<()> {
        let Plan { tile_len, sum_bytes } = plan;
        require!(
            (1..=MOST_SUM_BYTES).contains(&sum_bytes),
            "a running sum has from 1 to {MOST_SUM_BYTES} bytes"
        );
        if let Some(cpu) = self.cpu() {
            return self.scan_on_cpu(cpu, plan);
        }
        let words = tiles::ledger_words(self.len().div_ceil(tile_len), sum_bytes);
        let mut ledger = self.device.scratch(words, words)?;
        self.in_parts(0..self.len(), [tile_len, 1 << 31], |items| {
            if items.first > 0 {
                ledger.clear(TILES_TAKEN + 1)?;
            }
            let work = self.blocks_for_tiles((items.len as usize).div_ceil(tile_len), sum_bytes)?;
            // SAFETY: `in_parts` gives whole tiles in order, with aligned arrays on this card. The ledger and
            // the blocks are as the shape asks.
            unsafe { self.launch(RawShape { items, ledger: ledger.raw }, work) }
        })
    }

    /// Goes through the items in rounds, so that the last phase finds them still in the caches.
    fn scan_on_cpu(&self, cpu: &Cpu, Plan { tile_len, sum_bytes }: Plan) -> Result<()> {
        let all_tiles = self.len().div_ceil(tile_len);
        let round = (cpu.threads() * ROUND_BYTES / (tile_len * sum_bytes)).min(all_tiles).max(1);
        // The offsets of each tile in a round follow those of the next tile.
        let sums = self.device.scratch((2 * sum_bytes * (1 + round)).div_ceil(8), 0)?;
        let offsets = |first: usize, len: usize| RawSlice {
            address: sums.raw.address + (2 * sum_bytes * first) as u64,
            len: len as u64,
        };
        for start in (0..all_tiles).step_by(round) {
            let tiles = start..all_tiles.min(start + round);
            let call = |phase, tiles: Range<usize>| {
                let items = self.part(tiles.start * tile_len..self.len().min(tiles.end * tile_len));
                let (next, offsets) =
                    (offsets(0, 1), offsets(1 + tiles.start - start, tiles.len()));
                // SAFETY: no other part of this phase has these tiles or their offsets, and only the phase
                // that has a single part uses `next`.
                unsafe { cpu.call(&self.call, Part { items, offsets, next, phase }) }
            };
            for (phase, most) in
                [(WITHIN_TILES, 2), (OFFSETS, round.next_power_of_two()), (SHIFT, 2)]
            {
                let granule = if phase == OFFSETS { most } else { 1 };
                self.share(cpu, tiles.clone(), [granule, most], |parts| {
                    parts.for_each(|part| call(phase, part))
                })?;
            }
        }
        Ok(())
    }
}
