//! Determinants, inverses and solutions for matrices of 2 × 2 to 4 × 4.

/// Calls [`each()`] with a closure that is always inlined, as a quick form must be to vectorise.
macro_rules! each {
    (|$index:ident| $value:expr) => {
        $crate::matrix::each(
            #[inline(always)]
            |$index| $value,
        )
    };
}

mod det;
mod inverse;
mod order;

pub use det::{Det, IntegerDet};
pub use inverse::{Inverse, Solve, Status};
pub use order::{DetByColumns, InverseByColumns, SolveByColumns};

use crate::exact::{Digits, Ring, Wide, is_moderate};
use crate::real::Real;
use crate::shapes::unrolled;

/// A matrix as C and NumPy lay it out: a list of its rows.
pub type Matrix<T, const N: usize> = [[T; N]; N];

/// Builds an array of values from their indices, [`unrolled`] so that it stays in registers.
#[inline(always)]
fn each<T: Copy, const N: usize>(f: impl Fn(usize) -> T) -> [T; N] {
    let mut values = [f(0); N];
    unrolled(
        N,
        #[inline(always)]
        |index| {
            if index > 0 {
                values[index] = f(index)
            }
        },
    );
    values
}

/// Whether every value passes a test. It tests them all, so that it has no branch.
#[inline(always)]
fn all<T: Copy>(values: &[T], passes: impl Fn(T) -> bool) -> bool {
    let mut all = true;
    for &value in values {
        all &= passes(value);
    }
    all
}

#[inline(always)]
fn widen<T: Real, const N: usize>(matrix: &Matrix<T, N>) -> Matrix<f64, N> {
    each!(|row| each!(|column| matrix[row][column].widen()))
}

/// Whether products of `N` of the values are safe from overflow and underflow.
#[inline(always)]
fn are_moderate<const N: usize>(values: &[f64]) -> bool {
    all(
        values,
        #[inline(always)]
        |x| is_moderate(x, N),
    )
}

/// Converts an index of the minor without row or column `missing` to an index of the whole matrix.
#[inline(always)]
fn skip(index: usize, missing: usize) -> usize {
    index + usize::from(index >= missing)
}

/// Expands a determinant of a size from 1 to 4 along its first row. `at(row, column)` gives the
/// elements. The compiler computes each repeated minor only once.
#[inline(always)]
fn expand<S, R: Ring<S>>(size: usize, at: impl Fn(usize, usize) -> S) -> R {
    macro_rules! two {
        ($a:literal $b:literal) => {
            R::product(at(size - 2, $a), at(size - 1, $b))
                .minus(R::product(at(size - 2, $b), at(size - 1, $a)))
        };
    }
    macro_rules! three {
        ($a:literal $b:literal $c:literal) => {
            (two!($b $c).times(at(size - 3, $a))).minus(two!($a $c).times(at(size - 3, $b))).plus(two!($a $b).times(at(size - 3, $c)))
        };
    }
    match size {
        1 => R::of(at(0, 0)),
        2 => two!(0 1),
        3 => three!(0 1 2),
        _ => {
            let left = three!(1 2 3).times(at(0, 0)).minus(three!(0 2 3).times(at(0, 1)));
            left.plus(three!(0 1 3).times(at(0, 2)).minus(three!(0 1 2).times(at(0, 3))))
        }
    }
}

/// The determinant of a whole matrix, by [`expand`].
#[inline(always)]
fn expand_whole<T: Copy + Into<S>, S, R: Ring<S>, const N: usize>(matrix: &Matrix<T, N>) -> R {
    expand(
        N,
        #[inline(always)]
        |row, column| matrix[row][column].into(),
    )
}

/// Puts a smaller matrix in the top left of a 4 × 4 one, so that all sizes share the careful code.
fn padded(size: usize, at: impl Fn(usize, usize) -> f64) -> Matrix<f64, 4> {
    let mut matrix = [[0.0; 4]; 4];
    for index in 0..size * size {
        matrix[index / size][index % size] = at(index / size, index % size);
    }
    matrix
}

/// The exact determinant of a finite, [`padded`] matrix, as a sum over permutations.
#[inline(never)]
fn exact_det(size: usize, matrix: &Matrix<f64, 4>) -> Wide {
    let mut sum = Digits::default();
    for mut code in 0..(1..=size).product() {
        // Each row takes one of the columns that are left, and each that it passes flips the sign.
        let (mut columns, mut factors) = ([0, 1, 2, 3], [0.0; 4]);
        for row in 0..size {
            let passed = code % (size - row);
            code /= size - row;
            for place in (row..row + passed).rev() {
                columns.swap(place, place + 1);
            }
            let factor = matrix[row][columns[row]];
            factors[row] = if passed % 2 == 1 { -factor } else { factor };
        }
        sum.add_product(&factors[..size]);
    }
    sum.total()
}
