//! The grid shape on the GPU: a block takes a patch of cells, and steps it in shared memory if it can.

use super::{
    Border, HALO, Neighbours, Plan, RawShape, SHARED_ROWS, SHARED_WARPS as WARPS, Update, reach,
};
use crate::device::{WARP, block, lane, limit_registers, shared_memory, sync_block, warp_in_block};
use crate::items::write;
use crate::kernel::{Args, RawLaunch};
use crate::shapes::unrolled_within;
use crate::shared::{Shared, farther};
use bytemuck::Zeroable;

const LANES: i32 = WARP as i32;
/// The rows of a patch and its halo that each warp loads, and the most columns that each lane does.
const TURNS: usize = (SHARED_ROWS / WARPS) as usize;
const MOST_PASSES: usize = 2;

/// The body of a PTX entry.
///
/// # Safety
///
/// `launch` must describe live arrays of `K`'s types, of which no other overlaps `to`. Blocks must have
/// the plan's warps and shared memory, and there must be under 2³¹ patches.
#[inline(always)]
pub unsafe fn on_gpu<K: Update>(launch: &RawLaunch<RawShape, K::Params>) {
    let (shape, plan, (mut patch, blocks)) = (&launch.shape, const { Plan::of::<K>() }, block());
    let ([deep, high, wide], mut change) = (plan.patches(shape.size), 0.0);
    // SAFETY: the caller promises live arrays. Each patch is one block's, and all its threads take it.
    unsafe {
        let args = launch.args::<K>();
        while patch < deep * high * wide {
            let corner = [
                if K::AXES > 2 { (patch / wide / high) as i32 * plan.patch[0] } else { 0 },
                if K::AXES > 1 { (patch / wide % high) as i32 * plan.patch[1] } else { 0 },
                (patch % wide) as i32 * plan.patch[2],
            ];
            let own = match plan.steps_at_once {
                1 => directly(&args, shape, corner),
                _ => in_shared_memory(&args, shape, corner),
            };
            (change, patch) = (farther(change, own), patch + blocks);
        }
        shape.report(change);
    }
}

/// Takes one step on a patch, and returns the greatest change among this thread's cells.
///
/// # Safety
///
/// As for [`on_gpu`].
#[inline(always)]
unsafe fn directly<K: Update>(args: &Args<K>, shape: &RawShape, corner: [i32; 3]) -> f64 {
    let [deep, high, wide] = const { Plan::of::<K>().patch }.map(i32::cast_unsigned);
    let (mut cell, mut change) = (warp_in_block().0 * WARP + lane(), 0.0);
    while cell < deep * high * wide {
        let within = [cell / wide / high, cell / wide % high, cell % wide];
        let at = [0, 1, 2].map(|axis| corner[axis] + within[axis] as i32);
        if (at[0] < shape.size[0]) & (at[1] < shape.size[1]) & (at[2] < shape.size[2]) {
            // SAFETY: the caller promises live arrays, and this cell is in the grid and is this thread's.
            change = farther(change, unsafe { shape.step_at::<K, true>(args, at) });
        }
        cell += const { Plan::of::<K>().warps } * WARP;
    }
    change
}

/// What one row or column of a patch and its halo stands for.
#[derive(Clone, Copy)]
struct Line {
    /// Its coordinate in the grid, once that is wrapped or clamped.
    at: i32,
    /// The row or column whose neighbours give its next values. Beyond a clamped edge, that is the edge's.
    source: i32,
    is_fixed: bool,
    /// Whether it is within the grid, with no wrapping or clamping.
    is_own: bool,
}

impl Line {
    /// `first` is the coordinate of the halo's first line, and `line` counts from there. `IS_INNER` says
    /// that the whole halo is in the grid, clear of any fixed border.
    #[inline(always)]
    fn new<K: Update, const IS_INNER: bool>(
        shape: &RawShape,
        axis: usize,
        first: i32,
        line: i32,
    ) -> Self {
        let (plain, length) = (first + line, shape.size[axis]);
        if IS_INNER {
            return Self { at: plain, source: line, is_fixed: false, is_own: true };
        }
        let is_own = (plain as u32) < length as u32;
        let (at, source) = match shape.borders[axis] == Border::Periodic as u32 {
            _ if is_own => (plain, line),
            true => (plain.rem_euclid(length), line),
            false if plain < 0 => (0, -first),
            false => (length - 1, length - 1 - first),
        };
        Self { at, source, is_fixed: shape.is_fixed::<K>(axis, at), is_own }
    }
}

