//! Determinants, inverses and solutions for batches of matrices of 2 × 2 to 4 × 4.
//!
//! Every input and output is a slice or an [`Array`](crate::Array) that stays on the device.
//!
//! ```
//! let mut det = [0.0];
//! samebits::matrices::det(&samebits::Device::cpu(), &[[[14.0, 2.0], [10.0, 0.0]]], &mut det)?;
//! assert_eq!(det, [-20.0]);
//! # Ok::<(), samebits::Error>(())
//! ```

mod job;
mod layout;

pub(crate) use job::{Job, Operation};
pub use samebits_kernels::exact::Integer;
pub use samebits_kernels::matrix::{Matrix, Status};

use crate::device::{Input, Target};
use crate::error::require;
use crate::{Device, Result};
use samebits_kernels::kernel::Entry;
use samebits_kernels::matrix::{Det, IntegerDet, Inverse, Solve};
use samebits_kernels::real::Real;
use samebits_kernels::shared::Shared;

/// Views a flat list of numbers as matrices, row by row, without a copy.
pub fn as_matrices<T: Shared, const N: usize>(values: &[T]) -> Result<&[Matrix<T, N>]> {
    require!(
        values.len().is_multiple_of(N * N),
        "{} numbers are not whole matrices of {N} × {N}",
        values.len()
    );
    Ok(bytemuck::cast_slice(values))
}

/// Correctly rounded determinants. NaN or ∞ in a matrix gives NaN.
pub fn det<'a, T: Real, const N: usize>(
    device: &Device,
    matrices: impl Into<Input<'a, Matrix<T, N>>>,
    out: impl Into<Target<'a, T>>,
) -> Result<()>
where
    Det<T, N>: Entry,
{
    device.zip::<Det<T, N>>((), (), (matrices.into(), ().into()), (out.into(), ().into()))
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
    device.zip::<IntegerDet<T, N, LIMBS>>(
        (),
        (),
        (matrices.into(), ().into()),
        (out.into(), ().into()),
    )
}

/// Inverses, with each element within 1 ULP of the exact one, and the [`Status`] of each matrix.
pub fn inv<'a, T: Real, const N: usize>(
    device: &Device,
    matrices: impl Into<Input<'a, Matrix<T, N>>>,
    out: impl Into<Target<'a, Matrix<T, N>>>,
    status: impl Into<Target<'a, Status>>,
) -> Result<()>
where
    Inverse<T, N>: Entry,
{
    device.zip::<Inverse<T, N>>((), (), (matrices.into(), ().into()), (out.into(), status.into()))
}

/// The x of each A x = b, with each element within 1 ULP of the exact one, and the [`Status`] of A.
pub fn solve<'a, T: Real, const N: usize>(
    device: &Device,
    matrices: impl Into<Input<'a, Matrix<T, N>>>,
    right: impl Into<Input<'a, [T; N]>>,
    out: impl Into<Target<'a, [T; N]>>,
    status: impl Into<Target<'a, Status>>,
) -> Result<()>
where
    Solve<T, N>: Entry,
{
    device.zip::<Solve<T, N>>((), (), (matrices.into(), right.into()), (out.into(), status.into()))
}
