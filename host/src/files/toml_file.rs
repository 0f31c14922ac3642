//! Reading TOML files that have a `version` key, with errors that say where the fault is.

use super::InputFile;
use crate::device::require;
use crate::{Error, Result};
use serde::de::DeserializeOwned;
use std::fmt::Display;
use std::path::Path;
use toml::Spanned;

/// A file's text, for reading it and for errors that name a line.
#[derive(Clone, Copy)]
pub struct TomlFile<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    /// Whether the text was written from a table in memory, so that line numbers would tell nothing.
    is_generated: bool,
}

impl TomlFile<'_> {
    /// Reads a file of at most 32 MB, and passes its text to `read`.
    pub fn open<T>(file: &InputFile, read: impl FnOnce(TomlFile) -> Result<T>) -> Result<T> {
        read(TomlFile { path: file.name(), text: &file.read(32)?, is_generated: file.is_generated })
    }

    /// Deserialises the file, which must be of format `version`. One with no such key is of version
    /// 1.
    pub fn parse<T: DeserializeOwned>(&self, version: u32) -> Result<T> {
        #[derive(serde::Deserialize)]
        struct Versioned {
            version: Option<u32>,
        }
        let malformed = |error: toml::de::Error| {
            self.error_at(error.span().unwrap_or_default().start, error.message())
        };
        // The version first: a later one may have keys that this one does not know.
        let found = toml::from_str::<Versioned>(self.text).map_err(malformed)?.version.unwrap_or(1);
        require!(
            found == version,
            "{}: this samebits reads version {version}, not {found}",
            self.path.display()
        );
        toml::from_str(self.text).map_err(malformed)
    }

    /// Converts one value or table with `read`, and adds its place in the file to any error.
    pub fn read<'v, T, U>(
        &self,
        value: &'v Spanned<T>,
        read: impl FnOnce(&'v T) -> Result<U>,
    ) -> Result<U> {
        read(value.get_ref()).map_err(|error| self.error_at(value.span().start, error))
    }

    /// An error at a byte of the text. It names the line or, in generated text, the key or table.
    fn error_at(&self, offset: usize, cause: impl Display) -> Error {
        let line = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        if !self.is_generated {
            return Error::at_line(self.path, line as u64, cause);
        }
        // The line is a key and its value, or the heading of one of several tables.
        let text = self.text.lines().nth(line - 1).unwrap_or_default();
        let place = match text.strip_prefix("[[").and_then(|text| text.strip_suffix("]]")) {
            Some(key) => {
                let index = self.text.lines().take(line - 1).filter(|other| *other == text).count();
                format!("{key}[{index}]")
            }
            None => super::excerpt(text),
        };
        Error::in_file(self.path, format!("at `{place}`: {cause}"))
    }
}

/// Checks that the value of `key` is in range, and returns it with −0 turned into 0.
pub fn within(key: &str, value: f64, range: std::ops::RangeInclusive<f64>) -> Result<f64> {
    let (least, most) = (range.start(), range.end());
    require!(range.contains(&value), "{key} is {value}, outside {least} to {most}");
    Ok(value + 0.0)
}
