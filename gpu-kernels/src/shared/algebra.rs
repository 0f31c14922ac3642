//! The types of glam and nalgebra that cross to a device.

use super::{Shared, Type, distance_of_parts, layout};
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
    ($scalar:ty, $form:ident $rows:tt: $($type:ident)*) => {$(
        impl Shared for glam::$type {
            const LAYOUT: u64 = layout::of_type::<Self>(stringify!($type), &[]);
            const TYPE: Type = Type::$form::<$scalar, Self> $rows;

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
// An affine transform's last column is its translation. An aligned type's fourth row is unused.
glam_types!(f32, array(): Vec2 Vec3 Vec3A Vec4 Quat);
glam_types!(f32, matrix(2): Mat2 Affine2);
glam_types!(f32, matrix(3): Mat3 Affine3);
glam_types!(f32, matrix(4): Mat3A Mat4 Affine3A);
glam_types!(f64, array(): DVec2 DVec3 DVec4 DQuat);
glam_types!(f64, matrix(2): DMat2 DAffine2);
glam_types!(f64, matrix(3): DMat3 DAffine3);
glam_types!(f64, matrix(4): DMat4);
glam_types!(i32, array(): IVec2 IVec3 IVec4);
glam_types!(u32, array(): UVec2 UVec3 UVec4);

/// Describes an isometry in that many dimensions, whose rotation has that type.
macro_rules! isometry {
    ($axes:literal, $rotation:expr) => {
        Type::Struct(
            "nalgebra::Isometry",
            &[("rotation", $rotation), ("translation", Type::Array(&T::TYPE, $axes))],
        )
    };
}

/// Describes a similarity, given the description of its isometry.
macro_rules! similarity {
    ($isometry:expr) => {
        Type::Struct("nalgebra::Similarity", &[("isometry", $isometry), ("scaling", T::TYPE)])
    };
}

macro_rules! nalgebra_types {
    ($scalar:path: $($type:ident $(<$($size:ident),*>)? = $description:expr;)*) => {$(
        impl<T: Shared + $scalar $($(, const $size: usize)*)?> Shared for na::$type<T $($(, $size)*)?>
        where
            Self: Pod + Send + Sync,
        {
            const LAYOUT: u64 =
                layout::of_type::<Self>(stringify!($type), &[T::LAYOUT $($(, $size as u64)*)?]);
            const TYPE: Type = $description;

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
    SMatrix<ROWS, COLUMNS> = match COLUMNS {
        1 => Type::Array(&T::TYPE, ROWS),
        _ => Type::Matrix(&T::TYPE, [ROWS, COLUMNS]),
    };
    Point<N> = Type::Array(&T::TYPE, N);
    Rotation<N> = Type::Matrix(&T::TYPE, [N, N]);
    Translation<N> = Type::Array(&T::TYPE, N);
    Scale<N> = Type::Array(&T::TYPE, N);
    Quaternion = Type::Array(&T::TYPE, 4);
    DualQuaternion = <[[T; 4]; 2]>::TYPE;
    Isometry2 = isometry!(2, Type::Complex(&T::TYPE));
    Isometry3 = isometry!(3, Type::Array(&T::TYPE, 4));
    IsometryMatrix2 = isometry!(2, Type::Matrix(&T::TYPE, [2, 2]));
    IsometryMatrix3 = isometry!(3, Type::Matrix(&T::TYPE, [3, 3]));
    Similarity2 = similarity!(isometry!(2, Type::Complex(&T::TYPE)));
    Similarity3 = similarity!(isometry!(3, Type::Array(&T::TYPE, 4)));
}
nalgebra_types! {
    na::RealField:
    Affine2 = Type::Matrix(&T::TYPE, [3, 3]);
    Affine3 = Type::Matrix(&T::TYPE, [4, 4]);
    Projective2 = Type::Matrix(&T::TYPE, [3, 3]);
    Projective3 = Type::Matrix(&T::TYPE, [4, 4]);
}

/// This covers unit vectors, `UnitComplex` and `UnitQuaternion`.
impl<V: Shared> Shared for na::Unit<V> {
    const LAYOUT: u64 = layout::of_type::<Self>("Unit", &[V::LAYOUT]);
    const TYPE: Type = V::TYPE;

    #[inline(always)]
    fn canonical(self) -> Self {
        Self::new_unchecked(self.into_inner().canonical())
    }

    #[inline(always)]
    fn distance(self, other: Self) -> f64 {
        self.into_inner().distance(other.into_inner())
    }
}
