//! The files that are already in an output folder: earlier results, which may be replaced, and
//! other files with the same names, which must be left alone.

use super::results::{FLOW_GRIDS, HAZARD_GRIDS, RUNS, SUMMARY};
use super::{Scenario, State, state};
use crate::files::check_not_an_input;
use crate::files::container::read_head;
use crate::raster::{Format, sidecars_of};
use crate::{Error, Result};
use std::path::{Path, PathBuf};

const SNAPSHOT_PREFIX: &str = "step_";

/// The kind of study that a result belongs to.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Flow,
    Hazard,
}

/// A file with the name of a result.
struct Found {
    path: PathBuf,
    /// `None` for the summary, which both studies write.
    kind: Option<Kind>,
    /// Whether samebits wrote it.
    is_own: bool,
}

/// The files in one folder that have the names of results.
pub(super) struct Earlier {
    pub folder: PathBuf,
    found: Vec<Found>,
}

/// The folder of the snapshot at a step.
pub(super) fn snapshot_folder(folder: &Path, step: u32) -> PathBuf {
    folder.join(format!("{SNAPSHOT_PREFIX}{step:09}"))
}

/// Whether the first 64 KiB of a file contain all the words.
fn has_words(path: &Path, words: &[&str]) -> bool {
    read_head(path, 1 << 16)
        .is_ok_and(|head| words.iter().all(|word| String::from_utf8_lossy(&head).contains(word)))
}

impl Earlier {
    /// Looks through a folder. A raster counts as written by samebits if it has that layout and a
    /// summary or state of ours is beside it. `format` is that of the results to come.
    pub fn of(folder: &Path, format: Format) -> Self {
        let mut found = Vec::new();
        let mut look = |name: &str, kind, is_own: &dyn Fn(&Path) -> bool| {
            let path = folder.join(name);
            // An empty file has nothing to lose, and a shell makes one for `> summary.json`.
            let exists = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
            let is_own = exists && is_own(&path);
            found.extend(exists.then_some(Found { path, kind, is_own }));
            is_own
        };
        let clock = "\"clock_s\"";
        let has_results = look(SUMMARY, None, &|path| has_words(path, &["\"cell_m\"", clock]))
            | look(state::NAME, Some(Kind::Flow), &|path| {
                has_words(path, &["\"max_steps\"", clock])
            });
        look(RUNS, Some(Kind::Hazard), &|path| has_words(path, &["run,vent_x_m,vent_y_m,"]));
        for (kind, stems) in [(Kind::Flow, &FLOW_GRIDS[..]), (Kind::Hazard, &HAZARD_GRIDS)] {
            for stem in stems {
                let [owns_asc, _] = [Format::Asc, Format::Tif].map(|format| {
                    let is_own = |path: &Path| has_results && format.has_own_layout(path);
                    look(&format!("{stem}.{}", format.extension()), Some(kind), &is_own)
                });
                // A shapefile of the same stem shares the `.prj`, which only `asc` would replace.
                let is_own = owns_asc && !folder.join(format!("{stem}.shp")).exists();
                if is_own || format == Format::Asc {
                    look(&format!("{stem}.prj"), Some(kind), &|_| is_own);
                }
            }
        }
        Self { folder: folder.into(), found }
    }

    /// Looks through each snapshot's subfolder.
    pub fn snapshots(&self, format: Format) -> Vec<Self> {
        let is_snapshot = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let step = name.strip_prefix(SNAPSHOT_PREFIX).and_then(|step| step.parse().ok());
            step.is_some_and(|step| snapshot_folder(&self.folder, step) == *path)
        };
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        // A link leads to someone's folder elsewhere.
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let paths = folders.map(|entry| entry.path()).filter(is_snapshot);
        paths.map(|path| Self::of(&path, format)).collect()
    }

    /// Whether the folder holds an earlier step of the run that a resumed scenario continues.
    pub fn is_history_of(&self, scenario: &Scenario) -> bool {
        scenario.origin.resumed_at.is_some_and(|step| {
            State::read(&self.folder).is_ok_and(|state| {
                state.flow().step() <= step && state.check_revision(scenario).is_ok()
            })
        })
    }

    /// The files that samebits wrote, and what GDAL may have added to them.
    pub fn own_files(&self) -> impl Iterator<Item = PathBuf> {
        let own = self.found.iter().filter(|file| file.is_own);
        own.flat_map(|file| sidecars_of(&file.path).chain([file.path.clone()]))
    }

    /// Refuses to replace an input of the scenario.
    pub fn check_no_input(&self, scenario: &Scenario) -> Result<()> {
        self.own_files().try_for_each(|path| check_not_an_input(&path, scenario.inputs()))
    }

    /// Refuses a folder that holds results of the other kind of study.
    pub fn check_kind(&self, kind: Kind) -> Result<()> {
        let other = if kind == Kind::Flow { "lava hazard" } else { "lava run" };
        let cause = format!("it is a result of `{other}`; remove those, or give another folder");
        self.refuse(&cause, |file| file.is_own && file.kind.is_some_and(|own| own != kind))
    }

    /// Refuses someone else's file that a result would replace, or that could be taken for one.
    pub fn check_no_namesake(&self, kind: Kind) -> Result<()> {
        let cause = "it has the name of a result, but is not one that samebits wrote; move it, or \
                     give another folder";
        self.refuse(cause, |file| !file.is_own && file.kind.is_none_or(|own| own == kind))
    }

    fn refuse(&self, cause: &str, is_in_the_way: impl Fn(&Found) -> bool) -> Result<()> {
        let file = self.found.iter().find(|file| is_in_the_way(file));
        file.map_or(Ok(()), |file| Err(Error::in_file(&file.path, cause)))
    }
}
