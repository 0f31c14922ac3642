//! Mathematics from other crates.

use rand_distr::{Cauchy, Distribution, Gamma, Normal, Pareto};
use rand_pcg::Pcg32;
use samebits_kernels::nalgebra::Rotation3;
use samebits_kernels::num_traits::Float;
use samebits_kernels::{Complex, Real, kernel, math};

#[kernel]
pub fn norm_and_exp(z: Complex<f64>) -> [f64; 3] {
    [z.norm(), z.exp().re, z.exp().im]
}

#[kernel]
pub fn euler([roll, pitch, yaw]: [f64; 3]) -> Rotation3<f64> {
    Rotation3::from_euler_angles(roll, pitch, yaw)
}

#[kernel(f32, f64)]
pub fn by_trait<T: Real + Float>(x: T, y: T) -> [T; 10] {
    let power = y.to_i8().unwrap_or(3).into();
    [
        x.powf(y),
        x.tanh(),
        x.powi(power),
        x.sin(),
        x.ln(),
        x.sqrt(),
        x.floor(),
        x.ceil(),
        x.trunc(),
        x.mul_add(y, x),
    ]
}

#[kernel]
pub fn by_math(x: f64, y: f64) -> [f64; 6] {
    [
        math::pow(x, y),
        math::erf(x),
        math::gamma(x),
        math::round_ties_even(x),
        math::remainder(x, y),
        math::f32::tan(x as f32).into(),
    ]
}

#[kernel]
pub fn draws(seed: u64) -> [f64; 4] {
    let random = &mut Pcg32::new(seed, 1);
    log::trace!("drawing from {seed}");
    [
        Cauchy::new(0.0, 1.0).unwrap().sample(random),
        Pareto::new(1.0, 3.0).unwrap().sample(random),
        Normal::new(5.0, 2.0).unwrap().sample(random),
        Gamma::new(0.7, 2.0).unwrap().sample(random),
    ]
}

#[kernel]
pub fn weight(mass: physics::Real) -> physics::Real {
    mass * physics::gravity()
}
