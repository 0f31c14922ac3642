//! Determinants, inverses and solutions against exact arithmetic.

use super::exact::{self, Exact, cofactor};
use super::{anywhere, bytes, edgy, top};
use crate::support::{Suite, variants};
use anyhow::Result;
use samebits::Device;
use samebits::kernels::glam::{DMat2, DMat3, DMat4, Mat2, Mat3, Mat3A, Mat4, Vec3A};
use samebits::kernels::kernel::Entry;
use samebits::kernels::matrix::{Det, IntegerDet, Inverse, Solve};
use samebits::kernels::nalgebra::SMatrix;
use samebits::kernels::real::Real;
use samebits::kernels::shared::Shared;
use samebits::matrices::{
    Available, Integer, Matrix, Square, Status, det, integer_det, inv, solve,
};
use samebits_tests::Random;
use std::array::from_fn;
use std::fmt::Debug;

pub fn register(suite: &mut Suite) {
    suite.on_each_device(determinants_are_correctly_rounded);
    suite.on_each_device(integer_determinants_are_exact);
    suite.on_each_device(inverses_and_solutions_are_within_an_ulp);
    suite.on_each_device(edges_give_the_same_bits);
    suite.on_each_device(columns_give_the_results_of_rows);
}

macro_rules! for_each_type_and_size {
    ($check:ident($device:ident)) => {{
        $check::<f32, 2>($device)?;
        $check::<f32, 3>($device)?;
        $check::<f32, 4>($device)?;
        $check::<f64, 2>($device)?;
        $check::<f64, 3>($device)?;
        $check::<f64, 4>($device)
    }};
}

/// Ordinary, whole, sparse, near a tie or of any size; then perhaps nearly singular, or badly scaled.
fn hard_matrix<T: Real, const N: usize>(random: &mut Random) -> Matrix<T, N> {
    let kind = random.bits() % 6;
    let mut matrix: Matrix<f64, N> = from_fn(|_| {
        from_fn(|_| match kind {
            0 => random.between(-1.0, 1.0),
            1 => random.between(-3.0, 3.0).round(),
            2 => random.magnitude(-3, 3) * random.pick(&[0.0, 1.0]),
            3 => {
                random.between(-2.0, 2.0).round()
                    + random.pick(&[0.0, T::EPSILON, T::EPSILON.sqrt(), T::EPSILON.powi(2)])
            }
            4 => random.magnitude(0, i64::from(T::PRECISION) / N as i64 + 2).round(),
            _ => anywhere::<T>(random).widen(),
        })
    });
    if random.bits().is_multiple_of(3) && kind != 5 {
        let (mix, noise) = (
            random.pick(&[0.0, 1.0, 0.3]),
            random.pick(&[0.0, T::EPSILON, 50.0 * T::EPSILON, 1e-5]),
        );
        matrix[N - 1] =
            from_fn(|j| matrix[0][j] + mix * matrix[N - 2][j] + noise * random.between(-1.0, 1.0));
    }
    let reach = if kind == 5 { 1 } else { random.pick(&[1, 1, top::<T>() / 12, top::<T>() / 3]) };
    let [rows, columns] = [(); 2].map(|()| {
        [(); N].map(|()| {
            2f64.powi(-((random.bits() % (2 * reach - 1) as u64) as i32) + reach as i32 - 1)
        })
    });
    from_fn(|i| from_fn(|j| T::nearest(matrix[i][j] * rows[i] * columns[j])))
}

fn exactly<T: Real, const N: usize>(matrix: &Matrix<T, N>) -> Vec<Vec<Exact>> {
    matrix.iter().map(|row| row.map(Exact::of).into()).collect()
}

