//! Determinants.

use super::{Matrix, all, are_moderate, exact_det, expand_whole, padded, widen};
use crate::exact::{Integer, Pair};
use crate::{Attempt, Real, kernel};

/// The correctly rounded determinant. An exact zero is +0, and NaN or ∞ in the matrix gives NaN.
#[kernel(ptx = "det", T = [f32, f64], N = [2, 3, 4])]
pub fn det<const CAREFUL: bool, T: Real, const N: usize>(matrix: Matrix<T, N>) -> Attempt<T> {
    let matrix = widen(&matrix);
    if CAREFUL {
        return Attempt::sure(carefully(N, &padded(N, |row, column| matrix[row][column])));
    }
    let det = expand_whole::<_, f64, Pair, N>(&matrix).rounded();
    Attempt { value: det.value, sure: det.sure & are_moderate::<N>(matrix.as_flattened()) }
}

#[inline(never)]
fn carefully<T: Real>(size: usize, matrix: &Matrix<f64, 4>) -> T {
    if all(matrix.as_flattened(), f64::is_finite) {
        exact_det(size, matrix).rounded()
    } else {
        T::nearest(f64::NAN)
    }
}

/// The exact determinant of a matrix of integers.
///
/// That of a 4 × 4 matrix is a sum of 24 products of four elements. So it is under 2¹²⁹ in magnitude
/// for `i32`s and under 2²⁵⁷ for `i64`s, which take three and five limbs of 64 bits.
#[kernel(ptx = "det", T = i32, N = [2, 3, 4], LIMBS = 3)]
#[kernel(ptx = "det", T = i64, N = [2, 3, 4], LIMBS = 5)]
pub fn integer_det<T: Copy + Into<i64>, const N: usize, const LIMBS: usize>(
    matrix: Matrix<T, N>,
) -> Integer<LIMBS> {
    expand_whole(&matrix)
}
