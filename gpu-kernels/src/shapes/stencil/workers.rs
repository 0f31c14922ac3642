//! What the stencil's algorithm needs from a device.

use super::slot::Slot;

/// A tile to work on, and what was read about it while choosing it.
#[derive(Clone, Copy, Default)]
pub(super) struct TileTask {
    pub tile: u32,
    /// The tile's `Mark::Flags`.
    pub flags: u32,
    /// 1 if a flow may have touched the tile in this step, and otherwise 0.
    pub touched: u32,
}

/// The workers that run one job together. A worker handles one tile at a time: it is a thread on the
/// CPU, and a warp on the GPU.
pub(super) trait Workers {
    /// How a worker holds `N` values for each cell of a tile.
    type TileValues<const N: usize>: TileValues<N>;

    /// Calls `visit` on each of `0..count`, on one thread each.
    fn for_each(&self, count: u32, visit: impl Fn(u32));

    /// Calls `inspect` on each of `0..count`, on one thread each. For each task that comes back with
    /// `true`, one whole worker calls `visit`.
    fn for_each_tile(
        &self,
        count: u32,
        inspect: impl Fn(u32) -> (bool, TileTask),
        visit: impl Fn(TileTask),
    );

    /// Calls `visit` on the position of each set bit, on one thread each of the calling worker.
    fn for_each_bit(bits: u32, visit: impl Fn(u32));

    /// Waits for all the workers, and makes their writes visible to one another.
    fn barrier(&mut self);

    /// Calls `values` on the offset of each cell of a tile, and collects the results.
    fn compute<const N: usize>(
        slot: &Slot,
        tile: u32,
        values: impl Fn(usize) -> [f64; N],
    ) -> Self::TileValues<N>;
}

/// `N` values for each cell of a tile. A cell's *lane* is its row-major index within the tile.
pub(super) trait TileValues<const N: usize> {
    /// A bit mask of the lanes in which the value with index `which` is not zero.
    fn nonzero(&self, which: usize) -> u32;

    /// Changes the values of one lane.
    fn update(&mut self, lane: u32, change: impl Fn([f64; N]) -> [f64; N]);

    /// Writes the first `COUNT` values of each cell to consecutive planes of a slot.
    fn store<const COUNT: usize>(&self, slot: &Slot, tile: u32, first_plane: usize);

    /// Writes the first `COUNT` values of each cell to the first planes. Most of them seldom change,
    /// so a device may skip those that the slot already holds.
    #[inline(always)]
    fn store_changes<const COUNT: usize>(&self, slot: &Slot, tile: u32) {
        self.store::<COUNT>(slot, tile, 0);
    }
}
