//! The records of the steps that are done, and where they are stored.

mod running;

use super::checkpoint::{Checkpoint, Location, Stored};
use super::{Divisible, Draft, Part, Recipient};
use crate::device::require;
use crate::{Device, Error, Result};
use running::Running;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Records are moved to a file once memory holds more words than this: 128 MiB.
const MAX_UNSAVED_WORDS: usize = 1 << 24;

/// The results of a study for some ranges of its steps.
pub struct Journal<'a> {
    study: &'a dyn Divisible,
    /// The records by their first step. No two overlap.
    records: BTreeMap<u64, Record>,
    /// The checkpoints that records were read from or saved to.
    files: Vec<Checkpoint>,
    storage: Storage<'a>,
    /// How many words the records in memory have.
    unsaved_words: usize,
    /// The checkpoint's unfinished chunk, until a sweep takes it.
    draft: Option<Draft>,
}

struct Record {
    /// The step after the record's last.
    end: u64,
    words: Words,
}

enum Words {
    Unsaved(Vec<u64>),
    /// In the journal's `files[file]`.
    Saved {
        file: usize,
        location: Location,
    },
}

/// Where new records go.
enum Storage<'a> {
    /// They stay in memory, and move to a temporary file if they outgrow it.
    Memory,
    /// To a checkpoint that is created at the first save. If that fails, `warn` is told why, and
    /// the records stay in memory.
    Planned { path: PathBuf, warn: &'a dyn Fn(Error) },
    /// To the journal's `files[file]`, which is a named checkpoint or a temporary file.
    File { file: usize, outlasts_run: bool },
}

impl<'a> Journal<'a> {
    /// An empty journal with no checkpoint.
    pub fn new(study: &'a dyn Divisible) -> Self {
        let (records, files, unsaved_words) = Default::default();
        Self { study, records, files, storage: Storage::Memory, unsaved_words, draft: None }
    }

    /// Runs every step of a study, with no checkpoint.
    pub fn of_run(study: &'a dyn Divisible, device: &Device) -> Result<Self> {
        let mut journal = Self::new(study);
        journal.run(device, Part::WHOLE, |_| ())?;
        Ok(journal)
    }

    /// A journal that is kept in a checkpoint file, and starts with what that holds.
    pub fn kept_in(study: &'a dyn Divisible, path: &Path) -> Result<Self> {
        let mut journal = Self::new(study);
        journal.read(Checkpoint::hold(path, &study.identity())?)?;
        journal.draft = journal.files[0].draft()?;
        journal.storage = Storage::File { file: 0, outlasts_run: true };
        Ok(journal)
    }

    /// Like [`kept_in`](Self::kept_in), but creates the file only at the first save, so that a
    /// short run makes none. If the file cannot be used, `warn` is told why and the run goes on
    /// without it.
    pub fn kept_if_long(study: &'a dyn Divisible, path: &Path, warn: &'a dyn Fn(Error)) -> Self {
        if !path.exists() {
            return Self {
                storage: Storage::Planned { path: path.into(), warn },
                ..Self::new(study)
            };
        }
        Self::kept_in(study, path).unwrap_or_else(|error| {
            warn(error);
            Self::new(study)
        })
    }

    /// The [identity](Divisible::identity) of the study that a checkpoint is of, if the file is one.
    pub(crate) fn identity_in(path: &Path) -> Option<[u8; 32]> {
        Checkpoint::identity_in(path)
    }

    /// Adds the results in another checkpoint, which is only read.
    pub fn merge(&mut self, path: &Path) -> Result<()> {
        self.read(Checkpoint::open(path, &self.study.identity())?)
    }

    fn read(&mut self, checkpoint: Checkpoint) -> Result<()> {
        let (file, name) = (self.files.len(), checkpoint.path.display().to_string());
        self.files.push(checkpoint);
        while let Some(Stored { steps, location, words }) = self.files[file].next_record()? {
            require!(self.is_valid(&steps, &words), "{name}: the checkpoint is damaged");
            require!(
                self.lacks(&steps),
                "{name}: its steps overlap those of another checkpoint; give each part once"
            );
            let words = Words::Saved { file, location };
            self.records.insert(steps.start, Record { end: steps.end, words });
        }
        Ok(())
    }

    /// The ranges of a part that are not done.
    pub fn missing(&self, part: Part) -> Vec<Range<u64>> {
        let Range { start: mut from, end } = part.of(self.study.steps());
        let mut gaps = Vec::new();
        for (&start, record) in self.records.range(..end) {
            gaps.extend((from < start).then_some(from..start));
            from = from.max(record.end);
        }
        gaps.extend((from < end).then_some(from..end));
        gaps
    }

    /// How many steps of a part are not done.
    pub fn steps_left(&self, part: Part) -> u64 {
        self.missing(part).iter().map(|gap| gap.end - gap.start).sum()
    }

    /// The checkpoint's path and the percentage of a part that it holds, rounded down. `None` if it
    /// holds none of that part.
    pub(crate) fn resumed(&self, part: Part) -> Option<(&Path, u64)> {
        let (steps, left) = (part.of(self.study.steps()), self.steps_left(part));
        let all = steps.end - steps.start;
        let draft =
            self.draft.iter().find(|draft| self.missing(part).iter().any(|gap| draft.begins(gap)));
        let file = self.files.first().filter(|_| left < all || draft.is_some())?;
        Some((
            &file.path,
            100 - (100 * (left - draft.map_or(0, Draft::equivalent_steps))).div_ceil(all),
        ))
    }

    /// Runs what is missing of a part. `progress` is told the steps done so far in this call.
    pub fn run(&mut self, device: &Device, part: Part, progress: impl FnMut(u64)) -> Result<()> {
        let study = self.study;
        self.fill(part, progress, |gaps, to| {
            gaps.into_iter().try_for_each(|steps| study.sweep(device, steps, to))
        })
    }

