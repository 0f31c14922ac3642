//! Copies of a grid on a device, and the typed, safe launches of the stencil shape on them.

use super::{Array, Backend, Device, Work};
use crate::{Error, Result, require};
use rayon::prelude::*;
use samebits_kernels::kernel::RawSlice;
use samebits_kernels::shapes::stencil::{
    Counters, Fields, Job, Layout, Part, RawShape, Record, Seed, Source, Stencil, TILE, Weight,
};
use std::marker::PhantomData;

/// The `f64`s in a cache line. A slot's planes are aligned to one.
const LINE: usize = 8;
/// The most address space that slots take on a CPU. Pages that stay zero are never mapped, so for a
/// typical lava flow only about a fifteenth of it is backed by memory.
const CPU_BYTES: usize = 16 << 30;

/// Independent copies of one grid, called slots, which a stencil kernel advances in parallel.
///
/// A cell is identified by its row-major index, `row * columns + column`.
pub struct Slots<K> {
    device: Device,
    columns: u32,
    rows: u32,
    layout: Layout,
    seeds: Array<Seed>,
    values: Array<f64>,
    tracking: Array<u32>,
    /// For each slot, the number of tiles that have been touched since it was last cleared.
    listed: Vec<u32>,
    kernel: PhantomData<fn() -> K>,
}

/// A request to advance one slot by some steps, during which its rule and sources are constant.
pub struct Leg<K: Stencil> {
    /// The index of the slot.
    pub slot: usize,
    /// The slot's step count before and after: `[0, 20]` takes steps 1 to 20.
    pub steps: [u32; 2],
    /// The kernel's parameters.
    pub rule: K::Rule,
    /// The `(cell, amount)` of each source, to which [`Stencil::feed`] is applied at every step. No
    /// cell may appear twice.
    pub sources: Vec<(usize, f64)>,
}

impl Device {
    /// Allocates and initialises from 1 to `most` copies of a grid: as many as fit in memory and help
    /// to keep the device busy.
    ///
    /// `seed` gives each cell's [`Seed`] by its index, and `outside` is that of the cells around the grid.
    pub fn slots<K: Stencil>(
        &self,
        (columns, rows): (usize, usize),
        seed: impl Fn(usize) -> Seed,
        outside: Seed,
        most: usize,
    ) -> Result<Slots<K>> {
        let too_large = || Error::input(format!("a grid cannot have {columns} × {rows} cells"));
        let layout = Layout::new(columns, rows).ok_or_else(too_large)?;
        let mut seeds = vec![outside; layout.padded_cells() as usize];
        for row in 0..rows {
            let line = &mut seeds[layout.offset(row as u32, 0) as usize..][..columns];
            line.iter_mut().zip(row * columns..).for_each(|(cell, index)| *cell = seed(index));
        }
        let seeds = self.upload(&seeds)?;

        // Four slots for each thread or multiprocessor even out runs of different cost.
        let (useful, bytes) = match &self.backend {
            Backend::Cpu(cpu) if cpu.threads() == 1 => (1, CPU_BYTES),
            Backend::Cpu(cpu) => (4 * cpu.threads(), CPU_BYTES),
            Backend::Gpu(gpu, _) => (4 * gpu.multiprocessors as usize, gpu.free_bytes()? / 2),
        };
        let count =
            most.min(useful).min(bytes / (8 * layout.numbers() + 4 * layout.words())).max(1);
        let mut slots = Slots {
            device: self.clone(),
            columns: columns as u32,
            rows: rows as u32,
            layout,
            seeds,
            values: self.zeros(count * layout.numbers() + LINE)?,
            tracking: self.zeros(count * layout.words())?,
            listed: vec![0; count],
            kernel: PhantomData,
        };
        slots.launch(&jobs(Job::FILL, 0..count), &[], &[], None)?;
        Ok(slots)
    }
}

/// A job with the same task for each of some slots.
fn jobs(task: u32, slots: impl IntoIterator<Item = usize>) -> Vec<Job> {
    let slot = |slot| u32::try_from(slot).unwrap_or(u32::MAX);
    slots.into_iter().map(|index| Job { slot: slot(index), task, ..Job::default() }).collect()
}

impl<K: Stencil> Slots<K> {
    /// The number of slots.
    pub fn count(&self) -> usize {
        self.listed.len()
    }