fn determinants_are_correctly_rounded(device: &Device) -> Result<()> {
    fn check<T: Real + Debug, const N: usize>(device: &Device) -> Result<()>
    where
        Det<T, N>: Entry,
    {
        let mut random = Random(N as u64);
        let matrices: Vec<Matrix<T, N>> =
            (0..48_000 / (N * N)).map(|_| hard_matrix(&mut random)).collect();
        let mut got = vec![T::default(); matrices.len()];
        det(device, &matrices, &mut got)?;
        for (matrix, got) in matrices.iter().zip(got) {
            let exact = exact::det(&exactly(matrix));
            assert!(
                exact.rounds_to(got) && !(exact.is_zero() && got.widen().is_sign_negative()),
                "{matrix:?}: {got:?}"
            );
        }
        Ok(())
    }
    for_each_type_and_size!(check(device))
}

fn integer_determinants_are_exact(device: &Device) -> Result<()> {
    fn check<T: Shared + Into<i64> + TryFrom<i64>, const N: usize, const LIMBS: usize>(
        device: &Device,
        most: i64,
    ) -> Result<()>
    where
        IntegerDet<T, N, LIMBS>: Entry,
    {
        let random = &mut Random(N as u64);
        let mut matrices: Vec<Matrix<i64, N>> = (0..1500)
            .map(|_| {
                let shift = (random.bits() % 64) as u32;
                from_fn(|_| {
                    from_fn(|_| {
                        let any = (random.bits() as i64 % most) >> shift;
                        random.pick(&[any, any, any, most, -most - 1, 0])
                    })
                })
            })
            .collect();
        // Hadamard's, which has the greatest determinant.
        matrices.push(from_fn(|i| {
            from_fn(|j| if (i & j).count_ones() % 2 == 0 { -most - 1 } else { most })
        }));
        let narrow: Vec<Matrix<T, N>> = matrices
            .iter()
            .map(|matrix| matrix.map(|row| row.map(|x| T::try_from(x).ok().unwrap())))
            .collect();
        let mut got: Vec<Integer<LIMBS>> = bytemuck::zeroed_vec(narrow.len());
        integer_det(device, &narrow, &mut got)?;
        for (matrix, got) in matrices.iter().zip(got) {
            let exact = exact::det(&matrix.map(|row| row.map(|x| Exact(x.into(), 0)).to_vec())).0;
            assert!(
                got.to_string() == exact.to_string() && got.to_i64() == exact.try_into().ok(),
                "{matrix:?}: {got}"
            );
        }
        Ok(())
    }
    check::<i32, 2, 3>(device, i32::MAX.into())?;
    check::<i32, 3, 3>(device, i32::MAX.into())?;
    check::<i32, 4, 3>(device, i32::MAX.into())?;
    check::<i64, 2, 5>(device, i64::MAX)?;
    check::<i64, 3, 5>(device, i64::MAX)?;
    check::<i64, 4, 5>(device, i64::MAX)
}

/// The greatest sum of sizes in a column.
fn norm(matrix: &[Vec<Exact>]) -> Exact {
    let sums = (0..matrix.len())
        .map(|column| matrix.iter().map(|row| row[column].clone().abs()).sum::<Exact>());
    sums.reduce(|a, b| if b.exceeds(&a) { b } else { a }).unwrap()
}

