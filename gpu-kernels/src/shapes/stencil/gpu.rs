//! The GPU form: a crew is one or more blocks, and a warp takes a tile with a cell in each lane.
//!
//! The sweep branches only on values that are the same throughout a warp, and comes to a barrier
//! only with the whole crew. That is what the `unsafe` calls here rely on.

use super::slot::{Slot, WIDE};
use super::{RawShape, Report, Stencil, TILE, sweep};
use crate::device::{self, WARP, ballot, lane, shuffle};
use crate::kernel::RawLaunch;
use crate::shapes::unrolled;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

const _: () = assert!(TILE == WARP);

/// The body of a PTX entry.
///
/// # Safety
///
/// The shape's arrays must be as it describes them, with every place outside the margin. Each job
/// must have the same number of blocks, of whole warps; if more than one, all must run at once.
#[inline(always)]
pub unsafe fn on_gpu<K: Stencil>(launch: &RawLaunch<RawShape, ()>) {
    let shape = &launch.shape;
    let ((block, all_blocks), (warp, warps)) = (device::block(), device::warp_in_block());
    let blocks = all_blocks / shape.jobs.len as u32;
    let job = (block / blocks) as usize;
    // SAFETY: the caller's promise.
    unsafe {
        let report = shape.reports.pointer::<Report>().add(job);
        let mut crew = Crew {
            // Neighbours on the list go to different blocks, which spreads the busy tiles.
            worker: warp * blocks + block % blocks,
            workers: warps * blocks,
            blocks,
            arrivals: AtomicU32::from_ptr(&raw mut (*report).arrivals),
            awaited: 0,
        };
        sweep::work::<K>(&mut crew, shape, job);
    }
}

pub struct Crew {
    /// This warp's number in the crew.
    worker: u32,
    workers: u32,
    blocks: u32,
    arrivals: &'static AtomicU32,
    awaited: u32,
}

impl Crew {
    /// Visits each item with one thread.
    #[inline(always)]
    pub fn each(&self, count: u32, visit: impl Fn(u32)) {
        let mut item = self.worker * WARP + lane();
        while item < count {
            visit(item);
            item += self.workers * WARP;
        }
    }

    /// Looks at each index with one thread, and visits what that finds with its whole warp.
    #[inline(always)]
    pub fn each_tile(
        &self,
        count: u32,
        look: impl Fn(u32) -> (bool, [u32; 3]),
        visit: impl Fn([u32; 3]),
    ) {
        let mut first = self.worker;
        while first < count {
            let index = first + lane() * self.workers;
            let (wanted, [a, b, c]) = if index < count { look(index) } else { (false, [0; 3]) };
            // SAFETY: see the module.
            unsafe {
                let mut lanes = ballot(wanted);
                while lanes != 0 {
                    let from = lanes.trailing_zeros();
                    lanes &= lanes - 1;
                    visit([shuffle(a, from), shuffle(b, from), shuffle(c, from)]);
                }
            }
            first += self.workers * WARP;
        }
    }

    /// Visits each set bit with the lane of that number.
    #[inline(always)]
    pub fn each_bit(bits: u32, visit: impl Fn(u32)) {
        if bits >> lane() & 1 != 0 {
            visit(lane());
        }
    }

    /// Waits for the crew, and makes what it wrote visible.
    #[inline(always)]
    pub fn barrier(&mut self) {
        // SAFETY: see the module.
        unsafe { device::sync_block() };
        if self.blocks > 1 {
            self.awaited = self.awaited.wrapping_add(self.blocks);
            if self.worker < self.blocks && lane() == 0 {
                device::fence();
                self.arrivals.fetch_add(1, Relaxed);
                let is_early =
                    || (self.arrivals.load(Relaxed).wrapping_sub(self.awaited) as i32) < 0;
                while is_early() & !device::has_panicked() {}
                device::fence();
            }
            // SAFETY: see the module.
            unsafe { device::sync_block() };
        }
    }
}

/// `N` numbers for this lane's cell of a tile.
pub struct Lanes<const N: usize>([f64; N]);

#[inline(always)]
fn own_place(slot: &Slot, tile: u32) -> usize {
    slot.layout.place_in(tile, lane() / WIDE, lane() % WIDE)
}

impl<const N: usize> Lanes<N> {
    #[inline(always)]
    pub(super) fn of(slot: &Slot, tile: u32, numbers: impl Fn(usize) -> [f64; N]) -> Self {
        Self(numbers(own_place(slot, tile)))
    }

    /// A bit for each cell in which that number is not zero.
    #[inline(always)]
    pub fn nonzero(&self, which: usize) -> u32 {
        // SAFETY: see the module.
        unsafe { ballot(self.0[which] != 0.0) }
    }

    /// Changes one cell's numbers.
    #[inline(always)]
    pub fn update(&mut self, which_lane: u32, change: impl Fn([f64; N]) -> [f64; N]) {
        if which_lane == lane() {
            self.0 = change(self.0);
        }
    }

    /// Writes the first numbers to the first planes. Most fields seldom change, and memory binds.
    #[inline(always)]
    pub(super) fn store_changes<const COUNT: usize>(&self, slot: &Slot, tile: u32) {
        let place = own_place(slot, tile);
        let before = slot.cell(place);
        unrolled(
            COUNT,
            #[inline(always)]
            |plane| {
                if self.0[plane].to_bits() != before[plane].to_bits() {
                    slot.set(plane, place, self.0[plane]);
                }
            },
        );
    }

    /// Writes the first numbers to consecutive planes.
    #[inline(always)]
    pub(super) fn store<const COUNT: usize>(&self, slot: &Slot, tile: u32, first_plane: usize) {
        for which in 0..COUNT {
            slot.set(first_plane + which, own_place(slot, tile), self.0[which]);
        }
    }
}
