//! The types of glam and nalgebra that cross to a device.

use super::{Shared, distance_of_parts, layout};
use bytemuck::Pod;
use nalgebra as na;

/// Implements [`Shared::canonical`] for a value that consists only of `T`s.
#[inline(always)]
fn canonical_parts<T: Shared, V: Pod>(mut value: V) -> V {
    for part in bytemuck::cast_slice_mut::<V, T>(core::slice::from_mut(&mut value)) {
        *part = part.canonical();
    }
    value
}

macro_rules! glam_types {
    ($scalar:ty: $($type:ident)*) => {$(
        impl Shared for glam::$type {
            const LAYOUT: u64 = layout::of_type::<Self>(stringify!($type), &[]);

            #[inline(always)]
            fn canonical(self) -> Self {
                canonical_parts::<$scalar, _>(self)
            }

            #[inline(always)]
            fn distance(self, other: Self) -> f64 {
                distance_of_parts::<$scalar, _>(self, other)
            }
        }
    )*};
}
glam_types!(f32: Vec2 Vec3 Vec3A Vec4 Mat2 Mat3 Mat3A Mat4 Quat Affine2 Affine3 Affine3A);
glam_types!(f64: DVec2 DVec3 DVec4 DMat2 DMat3 DMat4 DQuat DAffine2 DAffine3);

macro_rules! nalgebra_types {
    ($scalar:path: $($type:ident $(<$($size:ident),*>)?)*) => {$(
        impl<T: Shared + $scalar $($(, const $size: usize)*)?> Shared for na::$type<T $($(, $size)*)?>
        where
            Self: Pod + Send + Sync,
        {
            const LAYOUT: u64 =
                layout::of_type::<Self>(stringify!($type), &[T::LAYOUT $($(, $size as u64)*)?]);

            #[inline(always)]
            fn canonical(self) -> Self {
                canonical_parts::<T, _>(self)
            }

            #[inline(always)]
            fn distance(self, other: Self) -> f64 {
                distance_of_parts::<T, _>(self, other)
            }
        }
    )*};
}
nalgebra_types! {
    na::Scalar:
    SMatrix<ROWS, COLUMNS> Point<N> Rotation<N> Translation<N> Scale<N> Quaternion DualQuaternion
    Isometry2 Isometry3 IsometryMatrix2 IsometryMatrix3 Similarity2 Similarity3
}
nalgebra_types!(na::RealField: Affine2 Affine3 Projective2 Projective3);

/// This covers unit vectors, `UnitComplex` and `UnitQuaternion`.
impl<V: Shared> Shared for na::Unit<V> {
    const LAYOUT: u64 = layout::of_type::<Self>("Unit", &[V::LAYOUT]);

    #[inline(always)]
    fn canonical(self) -> Self {
        Self::new_unchecked(self.into_inner().canonical())
    }

    #[inline(always)]
    fn distance(self, other: Self) -> f64 {
        self.into_inner().distance(other.into_inner())
    }
}
