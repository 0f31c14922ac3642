//! The files that a study's options name.

use super::text::{decoded, read_limited};
use super::{open_text, read_text};
use crate::{Error, Result};
use bytes::Bytes;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

/// A path that, unlike [`PathBuf`], can be serialised even when it is not UTF-8.
///
/// It converts from anything that converts to a `PathBuf`: `"events.csv".into()`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FilePath(PathBuf);

impl<T: Into<PathBuf>> From<T> for FilePath {
    fn from(path: T) -> Self {
        Self(path.into())
    }
}

impl std::ops::Deref for FilePath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

/// The forms in which a [`FilePath`] is serialised.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a path")]
enum PathForm {
    Text(String),
    Bytes(Bytes),
}

impl Serialize for FilePath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.to_str() {
            Some(text) => serializer.serialize_str(text),
            None => serializer.serialize_bytes(self.as_os_str().as_encoded_bytes()),
        }
    }
}

impl<'de> Deserialize<'de> for FilePath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match PathForm::deserialize(deserializer)? {
            PathForm::Text(text) => text.into(),
            #[cfg(unix)]
            PathForm::Bytes(bytes) => {
                <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(&bytes).into()
            }
            #[cfg(not(unix))]
            PathForm::Bytes(_) => return Err(serde::de::Error::custom("the path is not Unicode")),
        })
    }
}

/// A text that a study reads: a file, or a file's content in memory.
///
/// It converts from a path: `"starlink.tle".into()`. Serialising it reads the file, so that the
/// options mean the same on a machine that does not have it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Form")]
pub struct InputFile {
    /// Where the file is or, for content in memory, what errors call it.
    path: FilePath,
    content: Option<Bytes>,
    /// Whether the content was written from a TOML table, so that the user never saw its lines.
    pub(super) is_generated: bool,
}

/// The forms in which an [`InputFile`] is serialised.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a file")]
enum Form {
    Content { name: FilePath, content: Bytes },
    Table { name: FilePath, table: toml::Table },
    Path(FilePath),
}

impl From<Form> for InputFile {
    fn from(form: Form) -> Self {
        match form {
            Form::Content { name, content } => Self::in_memory(name, content),
            Form::Table { name, table } => Self::of_table(name, &table),
            Form::Path(path) => path.0.into(),
        }
    }
}

impl Serialize for InputFile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A path that leads to no file may be the name of something built in.
        let name = self.path.clone();
        match self.content.clone().or_else(|| std::fs::read(&*name).ok().map(Bytes::from)) {
            Some(content) => Form::Content { name, content }.serialize(serializer),
            None => name.serialize(serializer),
        }
    }
}

impl<T: Into<PathBuf>> From<T> for InputFile {
    fn from(path: T) -> Self {
        Self { path: path.into().into(), ..Self::default() }
    }
}

impl InputFile {
    /// A file's content, which errors will call `name`.
    pub fn in_memory(name: impl Into<FilePath>, content: impl Into<Bytes>) -> Self {
        Self { path: name.into(), content: Some(content.into()), is_generated: false }
    }

    /// The TOML file that holds `table`, such as a constellation or a lava scenario.
    pub fn of_table(name: impl Into<FilePath>, table: &toml::Table) -> Self {
        Self { is_generated: true, ..Self::in_memory(name, table.to_string()) }
    }

    /// The file's path, or the name of content in memory.
    pub fn name(&self) -> &Path {
        &self.path
    }

    /// The file's path, unless its content is in memory.
    pub(crate) fn on_disk(&self) -> Option<&Path> {
        self.content.is_none().then_some(&self.path)
    }

    /// Opens the text, as [`open_text`] opens a file.
    pub(crate) fn open(&self) -> Result<Box<dyn Read>> {
        Ok(match &self.content {
            Some(content) => Box::new(decoded(&self.path, Cursor::new(content.clone()))?),
            None => Box::new(open_text(&self.path)?),
        })
    }

    /// Reads the whole text, which may have at most `megabytes`.
    pub(crate) fn read(&self, megabytes: u64) -> Result<String, Error> {
        match self.on_disk() {
            Some(path) => read_text(path, megabytes),
            None => read_limited(&self.path, self.open()?, megabytes),
        }
    }
}
