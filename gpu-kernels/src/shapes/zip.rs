//! The zip shape: `(output[i], notes[i]) = apply(left[i], right[i])`, at the speed of memory.
//!
//! A kernel with one input, or one output, gives `()` as the other's type.

use crate::kernel::{Args, Attempt, Kernel, RawSlice};
use crate::shared::{Shared, shared_struct};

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
    /// The shape's arguments on the GPU: arrays of one length, each at a multiple of 16 bytes.
    pub struct RawShape [64 bytes] {
        /// Left, right, output and notes.
        pub arrays: [RawSlice; 4],
    }
}

/// The items that each thread of a warp loads before it uses any, to keep the memory busy.
pub const fn items_in_flight<K: Zip>() -> usize {
    super::items_in(32, size_of::<K::Left>() + size_of::<K::Right>())
}

/// Does a part. Inline it into a function compiled for the CPU's instruction set.
#[cfg(not(target_arch = "nvptx64"))]
#[inline(always)]
pub fn on_cpu<K: Zip>(
    args: &Args<K>,
    left: &[K::Left],
    right: &[K::Right],
    output: &mut [K::Output],
    notes: &mut [K::Note],
) {
    const RUN: usize = 256;
    let (inputs, outputs) = (
        left.chunks(RUN).zip(right.chunks(RUN)),
        output.chunks_mut(RUN).zip(notes.chunks_mut(RUN)),
    );
    for ((left, right), (output, notes)) in inputs.zip(outputs) {
        let (len, mut sure) = (left.len(), [true; RUN]);
        let (right, output, notes) = (&right[..len], &mut output[..len], &mut notes[..len]);
        for (i, sure) in sure[..len].iter_mut().enumerate() {
            let quick = K::apply::<false>(args, left[i], right[i]);
            (output[i], notes[i], *sure) =
                (quick.value.0.canonical(), quick.value.1.canonical(), quick.sure);
        }
        if sure != [true; RUN] {
            for i in (0..len).filter(|&i| !sure[i]) {
                let (value, note) = K::apply::<true>(args, left[i], right[i]).value;
                (output[i], notes[i]) = (value.canonical(), note.canonical());
            }
        }
    }
}

/// The body of a PTX entry.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, of which no other overlaps an output.
#[cfg(target_arch = "nvptx64")]
#[inline(always)]
pub unsafe fn on_gpu<K: Zip>(launch: &crate::kernel::RawLaunch<RawShape, K::Params>) {
    use crate::device::{WARP, lane, load, store, warp};

    let ([left, right, output, notes], step) = (launch.shape.arrays, WARP as usize);
    let (len, span, (task, warps)) = (left.len as usize, step * items_in_flight::<K>(), warp());
    // SAFETY: the caller's promise. Indices are under `len`, and no other thread has them.
    unsafe {
        let args = launch.args::<K>();
        let mut first = task as usize * span + lane() as usize;
        while first < len {
            let mut items = [(bytemuck::Zeroable::zeroed(), bytemuck::Zeroable::zeroed());
                super::MOST_IN_FLIGHT];
            super::unrolled(
                items_in_flight::<K>(),
                #[inline(always)]
                |k| {
                    let index = (first + k * step).min(len - 1);
                    items[k] = (load::<K::Left>(left, index), load::<K::Right>(right, index));
                },
            );
            let mut unsure = 0u32;
            super::unrolled(
                items_in_flight::<K>(),
                #[inline(always)]
                |k| {
                    if first + k * step < len {
                        let quick = K::apply::<false>(&args, items[k].0, items[k].1);
                        store(output, first + k * step, quick.value.0.canonical());
                        store(notes, first + k * step, quick.value.1.canonical());
                        unsure |= u32::from(!quick.sure) << k;
                    }
                },
            );
            // Loaded again, so that the quick form need keep nothing for it.
            while unsure != 0 {
                let index = first + unsure.trailing_zeros() as usize * step;
                let (value, note) =
                    K::apply::<true>(&args, load(left, index), load(right, index)).value;
                store(output, index, value.canonical());
                store(notes, index, note.canonical());
                unsure &= unsure - 1;
            }
            first += warps as usize * span;
        }
    }
}
