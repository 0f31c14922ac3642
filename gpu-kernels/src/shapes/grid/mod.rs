//! The grid shape, for stencils: at each step, every cell of a grid gets a new value from those around it.
//!
//! A step reads one array and writes another, so no cell sees a neighbour's new value. The cells are in
//! C's order: the last axis varies fastest.

mod around;
mod cpu;
#[cfg(target_arch = "nvptx64")]
pub mod gpu;
mod settings;

pub use around::{Around, Neighbours};
pub use settings::{Border, Grid, Stepped, Steps};

use crate::items::{Items, Source, write};
use crate::kernel::{Args, Kernel, RawSlice, Shape, signature};
use crate::launch::{self, Planned};
use crate::shared;
use crate::shared::{Shared, farther};
use around::Edges;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A kernel of the grid shape. `#[kernel(stencil)]` implements this.
pub trait Update: Kernel {
    /// The type of the grid's cells.
    type Cell: Shared;
    /// The elements of the first input, which has one for each cell, or `()` if there is none.
    type Left: Shared;
    /// The rest of an [item](crate::items).
    type Right: Source;
    /// The number of the grid's axes: 1, 2 or 3.
    const AXES: usize;
    /// How many cells away, along each axis, the kernel may look.
    const REACH: usize;

    /// Computes a cell's next value.
    fn update(
        args: &Args<Self>,
        neighbours: Neighbours<Self::Cell>,
        left: Self::Left,
        right: Self::Right,
    ) -> Self::Cell;
}

/// The kernel's reach along each of three axes, of which its own are the last.
const fn reach<K: Update>() -> [i32; 3] {
    let reach = K::REACH as i32;
    [if K::AXES > 2 { reach } else { 0 }, if K::AXES > 1 { reach } else { 0 }, reach]
}

/// The shape's arguments.
#[doc(hidden)]
#[shared(bytes = 400)]
pub struct RawShape {
    /// The inputs of all the cells.
    pub items: Items,
    /// The cells before the steps.
    pub from: RawSlice,
    /// The cells after the steps.
    pub to: RawSlice,
    /// A `u64`, which is raised to the bits of the greatest change in the last step. If the array is
    /// empty, that is not measured.
    pub change: RawSlice,
    /// The first cell for a CPU thread, and the one after its last.
    pub part: [u64; 2],
    /// The grid's lengths, with leading axes of length 1. None is under the kernel's reach along it.
    pub size: [i32; 3],
    /// Each axis's [`Border`].
    pub borders: [u32; 3],
    /// The number of steps: 1 on the CPU, and up to [`Plan::steps_at_once`] on a GPU.
    pub steps: u64,
}

impl RawShape {
    /// The index of the cell at a place in the grid.
    #[inline(always)]
    fn index(&self, [z, y, x]: [i32; 3]) -> usize {
        (z as usize * self.size[1] as usize + y as usize) * self.size[2] as usize + x as usize
    }

    /// Whether a coordinate is in a fixed border.
    #[inline(always)]
    fn is_fixed<K: Update>(&self, axis: usize, at: i32) -> bool {
        let reach = reach::<K>()[axis];
        let is_near_edge = (at < reach) | (at >= self.size[axis] - reach);
        (reach > 0) & (self.borders[axis] == Border::Fixed as u32) & is_near_edge
    }

