//! The ranges of a run that are done.

mod running;

use super::checkpoint::{Checkpoint, Place};
use super::{Divisible, Draft, Part, Recipient};
use crate::device::require;
use crate::{Device, Error, Result};
use running::Running;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Results wait in memory until there are this many words of them.
const MOST_WAITING: usize = 1 << 24;

/// The results of a study for some ranges of its steps.
pub struct Journal<'a> {
    study: &'a dyn Divisible,
    /// By first step. No two overlap.
    records: BTreeMap<u64, Record>,
    files: Vec<Checkpoint>,
    home: Home<'a>,
    /// The first steps of the records in memory, and their words.
    waiting: (Vec<u64>, usize),
    /// What the checkpoint held of an unfinished chunk, until a sweep takes it.
    draft: Option<Draft>,
}

struct Record {
    end: u64,
    words: Words,
}

enum Words {
    Waiting(Vec<u64>),
    /// In that one of the files.
    Saved(usize, Place),
}

/// Where new results are saved.
enum Home<'a> {
    /// In a temporary file, if they outgrow memory.
    Nowhere,
    /// In a file that is not made until then, or else nowhere, with a word of why.
    Planned(PathBuf, &'a dyn Fn(Error)),
    /// In that one of the files, which outlasts the run or not.
    File(usize, bool),
}

impl<'a> Journal<'a> {
    /// An empty journal, which is not kept.
    pub fn new(study: &'a dyn Divisible) -> Self {
        let (records, files, waiting) = Default::default();
        Self { study, records, files, home: Home::Nowhere, waiting, draft: None }
    }

