//! A kernel for each form that `#[kernel]` gives, beyond those of the tutorial.

use samebits_kernels::{Attempt, Product, Real, kernel};

/// Halves a number. The quick form is wrong for every multiple of 7, and says so.
fn half<const CAREFUL: bool>(n: u32) -> Attempt<f64> {
    let sure = CAREFUL || !n.is_multiple_of(7);
    Attempt { value: if sure { f64::from(n) / 2.0 } else { -1e9 }, sure }
}

/// The second output says which form gave the first. The name is also one that the macro uses.
#[kernel]
pub fn left<const CAREFUL: bool>(n: u32) -> Attempt<(f64, u8)> {
    half::<CAREFUL>(n).map(|value| (value, u8::from(CAREFUL)))
}

#[kernel(sum)]
pub fn sum_of_halves<const CAREFUL: bool>(n: u32) -> Attempt<f64> {
    half::<CAREFUL>(n)
}

#[kernel]
pub fn least_half<const CAREFUL: bool>(offset: u32, #[over] n: u32) -> Attempt<f64> {
    half::<CAREFUL>(n + offset)
}

#[kernel(map)]
pub fn scaled_halves<const CAREFUL: bool>(
    scales: &[f64],
    #[row] row: usize,
    n: u32,
) -> Attempt<f64> {
    half::<CAREFUL>(n).map(|value| value * scales[row])
}

#[kernel(argmax, T = f32, N = [1, 2])]
#[kernel(T = f64, N = 3)]
pub fn greatest_last<T, const N: usize>(values: [T; N]) -> T
where
    T: Real,
{
    values[N - 1]
}

#[kernel(sum)]
pub fn exact_dot(x: f64, y: f64) -> Product<f64> {
    Product(x, y)
}
