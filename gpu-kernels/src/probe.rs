//! Kernels that expose the elementary functions and the panic handler, so that tests and
//! `samebits verify` can check those on any device.

use crate::{kernel, math};

/// Declares a kernel that maps `[x, y]` to the values of some calls of a module's functions.
macro_rules! probe {
    ($(#[$attribute:meta])* $kernel:ident as $entry:ident, $real:ty, $module:path, |$x:ident, $y:ident| $($call:expr,)*) => {
        $(#[$attribute])*
        pub fn $entry([$x, $y]: [$real; 2]) -> [$real; $kernel::CALLS.len()] {
            use functions::*;
            use $module as functions;
            [$($call),*]
        }

        impl $kernel {
            /// The call that gives each value, as text.
            pub const CALLS: &[&str] = &[$(stringify!($call)),*];
        }
    };
}

probe! {
    /// Maps `[x, y]` to the functions of [`math`] that the orbits and lava use.
    #[kernel(map, ptx = "probe")]
    MathProbe as math_probe, f64, math, |x, y|
    sin(x), cos(x), sin_cos_degrees(x).0, sin_cos_degrees(x).1, wrap_angle(x), atan2(y, x), cbrt(x),
    sqrt(x), inverse_cbrt(x), exp(x), ln(x),
}

/// Declares a probe of some calls, followed by those of the functions that both precisions share.
macro_rules! library_probe {
    ($(#[$doc:meta])* $kernel:ident as $entry:ident, $real:ty, $module:path, |$x:ident, $y:ident| $($call:expr,)*) => {
        probe! {
            $(#[$doc])*
            #[kernel(map, ptx = "functions")]
            $kernel as $entry, $real, $module, |$x, $y| $($call,)*
            pow($x, $y), tan($x), asin($x), acos($x), atan($x), sinh($x), cosh($x), tanh($x),
            asinh($x), acosh($x), atanh($x), exp2($x), exp10($x), expm1($x), log2($x),
            log10($x), log1p($x), erf($x), erfc($x), gamma($x), lgamma($x), j0($x), j1($x),
            y0($x), y1($x), floor($x), ceil($x), trunc($x), round($x), round_ties_even($x),
            fract($x), fmod($x, $y), remainder($x, $y), rem_euclid($x, $y), div_euclid($x, $y),
            fdim($x, $y), nextafter($x, $y), min($x, $y), max($x, $y), hypot($x, $y),
            powi($x, $y as i8 as i32), ldexp($x, $y as i32), fma($x, $y, $x), frexp($x).0,
            frexp($x).1 as _, modf($x).0, modf($x).1, ilogb($x) as _, log($x, $y),
        }
    };
}
library_probe! {
    /// Maps `[x, y]` to the functions of [`math`] that [`MathProbe`] lacks.
    DoubleProbe as double_probe, f64, math, |x, y|
}
library_probe! {
    /// Maps `[x, y]` to every function of [`math::f32`].
    SingleProbe as single_probe, f32, math::f32, |x, y|
    sin(x), cos(x), sin_cos(x).0, sin_cos(x).1, atan2(y, x), exp(x), ln(x), sqrt(x), cbrt(x),
}

/// Gives the element of a table at each index, and panics if there is none.
#[kernel(map, ptx = "probe")]
pub fn lookup(table: &[f64], index: u32) -> f64 {
    table[index as usize]
}
