//! Determinants, inverses and solutions for batches of matrices of 2 × 2 to 4 × 4.
//!
//! Every input and output is a slice or an [`Array`](crate::Array) that stays on the device. A matrix
//! is a list of its rows, or one of glam's or nalgebra's: see [`Square`].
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
mod square;

pub(crate) use job::{Job, Operation};
pub use samebits_kernels::exact::Integer;
pub use samebits_kernels::matrix::{Matrix, Status};
pub use square::{Available, Square};

use crate::device::require;
use crate::device::{Input, Target};
use crate::{Device, Result};
use samebits_kernels::kernel::Entry;
use samebits_kernels::matrix::IntegerDet;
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
    device.zip::<IntegerDet<T, N, LIMBS>>(
        (),
        (),
        (matrices.into(), ().into()),
        (out.into(), ().into()),
    )
}

/// Inverses, with each element within 1 ULP of the exact one, and the [`Status`] of each matrix.
pub fn inv<'a, M: Square<Inverse: Available>>(
    device: &Device,
    matrices: impl Into<Input<'a, M>>,
    out: impl Into<Target<'a, M>>,
    status: impl Into<Target<'a, Status>>,
) -> Result<()> {
    let (inputs, outputs) = ((matrices.into(), ().into()), (out.into(), status.into()));
    device.zip_cast::<M::Inverse, _, (), _, _>((), (), inputs, outputs)
}

/// The x of each A x = b, with each element within 1 ULP of the exact one, and the [`Status`] of A.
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
