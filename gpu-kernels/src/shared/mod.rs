//! The traits of types that cross between the host and a device.

mod algebra;
pub(crate) mod description;
pub mod layout;
mod param;

#[doc(hidden)]
pub use description::Type;
pub use param::Param;

use bytemuck::Pod;
use num_complex::Complex;

/// Plain data with the same layout on the host and on the GPU.
///
/// [`#[shared]`](macro@crate::shared) implements this for a struct.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot cross to a device",
    note = "only numbers of a fixed size, the types of glam and nalgebra, #[shared] structs and arrays of these can: no pointer, `Vec` or `usize`, and a `bool` or enum only as a #[param]"
)]
pub trait Shared: Pod + Send + Sync {
    /// A hash of the type, which the host and a kernel's compiled code must agree on.
    const LAYOUT: u64 = layout::of_type::<Self>("", &[]);
    /// The type as other languages see it. By default they see its bytes.
    #[doc(hidden)]
    const TYPE: Type = Type::array::<u8, Self>();

    /// The value with every NaN replaced by [`NAN`].
    ///
    /// Devices disagree on the sign and payload of a computed NaN, so the shapes call this on all
    /// that they write.
    fn canonical(self) -> Self;

    /// The greatest difference between any number in this value and its like in another. It is NaN if
    /// any difference is. A stencil's test of convergence uses it.
    ///
    /// By default it is 0 for values whose canonical forms have the same bytes, and ∞ for any others.
    #[inline(always)]
    fn distance(self, other: Self) -> f64 {
        let [a, b] = [self.canonical(), other.canonical()];
        if bytemuck::bytes_of(&a) == bytemuck::bytes_of(&b) { 0.0 } else { f64::INFINITY }
    }
}

/// The greater of two [distances](Shared::distance), or a NaN if either is one.
#[doc(hidden)]
#[inline(always)]
pub fn farther(a: f64, b: f64) -> f64 {
    // Floats with no sign are in the order of their bits, and NaNs come last.
    f64::from_bits(a.abs().to_bits().max(b.abs().to_bits()))
}

/// Implements [`Shared::distance`] for a value that consists only of `T`s.
#[inline(always)]
fn distance_of_parts<T: Shared, V: Pod>(a: V, b: V) -> f64 {
    let [a, b] = [&a, &b].map(|value| bytemuck::cast_slice::<V, T>(core::slice::from_ref(value)));
    a.iter().zip(b).fold(0.0, |most, (&a, &b)| farther(most, a.distance(b)))
}

/// The greatest alignment that a shared type may have, in bytes. A GPU's allocations have this much.
pub const MOST_ALIGNMENT: usize = 256;

/// The only `f64` NaN that a kernel writes. Converted to `f32`, it is the only `f32` NaN written.
pub const NAN: f64 = f64::from_bits(0x7ff8_0000_0000_0000);

impl Shared for f64 {
    const LAYOUT: u64 = layout::of_name("f64");
    const TYPE: Type = Type::Scalar("f64");

    #[inline(always)]
    fn canonical(self) -> Self {
        // The test is on the bits: the optimiser treats all NaNs as one, and would delete a float test.
        let bits = self.to_bits();
        let is_nan = bits & (u64::MAX >> 1) > f64::INFINITY.to_bits();
        f64::from_bits(if is_nan { NAN.to_bits() } else { bits })
    }

    #[inline(always)]
    fn distance(self, other: Self) -> f64 {
        (self - other).abs()
    }
}

impl Shared for f32 {
    const LAYOUT: u64 = layout::of_name("f32");
    const TYPE: Type = Type::Scalar("f32");

    #[inline(always)]
    fn canonical(self) -> Self {
        let bits = self.to_bits();
        let is_nan = bits & (u32::MAX >> 1) > f32::INFINITY.to_bits();
        f32::from_bits(if is_nan { 0x7fc0_0000 } else { bits })
    }

    #[inline(always)]
    fn distance(self, other: Self) -> f64 {
        f64::from(self).distance(other.into())
    }
}

impl<T: Shared> Shared for Complex<T> {
    const LAYOUT: u64 = layout::of_type::<Self>("Complex", &[T::LAYOUT]);
    const TYPE: Type = Type::Complex(&T::TYPE);

    #[inline(always)]
    fn canonical(self) -> Self {
        Complex::new(self.re.canonical(), self.im.canonical())
    }

    #[inline(always)]
    fn distance(self, other: Self) -> f64 {
        distance_of_parts::<T, _>(self, other)
    }
}

impl<T: Shared, const N: usize> Shared for [T; N] {
    const LAYOUT: u64 = layout::combine(&[T::LAYOUT, N as u64]);
    const TYPE: Type = Type::Array(&T::TYPE, N);

    #[inline(always)]
    fn canonical(mut self) -> Self {
        for item in &mut self {
            *item = item.canonical();
        }
        self
    }

    #[inline(always)]
    fn distance(self, other: Self) -> f64 {
        distance_of_parts::<T, _>(self, other)
    }
}

macro_rules! without_nan {
    ($($type:ty $(: $difference:ident)?),*) => {$(
        impl Shared for $type {
            const LAYOUT: u64 = layout::of_name(stringify!($type));
            const TYPE: Type = Type::Scalar(stringify!($type));

            #[inline(always)]
            fn canonical(self) -> Self {
                self
            }

            $(
                #[inline(always)]
                fn distance(self, other: Self) -> f64 {
                    self.$difference(other) as f64
                }
            )?
        }
    )*};
}
without_nan!(());
without_nan!(u8: abs_diff, u16: abs_diff, u32: abs_diff, u64: abs_diff);
without_nan!(i8: abs_diff, i16: abs_diff, i32: abs_diff, i64: abs_diff);
