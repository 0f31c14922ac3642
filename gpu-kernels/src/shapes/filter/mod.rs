//! The filter shape: the values that the items keep are written one after another, in the items' order.

#[cfg(target_arch = "nvptx64")]
pub mod gpu;

use super::in_runs;
use crate::items::{Items, Source};
use crate::kernel::{Args, Function, RawSlice, Shape, signature};
use crate::launch::{self, Planned};
use crate::shared;
use crate::shared::Shared;
use bytemuck::Zeroable;

/// What a `#[kernel(filter)]` returns.
#[diagnostic::on_unimplemented(
    message = "a filter cannot return `{Self}`",
    note = "it returns `Some(value)` to keep a value that can cross to a device, or `None`"
)]
pub trait Kept: Copy {
    /// The elements of the output.
    type Element: Shared;
    /// The value that is kept, if any.
    fn kept(self) -> Option<Self::Element>;
}

impl<T: Shared> Kept for Option<T> {
    type Element = T;

    #[inline(always)]
    fn kept(self) -> Self {
        self
    }
}

/// A kernel of the filter shape.
pub trait Filter: Function<Value: Kept> {}
impl<K: Function<Value: Kept>> Filter for K {}

type Element<K> = <<K as Function>::Value as Kept>::Element;

/// The most items in one launch on the GPU, which counts in `u32`s.
#[doc(hidden)]
pub const MOST_ITEMS: usize = 1 << 30;

/// The shape's arguments.
#[doc(hidden)]
#[shared(bytes = 336)]
pub struct RawShape {
    pub items: Items,
    /// Where the kept values go. A GPU counts those that do not fit, and the CPU needs room for every item.
    pub output: RawSlice,
    /// On a GPU, a [ledger](super::tiles::ledger_words) for strips of one row. On the CPU, a `u64` that
    /// takes the count.
    pub ledger: RawSlice,
}

impl<K: Filter> Shape<K> for RawShape {
    const SIGNATURE: u64 =
        signature::<K>("filter", &[K::Left::HASH, K::Right::HASH, Element::<K>::HASH]);
    type Part = Self;

    #[inline(always)]
    unsafe fn on_cpu(args: &Args<K>, Self { items, output, ledger }: &Self) {
        // SAFETY: the caller promises live arrays of `K`'s types, and sole use of the output and the count.
        unsafe {
            let (output, mut count) = (output.get_mut::<Element<K>>(), 0);
            in_runs(
                args,
                items,
                #[inline(always)]
                |values| {
                    // Every value is written, and the next overwrites one that is not kept. A branch here
                    // would be mispredicted.
                    for value in values.iter().map(|value| value.kept()) {
                        output[count] = value.unwrap_or(Zeroable::zeroed()).canonical();
                        count += usize::from(value.is_some());
                    }
                },
            );
            ledger.get_mut()[0] = count as u64;
        }
    }
}

impl<K: Filter> Planned<K> for RawShape {
    type Outcome = usize;
    const PLAN: launch::Plan = launch::Plan::Filter;
}