    /// The number of tiles that have been touched in a slot, which measures the cost of one of its steps.
    pub fn tiles(&self, slot: usize) -> u32 {
        self.listed.get(slot).copied().unwrap_or(0)
    }

    /// Converts cells' indices to their offsets in a plane. It fails if one is off the grid or repeated.
    fn offsets(&self, cells: impl Iterator<Item = usize> + Clone) -> Result<Vec<u32>> {
        let (columns, rows) = (self.columns as usize, self.rows as usize);
        let is_valid = are_distinct_below(cells.clone(), columns * rows);
        require!(is_valid, "a cell is off the grid, or given twice");
        let offset = |cell| self.layout.offset((cell / columns) as u32, (cell % columns) as u32);
        Ok(cells.map(offset).collect())
    }

    /// Returns some slots to their initial state.
    pub fn clear(&mut self, slots: &[usize]) -> Result<()> {
        self.launch(&jobs(Job::CLEAR, slots.iter().copied()), &[], &[], None)?;
        slots.iter().for_each(|&slot| self.listed[slot] = 0);
        Ok(())
    }

    /// Sets the state of some cells of a slot, each given with its index.
    pub fn write(&mut self, slot: usize, cells: &[(usize, Fields)]) -> Result<()> {
        let offsets = self.offsets(cells.iter().map(|cell| cell.0))?;
        let record =
            |(offset, cell): (u32, &(_, Fields))| Record { offset: offset.into(), fields: cell.1 };
        let records: Vec<Record> = offsets.into_iter().zip(cells).map(record).collect();
        let job = Job { end_item: records.len() as u32, ..jobs(Job::WRITE, [slot])[0] };
        self.launch(&[job], &[], &[], Some(&mut self.device.upload(&records)?)).map(drop)
    }

    /// Reads, for each of some slots, the cells that may have changed from their initial state and that
    /// pass `keep`. Each comes with its index, in ascending order.
    pub fn read(
        &mut self,
        slots: &[usize],
        keep: impl Fn(Fields) -> bool + Sync,
    ) -> Result<Vec<Vec<(usize, Fields)>>> {
        let (mut jobs, mut total) = (jobs(Job::READ, slots.iter().copied()), 0u32);
        for job in &mut jobs {
            let end = total.checked_add(self.tiles(job.slot as usize) * TILE);
            let end = end.ok_or_else(|| Error::input("too many cells to read at once"))?;
            (job.first_item, job.end_item, total) = (total, end, end);
        }
        let mut records = self.device.zeros(total as usize)?;
        self.launch(&jobs, &[], &[], Some(&mut records))?;
        let records = records.into_vec()?;
        let Self { layout, columns, rows, .. } = *self;
        let cell = |record: &Record| {
            let (row, column) = layout.cell(record.offset as u32);
            (row < rows && column < columns)
                .then(|| ((row * columns + column) as usize, record.fields))
        };
        let cells_of = |job: &Job| {
            let own = records[job.first_item as usize..job.end_item as usize].iter();
            let mut cells: Vec<_> =
                own.filter(|record| keep(record.fields)).filter_map(cell).collect();
            cells.sort_unstable_by_key(|cell| cell.0);
            cells
        };
        Ok(jobs.par_iter().map(cells_of).collect())
    }

