//! The [`Recipient`] that fills a journal: it checks each record, reports progress and decides when
//! to save.

use super::{Journal, MAX_UNSAVED_WORDS};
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
    steps_done: u64,
    began: Instant,
    last_save: Instant,
}

impl<'r, 'a> Running<'r, 'a> {
    pub fn new(journal: &'r mut Journal<'a>, progress: &'r mut dyn FnMut(u64)) -> Self {
        let began = Instant::now();
        Self { journal, progress, steps_done: 0, began, last_save: began }
    }
}

impl Recipient for Running<'_, '_> {
    fn take(&mut self, steps: Range<u64>, words: Vec<u64>) -> Result<()> {
        let is_new = self.journal.is_valid(&steps, &words) && self.journal.lacks(&steps);
        require!(is_new, "the results of steps {steps:?} are damaged, or came twice");
        self.steps_done += steps.end - steps.start;
        self.journal.add(steps, words);
        let is_due = self.is_due();
        if is_due || self.journal.unsaved_words > MAX_UNSAVED_WORDS {
            self.journal.save(is_due)?;
        }
        if is_due {
            self.last_save = Instant::now();
        }
        self.report_progress(0);
        Ok(())
    }

    fn report_progress(&mut self, steps: u64) {
        (self.progress)(self.steps_done + steps);
    }

    fn is_due(&self) -> bool {
        self.last_save.elapsed() > INTERVAL.max(self.began.elapsed() / 50)
    }

    fn save_draft(&mut self, draft: &Draft) -> Result<()> {
        self.report_progress(draft.equivalent_steps());
        // A draft that has all its units is about to be taken as a record.
        if self.is_due() && draft.done < draft.units {
            self.journal.save(false)?;
            if let Some(index) = self.journal.checkpoint() {
                self.journal.files[index].write_draft(draft)?;
                self.journal.files[index].sync()?;
            }
            self.last_save = Instant::now();
        }
        Ok(())
    }

    fn take_draft(&mut self, left: &Range<u64>) -> Option<Draft> {
        self.journal.draft.take_if(|draft| draft.begins(left))
    }
}
