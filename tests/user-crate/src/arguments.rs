//! Ranges, arrays that are updated in place, and many inputs, outputs and tables.

use samebits_kernels::{Attempt, DVec3, Least, Real, kernel};

#[kernel]
pub fn place(#[index] at: [u32; 3]) -> [u32; 3] {
    at
}

#[kernel]
pub fn outer(#[index] [i, j]: [usize; 2], rows: &[f64], columns: &[f64]) -> f64 {
    rows[i] * columns[j]
}

#[kernel]
pub fn increment(x: &mut u32) {
    assert!(*x < 1 << 31, "the element was updated twice");
    *x += 1 << 31;
}

/// Every kind of argument, in no particular order.
#[kernel(f32, f64)]
#[expect(clippy::too_many_arguments)]
pub fn everything<T: Real>(
    total: &mut T,
    a: T,
    #[param] scale: T,
    t0: &[u8],
    b: u16,
    #[index] i: u64,
    moved: &mut DVec3,
    t1: &[u8],
    c: DVec3,
    t2: &[u8],
    t3: &[u8],
    #[param] flip: bool,
    t4: &[u8],
) -> (T, u64, [u8; 5]) {
    *total = *total + scale * a;
    *moved += if flip { -c } else { c };
    (-a, i + u64::from(b), [t0[0], t1[0], t2[0], t3[0], t4[0]])
}

/// The quick form spoils its element before it gives up.
#[kernel]
pub fn triple<const CAREFUL: bool>(x: &mut u32) -> Attempt<()> {
    let sure = CAREFUL || !x.is_multiple_of(7);
    *x = if sure { 3 * *x } else { 1 };
    Attempt { value: (), sure }
}

#[kernel]
pub fn nearest_square(#[index] n: u32) -> Least {
    Least::over(0..200, |k: u32| f64::from((k * k).abs_diff(n)))
}
