//! The stencil shape: a cellular automaton on a grid, which does work only where cells are active.
//!
//! A step has two phases. First each cell computes its outflows to its eight neighbours
//! ([`Stencil::send`]). Then each cell is updated from its outflows and inflows ([`Stencil::settle`]).
//!
//! The grid is divided into tiles of 8 × 4 cells, and most tiles skip most of that work. A tile
//! computes outflows only while a cell in or next to it is changing. A tile that no flow touches gets
//! a cheaper update ([`Stencil::rest`]), and one with no live cell gets none.
//!
//! A device holds several independent copies of the grid, called *slots*, so that one launch can
//! advance many simulations. Each is run by one thread on the CPU, or by a group of one or more blocks
//! on the GPU. Create them with `Device::slots`.

mod cpu;
#[cfg(target_arch = "nvptx64")]
pub mod gpu;
mod slot;
mod sweep;
mod workers;

#[doc(hidden)]
pub use slot::Layout;

use crate::kernel::{Args, Attempt, Kernel, RawSlice, Shape, signature};
use crate::shared;
use crate::shared::Shared;

/// The number of cells in a tile.
pub const TILE: u32 = 32;
/// The number of values in a cell's state.
pub const FIELDS: usize = 5;
/// The state of a cell. The kernel decides what each field means.
pub type Fields = [f64; FIELDS];
/// A cell's fixed input, such as its altitude, from which its initial state is computed.
pub type Seed = [f64; 2];

/// The `(row, column)` offset of each neighbour: the four sides, then the four corners. Every array of
/// eight in this module is in this order.
pub const NEIGHBOURS: [(i32, i32); 8] =
    [(-1, 0), (0, -1), (0, 1), (1, 0), (-1, -1), (1, -1), (1, 1), (-1, 1)];

/// The flow from one cell to one neighbour in one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parcel {
    /// The quantity that flows, or +0 if there is none.
    pub amount: f64,
    /// A finite property that the flow carries, such as its temperature. It is arbitrary where the
    /// amount is zero.
    pub label: f64,
}

/// A kernel of the stencil shape. Its functions should be free of branches, so that they vectorise.
///
/// [`send`](Self::send) and [`settle`](Self::settle) define the automaton.
/// [`is_alive`](Self::is_alive), [`stirs`](Self::stirs), [`rest`](Self::rest) and
/// [`disturbs`](Self::disturbs) tell the shape where it can skip them without changing the result.
pub trait Stencil: Kernel<Params = (), Tables = ()> {
    /// The parameters of the transition rule. Each slot can have its own.
    type Rule: Shared;
    /// The index of the one field that may change while nothing flows, such as a temperature that
    /// falls. [`rest`](Self::rest) computes it. An index of [`FIELDS`] or more does not compile.
    const DRIFTING: usize;

    /// Computes a cell's initial state, which must not be [alive](Self::is_alive).
    fn seed(seed: Seed) -> Fields;

    /// Whether a cell is active: it can change, or have an outflow, without any inflow.
    fn is_alive(cell: Fields) -> bool;

    /// Whether a cell may have an outflow. This may be false only if the cell has none now, and will
    /// have none until it or a neighbour is [disturbed](Self::disturbs).
    fn stirs(rule: &Self::Rule, cell: Fields, around: &[Fields; 8]) -> bool;

    /// Computes a cell's outflow to each of its [`NEIGHBOURS`], and the [`Parcel::label`] of them all.
    fn send(rule: &Self::Rule, cell: Fields, around: &[Fields; 8]) -> ([f64; 8], f64);

    /// Computes a cell's state at the end of a step, from the sum of its outflows (`sent`) and the
    /// inflow from each neighbour (`received`). The first step is number 1.
    fn settle(
        rule: &Self::Rule,
        step: u32,
        cell: Fields,
        sent: f64,
        received: &[Parcel; 8],
    ) -> Fields;

    /// The fast path of [`settle`](Self::settle) for a cell with no outflow or inflow. It returns the
    /// new value of field [`DRIFTING`](Self::DRIFTING). The result may be `sure` only if no other field
    /// changes and the cell is not [disturbed](Self::disturbs); otherwise `settle` is called.
    fn rest(rule: &Self::Rule, cell: Fields) -> Attempt<f64>;

    /// Whether a change in a cell's state may start an outflow from it or from a neighbour.
    fn disturbs(before: Fields, after: Fields) -> bool;

    /// Applies a source, such as a vent, to its cell. This is done at the start of each step.
    fn feed(rule: &Self::Rule, step: u32, cell: Fields, amount: f64) -> Fields;

    /// A live cell's contribution to its slot's [`Weight`], such as its mass in fixed point.
    fn weight(cell: Fields) -> u64;
}

