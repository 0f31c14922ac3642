//! The types that hold a square matrix, and the kernels for the order in which each stores it.

use samebits_kernels::glam::{DMat2, DMat3, DMat4, DVec2, DVec3, DVec4};
use samebits_kernels::glam::{Mat2, Mat3, Mat3A, Mat4, Vec2, Vec3, Vec3A, Vec4};
use samebits_kernels::matrix::{
    Det, DetByColumns, Inverse, InverseByColumns, Matrix, Solve, SolveByColumns,
};
use samebits_kernels::nalgebra::{SMatrix, SVector, Scalar};
use samebits_kernels::shapes::zip::Zip;
use samebits_kernels::{Real, Shared};

/// A square matrix of `f32`s or `f64`s: a [`Matrix`], nalgebra's `SMatrix`, or one of glam's.
///
/// Each is read and written where it is, in its own order, and the results are the same for all.
pub trait Square: Shared {
    /// The type of the matrix's elements.
    type Scalar: Real;
    /// The type of the vectors that the matrix multiplies.
    type Vector: Shared;
    /// The kernel that computes the determinant.
    type Det;
    /// The kernel that computes the inverse.
    type Inverse;
    /// The kernel that solves a linear system.
    type Solve;
}

/// A kernel of a [`Square`] that has been compiled. Those for 2 × 2 to 4 × 4 have been.
pub trait Available: Zip<Params = (), Tables = (), Right: Shared, Note: Shared> {}
impl<K: Zip<Params = (), Tables = (), Right: Shared, Note: Shared>> Available for K {}

impl<T: Real, const N: usize> Square for Matrix<T, N> {
    type Scalar = T;
    type Vector = [T; N];
    type Det = Det<T, N>;
    type Inverse = Inverse<T, N>;
    type Solve = Solve<T, N>;
}

// A matrix and its transpose have one determinant, so that needs no kernel for columns.
impl<T: Real + Scalar, const N: usize> Square for SMatrix<T, N, N> {
    type Scalar = T;
    type Vector = SVector<T, N>;
    type Det = Det<T, N>;
    type Inverse = InverseByColumns<T, N, N>;
    type Solve = SolveByColumns<T, N, N>;
}

/// Each row has a matrix, its vector, their scalar, their size, the stride of a column, and the kernel of
/// the determinant.
macro_rules! of_glam {
    ($($matrix:ident $vector:ident: $real:ident $size:literal, $stride:literal, $det:ty;)*) => {$(
        impl Square for $matrix {
            type Scalar = $real;
            type Vector = $vector;
            type Det = $det;
            type Inverse = InverseByColumns<$real, $size, $stride>;
            type Solve = SolveByColumns<$real, $size, $stride>;
        }
    )*};
}
of_glam! {
    Mat2 Vec2: f32 2, 2, Det<f32, 2>;
    Mat3 Vec3: f32 3, 3, Det<f32, 3>;
    Mat3A Vec3A: f32 3, 4, DetByColumns<f32, 3, 4>;
    Mat4 Vec4: f32 4, 4, Det<f32, 4>;
    DMat2 DVec2: f64 2, 2, Det<f64, 2>;
    DMat3 DVec3: f64 3, 3, Det<f64, 3>;
    DMat4 DVec4: f64 4, 4, Det<f64, 4>;
}
