//! The stencil shape: an automaton on a grid, whose work follows its active cells.
//!
//! A step has two phases. First cells *send* parcels to their eight neighbours, and then each cell
//! *settles* with what it sent and received. The grid is cut into tiles of 8 × 4 cells. A tile
//! sends only while something near it is changing, and merely *rests* while no parcel touches it.
//!
//! A device holds many copies of the grid, called slots. A launch has a [`Job`] for each of some
//! slots, and gives each job a crew: one thread on the CPU, and one or more blocks on the GPU.

mod cpu;
mod crew;
#[cfg(target_arch = "nvptx64")]
mod gpu;
mod slot;
mod sweep;

#[cfg(target_arch = "nvptx64")]
pub use gpu::on_gpu;
pub use slot::Layout;

use crate::kernel::{Args, Attempt, Kernel, RawSlice, Shape, signature};
use crate::shared::{Shared, layout, shared_struct};

/// Cells in a tile.
pub const TILE: u32 = 32;
/// Numbers in a cell.
pub const FIELDS: usize = 5;
/// The state of a cell.
pub type Fields = [f64; FIELDS];
/// What the map gives each cell, from which every slot starts.
pub type Seed = [f64; 2];

/// Steps down and right to each neighbour: four sides, then four corners.
pub const NEIGHBOURS: [(i32, i32); 8] =
    [(-1, 0), (0, -1), (0, 1), (1, 0), (-1, -1), (1, -1), (1, 1), (-1, 1)];

/// What one cell sends to one neighbour.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parcel {
    /// How much; +0 for nothing.
    pub amount: f64,
    /// A finite number that goes with it. With no amount it is arbitrary.
    pub label: f64,
}

/// A kernel of the stencil shape. Its functions should be free of branches.
pub trait Stencil: Kernel<Params = (), Tables = ()> {
    /// The parameters of one job.
    type Rule: Shared;
    /// The field that [`rest`](Self::rest) changes: under [`FIELDS`].
    const DRIFTING: usize;

    /// A cell before anything has happened to it. It must not be alive.
    fn seed(seed: Seed) -> Fields;

    /// Whether a cell can change, or send, without receiving anything.
    fn is_alive(cell: Fields) -> bool;

    /// False only if the cell sends nothing until it or a neighbour is [disturbed](Self::disturbs).
    fn stirs(rule: &Self::Rule, cell: Fields, around: &[Fields; 8]) -> bool;

    /// The amounts for the [`NEIGHBOURS`], and their one label.
    fn send(rule: &Self::Rule, cell: Fields, around: &[Fields; 8]) -> ([f64; 8], f64);

    /// The cell at the end of a step in which it `sent` that much in all.
    fn settle(
        rule: &Self::Rule,
        step: u32,
        cell: Fields,
        sent: f64,
        received: &[Parcel; 8],
    ) -> Fields;

    /// The drifting field after [`settle`](Self::settle) with no parcels. Sure only if nothing else
    /// changes, and the cell is not disturbed.
    fn rest(rule: &Self::Rule, cell: Fields) -> Attempt<f64>;

    /// Whether a change may make the cell or a neighbour stir.
    fn disturbs(before: Fields, after: Fields) -> bool;

    /// What a [`Source`] does to its cell at the start of each step.
    fn feed(rule: &Self::Rule, step: u32, cell: Fields, amount: f64) -> Fields;

    /// A live cell's part in the slot's [`Weight`].
    fn weight(cell: Fields) -> u64;
}

shared_struct! {
    /// A cell that is fed at every step of a job.
    pub struct Source [16 bytes] {
        /// See [`Layout::place`].
        pub place: u32,
        /// Its [`Layout::tile_of`]. A job's sources are in order of this.
        pub tile: u32,
        /// Passed to [`Stencil::feed`].
        pub amount: f64,
    }
}

shared_struct! {
    /// A cell on its way to or from a slot.
    pub struct Record [48 bytes] {
        /// See [`Layout::place`].
        pub place: u64,
        /// Its state.
        pub fields: Fields,
    }
}

shared_struct! {
    /// What a launch does to one slot.
    pub struct Job [24 bytes] {
        /// Which slot.
        pub slot: u32,
        /// One of this type's constants.
        pub task: u32,
        /// The steps done before and after, for [`ADVANCE`](Self::ADVANCE).
        pub steps: [u32; 2],
        /// The start and end of its sources, or of its records.
        pub items: [u32; 2],
    }
}

impl Job {
    /// Seeds every cell of a slot that is all zeros.
    pub const FILL: u32 = 0;
    /// Seeds the listed tiles again. The list is then to be taken as empty.
    pub const CLEAR: u32 = 1;
    /// Stores the records, whose places all differ.
    pub const WRITE: u32 = 2;
    /// Makes a record of each cell of the listed tiles.
    pub const READ: u32 = 3;
    /// Takes one or more steps.
    pub const ADVANCE: u32 = 4;
}

shared_struct! {
    /// What a job's crew counts together.
    pub struct Report [24 bytes] {
        /// The tiles that anything has touched. It starts at the slot's last count.
        pub listed: u32,
        /// Blocks that have come to a barrier. It starts at 0.
        pub arrivals: u32,
        /// After the steps. It starts at 0.
        pub weight: Weight,
    }
}

shared_struct! {
    /// The [weights](Stencil::weight) of a slot's live cells, but for sources of no amount.
    pub struct Weight [16 bytes] {
        /// Their sum.
        pub total: u64,
        /// The greatest.
        pub most: u64,
    }
}

shared_struct! {
    /// The shape's arguments. On the CPU the addresses are the host's.
    pub struct RawShape [144 bytes] {
        /// Of each slot.
        pub layout: Layout,
        /// A [`Seed`] for each place.
        pub seeds: RawSlice,
        /// [`Layout::numbers`] `f64`s for each slot.
        pub numbers: RawSlice,
        /// [`Layout::words`] `u32`s for each slot.
        pub words: RawSlice,
        /// [`Job`]s, for slots that all differ.
        pub jobs: RawSlice,
        /// A [`Report`] for each job.
        pub reports: RawSlice,
        /// A [`Stencil::Rule`] for each job, if they advance.
        pub rules: RawSlice,
        /// [`Source`]s.
        pub sources: RawSlice,
        /// [`Record`]s.
        pub records: RawSlice,
    }
}

shared_struct! {
    /// One job, on a CPU.
    pub struct Part [152 bytes] {
        /// The whole launch, with every place outside the margin. The part writes its job's slot,
        /// report and records alone.
        pub shape: RawShape,
        /// Which job.
        pub job: u64,
    }
}

impl<K: Stencil> Shape<K> for RawShape {
    const SIGNATURE: u64 = {
        assert!(K::DRIFTING < FIELDS, "`Stencil::DRIFTING` must be one of the five fields: 0 to 4");
        signature::<K>("stencil", &[layout::of::<K::Rule>()])
    };
    type Part = Part;

    #[inline(always)]
    unsafe fn on_cpu(_: &Args<K>, part: &Part) {
        // SAFETY: the caller's promise; this thread is the whole crew.
        unsafe { sweep::work::<K, _>(&mut cpu::Thread, &part.shape, part.job as usize) }
    }
}

/// Calls `f` on 0 to 7, unrolled, so that arrays stay in registers.
#[inline(always)]
pub fn eight<T>(f: impl Fn(usize) -> T) -> [T; 8] {
    [f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)]
}
