//! Inverses and solutions by Cramer's rule.
//!
//! Every determinant in it is found to more digits than the result has, so each element is within
//! 1 ULP of the exact one, however ill-conditioned or badly scaled the matrix is.

use super::{Matrix, all, are_moderate, each, exact_det, expand, padded, skip, widen};
use crate::exact::{Pair, Ring, Wide, quotient};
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

/// The greatest sum of sizes in a column.
#[inline(always)]
fn norm<const N: usize>(at: impl Fn(usize, usize) -> f64) -> f64 {
    let mut most = 0.0;
    for column in each::<_, N>(
        #[inline(always)]
        |column| {
            each::<_, N>(
                #[inline(always)]
                |row| at(row, column).abs(),
            )
        },
    ) {
        let mut sum = column[0];
        for size in &column[1..] {
            sum += size;
        }
        most = if sum > most { sum } else { most };
    }
    most
}

/// What the quick forms share: the inverse is `adjugate / det`.
struct Cramer<const N: usize> {
    adjugate: Matrix<Pair, N>,
    det: [f64; 2],
    status: Status,
    sure: bool,
}

impl<const N: usize> Cramer<N> {
    #[inline(always)]
    fn new<T: Real>(matrix: &Matrix<f64, N>) -> Self {
        let adjugate: Matrix<Pair, N> = each(
            #[inline(always)]
            |i| {
                each(
                    #[inline(always)]
                    |j| {
                        let minor: Pair = expand(
                            N - 1,
                            #[inline(always)]
                            |row, column| matrix[skip(row, j)][skip(column, i)],
                        );
                        if (i + j) % 2 == 1 { minor.negated() } else { minor }
                    },
                )
            },
        );
        let det = expand::<_, Pair>(
            N,
            #[inline(always)]
            |row, column| matrix[row][column],
        )
        .parts();
        let sizes: Matrix<_, N> = each(
            #[inline(always)]
            |i| {
                each(
                    #[inline(always)]
                    |j| adjugate[i][j].parts(),
                )
            },
        );
        let condition = norm::<N>(
            #[inline(always)]
            |i, j| matrix[i][j],
        ) * norm::<N>(
            #[inline(always)]
            |i, j| sizes[i][j].value[0],
        ) / det.value[0].abs();
        let are_sure = all(
            sizes.as_flattened(),
            #[inline(always)]
            |size| size.sure,
        );
        let sure =
            det.sure & (det.value[0] != 0.0) & are_sure & are_moderate::<N>(matrix.as_flattened());
        Self { adjugate, det: det.value, status: Status::of_condition::<T>(condition), sure }
    }

    /// An element of the result.
    #[inline(always)]
    fn divide(&self, numerator: Pair) -> Attempt<f64> {
        let Attempt { value: parts, sure } = numerator.parts();
        let value = quotient(parts, self.det) + 0.0;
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
        let cramer = Cramer::new::<T>(&matrix);
        let elements: Matrix<_, N> = each(
            #[inline(always)]
            |i| {
                each(
                    #[inline(always)]
                    |j| cramer.divide(cramer.adjugate[i][j]),
                )
            },
        );
        let inverse = each(
            #[inline(always)]
            |i| {
                each(
                    #[inline(always)]
                    |j| T::nearest(elements[i][j].value),
                )
            },
        );
        let sure = cramer.sure
            & all(
                elements.as_flattened(),
                #[inline(always)]
                |element| element.sure,
            );
        Attempt { value: (inverse, cramer.status), sure }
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
        let cramer = Cramer::new::<T>(&matrix);
        let elements: [_; N] = each(
            #[inline(always)]
            |i| {
                let terms: [Pair; N] = each(
                    #[inline(always)]
                    |j| cramer.adjugate[i][j].times(right[j]),
                );
                let mut sum = terms[0];
                for &term in &terms[1..] {
                    sum = sum.plus(term);
                }
                cramer.divide(sum)
            },
        );
        let sure = cramer.sure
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
                cramer.status,
            ),
            sure,
        }
    }
}
