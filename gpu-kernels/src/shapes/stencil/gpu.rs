//! The GPU form: a job's workers are the warps of a group of blocks, and a warp takes a tile with a
//! cell in each lane.
//!
//! Warp operations and barriers need every thread to take part. `sweep` guarantees that: outside the
//! closures that it gives to single threads, it branches only on values that are the same throughout a
//! warp, and it calls `barrier` only where the branches are the same for the whole job.

use super::slot::{Slot, TILE_WIDTH};
use super::workers::{TileTask, TileValues, Workers};
use super::{Counters, RawShape, Stencil, TILE, sweep};
use crate::device::{self, WARP, ballot, lane, shuffle};
use crate::kernel::RawLaunch;
use crate::shapes::unrolled;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

const _: () = assert!(TILE == WARP);

/// The body of a stencil kernel's PTX entry. The blocks are divided evenly among the jobs.
///
/// # Safety
///
/// The arrays must be as [`RawShape`] describes them. Each job must have the same number of blocks, of
/// whole warps. If that is more than one, the launch must be cooperative, so that all run at once.
#[inline(always)]
pub unsafe fn on_gpu<K: Stencil>(launch: &RawLaunch<RawShape, ()>) {
    let shape = &launch.shape;
    let ((block, all_blocks), (warp, warps)) = (device::block(), device::warp_in_block());
    let blocks = all_blocks / shape.jobs.len as u32;
    let job = (block / blocks) as usize;
    // SAFETY: `job` is less than the number of jobs, each of which has its own counters. Every thread of
    // the job's blocks makes this call, and no other block has the job's slot.
    unsafe {
        let counters = shape.counters.pointer::<Counters>().add(job);
        let mut workers = BlockGroup {
            // Consecutive tiles of the list go to different blocks, which spreads the busy ones.
            worker: warp * blocks + block % blocks,
            workers: warps * blocks,
            blocks,
            arrivals: AtomicU32::from_ptr(&raw mut (*counters).arrivals),
            awaited: 0,
        };
        sweep::run_job::<K, _>(&mut workers, shape, job);
    }
}

/// One thread's view of the blocks that run its job.
struct BlockGroup {
    /// This warp's index among the group's `workers` warps.
    worker: u32,
    workers: u32,
    blocks: u32,
    /// Counts the blocks that arrive at barriers. It is never reset, and wraps around.
    arrivals: &'static AtomicU32,
    /// The count that `arrivals` reaches when every block is at the current barrier.
    awaited: u32,
}

impl Workers for BlockGroup {
    type TileValues<const N: usize> = OwnCell<N>;

    #[inline(always)]
    fn for_each(&self, count: u32, visit: impl Fn(u32)) {
        let mut item = self.worker * WARP + lane();
        while item < count {
            visit(item);
            item += self.workers * WARP;
        }
    }

    #[inline(always)]
    fn for_each_tile(
        &self,
        count: u32,
        inspect: impl Fn(u32) -> (bool, TileTask),
        visit: impl Fn(TileTask),
    ) {
        let mut first = self.worker;
        while first < count {
            let index = first + lane() * self.workers;
            let (wanted, task) = if index < count { inspect(index) } else { Default::default() };
            // SAFETY: `first`, `count` and the vote are the same in every lane, so the whole warp runs
            // both loops together.
            unsafe {
                let mut lanes = ballot(wanted);
                while lanes != 0 {
                    let from = lanes.trailing_zeros();
                    lanes &= lanes - 1;
                    let (tile, flags) = (shuffle(task.tile, from), shuffle(task.flags, from));
                    visit(TileTask { tile, flags, touched: shuffle(task.touched, from) });
                }
            }
            first += self.workers * WARP;
        }
    }

    #[inline(always)]
    fn for_each_bit(bits: u32, visit: impl Fn(u32)) {
        if bits >> lane() & 1 != 0 {
            visit(lane());
        }
    }

    #[inline(always)]
    fn barrier(&mut self) {
        // SAFETY: `sweep` calls `barrier` from every thread of the job, and so of this block.
        unsafe { device::sync_block() };
        if self.blocks > 1 {
            self.awaited = self.awaited.wrapping_add(self.blocks);
            let mut has_met = false;
            // The first thread of each block reports its arrival, and spins until all have.
            if self.worker < self.blocks && lane() == 0 {
                device::fence();
                self.arrivals.fetch_add(1, Relaxed);
                let is_early =
                    || (self.arrivals.load(Relaxed).wrapping_sub(self.awaited) as i32) < 0;
                let mut panicked = false;
                while !(has_met | panicked) {
                    (has_met, panicked) = (!is_early(), device::has_panicked());
                }
                device::fence();
            }
            // If a panic ended the wait or the waiting thread, the list of tiles may be half written,
            // so the whole block stops.
            // SAFETY: `blocks` is the same in every thread, so the whole block takes this branch.
            if !unsafe { device::sync_block_any(has_met) } {
                device::exit();
            }
        }
    }

    #[inline(always)]
    fn compute<const N: usize>(
        slot: &Slot,
        tile: u32,
        values: impl Fn(usize) -> [f64; N],
    ) -> OwnCell<N> {
        OwnCell(values(own_offset(slot, tile)))
    }
}

/// `N` values for this lane's cell of a tile.
struct OwnCell<const N: usize>([f64; N]);

#[inline(always)]
fn own_offset(slot: &Slot, tile: u32) -> usize {
    slot.layout.offset_in(tile, lane() / TILE_WIDTH, lane() % TILE_WIDTH)
}

impl<const N: usize> TileValues<N> for OwnCell<N> {
    #[inline(always)]
    fn nonzero(&self, which: usize) -> u32 {
        // SAFETY: `sweep` calls this only in the visit of a tile, which the whole warp makes.
        unsafe { ballot(self.0[which] != 0.0) }
    }

    #[inline(always)]
    fn update(&mut self, which_lane: u32, change: impl Fn([f64; N]) -> [f64; N]) {
        if which_lane == lane() {
            self.0 = change(self.0);
        }
    }

    /// Skips the stores of unchanged values, since memory bandwidth limits the speed.
    #[inline(always)]
    fn store_changes<const COUNT: usize>(&self, slot: &Slot, tile: u32) {
        let offset = own_offset(slot, tile);
        let before = slot.cell(offset);
        unrolled(
            COUNT,
            #[inline(always)]
            |plane| {
                if self.0[plane].to_bits() != before[plane].to_bits() {
                    slot.set(plane, offset, self.0[plane]);
                }
            },
        );
    }

    #[inline(always)]
    fn store<const COUNT: usize>(&self, slot: &Slot, tile: u32, first_plane: usize) {
        for which in 0..COUNT {
            slot.set(first_plane + which, own_offset(slot, tile), self.0[which]);
        }
    }
}
