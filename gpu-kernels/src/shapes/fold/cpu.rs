//! The fold shape on the CPU: the lanes are those of a few vectors.

use super::{Fold, Sink, WORDS};
use crate::kernel::Args;

const LANES: usize = 32;
/// The number of items that are spilt together if the accumulators cannot take one of them.
const RUN: usize = 8 * LANES;

/// One thread's own sink, which the host later joins with the others.
pub struct ThreadSink<'a> {
    pub words: &'a mut [i128; WORDS],
    pub least: &'a mut [u64; 2],
}

impl Sink for ThreadSink<'_> {
    #[inline]
    fn add(&mut self, word: usize, amount: i64) {
        self.words[word] += i128::from(amount);
    }

    #[inline]
    fn offer(&mut self, pair: [u64; 2]) {
        *self.least = pair.min(*self.least);
    }
}

/// Folds a range of items into the sink, for a kernel whose result does not depend on their order.
#[inline(always)]
pub fn fold<K: Fold>(
    args: &Args<K>,
    first_index: u64,
    left: &[K::Left],
    right: &[K::Right],
    sink: &mut ThreadSink,
) {
    let start = K::START.map(|word| [word; LANES]);
    let spill = |lanes: &[[u64; LANES]; 8], sink: &mut ThreadSink| {
        if *lanes != start {
            (0..LANES).for_each(|lane| K::spill(lanes.map(|words| words[lane]), sink))
        }
    };
    let mut lanes = start;
    for ((left, right), first) in
        left.chunks(RUN).zip(right.chunks(RUN)).zip((first_index..).step_by(RUN))
    {
        let (mut next, mut unsure) = (lanes, u64::from(left.len() < RUN));
        // A short run is spilt whatever its items are, so they are not computed twice.
        let whole = if unsure == 0 { left } else { &[] };
        let rows = whole.as_chunks::<LANES>().0.iter().zip(right.as_chunks::<LANES>().0);
        for ((left, right), first) in rows.zip((first..).step_by(LANES)) {
            for lane in 0..LANES {
                let [a, b, c, d, e, f, g, h] = &next;
                let running =
                    [a[lane], b[lane], c[lane], d[lane], e[lane], f[lane], g[lane], h[lane]];
                let added = K::add(args, running, first + lane as u64, left[lane], right[lane]);
                for (words, word) in next.iter_mut().zip(added.value) {
                    words[lane] = word;
                }
                unsure |= u64::from(!added.sure);
            }
        }
        if unsure != 0 {
            spill(&lanes, sink);
            (first..)
                .zip(left)
                .zip(right)
                .for_each(|((index, &left), &right)| K::spill_item(args, index, left, right, sink));
        }
        lanes = if unsure == 0 { next } else { start };
    }
    spill(&lanes, sink);
}