    /// The neighbours in `from` of the cell with that index. `at` is its place, or `None` if it is known
    /// to be further from every edge than the kernel reaches.
    ///
    /// # Safety
    ///
    /// `from` must be live and unchanging for `'a`, and the index and place must be as described.
    #[inline(always)]
    unsafe fn neighbours<'a, K: Update>(
        &self,
        index: usize,
        at: Option<[i32; 3]>,
    ) -> Neighbours<'a, K::Cell> {
        let [_, rows, columns] = self.size.map(|length| length as isize);
        let wraps = self.borders.map(|border| border == Border::Periodic as u32);
        let edges = at.map(|at| Edges { at, size: self.size, wraps });
        // SAFETY: the cell is in `from`. Either all within its reach are too, or `edges` keeps them there.
        unsafe {
            let centre = (self.from.address as *const K::Cell).add(index);
            Neighbours::new(centre, [rows * columns, columns, 1], reach::<K>(), edges)
        }
    }

    /// Calls the kernel on the cell with that index.
    ///
    /// # Safety
    ///
    /// The inputs must be live, on the device that `ON_GPU` says, and the index must be a cell's.
    #[inline(always)]
    unsafe fn update<K: Update, const ON_GPU: bool>(
        &self,
        args: &Args<K>,
        index: usize,
        neighbours: Neighbours<K::Cell>,
    ) -> K::Cell {
        // SAFETY: the caller promises live inputs, which have an element for each cell.
        let (left, right) = unsafe { self.items.item::<_, _, ON_GPU>(index) };
        K::update(args, neighbours, left, right)
    }

    /// Takes one step at any place in the grid, and returns the change if that is measured.
    ///
    /// # Safety
    ///
    /// The arrays must be live, on the device that `ON_GPU` says, and no other thread may write that cell.
    #[inline(always)]
    unsafe fn step_at<K: Update, const ON_GPU: bool>(&self, args: &Args<K>, at: [i32; 3]) -> f64 {
        let index = self.index(at);
        let is_fixed = self.is_fixed::<K>(0, at[0])
            | self.is_fixed::<K>(1, at[1])
            | self.is_fixed::<K>(2, at[2]);
        // SAFETY: the caller promises live arrays that hold this cell, and sole use of it in `to`.
        unsafe {
            let neighbours = self.neighbours::<K>(index, Some(at));
            let old = neighbours.centre();
            let new =
                if is_fixed { old } else { self.update::<K, ON_GPU>(args, index, neighbours) };
            write::<_, ON_GPU>((self.to.address as *mut K::Cell).add(index), new);
            if is_fixed || self.change.len == 0 { 0.0 } else { old.distance(new) }
        }
    }

    /// Raises the measured change to that of some cells.
    ///
    /// # Safety
    ///
    /// `change` must be live, and be used meanwhile only through atomics.
    #[inline(always)]
    unsafe fn report(&self, change: f64) {
        let bits = farther(change, 0.0).to_bits();
        // SAFETY: the caller promises that the word is live, and is only used through atomics.
        if let [word] = unsafe { self.change.get::<AtomicU64>() }
            && word.load(Relaxed) < bits
        {
            word.fetch_max(bits, Relaxed);
        }
    }
}

impl<K: Update> Shape<K> for RawShape {
    const SIGNATURE: u64 = {
        assert!(matches!(K::AXES, 1..=3), "a stencil's grid has one, two or three axes");
        assert!(K::REACH <= 1024, "a stencil reaches at most 1024 cells");
        let (axes, reach) = (K::AXES as u64, K::REACH as u64);
        signature::<K>("grid", &[K::Cell::HASH, K::Left::HASH, K::Right::HASH, axes, reach])
    };
    type Part = Self;

    #[inline(always)]
    unsafe fn on_cpu(args: &Args<K>, part: &Self) {
        // SAFETY: the caller promises live arrays of `K`'s types, and sole use of this part of `to`.
        unsafe { cpu::step(args, part) }
    }
}

/// How a GPU's blocks share out the grid.
#[doc(hidden)]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Plan {
    /// The kernel's reach along each of three axes.
    pub reach: [i32; 3],
    /// The size of the patch of cells that a block writes.
    pub patch: [i32; 3],
    /// The most steps in one launch.
    pub steps_at_once: u32,
    /// The warps in a block.
    pub warps: u32,
    /// The shared memory that a block needs.
    pub shared_bytes: u32,
}

/// The width of the halo round a patch in shared memory.
const HALO: i32 = 4;
/// The rows of such a patch, with its halo.
const SHARED_ROWS: i32 = 48;
/// The warps that step such a patch. A small grid has one block on each multiprocessor, so they must be many.
const SHARED_WARPS: i32 = 16;

impl Plan {
    /// A plane grid of small cells is stepped several times in shared memory, which saves both traffic to
    /// the card's memory and launches. Each step spoils as much of the halo as the kernel reaches. Two
    /// copies of a patch and its halo fill the 48 kB that any card gives a block.
    const fn of<K: Update>() -> Self {
        let (bytes, reach) = (size_of::<K::Cell>() as i32, reach::<K>());
        let (rows, columns) = (SHARED_ROWS, if bytes <= 8 { 64 } else { 32 });
        let patch = match K::AXES {
            1 => [1, 1, 1024],
            2 => [1, 16, 32],
            _ => [4, 8, 32],
        };
        match (K::AXES, K::REACH, bytes) {
            (2, 1..=2, ..=16) => Self {
                reach,
                patch: [1, rows - 2 * HALO, columns - 2 * HALO],
                steps_at_once: (HALO / reach[2]) as u32,
                warps: SHARED_WARPS as u32,
                shared_bytes: (2 * rows * columns * bytes) as u32,
            },
            _ => Self { reach, patch, steps_at_once: 1, warps: 8, shared_bytes: 0 },
        }
    }

    /// The number of patches along each axis of a grid.
    #[inline(always)]
    pub fn patches(self, size: [i32; 3]) -> [u32; 3] {
        [0, 1, 2].map(|axis| (size[axis] as u32).div_ceil(self.patch[axis] as u32))
    }
}

impl<K: Update> Planned<K> for RawShape {
    type Outcome = Stepped;
    const PLAN: launch::Plan = launch::Plan::Grid(Plan::of::<K>());
}
