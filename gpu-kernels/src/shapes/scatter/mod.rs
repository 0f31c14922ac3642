//! The scatter shape: each item sends terms to cells of an array, and each cell gets its terms' exact sum.
//!
//! The terms are added as integers, to a [`Table`] of fixed-point numbers, so their order cannot matter.
//! Each sum is then rounded once. A table that covered every exponent would take 500 bytes for each cell,
//! so it has only a window of them. The host chooses that from a sample of the items, and starts again
//! with a wider one if any term falls outside it.

#[cfg(target_arch = "nvptx64")]
pub mod gpu;
mod table;

#[doc(hidden)]
pub use table::{HEADER_WORDS, LIMB_BITS, MOST_TERMS, Seen, Table};

use super::{RUN, in_runs};
use crate::items::{Items, Source};
use crate::kernel::{Args, Function, RawSlice, Shape, signature};
use crate::launch::{self, Planned};
use crate::reduce::{Bin, Number, Place, Summable};
use crate::shared;
use bytemuck::Zeroable;
use core::ops::Range;
use table::{MainTerm, Sums};

/// What a `#[kernel(scatter_sum)]` returns: a `(cell, amount)`, an `Option` of one, or an array of either.
#[diagnostic::on_unimplemented(
    message = "a scatter cannot sum `{Self}`",
    note = "its kernel returns `(cell, amount)`, an `Option` of that, or an array of either. The cell is an integer, and the amount a number, vector or matrix"
)]
pub trait Terms: Copy {
    /// The type of each term.
    type Amount: Summable;
    /// The most terms that there can be.
    const MOST: usize;
    /// Whether there is at most one term, of 1, as in a histogram.
    const IS_COUNT: bool = false;
    /// The cell and amount of the term at a place under [`MOST`](Self::MOST), if there is one.
    fn term(&self, place: usize) -> Option<(u64, Self::Amount)>;
}

impl<P: Place, A: Summable> Terms for (P, A) {
    type Amount = A;
    const MOST: usize = 1;

    #[inline(always)]
    fn term(&self, _: usize) -> Option<(u64, A)> {
        Some((self.0.widened(), self.1))
    }
}

impl<T: Terms> Terms for Option<T> {
    type Amount = T::Amount;
    const MOST: usize = T::MOST;

    #[inline(always)]
    fn term(&self, place: usize) -> Option<(u64, T::Amount)> {
        self.as_ref()?.term(place)
    }
}

impl<T: Terms, const N: usize> Terms for [T; N] {
    type Amount = T::Amount;
    const MOST: usize = N * T::MOST;

    #[inline(always)]
    fn term(&self, place: usize) -> Option<(u64, T::Amount)> {
        self[place / T::MOST].term(place % T::MOST)
    }
}

/// The result of a `#[kernel(histogram)]`, as a term of 1 for its bin.
#[derive(Clone, Copy)]
pub struct Count<B>(pub B);

impl<B: Bin> Terms for Count<B> {
    type Amount = u32;
    const MOST: usize = 1;
    const IS_COUNT: bool = true;

    #[inline(always)]
    fn term(&self, _: usize) -> Option<(u64, u32)> {
        self.0.bin().map(|bin| (bin, 1))
    }
}

/// A kernel of the scatter shape.
pub trait Scatter: Function<Value: Terms> {}
impl<K: Function<Value: Terms>> Scatter for K {}

/// The type of a cell that sums such terms.
pub type Cell<T> = <<T as Terms>::Amount as Summable>::Sum;
type Amount<K> = <<K as Function>::Value as Terms>::Amount;
type NumberOf<K> = <Amount<K> as Summable>::Number;

/// The phase that adds the terms of `items` to the table.
#[doc(hidden)]
pub const ADD: u32 = 0;
/// The phase that passes on the carries of the cells in `part`, so that they can take more terms.
#[doc(hidden)]
pub const CARRY: u32 = 1;
/// The phase that rounds the sums of the cells in `part`, and writes them to the output.
#[doc(hidden)]
pub const ROUND: u32 = 2;
/// Another form of [`ADD`], for a histogram on a GPU. Each block has a `u32` of shared memory for each bin.
#[doc(hidden)]
pub const COUNT: u32 = 3;

/// The shape's arguments.
#[doc(hidden)]
#[shared(bytes = 416)]
pub struct RawShape {
    pub items: Items,
    pub table: Table,
    /// All the cells.
    pub output: RawSlice,
    /// The first cell to carry or round, and the one after the last. They are among the table's.
    pub part: [u64; 2],
    pub phase: u32,
    /// The copy of the table that a CPU thread adds to, which no other thread uses meanwhile.
    pub copy: u32,
}

impl RawShape {
    /// Returns a term's cell, or panics if the output has no such cell.
    #[inline(always)]
    fn checked(&self, cell: u64) -> u64 {
        assert!(cell < self.output.len, "a term's cell is past the end of the output");
        cell
    }

