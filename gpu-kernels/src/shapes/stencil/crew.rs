//! What the sweep needs of a device.

use super::slot::Slot;

/// The workers that do one job together.
pub(super) trait Crew {
    /// How they hold a tile.
    type Lanes<const N: usize>: Lanes<N>;

    /// Visits each item with one thread.
    fn each(&self, count: u32, visit: impl Fn(u32));

    /// Looks at each index with one thread, and visits what that finds with a whole tile's worker.
    fn each_tile(
        &self,
        count: u32,
        look: impl Fn(u32) -> (bool, [u32; 3]),
        visit: impl Fn([u32; 3]),
    );

    /// Visits each set bit with one thread of a tile's worker.
    fn each_bit(bits: u32, visit: impl Fn(u32));

    /// Waits for the crew, and makes what it wrote visible.
    fn barrier(&mut self);

    /// Computes some numbers from the place of each cell of a tile.
    fn lanes<const N: usize>(
        slot: &Slot,
        tile: u32,
        numbers: impl Fn(usize) -> [f64; N],
    ) -> Self::Lanes<N>;
}

/// `N` numbers for each cell of a tile.
pub(super) trait Lanes<const N: usize> {
    /// A bit for each cell in which that number is not zero.
    fn nonzero(&self, which: usize) -> u32;

    /// Changes one cell's numbers.
    fn update(&mut self, lane: u32, change: impl Fn([f64; N]) -> [f64; N]);

    /// Writes the first numbers to consecutive planes.
    fn store<const COUNT: usize>(&self, slot: &Slot, tile: u32, first_plane: usize);

    /// The same to the first planes, most of which seldom change.
    #[inline(always)]
    fn store_changes<const COUNT: usize>(&self, slot: &Slot, tile: u32) {
        self.store::<COUNT>(slot, tile, 0);
    }
}
