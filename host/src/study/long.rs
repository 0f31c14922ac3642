//! Studies that can be resumed, cut into parts, and spread over a cluster.

use super::cluster::Job;
use super::parts::{Divisible, Journal, Part};
use super::{Context, Order, Record, Report, Study, check_not_both};
use crate::device::{option, require};
use crate::files::FilePath;
use crate::{Device, Error, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::Path;

/// Where a long study keeps its progress. None of these options changes a result.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Checkpoints {
    /// The file that the run saves its progress to, and resumes from.
    pub checkpoint: Option<FilePath>,
    /// The checkpoints of a run's parts. If any are given, their result is reported and nothing is run.
    pub merge: Vec<FilePath>,
    /// With no `checkpoint`, keep one beside the output after five seconds, and remove it at the end.
    #[serde(skip)]
    pub automatic: bool,
}

impl Checkpoints {
    /// The checkpoints that are only read.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.merge.iter().map(|path| &**path)
    }

    /// The named checkpoints that exist, each with the identity of the study that it is of.
    pub(crate) fn stored(&self) -> Vec<(&Path, [u8; 32])> {
        let named = self.inputs().chain(self.checkpoint.as_deref());
        named.filter_map(|path| Some((path, Journal::identity_in(path)?))).collect()
    }
}

/// The options of a study whose steps can be run in any ranges, on any machines, with one result.
pub trait LongStudy: Serialize + DeserializeOwned {
    /// What a whole run gives.
    type Report: Report;
    /// The study's name in those of automatic checkpoints.
    const NAME: &str;

    /// Where the study keeps its progress.
    fn checkpoints(&self) -> &Checkpoints;

    /// Checks the options, reads the input, and passes the study to [`Driver::complete`].
    #[doc(hidden)]
    fn drive(&self, driver: &mut Driver) -> Result<Option<Self::Report>>;

    /// Runs one part into the options' `checkpoint`. A run with `merge` then joins the parts.
    fn run_part(&self, part: Part, context: &dyn Context) -> Result<PartReport> {
        let checkpoint = self.checkpoints().checkpoint.as_ref();
        let checkpoint = checkpoint.map(|path| path.display().to_string());
        let lacking = || Error::input(option("part") + " needs " + option("checkpoint"));
        let report = PartReport { checkpoint: checkpoint.ok_or_else(lacking)? };
        self.drive(&mut Driver { context, goal: Goal::Part(part) }).map(|_| report)
    }

    /// Runs some steps of an [`Order`]'s job, as a cluster's worker.
    fn run_steps(job: &[u8], steps: Range<u64>, context: &dyn Context) -> Result<Vec<Record>> {
        let Job { options, identity, attachment } = Job::<Self>::decode(job)?;
        let mut records = Vec::new();
        let goal = Goal::Steps { steps, identity, attachment: &attachment, records: &mut records };
        options.drive(&mut Driver { context, goal })?;
        Ok(records)
    }
}

impl<S: LongStudy> Study for S {
    type Report = S::Report;

    fn run(&self, context: &dyn Context) -> Result<S::Report> {
        let report = self.drive(&mut Driver { context, goal: Goal::Whole })?;
        Ok(report.expect("a whole run ends in a report or an error"))
    }
}

/// What [`LongStudy::run_part`] did.
#[derive(Clone, Debug, Serialize)]
pub struct PartReport {
    /// The file that holds the part.
    pub checkpoint: String,
}

impl Report for PartReport {}

/// Runs as much of a long study as was asked for, so that the study need not know how much that is.
#[doc(hidden)]
pub struct Driver<'a> {
    pub(crate) context: &'a dyn Context,
    goal: Goal<'a>,
}

enum Goal<'a> {
    /// Every step, and then the results.
    Whole,
    /// A part, into a checkpoint.
    Part(Part),
    /// Some steps for a cluster, whose records go in `records`.
    Steps {
        steps: Range<u64>,
        identity: [u8; 32],
        attachment: &'a [u8],
        records: &'a mut Vec<Record>,
    },
}

