//! Determinants.

use super::{Matrix, all, are_moderate, exact_det, expand, padded, widen};
use crate::exact::{Integer, Pair};
use crate::kernel::{Args, Attempt, Entry, Kernel, entries};
use crate::real::Real;
use crate::shapes::zip::Zip;
use crate::shared::Shared;
use core::marker::PhantomData;

/// The correctly rounded determinant. An exact zero is +0, and NaN or ∞ in the matrix gives NaN.
pub struct Det<T, const N: usize>(PhantomData<T>);
entries!(zip in "det": Det<f32, 2> as det2_f32, Det<f32, 3> as det3_f32, Det<f32, 4> as det4_f32);
entries!(zip in "det": Det<f64, 2> as det2_f64, Det<f64, 3> as det3_f64, Det<f64, 4> as det4_f64);

impl<T, const N: usize> Kernel for Det<T, N>
where
    Self: Entry,
{
    type Params = ();
    type Tables = ();
}

impl<T: Real, const N: usize> Zip for Det<T, N>
where
    Self: Entry,
{
    type Left = Matrix<T, N>;
    type Right = ();
    type Output = T;
    type Note = ();

    #[inline(always)]
    fn apply<const CAREFUL: bool>(_: &Args<Self>, matrix: Matrix<T, N>, _: ()) -> Attempt<(T, ())> {
        let matrix = widen(&matrix);
        if CAREFUL {
            return Attempt::sure((
                carefully(N, &padded(N, |row, column| matrix[row][column])),
                (),
            ));
        }
        let det = expand::<_, Pair>(
            N,
            #[inline(always)]
            |row, column| matrix[row][column],
        )
        .rounded();
        Attempt {
            value: (det.value, ()),
            sure: det.sure & are_moderate::<N>(matrix.as_flattened()),
        }
    }
}

#[inline(never)]
fn carefully<T: Real>(size: usize, matrix: &Matrix<f64, 4>) -> T {
    if all(matrix.as_flattened(), f64::is_finite) {
        exact_det(size, matrix).rounded()
    } else {
        T::nearest(f64::NAN)
    }
}

/// The exact determinant of integers. Three limbs hold any of `i32`s, and five any of `i64`s.
pub struct IntegerDet<T, const N: usize, const LIMBS: usize>(PhantomData<T>);
entries!(zip in "det": IntegerDet<i32, 2, 3> as det2_i32, IntegerDet<i32, 3, 3> as det3_i32, IntegerDet<i32, 4, 3> as det4_i32);
entries!(zip in "det": IntegerDet<i64, 2, 5> as det2_i64, IntegerDet<i64, 3, 5> as det3_i64, IntegerDet<i64, 4, 5> as det4_i64);

impl<T, const N: usize, const LIMBS: usize> Kernel for IntegerDet<T, N, LIMBS>
where
    Self: Entry,
{
    type Params = ();
    type Tables = ();
}

impl<T: Shared + Into<i64>, const N: usize, const LIMBS: usize> Zip for IntegerDet<T, N, LIMBS>
where
    Self: Entry,
{
    type Left = Matrix<T, N>;
    type Right = ();
    type Output = Integer<LIMBS>;
    type Note = ();

    #[inline(always)]
    fn apply<const CAREFUL: bool>(
        _: &Args<Self>,
        matrix: Matrix<T, N>,
        _: (),
    ) -> Attempt<(Integer<LIMBS>, ())> {
        Attempt::sure((
            expand(
                N,
                #[inline(always)]
                |row, column| matrix[row][column].into(),
            ),
            (),
        ))
    }
}
