//! The zip shape: `(output[i], notes[i]) = apply(left[i], right[i])`, at the speed of memory.
//!
//! A kernel with one input, or one output, gives `()` as the other's type.

mod cpu;
#[cfg(target_arch = "nvptx64")]
mod gpu;

#[cfg(target_arch = "nvptx64")]
pub use gpu::on_gpu;

use crate::kernel::{Args, Attempt, Kernel, RawSlice, Shape, signature};
use crate::shared::{Shared, layout, shared_struct};

/// A kernel of the zip shape.
pub trait Zip: Kernel {
    /// The first input.
    type Left: Shared;
    /// The second input.
    type Right: Shared;
    /// The first output.
    type Output: Shared;
    /// The second output.
    type Note: Shared;

    /// One item.
    fn apply<const CAREFUL: bool>(
        args: &Args<Self>,
        left: Self::Left,
        right: Self::Right,
    ) -> Attempt<(Self::Output, Self::Note)>;
}

shared_struct! {
    /// The shape's arguments: arrays of one length, on a GPU each at a multiple of its
    /// [`alignment`](crate::shapes::alignment).
    pub struct RawShape [64 bytes] {
        /// Left, right, output and notes.
        pub arrays: [RawSlice; 4],
    }
}

impl<K: Zip> Shape<K> for RawShape {
    const SIGNATURE: u64 = signature::<K>(
        "zip",
        &[
            layout::of::<K::Left>(),
            layout::of::<K::Right>(),
            layout::of::<K::Output>(),
            layout::of::<K::Note>(),
        ],
    );
    type Part = Self;

    #[inline(always)]
    unsafe fn on_cpu(args: &Args<K>, &Self { arrays: [left, right, output, notes] }: &Self) {
        // SAFETY: the caller's promise.
        unsafe { cpu::zip(args, left.get(), right.get(), output.get_mut(), notes.get_mut()) }
    }
}

/// The warps that a launch on that many items can use.
pub const fn tasks<K: Zip>(len: usize) -> usize {
    len.div_ceil(32 * if super::is_spread::<K>(len) { 1 } else { items_in_flight::<K>() })
}

/// The items that each thread of a warp loads before it uses any, to keep the memory busy.
const fn items_in_flight<K: Zip>() -> usize {
    super::items_in(size_of::<K::Left>() + size_of::<K::Right>())
}

/// The shared memory that each warp needs. Wide outputs pass through it, to be stored in order.
pub const fn staging_bytes<K: Zip>() -> usize {
    let (size, word) = (size_of::<K::Output>(), align_of::<K::Output>());
    // An odd number of words apart, so that the lanes use different banks.
    if size > 32 && size <= 128 && matches!(word, 4 | 8) {
        32 * word * ((size / word) | 1)
    } else {
        0
    }
}
