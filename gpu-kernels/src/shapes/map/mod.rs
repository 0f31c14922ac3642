//! The map shape: one output for each row and input, `output[row][i] = apply(row, input[i])`.

#[cfg(target_arch = "nvptx64")]
pub mod gpu;

use crate::items::Source;
use crate::kernel::{Args, Attempt, Kernel, RawSlice, Shape, signature};
use crate::shared;
use crate::shared::Shared;

/// A kernel of the map shape. `#[kernel(map)]` implements this.
pub trait Map: Kernel {
    /// The elements of the input, which every row shares.
    type Input: Shared;
    /// The elements of the output.
    type Output: Shared;

    /// Computes one output. A kernel that maps a plain array has one row, and ignores `row`.
    fn apply<const CAREFUL: bool>(
        args: &Args<Self>,
        row: usize,
        input: Self::Input,
    ) -> Attempt<Self::Output>;
}

/// The number of a row's inputs that a warp takes as one task, in a launch with that many outputs.
#[doc(hidden)]
#[inline(always)]
pub const fn span<K: Map>(outputs: u64) -> u64 {
    if (outputs as usize) < super::spread_below::<K>() { 32 } else { 256 }
}

/// The shape's arguments on the GPU.
#[doc(hidden)]
#[shared(bytes = 48)]
pub struct RawShape {
    /// The inputs.
    pub input: RawSlice,
    /// The outputs, row after row. Each row is as long as `input`.
    pub output: RawSlice,
    /// The number of [`span`]s in a row, rounded up.
    pub spans: u64,
    /// The first task of this launch, and the one after its last. Each row has one for each span.
    pub tasks: [u32; 2],
}

/// Part of one row, for a CPU thread.
#[doc(hidden)]
#[shared(bytes = 40)]
pub struct Part {
    /// The inputs.
    pub input: RawSlice,
    /// An output for each of those inputs.
    pub output: RawSlice,
    /// The index of the row.
    pub row: u64,
}

impl<K: Map> Shape<K> for RawShape {
    const SIGNATURE: u64 = signature::<K>("map", &[K::Input::HASH, K::Output::HASH]);
    type Part = Part;

    #[inline(always)]
    unsafe fn on_cpu(args: &Args<K>, part: &Part) {
        // SAFETY: the caller promises live arrays of `K`'s types, and sole use of the output.
        let (input, output) = unsafe { (part.input.get(), part.output.get_mut()) };
        map_row(args, part.row as usize, input, output);
    }
}

#[inline(always)]
fn map_row<K: Map>(args: &Args<K>, row: usize, input: &[K::Input], output: &mut [K::Output]) {
    // The quick form does a run of inputs in a loop that vectorises, and then the careful one mends it.
    const RUN: usize = 256;
    for (input, output) in input.chunks(RUN).zip(output.chunks_mut(RUN)) {
        let mut sure = [true; RUN];
        for ((input, output), sure) in input.iter().zip(&mut *output).zip(&mut sure) {
            let quick = K::apply::<false>(args, row, *input);
            *output = quick.value.canonical();
            *sure = quick.sure;
        }
        if sure != [true; RUN] {
            for ((input, output), sure) in input.iter().zip(output).zip(sure) {
                if !sure {
                    *output = K::apply::<true>(args, row, *input).value.canonical();
                }
            }
        }
    }
}
