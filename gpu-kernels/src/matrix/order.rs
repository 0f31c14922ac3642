//! The kernels for matrices that are stored by columns, as glam's and nalgebra's are.
//!
//! Each transposes in registers around the kernel for rows, and so gives the very same numbers.

use super::{Det, Inverse, Matrix, Solve, Status, each};
use crate::kernel::{Args, Attempt, Entry, Kernel, entries};
use crate::real::Real;
use crate::shapes::zip::Zip;
use core::marker::PhantomData;

/// `K` for matrices of `N` columns, each of which takes `STRIDE` numbers, as does a vector.
///
/// The stride is `N`, except for glam's `Mat3A` and `Vec3A`, where it is 4.
pub struct ByColumns<K, const STRIDE: usize>(PhantomData<K>);

entries! {
    zip in "inverse_columns":
    ByColumns<Inverse<f32, 2>, 2> as inv2_columns_f32, ByColumns<Inverse<f64, 2>, 2> as inv2_columns_f64,
    ByColumns<Inverse<f32, 3>, 3> as inv3_columns_f32, ByColumns<Inverse<f64, 3>, 3> as inv3_columns_f64,
    ByColumns<Inverse<f32, 4>, 4> as inv4_columns_f32, ByColumns<Inverse<f64, 4>, 4> as inv4_columns_f64,
}
entries! {
    zip in "solve_columns":
    ByColumns<Solve<f32, 2>, 2> as solve2_columns_f32, ByColumns<Solve<f64, 2>, 2> as solve2_columns_f64,
    ByColumns<Solve<f32, 3>, 3> as solve3_columns_f32, ByColumns<Solve<f64, 3>, 3> as solve3_columns_f64,
    ByColumns<Solve<f32, 4>, 4> as solve4_columns_f32, ByColumns<Solve<f64, 4>, 4> as solve4_columns_f64,
}
entries! {
    zip in "padded":
    ByColumns<Det<f32, 3>, 4> as det3_padded_f32,
    ByColumns<Inverse<f32, 3>, 4> as inv3_padded_f32,
    ByColumns<Solve<f32, 3>, 4> as solve3_padded_f32,
}

impl<K, const STRIDE: usize> Kernel for ByColumns<K, STRIDE>
where
    Self: Entry,
{
    type Params = ();
    type Tables = ();
}

/// `OUTER` lists of `INNER` numbers, from the other way round. What `from` lacks is zero.
#[inline(always)]
fn transposed<T: Real, const OUTER: usize, const INNER: usize, const A: usize, const B: usize>(
    from: &[[T; A]; B],
) -> [[T; INNER]; OUTER] {
    each(
        #[inline(always)]
        |outer| {
            each(
                #[inline(always)]
                |inner| from.get(inner).map_or(T::default(), |list| list[outer]),
            )
        },
    )
}

/// The first numbers of a vector, with zeros after its end.
#[inline(always)]
fn resized<T: Real, const FROM: usize, const TO: usize>(from: [T; FROM]) -> [T; TO] {
    each(
        #[inline(always)]
        |index| from.get(index).copied().unwrap_or_default(),
    )
}

#[inline(always)]
fn by_rows<
    K: Zip<Params = (), Tables = (), Left = Matrix<T, N>>,
    T: Real,
    const N: usize,
    const STRIDE: usize,
    const CAREFUL: bool,
>(
    columns: [[T; STRIDE]; N],
    right: K::Right,
) -> Attempt<(K::Output, K::Note)> {
    K::apply::<CAREFUL>(&Args { params: (), tables: () }, transposed(&columns), right)
}

impl<T: Real, const N: usize, const STRIDE: usize> Zip for ByColumns<Det<T, N>, STRIDE>
where
    Self: Entry,
    Det<T, N>: Entry,
{
    type Left = [[T; STRIDE]; N];
    type Right = ();
    type Output = T;
    type Note = ();

    #[inline(always)]
    fn apply<const CAREFUL: bool>(_: &Args<Self>, columns: Self::Left, _: ()) -> Attempt<(T, ())> {
        by_rows::<Det<T, N>, T, N, STRIDE, CAREFUL>(columns, ())
    }
}

impl<T: Real, const N: usize, const STRIDE: usize> Zip for ByColumns<Inverse<T, N>, STRIDE>
where
    Self: Entry,
    Inverse<T, N>: Entry,
{
    type Left = [[T; STRIDE]; N];
    type Right = ();
    type Output = [[T; STRIDE]; N];
    type Note = Status;

    #[inline(always)]
    fn apply<const CAREFUL: bool>(
        _: &Args<Self>,
        columns: Self::Left,
        _: (),
    ) -> Attempt<(Self::Output, Status)> {
        let Attempt { value: (rows, status), sure } =
            by_rows::<Inverse<T, N>, T, N, STRIDE, CAREFUL>(columns, ());
        Attempt { value: (transposed(&rows), status), sure }
    }
}

impl<T: Real, const N: usize, const STRIDE: usize> Zip for ByColumns<Solve<T, N>, STRIDE>
where
    Self: Entry,
    Solve<T, N>: Entry,
{
    type Left = [[T; STRIDE]; N];
    type Right = [T; STRIDE];
    type Output = [T; STRIDE];
    type Note = Status;

    #[inline(always)]
    fn apply<const CAREFUL: bool>(
        _: &Args<Self>,
        columns: Self::Left,
        right: [T; STRIDE],
    ) -> Attempt<([T; STRIDE], Status)> {
        let Attempt { value: (solution, status), sure } =
            by_rows::<Solve<T, N>, T, N, STRIDE, CAREFUL>(columns, resized(right));
        Attempt { value: (resized(solution), status), sure }
    }
}
