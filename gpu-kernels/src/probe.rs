//! Kernels that expose the foundation, so that it can be checked on any device.

use crate::kernel::{Args, Attempt, Kernel, entry};
use crate::math;
use crate::shapes::map::Map;
use crate::shared::shared_struct;

shared_struct! {
    /// The functions of [`math`] that the orbits and lava use, at one point.
    pub struct MathValues [88 bytes] {
        /// The sine of `x`.
        pub sin: f64,
        /// The cosine of `x`.
        pub cos: f64,
        /// The sine of `x` degrees.
        pub sin_degrees: f64,
        /// The cosine of `x` degrees.
        pub cos_degrees: f64,
        /// `x` less whole turns.
        pub wrapped: f64,
        /// The angle of the point `(x, y)`.
        pub atan2: f64,
        /// The cube root of `x`.
        pub cbrt: f64,
        /// The square root of `x`.
        pub sqrt: f64,
        /// One over the cube root of `x`.
        pub inverse_cbrt: f64,
        /// The exponential of `x`.
        pub exp: f64,
        /// The natural logarithm of `x`.
        pub ln: f64,
    }
}

/// Maps `[x, y]` to [`MathValues`].
pub struct MathProbe;
entry!(MathProbe: map as math_probe in "probe");

impl Kernel for MathProbe {
    type Params = ();
    type Tables = ();
}

impl Map for MathProbe {
    type Input = [f64; 2];
    type Output = MathValues;

    #[inline(always)]
    fn apply<const CAREFUL: bool>(
        _: &Args<Self>,
        _: usize,
        [x, y]: [f64; 2],
    ) -> Attempt<MathValues> {
        let (sin, cos) = math::sin_cos(x);
        let (sin_degrees, cos_degrees) = math::sin_cos_degrees(x);
        Attempt::sure(MathValues {
            sin,
            cos,
            sin_degrees,
            cos_degrees,
            wrapped: math::wrap_angle(x),
            atan2: math::atan2(y, x),
            cbrt: math::cbrt(x),
            sqrt: math::sqrt(x),
            inverse_cbrt: math::inverse_cbrt(x),
            exp: math::exp(x),
            ln: math::ln(x),
        })
    }
}

/// Declares a kernel that maps `[x, y]` to the values of some calls, followed by those of the
/// functions that have one definition for both precisions.
macro_rules! calls_probe {
    ($(#[$doc:meta])* $kernel:ident as $entry:ident, $real:ty, $module:path, |$x:ident, $y:ident| $($call:expr,)*) => {
        calls_probe! {
            @all $(#[$doc])* $kernel as $entry, $real, $module, |$x, $y| $($call,)*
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
    (@all $(#[$doc:meta])* $kernel:ident as $entry:ident, $real:ty, $module:path, |$x:ident, $y:ident| $($call:expr,)*) => {
        $(#[$doc])*
        pub struct $kernel;
        entry!($kernel: map as $entry in "functions");

        impl $kernel {
            /// The call that gives each value, as text.
            pub const CALLS: &[&str] = &[$(stringify!($call)),*];
        }

        impl Kernel for $kernel {
            type Params = ();
            type Tables = ();
        }

        impl Map for $kernel {
            type Input = [$real; 2];
            type Output = [$real; Self::CALLS.len()];

            #[inline(always)]
            fn apply<const CAREFUL: bool>(_: &Args<Self>, _: usize, [$x, $y]: [$real; 2]) -> Attempt<Self::Output> {
                use functions::*;
                use $module as functions;
                Attempt::sure([$($call),*])
            }
        }
    };
}
calls_probe! {
    /// Maps `[x, y]` to the functions of [`math`] that [`MathProbe`] lacks.
    DoubleProbe as double_probe, f64, math, |x, y|
}
calls_probe! {
    /// Maps `[x, y]` to every function of [`math::f32`].
    SingleProbe as single_probe, f32, math::f32, |x, y|
    sin(x), cos(x), sin_cos(x).0, sin_cos(x).1, atan2(y, x), exp(x), ln(x), sqrt(x), cbrt(x),
}

/// Maps an index to that element of a table, and panics if there is none.
pub struct Lookup;
entry!(Lookup: map as lookup in "probe");

impl Kernel for Lookup {
    type Params = ();
    type Tables = (f64,);
}

impl Map for Lookup {
    type Input = u32;
    type Output = f64;

    #[inline(always)]
    fn apply<const CAREFUL: bool>(args: &Args<Self>, _: usize, index: u32) -> Attempt<f64> {
        Attempt::sure(args.tables.0[index as usize])
    }
}
