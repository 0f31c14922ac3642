//! The scan shape, for a running sum: `output[i] = value(0) + … + value(i)`.
//!
//! Integers are summed exactly. Floats are rounded at each addition, in an order that depends only on the
//! index and on the size of the type. Each [row](super::tiles) is summed as a binary tree. To that is added
//! the total of the earlier rows in its strip, then of the earlier strips in its tile, and so on outwards.
//! So only the chain of groups grows with the length, and the sum of terms that are not negative never falls.

mod cpu;
#[cfg(target_arch = "nvptx64")]
pub mod gpu;

use super::tiles::{self, ROW, STRIPS};
use crate::items::{Items, Source};
use crate::kernel::{Args, Function, RawSlice, Shape, signature};
use crate::launch::{self, Planned};
use crate::reduce::{Number, Summable};
use crate::shared;
use bytemuck::Zeroable;

/// A kernel of the scan shape.
pub trait Scan: Function<Value: Summable> {}
impl<K: Function<Value: Summable>> Scan for K {}

type Sum<K> = <<K as Function>::Value as Summable>::Sum;

/// Converts a value to the type of its sum.
#[inline(always)]
fn widened<V: Summable>(value: V) -> V::Sum {
    let mut sum = V::Sum::zeroed();
    for (wide, number) in sum.numbers_mut().iter_mut().zip(value.numbers()) {
        *wide = number.wide();
    }
    sum
}

/// Adds two sums, part by part.
#[inline(always)]
fn plus<S: Summable>(mut earlier: S, later: S) -> S {
    for (sum, &number) in earlier.numbers_mut().iter_mut().zip(later.numbers()) {
        *sum = sum.plus(number);
    }
    earlier
}

/// The number of rows in a strip.
const fn rows<K: Scan>() -> usize {
    tiles::rows(size_of::<Sum<K>>())
}

/// The number of items in a tile.
const fn tile_len<K: Scan>() -> usize {
    STRIPS * rows::<K>() * ROW
}

/// The slot of the output, which follows those of the inputs.
const fn output_slot<K: Scan>() -> usize {
    K::Left::ARRAYS + K::Right::ARRAYS
}

/// The shape's arguments on the GPU.
#[doc(hidden)]
#[shared(bytes = 320)]
pub struct RawShape {
    /// Items that start at a tile.
    pub items: Items,
    /// A [ledger](tiles::ledger_words) that holds the totals of any earlier launches' tiles.
    pub ledger: RawSlice,
}

/// The CPU's phase that writes the running sum within each tile, and each tile's total.
#[doc(hidden)]
pub const WITHIN_TILES: u64 = 0;
/// The phase, for one thread, that turns the tiles' totals into their offsets.
#[doc(hidden)]
pub const OFFSETS: u64 = 1;
/// The phase that adds its tile's offsets to each output.
#[doc(hidden)]
pub const SHIFT: u64 = 2;

/// Some whole tiles, for a CPU thread.
#[doc(hidden)]
#[shared(bytes = 344)]
pub struct Part {
    pub items: Items,
    /// Two sums for each of those tiles.
    pub offsets: RawSlice,
    /// Two sums: the offsets of the next tile, which only [`OFFSETS`] uses. They start as zeros.
    pub next: RawSlice,
    pub phase: u64,
}

impl<K: Scan> Shape<K> for RawShape {
    const SIGNATURE: u64 = signature::<K>("scan", &[K::Left::HASH, K::Right::HASH, K::Value::HASH]);
    type Part = Part;

    #[inline(always)]
    unsafe fn on_cpu(args: &Args<K>, Part { items, offsets, next, phase }: &Part) {
        let output = items.slice::<Sum<K>>(output_slot::<K>(), 0..items.len as usize);
        // SAFETY: the caller promises live arrays of `K`'s types, and sole use of those that this phase writes.
        unsafe {
            match *phase {
                WITHIN_TILES => cpu::within_tiles(args, items, output.get_mut(), offsets.get_mut()),
                OFFSETS => {
                    let first_tile = items.first as usize / tile_len::<K>();
                    cpu::offsets::<Sum<K>>(first_tile, offsets.get_mut(), &mut *next.pointer())
                }
                _ => cpu::shift::<K>(output.get_mut(), offsets.get()),
            }
        }
    }
}

/// How the items are cut into tiles.
#[doc(hidden)]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Plan {
    pub tile_len: usize,
    pub sum_bytes: usize,
}

impl<K: Scan> Planned<K> for RawShape {
    type Outcome = ();
    const PLAN: launch::Plan =
        launch::Plan::Scan(Plan { tile_len: tile_len::<K>(), sum_bytes: size_of::<Sum<K>>() });
}
