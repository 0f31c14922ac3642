//! The strongest-terms shape: a top-k sum for each column of a table of rows × columns.
//!
//! Each column (an instant) sums [`Term`]s from a few of the rows (satellites): the k largest of the
//! ranked terms, and any terms that always count. The sums go into a histogram. This is how the
//! interference of a constellation at a ground station is added up.
//!
//! Each column visits its rows in order, so its sum does not depend on how the work is divided. Rows
//! that cannot contribute are culled twice: for a [`SPAN`] of columns, and then for each [`TILE`] of
//! it. Launch a kernel with `Device::strongest`.

mod cpu;
#[cfg(target_arch = "nvptx64")]
pub mod gpu;

pub use super::map_reduce::{SPAN, TILE};

use crate::kernel::{Args, Attempt, Kernel, RawSlice, Shape, signature};
use crate::shared;
use crate::shared::Shared;
use core::cell::Cell;

/// A kernel of the strongest-terms shape.
///
/// The functions that take `CAREFUL` have a quick and a careful form; see [`Attempt`].
pub trait Strongest: Kernel {
    /// The state of one row at one column, such as a satellite's position.
    type Item: Copy + Default;
    /// The part of a kept item's term that can be computed without branches, and so in vectors.
    type Value: Copy + Default;

    /// The culling test. It may return false only if none of the row's items from column `first` to
    /// column `last`, inclusive, is [kept](Self::keeps).
    fn admits<const CAREFUL: bool>(
        args: &Args<Self>,
        row: usize,
        first: u32,
        last: u32,
    ) -> Attempt<bool>;

    /// Computes the item of a row and a column.
    fn item<const CAREFUL: bool>(args: &Args<Self>, row: usize, column: u32)
    -> Attempt<Self::Item>;

    /// The filter: whether an item can contribute a term.
    fn keeps(args: &Args<Self>, item: Self::Item) -> bool;

    /// The map: computes an item's value. The quick form is also called on items that were not kept,
    /// and must not panic on them.
    fn value<const CAREFUL: bool>(args: &Args<Self>, item: Self::Item) -> Attempt<Self::Value>;

    /// Converts a kept item's value to a candidate term of its column's sum.
    fn term(args: &Args<Self>, value: Self::Value) -> Term;

    /// Converts a column's sum to `(bin, key)`. The column is counted in that bin of the histogram,
    /// and the launch finds the minimum key of all columns.
    fn tally(args: &Args<Self>, column: u32, sum: f64) -> (u32, u64);
}

/// One row's candidate term for one column's sum. If it is both `ranked` and `always`, it counts once.
#[derive(Clone, Copy, Debug, Default)]
pub struct Term {
    /// The amount, which must not be negative or NaN. Ranking clears its least significant bit.
    pub value: f64,
    /// Whether the term competes to be among the largest [`Extent::places`] of its column.
    pub ranked: bool,
    /// Whether the term is summed even if it is not among the largest.
    pub always: bool,
}

/// The size of one launch.
#[shared(bytes = 16)]
#[derive(Default)]
pub struct Extent {
    /// The number of rows of items.
    pub rows: u32,
    /// The number of columns of items.
    pub columns: u32,
    /// The k of top-k: how many of its largest ranked terms a column sums.
    pub places: u32,
    /// The number of bins in the histogram.
    pub bins: u32,
}

impl Extent {
    /// The number of [`SPAN`]s that cover the columns.
    #[inline(always)]
    pub fn spans(&self) -> u32 {
        self.columns.div_ceil(SPAN)
    }

    /// The number of `u64`s of scratch memory that a span needs. They must start at zero, and the
    /// first [`SPAN`] of them hold the columns' keys afterwards.
    #[doc(hidden)]
    #[inline(always)]
    pub fn words_per_span(&self) -> usize {
        (self.places as usize + 1) * SPAN as usize
    }
}

/// The shape's arguments as they are passed to a device.
#[doc(hidden)]
#[shared(bytes = 72)]
pub struct RawShape {
    /// The size of the launch.
    pub extent: Extent,
    /// The first span of this launch and the one after its last. A CPU thread's part is one span.
    pub spans: [u32; 2],
    /// Scratch memory: [`Extent::words_per_span`] `u64`s for each span.
    pub words: RawSlice,
    /// The histogram, which starts at zero.
    pub counts: RawSlice,
    /// One `u64`: the minimum key, which starts at `u64::MAX`.
    pub least: RawSlice,
}

impl<K: Strongest> Shape<K> for RawShape {
    const SIGNATURE: u64 = signature::<K>("strongest", &[]);
    type Part = Self;

    #[inline(always)]
    unsafe fn on_cpu(
        args: &Args<K>,
        &Self { extent, spans: [span, _], words, counts, least }: &Self,
    ) {
        let first = span as usize * extent.words_per_span();
        let scratch = words.part::<u64>(first..first + extent.words_per_span());
        // SAFETY: the caller keeps the arrays live. No other thread has this span's scratch memory,
        // and the histogram and the minimum are only accessed atomically.
        let (scratch, counts, least) =
            unsafe { (scratch.get_mut(), counts.get(), &least.get()[0]) };
        cpu::sum_span(args, extent, span, scratch, counts, least);
    }
}

/// One column's running state in the scratch memory, as the bits of `f64`s.
///
/// Entry 0 is the sum of the terms that always count. Entries 1 to `places` are the largest ranked
/// terms, in descending order; a set lowest bit marks one that is already in entry 0. The entries are
/// [`SPAN`] apart, so that neighbouring lanes access neighbouring addresses.
#[derive(Clone, Copy)]
struct Column<'a> {
    scratch: &'a [Cell<u64>],
    places: usize,
}

impl<'a> Column<'a> {
    #[inline(always)]
    fn new(span_scratch: &'a [Cell<u64>], extent: Extent, column: u32) -> Self {
        Self { scratch: &span_scratch[(column % SPAN) as usize..], places: extent.places as usize }
    }

    #[inline(always)]
    fn entry(self, index: usize) -> &'a Cell<u64> {
        &self.scratch[index * SPAN as usize]
    }

    /// Adds a term. Ranking is an insertion sort on the bits, which order as non-negative floats do.
    #[inline(always)]
    fn add(self, term: Term) {
        if term.always {
            self.entry(0).set((f64::from_bits(self.entry(0).get()) + term.value).to_bits());
        }
        let mut entry = term.value.canonical().to_bits() & !1 | u64::from(term.always);
        let mut place = 1;
        while term.ranked && place <= self.places && entry != 0 {
            let held = self.entry(place).get();
            self.entry(place).set(held.max(entry));
            entry = held.min(entry);
            place += 1;
        }
    }

    /// Sums the column, stores its key in entry 0, and returns its bin and key.
    #[inline(always)]
    fn finish<K: Strongest>(self, args: &Args<K>, column: u32) -> (u32, u64) {
        let mut sum = f64::from_bits(self.entry(0).get());
        for place in 0..self.places {
            let entry = self.entry(place + 1).get();
            sum += f64::from_bits(if entry & 1 == 0 { entry } else { 0 });
        }
        let (bin, key) = K::tally(args, column, sum);
        self.entry(0).set(key);
        (bin, key)
    }
}
