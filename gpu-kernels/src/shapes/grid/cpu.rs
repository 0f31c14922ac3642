//! The grid shape on the CPU: the inner cells of each row are done in a loop that the compiler vectorises.

use super::{RawShape, Update, reach};
use crate::kernel::Args;
use crate::shared::{Shared, farther};

/// Takes one step on the cells of `shape.part`.
///
/// # Safety
///
/// `shape` must describe live arrays of `K`'s types, and no other thread may use that part of `to`.
#[inline(always)]
pub unsafe fn step<K: Update>(args: &Args<K>, shape: &RawShape) {
    let ([planes, rows, columns], [deep, high, wide]) = (shape.size, reach::<K>());
    let ([mut first, end], mut change) = (shape.part.map(|cell| cell as usize), 0.0);
    while first < end {
        let (line, from) = (first / columns as usize, (first % columns as usize) as i32);
        let [z, y] = [line / rows as usize, line % rows as usize].map(|at| at as i32);
        let to = from + (end - first).min((columns - from) as usize) as i32;
        let is_inner_row = (deep..planes - deep).contains(&z) && (high..rows - high).contains(&y);
        let inner_from = if is_inner_row { wide.clamp(from, to) } else { to };
        let inner_to = (columns - wide).clamp(inner_from, to);
        let inner = shape.index([z, y, inner_from])..shape.index([z, y, inner_to]);
        // SAFETY: the caller promises live arrays, and all these cells are in its part.
        unsafe {
            for x in (from..inner_from).chain(inner_to..to) {
                change = farther(change, shape.step_at::<K, false>(args, [z, y, x]));
            }
            let new = shape.to.part::<K::Cell>(inner.clone()).get_mut();
            step_inner(args, shape, inner.start, new);
            if shape.change.len != 0 {
                let old = shape.from.part::<K::Cell>(inner).get::<K::Cell>();
                let distances =
                    old.iter().zip(new).map(|(old, new)| old.distance(*new).abs().to_bits());
                change = farther(change, f64::from_bits(distances.fold(0, u64::max)));
            }
        }
        first += (to - from) as usize;
    }
    // SAFETY: the caller promises that `change` is live, and every thread uses it through `report`.
    unsafe { shape.report(change) }
}

/// Computes consecutive cells, from the index `first`.
///
/// # Safety
///
/// As for [`step`], and none of the cells may be within the kernel's reach of an edge.
#[inline(always)]
unsafe fn step_inner<K: Update>(
    args: &Args<K>,
    shape: &RawShape,
    first: usize,
    new: &mut [K::Cell],
) {
    for (i, cell) in new.iter_mut().enumerate() {
        // SAFETY: the caller promises live arrays that hold this cell and all within its reach.
        let value = unsafe {
            shape.update::<K, false>(args, first + i, shape.neighbours::<K>(first + i, None))
        };
        *cell = value.canonical();
    }
}
