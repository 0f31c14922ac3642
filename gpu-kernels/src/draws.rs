//! Counter-based random numbers. Each is a hash of a seed and some indices, so it does not depend on
//! the order in which numbers are drawn, or on the thread that draws it.

/// The stream of random numbers for one run of a simulation.
#[derive(Clone, Copy)]
pub struct Draws(u64);

/// SplitMix64's step and scrambler.
#[inline(always)]
pub(crate) const fn scramble(z: u64) -> u64 {
    let z = z.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

impl Draws {
    /// The stream for a seed and a run's number. Different pairs give unrelated streams.
    #[inline(always)]
    pub fn new(seed: u64, run: u64) -> Self {
        Self(scramble(scramble(seed) ^ run))
    }

    /// The stream's number with index `which`, uniform over all 64-bit values.
    #[inline(always)]
    pub fn bits(self, which: u64) -> u64 {
        scramble(self.0 ^ scramble(which))
    }

    /// The stream's number with index `which`, uniform in 0..1 with 53 random bits.
    pub fn unit(self, which: u64) -> f64 {
        (self.bits(which) >> 11) as f64 / (1u64 << 53) as f64
    }
}
