//! The types of elements: converting, parsing and printing them.

use bytemuck::Pod;
use samebits_kernels::Complex;
use samebits_kernels::exact::Integer;
use samebits_kernels::shared::Shared;
use std::fmt;
use std::io::Write;

/// A type to compute in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Dtype {
    #[value(alias = "float32", alias = "float")]
    F32,
    #[value(alias = "float64", alias = "double")]
    F64,
    #[value(alias = "int32")]
    I32,
    #[value(alias = "int64")]
    I64,
    #[value(alias = "c64")]
    Complex64,
    #[value(alias = "c128")]
    Complex128,
}

impl Dtype {
    pub(crate) fn float(is_single: bool, is_complex: bool) -> Self {
        [[Self::F64, Self::Complex128], [Self::F32, Self::Complex64]][usize::from(is_single)]
            [usize::from(is_complex)]
    }

    pub(crate) fn is_single(self) -> bool {
        matches!(self, Self::F32 | Self::Complex64)
    }

    pub(crate) fn is_complex(self) -> bool {
        matches!(self, Self::Complex64 | Self::Complex128)
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::I32 | Self::I64)
    }

    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::F32 | Self::I32 => 4,
            Self::F64 | Self::I64 | Self::Complex64 => 8,
            Self::Complex128 => 16,
        }
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// An element of a binary file.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    Whole(i128),
    Real(f64),
    Complex(f64, f64),
}

/// A type of result.
pub trait Printed: Pod + Send + Sync {
    /// What binary files hold it as.
    const DTYPE: Dtype;
    /// Appends it as text that reads back exactly.
    fn print(self, json: bool, into: &mut Vec<u8>);
    /// Appends some as that type, in the machine's byte order. The error is the first that does not fit.
    fn store(values: &[Self], into: &mut Vec<u8>) -> Result<(), usize> {
        into.extend_from_slice(bytemuck::cast_slice(values));
        Ok(())
    }
}

/// A type of operand.
pub trait Scalar: Shared + Printed {
    /// The type of a complex number's parts; otherwise itself.
    type Part: Scalar;
    /// From another type. It is rounded only if `may_round`.
    fn convert(value: Value, may_round: bool) -> Result<Self, String>;
    /// From text.
    fn parse(text: &str) -> Result<Self, String>;
}

fn not_a_number(text: &str) -> String {
    format!("`{}` is not a number", text.chars().take(40).collect::<String>())
}

macro_rules! floats {
    ($($type:ident $dtype:ident $complex:ident),*) => {$(
        impl Printed for $type {
            const DTYPE: Dtype = Dtype::$dtype;

            fn print(self, json: bool, into: &mut Vec<u8>) {
                let _ = match self.is_finite() {
                    true => into.write_all(zmij::Buffer::new().format_finite(self).as_bytes()),
                    false => write!(into, "{1}{0}{1}", self.to_string().to_lowercase(), if json { "\"" } else { "" }),
                };
            }
        }

        impl Scalar for $type {
            type Part = Self;

            fn convert(value: Value, may_round: bool) -> Result<Self, String> {
                match value {
                    Value::Whole(whole) if may_round || whole as $type as i128 == whole => Ok(whole as $type),
                    Value::Whole(whole) => Err(format!("{whole} is not exactly an {}; --dtype rounds it", Self::DTYPE)),
                    Value::Real(real) if (real as $type).is_finite() == real.is_finite() => Ok(real as $type),
                    Value::Real(real) => Err(format!("{real:e} is too large for {}", Self::DTYPE)),
                    Value::Complex(..) => Err("it is complex".into()),
                }
            }

            fn parse(text: &str) -> Result<Self, String> {
                // Documents have another minus sign, and Fortran another letter for the exponent.
                let number = text.parse().or_else(|_| text.replace('−', "-").replace(['D', 'd'], "e").parse());
                let number: Self = number.map_err(|_| not_a_number(text))?;
                let overflows = number.is_infinite() && text.contains(|c: char| c.is_ascii_digit());
                if overflows { Err(format!("{text} is too large for {}", Self::DTYPE)) } else { Ok(number) }
            }
        }

        impl Printed for Complex<$type> {
            const DTYPE: Dtype = Dtype::$complex;

            fn print(self, json: bool, into: &mut Vec<u8>) {
                let plus = self.im.is_sign_positive() || self.im.is_nan();
                into.extend(json.then_some(b'['));
                self.re.print(json, into);
                into.extend(if json { Some(b',') } else { plus.then_some(b'+') });
                self.im.print(json, into);
                into.push(if json { b']' } else { b'j' });
            }
        }

        impl Scalar for Complex<$type> {
            type Part = $type;

            fn convert(value: Value, may_round: bool) -> Result<Self, String> {
                let part = |value| $type::convert(value, may_round);
                match value {
                    Value::Complex(re, im) => Ok(Self::new(part(Value::Real(re))?, part(Value::Real(im))?)),
                    real => Ok(Self::new(part(real)?, 0.0)),
                }
            }

            fn parse(text: &str) -> Result<Self, String> {
                let (re, im) = complex_parts(text);
                let part = |part: &str| $type::parse(part).map_err(|cause| if cause.starts_with('`') { not_a_number(text) } else { cause });
                Ok(Self::new(part(&re)?, part(&im)?))
            }
        }
    )*};
}
floats!(f32 F32 Complex64, f64 F64 Complex128);

