//! The types that a kernel can take by value.

use super::{Shared, Type, layout};
use core::mem::offset_of;

/// A value that goes from the host to a kernel, and never back.
///
/// Since the host made it, it need not be valid for every pattern of bits as a [`Shared`] type is.
///
/// # Safety
///
/// The type must hold no pointer, and have the same layout on every target that gives the same `LAYOUT`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel's #[param]",
    note = "numbers of a fixed size, `bool`, the types of glam and nalgebra, and a struct or plain enum that is marked #[shared] can"
)]
pub unsafe trait Param: Copy + Send + Sync {
    /// A hash of the type; see [`Shared::LAYOUT`].
    const LAYOUT: u64;
    /// The type as other languages see it. By default they cannot make a value of it.
    #[doc(hidden)]
    const TYPE: Type = Type::Unknown;
}

// SAFETY: a shared type is plain data, whose layout is hashed.
#[diagnostic::do_not_recommend]
unsafe impl<T: Shared> Param for T {
    const LAYOUT: u64 = layout::of::<T>();
    const TYPE: Type = <T as Shared>::TYPE;
}

// SAFETY: a `bool` is one byte, 0 or 1, on every target.
unsafe impl Param for bool {
    const LAYOUT: u64 = layout::of_type::<Self>("bool", &[]);
    const TYPE: Type = Type::Scalar("bool");
}

/// Implements [`Param`] for each tuple that adds more of the types to those in brackets.
macro_rules! tuples {
    ([$($earlier:tt)*]) => {};
    ([$($index:tt $type:ident)*] $last_index:tt $last:ident $($rest:tt)*) => {
        // SAFETY: each part meets this trait's conditions. Rust does not fix the order of a tuple's
        // parts in memory, so `LAYOUT` hashes the offset of each.
        unsafe impl<$($type: Param,)* $last: Param> Param for ($($type,)* $last,) {
            const LAYOUT: u64 = layout::of_type::<Self>("tuple", &[
                $($type::LAYOUT, offset_of!(Self, $index) as u64,)*
                $last::LAYOUT, offset_of!(Self, $last_index) as u64,
            ]);
            const TYPE: Type = Type::Tuple(&[
                $((offset_of!(Self, $index), $type::TYPE),)*
                (offset_of!(Self, $last_index), $last::TYPE),
            ]);
        }
        tuples!([$($index $type)* $last_index $last] $($rest)*);
    };
}
tuples!([] 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L);
