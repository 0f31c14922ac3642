//! The benchmarks of matrices and arrays, on uniform random numbers and at the peers' sizes.

use crate::{Bench, Figure, median_seconds};
use anyhow::Result;
use samebits::arrays::{self, Abs, Add, Complex, Div, Mul};
use samebits::device::InstructionSet;
use samebits::matrices::{self, Matrix, as_matrices};
use samebits::{Array, Device};
use samebits_tests::Random;

const MATRICES: usize = 1 << 23;
const REALS: usize = 1 << 28;

fn uniform(count: usize, seed: u64) -> Vec<f64> {
    let mut random = Random(seed);
    (0..count).map(|_| random.between(0.0, 1.0)).collect()
}

/// Billions of something in a second, or millions for a unit that starts with M.
fn rate(
    amount: usize,
    unit: &'static str,
    mut run: impl FnMut() -> samebits::Result<()>,
) -> Result<Figure> {
    let scale = if unit.starts_with('M') { 1e6 } else { 1e9 };
    Ok(Figure(amount as f64 / scale / median_seconds(11, || Ok(run()?))?, unit))
}

pub fn on_cpu(bench: &Bench) -> Result<()> {
    let (core, count) = (Device::cpu_with(InstructionSet::available()[0], 1)?, 1 << 20);
    let (values, mut out) = (uniform(9 * count, 1), vec![0.0; count]);
    let det =
        || rate(count, "M/s", || matrices::det(&core, as_matrices::<_, 3>(&values)?, &mut out));
    bench.row("CPU: matrix det 3×3 f64, one core", det, |peers| peers.numpy("det", "NumPy"))?;
    let sum = || rate(count, "M/s", || arrays::sum(&core, &values[..count]).map(drop));
    bench.row("CPU: array sum f64, one core", sum, |peers| peers.numpy("fsum", "math.fsum"))
}

pub fn on_gpu(bench: &Bench, gpu: &Device) -> Result<()> {
    of_matrices(bench, gpu)?;
    of_arrays(bench, gpu)?;
    with_transfer(bench, gpu)
}

fn resident<const N: usize>(gpu: &Device) -> Result<Array<Matrix<f64, N>>> {
    Ok(gpu.upload(&uniform(MATRICES * N * N, 1))?.cast()?)
}

fn of_matrices(bench: &Bench, gpu: &Device) -> Result<()> {
    let row = |work: &str, ours: &dyn Fn() -> Result<Figure>| {
        let name = format!("GPU: matrix {}", work.replace('x', "×"));
        bench.row(&name, ours, |peers| peers.best_on_gpu("linalg", work))
    };
    macro_rules! rows {
        ($($size:literal)*) => {$(
            row(concat!("det ", $size, "x", $size, " f64"), &|| {
                let (all, mut out) = (resident::<$size>(gpu)?, gpu.zeros(MATRICES)?);
                rate(MATRICES, "G/s", || matrices::det(gpu, &all, &mut out))
            })?;
            row(concat!("inv ", $size, "x", $size, " f64"), &|| {
                let (all, mut out, mut status) = (resident::<$size>(gpu)?, gpu.zeros(MATRICES)?, gpu.zeros(MATRICES)?);
                rate(MATRICES, "G/s", || matrices::inv(gpu, &all, &mut out, &mut status))
            })?;
        )*};
    }
    rows!(3 4);
    Ok(())
}

fn of_arrays(bench: &Bench, gpu: &Device) -> Result<()> {
    let row = |work: &str, bytes: usize, run: &mut dyn FnMut() -> samebits::Result<()>| {
        bench.row(
            &format!("GPU: array {work}"),
            || rate(bytes, "GB/s", run),
            |peers| peers.best_on_gpu("arrays", work),
        )
    };
    let (values, bytes) = (uniform(REALS, 1), 8 * REALS);
    let singles = gpu.upload(&values.iter().map(|&x| x as f32).collect::<Vec<_>>())?;
    let (reals, mut out) = (gpu.upload(&values)?, gpu.zeros(REALS)?);
    row("add scalar f32", bytes, &mut || arrays::combine_with(gpu, Add, &singles, 1.0, &mut out))?;
    let mut out = gpu.zeros(REALS)?;
    row("add scalar f64", 2 * bytes, &mut || {
        arrays::combine_with(gpu, Add, &reals, 1.0, &mut out)
    })?;
    row("sum f64", bytes, &mut || arrays::sum(gpu, &reals).map(drop))?;
    row("argmin f64", bytes, &mut || arrays::argmin(gpu, &reals).map(drop))?;

    let (a, b) = (reals.cast::<Complex<f64>>()?, gpu.upload(&uniform(REALS, 2))?.cast()?);
    let (mut out, mut sizes) = (out.cast()?, gpu.zeros(REALS / 2)?);
    row("mul c128", 3 * bytes, &mut || arrays::combine(gpu, Mul, &a, &b, &mut out))?;
    row("div c128", 3 * bytes, &mut || arrays::combine(gpu, Div, &a, &b, &mut out))?;
    row("abs c128", 3 * bytes / 2, &mut || arrays::apply(gpu, Abs, &a, &mut sizes))
}

/// From and to the host's ordinary memory, beside the CPU on the same slices.
fn with_transfer(bench: &Bench, gpu: &Device) -> Result<()> {
    let row = |work: &str, ours: &mut dyn FnMut(&Device) -> Result<Figure>| {
        let ours = std::cell::RefCell::new(ours);
        let on = |device: &Device| ours.borrow_mut()(device);
        let on_cpu =
            |_: &_| Some(("samebits on the CPU".into(), on(&Device::cpu()).map(|figure| figure.0)));
        bench.row(&format!("GPU: with transfer, {work}"), || on(gpu), on_cpu)
    };
    let (values, mut out) = (uniform(9 * MATRICES, 1), vec![0.0; 9 * MATRICES]);
    let (all, bytes) = (as_matrices::<_, 3>(&values)?, 8 * values.len());
    row("det 3×3 f64", &mut |device| {
        rate(MATRICES, "G/s", || matrices::det(device, all, &mut out[..MATRICES]))
    })?;
    row("add scalar f64", &mut |device| {
        rate(2 * bytes, "GB/s", || arrays::combine_with(device, Add, &values, 1.0, &mut out))
    })?;
    row("sum f64", &mut |device| rate(bytes, "GB/s", || arrays::sum(device, &values).map(drop)))
}
