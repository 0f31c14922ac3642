//! Long runs in parts: resuming, and ranges of time whose results merge exactly.
//!
//! A [`Divisible`] study turns any range of its steps into some words. A [`Journal`] holds those
//! for the ranges done so far, in memory or in a checkpoint file, and the study reads its result
//! from a journal that is whole.

mod checkpoint;
mod journal;

pub use journal::Journal;

use crate::device::require;
use crate::{Device, Error, Result};
use sha2::{Digest, Sha256};
use std::ops::Range;
use std::str::FromStr;

/// A study whose steps can be run in any ranges, on any devices, with one result.
pub trait Divisible {
    /// What tells it from a study with other results.
    fn identity(&self) -> Identity;

    /// How many steps the whole run has.
    fn steps(&self) -> u64;

    /// Roughly what the whole run takes on one CPU core, for choosing a device.
    fn core_seconds(&self) -> f64;

    /// Runs some steps, and hands over the words of each chunk of them, in order.
    fn sweep(&self, device: &Device, steps: Range<u64>, to: &mut dyn Recipient) -> Result<()>;

    /// Folds the words of the next steps into those of the earlier ones, if they are of that kind.
    fn join(&self, _earlier: &mut [u64], _later: &[u64]) -> bool {
        false
    }

    /// Whether stored words could be those of these steps.
    fn is_sound(&self, steps: &Range<u64>, words: &[u64]) -> bool;

    /// Input that a cluster's worker cannot read from the study's options, because those name a file
    /// that leads to other files.
    fn attachment(&self) -> Vec<u8> {
        Vec::new()
    }
}

/// Where a [sweep](Divisible::sweep) reports.
pub trait Recipient {
    /// Takes a chunk's words.
    fn take(&mut self, steps: Range<u64>, words: Vec<u64>) -> Result<()>;

    /// Hears that the chunk under way has had about this many steps' worth of work.
    fn partly(&mut self, _steps: u64) {}

    /// Whether it is time to save, for a study that can end a chunk at any step.
    fn is_due(&self) -> bool {
        true
    }

    /// Hears how far the chunk under way has come, and may save that for a later run.
    fn keep(&mut self, _draft: &Draft) -> Result<()> {
        Ok(())
    }

    /// Hands back what an earlier run [kept](Self::keep) of a chunk that starts `left` and lies in it.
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

/// A chunk of steps that is done for only some of its units, such as the places of a map.
///
/// Short chunks cull badly, so a chunk with many units can take minutes. Its draft is saved meanwhile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draft {
    /// The chunk.
    pub steps: Range<u64>,
    /// How many of the first units are done.
    pub done: usize,
    /// How many units there are.
    pub units: usize,
    /// The results so far, in a form that is the study's own.
    pub words: Vec<u64>,
}

impl Draft {
    /// Whether its chunk is the first steps of a range.
    fn begins(&self, steps: &Range<u64>) -> bool {
        self.steps.start == steps.start && self.steps.end <= steps.end
    }

    /// About how many steps' worth of work it holds.
    fn worth(&self) -> u64 {
        let steps = u128::from(self.steps.end - self.steps.start);
        (steps * self.done as u128 / self.units as u128) as u64
    }
}

/// How many items of `core_seconds` each a device does in one launch, if it is to come back to the
/// host well within the five seconds between saves.
pub(crate) fn items_per_launch(device: &Device, core_seconds: f64) -> usize {
    (1.5 * device.cores() / core_seconds) as usize
}

/// A digest of a study's inputs. Checkpoints hold it, so what goes in is part of their format.
#[derive(Clone)]
pub struct Identity(Sha256);

impl Identity {
    pub(crate) fn new(kind: &str) -> Self {
        Self(Sha256::new()).with(kind.as_bytes())
    }

    pub(crate) fn with<T: bytemuck::Pod>(self, values: &[T]) -> Self {
        let counted = self.0.chain_update((values.len() as u64).to_le_bytes());
        Self(counted.chain_update(bytemuck::cast_slice::<T, u8>(values)))
    }

    /// The digest.
    pub fn bytes(&self) -> [u8; 32] {
        self.0.clone().finalize().into()
    }

    /// Eight hexadecimal digits of it, for a file's name.
    pub fn short(&self) -> String {
        self.bytes()[..4].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

/// One of some equal ranges of a run, written `K/N` and counted from 1.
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

    /// Its steps in a run of that many.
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
