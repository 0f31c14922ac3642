//! Elementwise functions and reductions of real and complex arrays.

mod complex;
mod extreme;
mod functions;
mod sum;

pub use extreme::Extreme;
pub use functions::*;
pub use sum::{Dot, Sum, Summand};

use crate::kernel::{Args, Attempt, Entry, Kernel};
use crate::shapes::zip::Zip;
use crate::shared::Shared;
use core::marker::PhantomData;

/// A function of one `T`.
pub trait Unary<T> {
    /// The type of its value.
    type Output: Shared;
    /// Its value; see [`Attempt`].
    fn of<const CAREFUL: bool>(x: T) -> Attempt<Self::Output>;
}

/// A function of two `T`s.
pub trait Binary<T> {
    /// Its value; see [`Attempt`].
    fn of<const CAREFUL: bool>(a: T, b: T) -> Attempt<T>;
}

/// Applies a [`Unary`] function to each element.
pub struct Each<F, T>(PhantomData<(F, T)>);

impl<F, T> Kernel for Each<F, T>
where
    Self: Entry,
{
    type Params = ();
    type Tables = ();
}

impl<F: Unary<T>, T: Shared> Zip for Each<F, T>
where
    Self: Entry,
{
    type Left = T;
    type Right = ();
    type Output = F::Output;
    type Note = ();

    #[inline(always)]
    fn apply<const CAREFUL: bool>(_: &Args<Self>, x: T, _: ()) -> Attempt<(F::Output, ())> {
        F::of::<CAREFUL>(x).map(|value| (value, ()))
    }
}

/// Applies a [`Binary`] function to the elements of two arrays.
pub struct Pairwise<F, T>(PhantomData<(F, T)>);

impl<F, T> Kernel for Pairwise<F, T>
where
    Self: Entry,
{
    type Params = ();
    type Tables = ();
}

impl<F: Binary<T>, T: Shared> Zip for Pairwise<F, T>
where
    Self: Entry,
{
    type Left = T;
    type Right = T;
    type Output = T;
    type Note = ();

    #[inline(always)]
    fn apply<const CAREFUL: bool>(_: &Args<Self>, a: T, b: T) -> Attempt<(T, ())> {
        F::of::<CAREFUL>(a, b).map(|value| (value, ()))
    }
}

/// Applies a [`Binary`] function to each element and one number, which is its parameter.
pub struct WithNumber<F, T>(PhantomData<(F, T)>);

impl<F, T: Shared> Kernel for WithNumber<F, T>
where
    Self: Entry,
{
    type Params = T;
    type Tables = ();
}

impl<F: Binary<T>, T: Shared> Zip for WithNumber<F, T>
where
    Self: Entry,
{
    type Left = T;
    type Right = ();
    type Output = T;
    type Note = ();

    #[inline(always)]
    fn apply<const CAREFUL: bool>(args: &Args<Self>, a: T, _: ()) -> Attempt<(T, ())> {
        F::of::<CAREFUL>(a, args.params).map(|value| (value, ()))
    }
}