/// Whether a number's text has an imaginary part.
pub fn is_complex_text(text: &str) -> bool {
    text.ends_with(['i', 'j', 'I', 'J'])
}

/// The texts of the two parts of `1+2j`, `2i`, `-j` or `1`.
fn complex_parts(text: &str) -> (String, String) {
    if !is_complex_text(text) {
        return (text.into(), "0".into());
    }
    // Older NumPy writes `1+-2j`.
    let text = text[..text.len() - 1].replace('−', "-").replace("+-", "-");
    let starts_part = |&(at, _): &(usize, _)| !text[..at].ends_with(['e', 'E', 'd', 'D']);
    let (re, im) =
        text.split_at(text.rmatch_indices(['+', '-']).find(starts_part).map_or(0, |sign| sign.0));
    let one = if ["", "+", "-"].contains(&im) { "1" } else { "" };
    (if re.is_empty() { "0" } else { re }.into(), format!("{im}{one}"))
}

macro_rules! integers {
    ($($type:ident $dtype:ident),*) => {$(
        impl Printed for $type {
            const DTYPE: Dtype = Dtype::$dtype;

            fn print(self, _: bool, into: &mut Vec<u8>) {
                into.extend_from_slice(itoa::Buffer::new().format(self).as_bytes());
            }
        }

        impl Scalar for $type {
            type Part = Self;

            fn convert(value: Value, _: bool) -> Result<Self, String> {
                match value {
                    Value::Whole(whole) => whole.try_into().map_err(|_| format!("{whole} is too large for {}; --dtype f64 rounds it", Self::DTYPE)),
                    Value::Real(real) if real.fract() == 0.0 && real.abs() < 1e30 => Self::convert(Value::Whole(real as i128), false),
                    Value::Real(real) => Err(format!("{real:?} is not an {}", Self::DTYPE)),
                    Value::Complex(..) => Err("it is complex".into()),
                }
            }

            fn parse(text: &str) -> Result<Self, String> {
                if let Ok(whole) = text.parse().or_else(|_| text.replace('−', "-").parse()) {
                    return Self::convert(Value::Whole(whole), false);
                }
                // Beyond 2⁵³ a float need not be the number that was written.
                match f64::parse(text)? {
                    real if real.abs() < 9e15 => Self::convert(Value::Real(real), false),
                    _ => Err(format!("{text} is not an {}; --dtype f64 reads it", Self::DTYPE)),
                }
            }
        }
    )*};
}
integers!(i32 I32, i64 I64);

impl<const LIMBS: usize> Printed for Integer<LIMBS> {
    const DTYPE: Dtype = Dtype::I64;

    fn print(self, _: bool, into: &mut Vec<u8>) {
        let _ = write!(into, "{self}");
    }

    fn store(values: &[Self], into: &mut Vec<u8>) -> Result<(), usize> {
        for (index, value) in values.iter().enumerate() {
            into.extend(value.to_i64().ok_or(index)?.to_ne_bytes());
        }
        Ok(())
    }
}
