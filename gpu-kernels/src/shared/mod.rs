//! The traits of types that cross between the host and a device.

mod algebra;
pub mod layout;
mod param;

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

    /// The value with every NaN replaced by [`NAN`].
    ///
    /// Devices disagree on the sign and payload of a computed NaN, so the shapes call this on all
    /// that they write.
    fn canonical(self) -> Self;
}

/// The only `f64` NaN that a kernel writes. Converted to `f32`, it is the only `f32` NaN written.
pub const NAN: f64 = f64::from_bits(0x7ff8_0000_0000_0000);

impl Shared for f64 {
    const LAYOUT: u64 = layout::of_name("f64");

    #[inline(always)]
    fn canonical(self) -> Self {
        // The test is on the bits: the optimiser treats all NaNs as one, and would delete a float test.
        let bits = self.to_bits();
        let is_nan = bits & (u64::MAX >> 1) > f64::INFINITY.to_bits();
        f64::from_bits(if is_nan { NAN.to_bits() } else { bits })
    }
}

impl Shared for f32 {
    const LAYOUT: u64 = layout::of_name("f32");

    #[inline(always)]
    fn canonical(self) -> Self {
        let bits = self.to_bits();
        let is_nan = bits & (u32::MAX >> 1) > f32::INFINITY.to_bits();
        f32::from_bits(if is_nan { 0x7fc0_0000 } else { bits })
    }
}

impl<T: Shared> Shared for Complex<T> {
    const LAYOUT: u64 = layout::of_type::<Self>("Complex", &[T::LAYOUT]);

    #[inline(always)]
    fn canonical(self) -> Self {
        Complex::new(self.re.canonical(), self.im.canonical())
    }
}

impl<T: Shared, const N: usize> Shared for [T; N] {
    const LAYOUT: u64 = layout::combine(&[T::LAYOUT, N as u64]);

    #[inline(always)]
    fn canonical(mut self) -> Self {
        for item in &mut self {
            *item = item.canonical();
        }
        self
    }
}

macro_rules! without_nan {
    ($($type:ty),*) => {$(
        impl Shared for $type {
            const LAYOUT: u64 = layout::of_name(stringify!($type));

            #[inline(always)]
            fn canonical(self) -> Self {
                self
            }
        }
    )*};
}
without_nan!((), u8, i8, u16, i16, u32, i32, u64, i64);
