//! The types of elements: converting, parsing and printing them.

use crate::device::{Message, option, option_with};
use crate::files::excerpt;
use bytemuck::Pod;
use samebits_kernels::Complex;
use samebits_kernels::exact::Integer;
use samebits_kernels::shared::Shared;
use serde::Serialize;
use std::fmt;
use std::io::Write;
use strum::{EnumMessage, EnumString, VariantArray};

/// The type of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, EnumString, VariantArray, Serialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Dtype {
    /// Single precision
    #[strum(serialize = "f32", serialize = "float32", serialize = "float")]
    F32,
    /// Double precision
    #[strum(serialize = "f64", serialize = "float64", serialize = "double")]
    F64,
    /// 32-bit integers
    #[strum(serialize = "i32", serialize = "int32")]
    I32,
    /// 64-bit integers
    #[strum(serialize = "i64", serialize = "int64")]
    I64,
    /// Pairs of f32
    #[strum(serialize = "complex64", serialize = "c64")]
    Complex64,
    /// Pairs of f64
    #[strum(serialize = "complex128", serialize = "c128")]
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

/// An element of a binary file, widened so that it holds any stored type exactly.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    Whole(i128),
    Real(f64),
    Complex(f64, f64),
}

/// A type that results can be written as.
pub trait Printed: Pod + Send + Sync {
    /// The type that a binary file stores it as.
    const DTYPE: Dtype;
    /// Appends the value as text that reads back exactly.
    fn print(self, json: bool, into: &mut Vec<u8>);
    /// Appends values as [`DTYPE`](Self::DTYPE), in the machine's byte order. The error is the
    /// index of the first that does not fit.
    fn store(values: &[Self], into: &mut Vec<u8>) -> Result<(), usize> {
        into.extend_from_slice(bytemuck::cast_slice(values));
        Ok(())
    }
}

/// A type that operands can be read as.
pub trait Scalar: Shared + Printed {
    /// The type of a complex number's parts. For a real type it is the type itself.
    type Part: Scalar;
    /// Converts a stored element. An integer that a float cannot hold exactly is refused, unless
    /// `may_round`.
    fn convert(value: Value, may_round: bool) -> Result<Self, Message>;
    /// Reads a number from text.
    fn parse(text: &str) -> Result<Self, Message>;
}

fn not_a_number(text: &str) -> Message {
    format!("`{}` is not a number", excerpt(text)).into()
}

/// Whether parsing failed because the text is no number, and not because the number is too large.
pub(super) fn is_not_a_number(cause: &Message) -> bool {
    cause.ends_with("is not a number")
}

