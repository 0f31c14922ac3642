//! Counts of values in bins.

use super::Reducer;
use crate::kernel::Attempt;
use crate::shapes::fold::{Running, Sink, Totals};

/// Counts the values that name each of up to 512 bins. A value past the last bin is a panic.
pub struct Histogram<const BINS: usize>;

impl<V: Into<Option<usize>>, const BINS: usize> Reducer<V> for Histogram<BINS> {
    type Total = [u64; BINS];
    const START: Running = {
        assert!(BINS <= 512, "a histogram has at most 512 bins");
        [0; _]
    };

    /// An accumulator is too small for the counts, so every value goes straight to the sink.
    #[inline(always)]
    fn add(value: Running, _: u64, _: V) -> Attempt<Running> {
        Attempt { value, sure: false }
    }

    #[inline(always)]
    fn merge(a: Running, _: Running) -> Attempt<Running> {
        Attempt::sure(a)
    }

    #[inline(always)]
    fn spill(_: Running, _: &mut impl Sink) {}

    #[inline(always)]
    fn spill_value(_: u64, value: V, sink: &mut impl Sink) {
        if let Some(bin) = value.into() {
            assert!(bin < BINS, "the bin is past the histogram's last");
            sink.add(bin, 1);
        }
    }

    fn total(totals: &Totals) -> [u64; BINS] {
        core::array::from_fn(|bin| totals.words[bin] as u64)
    }
}