    /// Passes the missing ranges of a part to `sweep`, which may have them run anywhere and in any
    /// order, and records the results. `progress` is told the steps done so far in this call.
    pub fn fill(
        &mut self,
        part: Part,
        mut progress: impl FnMut(u64),
        sweep: impl FnOnce(Vec<Range<u64>>, &mut dyn Recipient) -> Result<()>,
    ) -> Result<()> {
        let gaps = self.missing(part);
        let swept = sweep(gaps, &mut Running::new(self, &mut progress));
        // What is done is kept after a failure too.
        swept.and(self.checkpoint().map_or(Ok(()), |_| self.save(true)))
    }

    /// The index in `files` of the checkpoint that new records go to, unless they go to none.
    fn checkpoint(&self) -> Option<usize> {
        let Storage::File { file, outlasts_run } = self.storage else { return None };
        outlasts_run.then_some(file)
    }

    /// Whether no record overlaps these steps.
    fn lacks(&self, steps: &Range<u64>) -> bool {
        let before = self.records.range(..steps.end).next_back();
        before.is_none_or(|(_, record)| record.end <= steps.start)
    }

    fn is_valid(&self, steps: &Range<u64>, words: &[u64]) -> bool {
        steps.start < steps.end
            && steps.end <= self.study.steps()
            && self.study.is_valid(steps, words)
    }

    /// Adds a chunk, by joining it to the unsaved record just before it if the study can.
    fn add(&mut self, steps: Range<u64>, words: Vec<u64>) {
        if let Some((_, record)) = self.records.range_mut(..steps.start).next_back()
            && let Record { end, words: Words::Unsaved(earlier) } = record
            && *end == steps.start
            && self.study.join(earlier, &words)
        {
            *end = steps.end;
            return;
        }
        self.unsaved_words += words.len();
        self.records.insert(steps.start, Record { end: steps.end, words: Words::Unsaved(words) });
    }

    /// Moves the unsaved records to the journal's file, if it has or needs one. With `durably`,
    /// waits until a checkpoint's records are on the disk.
    fn save(&mut self, durably: bool) -> Result<()> {
        if let Storage::Planned { path, warn } = &self.storage {
            // If a concurrent run has written to this path meanwhile, its records are overwritten.
            self.storage = match Checkpoint::hold(path, &self.study.identity()).map_err(warn) {
                Ok(file) => self.store_in(file, true),
                Err(()) => Storage::Memory,
            };
        }
        if matches!(self.storage, Storage::Memory) && self.unsaved_words > MAX_UNSAVED_WORDS {
            self.storage = self.store_in(Checkpoint::temporary(&self.study.identity())?, false);
        }
        let Storage::File { file, outlasts_run } = self.storage else { return Ok(()) };
        for (&start, record) in &mut self.records {
            if let Words::Unsaved(words) = &record.words {
                let location = self.files[file].append(&(start..record.end), words)?;
                record.words = Words::Saved { file, location };
            }
        }
        self.unsaved_words = 0;
        if outlasts_run && durably { self.files[file].sync() } else { Ok(()) }
    }

    fn store_in(&mut self, file: Checkpoint, outlasts_run: bool) -> Storage<'a> {
        self.files.push(file);
        Storage::File { file: self.files.len() - 1, outlasts_run }
    }

    /// Removes the file that the journal is kept in, once its results are safe elsewhere.
    pub fn discard(self) {
        if let Some(index) = self.checkpoint() {
            // A file that stays does no harm.
            let _ = std::fs::remove_file(&self.files[index].path);
        }
    }

    /// Fails unless the journal belongs to `study` and covers all its steps.
    pub(crate) fn check_whole(&self, study: &dyn Divisible) -> Result<()> {
        // The addresses are compared first, since an identity may hash a large map or mask.
        require!(
            std::ptr::addr_eq(study, self.study)
                || study.identity().bytes() == self.study.identity().bytes(),
            "the journal is another study's"
        );
        if let Some(gap) = self.missing(Part::WHOLE).first() {
            let percent = |step: u64| 100.0 * step as f64 / study.steps() as f64;
            return Err(Error::input(format!(
                "a part is missing or unfinished: no checkpoint has the run from {:.1}% to {:.1}%",
                percent(gap.start),
                percent(gap.end)
            )));
        }
        Ok(())
    }

    /// Checks that the journal covers the study's whole run, and visits its records in order of
    /// step.
    pub(crate) fn replay(
        &self,
        study: &dyn Divisible,
        visit: impl FnMut(Range<u64>, &[u64]) -> Result<()>,
    ) -> Result<()> {
        self.check_whole(study).and_then(|()| self.visit(visit))
    }

    /// Visits the records in order of step, whether or not they cover the run.
    pub(crate) fn visit(
        &self,
        mut visit: impl FnMut(Range<u64>, &[u64]) -> Result<()>,
    ) -> Result<()> {
        self.records.iter().try_for_each(|(&start, Record { end, words })| match words {
            Words::Unsaved(words) => visit(start..*end, words),
            Words::Saved { file, location } => {
                visit(start..*end, &self.files[*file].read(*location)?)
            }
        })
    }

    /// The words of the whole run as one chunk, for a study that can [join](Divisible::join) them.
    pub(crate) fn joined(&self, study: &dyn Divisible) -> Result<Vec<u64>> {
        let mut all = Vec::new();
        self.replay(study, |steps, words| {
            if steps.start == 0 {
                all = words.to_vec();
            } else {
                study.join(&mut all, words);
            }
            Ok(())
        })?;
        Ok(all)
    }
}
