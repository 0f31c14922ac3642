//! Determinants, inverses and solutions for batches of matrices of 2 × 2 to 4 × 4.
//!
//! Each input and output of these functions is a slice, or an [`Array`](crate::Array) that stays on the
//! device. A matrix is a list of its rows, or one of glam's or nalgebra's: see [`Square`]. [`Options`]
//! runs the same operations on files, as `samebits matrix` does.
//!
//! ```
//! let mut det = [0.0];
//! samebits::matrices::det(&samebits::Device::cpu(), &[[[14.0, 2.0], [10.0, 0.0]]], &mut det)?;
//! assert_eq!(det, [-20.0]);
//!
//! use samebits::kernels::glam::DMat2;
//! samebits::matrices::det(&samebits::Device::cpu(), &[DMat2::IDENTITY * 3.0], &mut det)?;
//! assert_eq!(det, [9.0]);
//! # Ok::<(), samebits::Error>(())
//! ```

mod job;
mod layout;
mod operations;
mod square;

pub use crate::arrays::{FileOptions, Report};
pub use job::Options;
pub use operations::{Launcher, Operation};
pub use samebits_kernels::exact::Integer;
pub use samebits_kernels::matrix::{Matrix, Status};
pub use square::{Available, Square};

use crate::device::{Input, Target, require};
use crate::{Device, Result};
use samebits_kernels::kernel::Entry;
use samebits_kernels::matrix::IntegerDet;
use samebits_kernels::shared::Shared;

/// Views a flat list of numbers as matrices, row by row, without a copy.
pub fn as_matrices<T: Shared, const N: usize>(values: &[T]) -> Result<&[Matrix<T, N>]> {
    let count = values.len();
    require!(count.is_multiple_of(N * N), "{count} numbers are not whole matrices of {N} × {N}");
    Ok(bytemuck::cast_slice(values))
}

/// Correctly rounded determinants. NaN or ∞ in a matrix gives NaN.
pub fn det<'a, M: Square<Det: Available>>(
    device: &Device,
    matrices: impl Into<Input<'a, M>>,
    out: impl Into<Target<'a, M::Scalar>>,
) -> Result<()> {
    let (inputs, outputs) = ((matrices.into(), ().into()), (out.into(), ().into()));
    device.zip_cast::<M::Det, _, (), _, ()>((), (), inputs, outputs)
}

/// Exact determinants: `Integer<3>`s of `i32` matrices, and `Integer<5>`s of `i64` ones.
pub fn integer_det<'a, T: Shared + Into<i64>, const N: usize, const LIMBS: usize>(
    device: &Device,
    matrices: impl Into<Input<'a, Matrix<T, N>>>,
    out: impl Into<Target<'a, Integer<LIMBS>>>,
) -> Result<()>
where
    IntegerDet<T, N, LIMBS>: Entry,
{
    device.run::<IntegerDet<T, N, LIMBS>>((), (), (matrices,), out)
}

/// Inverts each matrix, and writes its [`Status`]. Each element is within one unit in the last place of
/// the exact one.
pub fn inv<'a, M: Square<Inverse: Available>>(
    device: &Device,
    matrices: impl Into<Input<'a, M>>,
    out: impl Into<Target<'a, M>>,
    status: impl Into<Target<'a, Status>>,
) -> Result<()> {
    let (inputs, outputs) = ((matrices.into(), ().into()), (out.into(), status.into()));
    device.zip_cast::<M::Inverse, _, (), _, _>((), (), inputs, outputs)
}

/// Solves each A x = b, and writes the [`Status`] of A. Each element of x is within one unit in the last
/// place of the exact one.
pub fn solve<'a, M: Square<Solve: Available>>(
    device: &Device,
    matrices: impl Into<Input<'a, M>>,
    right: impl Into<Input<'a, M::Vector>>,
    out: impl Into<Target<'a, M::Vector>>,
    status: impl Into<Target<'a, Status>>,
) -> Result<()> {
    let (inputs, outputs) = ((matrices.into(), right.into()), (out.into(), status.into()));
    device.zip_cast::<M::Solve, _, _, _, _>((), (), inputs, outputs)
}
