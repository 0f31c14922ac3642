//! Working memory for a launch.

use crate::{Array, Device, Result};
use samebits_kernels::kernel::RawSlice;
use samebits_kernels::shared::MOST_ALIGNMENT;
use std::sync::{MutexGuard, PoisonError};

/// A GPU keeps working memory of up to this share of its own between launches, since allocating and freeing
/// it can take longer than the launch.
const KEPT_SHARE: u64 = 64;

/// Words on a device, which are one launch's alone.
pub(super) struct Scratch<'a> {
    device: &'a Device,
    /// The allocation, which is only `None` as this is dropped.
    array: Option<Array<u64>>,
    /// The words at its start that are passed over, so that the rest are aligned for any element.
    skipped: usize,
    /// The words in use.
    pub raw: RawSlice,
}

impl Device {
    fn kept_scratch(&self) -> MutexGuard<'_, Option<Array<u64>>> {
        self.scratch.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Working memory of `len` words, of which the first `zeros` are zero.
    pub(super) fn scratch(&self, len: usize, zeros: usize) -> Result<Scratch<'_>> {
        let (kept, with_slack) = (self.kept_scratch().take(), len + MOST_ALIGNMENT / 8);
        let kept = kept.filter(|kept| kept.len() >= with_slack);
        let is_new = kept.is_none();
        let mut array = kept.map_or_else(|| self.zeros(with_slack), Ok)?;
        let start = array.raw_mut(self)?.address;
        let raw =
            RawSlice { address: start.next_multiple_of(MOST_ALIGNMENT as u64), len: len as u64 };
        let skipped = (raw.address - start) as usize / 8;
        let mut scratch = Scratch { device: self, array: Some(array), skipped, raw };
        scratch.clear(if is_new { 0 } else { zeros }).map(|()| scratch)
    }

    /// The most working memory that a launch should ask for, in bytes, if it could use `wanted`.
    pub(super) fn room(&self, wanted: usize) -> Result<usize> {
        let Ok(card) = self.card() else { return Ok(wanted) };
        let kept = self.kept_scratch().as_ref().map_or(0, |kept| 8 * kept.len());
        Ok(if wanted <= kept { wanted } else { wanted.min((card.free_bytes()? + kept) / 2) })
    }
}

impl Scratch<'_> {
    /// Copies some words to the host.
    pub fn read(&self, first: usize, into: &mut [u64]) -> Result<()> {
        self.array.iter().try_for_each(|array| array.read_from(self.skipped + first, into))
    }

    /// Sets the first words to zero.
    pub fn clear(&mut self, len: usize) -> Result<()> {
        self.array.iter_mut().try_for_each(|array| array.reset(self.device, self.skipped + len, 0))
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        let Ok(card) = self.device.card() else { return };
        let is_small =
            |array: &Array<u64>| 8 * array.len() as u64 <= card.info.memory_bytes / KEPT_SHARE;
        *self.device.kept_scratch() = self.array.take().filter(is_small);
    }
}
