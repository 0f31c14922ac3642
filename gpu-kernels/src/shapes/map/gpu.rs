//! The map shape on the GPU: a warp takes a span of one row, with a column in each lane.

use super::{Map, RawShape, span};
use crate::device::{WARP, lane, warp};
use crate::kernel::{RawLaunch, settle};
use crate::shared::Shared;

/// The body of a PTX entry.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, of which no other overlaps the output, and
/// the output must hold every row that the tasks reach, and `spans` must fit in a `u32`.
#[inline(always)]
pub unsafe fn on_gpu<K: Map>(launch: &RawLaunch<RawShape, K::Params>) {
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
            let value = settle!(K::apply(&args, row, item)).canonical();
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
