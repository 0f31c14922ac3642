//! Output files that appear whole or not at all.
//!
//! Each is written under a temporary name in its final folder, and renamed when it is finished.

use crate::device::require;
use crate::{Error, Result};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::TempPath;

/// The temporary files being written. Dropping one removes it.
static UNFINISHED: Mutex<Vec<TempPath>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<TempPath>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every unfinished file, for a program that is about to exit on a signal.
pub fn remove_unfinished() {
    unfinished().clear();
}

/// Runs `work` with a new file in the temporary folder. The file is removed afterwards, or by
/// [`remove_unfinished`].
pub fn with_scratch_file<T>(work: impl FnOnce(File, &Path) -> T) -> io::Result<T> {
    let mut list = unfinished();
    let (file, temporary) = tempfile::Builder::new().prefix("samebits-").tempfile()?.into_parts();
    let path = temporary.to_path_buf();
    list.push(temporary);
    drop(list);
    let result = work(file, &path);
    unfinished().retain(|other| **other != *path);
    Ok(result)
}

/// Refuses an output that would replace one of the inputs.
pub fn check_not_an_input<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    if let Ok(target) = output.canonicalize() {
        let mut inputs = inputs.into_iter().filter_map(|input| input.canonicalize().ok());
        require!(
            !inputs.any(|input| input == target),
            "{} is an input; give the output another name",
            output.display()
        );
    }
    Ok(())
}

/// Standard output, or a file that takes its name only when [finished](Self::finish).
pub struct Output {
    /// What errors call the output.
    name: String,
    /// `None` for standard output.
    file: Option<File>,
    /// The temporary path and the final one. `None` for what is written in place, such as a pipe.
    rename: Option<(PathBuf, PathBuf)>,
    /// The path as it was given, which may be a symbolic link to the final one.
    path: PathBuf,
    /// Earlier files to remove when this one is finished.
    superseded: Vec<PathBuf>,
}

impl Output {
    /// Standard output.
    pub fn stdout() -> Self {
        Self::unopened("standard output".into(), PathBuf::new())
    }

    fn unopened(name: String, path: PathBuf) -> Self {
        Self { name, file: None, rename: None, path, superseded: Vec::new() }
    }

    /// Starts a file beside `path`. What is at `path` stays until the new file is whole.
    pub fn create(path: &Path) -> Result<Self> {
        let mut output = Self::unopened(path.display().to_string(), path.into());
        let refusal = |error| Error::in_file(path, format!("cannot write there: {error}"));
        output.open(path).map_err(refusal).map(|()| output)
    }

    fn open(&mut self, path: &Path) -> io::Result<()> {
        // A symbolic link is followed, as by a shell's `>`.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let existing = fs::metadata(&target).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            // A pipe or a device is written in place, and a folder fails here.
            self.file = Some(File::options().write(true).open(&target)?);
            return Ok(());
        }
        let mut list = unfinished();
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".samebits-")
            .suffix(".partial")
            .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?
            .into_parts();
        if let Some(metadata) = existing {
            file.set_permissions(metadata.permissions())?;
        }
        (self.file, self.rename) = (Some(file), Some((temporary.to_path_buf(), target)));
        list.push(temporary);
        Ok(())
    }

    /// Marks files for removal when this one is finished, unless they are among those finished with
    /// it.
    pub(crate) fn supersede(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.superseded.extend(paths);
    }

    /// Marks this file's old companions, such as a `.prj`, for removal as [`Self::supersede`] does.
    /// `companions` lists them for a path, and is asked about both a symbolic link and its target.
    pub(crate) fn supersede_beside(&mut self, companions: impl Fn(&Path) -> Vec<PathBuf>) {
        if let Some((_, target)) = &self.rename {
            self.superseded
                .extend([&self.path, target].into_iter().flat_map(|path| companions(path)));
        }
    }

    /// A function that turns an I/O error into one that names this output.
    pub(crate) fn error(&self) -> impl Fn(io::Error) -> Error + use<> {
        let name = self.name.clone();
        move |source| Error::Output { target: name.clone(), source }
    }

    /// Takes the temporary file out of the unfinished `list`, and returns it with its final path.
    fn take_temporary(&mut self, list: &mut Vec<TempPath>) -> Option<(TempPath, PathBuf)> {
        let (temporary, target) = self.rename.take()?;
        let index = list.iter().position(|path| **path == *temporary)?;
        Some((list.swap_remove(index), target))
    }

    /// Flushes the file to the disk, and renames it into place.
    pub fn finish(self) -> Result<()> {
        Self::finish_all(vec![self])
    }

    /// Flushes all the files to the disk, and only then renames them into place. The command line's
    /// handler of Ctrl-C waits for the last rename.
    pub fn finish_all(mut outputs: Vec<Self>) -> Result<()> {
        for output in &mut outputs {
            output.flush().map_err(output.error())?;
            if let (Some(file), Some(_)) = (output.file.take(), &output.rename) {
                // Some file systems report a full disk only now.
                file.sync_all().map_err(output.error())?;
            }
        }
        let mut list = unfinished();
        for output in &mut outputs {
            let error = output.error();
            if output.rename.is_some() {
                let taken = output.take_temporary(&mut list);
                let (temporary, target) =
                    taken.ok_or_else(|| error(io::ErrorKind::Interrupted.into()))?;
                temporary.persist(target).map_err(|failure| error(failure.error))?;
            }
        }
        let superseded = outputs.iter().flat_map(|output| &output.superseded);
        for path in superseded.filter(|path| outputs.iter().all(|new| new.path != **path)) {
            if path.is_file() {
                let target = path.display().to_string();
                fs::remove_file(path).map_err(|source| Error::Output { target, source })?;
            }
        }
        Ok(())
    }

    /// Writes all of `bytes`, and leaves the file to be finished with others.
    pub fn holding(mut self, bytes: &[u8]) -> Result<Self> {
        self.write_all(bytes).map_err(self.error())?;
        Ok(self)
    }

    /// Writes all of `bytes`, and finishes.
    pub fn finish_with(self, bytes: &[u8]) -> Result<()> {
        self.holding(bytes)?.finish()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.as_mut().map_or_else(|| io::stdout().write(bytes), |file| file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.file.is_none() { io::stdout().flush() } else { Ok(()) }
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if self.rename.is_some() {
            self.take_temporary(&mut unfinished());
        }
    }
}
