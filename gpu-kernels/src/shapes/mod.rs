//! Shapes: the parallel patterns that apply a kernel to many items.
//!
//! A kernel is a pure function of one item, and implements the trait of one shape. The shape supplies
//! the loops, once for the CPU and once for the GPU. Both call the same kernel, and their results do
//! not depend on how the work is divided among threads. Only shapes use warps, barriers and atomics.
//!
//! | Shape | Computes |
//! |---|---|
//! | [`zip`] | Outputs for each item |
//! | [`reduce`] | One exact sum, extreme or small histogram of all the items |
//! | [`scatter`] | The exact sum of the terms that the items send to each cell of an array |
//! | [`filter`] | The values that the items keep, in order |
//! | [`scan`] | A running sum, in a fixed order |
//! | [`grid`] | Steps of a stencil, which gives each cell a new value from those around it |
//! | [`map`] | An output for each row and input element |
//! | [`fold`] | Integer sums and a minimum, by an accumulator of the kernel's own |
//! | [`map_reduce`] | Histograms, minima and a list of the items that pass a filter |
//! | [`strongest`] | A histogram of each column's sum of its largest terms |
//! | [`stencil`] | Steps of a cellular automaton whose cells exchange flows, on the active parts of a grid |

pub mod filter;
pub mod fold;
pub mod grid;
mod lanes;
pub mod map;
pub mod map_reduce;
pub mod reduce;
pub mod scan;
pub mod scatter;
pub mod sink;
pub mod stencil;
pub mod strongest;
#[doc(hidden)]
pub mod tiles;
pub mod zip;

use crate::items::Items;
use crate::kernel::{Args, Entry, Function};
use core::mem::MaybeUninit;

/// The alignment, in bytes, that an array of `T` must have on a GPU. It can exceed `T`'s own, because
/// elements are moved with the widest loads and stores that their size allows.
pub const fn alignment<T>() -> usize {
    let piece = match size_of::<T>() % 16 {
        0 => 16,
        8 => 8,
        _ => 1,
    };
    if piece > align_of::<T>() { piece } else { align_of::<T>() }
}

/// The number of items under which a GPU launch gives each thread a single one.
///
/// A user's kernel may be slow, and then even a few items should spread over the whole card. From 2²⁰
/// items on, the largest cards are full even if each thread takes several.
const fn spread_below<K: Entry>() -> usize {
    if K::BUILT_IN { 0 } else { 1 << 20 }
}

/// The most items that a thread of the GPU loads at once.
const MOST_IN_FLIGHT: usize = 8;

/// How many items a thread of the GPU loads before it uses any, to keep the memory busy.
#[repr(C)]
#[derive(Clone, Copy)]
struct Loads {
    /// The number in a large launch: enough for about 64 bytes.
    in_flight: usize,
    /// See [`spread_below`].
    spread_below: usize,
}

impl Loads {
    const fn of<K: Entry>(item_bytes: usize) -> Self {
        let in_flight = match 64usize.checked_div(item_bytes) {
            None | Some(MOST_IN_FLIGHT..) => MOST_IN_FLIGHT,
            Some(0) => 1,
            Some(count) => count,
        };
        Self { in_flight, spread_below: spread_below::<K>() }
    }

    /// The items that each thread takes, in a launch on `len` of them.
    const fn each(self, len: usize) -> usize {
        if len < self.spread_below { 1 } else { self.in_flight }
    }

    /// Whether a thread loads its items at once, with an unrolled copy of the kernel for each.
    ///
    /// That hides memory latency for a short kernel. For one of more than `max_instructions`, which
    /// includes the shape's own, it would only cost registers and compile time.
    #[cfg(target_arch = "nvptx64")]
    #[inline(always)]
    fn is_unrolled(self, len: usize, max_instructions: u32) -> bool {
        crate::device::instructions() <= max_instructions && len >= self.spread_below
    }
}

/// Computes the value of one item.
///
/// # Safety
///
/// The first slots of `items` must hold `K`'s live inputs, on the device that `ON_GPU` says, and `index`
/// must be under `items.len`.
#[inline(always)]
unsafe fn value_of<K: Function, const ON_GPU: bool>(
    args: &Args<K>,
    items: &Items,
    index: usize,
) -> K::Value {
    // SAFETY: the caller promises that the inputs hold this item.
    let (left, right) = unsafe { items.item::<_, _, ON_GPU>(index) };
    K::value(args, left, right)
}

/// The number of values that the CPU computes before it uses any.
const RUN: usize = 64;

/// Computes the values of the items on the CPU, and gives them to `take` a [`RUN`] at a time. The
/// kernel and `prepare` are then in a loop of their own, which the compiler can vectorise.
///
/// # Safety
///
/// The first slots of `items` must hold `K`'s live inputs.
#[inline(always)]
unsafe fn in_runs<K: Function, T: Copy>(
    args: &Args<K>,
    items: &Items,
    prepare: impl Fn(K::Value) -> T,
    mut take: impl FnMut(&[T]),
) {
    let mut values = [const { MaybeUninit::uninit() }; RUN];
    for first in (0..items.len as usize).step_by(RUN) {
        let values = &mut values[..RUN.min(items.len as usize - first)];
        for (i, value) in values.iter_mut().enumerate() {
            // SAFETY: the caller promises live inputs, and the index is under their length.
            value.write(prepare(unsafe { value_of::<K, false>(args, items, first + i) }));
        }
        // SAFETY: the loop has written each of these.
        take(unsafe { values.assume_init_ref() });
    }
}

/// Calls `f` on `0..count`, for a `count` of at most 8. The calls are unrolled, so that arrays indexed
/// by the argument stay in registers.
#[inline(always)]
pub(crate) fn unrolled(count: usize, f: impl FnMut(usize)) {
    unrolled_within::<8>(count, f)
}

/// An [`unrolled`] for a `count` of at most `MOST`, which is at most 16. `f` is inlined `MOST` times before the
/// count is known, so a low limit saves compile time.
#[inline(always)]
fn unrolled_within<const MOST: usize>(count: usize, mut f: impl FnMut(usize)) {
    macro_rules! call {
        ($($index:literal)*) => {$(
            if const { $index < MOST } && $index < count {
                f($index);
            }
        )*};
    }
    call!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}
