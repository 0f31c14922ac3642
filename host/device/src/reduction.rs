//! The typed, safe launch of the map-reduce shape.

use super::{Array, ArraysOf, Backend, Device};
use crate::{Result, require};
use samebits_kernels::kernel::RawSlice;
use samebits_kernels::shapes::map_reduce::{Extent, MapReduce, NO_KEY, Part, RawShape};

impl Device {
    /// Runs a filtered map-reduce kernel, replacing the results in `into`.
    pub fn map_reduce<K: MapReduce>(
        &self,
        params: K::Params,
        tables: impl ArraysOf<K::Tables>,
        extent: Extent,
        into: &mut Reduction,
    ) -> Result<()> {
        let Extent { rows, columns, groups, bins } = extent;
        require!(columns.max(groups) <= 1 << 30, "{extent:?} is too large for one launch");
        let (spans, batches) = (extent.spans(), extent.batches());
        let tasks = task_count(u128::from(rows) * u128::from(spans) * u128::from(batches))?;
        into.counts.reset(self, groups as usize * bins as usize, 0)?;
        into.least.reset(self, groups as usize * columns as usize, NO_KEY as u8)?;
        into.listed.reset(self, 1, 0)?;
        let arrays = [&mut into.counts, &mut into.least, &mut into.list, &mut into.listed];
        let [counts, least, list, listed] = arrays.map(|sink| sink.array.raw_mut(self));
        let [counts, least, list, listed] = [counts?, least?, list?, listed?];
        let shape = RawShape { extent, tasks: [0, tasks], counts, least, list, listed };
        let call = self.begin::<K, RawShape>(&params, &tables)?;

        match &self.backend {
            _ if tasks == 0 => {}
            Backend::Cpu(cpu) => {
                // Each part allocates and merges its own histograms, so it takes a band of many rows:
                // up to 512, while that leaves 8 parts for each thread.
                let band = (tasks / (8 * cpu.threads() as u32)).clamp(1, 512);
                let bands = rows.div_ceil(band);
                cpu.scatter(K::NAME, bands * spans * batches, &|index| {
                    let (first, rest) = (index % bands * band, index / bands);
                    let (span, batch) = (rest % spans, rest / spans);
                    let mut counts = vec![0u32; extent.batch(batch).len() * bins as usize];
                    let rows = [first, rows.min(first.saturating_add(band))];
                    let part =
                        Part { shape, counts: RawSlice::of_mut(&mut counts), rows, span, batch };
                    // SAFETY: `into` is borrowed exclusively and the parts access it only atomically.
                    // `counts` is this part's own, and the tables are still borrowed.
                    unsafe { cpu.call(&call, part) }
                })?;
            }
            // SAFETY: the arrays are borrowed and on this card, and the tasks are the extent's.
            Backend::Gpu(..) => unsafe {
                self.launch_tasks(&call, tasks, |tasks| RawShape { tasks, ..shape })?
            },
        }
        into.fetch()
    }

    /// Allocates the results for map-reduce launches that list up to `list_capacity` items.
    pub fn reduction(&self, list_capacity: usize) -> Result<Reduction> {
        let (counts, least) = (Sink::new(self, 0)?, Sink::new(self, 0)?);
        let (list, listed) = (Sink::new(self, list_capacity)?, Sink::new(self, 1)?);
        Ok(Reduction { counts, least, list, listed, is_ordered: true })
    }
}

/// Checks that a number of tasks fits in one launch.
pub(super) fn task_count(tasks: u128) -> Result<u32> {
    require!(tasks < u32::MAX.into(), "{tasks} tasks are too many for one launch");
    Ok(tasks as u32)
}

/// The results of a [`Device::map_reduce`] launch. Reuse one across launches to avoid allocations.
pub struct Reduction {
    counts: Sink,
    least: Sink,
    list: Sink,
    listed: Sink,
    is_ordered: bool,
}

/// An accumulator on the device, and the host's copy of the part in use.
pub(super) struct Sink {
    pub array: Array<u64>,
    pub copy: Vec<u64>,
}

impl Sink {
    pub fn new(device: &Device, len: usize) -> Result<Self> {
        Ok(Self { array: device.zeros(len)?, copy: Vec::new() })
    }

    /// Makes `len` elements the part in use, growing the array if need be, and sets each of their bytes.
    pub fn reset(&mut self, device: &Device, len: usize, byte: u8) -> Result<()> {
        self.array.reset(device, len, byte).map(|()| self.copy.resize(len, 0))
    }

    /// Copies the part in use to the host.
    pub fn fetch(&mut self) -> Result<()> {
        self.array.read(&mut self.copy)
    }
}

impl Reduction {
    /// Turns off the sorting of the list, for a caller whose result does not depend on its order.
    pub fn unordered(self) -> Self {
        Self { is_ordered: false, ..self }
    }

    fn fetch(&mut self) -> Result<()> {
        self.counts.fetch()?;
        self.least.fetch()?;
        self.listed.fetch()?;
        let fits = self.listed() <= self.list.array.len();
        self.list.copy.resize(if fits { self.listed() } else { 0 }, 0);
        self.list.fetch()?;
        if self.is_ordered {
            rayon::slice::ParallelSliceMut::par_sort_unstable(&mut self.list.copy[..]);
        }
        Ok(())
    }

    /// The histograms, as `[group][bin]`.
    pub fn counts(&self) -> &[u64] {
        &self.counts.copy
    }

    /// The minimum keys, as `[group][column]`.
    pub fn least(&self) -> &[u64] {
        &self.least.copy
    }

    /// How many items were listed.
    pub fn listed(&self) -> usize {
        self.listed.copy.first().map_or(0, |&count| count as usize)
    }

    /// The [`Extent::index`] of each listed item in ascending order, or `None` if they did not all fit.
    pub fn list(&self) -> Option<&[u64]> {
        (self.list.copy.len() == self.listed()).then_some(&self.list.copy)
    }
}