impl Driver<'_> {
    /// Whether the run ends in results and output files.
    pub(crate) fn is_whole(&self) -> bool {
        matches!(self.goal, Goal::Whole)
    }

    /// The path of the output option `name`, if it is given and this run is the one to write it.
    pub(crate) fn output<'p>(
        &self,
        name: &'static str,
        path: &'p Option<FilePath>,
    ) -> Result<Option<&'p Path>> {
        check_not_both(path.is_some() && matches!(self.goal, Goal::Part(_)), ["part", name])?;
        Ok(path.as_deref().filter(|_| self.is_whole()))
    }

    /// On a cluster's worker, the study's [attachment](Divisible::attachment).
    pub(crate) fn attachment(&self) -> Option<&[u8]> {
        if let Goal::Steps { attachment, .. } = self.goal { Some(attachment) } else { None }
    }

    /// Runs the steps that are wanted and not yet done. If the run is then whole, `finish` gets its
    /// journal and the device that ran last, and must write the output.
    ///
    /// An automatic checkpoint is kept in the folder of `beside`.
    pub(crate) fn complete<S: LongStudy, T>(
        &mut self,
        options: &S,
        study: &dyn Divisible,
        beside: Option<&Path>,
        finish: impl FnOnce(&Journal, &Device) -> Result<T>,
    ) -> Result<Option<T>> {
        let (context, Checkpoints { checkpoint, merge, automatic }) =
            (self.context, options.checkpoints());
        check_not_both(checkpoint.is_some() && !merge.is_empty(), ["merge", "checkpoint"])?;
        let part = match &mut self.goal {
            Goal::Whole => Part::WHOLE,
            Goal::Part(part) => *part,
            Goal::Steps { steps, identity, records, .. } => {
                let is_same = study.identity().bytes() == *identity && steps.end <= study.steps();
                require!(is_same, "a worker read another study from the same input");
                **records = records_of(study, steps, context)?;
                return Ok(None);
            }
        };
        if !merge.is_empty() {
            let mut journal = Journal::new(study);
            merge.iter().try_for_each(|path| journal.merge(path))?;
            return finish(&journal, &context.cpu()?).map(Some);
        }

        let warn = |error| context.warn(format!("this run cannot be resumed: {error}").into());
        let mut journal = match checkpoint {
            Some(path) => Journal::kept_in(study, path)?,
            None if *automatic => {
                let name = format!("samebits-{}-{}.checkpoint", S::NAME, study.identity().short());
                let folder = beside.and_then(Path::parent).unwrap_or("".as_ref());
                Journal::kept_if_long(study, &folder.join(name), &warn)
            }
            None => Journal::new(study),
        };
        if let Some((path, percent)) = journal.resumed(part) {
            context.note(format!("resuming from {}: {percent}% is done", path.display()).into());
        }
        let device = fill(options, study, &mut journal, part, context)?;
        if !self.is_whole() {
            return Ok(None);
        }
        let results = finish(&journal, &device)?;
        if checkpoint.is_none() {
            journal.discard();
        }
        Ok(Some(results))
    }
}

/// Runs what the journal lacks of a part, here or on the context's cluster. Gives the device that
/// was used here, or else the CPU.
fn fill(
    options: &impl LongStudy,
    study: &dyn Divisible,
    journal: &mut Journal,
    part: Part,
    context: &dyn Context,
) -> Result<Device> {
    let left = journal.steps_left(part);
    let core_seconds = study.core_seconds() * left as f64 / study.steps() as f64;
    match context.cluster() {
        _ if left == 0 => {}
        Some(cluster) => {
            let (identity, attachment) = (study.identity().bytes(), study.attachment().into());
            let job = Job { options, identity, attachment }.encode()?;
            journal.fill(part, context.progress(left), |steps, to| {
                let order = Order { job, steps, core_seconds };
                cluster.run(order, &mut |Record { steps, words }| to.take(steps, words))
            })?;
            require!(journal.steps_left(part) == 0, "the cluster left some steps undone");
        }
        None => {
            return context.on_device(core_seconds, |device| {
                let progress = context.progress(journal.steps_left(part));
                journal.run(device, part, progress).map(|()| device.clone())
            });
        }
    }
    context.cpu()
}

/// Runs some steps for a cluster.
fn records_of(
    study: &dyn Divisible,
    steps: &Range<u64>,
    context: &dyn Context,
) -> Result<Vec<Record>> {
    // However short these steps are, the study is long enough for a GPU.
    context.on_device(f64::INFINITY, |device| {
        let (mut journal, mut records) = (Journal::new(study), Vec::new());
        journal.fill(Part::WHOLE, |_| (), |_, to| study.sweep(device, steps.clone(), to))?;
        journal.visit(|steps, words| {
            records.push(Record { steps, words: words.to_vec() });
            Ok(())
        })?;
        Ok(records)
    })
}
