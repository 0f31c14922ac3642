//! Commands run by another program, such as the Python package, which takes their results in memory.

use super::{Cli, dispatch};
use crate::device::Choice;
use crate::files::Columns;
use crate::parts::{Divisible, Journal, Part};
use crate::raster::Grid;
use crate::{Device, Error, Result};
use clap::Parser;
use std::ffi::OsString;
use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

/// The results of some steps of a [`Divisible`] study.
pub type Record = (Range<u64>, Vec<u64>);

/// The program that a command runs for.
pub struct Caller {
    /// Takes all that the command has to say.
    pub messages: Sender<Message>,
    /// Stands in for [`Choice::open`].
    pub open: Box<dyn Fn(Choice, f64) -> Result<Device> + Send + Sync>,
    /// Its part in a study that can be cut up.
    pub role: Role,
}

/// Who runs the steps of a study.
pub enum Role {
    /// The command itself.
    Alone,
    /// Others, to whom the caller passes an [`Order`].
    Leader,
    /// The command runs only these steps of a leader's study, and gives their records.
    Worker(Range<u64>, Brief),
}

/// What a worker needs beside the leader's words and the files that they name.
#[derive(Clone, Debug)]
pub struct Brief {
    /// That of the leader's study, which the worker's must match.
    pub identity: [u8; 32],
    /// A lava scenario, whose file leads to others; else empty.
    pub cargo: Vec<u8>,
}

/// What a leader wants run. Its command waits until `results` is dropped.
pub struct Order {
    /// The steps, which may be cut anywhere.
    pub steps: Vec<Range<u64>>,
    /// Roughly what they take on one CPU core.
    pub core_seconds: f64,
    /// For each worker.
    pub brief: Brief,
    /// Takes the workers' records, in any order.
    pub results: Sender<Record>,
}

/// What a command tells its caller.
pub enum Message {
    /// What would follow `warning:` on stderr.
    Warning(String),
    /// What `--json` would print.
    Summary(serde_json::Value),
    /// A table. One that grows with the run's steps comes only for `-o -`.
    Table(&'static str, Columns),
    /// A value for each cell of a grid.
    Map(&'static str, Grid, Vec<f64>),
    /// From a leader.
    Order(Order),
    /// From a worker.
    Record(Record),
}

/// Runs a command, given as the words after `samebits`, on the calling thread's rayon pool.
pub fn call(words: Vec<OsString>, caller: Caller) -> Result<()> {
    let parsed = Cli::try_parse_from(["samebits".into()].into_iter().chain(words));
    let Cli { command, mut common } = parsed.map_err(|error| {
        let text = error.render().to_string();
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        Error::input(cause.lines().map(str::trim).collect::<Vec<_>>().join(" "))
    })?;
    common.caller = Some(Arc::new(caller));
    // A caller's traceback prints the message, and with it users' names.
    dispatch(command, &common).map_err(|error| match error {
        Error::Input(cause) => Error::input(crate::files::printable(&super::with_flags(&cause))),
        other => other,
    })
}

impl Caller {
    /// A caller that no longer listens has stopped its devices too.
    pub(super) fn tell(&self, message: Message) {
        let _ = self.messages.send(message);
    }

    /// Has others run what a journal lacks.
    pub(super) fn lead(
        &self,
        journal: &mut Journal,
        (brief, core_seconds): (Brief, f64),
        progress: impl FnMut(u64),
    ) -> Result<()> {
        journal.fill(Part::WHOLE, progress, |steps, to| {
            let (results, records) = channel();
            self.tell(Message::Order(Order { steps, core_seconds, brief, results }));
            records.into_iter().try_for_each(|(steps, words)| to.take(steps, words))
        })
    }

    /// Runs some steps for a leader.
    pub(super) fn work(
        &self,
        study: &dyn Divisible,
        device: &Device,
        steps: &Range<u64>,
        brief: &Brief,
    ) -> Result<()> {
        let is_same = study.identity().bytes() == brief.identity && steps.end <= study.steps();
        crate::device::require!(is_same, "a worker read another study from the same input");
        let mut journal = Journal::new(study);
        journal.fill(Part::WHOLE, |_| (), |_, to| study.sweep(device, steps.clone(), to))?;
        journal.visit(|steps, words| {
            self.tell(Message::Record((steps, words.to_vec())));
            Ok(())
        })
    }
}
