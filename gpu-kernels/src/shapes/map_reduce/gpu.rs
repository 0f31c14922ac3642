//! The GPU form: a warp bounds a span with a tile in each lane, then visits the admitted tiles
//! with a column in each lane. Neighbouring columns are mostly kept together, so lanes stay busy.

use super::{Extent, MapReduce, NO_KEY, RawShape, SPAN, Sinks, TILE, Tally};
use crate::device::{WARP, add_to, ballot, lane, lower_to, shuffle, warp};
use crate::kernel::{Args, RawLaunch, settle};
use core::sync::atomic::Ordering::Relaxed;

const _: () = assert!(TILE == WARP && SPAN == WARP * TILE);

const NOT_KEPT: Tally = Tally { bin: u32::MAX, key: NO_KEY, listed: false };

/// The body of a PTX entry.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, blocks must be whole warps, and
/// the tasks must end at or before rows × spans × batches.
#[inline(always)]
pub unsafe fn on_gpu<K: MapReduce>(launch: &RawLaunch<RawShape, K::Params>) {
    let extent = launch.shape.extent;
    // SAFETY: the caller's promise.
    let (args, sinks) = unsafe { (launch.args::<K>(), launch.shape.sinks()) };
    let (spans, batches) = (extent.spans(), extent.batches());
    let ((own, warps), [first, end]) = (warp(), launch.shape.tasks);
    let mut task = first.saturating_add(own);
    while task < end {
        let (span, rest) = (task % spans, task / spans);
        // SAFETY: `task` is the same in every lane.
        unsafe { reduce_span::<K>(&args, extent, &sinks, rest / batches, span, rest % batches) };
        task = task.saturating_add(warps);
    }
}

/// # Safety
///
/// The whole warp must call this with the same arguments.
#[inline(always)]
unsafe fn reduce_span<K: MapReduce>(
    args: &Args<K>,
    extent: Extent,
    sinks: &Sinks,
    row: u32,
    span: u32,
    batch: u32,
) {
    let groups = extent.batch(batch);
    let last = extent.columns - 1;
    let first = span * SPAN + lane() * TILE;
    let mut admitted = 0u128;
    if first <= last {
        let bound = settle!(K::bound(args, row as usize, first, last.min(first + TILE - 1)));
        for group in groups.clone().rev() {
            admitted = admitted << 1 | u128::from(K::admits(args, bound, group as usize));
        }
    }

    // SAFETY: each branch around a warp operation tests a value that is the same in every lane.
    // The sinks are the host's allocations, which are global.
    unsafe {
        let mut tiles = ballot(admitted != 0);
        while tiles != 0 {
            let tile = tiles.trailing_zeros();
            tiles &= tiles - 1;
            let column = span * SPAN + tile * TILE + lane();
            let item = settle!(K::item(args, row as usize, column.min(last)));
            for word in 0..groups.len().div_ceil(32) as u32 {
                let mut members = shuffle((admitted >> (32 * word)) as u32, tile);
                while members != 0 {
                    let group = groups.start + 32 * word + members.trailing_zeros();
                    members &= members - 1;
                    let mut tally = NOT_KEPT;
                    let kept = (column <= last) & K::keeps(args, item, group as usize);
                    if kept {
                        tally = K::tally(args, settle!(K::value(args, item, group as usize)));
                        assert!(tally.bin < extent.bins);
                        let cell = group as usize * extent.columns as usize + column as usize;
                        lower_to(&sinks.least[cell], tally.key);
                    }
                    count(sinks, group as usize * extent.bins as usize, tally.bin);
                    append(sinks, tally.listed, extent.index(column, group, row));
                }
            }
        }
    }
}

/// Counts each lane's bin, with one atomic for each run of lanes that share it.
///
/// # Safety
///
/// The whole warp must call this together.
#[inline(always)]
unsafe fn count(sinks: &Sinks, offset: usize, bin: u32) {
    // SAFETY: the caller's promise.
    let starts = unsafe { ballot(shuffle(bin, lane().wrapping_sub(1)) != bin) | 1 } >> lane();
    if starts & 1 != 0 && bin != NOT_KEPT.bin {
        let run = (starts >> 1 | 1 << (WARP - 1 - lane())).trailing_zeros() + 1;
        // SAFETY: the sinks are the host's allocations, which are global.
        unsafe { add_to(&sinks.counts[offset + bin as usize], run.into()) };
    }
}

/// Lists the `index` of each lane that is `listed`, with one atomic for the warp.
///
/// # Safety
///
/// The whole warp must call this together.
#[inline(always)]
unsafe fn append(sinks: &Sinks, listed: bool, index: u64) {
    // SAFETY: the caller's promise.
    let lanes = unsafe { ballot(listed) };
    if lanes == 0 {
        return;
    }
    let at =
        if lane() == 0 { sinks.listed.fetch_add(lanes.count_ones().into(), Relaxed) } else { 0 };
    // SAFETY: as above; `lanes` is the same in every lane.
    let (low, high) = unsafe { (shuffle(at as u32, 0), shuffle((at >> 32) as u32, 0)) };
    let before = (lanes & ((1 << lane()) - 1)).count_ones();
    let at = (u64::from(high) << 32 | u64::from(low)) + u64::from(before);
    if let (true, Some(slot)) = (listed, sinks.list.get(at as usize)) {
        slot.store(index, Relaxed);
    }
}
