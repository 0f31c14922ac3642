//! Inverses and solutions by Cramer's rule.
//!
//! Every determinant in it is found to more digits than the result has, so each element is within
//! 1 ULP of the exact one, however ill-conditioned or badly scaled the matrix is.

use super::{Matrix, all, are_moderate, each, exact_det, expand, for_each, padded, skip, widen};
use crate::exact::{Divisor, Pair, Ring, Wide};
use crate::kernel::{Args, Attempt, Entry, Kernel, entries};
use crate::math::{negate_if, power_of_two, scale};
use crate::real::Real;
use crate::shapes::zip::Zip;
use crate::shared::shared_struct;
use core::marker::PhantomData;

shared_struct! {
    /// What is to be said of one matrix.
    #[derive(Eq)]
    pub struct Status [1 bytes] {
        code: u8,
    }
}

impl Status {
    /// Nothing.
    pub const REGULAR: Self = Self { code: 0 };
    /// Its condition in the 1-norm exceeds 1/ε, so the result hangs on the input's last bits.
    pub const ILL_CONDITIONED: Self = Self { code: 1 };
    /// Its determinant is exactly zero. The result is NaN.
    pub const SINGULAR: Self = Self { code: 2 };
    /// It, or its right-hand side, holds NaN or ∞. The result is NaN.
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
        let det = expand::<_, Pair>(
            N,
            #[inline(always)]
            |row, column| matrix[row][column],
        )
        .parts();
        let sure = det.sure & (det.value[0] != 0.0) & are_moderate::<N>(matrix.as_flattened());
        Self { matrix, det: Divisor::new(det.value), sure }
    }

    /// Passes on the adjugate, column by column, which keeps few minors in registers at once.
    #[inline(always)]
    fn adjugate<T: Real>(&self, mut take: impl FnMut(usize, usize, Pair)) -> Attempt<Status> {
        let (mut norms, mut sure) = ([0.0; 2], self.sure);
        for_each::<N>(
            #[inline(always)]
            |j| {
                let mut sums = [0.0; 2];
                for_each::<N>(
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
                norms = each(
                    #[inline(always)]
                    |k| if sums[k] > norms[k] { sums[k] } else { norms[k] },
                );
            },
        );
        Attempt {
            value: Status::of_condition::<T>(norms[0] * norms[1] * self.det.inverse().abs()),
            sure,
        }
    }

    /// An element of the result.
    #[inline(always)]
    fn divide(&self, numerator: Pair) -> Attempt<f64> {
        let Attempt { value: parts, sure } = numerator.parts();
        let value = self.det.divide(parts) + 0.0;
        let in_range = (value.abs() >= power_of_two(-900)) & (value.abs() <= power_of_two(900));
        Attempt { value, sure: sure & (in_range | (parts[0] == 0.0)) }
    }
}

/// The exact form. The columns of the result are those of the inverse, or else the one solution.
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

/// `None` if any is not finite.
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

/// The inverse, and its [`Status`].
pub struct Inverse<T, const N: usize>(PhantomData<T>);
entries!(zip in "inverse": Inverse<f32, 2> as inv2_f32, Inverse<f32, 3> as inv3_f32, Inverse<f32, 4> as inv4_f32);
entries!(zip in "inverse": Inverse<f64, 2> as inv2_f64, Inverse<f64, 3> as inv3_f64, Inverse<f64, 4> as inv4_f64);

impl<T, const N: usize> Kernel for Inverse<T, N>
where
    Self: Entry,
{
    type Params = ();
    type Tables = ();
}

impl<T: Real, const N: usize> Zip for Inverse<T, N>
where
    Self: Entry,
{
    type Left = Matrix<T, N>;
    type Right = ();
    type Output = Matrix<T, N>;
    type Note = Status;

    #[inline(always)]
    fn apply<const CAREFUL: bool>(
        _: &Args<Self>,
        matrix: Matrix<T, N>,
        _: (),
    ) -> Attempt<(Matrix<T, N>, Status)> {
        let matrix = widen(&matrix);
        if CAREFUL {
            let mut inverse = [[f64::NAN; 4]; 4];
            let status = carefully::<T>(
                N,
                &padded(N, |row, column| matrix[row][column]),
                None,
                &mut inverse,
            );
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
}

/// The x of A x = b, and the [`Status`] of A.
pub struct Solve<T, const N: usize>(PhantomData<T>);
entries!(zip in "solve": Solve<f32, 2> as solve2_f32, Solve<f32, 3> as solve3_f32, Solve<f32, 4> as solve4_f32);
entries!(zip in "solve": Solve<f64, 2> as solve2_f64, Solve<f64, 3> as solve3_f64, Solve<f64, 4> as solve4_f64);

impl<T, const N: usize> Kernel for Solve<T, N>
where
    Self: Entry,
{
    type Params = ();
    type Tables = ();
}

impl<T: Real, const N: usize> Zip for Solve<T, N>
where
    Self: Entry,
{
    type Left = Matrix<T, N>;
    type Right = [T; N];
    type Output = [T; N];
    type Note = Status;

    #[inline(always)]
    fn apply<const CAREFUL: bool>(
        _: &Args<Self>,
        matrix: Matrix<T, N>,
        right: [T; N],
    ) -> Attempt<([T; N], Status)> {
        let (matrix, right): (_, [f64; N]) = (
            widen(&matrix),
            each(
                #[inline(always)]
                |i| right[i].widen(),
            ),
        );
        if CAREFUL {
            let right = each(|i| right.get(i).copied().unwrap_or(0.0));
            let mut solution = [[f64::NAN; 4]; 4];
            let status = carefully::<T>(
                N,
                &padded(N, |row, column| matrix[row][column]),
                Some(&right),
                &mut solution,
            );
            return Attempt::sure((each(|i| T::nearest(solution[i][0])), status));
        }
        let (cramer, mut sums) = (Cramer::new(&matrix), [Pair::of(0.0); N]);
        let status = cramer.adjugate::<T>(
            #[inline(always)]
            |i, j, cofactor| {
                sums[i] = if j == 0 {
                    cofactor.times(right[j])
                } else {
                    sums[i].plus(cofactor.times(right[j]))
                };
            },
        );
        let elements: [_; N] = each(
            #[inline(always)]
            |i| cramer.divide(sums[i]),
        );
        let sure = status.sure
            & are_moderate::<N>(&right)
            & all(
                &elements,
                #[inline(always)]
                |element| element.sure,
            );
        Attempt {
            value: (
                each(
                    #[inline(always)]
                    |i| T::nearest(elements[i].value),
                ),
                status.value,
            ),
            sure,
        }
    }
}
