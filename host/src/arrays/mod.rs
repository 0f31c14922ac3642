//! Elementwise functions and reductions of real and complex arrays.
//!
//! Each input and output of these functions is a slice, or an [`Array`](crate::Array) that stays on the
//! device. [`Options`] runs the same operations on files, as `samebits array` does.
//!
//! ```
//! use samebits::arrays::{self, Add, Sqrt};
//!
//! let device = samebits::Device::cpu();
//! let (mut sums, mut roots) = (device.zeros(2)?, [0.0; 2]);
//! arrays::combine_with(&device, Add, &[3.0, 8.0], 1.0, &mut sums)?;
//! arrays::apply(&device, Sqrt, &sums, &mut roots)?;
//! assert_eq!(roots, [2.0, 3.0]);
//! assert_eq!(arrays::sum(&device, &[1e100, 1.0, -1e100])?, 1.0);
//! # Ok::<(), samebits::Error>(())
//! ```

pub(crate) mod file_options;
pub(crate) mod files;
mod job;
#[doc(hidden)]
pub mod operations;
mod reduce;

pub use crate::files::rows::Delimiter;
pub use file_options::{DecimalMark, EmptyRows, FileOptions};
pub use files::{Dtype, Endian, Flagged, Report};
pub use job::Options;
#[doc(inline)]
pub use operations::Operation;
pub use reduce::{argmax, argmin, dot, max, min, sum};
pub use samebits_kernels::Complex;
pub use samebits_kernels::arrays::{
    Abs, Add, Arg, Conj, Cos, Div, Exp, Log, Mul, Neg, Sin, Sqrt, Sub,
};

use crate::device::{Input, Target, require};
use crate::{Device, Result};
use samebits_kernels::arrays::{Binary, Each, Pairwise, Unary, WithNumber};
use samebits_kernels::kernel::Entry;
use samebits_kernels::{Real, Shared};

/// Applies a function such as [`Sqrt`] to each element: `out[i] = function(a[i])`.
pub fn apply<'a, F: Unary<T>, T: Shared>(
    device: &Device,
    _function: F,
    a: impl Into<Input<'a, T>>,
    out: impl Into<Target<'a, F::Output>>,
) -> Result<()>
where
    Each<F, T>: Entry,
{
    device.run::<Each<F, T>>((), (), (a,), out)
}

/// Combines two arrays by a function such as [`Add`]: `out[i] = function(a[i], b[i])`.
pub fn combine<'a, F: Binary<T>, T: Shared>(
    device: &Device,
    _function: F,
    a: impl Into<Input<'a, T>>,
    b: impl Into<Input<'a, T>>,
    out: impl Into<Target<'a, T>>,
) -> Result<()>
where
    Pairwise<F, T>: Entry,
{
    device.run::<Pairwise<F, T>>((), (), (a, b), out)
}

/// Combines each element with one number: `out[i] = function(a[i], number)`.
pub fn combine_with<'a, F: Binary<T>, T: Shared>(
    device: &Device,
    _function: F,
    a: impl Into<Input<'a, T>>,
    number: T,
    out: impl Into<Target<'a, T>>,
) -> Result<()>
where
    WithNumber<F, T>: Entry,
{
    device.run::<WithNumber<F, T>>(number, (), (a,), out)
}

/// Views interleaved real and imaginary parts as complex numbers, without a copy.
pub fn as_complex<T: Real>(parts: &[T]) -> Result<&[Complex<T>]> {
    require!(parts.len().is_multiple_of(2), "{} reals do not pair up", parts.len());
    Ok(bytemuck::cast_slice(parts))
}
