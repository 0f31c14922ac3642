//! The CPU form: a crew is one thread, and each row of a tile is a vector.

use super::TILE;
use super::crew::{Crew, Lanes};
use super::slot::{HIGH, Slot, WIDE};

pub struct Thread;

#[repr(align(64))]
pub struct Planes<const N: usize>([[f64; TILE as usize]; N]);

impl Crew for Thread {
    type Lanes<const N: usize> = Planes<N>;

    #[inline(always)]
    fn each(&self, count: u32, visit: impl Fn(u32)) {
        for item in 0..count {
            visit(item);
        }
    }

    #[inline(always)]
    fn each_tile(
        &self,
        count: u32,
        look: impl Fn(u32) -> (bool, [u32; 3]),
        visit: impl Fn([u32; 3]),
    ) {
        for index in 0..count {
            if let (true, found) = look(index) {
                visit(found);
            }
        }
    }

    #[inline(always)]
    fn each_bit(mut bits: u32, visit: impl Fn(u32)) {
        while bits != 0 {
            visit(bits.trailing_zeros());
            bits &= bits - 1;
        }
    }

    #[inline(always)]
    fn barrier(&mut self) {}

    #[inline(always)]
    fn lanes<const N: usize>(
        slot: &Slot,
        tile: u32,
        numbers: impl Fn(usize) -> [f64; N],
    ) -> Planes<N> {
        let mut lanes = Planes([[0.0; TILE as usize]; N]);
        for row in 0..HIGH {
            let first = slot.layout.place_in(tile, row, 0);
            // Through a row of its own, which the compiler knows that the loads cannot touch.
            let mut vectors = [[0.0; WIDE as usize]; N];
            for column in 0..WIDE as usize {
                for (vector, number) in vectors.iter_mut().zip(numbers(first + column)) {
                    vector[column] = number;
                }
            }
            for (plane, vector) in lanes.0.iter_mut().zip(vectors) {
                plane.as_chunks_mut().0[row as usize] = vector;
            }
        }
        lanes
    }
}

impl<const N: usize> Lanes<N> for Planes<N> {
    #[inline(always)]
    fn nonzero(&self, which: usize) -> u32 {
        let mut bits = 0;
        for (lane, &number) in self.0[which].iter().enumerate() {
            bits |= u64::from(number != 0.0) << lane;
        }
        bits as u32
    }

    #[inline(always)]
    fn update(&mut self, lane: u32, change: impl Fn([f64; N]) -> [f64; N]) {
        let lane = (lane % TILE) as usize;
        let numbers = change(core::array::from_fn(|which| self.0[which][lane]));
        for (plane, number) in self.0.iter_mut().zip(numbers) {
            plane[lane] = number;
        }
    }

    #[inline(always)]
    fn store<const COUNT: usize>(&self, slot: &Slot, tile: u32, first_plane: usize) {
        for (which, plane) in self.0[..COUNT].iter().enumerate() {
            for (row, numbers) in (0..HIGH).zip(plane.as_chunks::<{ WIDE as usize }>().0) {
                let first = slot.layout.place_in(tile, row, 0);
                for (column, &number) in numbers.iter().enumerate() {
                    slot.set(first_plane + which, first + column, number);
                }
            }
        }
    }
}
