//! Sums, dot products and extremes.

use crate::device::Input;
use crate::{Device, Error, Result};
use samebits_kernels::Complex;
use samebits_kernels::arrays::{Dot, Extreme, Sum, Summand};
use samebits_kernels::kernel::Entry;
use samebits_kernels::real::Real;
use samebits_kernels::shapes::fold::Totals;

/// `f32`, `f64` or a [`Complex`] of one.
pub trait Summable: Summand {
    /// Adds a part of a sum, or of a dot product, to totals that [`Summand::total`] rounds.
    fn accumulate(
        device: &Device,
        a: Input<Self>,
        b: Option<Input<Self>>,
        totals: &mut Totals,
    ) -> Result<()>;
}

macro_rules! summable {
    ($($type:ty),*) => {$(
        impl Summable for $type {
            fn accumulate(device: &Device, a: Input<Self>, b: Option<Input<Self>>, totals: &mut Totals) -> Result<()> {
                match b {
                    None => device.fold::<Sum<Self>>((), (), (a, ().into()), 0, totals),
                    Some(b) => device.fold::<Dot<Self>>((), (), (a, b), 0, totals),
                }
            }
        }
    )*};
}
summable!(f32, f64, Complex<f32>, Complex<f64>);

fn total<T: Summable>(device: &Device, a: Input<T>, b: Option<Input<T>>) -> Result<T> {
    let mut totals = Totals::default();
    T::accumulate(device, a, b, &mut totals).map(|()| T::total(&totals.words))
}

/// The exact sum, rounded once, and so the same in any order. An exact zero is +0.
pub fn sum<'a, T: Summable>(device: &Device, a: impl Into<Input<'a, T>>) -> Result<T> {
    total(device, a.into(), None)
}

/// The exact sum of `a[i] * b[i]`, rounded once. Neither is conjugated.
pub fn dot<'a, T: Summable>(
    device: &Device,
    a: impl Into<Input<'a, T>>,
    b: impl Into<Input<'a, T>>,
) -> Result<T> {
    total(device, a.into(), Some(b.into()))
}

/// The index and value that the totals of an [`Extreme`] hold.
pub(super) fn winner<T: Real>(totals: &Totals) -> Result<(u64, T)> {
    let empty = || Error::input("an empty array has no least or greatest element");
    totals.least.map(Extreme::<T, false>::winner).ok_or_else(empty)
}

macro_rules! extremes {
    ($($(#[$doc:meta])* $name:ident, $greatest:literal -> $type:ty: $pick:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name<'a, T: Real>(device: &Device, a: impl Into<Input<'a, T>>) -> Result<$type>
        where
            Extreme<T, $greatest>: Entry,
        {
            let mut totals = Totals::default();
            device.fold::<Extreme<T, $greatest>>((), (), (a.into(), ().into()), 0, &mut totals)?;
            winner::<T>(&totals).map($pick)
        }
    )*};
}
extremes! {
    /// The element at [`argmin`].
    min, false -> T: |(_, value)| value;
    /// The element at [`argmax`].
    max, true -> T: |(_, value)| value;
    /// The index of the first NaN or, with none, of the first least element. −0 ties with +0.
    argmin, false -> usize: |(index, _)| index as usize;
    /// The index of the first NaN or, with none, of the first greatest element. −0 ties with +0.
    argmax, true -> usize: |(index, _)| index as usize;
}
