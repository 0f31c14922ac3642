//! TOML files that have a format version.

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
}

impl TomlFile<'_> {
    /// Reads a file of that version. One that names none is of version 1.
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

    /// Reads one value or table further, naming its line in an error.
    pub fn read<'v, T, U>(
        &self,
        value: &'v Spanned<T>,
        read: impl FnOnce(&'v T) -> Result<U>,
    ) -> Result<U> {
        read(value.get_ref()).map_err(|error| self.error_at(value.span().start, error))
    }

    fn error_at(&self, offset: usize, cause: impl Display) -> Error {
        let line = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        Error::at_line(self.path, line as u64, cause)
    }
}

/// A key's value, if it is in range. −0 becomes 0.
pub fn within(key: &str, value: f64, range: std::ops::RangeInclusive<f64>) -> Result<f64> {
    require!(
        range.contains(&value),
        "{key} is {value}, outside {} to {}",
        range.start(),
        range.end()
    );
    Ok(value + 0.0)
}
