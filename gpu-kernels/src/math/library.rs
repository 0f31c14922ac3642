//! The rest of C's math.h, from the `libm` crate: plain Rust, with branches.

/// Declares, in the precision of `$real`, the functions that both precisions take from `libm`.
/// `libm::Libm` finds each one's form for the type.
macro_rules! from_libm {
    ($real:ty) => {
        $crate::math::library::forward! {
            $real:
            /// xʸ.
            pow(x, y) = pow;
            /// The tangent.
            tan(x) = tan;
            /// The arcsine, in −π/2..=π/2.
            asin(x) = asin;
            /// The arccosine, in 0..=π.
            acos(x) = acos;
            /// The arctangent, in −π/2..=π/2.
            atan(x) = atan;
            /// The hyperbolic sine.
            sinh(x) = sinh;
            /// The hyperbolic cosine.
            cosh(x) = cosh;
            /// The hyperbolic tangent.
            tanh(x) = tanh;
            /// The inverse hyperbolic sine.
            asinh(x) = asinh;
            /// The inverse hyperbolic cosine.
            acosh(x) = acosh;
            /// The inverse hyperbolic tangent.
            atanh(x) = atanh;
            /// 2ˣ.
            exp2(x) = exp2;
            /// 10ˣ.
            exp10(x) = exp10;
            /// eˣ − 1, which stays accurate near 0.
            expm1(x) = expm1;
            /// The logarithm to base 2.
            log2(x) = log2;
            /// The logarithm to base 10.
            log10(x) = log10;
            /// ln(1 + x), which stays accurate near 0.
            log1p(x) = log1p;
            /// The error function.
            erf(x) = erf;
            /// 1 − erf(x), which stays accurate for large x.
            erfc(x) = erfc;
            /// Γ(x): C's `tgamma`.
            gamma(x) = tgamma;
            /// ln |Γ(x)|.
            lgamma(x) = lgamma;
            /// The Bessel function J₀.
            j0(x) = j0;
            /// The Bessel function J₁.
            j1(x) = j1;
            /// The Bessel function Y₀.
            y0(x) = y0;
            /// The Bessel function Y₁.
            y1(x) = y1;
            /// The greatest whole number that is not above x.
            floor(x) = floor;
            /// The least whole number that is not below x.
            ceil(x) = ceil;
            /// The whole part, towards zero.
            trunc(x) = trunc;
            /// The nearest whole number, with halves away from zero.
            round(x) = round;
            /// The nearest whole number, with halves to the even one: C's `rint`.
            round_ties_even(x) = rint;
            /// x less y times the whole part of x / y, exactly: Rust's `x % y`.
            fmod(x, y) = fmod;
            /// x less the nearest multiple of y, exactly: IEEE 754's remainder.
            remainder(x, y) = remainder;
            /// x − y if that is positive, else 0.
            fdim(x, y) = fdim;
            /// The next number after x in the direction of y.
            nextafter(x, y) = nextafter;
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

        /// A fraction whose size is in 0.5..1, and the power of 2 by which it gives x.
        #[inline]
        pub fn frexp(x: $real) -> ($real, i32) {
            libm::Libm::<$real>::frexp(x)
        }

        /// The fractional and the whole part, each with the sign of x.
        #[inline]
        pub fn modf(x: $real) -> ($real, $real) {
            libm::Libm::<$real>::modf(x)
        }

        /// The binary exponent: `i32::MIN` for 0 and NaN, and `i32::MAX` for ∞.
        #[inline]
        pub fn ilogb(x: $real) -> i32 {
            libm::Libm::<$real>::ilogb(x)
        }

        /// The logarithm to any base, as `ln(x) / ln(base)`.
        #[inline]
        pub fn log(x: $real, base: $real) -> $real {
            ln(x) / ln(base)
        }

        /// x × 2ⁿ.
        #[inline]
        pub fn ldexp(x: $real, n: i32) -> $real {
            libm::Libm::<$real>::ldexp(x, n)
        }
    };
}
pub(super) use from_libm;

/// Declares functions that call `libm`'s, written as `our_name(arguments) = libm_name;`.
macro_rules! forward {
    ($real:ty: $($(#[$doc:meta])* $name:ident($($argument:ident),*) = $of_libm:ident;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name($($argument: $real),*) -> $real {
            libm::Libm::<$real>::$of_libm($($argument),*)
        }
    )*};
}
pub(super) use forward;
