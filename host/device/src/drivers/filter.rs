//! Launches of the filter shape.

use super::Job;
use super::staging::Staging;
use crate::cpu::Cpu;
use crate::{Result, Work, require};
use samebits_kernels::kernel::RawSlice;
use samebits_kernels::shapes::filter::{MOST_ITEMS, RawShape};
use samebits_kernels::shapes::tiles::{self, KEPT, ROW, STRIPS};
use std::ptr;
use std::sync::{Mutex, PoisonError};

/// The bytes that each of the CPU's threads writes in one round, which its cache can hold.
pub(super) const ROUND_BYTES: usize = 512 << 10;

impl Job<'_> {
    /// Returns the number of values that were kept.
    ///
    /// # Safety
    ///
    /// The kernel must be of the filter shape.
    pub unsafe fn filter(&self) -> Result<usize> {
        let room = self.output().array.len as usize;
        let kept = self
            .cpu()
            .map_or_else(|| self.filter_on_gpu(room), |cpu| self.filter_on_cpu(cpu, room))?;
        require!(
            kept <= room,
            "`{}` keeps {kept} values, but the output has room for {room}",
            self.call.code.name()
        );
        Ok(kept)
    }

    /// The blocks for a launch over [`tiles`], each of which takes tiles until none is left.
    pub(super) fn blocks_for_tiles(&self, tiles: usize, total_bytes: usize) -> Result<Work> {
        // No multiprocessor holds more than eight such blocks.
        let blocks = tiles.min(8 * self.device.card()?.multiprocessors as usize) as u32;
        Ok(Work::Blocks {
            blocks,
            warps: STRIPS as u32,
            shared_bytes: tiles::shared_bytes(total_bytes) as u32,
        })
    }

    fn filter_on_gpu(&self, room: usize) -> Result<usize> {
        let (mut staging, mut kept) = (Staging::new(self.device, self.output()), 0);
        self.in_parts(0..self.len(), [32, MOST_ITEMS], |items| {
            let tiles = (items.len as usize).div_ceil(STRIPS * ROW);
            let words = tiles::ledger_words(tiles, 4);
            let (ledger, mut count) = (self.device.scratch(words, words)?, [0]);
            let next = |len: u64| room.min(kept)..room.min(kept + len as usize);
            // SAFETY: `in_parts` gives aligned arrays on this card. A job has sole use of its live output,
            // and the ledger and the blocks are as the shape asks.
            unsafe {
                let shape =
                    RawShape { items, output: staging.stage(next(items.len))?, ledger: ledger.raw };
                self.launch(shape, self.blocks_for_tiles(tiles, 4)?)?;
                ledger.read(KEPT, &mut count)?;
                staging.collect(next(count[0]))?;
            }
            kept += count[0] as usize;
            Ok(())
        })?;
        Ok(kept)
    }

    /// Goes through the items in rounds. In each, the threads first filter parts into a buffer, each where
    /// its items would be, and then move them to their places in the output.
    fn filter_on_cpu(&self, cpu: &Cpu, room: usize) -> Result<usize> {
        let (output, size) = (self.output().array, self.output().element_bytes);
        let round = (cpu.threads() * ROUND_BYTES / size.max(1)).min(self.len()).max(1);
        let (buffer, mut kept) = (self.device.scratch((round * size).div_ceil(8), 0)?, 0);
        for start in (0..self.len()).step_by(round) {
            let (parts, buffer) = (Mutex::new(Vec::new()), buffer.raw.address);
            let items = start..self.len().min(start + round);
            self.share(cpu, items.clone(), [1, 1 << 12], |ranges| {
                let filtered = ranges.map(|range| {
                    let (address, mut count) =
                        (buffer + ((range.start - start) * size) as u64, [0u64]);
                    let (output, ledger) = (
                        RawSlice { address, len: range.len() as u64 },
                        RawSlice::of_mut(&mut count),
                    );
                    // SAFETY: the kernel only reads its items, and no other part has this piece of the buffer.
                    unsafe {
                        cpu.call(
                            &self.call,
                            RawShape { items: self.part(range.clone()), output, ledger },
                        )
                    };
                    Piece { first_item: range.start, count: count[0] as usize, place: 0 }
                });
                let filtered: Vec<_> = filtered.collect();
                parts.lock().unwrap_or_else(PoisonError::into_inner).extend(filtered);
            })?;
            let mut pieces = parts.into_inner().unwrap_or_else(PoisonError::into_inner);
            pieces.sort_unstable_by_key(|piece| piece.first_item);
            for piece in &mut pieces {
                (piece.place, kept) = (kept.min(room), kept + piece.count);
            }
            let together = if items.len() * size < ROUND_BYTES { pieces.len() } else { 4 };
            cpu.one_by_one(
                self.call.code.name(),
                pieces.len().div_ceil(together.max(1)),
                &|chunk| {
                    for piece in pieces.iter().skip(chunk as usize * together).take(together) {
                        let from = ptr::with_exposed_provenance::<u8>(
                            buffer as usize + (piece.first_item - start) * size,
                        );
                        let to = ptr::with_exposed_provenance_mut(
                            output.address as usize + piece.place * size,
                        );
                        // SAFETY: the piece is in the buffer, and is cut to fit in the output, of which a
                        // job has sole use. No two pieces have a place in common.
                        unsafe {
                            ptr::copy_nonoverlapping(
                                from,
                                to,
                                piece.count.min(room - piece.place) * size,
                            )
                        }
                    }
                },
            )?;
        }
        Ok(kept)
    }
}

/// The values that one part of a round kept.
struct Piece {
    first_item: usize,
    count: usize,
    /// The index in the output of the first.
    place: usize,
}
