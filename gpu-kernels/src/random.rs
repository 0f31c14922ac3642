//! Random numbers from a counter, which do not depend on the device or on the order of the work.
//!
//! [`Random`] is the generator that kernels draw from, and [`philox4x32_10`] is the function behind it.

use crate::math::{fma, polynomial, power_of_two, sqrt};
use core::convert::Infallible;
use core::f64::consts::{FRAC_1_SQRT_2, LN_2, TAU};
use num_traits::PrimInt;

/// One stream of random numbers. It is cheap to make, so a kernel makes one for each element.
/// It is not for cryptography.
///
/// ```
/// use samebits_kernels::Random;
///
/// let mut random = Random::new(42, 7);
/// assert_eq!(random.uniform(), 0.8958139895475427);
/// let velocity = [random.normal(), random.normal()];
/// let die = 1 + random.below(6);
/// ```
///
/// It implements [`rand_core::Rng`], so the distributions of `rand_distr` 0.6 can draw from it.
///
/// A stream is a sequence of 64-bit words. Words 2n and 2n + 1 are the low and the high half of
/// [`philox4x32_10`] of the counter n + 2⁶⁴ × `stream` and the key `seed`, where the least significant
/// 32 bits of each number come first. Each method says what it makes of the words. Later releases
/// keep all of this.
#[derive(Clone, Debug)]
pub struct Random {
    seed: u64,
    stream: u64,
    next_block: u64,
    // Each of these is the second of two results that are made together. They are separate fields
    // because an array with a variable index would be kept in the GPU's slow local memory.
    spare_word: Option<u64>,
    spare_half_word: Option<u32>,
    spare_normal: Option<f64>,
}

impl Random {
    /// The start of a stream, whose number is usually the element's index. Any two different pairs
    /// of seed and stream give independent numbers, even if they are consecutive.
    #[inline(always)]
    pub fn new(seed: u64, stream: u64) -> Self {
        Self {
            seed,
            stream,
            next_block: 0,
            spare_word: None,
            spare_half_word: None,
            spare_normal: None,
        }
    }

    /// The same stream from word 2³³ × `step` on, whatever has been drawn from it. This gives each
    /// step of a simulation its own 2³³ words, with no state to keep between launches.
    #[inline(always)]
    #[must_use = "this returns a new generator, and does not move the one that it is called on"]
    pub fn at_step(&self, step: u32) -> Self {
        Self { next_block: u64::from(step) << 32, ..Self::new(self.seed, self.stream) }
    }

    /// The next word: 64 random bits.
    #[inline(always)]
    pub fn bits(&mut self) -> u64 {
        if let Some(word) = self.spare_word.take() {
            return word;
        }
        let ([a, b], [c, d]) = (split(self.next_block), split(self.stream));
        let [a, b, c, d] = philox4x32_10([a, b, c, d], split(self.seed)).map(u64::from);
        self.next_block = self.next_block.wrapping_add(1);
        self.spare_word = Some(c | d << 32);
        a | b << 32
    }

    /// A uniform number in [0, 1): the high 53 bits of one word, over 2⁵³.
    #[inline(always)]
    pub fn uniform(&mut self) -> f64 {
        fraction(self.bits())
    }

    /// A normal number with mean 0 and standard deviation 1. The tails end at ±9.42.
    ///
    /// This is Box and Muller's method. Two words give u = (first | 1) / 2⁶⁴, rounded to nearest, and
    /// v as in [`uniform`](Self::uniform). The result is √(−2 ln u) cos 2πv. The next call takes no
    /// words, and returns √(−2 ln u) sin 2πv.
    #[inline(always)]
    pub fn normal(&mut self) -> f64 {
        if let Some(normal) = self.spare_normal.take() {
            return normal;
        }
        let [first, second] = box_muller(self.bits(), self.bits());
        self.spare_normal = Some(second);
        first
    }

    /// An integer in `0..bound`, each with exactly the same probability, in the bound's type.
    ///
    /// This is Lemire's method. The result is the high half of the 128-bit product of a word and
    /// `bound`. While the low half is less than 2⁶⁴ mod `bound`, another word is taken.
    ///
    /// # Panics
    ///
    /// If `bound` is less than 1 or more than `u64::MAX`.
    #[inline(always)]
    #[track_caller]
    pub fn below<T: PrimInt>(&mut self, bound: T) -> T {
        let Some(bound @ 1..) = bound.to_u64() else {
            panic!("the bound of `Random::below` must be from 1 to u64::MAX");
        };
        loop {
            let product = u128::from(self.bits()) * u128::from(bound);
            let (low, high) = (product as u64, (product >> 64) as u64);
            // The remainder is less than the bound, so the first test nearly always saves a division.
            if low >= bound || low >= bound.wrapping_neg() % bound {
                return T::from(high).expect("a number below the bound fits the bound's type");
            }
        }
    }
}

/// A `u64` is a word. A `u32` is the low half of a word, and the next `u32` is its high half. Bytes
/// are whole words in little-endian order, and the rest of the last word is dropped.
impl rand_core::TryRng for Random {
    type Error = Infallible;

    #[inline(always)]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        if let Some(half) = self.spare_half_word.take() {
            return Ok(half);
        }
        let [low, high] = split(self.bits());
        self.spare_half_word = Some(high);
        Ok(low)
    }

    #[inline(always)]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.bits())
    }

    #[inline]
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

