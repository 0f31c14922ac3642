//! The typed, safe launch of the strongest-terms shape.

use super::reduction::Sink;
use super::{Array, ArraysOf, Backend, Device};
use crate::{Result, require};
use samebits_kernels::shapes::strongest::{Extent, RawShape, SPAN, Strongest};

/// Holds the results of a [`Device::strongest`] launch. Reusing it saves allocations.
pub struct Sums {
    extent: Extent,
    words: Array<u64>,
    counts: Sink,
    least: Sink,
}

impl Device {
    /// Makes an empty holder for the results of strongest-terms launches.
    pub fn sums(&self) -> Result<Sums> {
        let (counts, least) = (Sink::new(self, 0)?, Sink::new(self, 1)?);
        Ok(Sums { extent: Extent::default(), words: self.zeros(0)?, counts, least })
    }

    /// Runs a strongest-terms kernel, replacing the results in `into`.
    pub fn strongest<K: Strongest>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        extent: Extent,
        into: &mut Sums,
    ) -> Result<()> {
        let Extent { rows, columns, places, bins } = extent;
        require!(
            rows.max(columns) <= 1 << 30 && places <= 1 << 16,
            "{extent:?} is too large for one launch"
        );
        let spans = extent.spans();
        into.words.reset(self, spans as usize * extent.words_per_span(), 0)?;
        into.counts.reset(self, bins as usize, 0)?;
        into.least.reset(self, 1, u8::MAX)?;
        into.extent = extent;
        let words = into.words.raw_mut(self)?;
        let (counts, least) = (into.counts.array.raw_mut(self)?, into.least.array.raw_mut(self)?);
        let shape = |spans| RawShape { extent, spans, words, counts, least };
        let call = self.begin::<K, RawShape>(&params, &tables)?;

        match &self.backend {
            _ if columns == 0 => {}
            Backend::Cpu(cpu) => cpu.one_by_one(K::NAME, spans as usize, &|span| {
                // SAFETY: the arrays are borrowed exclusively. Each span comes once and has its own
                // words, and the counts and the least key are written by atomics.
                unsafe { cpu.call(&call, shape([span as u32, span as u32 + 1])) }
            })?,
            // SAFETY: the arrays are borrowed exclusively and on this card, and the spans are the extent's.
            Backend::Gpu(..) => unsafe { self.launch_tasks(&call, spans, shape)? },
        }
        into.counts.fetch()?;
        into.least.fetch()
    }
}

impl Sums {
    /// The histogram of the columns' sums.
    pub fn counts(&self) -> &[u64] {
        &self.counts.copy
    }

    /// The least key of any column, or `u64::MAX` if there were no columns.
    pub fn least(&self) -> u64 {
        self.least.copy.first().copied().unwrap_or(u64::MAX)
    }

    /// Copies each column's key from the device.
    pub fn keys(&self) -> Result<Vec<u64>> {
        let per_span = self.extent.words_per_span();
        let mut words = vec![0; self.extent.spans() as usize * per_span];
        self.words.read(&mut words)?;
        let keys = words.chunks(per_span).flat_map(|words| &words[..SPAN as usize]);
        Ok(keys.copied().take(self.extent.columns as usize).collect())
    }
}
