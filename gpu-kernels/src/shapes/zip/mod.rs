//! The zip shape, for elementwise kernels: `(output[i], notes[i]) = apply(left[i], right[i])`.
//!
//! It moves data as fast as the memory allows. `notes` is a second output, such as a status for each item.
//!
//! A kernel with one input, or one output, gives `()` as the other's type. One with more than two
//! [chains](crate::items) them in `Right` and `Note`.

mod cpu;
#[cfg(target_arch = "nvptx64")]
pub mod gpu;

use crate::items::{Destination, Items, Source};
use crate::kernel::{Args, Attempt, Kernel, Shape, signature};
use crate::launch::{self, Planned};
use crate::shared;
use crate::shared::Shared;

/// A kernel of the zip shape. A plain `#[kernel]` implements this.
pub trait Zip: Kernel {
    /// The elements of the first input.
    type Left: Shared;
    /// The elements of the second input, or the rest of an [item](crate::items).
    type Right: Source;
    /// The elements of the first output.
    type Output: Shared;
    /// The elements of the second output, or of all the other outputs.
    type Note: Destination;
    /// The number of arrays that are updated in place. They are the last of `Right` and the first of `Note`.
    #[doc(hidden)]
    const IN_PLACE: usize = 0;

    /// Computes both outputs for one item.
    fn apply<const CAREFUL: bool>(
        args: &Args<Self>,
        left: Self::Left,
        right: Self::Right,
    ) -> Attempt<(Self::Output, Self::Note)>;
}

/// The shape's arguments. The slots hold `Left`, `Right`, the rest of `Note`, and last `Output`.
#[doc(hidden)]
#[shared(bytes = 304)]
pub struct RawShape {
    pub items: Items,
}

/// The first slot of `Note`.
const fn note_slot<K: Zip>() -> usize {
    K::Left::ARRAYS + K::Right::ARRAYS - K::IN_PLACE
}

/// The slot of `Output`.
const fn output_slot<K: Zip>() -> usize {
    note_slot::<K>() + K::Note::ARRAYS
}

impl<K: Zip> Shape<K> for RawShape {
    const SIGNATURE: u64 = signature::<K>(
        "zip",
        &[K::Left::HASH, K::Right::HASH, K::Output::HASH, K::Note::HASH, K::IN_PLACE as u64],
    );
    type Part = Self;

    #[inline(always)]
    unsafe fn on_cpu(args: &Args<K>, Self { items }: &Self) {
        let all = 0..items.len as usize;
        let left = items.slice::<K::Left>(0, all.clone());
        let output = items.slice::<K::Output>(output_slot::<K>(), all);
        // SAFETY: the caller promises live arrays of `K`'s types, and sole use of those that are written.
        unsafe { cpu::zip(args, items, left.get(), output.get_mut()) }
    }
}

/// How a GPU's warps share out the items.
#[doc(hidden)]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Plan {
    loads: super::Loads,
    /// The shared memory that each warp needs.
    pub staging_bytes: usize,
}

impl Plan {
    /// The number of warps that a launch on `len` items can keep busy.
    pub const fn tasks(self, len: usize) -> usize {
        len.div_ceil(32 * self.loads.each(len))
    }
}

impl<K: Zip> Planned<K> for RawShape {
    type Outcome = ();
    const PLAN: launch::Plan =
        launch::Plan::Zip(Plan { loads: loads::<K>(), staging_bytes: staging_bytes::<K>() });
}

const fn loads<K: Zip>() -> super::Loads {
    super::Loads::of::<K>(K::Left::BYTES + K::Right::BYTES)
}

/// The bytes of shared memory that each warp needs. Wide outputs pass through it, so that the warp's
/// stores are coalesced.
const fn staging_bytes<K: Zip>() -> usize {
    let (size, word) = (size_of::<K::Output>(), align_of::<K::Output>());
    // The lanes' values lie an odd number of words apart, so that they are in different banks.
    if size > 32 && size <= 128 && matches!(word, 4 | 8) {
        32 * word * ((size / word) | 1)
    } else {
        0
    }
}
