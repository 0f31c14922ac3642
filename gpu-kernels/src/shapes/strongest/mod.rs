//! The strongest-terms shape, over rows × columns.
//!
//! Each column (an instant) sums terms from a few of the rows (satellites): those that always
//! count, and the greatest few of those that are ranked. The sums go into a histogram. A column
//! meets its rows in order, so its sum does not depend on how the work is cut. Rows are culled
//! twice: for a span of columns, then for each of its tiles.

mod cpu;
#[cfg(target_arch = "nvptx64")]
mod gpu;

#[cfg(target_arch = "nvptx64")]
pub use gpu::on_gpu;

pub use super::map_reduce::{SPAN, TILE};

use crate::kernel::{Args, Attempt, Kernel, RawSlice, Shape, signature};
use crate::shared::{Shared, shared_struct};
use core::cell::Cell;

/// A kernel of the strongest-terms shape.
pub trait Strongest: Kernel {
    /// A row at a column.
    type Item: Copy + Default;
    /// What can be made of a kept item without branches.
    type Value: Copy + Default;

    /// False only if no item of the row is kept from column `first` to column `last`, inclusive.
    fn admits<const CAREFUL: bool>(
        args: &Args<Self>,
        row: usize,
        first: u32,
        last: u32,
    ) -> Attempt<bool>;

    /// Computes one item.
    fn item<const CAREFUL: bool>(args: &Args<Self>, row: usize, column: u32)
    -> Attempt<Self::Item>;

    /// The filter.
    fn keeps(args: &Args<Self>, item: Self::Item) -> bool;

    /// The map. The quick form also meets items that were not kept, and must not panic on them.
    fn value<const CAREFUL: bool>(args: &Args<Self>, item: Self::Item) -> Attempt<Self::Value>;

    /// What a kept value offers to its column's sum.
    fn term(args: &Args<Self>, value: Self::Value) -> Term;

    /// The histogram's bin for a column's sum, and a key, of which the launch finds the least.
    fn tally(args: &Args<Self>, column: u32, sum: f64) -> (u32, u64);
}

/// One row's offer to one column. A term that is both ranked and always counted counts once.
#[derive(Clone, Copy, Debug, Default)]
pub struct Term {
    /// Not negative, and not NaN. A ranked term loses its last bit.
    pub value: f64,
    /// Whether it competes for one of the [`Extent::places`].
    pub ranked: bool,
    /// Whether it counts without a place.
    pub always: bool,
}

shared_struct! {
    /// The size of one launch.
    pub struct Extent [16 bytes] {
        /// Rows of items.
        pub rows: u32,
        /// Columns of items.
        pub columns: u32,
        /// How many ranked terms a column sums.
        pub places: u32,
        /// Bins in the histogram.
        pub bins: u32,
    }
}

impl Extent {
    /// [`SPAN`]s of columns, rounded up.
    #[inline(always)]
    pub fn spans(&self) -> u32 {
        self.columns.div_ceil(SPAN)
    }

    /// The words that a span works in. They start at zero; the first [`SPAN`] end as its keys.
    #[inline(always)]
    pub fn words_per_span(&self) -> usize {
        (self.places as usize + 1) * SPAN as usize
    }
}

shared_struct! {
    /// The shape's arguments.
    pub struct RawShape [72 bytes] {
        /// The size of the launch.
        pub extent: Extent,
        /// On a GPU, the first span of this launch and the one after its last.
        pub spans: [u32; 2],
        /// [`Extent::words_per_span`] for each span.
        pub words: RawSlice,
        /// The histogram, which starts at zero.
        pub counts: RawSlice,
        /// One element: the least key, which starts at its greatest.
        pub least: RawSlice,
    }
}

shared_struct! {
    /// One span of columns, on a CPU.
    pub struct Part [80 bytes] {
        /// The whole launch. The part uses its own span's words alone.
        pub shape: RawShape,
        /// Which span.
        pub span: u64,
    }
}

impl<K: Strongest> Shape<K> for RawShape {
    const SIGNATURE: u64 = signature::<K>("strongest", &[]);
    type Part = Part;

    #[inline(always)]
    unsafe fn on_cpu(args: &Args<K>, &Part { shape, span }: &Part) {
        let Self { extent, words, counts, least, .. } = shape;
        let first = span as usize * extent.words_per_span();
        let words = words.part::<u64>(first..first + extent.words_per_span());
        // SAFETY: the caller's promise.
        let (words, sinks) = unsafe { (words.get_mut(), (counts.get(), &least.get()[0])) };
        cpu::sum_span(args, extent, span as u32, words, sinks);
    }
}

/// One column's words, [`SPAN`] apart: the sum of the terms that always count, then the places,
/// greatest first. A place's last bit says that its term is in that sum already.
#[derive(Clone, Copy)]
struct Column<'a> {
    words: &'a [Cell<u64>],
    places: usize,
}

impl<'a> Column<'a> {
    #[inline(always)]
    fn new(span_words: &'a [Cell<u64>], extent: Extent, column: u32) -> Self {
        Self { words: &span_words[(column % SPAN) as usize..], places: extent.places as usize }
    }

    #[inline(always)]
    fn word(self, index: usize) -> &'a Cell<u64> {
        &self.words[index * SPAN as usize]
    }

    #[inline(always)]
    fn add(self, term: Term) {
        if term.always {
            self.word(0).set((f64::from_bits(self.word(0).get()) + term.value).to_bits());
        }
        let mut entry = term.value.canonical().to_bits() & !1 | u64::from(term.always);
        let mut place = 1;
        while term.ranked && place <= self.places && entry != 0 {
            let held = self.word(place).get();
            self.word(place).set(held.max(entry));
            entry = held.min(entry);
            place += 1;
        }
    }

    /// Tallies the column's sum, and leaves the key in its first word.
    #[inline(always)]
    fn close<K: Strongest>(self, args: &Args<K>, column: u32) -> (u32, u64) {
        let mut sum = f64::from_bits(self.word(0).get());
        for place in 0..self.places {
            let entry = self.word(place + 1).get();
            sum += f64::from_bits(if entry & 1 == 0 { entry } else { 0 });
        }
        let (bin, key) = K::tally(args, column, sum);
        self.word(0).set(key);
        (bin, key)
    }
}
