//! The options by which a long run is resumed, cut up and merged.

use super::console::to_stderr;
use super::{Brief, Common, Console, Role};
use crate::parts::{Divisible, Journal, Part};
use crate::{Error, Result};
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "Long runs")]
pub struct PartOptions {
    /// Keep the run's progress in this file, and resume from it [default: a file beside the
    /// output, which goes when the run ends]
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// Run only the Kth of N parts, into the checkpoint
    #[arg(long, value_name = "K/N", requires = "checkpoint", conflicts_with = "results")]
    pub part: Option<Part>,
    /// Run nothing, and give the result of the parts in these checkpoints
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "checkpoint")]
    pub merge: Vec<PathBuf>,
}

fn warn_unkept(error: Error) {
    to_stderr(&format!("warning: this run cannot be resumed: {error}"));
}

impl PartOptions {
    /// The checkpoints that were named and exist, each with the identity of its study.
    pub fn stored(&self) -> Vec<(&PathBuf, [u8; 32])> {
        let named = self.merge.iter().chain(&self.checkpoint);
        named.filter_map(|path| Some((path, Journal::identity_in(path)?))).collect()
    }

    /// Runs or merges the study of the command `name`, then has `finish` write its results.
    pub fn run(
        &self,
        context: (&Common, &Console),
        study: (&str, &dyn Divisible),
        output: Option<&Path>,
        finish: impl FnOnce(&Journal) -> Result<()>,
    ) -> Result<()> {
        self.run_with_cargo(context, study, output, &Vec::new, finish)
    }

    /// The same, where a leader's workers need more than its words and files.
    pub fn run_with_cargo(
        &self,
        (common, console): (&Common, &Console),
        (name, study): (&str, &dyn Divisible),
        output: Option<&Path>,
        cargo: &dyn Fn() -> Vec<u8>,
        finish: impl FnOnce(&Journal) -> Result<()>,
    ) -> Result<()> {
        let caller = common.caller.as_deref();
        if let Some(caller) = caller
            && let Role::Worker(steps, brief) = &caller.role
        {
            // However short this part, the study is long enough for a GPU.
            let work = |device: &_| caller.work(study, device, steps, brief);
            return common.on_device(console, f64::INFINITY, work);
        }
        if !self.merge.is_empty() {
            let mut journal = Journal::new(study);
            self.merge.iter().try_for_each(|path| journal.merge(path))?;
            return finish(&journal);
        }
        let path = &self.checkpoint.clone().unwrap_or_else(|| {
            let usual = format!("samebits-{name}-{}.checkpoint", study.identity().short());
            output.and_then(Path::parent).unwrap_or("".as_ref()).join(usual)
        });
        let mut journal = match self.checkpoint {
            Some(_) => Journal::kept_in(study, path)?,
            None if caller.is_some() => Journal::new(study),
            None => Journal::kept_if_long(study, path, &warn_unkept),
        };

        let part = self.part.unwrap_or(Part::WHOLE);
        let steps = part.of(study.steps());
        let (left, drafted) = (journal.steps_left(part), journal.steps_drafted(part));
        if left < steps.end - steps.start || drafted.is_some() {
            let done =
                100 - (100 * (left - drafted.unwrap_or(0))).div_ceil(steps.end - steps.start);
            console.note(&format!("resuming from {}: {done}% is done", path.display()));
        }
        if left > 0 {
            let core_seconds = study.core_seconds() * left as f64 / study.steps() as f64;
            match caller.filter(|caller| matches!(caller.role, Role::Leader)) {
                Some(caller) => {
                    let brief = Brief { identity: study.identity().bytes(), cargo: cargo() };
                    caller.lead(&mut journal, (brief, core_seconds), console.progress(left))?;
                }
                None => common.on_device(console, core_seconds, |device| {
                    let progress = console.progress(journal.steps_left(part));
                    journal.run(device, part, progress)
                })?,
            }
        }
        if self.part.is_some() {
            let json = || json!({ "checkpoint": path.display().to_string() });
            let line = format!(
                "This part is in {}. The same command with --merge joins the parts.",
                path.display()
            );
            return console.summary(json, || vec![line]);
        }
        finish(&journal)?;
        if self.checkpoint.is_none() {
            journal.discard();
        }
        Ok(())
    }
}
