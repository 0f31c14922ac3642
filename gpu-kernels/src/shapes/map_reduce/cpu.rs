//! The CPU form: each stage is a loop over a tile, which the compiler vectorises.

use super::{Extent, MapReduce, SPAN, Sinks, TILE};
use crate::kernel::Args;
use crate::shapes::lanes::{LANES, fill, mask, ones};
use core::ops::Range;
use core::sync::atomic::Ordering::Relaxed;
use std::vec;

/// Reduces some rows over one span of columns and one batch of groups.
///
/// Inline it into a function compiled for the CPU's instruction set.
#[inline(always)]
pub fn on_cpu<K: MapReduce>(
    args: &Args<K>,
    extent: Extent,
    sinks: &Sinks,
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

    let mut counts = vec![0u32; groups.len() * bins];
    let mut list = vec![];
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
                        list.push(extent.index(first + lane as u32, group as u32, row));
                    }
                }
            }
        }

        if !list.is_empty() {
            let at = sinks.listed.fetch_add(list.len() as u64, Relaxed) as usize;
            for (slot, index) in sinks.list.iter().skip(at).zip(list.drain(..)) {
                slot.store(index, Relaxed);
            }
        }
    }

    for (total, count) in sinks.counts[groups.start as usize * bins..].iter().zip(counts) {
        if count != 0 {
            total.fetch_add(count.into(), Relaxed);
        }
    }
}
