//! Launches of the scatter shape: the choice of a table for the sums, and the phases that fill and read it.

use super::Job;
use super::scratch::Scratch;
use super::staging::Staging;
use crate::{Result, Work};
use samebits_kernels::items::Items;
use samebits_kernels::kernel::RawSlice;
use samebits_kernels::shapes::scatter::{ADD, CARRY, COUNT, Plan, ROUND, RawShape};
use samebits_kernels::shapes::scatter::{HEADER_WORDS, LIMB_BITS, MOST_TERMS, Seen, Table};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// A window that comes from a sample leaves this many bits to spare at each end.
const MARGIN_BITS: i32 = 32;
/// The bytes of a slot in one plane.
const PAIR_BYTES: usize = 16;
/// A table may take this many bytes, or eight times the output's if that is more. With more cells than fit,
/// the items are gone through again for each range of them.
const TABLE_BYTES: usize = 1 << 30;
/// A GPU's table has enough copies to make this many slots, so that its atomics seldom queue for one.
const GPU_SLOTS: usize = 1 << 16;
/// The most copies on a GPU, where one thread merges all those of a cell.
const MOST_GPU_COPIES: usize = 1024;
/// The most bins that a GPU's block counts for itself: they fill the 48 KiB of shared memory that it can have.
const MOST_BLOCK_BINS: u64 = 12 << 10;

/// The exponents that a table's limbs cover.
#[derive(Clone, Copy, Default)]
struct Window {
    origin: i32,
    limbs: i32,
    /// The limb that ends just above the greatest term, so that terms of about that size fall wholly in it.
    main: i32,
}

impl Window {
    /// The window for terms whose lowest bits have this range of exponents, with a margin of bits.
    fn around([least, greatest]: [i32; 2], bits: i32, margin: i32) -> Self {
        let top = greatest + LIMB_BITS.min(bits + 1);
        let limbs_for = |bits: i32| (bits + LIMB_BITS - 1) / LIMB_BITS;
        let (below, above) = (limbs_for(top - least + margin), limbs_for(margin));
        Self { origin: top - LIMB_BITS * below, limbs: below + above, main: below - 1 }
    }

    /// The number of exponents at which a term of that many bits fits.
    fn reach(self, bits: i32) -> u32 {
        (LIMB_BITS * self.limbs - bits + 1).max(0) as u32
    }

    fn holds(self, [least, greatest]: [i32; 2], bits: i32) -> bool {
        least >= self.origin && ((greatest - self.origin) as u32) < self.reach(bits)
    }

    /// Widens the range of exponents that a table has seen by those of the main limb, which it does not note.
    fn with_main(self, seen: Option<[i32; 2]>, bits: i32) -> [i32; 2] {
        let lowest = self.origin + LIMB_BITS * self.main;
        let [least, greatest] = seen.unwrap_or([lowest; 2]);
        [least.min(lowest), greatest.max(lowest + LIMB_BITS - bits)]
    }

    /// The limbs that terms with those exponents fall in.
    fn limbs_of(self, [least, greatest]: [i32; 2], bits: i32) -> [u32; 2] {
        [least, greatest + bits + LIMB_BITS - 1].map(|bit| ((bit - self.origin) / LIMB_BITS) as u32)
    }
}

/// One scatter, with its output on the device.
struct Scatter<'a> {
    job: &'a Job<'a>,
    plan: Plan,
    output: RawSlice,
    /// The most items between carries.
    round: usize,
}

impl Job<'_> {
    /// # Safety
    ///
    /// The kernel must be of the scatter shape, with this plan.
    pub unsafe fn scatter(&self, plan: Plan) -> Result<()> {
        let cells = 0..self.output().array.len as usize;
        let mut staging = Staging::new(self.device, self.output());
        let round = (MOST_TERMS / plan.most_terms.max(1) / 32).max(1) * 32;
        // SAFETY: a job has sole use of its live output.
        unsafe {
            Scatter { job: self, plan, output: staging.stage(cells.clone())?, round }.run()?;
            staging.collect(cells)
        }
    }
}

