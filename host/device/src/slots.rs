//! Copies of a grid on a device, and the typed, safe launches of the stencil shape on them.

use super::{Array, Backend, Device, Work};
use crate::require;
use crate::{Error, Result};
use rayon::prelude::*;
use samebits_kernels::kernel::RawSlice;
use samebits_kernels::shapes::stencil::{
    Fields, Job, Layout, Part, RawShape, Record, Report, Seed, Source, Stencil, TILE, Weight,
};
use std::marker::PhantomData;

/// `f64`s in a cache line. The planes start on one.
const LINE: usize = 8;
/// The most address space that slots take on a CPU. Only a fifteenth of it is ever filled.
const CPU_BYTES: usize = 16 << 30;

/// Copies of one grid, which a stencil kernel advances independently. Cells are counted by rows.
pub struct Slots<K> {
    device: Device,
    size: (u32, u32),
    layout: Layout,
    seeds: Array<Seed>,
    numbers: Array<f64>,
    words: Array<u32>,
    /// For each slot, the tiles that anything has touched.
    listed: Vec<u32>,
    kernel: PhantomData<fn() -> K>,
}

/// Some steps of one slot.
pub struct Leg<K: Stencil> {
    /// Which slot.
    pub slot: usize,
    /// The steps done before and after.
    pub steps: [u32; 2],
    /// The kernel's parameters.
    pub rule: K::Rule,
    /// Cells that are fed at each step, all different, and their amounts.
    pub sources: Vec<(usize, f64)>,
}

impl Device {
    /// At least one copy of a grid, and up to `most`, as far as more are of use and fit.
    ///
    /// `seed` is asked for each cell; `outside` stands for the cells around the grid.
    pub fn slots<K: Stencil>(
        &self,
        (columns, rows): (usize, usize),
        seed: impl Fn(usize) -> Seed,
        outside: Seed,
        most: usize,
    ) -> Result<Slots<K>> {
        let too_large = || Error::input(format!("a grid cannot have {columns} × {rows} cells"));
        let layout = Layout::new(columns, rows).ok_or_else(too_large)?;
        let mut seeds = vec![outside; layout.places() as usize];
        for row in 0..rows {
            let line = &mut seeds[layout.place(row as u32, 0) as usize..][..columns];
            line.iter_mut().zip(row * columns..).for_each(|(cell, index)| *cell = seed(index));
        }
        let seeds = self.upload(&seeds)?;

        // Several for each worker even out legs of different cost.
        let (useful, bytes) = match &self.backend {
            Backend::Cpu(cpu) => {
                (if cpu.threads() == 1 { 1 } else { 4 * cpu.threads() }, CPU_BYTES)
            }
            Backend::Gpu(gpu, _) => (4 * gpu.multiprocessors() as usize, gpu.free_bytes()? / 2),
        };
        let count =
            most.min(useful).min(bytes / (8 * layout.numbers() + 4 * layout.words())).max(1);
        let mut slots = Slots {
            device: self.clone(),
            size: (columns as u32, rows as u32),
            layout,
            seeds,
            numbers: self.zeros(count * layout.numbers() + LINE)?,
            words: self.zeros(count * layout.words())?,
            listed: vec![0; count],
            kernel: PhantomData,
        };
        slots.launch(&jobs(Job::FILL, 0..count), &[], &[], &mut self.zeros(0)?)?;
        Ok(slots)
    }
}

fn jobs(task: u32, slots: impl IntoIterator<Item = usize>) -> Vec<Job> {
    let slot = |slot| u32::try_from(slot).unwrap_or(u32::MAX);
    slots.into_iter().map(|index| Job { slot: slot(index), task, ..Job::default() }).collect()
}

impl<K: Stencil> Slots<K> {
    /// How many copies there are.
    pub fn count(&self) -> usize {
        self.listed.len()
    }

    /// A measure of the work in each of a slot's steps.
    pub fn tiles(&self, slot: usize) -> u32 {
        self.listed.get(slot).copied().unwrap_or(0)
    }

