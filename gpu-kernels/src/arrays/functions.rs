//! The elementwise functions, for each type. Single precision works in double and rounds once more.

use super::{Binary, Each, Pairwise, Unary, WithNumber, complex};
use crate::kernel::{Attempt, entries};
use crate::math;
use crate::real::Real;
use num_complex::{Complex, Complex32, Complex64};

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
    /// The size, which is real.
    Abs,
    /// The principal square root.
    Sqrt,
    /// eˣ.
    Exp,
    /// The principal natural logarithm.
    Log,
    /// The sine of a real.
    Sin,
    /// The cosine of a real.
    Cos,
    /// The complex conjugate.
    Conj,
    /// The angle of a complex number, which is real.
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

entries! {
    zip in "real":
    Pairwise<Add, f32> as add_f32, Pairwise<Add, f64> as add_f64,
    Pairwise<Sub, f32> as sub_f32, Pairwise<Sub, f64> as sub_f64,
    Pairwise<Mul, f32> as mul_f32, Pairwise<Mul, f64> as mul_f64,
    Pairwise<Div, f32> as div_f32, Pairwise<Div, f64> as div_f64,
    WithNumber<Add, f32> as add_number_f32, WithNumber<Add, f64> as add_number_f64,
    WithNumber<Sub, f32> as sub_number_f32, WithNumber<Sub, f64> as sub_number_f64,
    WithNumber<Mul, f32> as mul_number_f32, WithNumber<Mul, f64> as mul_number_f64,
    WithNumber<Div, f32> as div_number_f32, WithNumber<Div, f64> as div_number_f64,
    Each<Neg, f32> as neg_f32, Each<Neg, f64> as neg_f64,
    Each<Abs, f32> as abs_f32, Each<Abs, f64> as abs_f64,
    Each<Sqrt, f32> as sqrt_f32, Each<Sqrt, f64> as sqrt_f64,
    Each<Exp, f32> as exp_f32, Each<Exp, f64> as exp_f64,
    Each<Log, f32> as log_f32, Each<Log, f64> as log_f64,
    Each<Sin, f32> as sin_f32, Each<Sin, f64> as sin_f64,
    Each<Cos, f32> as cos_f32, Each<Cos, f64> as cos_f64,
}
entries! {
    zip in "complex":
    Pairwise<Add, Complex32> as add_c64, Pairwise<Add, Complex64> as add_c128,
    Pairwise<Sub, Complex32> as sub_c64, Pairwise<Sub, Complex64> as sub_c128,
    Pairwise<Mul, Complex32> as mul_c64, Pairwise<Mul, Complex64> as mul_c128,
    Pairwise<Div, Complex32> as div_c64, Pairwise<Div, Complex64> as div_c128,
    WithNumber<Add, Complex32> as add_number_c64, WithNumber<Add, Complex64> as add_number_c128,
    WithNumber<Sub, Complex32> as sub_number_c64, WithNumber<Sub, Complex64> as sub_number_c128,
    WithNumber<Mul, Complex32> as mul_number_c64, WithNumber<Mul, Complex64> as mul_number_c128,
    WithNumber<Div, Complex32> as div_number_c64, WithNumber<Div, Complex64> as div_number_c128,
    Each<Neg, Complex32> as neg_c64, Each<Neg, Complex64> as neg_c128,
    Each<Abs, Complex32> as abs_c64, Each<Abs, Complex64> as abs_c128,
    Each<Sqrt, Complex32> as sqrt_c64, Each<Sqrt, Complex64> as sqrt_c128,
    Each<Exp, Complex32> as exp_c64, Each<Exp, Complex64> as exp_c128,
    Each<Log, Complex32> as log_c64, Each<Log, Complex64> as log_c128,
    Each<Conj, Complex32> as conj_c64, Each<Conj, Complex64> as conj_c128,
    Each<Arg, Complex32> as arg_c64, Each<Arg, Complex64> as arg_c128,
}