/// Respells a real number so that Rust can parse it. Documents use the Unicode minus sign. Fortran
/// and Julia have other letters for the exponent, and Fortran has none before an exponent of three
/// digits: `0.25-119`.
fn usual_spelling(text: &str) -> String {
    let mut text = text.replace('−', "-");
    if text.ends_with(|c: char| c.is_ascii_digit()) {
        text = text.replace(['D', 'd', 'f'], "e");
    }
    if let [.., b'0'..=b'9', b'+' | b'-', _, _, _] = text.as_bytes()
        && text.contains('.')
    {
        text.insert(text.len() - 4, 'e');
    }
    text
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

            fn convert(value: Value, may_round: bool) -> Result<Self, Message> {
                match value {
                    Value::Whole(whole) if may_round || whole as $type as i128 == whole => Ok(whole as $type),
                    Value::Whole(whole) => Err(format!("{whole} is not exactly an {}; ", Self::DTYPE).as_str() + option("dtype") + " rounds it"),
                    Value::Real(real) if (real as $type).is_finite() == real.is_finite() => Ok(real as $type),
                    Value::Real(real) => Err(format!("{real:e} is too large for {}", Self::DTYPE).into()),
                    Value::Complex(..) => Err("it is complex".into()),
                }
            }

            fn parse(text: &str) -> Result<Self, Message> {
                let number = text.parse().or_else(|_| usual_spelling(text).parse());
                let number: Self = number.map_err(|_| not_a_number(text))?;
                let overflows = number.is_infinite() && text.contains(|c: char| c.is_ascii_digit());
                if overflows { Err(format!("{text} is too large for {}", Self::DTYPE).into()) } else { Ok(number) }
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

            fn convert(value: Value, may_round: bool) -> Result<Self, Message> {
                let part = |value| $type::convert(value, may_round);
                match value {
                    Value::Complex(re, im) => Ok(Self::new(part(Value::Real(re))?, part(Value::Real(im))?)),
                    real => Ok(Self::new(part(real)?, 0.0)),
                }
            }

            fn parse(text: &str) -> Result<Self, Message> {
                let Some([re, sign, size]) = complex_parts(text) else { return $type::parse(text).map(Self::from) };
                let part = |part: &str, left_out| match part {
                    "" => Ok(left_out),
                    _ => $type::parse(part).map_err(|cause| if is_not_a_number(&cause) { not_a_number(text) } else { cause }),
                };
                let size = part(size, 1.0)?;
                Ok(Self::new(part(re, 0.0)?, if ["", "+"].contains(&sign) { size } else { -size }))
            }
        }
    )*};
}
floats!(f32 F32 Complex64, f64 F64 Complex128);

/// A complex number's text without its imaginary unit, and without the parentheses that Python adds.
fn without_unit(text: &str) -> Option<&str> {
    let text = text.strip_suffix(')').and_then(|text| text.strip_prefix('(')).unwrap_or(text);
    text.strip_suffix(['i', 'j', 'I', 'J']).or_else(|| text.strip_suffix("im"))
}

/// Whether a number's text has an imaginary part.
pub fn is_complex_text(text: &str) -> bool {
    without_unit(text).is_some()
}

/// Splits `1+2j`, `1 - 2im`, `2i` or `-j` into the real part, the sign, and the magnitude of the
/// imaginary part. A piece that is left out is empty.
pub fn complex_parts(text: &str) -> Option<[&str; 3]> {
    let text = without_unit(text)?;
    let is_exponent =
        |before: &str| before.ends_with(['e', 'E', 'd', 'D', 'f']) && !before.ends_with("nf");
    let mut signs = text.rmatch_indices(['+', '-', '−']);
    let (at, sign) = signs.find(|&(at, _)| !is_exponent(&text[..at])).unwrap_or((0, ""));
    // Older NumPy writes `1+-2j`.
    let real = text[..at].strip_suffix('+').filter(|_| sign == "-").unwrap_or(&text[..at]);
    Some([real.trim_end(), sign, text[at + sign.len()..].trim_start()])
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

            fn convert(value: Value, _: bool) -> Result<Self, Message> {
                match value {
                    Value::Whole(whole) => whole.try_into().map_err(|_| format!("{whole} is too large for {}; ", Self::DTYPE).as_str() + option_with("dtype", "f64") + " rounds it"),
                    Value::Real(real) if real.fract() == 0.0 && real.abs() < 1e30 => Self::convert(Value::Whole(real as i128), false),
                    Value::Real(real) => Err(format!("{real:?} is not an {}", Self::DTYPE).into()),
                    Value::Complex(..) => Err("it is complex".into()),
                }
            }

            fn parse(text: &str) -> Result<Self, Message> {
                if let Ok(whole) = text.parse().or_else(|_| text.replace('−', "-").parse()) {
                    return Self::convert(Value::Whole(whole), false);
                }
                // Beyond 2⁵³ a float need not be the number that was written.
                match f64::parse(text)? {
                    real if real.abs() < 9e15 => Self::convert(Value::Real(real), false),
                    _ => Err(format!("{text} is not an {}; ", Self::DTYPE).as_str() + option_with("dtype", "f64") + " reads it"),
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
