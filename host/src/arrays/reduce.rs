//! Sums, dot products and extremes.

use crate::device::{Input, require};
use crate::{Device, Result};
use samebits_kernels::arrays::{Dot, Maximum, Minimum, Sum, Summand};
use samebits_kernels::kernel::Entry;
use samebits_kernels::{Least, Real};

/// The exact sum, rounded once, and so the same in any order. An exact zero is +0.
pub fn sum<'a, T: Summand>(device: &Device, a: impl Into<Input<'a, T>>) -> Result<T>
where
    Sum<T>: Entry,
{
    device.reduce::<Sum<T>>((), (), (a,))
}

/// The exact sum of `a[i] * b[i]`, rounded once. Neither is conjugated.
pub fn dot<'a, T: Summand>(
    device: &Device,
    a: impl Into<Input<'a, T>>,
    b: impl Into<Input<'a, T>>,
) -> Result<T>
where
    Dot<T>: Entry,
{
    device.reduce::<Dot<T>>((), (), (a, b))
}

/// The index and value of an array's least or greatest element, or an error if the array was empty.
pub(super) fn winner<T: Real>(Least { index, value }: Least) -> Result<(u64, T)> {
    require!(index != u64::MAX, "an empty array has no least or greatest element");
    Ok((index, T::nearest(value).canonical()))
}

macro_rules! extremes {
    ($($(#[$doc:meta])* $name:ident: $kernel:ident -> $type:ty = $pick:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name<'a, T: Real>(device: &Device, a: impl Into<Input<'a, T>>) -> Result<$type>
        where
            $kernel<T>: Entry,
        {
            winner::<T>(device.reduce::<$kernel<T>>((), (), (a,))?).map($pick)
        }
    )*};
}
extremes! {
    /// The least element, or NaN if there is one. An empty array is an error.
    min: Minimum -> T = |(_, value)| value;
    /// The greatest element, or NaN if there is one. An empty array is an error.
    max: Maximum -> T = |(_, value)| value;
    /// The index of the first NaN or, with none, of the first least element. −0 ties with +0.
    argmin: Minimum -> usize = |(index, _)| index as usize;
    /// The index of the first NaN or, with none, of the first greatest element. −0 ties with +0.
    argmax: Maximum -> usize = |(index, _)| index as usize;
}
