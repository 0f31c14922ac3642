//! The sink on the host, in which the parts of a fold meet.

use super::{BEST_KEY, Fold, OFFERS, Sealed, WORDS};

/// The combined sink of all the parts of a fold, on the host.
#[derive(Clone, Debug)]
pub struct Totals {
    /// The sums.
    pub words: [i128; WORDS],
    /// The least pair that was offered.
    pub least: Option<[u64; 2]>,
}

impl Default for Totals {
    fn default() -> Self {
        Self { words: [0; WORDS], least: None }
    }
}

impl Totals {
    /// Keeps a `[key, tag]` pair if it is the least so far. A key of `u64::MAX` is ignored.
    pub fn offer(&mut self, pair: [u64; 2]) {
        if pair[0] != u64::MAX && self.least.is_none_or(|least| pair < least) {
            self.least = Some(pair);
        }
    }

    /// Adds in the totals of other items.
    pub fn join(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word += other);
        other.least.into_iter().for_each(|pair| self.offer(pair));
    }

    /// Adds in a copy of a GPU's sink, which must end with its last offer.
    #[doc(hidden)]
    pub fn join_gpu<K: Fold>(&mut self, sink: &[u64]) {
        for (copy, sums) in sink[..BEST_KEY].chunks(WORDS).enumerate() {
            let shift = if K::is_order_free(Sealed) { 0 } else { copy % 2 * 32 };
            for (word, &sum) in self.words.iter_mut().zip(sums) {
                *word += i128::from(sum as i64) << shift;
            }
        }
        sink[OFFERS..].as_chunks().0.iter().for_each(|&pair| self.offer(pair));
    }
}
