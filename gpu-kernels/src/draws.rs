//! Random numbers from a counter, so that a draw depends only on what it is for.

/// The draws of one run.
#[derive(Clone, Copy)]
pub struct Draws(u64);

/// SplitMix64's step and scrambler.
#[inline(always)]
fn scramble(z: u64) -> u64 {
    let z = z.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

impl Draws {
    /// The same for the same two numbers, and unrelated to any other's.
    #[inline(always)]
    pub fn new(seed: u64, run: u64) -> Self {
        Self(scramble(scramble(seed) ^ run))
    }

    /// One of the run's draws, uniform in all 64 bits.
    #[inline(always)]
    pub fn bits(self, which: u64) -> u64 {
        scramble(self.0 ^ scramble(which))
    }

    /// Uniform in 0..1.
    pub fn unit(self, which: u64) -> f64 {
        (self.bits(which) >> 11) as f64 / (1u64 << 53) as f64
    }
}
