//! A folder of files that appears whole or not at all.

use crate::device::require;
use crate::files::Output;
use crate::{Error, Result};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// A folder that does not exist yet, or is empty.
pub struct Vacant {
    /// Its absolute path, with symbolic links followed.
    pub path: PathBuf,
    exists: bool,
}

impl Vacant {
    /// Refuses a path at which there is anything but an empty folder.
    pub fn at(given: &Path) -> Result<Self> {
        let refusal = |error| cannot_write(given, error);
        if given.symlink_metadata().is_err() {
            return Ok(Self { path: std::path::absolute(given).map_err(refusal)?, exists: false });
        }
        let is_empty = given.is_dir() && given.read_dir().map_err(refusal)?.next().is_none();
        require!(is_empty, "{} exists, and is not an empty folder", given.display());
        Ok(Self { path: given.canonicalize().map_err(refusal)?, exists: true })
    }

    /// Writes files, each given by its relative path and its text, in a temporary folder, and then
    /// moves them into place.
    pub fn fill(&self, files: &[(&str, String)]) -> Result<()> {
        let Self { path, exists } = self;
        let parent = path.parent().filter(|_| !exists).unwrap_or(path);
        let staged = tempfile::Builder::new()
            .prefix(".samebits-")
            .suffix(".partial")
            .tempdir_in(parent)
            .map_err(|error| cannot_write(path, error.kind().into()))?;
        let failure = |source| Error::Output { target: path.display().to_string(), source };
        for (name, text) in files {
            let file = staged.path().join(name);
            fs::create_dir_all(file.with_file_name("")).map_err(failure)?;
            Output::create(&file)?.finish_with(text.as_bytes())?;
        }
        // An existing folder is kept, since a shell may be in it.
        let moved =
            if *exists { move_entries(staged.path(), path) } else { fs::rename(&staged, path) };
        moved.map_err(failure)
    }
}

fn cannot_write(path: &Path, error: io::Error) -> Error {
    Error::in_file(path, format!("cannot write there: {error}"))
}

/// Moves everything in one folder to another. If a move fails, the earlier ones are undone.
fn move_entries(from: &Path, to: &Path) -> io::Result<()> {
    let names = from.read_dir()?.map(|entry| Ok(entry?.file_name()));
    let names = names.collect::<io::Result<Vec<_>>>()?;
    for (index, name) in names.iter().enumerate() {
        fs::rename(from.join(name), to.join(name)).inspect_err(|_| {
            names[..index].iter().for_each(|name| _ = fs::rename(to.join(name), from.join(name)));
        })?;
    }
    Ok(())
}
