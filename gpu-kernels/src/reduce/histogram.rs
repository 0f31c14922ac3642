//! Counts of values in bins.

use super::Reducer;
use crate::kernel::Attempt;
use crate::shapes::sink::Sink;
use crate::shared::layout;

/// An integer that numbers a bin of a histogram, or a cell of a scatter.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot number a bin or a cell",
    note = "convert it to an integer"
)]
pub trait Place: Copy {
    /// The integer. A negative one wraps round, and so is past the end of any array.
    fn widened(self) -> u64;
}

macro_rules! places {
    ($($type:ty)*) => {$(
        impl Place for $type {
            #[inline(always)]
            fn widened(self) -> u64 {
                self as u64
            }
        }
    )*};
}
places!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

/// What a histogram's kernel returns: the [`Place`] of a bin, or `None` for an item that is in no bin.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the bin of a histogram",
    note = "a histogram's kernel returns an integer, or an `Option` of one"
)]
pub trait Bin: Copy {
    /// The bin, if there is one.
    fn bin(self) -> Option<u64>;
}

#[diagnostic::do_not_recommend]
impl<P: Place> Bin for P {
    #[inline(always)]
    fn bin(self) -> Option<u64> {
        Some(self.widened())
    }
}

impl<P: Place> Bin for Option<P> {
    #[inline(always)]
    fn bin(self) -> Option<u64> {
        self.map(P::widened)
    }
}

/// Counts the values that name each of a fixed number of bins. A value past the last bin is a panic.
pub struct Histogram<const BINS: usize>;

#[diagnostic::do_not_recommend]
impl<V: Bin, const BINS: usize> Reducer<V> for Histogram<BINS> {
    type Total = [u64; BINS];
    /// No accumulator could hold the counts, so every value goes straight to the sink.
    type Running = [u64; 0];
    const WORDS: usize = {
        assert!(
            BINS <= 4096,
            "for over 4096 bins, write #[kernel(histogram)] and launch it on an array"
        );
        BINS
    };
    const HASH: u64 = layout::of_type::<Self::Total>("histogram", &[]);

    #[inline(always)]
    fn add(value: Self::Running, _: u64, _: V) -> Attempt<Self::Running> {
        Attempt { value, sure: false }
    }

    #[inline(always)]
    fn merge(a: Self::Running, _: Self::Running) -> Attempt<Self::Running> {
        Attempt::sure(a)
    }

    #[inline(always)]
    fn spill(_: Self::Running, _: &mut impl Sink) {}

    #[inline(always)]
    fn spill_value(_: u64, value: V, sink: &mut impl Sink) {
        if let Some(bin) = value.bin() {
            assert!(bin < BINS as u64, "the bin is past the histogram's last");
            sink.add(bin as usize, 1);
        }
    }

    fn total(words: &[i128], _: Option<[u64; 2]>) -> Option<[u64; BINS]> {
        Some(core::array::from_fn(|bin| words[bin] as u64))
    }
}
