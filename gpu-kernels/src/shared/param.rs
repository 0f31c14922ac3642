//! The types that a kernel can take by value.

use super::{Shared, layout};

/// A value that goes from the host to a kernel, and never back.
///
/// Since the host made it, it need not be valid for every pattern of bits as a [`Shared`] type is.
///
/// # Safety
///
/// `Raw` must hold no pointer, and have the same layout on every target that gives the same `LAYOUT`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel's #[param]",
    note = "numbers of a fixed size, `bool`, the types of glam and nalgebra, and a struct or plain enum that is marked #[shared] can"
)]
pub unsafe trait Param: Copy + Send + Sync {
    /// The form in which the value crosses to the device.
    type Raw: Copy + Send + Sync;
    /// A hash of the type; see [`Shared::LAYOUT`].
    const LAYOUT: u64;

    /// Packs the value, on the host.
    fn into_raw(self) -> Self::Raw;
    /// Unpacks the value, on the device.
    fn from_raw(raw: Self::Raw) -> Self;
}

/// Writes the body of a [`Param`] implementation for a type that needs no packing.
#[doc(hidden)]
#[macro_export]
macro_rules! param_as_itself {
    ($layout:expr) => {
        type Raw = Self;
        const LAYOUT: u64 = $layout;

        #[inline(always)]
        fn into_raw(self) -> Self {
            self
        }

        #[inline(always)]
        fn from_raw(raw: Self) -> Self {
            raw
        }
    };
}

// SAFETY: a shared type is plain data, whose layout is hashed.
#[diagnostic::do_not_recommend]
unsafe impl<T: Shared> Param for T {
    param_as_itself!(layout::of::<T>());
}

// SAFETY: a `bool` is one byte, 0 or 1, on every target.
unsafe impl Param for bool {
    param_as_itself!(layout::of_type::<Self>("bool", &[]));
}

/// A tuple of parameters as its first and the rest, in C's layout. A Rust tuple has no fixed layout.
#[doc(hidden)]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RawTuple<First, Rest>(First, Rest);

macro_rules! tuples {
    () => {};
    ($First:ident $first:ident $($Rest:ident $rest:ident)*) => {
        // SAFETY: `RawTuple` has C's layout, of parts that meet this trait's conditions.
        unsafe impl<$First: Param, $($Rest: Param),*> Param for ($First, $($Rest,)*) {
            type Raw = RawTuple<$First::Raw, <($($Rest,)*) as Param>::Raw>;
            const LAYOUT: u64 = layout::combine(&[$First::LAYOUT, $($Rest::LAYOUT),*]);

            #[inline(always)]
            fn into_raw(self) -> Self::Raw {
                let ($first, $($rest,)*) = self;
                RawTuple($first.into_raw(), ($($rest,)*).into_raw())
            }

            #[inline(always)]
            fn from_raw(raw: Self::Raw) -> Self {
                let ($($rest,)*) = <($($Rest,)*)>::from_raw(raw.1);
                ($First::from_raw(raw.0), $($rest,)*)
            }
        }
        tuples!($($Rest $rest)*);
    };
}
tuples!(A a B b C c D d E e F f G g H h I i J j K k L l);
