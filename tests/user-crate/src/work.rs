//! Kernels whose speed depends on how they are built and launched.

use samebits_kernels::{DVec3, kernel, math};

fn lorenz(p: DVec3) -> DVec3 {
    DVec3::new(10.0 * (p.y - p.x), p.x * (28.0 - p.z) - p.y, p.x * p.y - 8.0 / 3.0 * p.z)
}

/// Few items, each of which is slow: Lorenz's equations, by the classical Runge-Kutta method.
#[kernel]
pub fn trajectory(#[param] steps: u32, start: DVec3) -> DVec3 {
    const H: f64 = 1e-3;
    (0..steps).fold(start, |p, _| {
        let a = lorenz(p);
        let b = lorenz(p + 0.5 * H * a);
        let c = lorenz(p + 0.5 * H * b);
        p + H / 6.0 * (a + 2.0 * (b + c) + lorenz(p + H * c))
    })
}

#[kernel(sum)]
pub fn total_height(#[param] steps: u32, start: DVec3) -> f64 {
    trajectory(steps, start).z
}

#[kernel(argmin)]
pub fn lowest(#[param] steps: u32, start: DVec3) -> f64 {
    trajectory(steps, start).z
}

#[kernel]
pub fn axpy(#[param] a: f64, x: f64, y: f64) -> f64 {
    a * x + y
}

#[kernel(sum)]
pub fn squares(x: f64) -> f64 {
    x * x
}

#[kernel(histogram = 3)]
pub fn thirds(x: f64) -> usize {
    x as usize % 3
}

#[inline(always)]
fn inlined_wave(x: f64) -> f64 {
    math::exp(-x * x) * math::sin(3.0 * x) + math::ln(1.0 + x * x)
}

/// The same without `#[inline]`.
pub fn wave(x: f64) -> f64 {
    inlined_wave(x)
}

#[kernel]
pub fn with_helper(x: f64) -> f64 {
    wave(x) - wave(0.5 * x)
}

#[kernel]
pub fn with_inlined_helper(x: f64) -> f64 {
    inlined_wave(x) - inlined_wave(0.5 * x)
}