    /// Advances several different slots in parallel, and returns each one's [`Weight`] afterwards.
    pub fn advance(&mut self, legs: &[Leg<K>]) -> Result<Vec<Weight>> {
        let mut jobs = jobs(Job::ADVANCE, legs.iter().map(|leg| leg.slot));
        let mut sources = Vec::new();
        for (job, leg) in jobs.iter_mut().zip(legs) {
            let [done, last] = leg.steps;
            require!(done < last && last < u32::MAX, "{:?} is not a range of steps", leg.steps);
            let offsets = self.offsets(leg.sources.iter().map(|&(cell, _)| cell))?;
            let first = sources.len();
            sources.extend(offsets.into_iter().zip(&leg.sources).map(|(offset, &(_, amount))| {
                Source { offset, tile: self.layout.tile_of(offset), amount }
            }));
            sources[first..].sort_by_key(|source| source.tile);
            // A source's index shares a tile's 32 bits of flags with two others.
            require!(sources.len() < 1 << 29, "too many sources for one launch");
            (job.steps_done, job.last_step) = (done, last);
            (job.first_item, job.end_item) = (first as u32, sources.len() as u32);
        }
        let (device, mut weights) = (self.device.clone(), vec![Weight::default(); legs.len()]);
        let longest = jobs.iter().map(|job| job.last_step - job.steps_done).max().unwrap_or(0);
        // Under a watchdog the steps take several launches. Each has the jobs that have not yet ended.
        device.in_slices(longest as usize, [1, usize::MAX], |slice| {
            let (mut indices, mut sliced, mut rules) = (Vec::new(), Vec::new(), Vec::new());
            for (index, job) in jobs.iter().enumerate() {
                let after = |steps| job.steps_done.saturating_add(steps as u32).min(job.last_step);
                if after(slice.start) < job.last_step {
                    indices.push(index);
                    sliced.push(Job {
                        steps_done: after(slice.start),
                        last_step: after(slice.end),
                        ..*job
                    });
                    rules.push(legs[index].rule);
                }
            }
            let counters = self.launch(&sliced, &rules, &sources, None)?;
            indices.iter().zip(counters).for_each(|(&index, own)| weights[index] = own.weight);
            Ok(())
        })?;
        Ok(weights)
    }

    /// Runs some jobs, and returns their counters. The rules, sources and records that the jobs refer
    /// to must be present, and their offsets must have come from `offsets`.
    fn launch(
        &mut self,
        jobs: &[Job],
        rules: &[K::Rule],
        sources: &[Source],
        records: Option<&mut Array<Record>>,
    ) -> Result<Vec<Counters>> {
        let slots = || jobs.iter().map(|job| job.slot as usize);
        let is_valid = are_distinct_below(slots(), self.count());
        require!(is_valid, "a slot does not exist, or is given twice");
        let Some(most_tiles) = slots().map(|slot| self.listed[slot]).max() else {
            return Ok(vec![]);
        };
        let device = &self.device;
        let counter = |slot| Counters { listed: self.listed[slot], ..Counters::default() };
        let mut counters = device.upload(&slots().map(counter).collect::<Vec<_>>())?;
        let (job_array, rules) = (device.upload(jobs)?, device.upload(rules)?);
        let sources = device.upload(sources)?;
        let values = self.values.raw_mut(device)?;
        let address = values.address.next_multiple_of(8 * LINE as u64);
        let shape = RawShape {
            layout: self.layout,
            seeds: self.seeds.raw(device)?,
            values: RawSlice { address, len: values.len - LINE as u64 },
            tracking: self.tracking.raw_mut(device)?,
            jobs: job_array.raw(device)?,
            counters: counters.raw_mut(device)?,
            rules: rules.raw(device)?,
            sources: sources.raw(device)?,
            records: records.map_or(Ok(RawSlice::default()), |array| array.raw_mut(device))?,
        };
        let call = device.begin::<K, RawShape>(&(), &())?;
        // An estimate of the tiles in each job, for sizing the grid. The list may grow during the launch.
        let tiles =
            if jobs[0].task == Job::FILL { u32::MAX } else { most_tiles + most_tiles / 4 + 128 };
        let work = Work::BlockGroups { groups: jobs.len() as u32, tiles };
        // SAFETY: the arrays are this device's, borrowed exclusively, and of the types and sizes that the
        // shape states. Each job has a slot of its own, and `offsets` has checked every offset.
        let launched = unsafe {
            match &device.backend {
                Backend::Cpu(cpu) => {
                    cpu.one_by_one(K::NAME, jobs.len(), &|job| cpu.call(&call, Part { shape, job }))
                }
                Backend::Gpu(..) => device.launch_on_gpu(&call, [shape], work),
            }
        };
        // After a failure the lists of tiles cannot be trusted, so every slot is withdrawn from use.
        let counters =
            launched.and_then(|()| counters.into_vec()).inspect_err(|_| self.listed.clear())?;
        slots().zip(&counters).for_each(|(slot, counter)| self.listed[slot] = counter.listed);
        Ok(counters)
    }
}

/// Whether the values all differ, and are all less than `end`.
fn are_distinct_below(values: impl Iterator<Item = usize>, end: usize) -> bool {
    let mut values: Vec<usize> = values.chain([end]).collect();
    values.sort_unstable();
    values.is_sorted_by(|a, b| a < b) && values.last() == Some(&end)
}
