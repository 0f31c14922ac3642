//! The map shape: one output for each row and input, `output[row][i] = apply(row, input[i])`.

use crate::kernel::{Args, Attempt, Kernel, RawSlice, Shape, signature};
use crate::shared;
use crate::shared::{Shared, layout};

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
    if super::is_spread::<K>(outputs as usize) { 32 } else { 256 }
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
    const SIGNATURE: u64 =
        signature::<K>("map", &[layout::of::<K::Input>(), layout::of::<K::Output>()]);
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

/// The body of a PTX entry.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, of which no other overlaps the output, and
/// the output must hold every row that the tasks reach, and `spans` must fit in a `u32`.
#[cfg(target_arch = "nvptx64")]
#[inline(always)]
pub unsafe fn on_gpu<K: Map>(launch: &crate::kernel::RawLaunch<RawShape, K::Params>) {
    use crate::device::{WARP, lane, warp};

    let shape = launch.shape;
    // SAFETY: the caller promises live tables and input of `K`'s types, which no thread writes.
    let (args, input) = unsafe { (launch.args::<K>(), shape.input.get::<K::Input>()) };
    let ((own, warps), span, spans) = (warp(), span::<K>(shape.output.len), shape.spans as u32);
    let mut task = shape.tasks[0].saturating_add(own);
    while task < shape.tasks[1] {
        let row = (task / spans) as usize;
        let first = (u64::from(task % spans) * span) as usize;
        let end = input.len().min(first + span as usize);
        let mut column = first + lane() as usize;
        while column < end {
            let item = input[column];
            let value = crate::kernel::settle!(K::apply(&args, row, item)).canonical();
            // SAFETY: the output holds every row that a task reaches, `column` is within the row, and no
            // other thread has this row and column.
            unsafe {
                shape.output.pointer::<K::Output>().add(row * input.len() + column).write(value)
            };
            column += WARP as usize;
        }
        task = task.saturating_add(warps);
    }
}
