//! Filters and running sums.

use crate::work::trajectory;
use samebits_kernels::{DVec3, kernel};

#[kernel(filter)]
pub fn above(#[param] limit: f64, x: f64) -> Option<f64> {
    (x > limit).then_some(x)
}

/// It has no input, and an output of an odd size.
#[kernel(filter)]
pub fn multiples_of(#[param] n: u32, #[index] i: u32) -> Option<[u8; 3]> {
    assert!(i != 77_777 || n != 13, "a filter's panic");
    i.is_multiple_of(n).then_some([i as u8, (i >> 8) as u8, (i >> 16) as u8])
}

/// It is too long to be unrolled.
#[kernel(filter)]
pub fn turned_right(start: DVec3) -> Option<DVec3> {
    let end = trajectory(2, start);
    (samebits_kernels::math::tan(end.x) > samebits_kernels::math::erf(end.y)).then_some(start)
}

#[kernel(running_sum, T = [f64, f32, u8, i64, DVec3])]
pub fn so_far<T>(x: T) -> T {
    x
}
