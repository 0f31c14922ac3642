//! Inverses and solutions by Cramer's rule.
//!
//! Every determinant in it is found to more digits than the result has, so each element is within
//! one unit in the last place of the exact one,
//! however ill-conditioned or badly scaled the matrix is.

use super::{
    Matrix, all, are_moderate, each, exact_det, expand, expand_whole, padded, skip, widen,
};
use crate::exact::{Divisor, Pair, Ring, Wide};
use crate::math::{negate_if, power_of_two, scale};
use crate::shapes::unrolled;
use crate::{Attempt, Real, kernel, shared};

/// Whether the inverse or solution for one matrix exists, and can be relied on.
#[shared(bytes = 1)]
#[derive(Default, Eq)]
pub struct Status {
    code: u8,
}

impl Status {
    /// The result is good.
    pub const REGULAR: Self = Self { code: 0 };
    /// The condition number in the 1-norm exceeds 1/ε, so the input's last bits can change the result
    /// entirely.
    pub const ILL_CONDITIONED: Self = Self { code: 1 };
    /// The determinant is exactly zero. The result is NaN.
    pub const SINGULAR: Self = Self { code: 2 };
    /// The matrix or its right-hand side holds NaN or ∞. The result is NaN.
    pub const NOT_FINITE: Self = Self { code: 3 };

    #[inline(always)]
    fn of_condition<T: Real>(condition: f64) -> Self {
        Self { code: u8::from(condition > 1.0 / T::EPSILON) }
    }
}

/// What the quick forms share: the inverse is the adjugate over the determinant.
struct Cramer<'a, const N: usize> {
    matrix: &'a Matrix<f64, N>,
    det: Divisor,
    sure: bool,
}

impl<'a, const N: usize> Cramer<'a, N> {
    #[inline(always)]
    fn new(matrix: &'a Matrix<f64, N>) -> Self {
        let det = expand_whole::<_, f64, Pair, N>(matrix).parts();
        let sure = det.sure & (det.value[0] != 0.0) & are_moderate::<N>(matrix.as_flattened());
        Self { matrix, det: Divisor::new(det.value), sure }
    }

    /// Calls `take(row, column, cofactor)` for each element of the adjugate, and returns the status.
    /// It goes column by column, which keeps few minors in registers at once.
    #[inline(always)]
    fn adjugate<T: Real>(&self, mut take: impl FnMut(usize, usize, Pair)) -> Attempt<Status> {
        // The 1-norms of the matrix and of its adjugate.
        let (mut norms, mut sure) = ([0.0; 2], self.sure);
        unrolled(
            N,
            #[inline(always)]
            |j| {
                let mut sums = [0.0; 2];
                unrolled(
                    N,
                    #[inline(always)]
                    |i| {
                        let minor: Pair = expand(
                            N - 1,
                            #[inline(always)]
                            |row, column| self.matrix[skip(row, j)][skip(column, i)],
                        );
                        let cofactor = if (i + j) % 2 == 1 { minor.negated() } else { minor };
                        let parts = cofactor.parts();
                        sums = [sums[0] + self.matrix[i][j].abs(), sums[1] + parts.value[0].abs()];
                        sure &= parts.sure;
                        take(i, j, cofactor);
                    },
                );
                norms = each!(|k| if sums[k] > norms[k] { sums[k] } else { norms[k] });
            },
        );
        Attempt {
            value: Status::of_condition::<T>(norms[0] * norms[1] * self.det.inverse.abs()),
            sure,
        }
    }

    /// Divides by the determinant. It is not sure near overflow or underflow, where digits are lost.
    #[inline(always)]
    fn divide(&self, numerator: Pair) -> Attempt<f64> {
        let Attempt { value: parts, sure } = numerator.parts();
        let value = self.det.divide(parts) + 0.0;
        let in_range = (value.abs() >= power_of_two(-900)) & (value.abs() <= power_of_two(900));
        Attempt { value, sure: sure & (in_range | (parts[0] == 0.0)) }
    }
}

