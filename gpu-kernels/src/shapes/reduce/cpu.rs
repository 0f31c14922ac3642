//! The reduce shape on the CPU: the lanes are those of a few vectors.

use super::{Reduce, Running};
use crate::items::Items;
use crate::kernel::Args;
use crate::reduce::Reducer;
use crate::shapes::sink::ThreadSink;
use crate::shapes::value_of;
use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use core::slice;

const LANES: usize = 32;
/// The number of items that are spilt together if the accumulators cannot take one of them.
const RUN: usize = 8 * LANES;

/// The lanes' accumulators as a structure of arrays: the first word of each, then the second, and so on.
#[derive(Clone, Copy)]
struct Lanes<R>([R; LANES]);

impl<R: Pod> Lanes<R> {
    #[inline(always)]
    fn get(&self, lane: usize) -> R {
        let mut running = R::zeroed();
        let words = cast_slice_mut::<R, u64>(slice::from_mut(&mut running));
        for (word, column) in words.iter_mut().zip(cast_slice::<R, [u64; LANES]>(&self.0)) {
            *word = column[lane];
        }
        running
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, running: R) {
        let words = cast_slice::<R, u64>(slice::from_ref(&running));
        for (word, column) in words.iter().zip(cast_slice_mut::<R, [u64; LANES]>(&mut self.0)) {
            column[lane] = *word;
        }
    }
}

/// Reduces some items into the sink.
///
/// # Safety
///
/// `items` must describe live inputs of `K`'s types.
#[inline(always)]
pub unsafe fn reduce<K: Reduce>(args: &Args<K>, items: &Items, sink: &mut ThreadSink) {
    let mut start = Lanes::<Running<K>>(Zeroable::zeroed());
    (0..LANES).for_each(|lane| start.set(lane, K::Reducer::start()));
    let spill = |lanes: &Lanes<_>, sink: &mut ThreadSink| {
        (0..LANES).for_each(|lane| K::Reducer::spill(lanes.get(lane), sink))
    };
    // `is_empty` saves looking at accumulators that have taken nothing since they were last spilt.
    let (len, mut lanes, mut is_empty) = (items.len as usize, start, true);
    for first in (0..len).step_by(RUN) {
        let end = len.min(first + RUN);
        // A run that will be spilt whatever its values are is not computed twice.
        let is_tried = end - first == RUN && size_of::<Running<K>>() > 0;
        let before = lanes;
        let mut unsure = u64::from(!is_tried);
        for row in (first..if is_tried { end } else { first }).step_by(LANES) {
            for lane in 0..LANES {
                let i = row + lane;
                // SAFETY: the caller promises live inputs, and `i` is in a whole run of them.
                let value = unsafe { value_of::<K, false>(args, items, i) };
                let added = K::Reducer::add(lanes.get(lane), items.first + i as u64, value);
                lanes.set(lane, added.value);
                unsure |= u64::from(!added.sure);
            }
        }
        if unsure != 0 {
            if !is_empty {
                spill(&before, sink);
            }
            lanes = start;
            for i in first..end {
                // SAFETY: the caller promises live inputs, and `i` is under their length.
                let value = unsafe { value_of::<K, false>(args, items, i) };
                K::Reducer::spill_value(items.first + i as u64, value, sink);
            }
        }
        is_empty = unsure != 0;
    }
    if !is_empty {
        spill(&lanes, sink);
    }
}
