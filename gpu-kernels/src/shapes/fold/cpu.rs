//! The CPU form: the lanes are those of a few vectors.

use super::{Fold, Sink, WORDS};
use crate::kernel::Args;
use std::boxed::Box;

const LANES: usize = 32;
/// Items that are spilt together if one of them is not sure.
const RUN: usize = 8 * LANES;

/// A sink on the host.
#[derive(Clone, Debug)]
pub struct Totals {
    /// The sums.
    pub words: Box<[i128; WORDS]>,
    /// The least pair that was offered.
    pub least: Option<[u64; 2]>,
}

impl Default for Totals {
    fn default() -> Self {
        Self { words: Box::new([0; WORDS]), least: None }
    }
}

impl Sink for Totals {
    fn add(&mut self, word: usize, amount: i64) {
        self.words[word] += i128::from(amount);
    }

    fn offer(&mut self, pair: [u64; 2]) {
        if pair[0] != u64::MAX && self.least.is_none_or(|least| pair < least) {
            self.least = Some(pair);
        }
    }
}

impl Totals {
    /// Takes in those of other items.
    pub fn join(&mut self, other: &Self) {
        self.words.iter_mut().zip(other.words.iter()).for_each(|(word, other)| *word += other);
        other.least.into_iter().for_each(|pair| self.offer(pair));
    }
}

/// Folds a part. Inline it into a function compiled for the CPU's instruction set.
#[inline(always)]
pub fn on_cpu<K: Fold>(
    args: &Args<K>,
    first_index: u64,
    left: &[K::Left],
    right: &[K::Right],
    sink: &mut Totals,
) {
    let start = K::START.map(|word| [word; LANES]);
    let spill = |lanes: &[[u64; LANES]; 8], sink: &mut Totals| {
        (0..LANES).for_each(|lane| K::spill(lanes.map(|words| words[lane]), sink))
    };
    let mut lanes = start;
    for ((left, right), first) in
        left.chunks(RUN).zip(right.chunks(RUN)).zip((first_index..).step_by(RUN))
    {
        let (mut next, mut unsure) = (lanes, u64::from(left.len() < RUN));
        let rows = left.as_chunks::<LANES>().0.iter().zip(right.as_chunks::<LANES>().0);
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
