//! The CPU form: each stage is a loop over a tile, which the compiler vectorises.

use super::{Extent, MapReduce, SPAN, Sinks, TILE};
use crate::kernel::Args;
use crate::shapes::lanes::{LANES, fill, mask, ones};
use core::ops::Range;
use core::sync::atomic::Ordering::Relaxed;

/// Reduces some rows over one span of columns and one batch of groups, counting in `counts` first.
#[inline(always)]
pub fn reduce<K: MapReduce>(
    args: &Args<K>,
    extent: Extent,
    sinks: &Sinks,
    counts: &mut [u32],
    rows: Range<u32>,
    span: u32,
    batch: u32,
) {
    let groups = extent.batch(batch);
    let bins = extent.bins as usize;
    let (start, last) = (span * SPAN, extent.columns - 1);
    let tiles = ((last - start) / TILE + 1).min(SPAN / TILE) as usize;
    // Columns past the end repeat the last one, which keeps every loop a whole number of vectors.
    let column = |tile: usize, lane: usize| (start + (tile * LANES + lane) as u32).min(last);

    let mut list = List { indices: [0; _], len: 0 };
    let mut bounds = [K::Bound::default(); LANES];
    let mut items = [K::Item::default(); LANES];
    let mut values = [K::Value::default(); LANES];
    for row in rows {
        let r = row as usize;
        let padded = &mut bounds[..tiles.next_multiple_of(8)];
        fill!(padded, |i| K::bound(args, r, column(i, 0), column(i, LANES - 1)), if i < tiles);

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
            let present = u32::MAX >> (TILE - 1 - (column(tile, LANES - 1) - first));
            for member in ones(admitted) {
                let group = groups.start as usize + member;
                let kept = present & mask(&items, |item| K::keeps(args, item, group));
                if kept == 0 {
                    continue;
                }
                fill!(values, |i| K::value(args, items[i], group), if kept >> i & 1 != 0);
                let counts = &mut counts[member * bins..][..bins];
                let least = &sinks.least[group * extent.columns as usize + first as usize..];
                for lane in ones(kept.into()) {
                    let tally = K::tally(args, values[lane]);
                    counts[tally.bin as usize] += 1;
                    if tally.key < least[lane].load(Relaxed) {
                        least[lane].fetch_min(tally.key, Relaxed);
                    }
                    if tally.listed {
                        list.push(sinks, extent.index(first + lane as u32, group as u32, row));
                    }
                }
            }
        }
    }

    list.flush(sinks);
    for (total, &mut count) in sinks.counts[groups.start as usize * bins..].iter().zip(counts) {
        if count != 0 {
            total.fetch_add(count.into(), Relaxed);
        }
    }
}

/// Indices on their way to the shared list, which spares each an atomic of its own.
struct List {
    indices: [u64; 256],
    len: usize,
}

impl List {
    #[inline(always)]
    fn push(&mut self, sinks: &Sinks, index: u64) {
        self.indices[self.len] = index;
        self.len += 1;
        if self.len == self.indices.len() {
            self.flush(sinks);
        }
    }

    fn flush(&mut self, sinks: &Sinks) {
        let len = core::mem::take(&mut self.len);
        let at = sinks.listed.fetch_add(len as u64, Relaxed) as usize;
        for (slot, &index) in sinks.list.iter().skip(at).zip(&self.indices[..len]) {
            slot.store(index, Relaxed);
        }
    }
}
