//! The kernels for matrices that are stored by columns, as glam's and nalgebra's are.
//!
//! Each transposes in registers around the kernel for rows, and so gives the very same numbers. A column
//! or a vector takes `STRIDE` numbers. That is `N`, except in glam's `Mat3A` and `Vec3A`, where it is 4.

use super::Status;
use super::det::det;
use super::inverse::{inverse, solve};
use crate::{Attempt, Real, kernel};

/// Transposes a matrix, cutting it down or filling it out with zeros to `OUTER` lists of `INNER`.
#[inline(always)]
fn transposed<T: Real, const OUTER: usize, const INNER: usize, const A: usize, const B: usize>(
    from: &[[T; A]; B],
) -> [[T; INNER]; OUTER] {
    each!(|outer| each!(|inner| from.get(inner).map_or(T::default(), |list| list[outer])))
}

/// Cuts a vector down, or fills it out with zeros, to `TO` numbers.
#[inline(always)]
fn resized<T: Real, const FROM: usize, const TO: usize>(from: [T; FROM]) -> [T; TO] {
    each!(|index| from.get(index).copied().unwrap_or_default())
}

/// [`Det`](super::Det) for a matrix of padded columns. Without padding, that kernel serves as it is,
/// since a matrix and its transpose have the same determinant.
#[kernel(ptx = "padded", T = f32, N = 3, STRIDE = 4)]
pub fn det_by_columns<const CAREFUL: bool, T: Real, const N: usize, const STRIDE: usize>(
    columns: [[T; STRIDE]; N],
) -> Attempt<T> {
    det::<CAREFUL, T, N>(transposed(&columns))
}

/// [`Inverse`](super::Inverse) for a matrix that is stored by columns.
#[kernel(ptx = "inverse_columns", T = [f32, f64], N = 2, STRIDE = 2)]
#[kernel(ptx = "inverse_columns", T = [f32, f64], N = 3, STRIDE = 3)]
#[kernel(ptx = "inverse_columns", T = [f32, f64], N = 4, STRIDE = 4)]
#[kernel(ptx = "padded", T = f32, N = 3, STRIDE = 4)]
pub fn inverse_by_columns<const CAREFUL: bool, T: Real, const N: usize, const STRIDE: usize>(
    columns: [[T; STRIDE]; N],
) -> Attempt<([[T; STRIDE]; N], Status)> {
    let Attempt { value: (rows, status), sure } = inverse::<CAREFUL, T, N>(transposed(&columns));
    Attempt { value: (transposed(&rows), status), sure }
}

/// [`Solve`](super::Solve) for a matrix that is stored by columns.
#[kernel(ptx = "solve_columns", T = [f32, f64], N = 2, STRIDE = 2)]
#[kernel(ptx = "solve_columns", T = [f32, f64], N = 3, STRIDE = 3)]
#[kernel(ptx = "solve_columns", T = [f32, f64], N = 4, STRIDE = 4)]
#[kernel(ptx = "padded", T = f32, N = 3, STRIDE = 4)]
pub fn solve_by_columns<const CAREFUL: bool, T: Real, const N: usize, const STRIDE: usize>(
    columns: [[T; STRIDE]; N],
    right: [T; STRIDE],
) -> Attempt<([T; STRIDE], Status)> {
    let Attempt { value: (solution, status), sure } =
        solve::<CAREFUL, T, N>(transposed(&columns), resized(right));
    Attempt { value: (resized(solution), status), sure }
}