    /// The places of some cells, which must all be on the grid and differ.
    fn places(&self, cells: impl Iterator<Item = usize> + Clone) -> Result<Vec<u32>> {
        let (columns, rows) = (self.size.0 as usize, self.size.1 as usize);
        require!(
            are_distinct_below(cells.clone(), columns * rows),
            "a cell is off the grid, or given twice"
        );
        Ok(cells
            .map(|cell| self.layout.place((cell / columns) as u32, (cell % columns) as u32))
            .collect())
    }

    /// Returns some slots to their seeds.
    pub fn clear(&mut self, slots: &[usize]) -> Result<()> {
        self.launch(
            &jobs(Job::CLEAR, slots.iter().copied()),
            &[],
            &[],
            &mut self.device.zeros(0)?,
        )?;
        slots.iter().for_each(|&slot| self.listed[slot] = 0);
        Ok(())
    }

    /// Sets some cells of a slot.
    pub fn write(&mut self, slot: usize, cells: &[(usize, Fields)]) -> Result<()> {
        let places = self.places(cells.iter().map(|cell| cell.0))?;
        let record =
            |(place, cell): (u32, &(_, Fields))| Record { place: place.into(), fields: cell.1 };
        let records: Vec<Record> = places.into_iter().zip(cells).map(record).collect();
        let job = Job { items: [0, records.len() as u32], ..jobs(Job::WRITE, [slot])[0] };
        self.launch(&[job], &[], &[], &mut self.device.upload(&records)?).map(drop)
    }

    /// For each of some slots, the cells that may differ from their seeds and pass `keep`, in order.
    pub fn read(
        &mut self,
        slots: &[usize],
        keep: impl Fn(Fields) -> bool + Sync,
    ) -> Result<Vec<Vec<(usize, Fields)>>> {
        let (mut jobs, mut total) = (jobs(Job::READ, slots.iter().copied()), 0u32);
        for job in &mut jobs {
            let end = total.checked_add(self.tiles(job.slot as usize) * TILE);
            job.items = [total, end.ok_or_else(|| Error::input("too many cells to read at once"))?];
            total = job.items[1];
        }
        let mut records = self.device.zeros(total as usize)?;
        self.launch(&jobs, &[], &[], &mut records)?;
        let (records, layout, (columns, rows)) = (records.into_vec()?, self.layout, self.size);
        let cell = |record: &Record| {
            let (row, column) = layout.cell(record.place as u32);
            (row < rows && column < columns)
                .then(|| ((row * columns + column) as usize, record.fields))
        };
        let cells_of = |job: &Job| {
            let own = records[job.items[0] as usize..job.items[1] as usize].iter();
            let mut cells: Vec<_> =
                own.filter(|record| keep(record.fields)).filter_map(cell).collect();
            cells.sort_unstable_by_key(|cell| cell.0);
            cells
        };
        Ok(jobs.par_iter().map(cells_of).collect())
    }

