//! The kernels of the elementwise functions and reductions of real and complex arrays.

mod complex;
mod functions;

pub use crate::reduce::Summand;
pub use functions::*;

use crate::reduce::Product;
use crate::{Attempt, Real, Shared, kernel};
use num_complex::{Complex32, Complex64};

/// A function of one `T`, such as [`Sqrt`].
pub trait Unary<T> {
    /// The type of the function's value.
    type Output: Shared;
    /// Computes the function, in its quick or its careful form; see [`Attempt`].
    fn of<const CAREFUL: bool>(x: T) -> Attempt<Self::Output>;
}

/// A function of two `T`s, such as [`Add`].
pub trait Binary<T> {
    /// Computes the function, in its quick or its careful form; see [`Attempt`].
    fn of<const CAREFUL: bool>(a: T, b: T) -> Attempt<T>;
}

/// Applies a [`Unary`] function to each element of an array.
#[kernel(ptx = "real", F = [Neg, Abs, Sqrt, Exp, Log, Sin, Cos], T = [f32, f64])]
#[kernel(ptx = "complex", F = [Neg, Abs, Sqrt, Exp, Log, Conj, Arg], T = [Complex32, Complex64])]
pub fn each<const CAREFUL: bool, F: Unary<T>, T>(x: T) -> Attempt<F::Output> {
    F::of::<CAREFUL>(x)
}

/// Applies a [`Binary`] function to the corresponding elements of two arrays.
#[kernel(ptx = "real", F = [Add, Sub, Mul, Div], T = [f32, f64])]
#[kernel(ptx = "complex", F = [Add, Sub, Mul, Div], T = [Complex32, Complex64])]
pub fn pairwise<const CAREFUL: bool, F: Binary<T>, T>(a: T, b: T) -> Attempt<T> {
    F::of::<CAREFUL>(a, b)
}

/// Applies a [`Binary`] function to each element of an array and one number.
#[kernel(ptx = "real", F = [Add, Sub, Mul, Div], T = [f32, f64])]
#[kernel(ptx = "complex", F = [Add, Sub, Mul, Div], T = [Complex32, Complex64])]
pub fn with_number<const CAREFUL: bool, F: Binary<T>, T>(a: T, #[param] b: T) -> Attempt<T> {
    F::of::<CAREFUL>(a, b)
}

/// The exact sum of an array, rounded once.
#[kernel(sum, ptx = "reduce", T = [f32, f64, Complex32, Complex64])]
pub fn sum<T: Summand>(x: T) -> T {
    x
}

/// The exact sum of the products of two arrays, rounded once. Neither is conjugated.
#[kernel(sum, ptx = "reduce", T = [f32, f64, Complex32, Complex64])]
pub fn dot<T: Summand>(a: T, b: T) -> Product<T> {
    Product(a, b)
}

/// The index and value of an array's first NaN or, if it has none, of its first least element.
#[kernel(argmin, ptx = "reduce", T = [f32, f64])]
pub fn minimum<T: Real>(x: T) -> T {
    x
}

/// The index and value of an array's first NaN or, if it has none, of its first greatest element.
#[kernel(argmax, ptx = "reduce", T = [f32, f64])]
pub fn maximum<T: Real>(x: T) -> T {
    x
}
