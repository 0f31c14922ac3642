//! Parts of Rust that the GPU's back end gets wrong or lacks.

use samebits_kernels::{kernel, shared};

macro_rules! zeros {
    ($name:ident: $real:ty) => {
        #[kernel]
        pub fn $name(x: $real, y: $real) -> [$real; 14] {
            [
                x.min(y),
                x.max(y),
                x.min(0.0),
                x.max(-0.0),
                if y < 0.0 { y } else { 0.0 },
                if y > 0.0 { y } else { 0.0 },
                if x < 0.0 { 0.0 } else { x },
                if x > -0.0 { -0.0 } else { x },
                if x <= 0.0 { x } else { 0.0 },
                if x < 1.0 { x } else { 1.0 },
                if x < y { x } else { y },
                if x > y { x } else { y },
                x.clamp(0.0, 1.0),
                x % y,
            ]
        }
    };
}
zeros!(zeros_double: f64);
zeros!(zeros_single: f32);

/// Rust defines these on every value's bits, those of a NaN that was given included.
#[kernel]
pub fn signs(x: f64, y: f64) -> [u64; 9] {
    let [a, b] = [x, y].map(|each| f32::from_bits((each.to_bits() >> 32) as u32));
    let chosen = if y > 1.0 { -x } else { x.abs() };
    [
        (-x).to_bits(),
        x.abs().to_bits(),
        y.copysign(x).to_bits(),
        chosen.total_cmp(&y) as u64,
        (-x * y + y.abs() > 0.0).into(),
        (-a).to_bits().into(),
        a.abs().to_bits().into(),
        b.copysign(a).to_bits().into(),
        (-a * b + b.abs() > 0.0).into(),
    ]
}

#[kernel]
pub fn casts(x: f64) -> [u64; 12] {
    let (unsigned, signed, single) = (x as u128, x as i128, x as f32);
    [
        (x as u32).into(),
        x as i8 as u64,
        x as i64 as u64,
        x as u64,
        (single as u16).into(),
        single as i32 as u64,
        unsigned as u64,
        (unsigned >> 64) as u64,
        signed as u64,
        (signed >> 64) as u64,
        (single as u128 >> 50) as u64,
        (single as i128 >> 50) as u64,
    ]
}

#[kernel]
pub fn wide_integers(high: u64, low: u64) -> [f64; 6] {
    let wide = (u128::from(high) << 64 | u128::from(low)) >> (low % 100);
    let product = (wide as i128).checked_mul((high as i32).into());
    [
        wide as f64,
        (wide as i128).wrapping_neg() as f64,
        (wide as f32).into(),
        (wide as i128 as f32).into(),
        (wide / u128::from(low | 1) % 1_000_000_007) as f64,
        product.map_or(-1.0, |product| product as f64),
    ]
}

#[kernel]
pub fn slices(words: &[u32], bytes: &[u8], choice: u64) -> [u32; 4] {
    let [a, b, len] = [choice % 50, choice / 50 % 50, choice / 2500 % 6].map(|each| each as usize);
    let mut sorted = [0; 24];
    sorted.copy_from_slice(&bytes[a..][..24]);
    sorted[..18 + len].sort_unstable();
    [
        (words[a..][..len] == words[b..][..len]).into(),
        bytes[a..][..len].cmp(&bytes[b..][..len]) as u32,
        bytes[a..].starts_with(&bytes[b..][..len]).into(),
        sorted[b % 24].into(),
    ]
}

fn halvings(n: u64) -> u64 {
    if n < 2 { n } else { halvings(n / 2) * 3 + halvings(n / 4) }
}

#[kernel]
pub fn calls(n: u64) -> [u64; 3] {
    static STEPS: [fn(u64) -> u64; 2] = [u64::isqrt, u64::swap_bytes];
    let twice: &dyn Fn(u64) -> u64 = if n & 2 == 0 { &|x| x ^ n >> 7 } else { &|x| x / 3 };
    [STEPS[n as usize % 2](n), core::hint::black_box(twice)(n), halvings(n % 200)]
}

#[shared]
pub enum Rounding {
    Down = -1,
    Up,
}

#[kernel]
pub fn scaled(
    #[param] negate: bool,
    x: u32,
    #[param] factor: f64,
    #[param] rounding: Rounding,
    #[param] shift: u8,
) -> i64 {
    let product = (f64::from(x) * factor) as i64 + i64::from(rounding == Rounding::Up);
    (if negate { -product } else { product }) << shift
}

/// Two kernels may have one name.
pub mod other {
    #[samebits_kernels::kernel]
    pub fn scaled(x: u32) -> u32 {
        assert!(x != 13, "{x} is unlucky");
        x.wrapping_mul(3)
    }
}

/// NVIDIA's assembler would convert these floats to integers, if the PTX stored their low bits directly.
#[kernel]
pub fn low_bits(x: f64) -> (u32, u16, u8, u16, [u8; 2]) {
    let (double, single) = ((x * 3.0).to_bits(), (x as f32 * 3.0).to_bits());
    (double as u32, double as u16, double as u8, single as u16, [single as u8, double as u8])
}