/// The sum and the maximum of [`Stencil::weight`] over a slot's live cells, by which the host can
/// decide when to stop. The cell of a source whose amount is zero is left out.
#[shared(bytes = 16)]
#[derive(Default)]
pub struct Weight {
    /// The sum of the weights.
    pub total: u64,
    /// The largest weight.
    pub most: u64,
}

/// A cell to which [`Stencil::feed`] is applied at every step of a job.
#[doc(hidden)]
#[shared(bytes = 16)]
pub struct Source {
    /// The cell's [`Layout::offset`].
    pub offset: u32,
    /// The cell's [`Layout::tile_of`]. A job's sources are sorted by this.
    pub tile: u32,
    /// The amount that is passed to [`Stencil::feed`].
    pub amount: f64,
}

/// A cell that is being copied to or from a slot.
#[doc(hidden)]
#[shared(bytes = 48)]
pub struct Record {
    /// The cell's [`Layout::offset`].
    pub offset: u64,
    /// The cell's state.
    pub fields: Fields,
}

/// What a launch does to one slot.
#[doc(hidden)]
#[shared(bytes = 24)]
#[derive(Default)]
pub struct Job {
    /// The index of the slot.
    pub slot: u32,
    /// The operation: one of this type's constants.
    pub task: u32,
    /// The number of steps that the slot has done before an [`ADVANCE`](Self::ADVANCE).
    pub steps_done: u32,
    /// The number of steps that it will have done afterwards.
    pub last_step: u32,
    /// The index of the job's first source, or of its first record.
    pub first_item: u32,
    /// The index after that of its last source or record.
    pub end_item: u32,
}

impl Job {
    /// Gives every cell its initial state. The slot's memory must be all zeros.
    pub const FILL: u32 = 0;
    /// Returns the listed tiles to their initial state. The host then treats the list as empty.
    pub const CLEAR: u32 = 1;
    /// Stores the records in the slot. No two may be of the same cell.
    pub const WRITE: u32 = 2;
    /// Makes a record of each cell of the listed tiles.
    pub const READ: u32 = 3;
    /// Takes one or more steps.
    pub const ADVANCE: u32 = 4;
}

/// The counters that a job's threads share, and that the host reads afterwards.
#[doc(hidden)]
#[shared(bytes = 24)]
#[derive(Default)]
pub struct Counters {
    /// The length of the slot's list of tiles that have ever been touched. The host carries it
    /// from one launch to the next.
    pub listed: u32,
    /// How many times a block has arrived at a barrier. It starts at 0.
    pub arrivals: u32,
    /// The slot's weight after the steps. It starts at 0.
    pub weight: Weight,
}

/// The shape's arguments as they are passed to a device.
#[doc(hidden)]
#[shared(bytes = 144)]
pub struct RawShape {
    /// The layout of every slot.
    pub layout: Layout,
    /// A [`Seed`] for each cell, margin included.
    pub seeds: RawSlice,
    /// The cells' values: [`Layout::numbers`] `f64`s for each slot.
    pub values: RawSlice,
    /// The tiles' marks and their list: [`Layout::words`] `u32`s for each slot.
    pub tracking: RawSlice,
    /// The [`Job`]s, no two of which are for the same slot.
    pub jobs: RawSlice,
    /// [`Counters`] for each job.
    pub counters: RawSlice,
    /// A [`Stencil::Rule`] for each job, if the jobs advance.
    pub rules: RawSlice,
    /// The [`Source`]s of all the jobs. None is in the margin.
    pub sources: RawSlice,
    /// The [`Record`]s of all the jobs. None that is to be written is in the margin.
    pub records: RawSlice,
}

/// One CPU thread's unit of work: one job.
#[doc(hidden)]
#[shared(bytes = 152)]
pub struct Part {
    /// The whole launch. The part writes only its own job's slot, counters and records.
    pub shape: RawShape,
    /// The index of the job.
    pub job: u64,
}

impl<K: Stencil> Shape<K> for RawShape {
    const SIGNATURE: u64 = {
        // Every entry and launch evaluates this, and `Slot::set` relies on it.
        assert!(K::DRIFTING < FIELDS, "`Stencil::DRIFTING` must be one of the five fields: 0 to 4");
        signature::<K>("stencil", &[crate::shared::layout::of::<K::Rule>()])
    };
    type Part = Part;

    #[inline(always)]
    unsafe fn on_cpu(_: &Args<K>, part: &Part) {
        // SAFETY: the caller passes the arrays that `RawShape` describes, and gives each job to one
        // thread, which is then all of that job's workers.
        unsafe { sweep::run_job::<K, _>(&mut cpu::Thread, &part.shape, part.job as usize) }
    }
}

/// Builds an array from `f(0)` to `f(7)`. The calls are unrolled, so that the array stays in registers.
#[inline(always)]
pub fn eight<T>(f: impl Fn(usize) -> T) -> [T; 8] {
    [f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)]
}
