//! The zip shape, for elementwise kernels: `(output[i], notes[i]) = apply(left[i], right[i])`.
//!
//! It moves data as fast as the memory allows. `notes` is a second output, such as a status for each item.
//!
//! A kernel with one input, or one output, gives `()` as the other's type.

mod cpu;
#[cfg(target_arch = "nvptx64")]
pub mod gpu;

use crate::kernel::{Args, Attempt, Kernel, RawSlice, Shape, signature};
use crate::shared;
use crate::shared::Shared;

/// A kernel of the zip shape. A plain `#[kernel]` implements this.
pub trait Zip: Kernel {
    /// The elements of the first input.
    type Left: Shared;
    /// The elements of the second input.
    type Right: Shared;
    /// The elements of the first output.
    type Output: Shared;
    /// The elements of the second output.
    type Note: Shared;

    /// Computes both outputs for one item.
    fn apply<const CAREFUL: bool>(
        args: &Args<Self>,
        left: Self::Left,
        right: Self::Right,
    ) -> Attempt<(Self::Output, Self::Note)>;
}

/// The shape's arguments: arrays of one length, on a GPU each at a multiple of its
/// [`alignment`](crate::shapes::alignment).
#[doc(hidden)]
#[shared(bytes = 64)]
pub struct RawShape {
    pub left: RawSlice,
    pub right: RawSlice,
    pub output: RawSlice,
    pub notes: RawSlice,
}

impl<K: Zip> Shape<K> for RawShape {
    const SIGNATURE: u64 = signature::<K, (K::Left, K::Right, K::Output, K::Note)>("zip");
    type Part = Self;

    #[inline(always)]
    unsafe fn on_cpu(args: &Args<K>, &Self { left, right, output, notes }: &Self) {
        // SAFETY: the caller promises live arrays of `K`'s types, and sole use of both outputs.
        unsafe { cpu::zip(args, left.get(), right.get(), output.get_mut(), notes.get_mut()) }
    }
}

/// The number of warps that a launch on `len` items can keep busy.
#[doc(hidden)]
pub const fn tasks<K: Zip>(len: usize) -> usize {
    len.div_ceil(32 * if super::is_spread::<K>(len) { 1 } else { items_in_flight::<K>() })
}

/// The items that each thread of a warp loads before it uses any, to keep the memory busy.
const fn items_in_flight<K: Zip>() -> usize {
    super::items_in(size_of::<K::Left>() + size_of::<K::Right>())
}

/// The bytes of shared memory that each warp needs. Wide outputs pass through it, so that the warp's
/// stores are coalesced.
#[doc(hidden)]
pub const fn staging_bytes<K: Zip>() -> usize {
    let (size, word) = (size_of::<K::Output>(), align_of::<K::Output>());
    // The lanes' values lie an odd number of words apart, so that they are in different banks.
    if size > 32 && size <= 128 && matches!(word, 4 | 8) {
        32 * word * ((size / word) | 1)
    } else {
        0
    }
}