/// The careful form, from exact determinants. It writes the inverse to `result` or, given a right-hand
/// side, the solution to its first column.
///
/// Its parts are functions of their own, since a kernel reserves the registers of its whole tree
/// of calls, however rarely it makes them.
#[inline(never)]
fn carefully<T: Real>(
    size: usize,
    matrix: &Matrix<f64, 4>,
    right: Option<&[f64; 4]>,
    result: &mut Matrix<f64, 4>,
) -> Status {
    let Some(shift) = greatest_exponent(matrix.as_flattened())
        .filter(|_| right.is_none_or(|right| greatest_exponent(right).is_some()))
    else {
        return Status::NOT_FINITE;
    };
    let det = exact_det(size, matrix);
    if det.is_zero() {
        return Status::SINGULAR;
    }
    // The two norms are scaled in opposite ways, so that only a vast condition overflows.
    let (mut norm, mut of_inverse) = (0.0, 0.0);
    for j in 0..size {
        let mut sums = [0.0; 2];
        for i in 0..size {
            let cofactor = exact_cofactor(size, matrix, j, i);
            result[i][j] = cofactor.over(det, 0);
            sums = [
                sums[0] + scale(matrix[i][j], -shift).abs(),
                sums[1] + cofactor.over(det, shift).abs(),
            ];
        }
        (norm, of_inverse) = (sums[0].max(norm), sums[1].max(of_inverse));
    }
    for (i, right) in (0..size).filter_map(|i| Some((i, right?))) {
        result[i][0] = exact_with_column(size, matrix, i, right).over(det, 0);
    }
    Status::of_condition::<T>(norm * of_inverse)
}

/// The greatest binary exponent of the values, or `None` if any is not finite.
#[inline(never)]
fn greatest_exponent(values: &[f64]) -> Option<i32> {
    let field = values.iter().map(|x| (x.to_bits() >> 52) as i32 & 0x7ff).fold(0, i32::max);
    (field < 0x7ff).then_some(field - 1023)
}

#[inline(never)]
fn exact_cofactor(size: usize, matrix: &Matrix<f64, 4>, i: usize, j: usize) -> Wide {
    let at = |row, column| {
        negate_if(row == 0 && (i + j) % 2 == 1, matrix[skip(row, i)][skip(column, j)])
    };
    exact_det(size - 1, &padded(size - 1, at))
}

#[inline(never)]
fn exact_with_column(size: usize, matrix: &Matrix<f64, 4>, replaced: usize, by: &[f64; 4]) -> Wide {
    exact_det(
        size,
        &padded(size, |row, column| if column == replaced { by[row] } else { matrix[row][column] }),
    )
}

/// The inverse of a matrix, and its [`Status`].
#[kernel(ptx = "inverse", T = [f32, f64], N = [2, 3, 4])]
pub fn inverse<const CAREFUL: bool, T: Real, const N: usize>(
    matrix: Matrix<T, N>,
) -> Attempt<(Matrix<T, N>, Status)> {
    let matrix = widen(&matrix);
    if CAREFUL {
        let (matrix, mut inverse) = (padded(N, |i, j| matrix[i][j]), [[f64::NAN; 4]; 4]);
        let status = carefully::<T>(N, &matrix, None, &mut inverse);
        return Attempt::sure((each(|i| each(|j| T::nearest(inverse[i][j]))), status));
    }
    let (cramer, mut inverse, mut sure) = (Cramer::new(&matrix), [[T::default(); N]; N], true);
    let status = cramer.adjugate::<T>(
        #[inline(always)]
        |i, j, cofactor| {
            let element = cramer.divide(cofactor);
            (inverse[i][j], sure) = (T::nearest(element.value), sure & element.sure);
        },
    );
    Attempt { value: (inverse, status.value), sure: sure & status.sure }
}

/// The x of A x = b, and the [`Status`] of A.
#[kernel(ptx = "solve", T = [f32, f64], N = [2, 3, 4])]
pub fn solve<const CAREFUL: bool, T: Real, const N: usize>(
    matrix: Matrix<T, N>,
    right: [T; N],
) -> Attempt<([T; N], Status)> {
    let matrix = widen(&matrix);
    let right: [f64; N] = each!(|i| right[i].widen());
    if CAREFUL {
        let right = each(|i| right.get(i).copied().unwrap_or(0.0));
        let (matrix, mut solution) = (padded(N, |i, j| matrix[i][j]), [[f64::NAN; 4]; 4]);
        let status = carefully::<T>(N, &matrix, Some(&right), &mut solution);
        return Attempt::sure((each(|i| T::nearest(solution[i][0])), status));
    }
    let (cramer, mut sums) = (Cramer::new(&matrix), [Pair::of(0.0); N]);
    let status = cramer.adjugate::<T>(
        #[inline(always)]
        |i, j, cofactor| {
            let term = cofactor.times(right[j]);
            sums[i] = if j == 0 { term } else { sums[i].plus(term) };
        },
    );
    let elements: [_; N] = each!(|i| cramer.divide(sums[i]));
    let all_sure = all(
        &elements,
        #[inline(always)]
        |element| element.sure,
    );
    let sure = status.sure & are_moderate::<N>(&right) & all_sure;
    Attempt { value: (each!(|i| T::nearest(elements[i].value)), status.value), sure }
}