    /// Prepares one number of an item's terms for the main limb. `[term, part]` says which.
    #[inline(always)]
    fn for_main<K: Scatter>(sums: &Sums, terms: &K::Value, [term, part]: [usize; 2]) -> MainTerm {
        // No array has a cell at `u64::MAX`.
        let (cell, amount) = terms.term(term).unwrap_or((u64::MAX, Zeroable::zeroed()));
        sums.for_main(sums.slot(cell, Amount::<K>::PARTS, part), amount.numbers()[part])
    }

    /// Adds that number to the table.
    #[inline(always)]
    fn add<K: Scatter, const ON_GPU: bool>(
        &self,
        sums: &mut Sums,
        terms: &K::Value,
        [term, part]: [usize; 2],
        prepared: MainTerm,
    ) {
        if !sums.add_to_main::<ON_GPU>(prepared)
            && let Some((cell, amount)) = terms.term(term)
        {
            core::hint::cold_path();
            sums.add_anywhere::<ON_GPU>(
                sums.slot(self.checked(cell), Amount::<K>::PARTS, part),
                amount.numbers()[part],
            );
        }
    }

    /// Adds the terms of a run of items on the CPU. The loop that prepares them vectorises. The one that adds
    /// them is then so short that many of its cache misses overlap.
    #[inline(always)]
    fn add_run<K: Scatter>(&self, sums: &mut Sums, values: &[K::Value]) {
        let (mut slots, mut lows, mut highs) = ([0; RUN], [0; RUN], [0; RUN]);
        for term in 0..K::Value::MOST {
            for part in 0..Amount::<K>::PARTS {
                for (i, terms) in values.iter().enumerate().take(RUN) {
                    MainTerm { slot: slots[i], halves: [lows[i], highs[i]] } =
                        Self::for_main::<K>(sums, terms, [term, part]);
                }
                for (i, terms) in values.iter().enumerate().take(RUN) {
                    let prepared = MainTerm { slot: slots[i], halves: [lows[i], highs[i]] };
                    self.add::<K, false>(sums, terms, [term, part], prepared);
                }
            }
        }
    }

    /// Carries or rounds, as the phase says, the sums of up to `LANES` of the output's numbers, from `first`.
    ///
    /// # Safety
    ///
    /// The output must be live, and no other thread may use those numbers, which must be in `part`.
    #[inline(always)]
    unsafe fn settle<K: Scatter, const LANES: usize>(&self, sums: &Sums, first: usize) {
        let len = LANES.min(self.numbers::<K>().end - first);
        let slot = first - self.table.cells[0] as usize * Amount::<K>::PARTS;
        if self.phase == CARRY {
            return (slot..slot + len).for_each(|slot| sums.carry(slot));
        }
        // SAFETY: a cell is an array of its numbers. The caller promises that these are live, and this
        // thread's.
        let totals = unsafe {
            core::slice::from_raw_parts_mut(
                self.output.pointer::<<NumberOf<K> as Number>::Wide>().add(first),
                len,
            )
        };
        sums.round::<NumberOf<K>, LANES>(slot, totals);
    }

    /// The indices in the output of the numbers of the cells in `part`.
    #[inline(always)]
    fn numbers<K: Scatter>(&self) -> Range<usize> {
        self.part[0] as usize * Amount::<K>::PARTS..self.part[1] as usize * Amount::<K>::PARTS
    }
}

impl<K: Scatter> Shape<K> for RawShape {
    const SIGNATURE: u64 = signature::<K>(
        "scatter",
        &[K::Left::HASH, K::Right::HASH, Amount::<K>::HASH, K::Value::MOST as u64],
    );
    type Part = Self;

    #[inline(always)]
    unsafe fn on_cpu(args: &Args<K>, part: &Self) {
        // SAFETY: the caller promises live arrays of `K`'s types, and sole use of this part's cells. The
        // table is only used through atomics.
        unsafe {
            let mut sums = part.table.sums(part.copy);
            if part.phase != ADD {
                return part.numbers::<K>().step_by(32).for_each(
                    #[inline(always)]
                    |first| part.settle::<K, 32>(&sums, first),
                );
            }
            in_runs(
                args,
                &part.items,
                core::convert::identity,
                #[inline(always)]
                |values| part.add_run::<K>(&mut sums, values),
            );
            sums.report();
        }
    }
}

/// What the host needs to size a table.
#[doc(hidden)]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Plan {
    /// The numbers in each cell.
    pub parts: usize,
    /// The most terms from one item.
    pub most_terms: usize,
    /// The most bits in a term's significand. It is [`LIMB_BITS`] only for integers.
    pub bits: i32,
    /// Whether the kernel has the [`COUNT`] phase.
    pub is_count: bool,
}

impl<K: Scatter> Planned<K> for RawShape {
    type Outcome = ();
    const PLAN: launch::Plan = launch::Plan::Scatter(Plan {
        parts: Amount::<K>::PARTS,
        most_terms: K::Value::MOST,
        bits: NumberOf::<K>::BITS,
        is_count: K::Value::IS_COUNT,
    });
}
