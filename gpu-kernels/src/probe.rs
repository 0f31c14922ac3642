//! Kernels that expose the foundation, so that it can be checked on any device.

use crate::kernel::{Args, Attempt, Kernel, entry};
use crate::math;
use crate::shapes::map::Map;
use crate::shared::shared_struct;

shared_struct! {
    /// Every function of [`math`] at one point.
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
