//! The filtered map-reduce shape, over rows × columns × groups.
//!
//! An *item* belongs to a row and a column (a satellite at an instant) and is computed once for
//! many *groups* (stations). Each group keeps few of the items. Columns are cut into tiles, and a
//! cheap *bound* on a tile spares the groups that can keep none of it. What a group keeps is
//! mapped to a [`Tally`] and reduced with integer operations, whose order cannot matter.

mod cpu;
#[cfg(target_arch = "nvptx64")]
mod gpu;

#[cfg(target_arch = "nvptx64")]
pub use gpu::on_gpu;

use crate::kernel::{Args, Attempt, Kernel, RawSlice, Shape, signature};
use crate::shared::shared_struct;
use core::sync::atomic::AtomicU64;

/// Columns in a tile.
pub const TILE: u32 = 32;
/// Columns whose tiles are bounded together.
pub const SPAN: u32 = 32 * TILE;
/// Groups that share one computation of an item.
pub const BATCH: u32 = u128::BITS;
/// The key that is never least, and the least key of nothing.
pub const NO_KEY: u64 = u64::MAX;

/// A kernel of the filtered map-reduce shape.
pub trait MapReduce: Kernel {
    /// What is known of all the items of a tile.
    type Bound: Copy + Default;
    /// The work shared between groups.
    type Item: Copy + Default;
    /// What a group makes of an item that it keeps.
    type Value: Copy + Default;

    /// Bounds the items of a row from column `first` to column `last`, inclusive.
    fn bound<const CAREFUL: bool>(
        args: &Args<Self>,
        row: usize,
        first: u32,
        last: u32,
    ) -> Attempt<Self::Bound>;

    /// False only if the group [`keeps`](Self::keeps) no item within the bound.
    fn admits(args: &Args<Self>, bound: Self::Bound, group: usize) -> bool;

    /// Computes one item.
    fn item<const CAREFUL: bool>(args: &Args<Self>, row: usize, column: u32)
    -> Attempt<Self::Item>;

    /// The filter.
    fn keeps(args: &Args<Self>, item: Self::Item, group: usize) -> bool;

    /// The map. The quick form also meets items that were not kept, and must not panic on them.
    fn value<const CAREFUL: bool>(
        args: &Args<Self>,
        item: Self::Item,
        group: usize,
    ) -> Attempt<Self::Value>;

    /// What a kept value adds to the reductions.
    fn tally(args: &Args<Self>, value: Self::Value) -> Tally;
}

/// One kept item's part in each reduction.
#[derive(Clone, Copy, Debug)]
pub struct Tally {
    /// The bin that it counts in, of its group's histogram.
    pub bin: u32,
    /// The least key is found for each group and column.
    pub key: u64,
    /// Whether its [`Extent::index`] goes on the list.
    pub listed: bool,
}

shared_struct! {
    /// The size of one launch.
    pub struct Extent [16 bytes] {
        /// Rows of items.
        pub rows: u32,
        /// Columns of items.
        pub columns: u32,
        /// Groups that look at them.
        pub groups: u32,
        /// Bins in each group's histogram.
        pub bins: u32,
    }
}

impl Extent {
    /// A number for an item and group that sorts by column, then group, then row.
    #[inline(always)]
    pub fn index(&self, column: u32, group: u32, row: u32) -> u64 {
        let cell = u64::from(column) * u64::from(self.groups) + u64::from(group);
        cell * u64::from(self.rows) + u64::from(row)
    }

    /// The column, group and row of an [`index`](Self::index).
    pub fn place(&self, index: u64) -> (u32, u32, u32) {
        let (rows, groups) = (u64::from(self.rows), u64::from(self.groups));
        let cell = index / rows;
        ((cell / groups) as u32, (cell % groups) as u32, (index % rows) as u32)
    }

    /// [`SPAN`]s of columns, rounded up.
    #[inline(always)]
    pub fn spans(&self) -> u32 {
        self.columns.div_ceil(SPAN)
    }

    /// [`BATCH`]es of groups, rounded up.
    #[inline(always)]
    pub fn batches(&self) -> u32 {
        self.groups.div_ceil(BATCH)
    }

    /// The groups of one batch.
    #[inline(always)]
    pub fn batch(&self, batch: u32) -> core::ops::Range<u32> {
        batch * BATCH..self.groups.min((batch + 1) * BATCH)
    }
}

/// Where a launch accumulates.
pub struct Sinks<'a> {
    /// The histograms, as `[group][bin]`. They start at zero.
    pub counts: &'a [AtomicU64],
    /// The least keys, as `[group][column]`. They start at [`NO_KEY`].
    pub least: &'a [AtomicU64],
    /// The indices of listed items, in no order, as far as they fit.
    pub list: &'a [AtomicU64],
    /// How many were listed, whether or not they fit.
    pub listed: &'a AtomicU64,
}

shared_struct! {
    /// The shape's arguments: the extent, and the [`Sinks`].
    pub struct RawShape [88 bytes] {
        /// The size of the launch.
        pub extent: Extent,
        /// On a GPU, the first task of this launch and the one after its last. There is a task for
        /// each row, batch and span.
        pub tasks: [u32; 2],
        /// See [`Sinks::counts`].
        pub counts: RawSlice,
        /// See [`Sinks::least`].
        pub least: RawSlice,
        /// See [`Sinks::list`].
        pub list: RawSlice,
        /// One element; see [`Sinks::listed`].
        pub listed: RawSlice,
    }
}

impl RawShape {
    /// # Safety
    ///
    /// The arrays must be live for `'a`, and changed meanwhile by atomics alone.
    #[inline(always)]
    unsafe fn sinks<'a>(&self) -> Sinks<'a> {
        // SAFETY: the caller's promise.
        unsafe {
            let listed = &self.listed.get::<AtomicU64>()[0];
            Sinks {
                counts: self.counts.get(),
                least: self.least.get(),
                list: self.list.get(),
                listed,
            }
        }
    }
}

shared_struct! {
    /// Some rows over one span of columns and one batch of groups, on a CPU.
    pub struct Part [120 bytes] {
        /// The whole launch.
        pub shape: RawShape,
        /// The part's own histograms: a `u32` of zero for each bin of each group in the batch.
        pub counts: RawSlice,
        /// The start and end of the rows.
        pub rows: [u32; 2],
        /// Which span.
        pub span: u32,
        /// Which batch.
        pub batch: u32,
    }
}

impl<K: MapReduce> Shape<K> for RawShape {
    const SIGNATURE: u64 = signature::<K>("map_reduce", &[]);
    type Part = Part;

    #[inline(always)]
    unsafe fn on_cpu(args: &Args<K>, &Part { shape, counts, rows, span, batch }: &Part) {
        // SAFETY: the caller's promise.
        let (sinks, counts) = unsafe { (shape.sinks(), counts.get_mut()) };
        cpu::reduce(args, shape.extent, &sinks, counts, rows[0]..rows[1], span, batch);
    }
}
