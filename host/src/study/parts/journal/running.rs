//! A journal while a sweep fills it: the progress, and when to save.

use super::{Home, Journal, MOST_WAITING};
use crate::Result;
use crate::device::require;
use crate::parts::{Draft, Recipient};
use std::ops::Range;
use std::time::{Duration, Instant};

/// The least time between saves. It grows to a fiftieth of the run so far, to keep the file small.
const INTERVAL: Duration = Duration::from_secs(5);

pub struct Running<'r, 'a> {
    journal: &'r mut Journal<'a>,
    progress: &'r mut dyn FnMut(u64),
    done: u64,
    began: Instant,
    saved: Instant,
}

impl<'r, 'a> Running<'r, 'a> {
    pub fn new(journal: &'r mut Journal<'a>, progress: &'r mut dyn FnMut(u64)) -> Self {
        let began = Instant::now();
        Self { journal, progress, done: 0, began, saved: began }
    }
}

impl Recipient for Running<'_, '_> {
    fn take(&mut self, steps: Range<u64>, words: Vec<u64>) -> Result<()> {
        let is_new = self.journal.is_sound(&steps, &words) && self.journal.lacks(&steps);
        require!(is_new, "the results of steps {steps:?} are damaged, or came twice");
        self.done += steps.end - steps.start;
        self.journal.add(steps, words);
        let is_due = self.is_due();
        if is_due || self.journal.waiting.1 > MOST_WAITING {
            self.journal.save(is_due)?;
        }
        if is_due {
            self.saved = Instant::now();
        }
        self.partly(0);
        Ok(())
    }

    fn partly(&mut self, steps: u64) {
        (self.progress)(self.done + steps);
    }

    fn is_due(&self) -> bool {
        self.saved.elapsed() > INTERVAL.max(self.began.elapsed() / 50)
    }

    fn keep(&mut self, draft: &Draft) -> Result<()> {
        self.partly(draft.worth());
        // A draft that has all its units is about to be taken as a record.
        if self.is_due() && draft.done < draft.units {
            self.journal.save(false)?;
            if let Home::File(index, true) = self.journal.home {
                self.journal.files[index].write_draft(draft)?;
                self.journal.files[index].sync()?;
            }
            self.saved = Instant::now();
        }
        Ok(())
    }

    fn take_draft(&mut self, left: &Range<u64>) -> Option<Draft> {
        self.journal.draft.take_if(|draft| draft.begins(left))
    }
}
