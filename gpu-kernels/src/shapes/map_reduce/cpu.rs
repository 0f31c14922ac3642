//! The CPU form: each stage is a loop over a tile, which the compiler vectorises.

use super::{MapReduce, Outputs, Part, RawShape, SPAN, TILE};
use crate::kernel::Args;
use crate::shapes::lanes::{LANES, fill, mask, ones};
use core::sync::atomic::Ordering::Relaxed;

/// Does one part of a launch. It counts in the private histograms `counts`, and adds those to the
/// shared ones at the end.
#[inline(always)]
pub fn reduce<K: MapReduce>(args: &Args<K>, part: Part, outputs: &Outputs, counts: &mut [u32]) {
    let Part { shape: RawShape { extent, .. }, rows: [first_row, end_row], span, batch, .. } = part;
    let groups = extent.batch(batch);
    let bins = extent.bins as usize;
    let (start, last) = (span * SPAN, extent.columns - 1);
    let tiles = ((last - start) / TILE + 1).min(SPAN / TILE) as usize;
    // Columns past the end repeat the last one, which keeps every loop a whole number of vectors.
    let column = |tile: usize, lane: usize| (start + (tile * LANES + lane) as u32).min(last);

    let mut list = ListBuffer { indices: [0; _], len: 0 };
    let mut bounds = [K::Bound::default(); LANES];
    let mut items = [K::Item::default(); LANES];
    let mut values = [K::Value::default(); LANES];
    for row in first_row..end_row {
        let r = row as usize;
        // Bound the tiles, in whole vectors of 8.
        let padded = &mut bounds[..tiles.next_multiple_of(8)];
        fill!(padded, |i| K::bound(args, r, column(i, 0), column(i, LANES - 1)), if i < tiles);

        // For each tile, a bit for each group of the batch that its bound does not cull.
        let mut admitted = [0u128; LANES];
        for group in groups.clone() {
            for tile in ones(mask(&bounds, |bound| K::admits(args, bound, group as usize)).into()) {
                admitted[tile] |= 1 << (group - groups.start);
            }
        }

        for (tile, &admitted) in admitted[..tiles].iter().enumerate() {
            if admitted == 0 {
                continue;
            }
            fill!(items, |i| K::item(args, r, column(tile, i)), if true);
            let first = column(tile, 0);
            // A bit for each lane that is a real column, and not padding.
            let present = u32::MAX >> (TILE - 1 - (column(tile, LANES - 1) - first));
            for member in ones(admitted) {
                let group = groups.start as usize + member;
                let kept = present & mask(&items, |item| K::keeps(args, item, group));
                if kept == 0 {
                    continue;
                }
                fill!(values, |i| K::value(args, items[i], group), if kept >> i & 1 != 0);
                let counts = &mut counts[member * bins..][..bins];
                let least = &outputs.least[group * extent.columns as usize + first as usize..];
                for lane in ones(kept.into()) {
                    let tally = K::tally(args, values[lane]);
                    counts[tally.bin as usize] += 1;
                    if tally.key < least[lane].load(Relaxed) {
                        least[lane].fetch_min(tally.key, Relaxed);
                    }
                    if tally.listed {
                        list.push(outputs, extent.index(first + lane as u32, group as u32, row));
                    }
                }
            }
        }
    }

    list.flush(outputs);
    for (total, &mut count) in outputs.counts[groups.start as usize * bins..].iter().zip(counts) {
        if count != 0 {
            total.fetch_add(count.into(), Relaxed);
        }
    }
}

/// Buffers indices for the shared list, so that one atomic addition reserves room for many.
struct ListBuffer {
    indices: [u64; 256],
    len: usize,
}

impl ListBuffer {
    #[inline(always)]
    fn push(&mut self, outputs: &Outputs, index: u64) {
        self.indices[self.len] = index;
        self.len += 1;
        if self.len == self.indices.len() {
            self.flush(outputs);
        }
    }

    fn flush(&mut self, outputs: &Outputs) {
        let len = core::mem::take(&mut self.len);
        let at = outputs.listed.fetch_add(len as u64, Relaxed) as usize;
        for (slot, &index) in outputs.list.iter().skip(at).zip(&self.indices[..len]) {
            slot.store(index, Relaxed);
        }
    }
}
