//! Matrices and arrays: against exact arithmetic, on every device, and through their files.

mod commands;
mod elementwise;
mod exact;
mod formats;
mod matrices;
mod reductions;
mod text;

use crate::support::Suite;
use samebits::kernels::real::Real;
use samebits_tests::Random;

pub fn register(suite: &mut Suite) {
    for register in [
        commands::register,
        elementwise::register,
        formats::register,
        matrices::register,
        reductions::register,
        text::register,
    ] {
        register(suite);
    }
}

fn bytes<T: bytemuck::Pod>(values: &[T]) -> &[u8] {
    bytemuck::cast_slice(values)
}

/// The greatest binary exponent of a type.
fn top<T: Real>() -> i64 {
    if T::PRECISION == 24 { 127 } else { 1023 }
}

/// A finite number of any size, subnormal ones included.
fn anywhere<T: Real>(random: &mut Random) -> T {
    let (size, tiny) =
        (random.magnitude(-top::<T>(), top::<T>()), random.magnitude(-top::<T>(), 2 - top::<T>()));
    T::nearest(random.pick(&[size, size, size, tiny * T::EPSILON * 64.0]))
}

/// Mostly edges: zeros, infinities, NaNs of either sign, and the ends of the range.
fn edgy<T: Real>(random: &mut Random) -> T {
    let least = samebits::kernels::math::scale(1.0, T::LEAST_EXPONENT);
    let most = (2.0 - T::EPSILON) * 2f64.powi(top::<T>() as i32);
    let nan = f64::from_bits(0x7ff8_0000_0000_0000 | random.bits() >> 13);
    let kinds = [
        0.0,
        1.0,
        f64::INFINITY,
        nan,
        least,
        most,
        anywhere::<T>(random).widen(),
        random.between(0.0, 4.0),
    ];
    let size = random.pick(&kinds);
    T::nearest(if random.bits() & 1 == 0 { size } else { -size })
}
