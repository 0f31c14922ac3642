//! The trait for kernels that are generic over `f32` and `f64`.

use crate::shared::Shared;
use core::ops::Neg;
use num_traits::NumOps;

/// `f32` or `f64`. The built-in kernels mostly compute in `f64` for both, and round at the end.
pub trait Real: Shared + Default + PartialOrd + NumOps + Neg<Output = Self> {
    /// The number of bits in the significand.
    const PRECISION: i32;
    /// The binary exponent of the least positive value.
    const LEAST_EXPONENT: i32;
    /// The distance from 1 to the next value.
    const EPSILON: f64;

    /// Converts to `f64`, which is exact.
    fn widen(self) -> f64;
    /// Rounds an `f64` to the nearest value of this type.
    fn nearest(x: f64) -> Self;
}

macro_rules! real {
    ($($type:ident),*) => {$(
        impl Real for $type {
            const PRECISION: i32 = $type::MANTISSA_DIGITS as i32;
            const LEAST_EXPONENT: i32 = $type::MIN_EXP - Self::PRECISION;
            const EPSILON: f64 = $type::EPSILON as f64;

            #[inline(always)]
            fn widen(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn nearest(x: f64) -> Self {
                x as Self
            }
        }
    )*};
}
real!(f32, f64);
