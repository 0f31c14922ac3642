//! The types that can be summed part by part.

use super::Number;
use super::number::Terms;
use crate::real::Real;
use crate::shared::Shared;
use bytemuck::Pod;
use core::slice;
use nalgebra as na;
use num_complex::Complex;

/// A number, a complex number, a vector or matrix of glam or nalgebra, or an array of any of these.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be summed",
    note = "floats, integers, complex numbers, the vectors and matrices of glam and nalgebra, and arrays of these can"
)]
pub trait Summable: Shared {
    /// The type of each of its parts.
    type Number: Number;
    /// The type of a sum: the same, but with any integers widened to 64 bits. For glam's integer vectors it
    /// is an array.
    type Sum: Summable<Number = <Self::Number as Number>::Wide>;
    /// An accumulator for each part.
    #[doc(hidden)]
    type Running: Pod;
    /// The number of parts.
    const PARTS: usize = size_of::<Self>() / size_of::<Self::Number>();

    /// The parts, in the order that they have in memory.
    #[inline(always)]
    fn numbers(&self) -> &[Self::Number] {
        bytemuck::cast_slice(slice::from_ref(self))
    }

    /// The parts, to be written.
    #[inline(always)]
    fn numbers_mut(&mut self) -> &mut [Self::Number] {
        bytemuck::cast_slice_mut(slice::from_mut(self))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Real> Summable for T {
    type Number = T;
    type Sum = T;
    type Running = Terms;
}

impl<T: Real> Summable for Complex<T> {
    type Number = T;
    type Sum = Self;
    type Running = [Terms; 2];
}

impl<T: Summable, const N: usize> Summable for [T; N] {
    type Number = T::Number;
    type Sum = [T::Sum; N];
    type Running = [T::Running; N];
}

impl<T, const ROWS: usize, const COLUMNS: usize> Summable for na::SMatrix<T, ROWS, COLUMNS>
where
    T: Summable<Sum: na::Scalar + Summable<Sum = T::Sum>> + na::Scalar,
{
    type Number = T::Number;
    type Sum = na::SMatrix<T::Sum, ROWS, COLUMNS>;
    type Running = [[T::Running; ROWS]; COLUMNS];
}

macro_rules! summable {
    ($($type:ty: $number:ty => $sum:ty;)*) => {$(
        impl Summable for $type {
            type Number = $number;
            type Sum = $sum;
            type Running = [Terms; size_of::<$type>() / size_of::<$number>()];
        }
    )*};
}
macro_rules! integers {
    ($sum:ty: $($type:ty),*) => { summable!($($type: $type => $sum;)*); };
}
macro_rules! vectors {
    ($number:ty: $($type:ident)*) => { summable!($(glam::$type: $number => Self;)*); };
}
summable! {
    glam::IVec2: i32 => [i64; 2];
    glam::IVec3: i32 => [i64; 3];
    glam::IVec4: i32 => [i64; 4];
    glam::UVec2: u32 => [u64; 2];
    glam::UVec3: u32 => [u64; 3];
    glam::UVec4: u32 => [u64; 4];
}
integers!(u64: u8, u16, u32, u64);
integers!(i64: i8, i16, i32, i64);
vectors!(f32: Vec2 Vec3 Vec3A Vec4 Mat2 Mat3 Mat3A Mat4);
vectors!(f64: DVec2 DVec3 DVec4 DMat2 DMat3 DMat4);
