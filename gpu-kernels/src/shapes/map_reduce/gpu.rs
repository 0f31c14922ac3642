//! The GPU form: a warp bounds a span with a tile in each lane, then visits the admitted tiles
//! with a column in each lane. Neighbouring columns are mostly kept together, so lanes stay busy.

use super::{Extent, MapReduce, NO_KEY, Outputs, RawShape, SPAN, TILE, Tally};
use crate::device::{WARP, atomic_add, atomic_min, ballot, lane, shuffle, warp};
use crate::kernel::{Args, RawLaunch, settle};
use core::sync::atomic::Ordering::Relaxed;

const _: () = assert!(TILE == WARP && SPAN == WARP * TILE);

const NOT_KEPT: Tally = Tally { bin: u32::MAX, key: NO_KEY, listed: false };

/// The body of a map-reduce kernel's PTX entry. Each warp takes tasks in a grid-stride loop.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, blocks must be whole warps, and
/// the tasks must end at or before rows × spans × batches.
#[inline(always)]
pub unsafe fn on_gpu<K: MapReduce>(launch: &RawLaunch<RawShape, K::Params>) {
    let extent = launch.shape.extent;
    // SAFETY: the caller passes live arrays of `K`'s types, and the outputs are only used atomically.
    let (args, outputs) = unsafe { (launch.args::<K>(), launch.shape.outputs()) };
    let (spans, batches) = (extent.spans(), extent.batches());
    let ((this_warp, warps), [first, end]) = (warp(), launch.shape.tasks);
    let mut task = first.saturating_add(this_warp);
    while task < end {
        let (span, rest) = (task % spans, task / spans);
        // SAFETY: `task` is the same in every lane, so the whole warp makes the same call.
        unsafe { reduce_span::<K>(&args, extent, &outputs, rest / batches, span, rest % batches) };
        task = task.saturating_add(warps);
    }
}

/// Does one task: one row, over one span of columns and one batch of groups.
///
/// # Safety
///
/// The whole warp must call this with the same arguments.
#[inline(always)]
unsafe fn reduce_span<K: MapReduce>(
    args: &Args<K>,
    extent: Extent,
    outputs: &Outputs,
    row: u32,
    span: u32,
    batch: u32,
) {
    let groups = extent.batch(batch);
    let last = extent.columns - 1;
    let first = span * SPAN + lane() * TILE;
    // For this lane's tile, a bit for each group of the batch that its bound does not cull.
    let mut admitted = 0u128;
    if first <= last {
        let bound = settle!(K::bound(args, row as usize, first, last.min(first + TILE - 1)));
        for group in groups.clone().rev() {
            admitted = admitted << 1 | u128::from(K::admits(args, bound, group as usize));
        }
    }

    // SAFETY: each branch around a warp operation tests a value that is the same in every lane.
    // The outputs were allocated by the host, so they are in global memory.
    unsafe {
        let mut tiles = ballot(admitted != 0);
        while tiles != 0 {
            let tile = tiles.trailing_zeros();
            tiles &= tiles - 1;
            let column = span * SPAN + tile * TILE + lane();
            let item = settle!(K::item(args, row as usize, column.min(last)));
            for chunk in 0..groups.len().div_ceil(32) as u32 {
                let mut members = shuffle((admitted >> (32 * chunk)) as u32, tile);
                while members != 0 {
                    let group = groups.start + 32 * chunk + members.trailing_zeros();
                    members &= members - 1;
                    let mut tally = NOT_KEPT;
                    let kept = (column <= last) & K::keeps(args, item, group as usize);
                    if kept {
                        tally = K::tally(args, settle!(K::value(args, item, group as usize)));
                        assert!(tally.bin < extent.bins);
                        let cell = group as usize * extent.columns as usize + column as usize;
                        atomic_min(&outputs.least[cell], tally.key);
                    }
                    count(outputs, group as usize * extent.bins as usize, tally.bin);
                    append(outputs, tally.listed, extent.index(column, group, row));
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
unsafe fn count(outputs: &Outputs, offset: usize, bin: u32) {
    // Bit 0 is set if this lane starts a run, and the higher bits are those of the later lanes.
    // SAFETY: the whole warp is here, and nothing has branched yet.
    let starts = unsafe { ballot(shuffle(bin, lane().wrapping_sub(1)) != bin) | 1 } >> lane();
    if starts & 1 != 0 && bin != NOT_KEPT.bin {
        let run = (starts >> 1 | 1 << (WARP - 1 - lane())).trailing_zeros() + 1;
        // SAFETY: the histograms were allocated by the host, so they are in global memory.
        unsafe { atomic_add(&outputs.counts[offset + bin as usize], run.into()) };
    }
}

/// Lists the `index` of each lane that is `listed`, with one atomic for the warp.
///
/// # Safety
///
/// The whole warp must call this together.
#[inline(always)]
unsafe fn append(outputs: &Outputs, listed: bool, index: u64) {
    // SAFETY: the whole warp is here, and nothing has branched yet.
    let lanes = unsafe { ballot(listed) };
    if lanes == 0 {
        return;
    }
    let at =
        if lane() == 0 { outputs.listed.fetch_add(lanes.count_ones().into(), Relaxed) } else { 0 };
    // SAFETY: `lanes` is the same in every lane, so either the whole warp returned or none of it.
    let (low, high) = unsafe { (shuffle(at as u32, 0), shuffle((at >> 32) as u32, 0)) };
    let before = (lanes & ((1 << lane()) - 1)).count_ones();
    let at = (u64::from(high) << 32 | u64::from(low)) + u64::from(before);
    if let (true, Some(slot)) = (listed, outputs.list.get(at as usize)) {
        slot.store(index, Relaxed);
    }
}
