//! Which files go with a `.cfg`.

use super::plain;
use crate::files::container::has_extension;
use crate::{Error, Result};
use std::path::{Path, PathBuf};

/// What follows the common stem in the names of a set's files, in the form that [`plain`] gives.
const PARTS: [&str; 8] = [
    "morphology",
    "vents",
    "emissionrate",
    "emissionsrate",
    "thickness",
    "temperature",
    "solidifiedlavathickness",
    "realevent",
];

/// The files beside a `.cfg` that make one set.
pub struct FileSet {
    /// Every data file in the folder, after its [`plain`] name.
    files: Vec<(String, PathBuf)>,
    /// The [`plain`] start that the set's names share. It is empty for the CUDA port's files.
    pub stem: String,
    pub config: PathBuf,
}

impl FileSet {
    /// Finds the set with the `.cfg`'s own stem or, failing that, the only set in its folder.
    pub fn beside(config: &Path) -> Result<Self> {
        let folder = config.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let name_of = |path: &Path| plain(&path.file_stem().unwrap_or_default().to_string_lossy());
        let is_data = |path: &PathBuf| has_extension(path, &["asc", "stt", "txt", "tif", "tiff"]);
        let entries = folder.read_dir().map_err(|error| Error::in_file(folder, error))?;
        let paths = entries.flatten().map(|entry| entry.path()).filter(is_data);
        let mut files: Vec<_> = paths.map(|path| (name_of(&path), path)).collect();
        files.sort();
        let mut stems: Vec<&str> =
            files.iter().filter_map(|(name, _)| name.strip_suffix("morphology")).collect();
        stems.dedup();
        let own = name_of(config);
        let stem = match stems[..] {
            _ if stems.contains(&&*own) => own,
            _ if own == "parameters" && stems.contains(&"") => String::new(),
            [only] => only.into(),
            _ => {
                let stem = config.file_stem().unwrap_or_default().display();
                let cause = format!(
                    "there is no {stem}_Morphology.asc beside it, nor one other SCIARA file set alone"
                );
                return Err(Error::in_file(config, cause));
            }
        };
        Ok(Self { files, stem, config: config.into() })
    }

    /// The set's file for a part, if it has one. `parts` are the part's alternative names.
    pub fn find(&self, parts: &[&str]) -> Result<Option<&Path>> {
        let is_wanted = |name: &str| {
            parts.iter().any(|part| name.strip_prefix(&self.stem) == Some(&plain(part)))
        };
        let mut found =
            self.files.iter().filter(|(name, _)| is_wanted(name)).map(|(_, path)| path.as_path());
        let first = found.next();
        if let Some((a, b)) = first.map(Path::display).zip(found.next().map(Path::display)) {
            return Err(Error::input(format!("{a} and {b} stand for the same; keep one")));
        }
        Ok(first)
    }

    /// The set's file for a part that every set must have.
    pub fn need(&self, parts: &[&str]) -> Result<&Path> {
        self.find(parts)?.ok_or_else(|| {
            Error::in_file(&self.config, format!("its set has no {} file", parts[0]))
        })
    }

    /// The `.cfg` and the set's files.
    pub fn paths(&self) -> Vec<PathBuf> {
        let is_own =
            |name: &str| name.strip_prefix(&self.stem).is_some_and(|part| PARTS.contains(&part));
        let own = self.files.iter().filter(|(name, _)| is_own(name)).map(|(_, path)| path);
        own.chain([&self.config]).cloned().collect()
    }
}
