//! The table of matrix operations, for callers that choose one at run time.

use super::{Available, Integer};
use crate::arrays::files::{Dtype, Printed, Scalar};
use crate::{Error, Result};
use samebits_kernels::matrix::{Det, IntegerDet, Inverse, Solve};
use strum::{Display, EnumMessage, EnumString, VariantArray};

/// What to compute for each matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Operation {
    /// Determinants: exact for integers, and correctly rounded for floats
    Det,
    /// Inverses
    Inv,
    /// The x of A x = b
    Solve,
}

/// Code that can run any of the matrix kernels, whichever [`Operation::dispatch`] picks.
#[doc(hidden)]
pub trait Launcher {
    type Output;

    /// Runs `K`, whose inputs consist of `In`s, and whose first output consists of `Out`s. Its second
    /// output is a [`Status`](super::Status), or `()`.
    fn launch<K: Available, In: Scalar, Out: Printed>(self) -> Self::Output;
}

impl Operation {
    /// Passes the launcher this operation's kernel for matrices of that type and size.
    #[doc(hidden)]
    pub fn dispatch<L: Launcher>(self, dtype: Dtype, size: u64, launcher: L) -> Result<L::Output> {
        macro_rules! of_sizes {
            ($($n:literal)*) => {
                match (self, dtype, size) {
                    $(
                        (Self::Det, Dtype::I32, $n) => launcher.launch::<IntegerDet<i32, $n, 3>, i32, Integer<3>>(),
                        (Self::Det, Dtype::I64, $n) => launcher.launch::<IntegerDet<i64, $n, 5>, i64, Integer<5>>(),
                        (Self::Det, Dtype::F32, $n) => launcher.launch::<Det<f32, $n>, f32, f32>(),
                        (Self::Det, Dtype::F64, $n) => launcher.launch::<Det<f64, $n>, f64, f64>(),
                        (Self::Inv, Dtype::F32, $n) => launcher.launch::<Inverse<f32, $n>, f32, f32>(),
                        (Self::Inv, Dtype::F64, $n) => launcher.launch::<Inverse<f64, $n>, f64, f64>(),
                        (Self::Solve, Dtype::F32, $n) => launcher.launch::<Solve<f32, $n>, f32, f32>(),
                        (Self::Solve, Dtype::F64, $n) => launcher.launch::<Solve<f64, $n>, f64, f64>(),
                    )*
                    _ => return Err(Error::input(format!("`{self}` is not for {size} × {size} matrices of {dtype}"))),
                }
            };
        }
        Ok(of_sizes!(2 3 4))
    }
}
