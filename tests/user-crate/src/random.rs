//! Random numbers.

use rand_distr::{Distribution, Exp1, Gamma, Poisson, StandardNormal, StandardUniform};
use samebits_kernels::random::philox4x32_10;
use samebits_kernels::{Random, kernel};

#[kernel]
pub fn philox(counter: [u32; 4], key: [u32; 2]) -> [u32; 4] {
    philox4x32_10(counter, key)
}

#[kernel]
pub fn one_normal(#[param] seed: u64, stream: u64) -> f64 {
    Random::new(seed, stream).normal()
}

#[kernel]
pub fn uniforms(#[param] step: u32, seed: u64, stream: u64) -> [f64; 3] {
    let mut random = Random::new(seed, stream).at_step(step);
    [random.uniform(), random.uniform(), random.uniform()]
}

/// The integer, and the word after those that it took.
#[kernel]
pub fn integer(#[param] seed: u64, #[param] bound: u64, stream: u64) -> [u64; 2] {
    let mut random = Random::new(seed, stream);
    [random.below(bound), random.bits()]
}

/// Draws of every kind in turn. The normals of a pair have another draw between them.
#[kernel]
pub fn mixed(#[param] seed: u64, stream: u64) -> [f64; 7] {
    let random = &mut Random::new(seed, stream);
    let half_word = |random: &mut Random| -> u32 { StandardUniform.sample(random) };
    [
        random.uniform(),
        random.normal(),
        random.below(1000).into(),
        random.normal(),
        half_word(random).into(),
        StandardUniform.sample(random),
        half_word(random).into(),
    ]
}

/// The end of a random walk.
#[kernel]
pub fn walk(#[param] seed: u64, #[param] steps: u32, stream: u64) -> f64 {
    let mut random = Random::new(seed, stream);
    (0..steps).map(|_| random.normal()).sum()
}

#[kernel]
pub fn distributions(#[param] seed: u64, stream: u64) -> [f64; 4] {
    let random = &mut Random::new(seed, stream);
    [
        StandardNormal.sample(random),
        Exp1.sample(random),
        Gamma::new(2.0, 1.0).unwrap().sample(random),
        Poisson::new(3.0).unwrap().sample(random),
    ]
}

#[kernel]
pub fn normals(#[param] seed: u64, #[index] i: u64) -> f64 {
    Random::new(seed, i).normal()
}

#[kernel]
pub fn normal_pairs(#[param] seed: u64, #[index] i: u64) -> [f64; 2] {
    let mut random = Random::new(seed, i);
    [random.normal(), random.normal()]
}
