//! A kernel of each kind, and arguments of each type.

#![no_std]
#![forbid(unsafe_code)]

use samebits_kernels::glam::{DAffine3, DMat3, Vec3A};
use samebits_kernels::nalgebra::{Isometry3, Matrix2x3, Point3, Vector2, Vector3};
use samebits_kernels::{
    Around, Complex, DVec3, Least, Real, geometry::length, kernel, math, shared,
};

#[shared]
pub struct Body {
    pub position: DVec3,
    pub mass: f64,
}

/// A struct whose numbers have several types.
#[shared]
pub struct Tagged {
    pub value: f64,
    pub r#type: u32,
    pub pair: [i16; 2],
}

#[shared]
pub struct Frame {
    pub turn: DMat3,
    pub bodies: [Body; 2],
}

#[shared]
#[repr(align(256))]
pub struct Page([f64; 32]);

#[shared]
pub enum Norm {
    Sum = -3,
    Most = 700,
}

/// Accelerates a point by "every" body \ and
/// gives its potential.
#[kernel]
pub fn kick(#[param] dt: f64, all: &[Body], x: DVec3, v: &mut DVec3, potential: &mut f64) {
    *potential = 0.0;
    for body in all {
        let (to, distance) = (body.position - x, length(body.position - x));
        *v += to * (dt * body.mass / (distance * distance * distance));
        *potential -= body.mass / distance;
    }
}

#[kernel(f32, f64)]
pub fn axpy<T: Real>(#[param] a: T, x: T, y: T) -> T {
    a * x + y
}

#[kernel(T = [f32, f64], N = [2, 3])]
pub fn trace<T: Real, const N: usize>(matrix: [[T; N]; N]) -> T {
    (1..N).fold(matrix[0][0], |sum, i| sum + matrix[i][i])
}

#[kernel(POWER = [2, 3])]
pub fn power<const POWER: u32>(x: i64) -> i64 {
    x.pow(POWER)
}

#[kernel]
pub fn three(x: f64, count: u8, z: Complex<f32>, total: &mut i32) -> (f64, u16, Complex<f32>) {
    *total += i32::from(count);
    (-x, 2 * u16::from(count), z.conj())
}

#[kernel]
pub fn table(#[index] [row, column]: [u32; 2], #[param] step: u32) -> u32 {
    row * step + column
}

#[kernel]
pub fn closest(#[index] i: usize, targets: &[f64]) -> Least {
    Least::over(0..100, |k| (f64::from(k) - targets[i]).abs())
}

#[kernel]
pub fn nearest(point: DVec3, #[over] body: Body) -> f64 {
    length(body.position - point)
}

/// Rust orders these parameters in memory as it likes.
#[kernel]
pub fn size(
    #[param] negated: bool,
    #[param] norm: Norm,
    #[param] add: u8,
    #[param] scale: f64,
    x: [f64; 2],
) -> f64 {
    let size = if norm == Norm::Sum { x[0] + x[1] } else { x[0].max(x[1]) };
    (if negated { -size } else { size }) * scale + f64::from(add)
}

#[kernel]
pub fn weigh(#[param] body: Body, #[param] tag: Tagged, x: DVec3) -> f64 {
    body.mass * (x - body.position).x + tag.value + f64::from(tag.r#type) + f64::from(tag.pair[1])
}

#[kernel]
pub fn retag(tag: Tagged, body: &mut Body) -> Tagged {
    body.mass += tag.value;
    Tagged { value: -tag.value, r#type: tag.r#type + 1, pair: [tag.pair[1], tag.pair[0]] }
}

#[kernel]
pub fn project(#[param] turn: DMat3, matrix: Matrix2x3<f64>, x: DVec3) -> (Vector2<f64>, DMat3) {
    (matrix * Vector3::from((turn * x).to_array()), turn * x.x)
}

#[kernel]
pub fn framed(#[param] frame: Frame, own: Frame) -> DVec3 {
    frame.turn * own.bodies[1].position + own.turn * frame.bodies[0].position
}

#[kernel]
pub fn moved(#[param] map: DAffine3, #[param] pose: Isometry3<f64>, x: DVec3) -> Point3<f64> {
    pose * Point3::from(map.transform_point3(x).to_array())
}

#[kernel]
pub fn double(x: &mut Vec3A) {
    *x *= 2.0;
}

#[kernel]
pub fn flip(page: &mut Page) {
    page.0.reverse();
}

/// Its arguments have names that Python or a call has other uses for.
#[kernel]
pub fn awkward(lambda: f64, out: f64, r#in: f64, [a, b]: [f64; 2]) -> f64 {
    lambda + 2.0 * out + 4.0 * r#in + a - b
}

#[kernel]
pub fn mass_of(bodies: &[Body], index: u32) -> f64 {
    bodies[index as usize].mass
}

#[kernel]
pub fn slow(#[param] rounds: u64, x: f64) -> f64 {
    (0..rounds).fold(x, |x, _| math::sin(x))
}

#[kernel(sum)]
pub fn moment(body: Body) -> DVec3 {
    body.position * body.mass
}

#[kernel(sum)]
pub fn total(x: f64) -> f64 {
    x
}

#[kernel(sum)]
pub fn squares(#[index] i: u32) -> u64 {
    u64::from(i) * u64::from(i)
}

#[kernel(min)]
pub fn lowest(x: i16) -> i16 {
    x
}

#[kernel(max)]
pub fn most(x: f32) -> f32 {
    x
}

#[kernel(argmin)]
pub fn lightest(body: Body) -> f64 {
    body.mass
}

#[kernel(argmax)]
pub fn heaviest(body: Body) -> f64 {
    body.mass
}

#[kernel(histogram = 4)]
pub fn quarters(x: f64) -> Option<usize> {
    (0.0..1.0).contains(&x).then_some((4.0 * x) as usize)
}

#[kernel(histogram)]
pub fn counts(bin: u32) -> u32 {
    bin
}

#[kernel(scatter_sum)]
pub fn deposit(cell: u32, amount: f64) -> (u32, f64) {
    (cell, amount)
}

#[kernel(scatter_sum)]
pub fn currents(cell: u32, body: Body) -> (u32, DVec3) {
    (cell, body.position)
}

#[kernel(filter)]
pub fn heavy(#[param] limit: f64, body: Body) -> Option<Body> {
    (body.mass > limit).then_some(body)
}

#[kernel(running_sum)]
pub fn running(x: i32) -> i32 {
    x
}

#[kernel(stencil)]
pub fn heat(u: Around<f64>) -> f64 {
    0.25 * (u[[-1, 0]] + u[[1, 0]] + u[[0, -1]] + u[[0, 1]])
}

#[kernel(stencil)]
pub fn drift(
    #[index] [z, _, _]: [u32; 3],
    #[param] rate: f64,
    source: DVec3,
    u: Around<DVec3, 3>,
) -> DVec3 {
    u[[-1, 0, 1]] + source * rate + f64::from(z)
}

pub mod gas {
    #[samebits_kernels::kernel]
    pub fn step(x: f64) -> f64 {
        x + 1.0
    }
}

pub mod dust {
    #[samebits_kernels::kernel]
    pub fn step(x: f64) -> f64 {
        x + 2.0
    }
}
