//! Long runs in parts: resuming, and ranges of steps whose results merge exactly.
//!
//! A long study is a sequence of *steps*: the instants of an orbit study, or the eruptions of a
//! hazard map. A [`Divisible`] study runs any range of them a *chunk* at a time, and encodes each
//! chunk's results as *words*: `u64`s in a layout that only the study knows. A chunk's range and
//! words together are a *record*.
//!
//! A [`Journal`] holds the records made so far, in memory or in a checkpoint file. Once they cover
//! every step, the study decodes its result from them.
//!
//! Most programs need none of this, and use [`Checkpoints`](crate::study::Checkpoints) and
//! [`LongStudy::run_part`](crate::study::LongStudy::run_part) instead.

mod checkpoint;
mod journal;

pub use journal::Journal;

use crate::device::require;
use crate::{Device, Error, Result};
use sha2::{Digest, Sha256};
use std::ops::Range;
use std::str::FromStr;

/// A study whose steps can be run in any ranges, on any devices, without changing its result.
pub trait Divisible {
    /// A digest of every input and setting that the results depend on.
    fn identity(&self) -> Identity;

    /// How many steps the whole run has.
    fn steps(&self) -> u64;

    /// Roughly how many seconds the whole run takes on one CPU core, for choosing a device.
    fn core_seconds(&self) -> f64;

    /// Runs a range of steps, and passes each chunk's words to the recipient, in order.
    fn sweep(&self, device: &Device, steps: Range<u64>, to: &mut dyn Recipient) -> Result<()>;

    /// Merges a chunk's words into those of the chunk just before it, and returns true. A study
    /// whose chunks must stay separate records, such as lists of events, returns false.
    fn join(&self, _earlier: &mut [u64], _later: &[u64]) -> bool {
        false
    }

    /// Whether words from a file or a worker are a valid encoding of results for these steps.
    fn is_valid(&self, steps: &Range<u64>, words: &[u64]) -> bool;

    /// Extra input to send to a cluster's workers. It is needed where the study's options name a
    /// file that refers to other files, which a worker may not have.
    fn attachment(&self) -> Vec<u8> {
        Vec::new()
    }
}

/// Receives the results and the progress of a [sweep](Divisible::sweep).
pub trait Recipient {
    /// Takes the words of a finished chunk.
    fn take(&mut self, steps: Range<u64>, words: Vec<u64>) -> Result<()>;

    /// Reports progress within the current chunk, as an equivalent number of finished steps.
    fn report_progress(&mut self, _steps: u64) {}

    /// Whether it is time to save, for a study that can end a chunk at any step.
    fn is_due(&self) -> bool {
        true
    }

    /// Reports how far the current chunk has come. The recipient may save the draft for a later
    /// run.
    fn save_draft(&mut self, _draft: &Draft) -> Result<()> {
        Ok(())
    }

    /// Returns the draft that an earlier run [kept](Self::save_draft), if its chunk is the beginning of
    /// `left`, the steps that remain to be run.
    fn take_draft(&mut self, _left: &Range<u64>) -> Option<Draft> {
        None
    }
}

/// A closure takes each chunk's words as soon as there are any, and saves nothing.
impl<F: FnMut(Range<u64>, Vec<u64>) -> Result<()>> Recipient for F {
    fn take(&mut self, steps: Range<u64>, words: Vec<u64>) -> Result<()> {
        self(steps, words)
    }
}

/// An unfinished chunk: all of its steps are done, but for only some of its *units*, such as the
/// places of a map.
///
/// Kernels rule out distant satellites best over many steps at once, so chunks are long, and one
/// with many units can take minutes. Saving a draft meanwhile limits the work that an interruption
/// loses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draft {
    /// The chunk's steps.
    pub steps: Range<u64>,
    /// How many units are done, counted from the first.
    pub done: usize,
    /// How many units the chunk has.
    pub units: usize,
    /// The results so far, encoded as the study chooses.
    pub words: Vec<u64>,
}

impl Draft {
    /// Whether the draft's chunk starts where `steps` does, and lies within it.
    fn begins(&self, steps: &Range<u64>) -> bool {
        self.steps.start == steps.start && self.steps.end <= steps.end
    }

    /// The work in the draft, as an equivalent number of finished steps.
    fn equivalent_steps(&self) -> u64 {
        let steps = u128::from(self.steps.end - self.steps.start);
        (steps * self.done as u128 / self.units as u128) as u64
    }
}

/// How many items to put in one launch, if each takes one CPU core `core_seconds`.
pub(crate) fn items_per_launch(device: &Device, core_seconds: f64) -> usize {
    /// Well within the five seconds between saves, even if the estimate of cost is low.
    const LAUNCH_SECONDS: f64 = 1.5;
    (LAUNCH_SECONDS * device.cores() / core_seconds) as usize
}

/// A SHA-256 digest of a study's inputs and settings, which keeps the results of different studies
/// from being merged. Checkpoints store it, so the bytes that are hashed are part of their format.
#[derive(Clone)]
pub struct Identity(Sha256);

impl Identity {
    pub(crate) fn new(kind: &str) -> Self {
        Self(Sha256::new()).with(kind.as_bytes())
    }

    /// Adds some values to the digest, after their count.
    pub(crate) fn with<T: bytemuck::Pod>(self, values: &[T]) -> Self {
        let counted = self.0.chain_update((values.len() as u64).to_le_bytes());
        Self(counted.chain_update(bytemuck::cast_slice::<T, u8>(values)))
    }

    /// The digest's 32 bytes.
    pub fn bytes(&self) -> [u8; 32] {
        self.0.clone().finalize().into()
    }

    /// The digest's first eight hexadecimal digits, for a file's name.
    pub fn short(&self) -> String {
        self.bytes()[..4].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

/// One of N equal ranges of a run's steps. As text it is `K/N`, with K counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    number: u32,
    count: u32,
}

impl Part {
    /// The whole run.
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    /// Part `number` of `count`.
    pub fn new(number: u32, count: u32) -> Result<Self> {
        require!((1..=count).contains(&number), "there is no part {number} of {count}");
        Ok(Self { number, count })
    }

    /// The part's range in a run of `steps` steps.
    pub fn of(self, steps: u64) -> Range<u64> {
        let edge =
            |parts: u32| (u128::from(steps) * u128::from(parts) / u128::from(self.count)) as u64;
        edge(self.number - 1)..edge(self.number)
    }
}

impl FromStr for Part {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text.split_once('/').and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
        let (number, count) =
            numbers.ok_or_else(|| Error::input(format!("`{text}` is not a part such as 2/8")))?;
        Self::new(number, count)
    }
}
