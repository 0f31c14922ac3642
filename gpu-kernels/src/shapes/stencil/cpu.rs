//! The CPU form: a job has one worker, which is a thread, and each row of a tile is a vector.

use super::TILE;
use super::slot::{Slot, TILE_HEIGHT, TILE_WIDTH};
use super::workers::{TileTask, TileValues, Workers};
use crate::shapes::lanes::mask;

/// The one worker of a job.
pub struct Thread;

/// A tile's values as a structure of arrays, aligned for vector loads.
#[repr(align(64))]
pub struct Planes<const N: usize>([[f64; TILE as usize]; N]);

impl Workers for Thread {
    type TileValues<const N: usize> = Planes<N>;

    #[inline(always)]
    fn for_each(&self, count: u32, visit: impl Fn(u32)) {
        for item in 0..count {
            visit(item);
        }
    }

    #[inline(always)]
    fn for_each_tile(
        &self,
        count: u32,
        inspect: impl Fn(u32) -> (bool, TileTask),
        visit: impl Fn(TileTask),
    ) {
        for index in 0..count {
            if let (true, task) = inspect(index) {
                visit(task);
            }
        }
    }

    #[inline(always)]
    fn for_each_bit(mut bits: u32, visit: impl Fn(u32)) {
        while bits != 0 {
            visit(bits.trailing_zeros());
            bits &= bits - 1;
        }
    }

    #[inline(always)]
    fn barrier(&mut self) {}

    #[inline(always)]
    fn compute<const N: usize>(
        slot: &Slot,
        tile: u32,
        values: impl Fn(usize) -> [f64; N],
    ) -> Planes<N> {
        let mut planes = Planes([[0.0; TILE as usize]; N]);
        for row in 0..TILE_HEIGHT {
            let first = slot.layout.offset_in(tile, row, 0);
            // Collect the row in a local array. The compiler then knows that the stores cannot alias
            // the kernel's loads, and vectorises the loop.
            let mut vectors = [[0.0; TILE_WIDTH as usize]; N];
            for column in 0..TILE_WIDTH as usize {
                for (vector, value) in vectors.iter_mut().zip(values(first + column)) {
                    vector[column] = value;
                }
            }
            for (plane, vector) in planes.0.iter_mut().zip(vectors) {
                plane.as_chunks_mut().0[row as usize] = vector;
            }
        }
        planes
    }
}

impl<const N: usize> TileValues<N> for Planes<N> {
    #[inline(always)]
    fn nonzero(&self, which: usize) -> u32 {
        mask(&self.0[which], |value| value != 0.0)
    }

    #[inline(always)]
    fn update(&mut self, lane: u32, change: impl Fn([f64; N]) -> [f64; N]) {
        let lane = (lane % TILE) as usize;
        let values = change(core::array::from_fn(|which| self.0[which][lane]));
        for (plane, value) in self.0.iter_mut().zip(values) {
            plane[lane] = value;
        }
    }

    #[inline(always)]
    fn store<const COUNT: usize>(&self, slot: &Slot, tile: u32, first_plane: usize) {
        for (which, plane) in self.0[..COUNT].iter().enumerate() {
            let (rows, _) = plane.as_chunks::<{ TILE_WIDTH as usize }>();
            for (row, values) in (0..TILE_HEIGHT).zip(rows) {
                let first = slot.layout.offset_in(tile, row, 0);
                for (column, &value) in values.iter().enumerate() {
                    slot.set(first_plane + which, first + column, value);
                }
            }
        }
    }
}
