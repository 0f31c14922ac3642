//! The filtered map-reduce shape, over rows × columns × groups.
//!
//! An *item* belongs to a row and a column (a satellite at an instant), and is computed once for many
//! *groups* (ground stations). Each group's filter keeps only a few of the items. To skip the rest
//! cheaply, columns are divided into tiles, and a *bound* on a tile's items culls the groups that can
//! keep none of them, as a bounding volume does in ray tracing.
//!
//! Each kept item is mapped to a [`Tally`], which feeds three reductions: a histogram for each group,
//! a minimum for each group and column, and a list. All are integer operations, so their order cannot
//! change the result. Launch a kernel with `Device::map_reduce`.

mod cpu;
#[cfg(target_arch = "nvptx64")]
pub mod gpu;

use crate::kernel::{Args, Attempt, Kernel, RawSlice, Shape, signature};
use crate::shared;
use core::sync::atomic::AtomicU64;

/// The number of columns in a tile, which share one bound.
pub const TILE: u32 = 32;
/// The number of columns in a span: 32 tiles, whose bounds are computed together.
pub const SPAN: u32 = 32 * TILE;
/// The number of groups in a batch, which share one computation of an item.
pub const BATCH: u32 = u128::BITS;
/// The minimum key of a group and column in which no item was kept. No key is greater.
pub const NO_KEY: u64 = u64::MAX;

/// A kernel of the filtered map-reduce shape.
///
/// The functions that take `CAREFUL` have a quick and a careful form; see [`Attempt`].
pub trait MapReduce: Kernel {
    /// A conservative summary of all the items of a tile, such as a sphere around their positions.
    type Bound: Copy + Default;
    /// The part of the computation that all groups share, such as a satellite's position.
    type Item: Copy + Default;
    /// The result that a group computes from an item that it keeps, such as an angle.
    type Value: Copy + Default;

    /// Bounds the items of a row from column `first` to column `last`, inclusive.
    fn bound<const CAREFUL: bool>(
        args: &Args<Self>,
        row: usize,
        first: u32,
        last: u32,
    ) -> Attempt<Self::Bound>;

    /// The culling test. It may return false only if the group [`keeps`](Self::keeps) no item within
    /// the bound.
    fn admits(args: &Args<Self>, bound: Self::Bound, group: usize) -> bool;

    /// Computes the item of a row and a column.
    fn item<const CAREFUL: bool>(args: &Args<Self>, row: usize, column: u32)
    -> Attempt<Self::Item>;

    /// The filter: whether a group counts an item.
    fn keeps(args: &Args<Self>, item: Self::Item, group: usize) -> bool;

    /// The map: computes a group's value for an item. The quick form is also called on items that
    /// were not kept, and must not panic on them.
    fn value<const CAREFUL: bool>(
        args: &Args<Self>,
        item: Self::Item,
        group: usize,
    ) -> Attempt<Self::Value>;

    /// Converts a kept item's value to its contribution to the reductions.
    fn tally(args: &Args<Self>, value: Self::Value) -> Tally;
}

/// One kept item's contribution to each reduction.
#[derive(Clone, Copy, Debug)]
pub struct Tally {
    /// The bin of its group's histogram in which the item is counted. Less than [`Extent::bins`].
    pub bin: u32,
    /// The item's key. The launch finds the minimum key for each group and column.
    pub key: u64,
    /// Whether to append the item's [`Extent::index`] to the list.
    pub listed: bool,
}

/// The size of one launch.
#[shared(bytes = 16)]
#[derive(Default)]
pub struct Extent {
    /// The number of rows of items.
    pub rows: u32,
    /// The number of columns of items.
    pub columns: u32,
    /// The number of groups, each of which filters every item.
    pub groups: u32,
    /// The number of bins in each group's histogram.
    pub bins: u32,
}

impl Extent {
    /// Numbers an item and a group. The numbers sort by column, then group, then row.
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

    /// The number of [`SPAN`]s that cover the columns.
    #[inline(always)]
    pub fn spans(&self) -> u32 {
        self.columns.div_ceil(SPAN)
    }

    /// The number of [`BATCH`]es that cover the groups.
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

/// The result arrays of a [`RawShape`], which all threads update atomically.
struct Outputs<'a> {
    counts: &'a [AtomicU64],
    least: &'a [AtomicU64],
    list: &'a [AtomicU64],
    listed: &'a AtomicU64,
}

/// The shape's arguments as they are passed to a device.
#[doc(hidden)]
#[shared(bytes = 88)]
pub struct RawShape {
    /// The size of the launch.
    pub extent: Extent,
    /// On a GPU, the first task of this launch and the one after its last. There is a task for
    /// each row, batch and span.
    pub tasks: [u32; 2],
    /// The histograms, as `u64`s indexed by `[group][bin]`. They start at zero.
    pub counts: RawSlice,
    /// The minimum keys, indexed by `[group][column]`. They start at [`NO_KEY`].
    pub least: RawSlice,
    /// The indices of the listed items, in no particular order, for as many as fit.
    pub list: RawSlice,
    /// One `u64`: the number of listed items, whether or not they fit.
    pub listed: RawSlice,
}

impl RawShape {
    /// # Safety
    ///
    /// The arrays must be live for `'a`, and changed meanwhile by atomics alone.
    #[inline(always)]
    unsafe fn outputs<'a>(&self) -> Outputs<'a> {
        // SAFETY: each array holds `u64`s, is live, and is only accessed atomically.
        unsafe {
            let listed = &self.listed.get::<AtomicU64>()[0];
            let (counts, least, list) = (self.counts.get(), self.least.get(), self.list.get());
            Outputs { counts, least, list, listed }
        }
    }
}

/// One CPU thread's unit of work: some rows, over one span of columns and one batch of groups.
#[doc(hidden)]
#[shared(bytes = 120)]
pub struct Part {
    /// The whole launch.
    pub shape: RawShape,
    /// The part's own histograms: a `u32` of zero for each bin of each group in the batch.
    pub counts: RawSlice,
    /// The start and end of the rows.
    pub rows: [u32; 2],
    /// The index of the span of columns.
    pub span: u32,
    /// The index of the batch of groups.
    pub batch: u32,
}

impl<K: MapReduce> Shape<K> for RawShape {
    const SIGNATURE: u64 = signature::<K>("map_reduce", &[]);
    type Part = Part;

    #[inline(always)]
    unsafe fn on_cpu(args: &Args<K>, part: &Part) {
        // SAFETY: the caller keeps the part's arrays live. Other threads use the outputs only
        // atomically, and the part's histograms not at all.
        let (outputs, counts) = unsafe { (part.shape.outputs(), part.counts.get_mut()) };
        cpu::reduce(args, *part, &outputs, counts);
    }
}
