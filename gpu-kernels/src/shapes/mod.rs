//! The ways of applying a kernel to many items.
//!
//! Each shape has a CPU form and a GPU form, which call the same kernel and whose results do not
//! depend on how the work is cut. Only shapes touch warps, barriers and atomics.

pub mod fold;
mod lanes;
pub mod map;
pub mod map_reduce;
pub mod stencil;
pub mod strongest;
pub mod zip;

use crate::kernel::Entry;

/// What the address of an array on a GPU must be a multiple of: elements move in the widest pieces
/// that their size allows.
pub const fn alignment<T>() -> usize {
    let piece = match size_of::<T>() % 16 {
        0 => 16,
        8 => 8,
        _ => 1,
    };
    if piece > align_of::<T>() { piece } else { align_of::<T>() }
}

/// Whether a GPU gives each thread a single item, so that a few slow ones occupy the whole card.
///
/// From 2²⁰ items on, the largest cards are busy even if a thread takes several.
const fn is_spread<K: Entry>(items: usize) -> bool {
    !K::BUILT_IN && items < 1 << 20
}

/// Whether a thread of the GPU loads several items at once, with a copy of the kernel for each.
/// That keeps the memory busy, and for a long kernel would only take registers and time to compile.
/// `most_instructions` includes the shape's own.
#[cfg(target_arch = "nvptx64")]
#[inline(always)]
fn is_unrolled<K: Entry>(items: usize, most_instructions: u32) -> bool {
    crate::device::instructions() <= most_instructions && !is_spread::<K>(items)
}

/// The most items that a thread of the GPU loads at once.
const MOST_IN_FLIGHT: usize = 8;

/// How many items of some size a thread loads, to have about 64 bytes on their way.
const fn items_in(item: usize) -> usize {
    match 64usize.checked_div(item) {
        None | Some(MOST_IN_FLIGHT..) => MOST_IN_FLIGHT,
        Some(0) => 1,
        Some(count) => count,
    }
}

/// Calls `f` on the first few of 0 to 7, unrolled, so that arrays stay in registers.
#[cfg(target_arch = "nvptx64")]
#[inline(always)]
fn unrolled(count: usize, mut f: impl FnMut(usize)) {
    macro_rules! call {
        ($($index:literal)*) => {$(
            if $index < count {
                f($index);
            }
        )*};
    }
    call!(0 1 2 3 4 5 6 7);
}
