//! The ways of applying a kernel to many items.
//!
//! Each shape has a CPU form and a GPU form, which call the same kernel and whose results do not
//! depend on how the work is cut. Only shapes touch warps, barriers and atomics.

pub mod fold;
#[cfg(not(target_arch = "nvptx64"))]
mod lanes;
pub mod map;
pub mod map_reduce;
pub mod stencil;
pub mod strongest;
pub mod zip;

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