/// Takes all of the launch's steps on a patch, and returns the greatest change among this thread's cells.
///
/// # Safety
///
/// As for [`on_gpu`]. The whole block must call this together.
#[inline(always)]
unsafe fn in_shared_memory<K: Update>(
    args: &Args<K>,
    shape: &RawShape,
    [_, top, left]: [i32; 3],
) -> f64 {
    let ([_, high, wide], margin) = (const { Plan::of::<K>().patch }, HALO + K::REACH as i32);
    // With more, a block of this many threads could not be launched.
    limit_registers::<128>();
    let is_inner = (top >= margin)
        & (left >= margin)
        & (top + high + margin <= shape.size[1])
        & (left + wide + margin <= shape.size[2]);
    // SAFETY: the caller's promises are passed on, and `is_inner` is the same throughout the block.
    unsafe {
        if is_inner {
            step_patch::<K, true>(args, shape, [top - HALO, left - HALO])
        } else {
            step_patch::<K, false>(args, shape, [top - HALO, left - HALO])
        }
    }
}

/// Calls `f(turn, pass)` for each cell that a thread loads. The calls are unrolled.
#[inline(always)]
fn each_cell(passes: usize, mut f: impl FnMut(usize, usize)) {
    unrolled_within::<TURNS>(
        TURNS,
        #[inline(always)]
        |turn| {
            unrolled_within::<MOST_PASSES>(
                passes,
                #[inline(always)]
                |pass| f(turn, pass),
            )
        },
    );
}

/// A warp takes every 16th row of the patch and its halo, and a lane every 32nd column.
///
/// # Safety
///
/// As for [`in_shared_memory`], and `IS_INNER` must be as for [`Line::new`].
#[inline(always)]
unsafe fn step_patch<K: Update, const IS_INNER: bool>(
    args: &Args<K>,
    shape: &RawShape,
    [top, left]: [i32; 2],
) -> f64 {
    let [_, high, wide] = const { Plan::of::<K>().patch }.map(|length| length + 2 * HALO);
    let (first_row, first_column) = (warp_in_block().0 as i32, lane() as i32);
    let columns =
        [0, LANES].map(|more| Line::new::<K, IS_INNER>(shape, 2, left, first_column + more));
    let (passes, mut change) = ((wide / LANES) as usize, 0.0);
    // SAFETY: shared memory holds two copies of the patch and its halo. A step reads one and writes the
    // other, each cell by one thread, and a barrier follows. A cell is computed only if it is `margin` inside
    // the halo, so its source's neighbours are among those that the step before computed. Wrapping and
    // clamping keep every index in the grid, and only the patch's own cells are written there.
    unsafe {
        let mut old = shared_memory().cast::<K::Cell>();
        let mut new = old.add((high * wide) as usize);
        // All of a thread's cells are loaded before any is stored, so that the loads are in flight together.
        let mut loaded = [[K::Cell::zeroed(); MOST_PASSES]; TURNS];
        each_cell(
            passes,
            #[inline(always)]
            |turn, pass| {
                let row = Line::new::<K, IS_INNER>(shape, 1, top, first_row + turn as i32 * WARPS);
                let index = shape.index([0, row.at, columns[pass].at]);
                loaded[turn][pass] = (shape.from.address as *const K::Cell).add(index).read();
            },
        );
        each_cell(
            passes,
            #[inline(always)]
            |turn, pass| {
                let [y, x] = [first_row + turn as i32 * WARPS, first_column + pass as i32 * LANES];
                old.add((y * wide + x) as usize).write(loaded[turn][pass]);
            },
        );
        for steps_left in (0..shape.steps as i32).rev() {
            sync_block();
            let margin = HALO - steps_left * K::REACH as i32;
            let mut y = margin + first_row;
            while y < high - margin {
                let row = Line::new::<K, IS_INNER>(shape, 1, top, y);
                unrolled_within::<MOST_PASSES>(
                    passes,
                    #[inline(always)]
                    |pass| {
                        let (x, column) = (first_column + pass as i32 * LANES, columns[pass]);
                        if x < margin || x >= wide - margin {
                            return;
                        }
                        let centre = old.add((row.source * wide + column.source) as usize);
                        let neighbours =
                            Neighbours::new(centre, [0, wide as isize, 1], reach::<K>(), None);
                        let (index, is_fixed) =
                            (shape.index([0, row.at, column.at]), row.is_fixed | column.is_fixed);
                        let value = match is_fixed {
                            true => neighbours.centre(),
                            false => shape.update::<K, true>(args, index, neighbours),
                        };
                        if steps_left > 0 {
                            new.add((y * wide + x) as usize).write(value.canonical());
                        } else if row.is_own & column.is_own {
                            write::<_, true>((shape.to.address as *mut K::Cell).add(index), value);
                            if shape.change.len != 0 && !is_fixed {
                                change = farther(change, neighbours.centre().distance(value));
                            }
                        }
                    },
                );
                y += WARPS;
            }
            (old, new) = (new, old);
        }
        // The block's next patch overwrites what the last step read.
        sync_block();
    }
    change
}