/// The block of 128 random bits for a counter and a key, by Philox4x32-10: J. Salmon, M. Moraes,
/// R. Dror and D. Shaw, "Parallel random numbers: as easy as 1, 2, 3", SC 2011. The arrays are in the
/// order of their library, Random123.
#[inline(always)]
pub fn philox4x32_10(counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    const MULTIPLIERS: [u64; 2] = [0xd251_1f53, 0xcd9e_8d57];
    // The first 32 bits of the fractions of the golden ratio and of √3.
    const KEY_STEPS: [u32; 2] = [0x9e37_79b9, 0xbb67_ae85];
    let [mut a, mut b, mut c, mut d] = counter;
    for _ in 0..10 {
        let [a_low, a_high] = split(u64::from(a) * MULTIPLIERS[0]);
        let [c_low, c_high] = split(u64::from(c) * MULTIPLIERS[1]);
        [a, b, c, d] = [c_high ^ b ^ key[0], c_low, a_high ^ d ^ key[1], a_low];
        key = [key[0].wrapping_add(KEY_STEPS[0]), key[1].wrapping_add(KEY_STEPS[1])];
    }
    [a, b, c, d]
}

/// The low half of a word, and the high half.
#[inline(always)]
fn split(word: u64) -> [u32; 2] {
    [word as u32, (word >> 32) as u32]
}

/// A word over 2⁶⁴, cut to 53 binary places.
#[inline(always)]
fn fraction(word: u64) -> f64 {
    (word >> 11) as f64 * power_of_two(-53)
}

/// Two independent normal numbers from two random words.
#[inline(always)]
fn box_muller(for_radius: u64, for_angle: u64) -> [f64; 2] {
    const QUARTER_TURN: u64 = 1 << 62;
    let radius = sqrt(squared_radius(for_radius));
    // The sine is made apart from the cosine, so that a kernel that draws once does not compute it.
    let [cos, sin] = [for_angle, for_angle.wrapping_sub(QUARTER_TURN)];
    [radius * cos_of_turns(fraction(cos)), radius * cos_of_turns(fraction(sin))]
}

/// −2 ln u, for u = (word | 1) / 2⁶⁴. `math::ln` would take a quarter more instructions for each draw on
/// the GPU, for special cases that cannot arise here and for its last bit.
#[inline(always)]
fn squared_radius(word: u64) -> f64 {
    // A Chebyshev fit of −4 atanh(s) / s as a polynomial in s², for |s| ≤ 0.17158.
    const SERIES: [f64; 8] = [
        -4.0,
        -1.333333333333353,
        -0.7999999999860397,
        -0.5714285752144381,
        -0.4444439409630729,
        -0.3636726429295007,
        -0.30625031324956026,
        -0.2961968186170363,
    ];
    // The tails come from small words, which keep all their bits. An odd word is never 0, so the
    // logarithm is finite.
    let bits = ((word | 1) as f64).to_bits();
    // That float is 2^exponent m, with m within a factor of about √2 of 1.
    let exponent = (split(bits)[1] - split(FRAC_1_SQRT_2.to_bits())[1]) >> 20;
    let m = f64::from_bits(bits - (u64::from(exponent) << 52));
    // ln m = 2 atanh(s).
    let s = (m - 1.0) / (m + 1.0);
    fma(f64::from(64 - exponent), 2.0 * LN_2, s * polynomial(s * s, SERIES))
}

/// cos 2πv, for a v from [`fraction`].
#[inline(always)]
fn cos_of_turns(v: f64) -> f64 {
    // A Chebyshev fit of (sin 2πt) / t as a polynomial in t², for |t| ≤ 1/4.
    const SERIES: [f64; 9] = [
        TAU,
        -41.341702240399755,
        81.60524927607362,
        -76.70585975282492,
        42.058693925428685,
        -15.0946416761179,
        3.8199280942271643,
        -0.7177337921413454,
        0.10089695501646812,
    ];
    // cos 2πv = sin 2πt. Both subtractions are exact, so the result is accurate near its zeros too.
    let t = (v - 0.5).abs() - 0.25;
    t * polynomial(t * t, SERIES)
}

/// No sample of a practical size reaches these words.
#[test]
fn the_extreme_words_give_finite_normals() {
    // √(−2 ln u) for u = 2⁻⁶⁴, 3 × 2⁻⁶⁴ and 1.
    for (word, radius) in [(0, 9.419280180123797), (2, 9.301914562837952), (u64::MAX, 0.0)] {
        for (quarters, [x, y]) in (0..).zip([[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]]) {
            let [cos, sin] = box_muller(word, quarters << 62);
            assert!((cos - radius * x).abs() + (sin - radius * y).abs() < 4e-15, "{cos}, {sin}");
        }
    }
}

#[test]
fn the_radius_is_accurate_for_words_of_every_size() {
    let mut random = Random::new(0, 0);
    for shift in (0..64).cycle().take(64_000) {
        let small = random.bits() >> shift;
        for word in [small, !small] {
            let wanted = -2.0 * libm::log((word | 1) as f64 * power_of_two(-64));
            let error = (squared_radius(word) - wanted).abs();
            assert!(error <= 3.0 * f64::EPSILON * wanted, "{word:#x} is out by {error:e}");
        }
    }
}
