//! Elementwise functions and reductions of real and complex arrays.
//!
//! Every input and output is a slice or an [`Array`](crate::Array) that stays on the device.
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

pub(crate) mod files;
mod job;
mod reduce;

pub(crate) use job::{Job, Operation};
pub use reduce::{Summable, argmax, argmin, dot, max, min, sum};
pub use samebits_kernels::Complex;
pub use samebits_kernels::arrays::{
    Abs, Add, Arg, Conj, Cos, Div, Exp, Log, Mul, Neg, Sin, Sqrt, Sub,
};

use crate::device::require;
use crate::device::{Input, Target};
use crate::{Device, Result};
use samebits_kernels::arrays::{Binary, Each, Pairwise, Unary, WithNumber};
use samebits_kernels::kernel::Entry;
use samebits_kernels::real::Real;
use samebits_kernels::shared::Shared;

/// `out[i] = function(a[i])`.
pub fn apply<'a, F: Unary<T>, T: Shared>(
    device: &Device,
    _function: F,
    a: impl Into<Input<'a, T>>,
    out: impl Into<Target<'a, F::Output>>,
) -> Result<()>
where
    Each<F, T>: Entry,
{
    device.zip::<Each<F, T>>((), (), (a.into(), ().into()), (out.into(), ().into()))
}

/// `out[i] = function(a[i], b[i])`.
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
    device.zip::<Pairwise<F, T>>((), (), (a.into(), b.into()), (out.into(), ().into()))
}

/// `out[i] = function(a[i], number)`.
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
    device.zip::<WithNumber<F, T>>(number, (), (a.into(), ().into()), (out.into(), ().into()))
}

/// Views interleaved real and imaginary parts as complex numbers, without a copy.
pub fn as_complex<T: Real>(parts: &[T]) -> Result<&[Complex<T>]> {
    require!(parts.len().is_multiple_of(2), "{} reals do not pair up", parts.len());
    Ok(bytemuck::cast_slice(parts))
}
