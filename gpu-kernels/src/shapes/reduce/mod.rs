//! The reduce shape: the values of all the items are combined into one, by a [`Reducer`].
//!
//! Each *lane*, which is a GPU thread or one element of a CPU's vector, adds its share of the values to a
//! small accumulator. When that cannot take a value exactly, and at the end, the lane *spills* it into
//! the [sink](super::sink). No reducer's total depends on how the items are shared out.

mod cpu;
#[cfg(target_arch = "nvptx64")]
pub mod gpu;

use super::Loads;
use super::sink::Part;
use crate::items::{Items, Source};
use crate::kernel::{Args, Function, RawSlice, Shape, signature};
use crate::launch::{self, Planned};
use crate::reduce::Reducer;
use crate::shared;

/// A kernel of the reduce shape. `#[kernel(sum)]` and its kin implement this.
pub trait Reduce: Function {
    /// How the values are combined.
    type Reducer: Reducer<Self::Value>;
}

/// The result of a kernel of the reduce shape.
pub type Total<K> = <<K as Reduce>::Reducer as Reducer<<K as Function>::Value>>::Total;
type Running<K> = <<K as Reduce>::Reducer as Reducer<<K as Function>::Value>>::Running;

/// The shape's arguments on the GPU.
#[doc(hidden)]
#[shared(bytes = 320)]
pub struct RawShape {
    pub items: Items,
    /// A [sink](super::sink::on_gpu).
    pub sink: RawSlice,
}

impl<K: Reduce> Shape<K> for RawShape {
    const SIGNATURE: u64 = signature::<K>(
        "reduce",
        &[K::Left::HASH, K::Right::HASH, <K::Reducer as Reducer<_>>::HASH],
    );
    type Part = Part;

    #[inline(always)]
    unsafe fn on_cpu(args: &Args<K>, part: &Part) {
        // SAFETY: the caller promises live inputs of `K`'s types, and sole use of the sink.
        unsafe { cpu::reduce(args, &part.items, &mut part.sink()) }
    }
}

/// How a GPU's warps share out the items, and how the sink is read.
#[doc(hidden)]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Plan {
    loads: Loads,
    /// Whether the items are known to take little time each.
    is_quick: bool,
    /// The number of sums in the sink.
    pub words: usize,
    /// The size of the [`Total`].
    pub total_bytes: usize,
    /// Writes the total of a sink's sums and least pair to `total_bytes` bytes. It returns false if the
    /// total does not fit in its type.
    pub total: unsafe extern "C" fn(words: *const i128, least: &[u64; 2], total: *mut u8) -> bool,
}

impl Plan {
    /// The plan of a kernel.
    pub const fn of<K: Reduce>() -> Self {
        Self {
            loads: Loads::of::<K>(K::Left::BYTES + K::Right::BYTES),
            is_quick: K::BUILT_IN,
            words: <K::Reducer as Reducer<_>>::WORDS,
            total_bytes: size_of::<Total<K>>(),
            total: write_total::<K>,
        }
    }

    /// The number of items in a batch, for a launch on `len` items. Warps take batches as they become
    /// free, so that all end together. Unless each thread gets one item, a batch is whole rounds of loads.
    #[inline(always)]
    pub const fn batch(self, len: usize) -> usize {
        let (round, most_rounds) = (32 * self.loads.in_flight, 16);
        // 2¹⁵ batches are a few for each of the warps that a large card runs at once.
        let rounds = len.div_ceil(round << 15);
        if len < self.loads.spread_below {
            32
        } else if self.is_quick || rounds > most_rounds {
            round * most_rounds
        } else {
            round * rounds
        }
    }
}

/// # Safety
///
/// `words` must point to the reducer's sums, and `total` to room for its total.
unsafe extern "C" fn write_total<K: Reduce>(
    words: *const i128,
    least: &[u64; 2],
    total: *mut u8,
) -> bool {
    // SAFETY: the caller promises that many sums.
    let words = unsafe { core::slice::from_raw_parts(words, <K::Reducer as Reducer<_>>::WORDS) };
    let least = (least[0] != u64::MAX).then_some(*least);
    let Some(value) = K::Reducer::total(words, least) else { return false };
    // SAFETY: the caller promises room for the value, though not its alignment.
    unsafe { total.cast::<Total<K>>().write_unaligned(value) };
    true
}

impl<K: Reduce> Planned<K> for RawShape {
    type Outcome = Total<K>;
    const PLAN: launch::Plan = launch::Plan::Reduce(Plan::of::<K>());
}
