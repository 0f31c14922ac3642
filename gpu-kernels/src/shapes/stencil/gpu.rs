//! The GPU form: a crew is one or more blocks, and a warp takes a tile with a cell in each lane.
//!
//! The sweep branches only on values that are the same throughout a warp, and comes to a barrier
//! only with the whole crew. That is what the `unsafe` calls here rely on.

use super::crew::{Crew, Lanes};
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
        let mut crew = Blocks {
            // Neighbours on the list go to different blocks, which spreads the busy tiles.
            worker: warp * blocks + block % blocks,
            workers: warps * blocks,
            blocks,
            arrivals: AtomicU32::from_ptr(&raw mut (*report).arrivals),
            awaited: 0,
        };
        sweep::work::<K, _>(&mut crew, shape, job);
    }
}

struct Blocks {
    /// This warp's number in the crew.
    worker: u32,
    workers: u32,
    blocks: u32,
    arrivals: &'static AtomicU32,
    awaited: u32,
}

impl Crew for Blocks {
    type Lanes<const N: usize> = OwnCell<N>;

    #[inline(always)]
    fn each(&self, count: u32, visit: impl Fn(u32)) {
        let mut item = self.worker * WARP + lane();
        while item < count {
            visit(item);
            item += self.workers * WARP;
        }
    }

    #[inline(always)]
    fn each_tile(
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

    #[inline(always)]
    fn each_bit(bits: u32, visit: impl Fn(u32)) {
        if bits >> lane() & 1 != 0 {
            visit(lane());
        }
    }

    #[inline(always)]
    fn barrier(&mut self) {
        // SAFETY: see the module.
        unsafe { device::sync_block() };
        if self.blocks > 1 {
            self.awaited = self.awaited.wrapping_add(self.blocks);
            let mut has_met = false;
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
            // If a panic ended the wait or the waiting thread, the list may be half written.
            // SAFETY: see the module.
            if !unsafe { device::sync_block_any(has_met) } {
                device::exit();
            }
        }
    }

    #[inline(always)]
    fn lanes<const N: usize>(
        slot: &Slot,
        tile: u32,
        numbers: impl Fn(usize) -> [f64; N],
    ) -> OwnCell<N> {
        OwnCell(numbers(own_place(slot, tile)))
    }
}

/// `N` numbers for this lane's cell of a tile.
struct OwnCell<const N: usize>([f64; N]);

#[inline(always)]
fn own_place(slot: &Slot, tile: u32) -> usize {
    slot.layout.place_in(tile, lane() / WIDE, lane() % WIDE)
}

impl<const N: usize> Lanes<N> for OwnCell<N> {
    #[inline(always)]
    fn nonzero(&self, which: usize) -> u32 {
        // SAFETY: see the module.
        unsafe { ballot(self.0[which] != 0.0) }
    }

    #[inline(always)]
    fn update(&mut self, which_lane: u32, change: impl Fn([f64; N]) -> [f64; N]) {
        if which_lane == lane() {
            self.0 = change(self.0);
        }
    }

    /// Compares first, since the memory limits the speed.
    #[inline(always)]
    fn store_changes<const COUNT: usize>(&self, slot: &Slot, tile: u32) {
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

    #[inline(always)]
    fn store<const COUNT: usize>(&self, slot: &Slot, tile: u32, first_plane: usize) {
        for which in 0..COUNT {
            slot.set(first_plane + which, own_place(slot, tile), self.0[which]);
        }
    }
}