fn inverses_and_solutions_are_within_an_ulp(device: &Device) -> Result<()> {
    fn check<T: Real + Debug, const N: usize>(device: &Device) -> Result<()>
    where
        Inverse<T, N>: Entry,
        Solve<T, N>: Entry,
    {
        let (mut random, count) = (Random(N as u64), 12_000 / (N * N));
        let matrices: Vec<Matrix<T, N>> = (0..count).map(|_| hard_matrix(&mut random)).collect();
        // Some are a column of their matrix, so that most of the solution is zero.
        let right = |matrix: &Matrix<T, N>| {
            let kinds = [hard_matrix::<T, N>(&mut random)[0], matrix.map(|row| row[0])];
            random.pick(&kinds)
        };
        let rights: Vec<[T; N]> = matrices.iter().map(right).collect();
        let (mut inverses, mut solutions) = (matrices.clone(), rights.clone());
        let [mut statuses, mut of_solve] = [(); 2].map(|()| vec![Status::NOT_FINITE; count]);
        inv(device, &matrices, &mut inverses, &mut statuses)?;
        solve(device, &matrices, &rights, &mut solutions, &mut of_solve)?;

        for (k, matrix) in matrices.iter().enumerate() {
            let exact = exactly(matrix);
            let det = exact::det(&exact);
            assert!(
                det.is_zero() == (statuses[k] == Status::SINGULAR)
                    && det.is_zero() == (of_solve[k] == Status::SINGULAR),
                "{matrix:?}"
            );
            if det.is_zero() {
                assert!(
                    inverses[k]
                        .as_flattened()
                        .iter()
                        .chain(&solutions[k])
                        .all(|x| x.widen().is_nan()),
                    "{matrix:?}"
                );
                continue;
            }
            let adjugate: Vec<Vec<Exact>> =
                (0..N).map(|i| (0..N).map(|j| cofactor(&exact, j, i)).collect()).collect();
            for (i, row) in adjugate.iter().enumerate() {
                assert!(
                    row.iter()
                        .zip(inverses[k][i])
                        .all(|(over, got)| over.over_is_near(&det, got, 2)),
                    "{matrix:?}: {:?}",
                    inverses[k]
                );
                let over: Exact =
                    row.iter().zip(rights[k]).map(|(a, b)| a.clone() * Exact::of(b)).sum();
                assert!(
                    over.over_is_near(&det, solutions[k][i], 2),
                    "{matrix:?}, {:?}: {:?}",
                    rights[k],
                    solutions[k]
                );
            }
            let scaled = norm(&exact) * norm(&adjugate) * Exact::of(T::EPSILON);
            let is_over = |factor: f64| scaled.exceeds(&(det.clone().abs() * Exact::of(factor)));
            if is_over(1.0 + 1e-12) == is_over(1.0 - 1e-12) {
                assert_eq!(
                    [statuses[k], of_solve[k]],
                    [if is_over(1.0) { Status::ILL_CONDITIONED } else { Status::REGULAR }; 2],
                    "{matrix:?}"
                );
            }
        }
        for status in [Status::REGULAR, Status::ILL_CONDITIONED, Status::SINGULAR] {
            assert!(
                statuses.iter().filter(|&&own| own == status).count() > count / 20,
                "{status:?}"
            );
        }
        Ok(())
    }
    for_each_type_and_size!(check(device))
}

fn edges_give_the_same_bits(device: &Device) -> Result<()> {
    fn check<T: Real + Debug, const N: usize>(device: &Device) -> Result<()>
    where
        Det<T, N>: Entry,
        Inverse<T, N>: Entry,
        Solve<T, N>: Entry,
    {
        let (mut random, count) = (Random(7), 3001);
        let mut matrix = |index: usize| {
            let mut matrix = hard_matrix::<T, N>(&mut random);
            matrix[index % N][index / 7 % N] = edgy(&mut random);
            matrix
        };
        let matrices: Vec<Matrix<T, N>> = (0..count).map(&mut matrix).collect();
        let rights: Vec<[T; N]> = (0..count).map(|index| matrix(index)[0]).collect();
        let on = |device: &Device| -> Result<Vec<u8>> {
            let resident = device.upload(&matrices)?;
            let (mut dets, mut inverses, mut solutions) =
                (vec![T::default(); count], device.zeros(count)?, rights.clone());
            let [mut first, mut second] = [(); 2].map(|()| vec![Status::REGULAR; count]);
            det(device, &resident, &mut dets)?;
            inv(device, &resident, &mut inverses, &mut first)?;
            solve(device, &resident, &rights, &mut solutions, &mut second)?;
            for ((matrix, det), status) in matrices.iter().zip(&dets).zip(&first) {
                let is_finite = matrix.as_flattened().iter().all(|x| x.widen().is_finite());
                assert!(
                    is_finite != det.widen().is_nan()
                        && is_finite != (*status == Status::NOT_FINITE),
                    "{matrix:?}"
                );
            }
            Ok([
                bytes(&dets),
                bytes(&inverses.into_vec()?),
                bytes(&solutions),
                bytes(&first),
                bytes(&second),
            ]
            .concat())
        };
        let expected = on(&Device::cpu())?;
        variants(device)?.iter().try_for_each(|device| {
            on(device).map(|got| assert!(got == expected, "{N} × {N} on {device}"))
        })
    }
    for_each_type_and_size!(check(device))
}

