//! The elementwise functions. Those of single precision, other than real arithmetic, compute in double
//! precision and round the result.

use super::{Binary, Unary, complex};
use crate::kernel::Attempt;
use crate::math;
use crate::real::Real;
use num_complex::Complex;

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident,)*) => {$($(#[$doc])* pub struct $name;)*};
}
functions! {
    /// a + b.
    Add,
    /// a − b.
    Sub,
    /// a × b.
    Mul,
    /// a / b.
    Div,
    /// −x.
    Neg,
    /// The magnitude, which is real.
    Abs,
    /// The principal square root.
    Sqrt,
    /// eˣ.
    Exp,
    /// The principal natural logarithm.
    Log,
    /// The sine of a real number of radians.
    Sin,
    /// The cosine of a real number of radians.
    Cos,
    /// The complex conjugate.
    Conj,
    /// The argument of a complex number, in radians, which is real.
    Arg,
}

macro_rules! binary {
    ($($function:ident for $type:ty: |$a:ident, $b:ident| $value:expr;)*) => {$(
        impl<T: Real> Binary<$type> for $function {
            #[inline(always)]
            fn of<const CAREFUL: bool>($a: $type, $b: $type) -> Attempt<$type> {
                $value
            }
        }
    )*};
}
binary! {
    Add for T: |a, b| Attempt::sure(a + b);
    Sub for T: |a, b| Attempt::sure(a - b);
    Mul for T: |a, b| Attempt::sure(a * b);
    Div for T: |a, b| Attempt::sure(a / b);
    Add for Complex<T>: |a, b| Attempt::sure(Complex::new(a.re + b.re, a.im + b.im));
    Sub for Complex<T>: |a, b| Attempt::sure(Complex::new(a.re - b.re, a.im - b.im));
    Mul for Complex<T>: |a, b| complex::mul::<CAREFUL, T>(widen(a), widen(b));
    Div for Complex<T>: |a, b| complex::div::<CAREFUL>(widen(a), widen(b)).map(nearest);
}

macro_rules! unary {
    ($($function:ident for $type:ty => $output:ty: |$x:ident| $value:expr;)*) => {$(
        impl<T: Real> Unary<$type> for $function {
            type Output = $output;

            #[inline(always)]
            fn of<const CAREFUL: bool>($x: $type) -> Attempt<$output> {
                $value
            }
        }
    )*};
}
unary! {
    Neg for T => T: |x| Attempt::sure(-x);
    Abs for T => T: |x| Attempt::sure(T::nearest(x.widen().abs()));
    Sqrt for T => T: |x| Attempt::sure(T::nearest(math::sqrt(x.widen())));
    Exp for T => T: |x| Attempt::sure(T::nearest(math::exp(x.widen())));
    Log for T => T: |x| Attempt::sure(T::nearest(math::ln(x.widen())));
    Sin for T => T: |x| math::sin_cos_of_any::<CAREFUL>(x.widen()).map(|(sin, _)| T::nearest(sin));
    Cos for T => T: |x| math::sin_cos_of_any::<CAREFUL>(x.widen()).map(|(_, cos)| T::nearest(cos));
    Neg for Complex<T> => Complex<T>: |z| Attempt::sure(Complex::new(-z.re, -z.im));
    Conj for Complex<T> => Complex<T>: |z| Attempt::sure(Complex::new(z.re, -z.im));
    Abs for Complex<T> => T: |z| Attempt::sure(T::nearest(math::hypot(z.re.widen(), z.im.widen())));
    Arg for Complex<T> => T: |z| Attempt::sure(T::nearest(math::atan2(z.im.widen(), z.re.widen())));
    Sqrt for Complex<T> => Complex<T>: |z| Attempt::sure(nearest(complex::sqrt(widen(z))));
    Exp for Complex<T> => Complex<T>: |z| complex::exp::<CAREFUL>(widen(z)).map(nearest);
    Log for Complex<T> => Complex<T>: |z| complex::log::<CAREFUL>(widen(z)).map(nearest);
}

#[inline(always)]
fn widen<T: Real>(z: Complex<T>) -> [f64; 2] {
    [z.re.widen(), z.im.widen()]
}

#[inline(always)]
fn nearest<T: Real>([re, im]: [f64; 2]) -> Complex<T> {
    Complex::new(T::nearest(re), T::nearest(im))
}