    /// Takes the legs, all at once, and returns the weight of each slot afterwards.
    pub fn advance(&mut self, legs: &[Leg<K>]) -> Result<Vec<Weight>> {
        let mut jobs = jobs(Job::ADVANCE, legs.iter().map(|leg| leg.slot));
        let mut sources = Vec::new();
        for (job, leg) in jobs.iter_mut().zip(legs) {
            require!(
                leg.steps[0] < leg.steps[1] && leg.steps[1] < u32::MAX,
                "{:?} are no steps",
                leg.steps
            );
            let (first, places) =
                (sources.len(), self.places(leg.sources.iter().map(|source| source.0))?);
            sources.extend(places.into_iter().zip(&leg.sources).map(|(place, &(_, amount))| {
                Source { place, tile: self.layout.tile_of(place), amount }
            }));
            sources[first..].sort_by_key(|source| source.tile);
            require!(sources.len() < 1 << 29, "too many sources for one launch");
            (job.steps, job.items) = (leg.steps, [first as u32, sources.len() as u32]);
        }
        let (device, mut weights) = (self.device.clone(), vec![Weight::default(); legs.len()]);
        let longest = legs.iter().map(|leg| leg.steps[1] - leg.steps[0]).max().unwrap_or(0);
        // A slice is some steps of each leg that has not ended before them.
        device.in_slices(longest as usize, [1, usize::MAX], |slice| {
            let steps_of = |Job { steps: [from, to], .. }: Job| {
                [slice.start, slice.end].map(|step| from.saturating_add(step as u32).min(to))
            };
            let going: Vec<usize> = (0..jobs.len())
                .filter(|&leg| steps_of(jobs[leg])[0] < jobs[leg].steps[1])
                .collect();
            let (sliced, rules): (Vec<Job>, Vec<K::Rule>) = (going.iter())
                .map(|&leg| (Job { steps: steps_of(jobs[leg]), ..jobs[leg] }, legs[leg].rule))
                .unzip();
            let reports = self.launch(&sliced, &rules, &sources, &mut device.zeros(0)?)?;
            going.iter().zip(reports).for_each(|(&leg, report)| weights[leg] = report.weight);
            Ok(())
        })?;
        Ok(weights)
    }

    /// Its callers give jobs whose rules, sources and records are there, at places on the grid.
    fn launch(
        &mut self,
        jobs: &[Job],
        rules: &[K::Rule],
        sources: &[Source],
        records: &mut Array<Record>,
    ) -> Result<Vec<Report>> {
        let slots = || jobs.iter().map(|job| job.slot as usize);
        require!(
            are_distinct_below(slots(), self.count()),
            "a slot does not exist, or is given twice"
        );
        let Some(most_tiles) = slots().map(|slot| self.listed[slot]).max() else {
            return Ok(vec![]);
        };
        let device = &self.device;
        let report = |slot| Report { listed: self.listed[slot], ..Report::default() };
        let mut reports = device.upload(&slots().map(report).collect::<Vec<_>>())?;
        let inputs = (device.upload(jobs)?, device.upload(rules)?, device.upload(sources)?);
        let numbers = self.numbers.raw_mut(device)?;
        let shape = RawShape {
            layout: self.layout,
            seeds: self.seeds.raw(device)?,
            numbers: RawSlice {
                address: numbers.address.next_multiple_of(8 * LINE as u64),
                len: numbers.len - LINE as u64,
            },
            words: self.words.raw_mut(device)?,
            jobs: inputs.0.raw(device)?,
            reports: reports.raw_mut(device)?,
            rules: inputs.1.raw(device)?,
            sources: inputs.2.raw(device)?,
            records: records.raw_mut(device)?,
        };
        let common = device.begin::<K, RawShape>((), &())?;
        // The list may grow during the launch.
        let tiles =
            if jobs[0].task == Job::FILL { u32::MAX } else { most_tiles + most_tiles / 4 + 128 };
        // SAFETY: the arrays are this device's, borrowed alone, and of the types and sizes that the
        // shape states. Each job has a slot of its own, and `places` has checked every place.
        let launched = unsafe {
            match &device.backend {
                Backend::Cpu(cpu) => cpu.one_by_one(K::NAME, jobs.len(), &|job| {
                    cpu.call::<K, RawShape>(&common, Part { shape, job })
                }),
                Backend::Gpu(..) => device.launch::<K, _>(
                    &common,
                    shape,
                    Work::Crews { crews: jobs.len() as u32, tiles },
                ),
            }
        };
        // After a failure the lists cannot be trusted, so no slot is left.
        let reports =
            launched.and_then(|()| reports.into_vec()).inspect_err(|_| self.listed.clear())?;
        slots().zip(&reports).for_each(|(slot, report)| self.listed[slot] = report.listed);
        Ok(reports)
    }
}

fn are_distinct_below(values: impl Iterator<Item = usize>, end: usize) -> bool {
    let mut values: Vec<usize> = values.chain([end]).collect();
    values.sort_unstable();
    values.is_sorted_by(|a, b| a < b) && values.last() == Some(&end)
}
