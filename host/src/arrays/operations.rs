//! The table of array operations, for callers that choose one at run time.
//!
//! The command line, Python and `verify` all find their kernels here. A new function needs its kernel's
//! instances, a row in this table, and a wrapper in the Python package.

use super::files::{Printed, Scalar};
use super::reduce::winner;
use super::{Abs, Add, Arg, Complex, Conj, Cos, Div, Exp, Log, Mul, Neg, Sin, Sqrt, Sub};
use crate::device::{Input, Target};
use crate::{Device, Error, Result};
use samebits_kernels::Real;
use samebits_kernels::arrays::{Binary, Dot, Each, Maximum, Minimum, Pairwise, Sum};
use samebits_kernels::arrays::{Summand, Unary, WithNumber};
use samebits_kernels::kernel::Entry;
use samebits_kernels::reduce::{ExactSum, Extreme, Reducer};
use samebits_kernels::shapes::fold::Totals;
use samebits_kernels::shapes::reduce::Reduce;

/// Each row has an operation's name, its number of operands, and its [`Function`] for real arrays and
/// for complex ones.
macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident($operands:literal) => $real:expr, $complex:expr;)*) => {
        /// An elementwise function or a reduction of arrays.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[derive(strum::Display, strum::EnumMessage, strum::EnumString, strum::VariantArray)]
        #[strum(serialize_all = "lowercase", ascii_case_insensitive)]
        pub enum Operation {
            $($(#[$doc])* $name,)*
        }

        impl Operation {
            /// How many operands it takes: 1 or 2.
            pub fn operands(self) -> usize {
                match self {
                    $(Self::$name => $operands,)*
                }
            }
        }

        operations!(@for f32: $($name => $real,)*);
        operations!(@for f64: $($name => $real,)*);
        operations!(@for Complex<f32>: $($name => $complex,)*);
        operations!(@for Complex<f64>: $($name => $complex,)*);
    };
    (@for $type:ty: $($name:ident => $function:expr,)*) => {
        impl Element for $type {
            fn function(operation: Operation) -> Option<Function<Self>> {
                match operation {
                    $(Operation::$name => $function,)*
                }
            }
        }
    };
}

operations! {
    /// A + B
    Add(2) => binary(Add), binary(Add);
    /// A − B
    Sub(2) => binary(Sub), binary(Sub);
    /// A × B, element by element
    Mul(2) => binary(Mul), binary(Mul);
    /// A / B, element by element
    Div(2) => binary(Div), binary(Div);
    /// −A
    Neg(1) => unary(Neg), unary(Neg);
    /// Magnitudes
    Abs(1) => unary(Abs), to_real(Abs);
    /// Square roots
    Sqrt(1) => unary(Sqrt), unary(Sqrt);
    /// Exponentials
    Exp(1) => unary(Exp), unary(Exp);
    /// Natural logarithms
    Log(1) => unary(Log), unary(Log);
    /// Sines of real angles in radians
    Sin(1) => unary(Sin), None;
    /// Cosines of real angles in radians
    Cos(1) => unary(Cos), None;
    /// Complex conjugates
    Conj(1) => None, unary(Conj);
    /// The angles of complex numbers, in radians
    Arg(1) => None, to_real(Arg);
    /// The exact sum, rounded once
    Sum(1) => reduction(fold::<Sum<_>>(), total), reduction(fold::<Sum<_>>(), total);
    /// The exact sum of the products of A and B, rounded once
    Dot(2) => reduction(fold_products(), total), reduction(fold_products(), total);
    /// The least element
    Min(1) => reduction(fold::<Minimum<_>>(), value), None;
    /// The greatest element
    Max(1) => reduction(fold::<Maximum<_>>(), value), None;
    /// The index of the first least element, counted from 0
    Argmin(1) => reduction(fold::<Minimum<_>>(), index), None;
    /// The index of the first greatest element, counted from 0
    Argmax(1) => reduction(fold::<Maximum<_>>(), index), None;
}

impl Operation {
    /// The function that does this operation on `T`s, or an error if there is none.
    #[doc(hidden)]
    pub fn function<T: Element>(self) -> Result<Function<T>> {
        let kind = if T::IS_COMPLEX { "complex" } else { "real" };
        T::function(self).ok_or_else(|| Error::input(format!("`{self}` is not for {kind} arrays")))
    }
}

/// A type that the operations compute in: `f32`, `f64`, or a [`Complex`] of either.
pub trait Element: Summand<Part: Printed> + Scalar {
    /// The function that does an operation on this type, if it has one.
    fn function(operation: Operation) -> Option<Function<Self>>;
}

/// The second operand of an operation.
#[derive(Clone, Copy)]
pub enum Second<'a, T> {
    /// The operation has only one.
    None,
    /// An array as long as the first.
    Array(Input<'a, T>),
    /// One number for every element of the first.
    Number(T),
}

/// Launches an elementwise kernel from `T`s to `Out`s.
pub type Launch<T, Out> = fn(&Device, Input<T>, Second<T>, Target<Out>) -> Result<()>;
/// Adds a chunk of the operands, whose first element has the given index, to a reduction's totals.
type AddChunk<T> = fn(&Device, Input<T>, Second<T>, u64, &mut Totals) -> Result<()>;

/// Reads a reduction's result from its totals.
type Finish<T> = fn(&Totals) -> Result<Reduced<T>>;

/// An operation's kernels for one type of element.
pub enum Function<T: Summand> {
    /// It gives an array of the same type.
    Elementwise(Launch<T, T>),
    /// It gives a real array from a complex one.
    ToReal(Launch<T, T::Part>),
    /// It gives one number.
    Reduction(Reduction<T>),
}

/// A reduction, in two steps, so that an array can be taken in chunks.
pub struct Reduction<T> {
    pub(super) add_chunk: AddChunk<T>,
    pub(super) finish: Finish<T>,
}

/// The result of a [`Reduction`].
pub enum Reduced<T> {
    /// A sum, or an element of the array.
    Value(T),
    /// The position of an element.
    Index(u64),
}

impl<T> Reduction<T> {
    /// Reduces whole arrays.
    pub fn run(&self, device: &Device, a: Input<T>, b: Second<T>) -> Result<Reduced<T>> {
        let mut totals = Totals::default();
        (self.add_chunk)(device, a, b, 0, &mut totals)?;
        (self.finish)(&totals)
    }
}

fn unary<F: Unary<T, Output = T>, T: Summand>(_: F) -> Option<Function<T>>
where
    Each<F, T>: Entry,
{
    Some(Function::Elementwise(|device, a, _, out| device.run::<Each<F, T>>((), (), (a,), out)))
}

fn to_real<F: Unary<T, Output = T::Part>, T: Summand>(_: F) -> Option<Function<T>>
where
    Each<F, T>: Entry,
{
    Some(Function::ToReal(|device, a, _, out| device.run::<Each<F, T>>((), (), (a,), out)))
}

fn binary<F: Binary<T>, T: Summand>(_: F) -> Option<Function<T>>
where
    Pairwise<F, T>: Entry,
    WithNumber<F, T>: Entry,
{
    Some(Function::Elementwise(|device, a, b, out| match b {
        Second::Array(b) => device.run::<Pairwise<F, T>>((), (), (a, b), out),
        Second::Number(b) => device.run::<WithNumber<F, T>>(b, (), (a,), out),
        Second::None => Err(Error::input("the operation takes two operands")),
    }))
}

fn reduction<T: Summand>(add_chunk: AddChunk<T>, finish: Finish<T>) -> Option<Function<T>> {
    Some(Function::Reduction(Reduction { add_chunk, finish }))
}

fn fold<K: Reduce<Params = (), Tables = (), Right = ()>>() -> AddChunk<K::Left> {
    |device, a, _, first, totals| device.reduce_into::<K>((), (), (a, ().into()), first, totals)
}

fn fold_products<T: Summand>() -> AddChunk<T>
where
    Dot<T>: Entry,
{
    |device, a, b, first, totals| match b {
        Second::Array(b) => device.reduce_into::<Dot<T>>((), (), (a, b), first, totals),
        _ => Err(Error::input("`dot` takes two arrays")),
    }
}

fn read<R: Reducer<T>, T>(totals: &Totals) -> R::Total {
    R::total(&totals.words, totals.least).expect("only a sum of integers can overflow")
}

fn total<T: Summand>(totals: &Totals) -> Result<Reduced<T>> {
    Ok(Reduced::Value(read::<ExactSum, T>(totals)))
}

// The totals of a minimum and of a maximum are read in the same way.
fn value<T: Real>(totals: &Totals) -> Result<Reduced<T>> {
    winner(read::<Extreme<false>, T>(totals)).map(|(_, value)| Reduced::Value(value))
}

fn index<T: Real>(totals: &Totals) -> Result<Reduced<T>> {
    winner::<T>(read::<Extreme<false>, T>(totals)).map(|(at, _)| Reduced::Index(at))
}
