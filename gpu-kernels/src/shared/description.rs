//! Descriptions of types, from which another language can build its own values of them.

use core::fmt::{self, Display, Formatter, Write};

/// How a type lies in memory. It is displayed as JSON.
#[derive(Clone, Copy)]
pub enum Type {
    /// A number or a `bool`, by its name in Rust.
    Scalar(&'static str),
    /// A real part, and then an imaginary part.
    Complex(&'static Type),
    /// A number of values, one after another.
    Array(&'static Type, usize),
    /// Numbers of rows and of columns. Each column lies whole before the next.
    Matrix(&'static Type, [usize; 2]),
    /// A path, and named fields with no padding between them.
    Struct(&'static str, &'static [(&'static str, Type)]),
    /// A path, the size of the integer, and the name and value of each variant.
    Enum(&'static str, usize, &'static [(&'static str, i128)]),
    /// Parts, each at an offset in bytes.
    Tuple(&'static [(usize, Type)]),
    /// A type of which nothing is known, not even which values are valid.
    Unknown,
}

impl Type {
    /// Describes a `V` that consists only of `T`s, as an array of them.
    pub const fn array<T: super::Shared, V>() -> Self {
        Self::Array(&T::TYPE, size_of::<V>() / size_of::<T>())
    }

    /// Describes a `V` that consists only of columns of `rows` `T`s.
    pub const fn matrix<T: super::Shared, V>(rows: usize) -> Self {
        Self::Matrix(&T::TYPE, [rows, size_of::<V>() / size_of::<T>() / rows])
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Self::Scalar(name) => write!(f, r#"["scalar",{}]"#, json_text(name)),
            Self::Complex(part) => write!(f, r#"["complex",{part}]"#),
            Self::Array(part, len) => write!(f, r#"["array",{part},{len}]"#),
            Self::Matrix(part, shape) => write!(f, r#"["matrix",{part},{shape:?}]"#),
            Self::Struct(path, fields) => {
                let fields =
                    json_list(fields, |(name, kind), f| write!(f, "[{},{kind}]", json_text(name)));
                write!(f, r#"["struct",{},{fields}]"#, json_text(path))
            }
            Self::Enum(path, bytes, variants) => {
                let variants = json_list(variants, |(name, value), f| {
                    write!(f, "[{},{value}]", json_text(name))
                });
                write!(f, r#"["enum",{},{bytes},{variants}]"#, json_text(path))
            }
            Self::Tuple(parts) => {
                let parts = json_list(parts, |(offset, kind), f| write!(f, "[{offset},{kind}]"));
                write!(f, r#"["tuple",{parts}]"#)
            }
            Self::Unknown => f.write_str(r#"["unknown"]"#),
        }
    }
}

/// Displays text as a string of JSON.
pub(crate) fn json_text(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for letter in text.chars() {
            match letter {
                '"' | '\\' | ..' ' => write!(f, "\\u{:04x}", u32::from(letter))?,
                _ => f.write_char(letter)?,
            }
        }
        f.write_char('"')
    })
}

/// Displays an array of JSON, whose items `item` writes.
pub(crate) fn json_list<T>(
    items: &[T],
    item: fn(&T, &mut Formatter) -> fmt::Result,
) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char('[')?;
        for (place, each) in items.iter().enumerate() {
            f.write_str(if place > 0 { "," } else { "" })?;
            item(each, f)?;
        }
        f.write_char(']')
    })
}