/// `matrix` makes an `M` from its columns, by the library's own constructor.
fn same_as_rows<M, T: Real, const N: usize>(
    device: &Device,
    matrix: impl Fn(Matrix<T, N>) -> M,
    vector: impl Fn([T; N]) -> M::Vector,
) -> Result<()>
where
    M: Square<Scalar = T, Det: Available, Inverse: Available, Solve: Available>,
    Det<T, N>: Entry,
    Inverse<T, N>: Entry,
    Solve<T, N>: Entry,
{
    let mut random = Random(8);
    let rows: Vec<Matrix<T, N>> = (0..1500).map(|_| hard_matrix(&mut random)).collect();
    let right: Vec<[T; N]> = rows.iter().map(|_| hard_matrix(&mut random)[0]).collect();
    let matrices = |all: &[Matrix<T, N>]| -> Vec<M> {
        all.iter().map(|rows| matrix(from_fn(|column| from_fn(|row| rows[row][column])))).collect()
    };
    let vectors = |all: &[[T; N]]| all.iter().map(|&each| vector(each)).collect::<Vec<_>>();
    let (own, len) = (device.upload(&matrices(&rows))?, rows.len());
    let [mut wanted_status, mut status] = [(); 2].map(|()| vec![Status::REGULAR; len]);

    let [mut wanted, mut found] = [(); 2].map(|()| vec![T::default(); len]);
    det(&Device::cpu(), &rows, &mut wanted)?;
    det(device, &own, &mut found)?;
    assert!(bytes(&found) == bytes(&wanted));

    let (mut wanted, mut found) = (rows.clone(), device.zeros(len)?);
    inv(&Device::cpu(), &rows, &mut wanted, &mut wanted_status)?;
    inv(device, &own, &mut found, &mut status)?;
    assert!(bytes(&found.into_vec()?) == bytes(&matrices(&wanted)) && status == wanted_status);

    let (mut wanted, mut found) = (right.clone(), vectors(&right));
    solve(&Device::cpu(), &rows, &right, &mut wanted, &mut wanted_status)?;
    solve(device, &own, &vectors(&right), &mut found, &mut status)?;
    assert!(bytes(&found) == bytes(&vectors(&wanted)) && status == wanted_status);
    Ok(())
}

fn columns_give_the_results_of_rows(device: &Device) -> Result<()> {
    macro_rules! check {
        ($($glam:ident $real:ident $size:literal),*) => {$(
            same_as_rows(device, |columns| $glam::from_cols_array_2d(&columns), Into::into)?;
            same_as_rows::<SMatrix<$real, $size, $size>, $real, $size>(device, Into::into, Into::into)?;
        )*};
    }
    check!(Mat2 f32 2, Mat3 f32 3, Mat4 f32 4, DMat2 f64 2, DMat3 f64 3, DMat4 f64 4);
    // The fourth number of each column is not part of it, and is written as zero.
    let vector = |[x, y, z]: [f32; 3]| bytemuck::cast::<_, Vec3A>([x, y, z, 0.0]);
    same_as_rows(device, |[x, y, z]| Mat3A::from_cols(vector(x), vector(y), vector(z)), vector)
}
