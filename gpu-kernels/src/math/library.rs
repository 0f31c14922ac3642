//! The rest of C's math.h, from the `libm` crate: plain Rust, with branches.

/// Declares, in the precision of `$real`, the functions that both precisions take from `libm`.
/// `libm::Libm` finds each one's form for the type.
macro_rules! from_libm {
    ($real:ty) => {
        $crate::math::library::forward! {
            $real:
            /// xʸ.
            pow(x: $real, y: $real) -> $real = pow;
            /// The tangent.
            tan(x: $real) -> $real = tan;
            /// The arcsine, in −π/2..=π/2.
            asin(x: $real) -> $real = asin;
            /// The arccosine, in 0..=π.
            acos(x: $real) -> $real = acos;
            /// The arctangent, in −π/2..=π/2.
            atan(x: $real) -> $real = atan;
            /// The hyperbolic sine.
            sinh(x: $real) -> $real = sinh;
            /// The hyperbolic cosine.
            cosh(x: $real) -> $real = cosh;
            /// The hyperbolic tangent.
            tanh(x: $real) -> $real = tanh;
            /// The inverse hyperbolic sine.
            asinh(x: $real) -> $real = asinh;
            /// The inverse hyperbolic cosine.
            acosh(x: $real) -> $real = acosh;
            /// The inverse hyperbolic tangent.
            atanh(x: $real) -> $real = atanh;
            /// 2ˣ.
            exp2(x: $real) -> $real = exp2;
            /// 10ˣ.
            exp10(x: $real) -> $real = exp10;
            /// eˣ − 1, which stays accurate near 0.
            expm1(x: $real) -> $real = expm1;
            /// The logarithm to base 2.
            log2(x: $real) -> $real = log2;
            /// The logarithm to base 10.
            log10(x: $real) -> $real = log10;
            /// ln(1 + x), which stays accurate near 0.
            log1p(x: $real) -> $real = log1p;
            /// The error function.
            erf(x: $real) -> $real = erf;
            /// 1 − erf(x), which stays accurate for large x.
            erfc(x: $real) -> $real = erfc;
            /// Γ(x): C's `tgamma`.
            gamma(x: $real) -> $real = tgamma;
            /// ln |Γ(x)|.
            lgamma(x: $real) -> $real = lgamma;
            /// The Bessel function J₀.
            j0(x: $real) -> $real = j0;
            /// The Bessel function J₁.
            j1(x: $real) -> $real = j1;
            /// The Bessel function Y₀.
            y0(x: $real) -> $real = y0;
            /// The Bessel function Y₁.
            y1(x: $real) -> $real = y1;
            /// The greatest whole number that is not above x.
            floor(x: $real) -> $real = floor;
            /// The least whole number that is not below x.
            ceil(x: $real) -> $real = ceil;
            /// The whole part, towards zero.
            trunc(x: $real) -> $real = trunc;
            /// The nearest whole number, with halves away from zero.
            round(x: $real) -> $real = round;
            /// The nearest whole number, with halves to the even one: C's `rint`.
            round_ties_even(x: $real) -> $real = rint;
            /// x less y times the whole part of x / y, exactly: Rust's `x % y`.
            fmod(x: $real, y: $real) -> $real = fmod;
            /// x less the nearest multiple of y, exactly: IEEE 754's remainder.
            remainder(x: $real, y: $real) -> $real = remainder;
            /// x − y if that is positive, else 0.
            fdim(x: $real, y: $real) -> $real = fdim;
            /// The next number after x in the direction of y.
            nextafter(x: $real, y: $real) -> $real = nextafter;
            /// A fraction whose size is in 0.5..1, and the power of 2 by which it gives x.
            frexp(x: $real) -> ($real, i32) = frexp;
            /// The fractional and the whole part, each with the sign of x.
            modf(x: $real) -> ($real, $real) = modf;
            /// The binary exponent: `i32::MIN` for 0 and NaN, and `i32::MAX` for ∞.
            ilogb(x: $real) -> i32 = ilogb;
            /// x × 2ⁿ.
            ldexp(x: $real, n: i32) -> $real = ldexp;
        }

        /// xⁿ by repeated squaring, so that the error grows with n. For a large n use [`pow`].
        #[inline]
        pub fn powi(x: $real, n: i32) -> $real {
            let power = num_traits::pow(x, n.unsigned_abs() as usize);
            if n < 0 { 1.0 / power } else { power }
        }

        /// x less its whole part.
        #[inline]
        pub fn fract(x: $real) -> $real {
            x - trunc(x)
        }

        /// The remainder of x / y that is not negative.
        #[inline]
        pub fn rem_euclid(x: $real, y: $real) -> $real {
            let rest = fmod(x, y);
            if rest < 0.0 { rest + y.abs() } else { rest }
        }

        /// The whole quotient that goes with [`rem_euclid`].
        #[inline]
        pub fn div_euclid(x: $real, y: $real) -> $real {
            let whole = trunc(x / y);
            if fmod(x, y) < 0.0 { whole - y.signum() } else { whole }
        }

        /// The logarithm to any base, as `ln(x) / ln(base)`.
        #[inline]
        pub fn log(x: $real, base: $real) -> $real {
            ln(x) / ln(base)
        }
    };
}
pub(super) use from_libm;

/// Declares functions that call `libm`'s for `$real`, each written as `signature = libm_name;`.
macro_rules! forward {
    ($real:ty: $($(#[$doc:meta])* $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $of_libm:ident;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name($($argument: $type),*) -> $result {
            libm::Libm::<$real>::$of_libm($($argument),*)
        }
    )*};
}
pub(super) use forward;