    /// The journal of a whole run, made in one go.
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
        journal.home = Home::File(0, true);
        Ok(journal)
    }

    /// The same, but a short run makes no file, and one that cannot have it goes on after `warn`.
    pub fn kept_if_long(study: &'a dyn Divisible, path: &Path, warn: &'a dyn Fn(Error)) -> Self {
        if !path.exists() {
            return Self { home: Home::Planned(path.into(), warn), ..Self::new(study) };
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

    fn read(&mut self, file: Checkpoint) -> Result<()> {
        let (index, name) = (self.files.len(), file.path.display().to_string());
        self.files.push(file);
        while let Some((steps, place, words)) = self.files[index].next_record()? {
            require!(self.is_sound(&steps, &words), "{name}: the checkpoint is damaged");
            require!(
                self.lacks(&steps),
                "{name}: its steps overlap those of another checkpoint; give each part once"
            );
            self.records
                .insert(steps.start, Record { end: steps.end, words: Words::Saved(index, place) });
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

    /// How many steps those ranges have.
    pub fn steps_left(&self, part: Part) -> u64 {
        self.missing(part).iter().map(|gap| gap.end - gap.start).sum()
    }

    /// If the journal's checkpoint holds some of a part: its path, and the whole percent that it holds.
    pub(crate) fn resumed(&self, part: Part) -> Option<(&Path, u64)> {
        let (steps, left) = (part.of(self.study.steps()), self.steps_left(part));
        let all = steps.end - steps.start;
        let draft =
            self.draft.iter().find(|draft| self.missing(part).iter().any(|gap| draft.begins(gap)));
        let file = self.files.first().filter(|_| left < all || draft.is_some())?;
        Some((&file.path, 100 - (100 * (left - draft.map_or(0, Draft::worth))).div_ceil(all)))
    }

    /// Runs what is missing of a part. `progress` is told the steps done so far in this call.
    pub fn run(&mut self, device: &Device, part: Part, progress: impl FnMut(u64)) -> Result<()> {
        let study = self.study;
        self.fill(part, progress, |gaps, to| {
            gaps.into_iter().try_for_each(|steps| study.sweep(device, steps, to))
        })
    }

    /// The same, but `sweep` has the missing ranges run, anywhere and in any order.
    pub fn fill(
        &mut self,
        part: Part,
        mut progress: impl FnMut(u64),
        sweep: impl FnOnce(Vec<Range<u64>>, &mut dyn Recipient) -> Result<()>,
    ) -> Result<()> {
        let gaps = self.missing(part);
        let swept = sweep(gaps, &mut Running::new(self, &mut progress));
        // What is done is kept after a failure too.
        swept.and(if matches!(self.home, Home::File(_, true)) { self.save(true) } else { Ok(()) })
    }

    /// Whether none of some steps is done.
    fn lacks(&self, steps: &Range<u64>) -> bool {
        let before = self.records.range(..steps.end).next_back();
        before.is_none_or(|(_, record)| record.end <= steps.start)
    }

    fn is_sound(&self, steps: &Range<u64>, words: &[u64]) -> bool {
        steps.start < steps.end
            && steps.end <= self.study.steps()
            && self.study.is_sound(steps, words)
    }

    fn add(&mut self, steps: Range<u64>, words: Vec<u64>) {
        if let Some((_, record)) = self.records.range_mut(..steps.start).next_back()
            && let Record { end, words: Words::Waiting(earlier) } = record
            && *end == steps.start
            && self.study.join(earlier, &words)
        {
            *end = steps.end;
            return;
        }
        self.waiting.0.push(steps.start);
        self.waiting.1 += words.len();
        self.records.insert(steps.start, Record { end: steps.end, words: Words::Waiting(words) });
    }

    /// Moves what is waiting out of memory, and if `durably` waits until it is on the disk.
    fn save(&mut self, durably: bool) -> Result<()> {
        if let Home::Planned(path, warn) = &self.home {
            // What a run beside this one has put there meanwhile is written over.
            self.home = match Checkpoint::hold(path, &self.study.identity()).map_err(warn) {
                Ok(file) => self.settle(file, true),
                Err(()) => Home::Nowhere,
            };
        }
        if matches!(self.home, Home::Nowhere) && self.waiting.1 > MOST_WAITING {
            self.home = self.settle(Checkpoint::temporary(&self.study.identity())?, false);
        }
        let Home::File(index, lasts) = self.home else { return Ok(()) };
        for start in std::mem::take(&mut self.waiting).0 {
            if let Some(record) = self.records.get_mut(&start)
                && let Words::Waiting(words) = &record.words
            {
                let place = self.files[index].append(&(start..record.end), words)?;
                record.words = Words::Saved(index, place);
            }
        }
        if lasts && durably { self.files[index].sync() } else { Ok(()) }
    }

    fn settle(&mut self, file: Checkpoint, lasts: bool) -> Home<'a> {
        self.files.push(file);
        Home::File(self.files.len() - 1, lasts)
    }

    /// Removes the file that the journal is kept in, once its results are safe elsewhere.
    pub fn discard(self) {
        if let Home::File(index, true) = self.home {
            // A file that stays does no harm.
            let _ = std::fs::remove_file(&self.files[index].path);
        }
    }

    /// Refuses a journal that is not the whole of that study's run.
    pub(crate) fn check_whole(&self, study: &dyn Divisible) -> Result<()> {
        // An identity hashes all the input, which may be a large map or mask.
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

    /// Visits the records of a study's whole run, in order.
    pub(crate) fn replay(
        &self,
        study: &dyn Divisible,
        visit: impl FnMut(Range<u64>, &[u64]) -> Result<()>,
    ) -> Result<()> {
        self.check_whole(study).and_then(|()| self.visit(visit))
    }

    /// Visits the records that there are, in order.
    pub(crate) fn visit(
        &self,
        mut visit: impl FnMut(Range<u64>, &[u64]) -> Result<()>,
    ) -> Result<()> {
        self.records.iter().try_for_each(|(&start, Record { end, words })| match words {
            Words::Waiting(words) => visit(start..*end, words),
            Words::Saved(file, place) => visit(start..*end, &self.files[*file].read(*place)?),
        })
    }

    /// The words of a whole run, for a study that joins them.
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