impl Scatter<'_> {
    fn run(&self) -> Result<()> {
        let (len, bits, mut first) = (self.job.len(), self.plan.bits, 0);
        let mut window = Window::around([0, 0], bits, 0);
        if bits < LIMB_BITS {
            // A table with no cells only finds the exponents. If all are zeros, terms near 1 are as
            // likely as any.
            let (scratch, table) = self.table(Window::default(), 0..0)?;
            self.add(table, 0..len.min((len / 64).clamp(32, 4096)))?;
            window =
                Window::around(seen(&scratch)?.exponents.unwrap_or([-bits; 2]), bits, MARGIN_BITS);
        }
        loop {
            let (scratch, mut table) = self.table(window, first..self.output.len as usize)?;
            for start in (0..len).step_by(self.round) {
                if start > 0 {
                    self.settle(table, CARRY)?;
                }
                self.add(table, start..len.min(start + self.round))?;
            }
            let found = seen(&scratch)?;
            let exponents = window.with_main(found.exponents, bits);
            if !window.holds(exponents, bits) {
                // These exponents cover all the terms, so this happens at most once.
                window = Window::around(exponents, bits, 0);
                continue;
            } else if len <= self.round {
                table.limbs = window.limbs_of(exponents, bits);
            }
            table.has_infinities = found.has_infinities.into();
            self.settle(table, ROUND)?;
            if bits == LIMB_BITS && seen(&scratch)?.has_overflowed {
                return Err(self.job.overflow());
            }
            first = table.cells[1] as usize;
            if first == self.output.len as usize {
                return Ok(());
            }
        }
    }

    /// Allocates a table for as many of those cells as there is room for, from the first.
    fn table(&self, window: Window, cells: Range<usize>) -> Result<(Scratch<'_>, Table)> {
        let (job, parts) = (self.job, self.plan.parts.max(1));
        // Carries need a limb that no term reaches.
        let limbs = window.limbs as usize + usize::from(job.len() > self.round);
        let (slot_bytes, all_slots) = ((1 + limbs) * PAIR_BYTES, (cells.len() * parts).max(1));
        // Each copy costs time to clear and to merge, so it must have terms enough to repay that.
        let repaid = job.len().saturating_mul(self.plan.most_terms * parts) / all_slots;
        let wanted_copies = match job.cpu() {
            _ if cells.is_empty() => 1,
            Some(cpu) => cpu.threads().min(repaid + 1),
            // The time to merge grows with the copies, and the atomics' queues shrink with them.
            None => (GPU_SLOTS / all_slots).min((repaid / 16).isqrt()).clamp(1, MOST_GPU_COPIES),
        };
        let allowed = TABLE_BYTES.max(8 * self.output.len as usize * job.output().element_bytes);
        let room =
            job.device.room(allowed.min(wanted_copies * all_slots * slot_bytes))? / slot_bytes;
        let end = cells.end.min(cells.start + (room / parts).max(1));
        let (slots, copies) =
            ((end - cells.start) * parts, (room / all_slots).clamp(1, wanted_copies));
        // On the CPU no two copies share a cache line. A GPU picks a thread's copy with a mask.
        let (stride, copies) = if job.device.is_gpu() {
            (slots, 1 << copies.ilog2())
        } else {
            (slots.next_multiple_of(8), copies)
        };
        let words = HEADER_WORDS + copies * stride * slot_bytes / 8;
        let scratch = job.device.scratch(words, words)?;
        let table = Table {
            words: scratch.raw,
            cells: [cells.start as u64, end as u64],
            stride: stride as u64,
            copies: copies as u32,
            origin: window.origin,
            reach: window.reach(self.plan.bits),
            limbs: [0, limbs as u32],
            main_limb: window.main as u32,
            has_infinities: 0,
        };
        Ok((scratch, table))
    }

    fn shape(&self, table: Table, items: Items, phase: u32) -> RawShape {
        RawShape { items, table, output: self.output, part: table.cells, phase, copy: 0 }
    }

    /// The phase and the work by which a GPU adds that many items.
    fn gpu_work(&self, items: u64) -> Result<(u32, Work)> {
        let bins = self.output.len;
        if !self.plan.is_count || bins > MOST_BLOCK_BINS {
            return Ok((ADD, Work::AtOnce(items.div_ceil(32) as u32)));
        }
        // Each block adds all its bins to the table, so it must have items enough to repay that.
        let repaid = items.div_ceil((4 * bins).max(1024)) as u32;
        let blocks = repaid.min(16 * self.job.device.card()?.multiprocessors);
        Ok((COUNT, Work::Blocks { blocks, warps: 8, shared_bytes: 4 * bins as u32 }))
    }

    /// Adds the terms of a range of the items.
    fn add(&self, table: Table, range: Range<usize>) -> Result<()> {
        let job = self.job;
        let Some(cpu) = job.cpu() else {
            return job.in_parts(range, [32, MOST_TERMS], |items| {
                let (phase, work) = self.gpu_work(items.len)?;
                // SAFETY: `in_parts` gives aligned arrays on this card, the table is this launch's own, and
                // the work has the phase's shared memory.
                unsafe { job.launch(self.shape(table, items, phase), work) }
            });
        };
        // A thread that finds no free copy leaves the work to those that have one.
        let free = Mutex::new(Vec::from_iter(0..table.copies));
        let free = || free.lock().unwrap_or_else(PoisonError::into_inner);
        job.share(cpu, range, [1, 1 << 14], |ranges| {
            let Some(copy) = free().pop() else { return };
            for range in ranges {
                // SAFETY: the kernel only reads its items, and this thread alone has this copy of the table.
                unsafe {
                    cpu.call(
                        &job.call,
                        RawShape { copy, ..self.shape(table, job.part(range), ADD) },
                    )
                }
            }
            free().push(copy);
        })
    }

    /// Carries or rounds all of a table's cells.
    fn settle(&self, table: Table, phase: u32) -> Result<()> {
        let (job, shape) = (self.job, self.shape(table, self.job.items, phase));
        let cells = table.cells[0] as usize..table.cells[1] as usize;
        match job.cpu() {
            _ if cells.is_empty() => Ok(()),
            // SAFETY: this phase reads no items, and the table and the output are this launch's own.
            None => unsafe {
                job.launch(shape, Work::AtOnce(cells.len().div_ceil(32).min(1 << 30) as u32))
            },
            Some(cpu) => job.share(cpu, cells, [1, 1 << 13], |ranges| {
                for Range { start, end } in ranges {
                    // SAFETY: this phase reads no items, and no other part has these cells.
                    unsafe {
                        cpu.call(&job.call, RawShape { part: [start as u64, end as u64], ..shape })
                    }
                }
            }),
        }
    }
}

fn seen(table: &Scratch) -> Result<Seen> {
    let mut header = [0; HEADER_WORDS];
    table.read(0, &mut header).map(|()| Seen::of(&header))
}
