//! Shapes: the parallel patterns that apply a kernel to many items.
//!
//! A kernel is a pure function of one item, and implements the trait of one shape. The shape supplies
//! the loops, once for the CPU and once for the GPU. Both call the same kernel, and their results do
//! not depend on how the work is divided among threads. Only shapes use warps, barriers and atomics.
//!
//! | Shape | Computes |
//! |---|---|
//! | [`map`] | An output for each row and input element |
//! | [`zip`] | An output for each pair of elements of two arrays |
//! | [`fold`] | Integer sums and a minimum over one or two arrays |
//! | [`map_reduce`] | Histograms, minima and a list of the items that pass a filter |
//! | [`strongest`] | A histogram of each column's sum of its largest terms |
//! | [`stencil`] | Steps of a cellular automaton on a grid |

pub mod fold;
mod lanes;
pub mod map;
pub mod map_reduce;
pub mod stencil;
pub mod strongest;
pub mod zip;

use crate::kernel::Entry;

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

/// Whether a GPU launch gives each thread a single item.
///
/// A user's kernel may be slow, and then even a few items should spread over the whole card. From 2²⁰
/// items on, the largest cards are full even if each thread takes several.
const fn is_spread<K: Entry>(items: usize) -> bool {
    !K::BUILT_IN && items < 1 << 20
}

/// Whether a GPU thread loads several items at once, with an unrolled copy of the kernel for each.
///
/// That hides memory latency for a short kernel. For one of more than `max_instructions`, which
/// includes the shape's own, it would only cost registers and compile time.
#[cfg(target_arch = "nvptx64")]
#[inline(always)]
fn is_unrolled<K: Entry>(items: usize, max_instructions: u32) -> bool {
    crate::device::instructions() <= max_instructions && !is_spread::<K>(items)
}

/// The most items that a thread of the GPU loads at once.
const MOST_IN_FLIGHT: usize = 8;

/// How many items of `item_bytes` each a thread loads at once, to keep about 64 bytes in flight.
const fn items_in(item_bytes: usize) -> usize {
    match 64usize.checked_div(item_bytes) {
        None | Some(MOST_IN_FLIGHT..) => MOST_IN_FLIGHT,
        Some(0) => 1,
        Some(count) => count,
    }
}

/// Calls `f` on `0..count`, for a `count` of at most 8. The calls are unrolled, so that arrays indexed
/// by the argument stay in registers.
#[inline(always)]
pub(crate) fn unrolled(count: usize, mut f: impl FnMut(usize)) {
    macro_rules! call {
        ($($index:literal)*) => {$(
            if $index < count {
                f($index);
            }
        )*};
    }
    call!(0 1 2 3 4 5 6 7);
}
