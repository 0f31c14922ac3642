//! The stencil's algorithm, which both devices share. They differ only in their [`Workers`].
//!
//! The phases of a step are separated by barriers. In each phase a tile belongs to one worker, which
//! writes only that tile's values, and reads other tiles only in planes that the phase does not write.

use super::slot::{Mark, OUTFLOW_PLANES, Slot, TILE_WIDTH};
use super::workers::{TileTask, TileValues, Workers};
use super::{Counters, FIELDS, Job, RawShape, Record, Seed, Source, Stencil, TILE};
use crate::shared::Shared;
use core::marker::PhantomData;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

// The bits of `Mark::Flags`.
/// The tile has a live cell.
const ALIVE: u32 = 1;
/// The tile's planes of outflows are not all zeros.
const SENDING: u32 = 2;
/// The bits from this one up hold 1 + the index of the tile's first source, or 0 if it has none.
const SOURCE_SHIFT: u32 = 2;

/// Masks of the 3 × 3 tiles centred on a tile, in row-major order: all nine, and the centre.
const ALL_AROUND: u32 = 0x1ff;
const ITSELF: u32 = 1 << 4;

const _: () = assert!(TILE_WIDTH == 8 && TILE == 32, "`tiles_around` has masks for 8 × 4 cells");

/// Takes a mask of a tile's cells, and returns the mask of the 3 × 3 tiles that may hold one of those
/// cells or a neighbour of one. Both masks are in row-major order.
#[inline(always)]
fn tiles_around(cells: u32) -> u32 {
    const LEFT_COLUMN: u32 = 0x0101_0101;
    let across = |cells: u32| {
        u32::from(cells & LEFT_COLUMN != 0)
            | u32::from(cells != 0) << 1
            | u32::from(cells & LEFT_COLUMN << 7 != 0) << 2
    };
    across(cells & 0xff) | across(cells) << 3 | across(cells >> 24) << 6
}

/// A flag as a value, so that it can travel in [`TileValues`].
#[inline(always)]
fn number(flag: bool) -> f64 {
    if flag { 1.0 } else { 0.0 }
}

/// Runs the job with this index.
///
/// # Safety
///
/// The arrays must be as [`RawShape`] describes them, and must include this job. Every thread of the
/// workers must make this call, and nothing else may use the job's slot, counters or records meanwhile.
#[inline(always)]
pub(super) unsafe fn run_job<K: Stencil, W: Workers>(
    workers: &mut W,
    shape: &RawShape,
    index: usize,
) {
    // SAFETY: `index` is in bounds for the jobs and counters, and for the rules if the job advances. The
    // job's items are in bounds for its sources or records, and a job that reads has a record for each
    // cell of its listed tiles. Every offset has a seed. The weights are only accessed atomically.
    unsafe {
        let job = shape.jobs.pointer::<Job>().add(index).read();
        let counters = shape.counters.pointer::<Counters>().add(index);
        let slot = Slot::new(shape, job.slot, counters);
        let (first, count) = (job.first_item as usize, job.end_item - job.first_item);
        let seeds = shape.seeds.pointer::<Seed>();
        let records = shape.records.pointer::<Record>().wrapping_add(first);
        match job.task {
            Job::FILL => workers.for_each(slot.layout.padded_cells(), |offset| {
                // Zeros are not written, so on a CPU the pages of untouched planes are never mapped.
                let fields = K::seed(seeds.add(offset as usize).read()).into_iter().enumerate();
                for (plane, value) in fields.filter(|(_, value)| value.to_bits() != 0) {
                    slot.set(plane, offset as usize, value);
                }
            }),
            Job::CLEAR => for_each_listed_cell(workers, &slot, |_, tile, offset| {
                let fields =
                    K::seed(seeds.add(offset).read()).into_iter().chain([0.0; OUTFLOW_PLANES]);
                fields.enumerate().for_each(|(plane, value)| slot.set(plane, offset, value));
                for mark in [Mark::Listed, Mark::Woken, Mark::Touched, Mark::Flags] {
                    slot.mark(tile, mark).store(0, Relaxed);
                }
            }),
            Job::WRITE => workers.for_each(count, |item| {
                let Record { offset, fields } = records.add(item as usize).read();
                (0..FIELDS).for_each(|plane| slot.set(plane, offset as usize, fields[plane]));
                let tile = slot.layout.tile_of(offset as u32);
                slot.add_to_list(tile);
                slot.mark(tile, Mark::Flags).fetch_or(u32::from(K::is_alive(fields)), Relaxed);
            }),
            Job::READ => for_each_listed_cell(workers, &slot, |item, _, offset| {
                let fields = slot.cell(offset).canonical();
                records.add(item as usize).write(Record { offset: offset as u64, fields });
            }),
            _ => {
                let rule = shape.rules.pointer::<K::Rule>().add(index).read();
                let sources = shape.sources.pointer::<Source>().add(first);
                let sources = core::slice::from_raw_parts(sources, count as usize);
                let stepper = Stepper::<K, W> { workers: PhantomData, slot, rule, sources };
                let weight = [&raw mut (*counters).weight.total, &raw mut (*counters).weight.most];
                stepper.advance(workers, job, weight.map(|part| AtomicU64::from_ptr(part)));
            }
        }
    }
}

/// Calls `visit(number, tile, offset)` on each cell of the listed tiles, numbering them from 0.
#[inline(always)]
fn for_each_listed_cell(workers: &impl Workers, slot: &Slot, visit: impl Fn(u32, u32, usize)) {
    workers.for_each(slot.listed() * TILE, |item| {
        let tile = slot.tile(item / TILE);
        visit(item, tile, slot.layout.offset_in(tile, item % TILE / TILE_WIDTH, item % TILE_WIDTH));
    });
}

/// Advances one slot.
struct Stepper<'a, K: Stencil, W> {
    workers: PhantomData<W>,
    slot: Slot<'a>,
    rule: K::Rule,
    sources: &'a [Source],
}

impl<K: Stencil, W: Workers> Stepper<'_, K, W> {
    /// Takes a job's steps, and then accumulates the total and the largest weight in `weight`.
    ///
    /// A step's sources are applied at the end of the step before, which saves a third barrier.
    #[inline(always)]
    fn advance(&self, workers: &mut W, job: Job, weight: [&AtomicU64; 2]) {
        let (slot, done, last) = (&self.slot, job.steps_done, job.last_step);
        let get = |tile, mark| slot.mark(tile, mark).load(Relaxed);
        self.start_sources(workers, done + 1);
        workers.barrier();
        let mut listed = slot.listed();
        // Sending lengthens the list, so every worker must have read its length first.
        workers.barrier();

        for step in done + 1..last + 1 {
            let is_awake = |index| {
                let tile = slot.tile(index);
                let (flags, woken) = (get(tile, Mark::Flags), get(tile, Mark::Woken));
                let awake = (woken == step) | (step == done + 1);
                (awake & (flags & (ALIVE | SENDING) != 0), TileTask { tile, flags, touched: 0 })
            };
            workers.for_each_tile(
                listed,
                is_awake,
                #[inline(always)]
                |task| self.send(task.tile, task.flags, step),
            );
            workers.barrier();

            listed = slot.listed();
            let has_work = |index| {
                let tile = slot.tile(index);
                let (flags, touched) = (get(tile, Mark::Flags), get(tile, Mark::Touched) == step);
                (touched | (flags != 0), TileTask { tile, flags, touched: touched.into() })
            };
            workers.for_each_tile(
                listed,
                has_work,
                #[inline(always)]
                |TileTask { tile, flags, touched }| {
                    if !((touched == 0) & (flags == ALIVE) && self.rest(tile)) {
                        self.settle(tile, flags, step, step < last);
                    }
                },
            );
            workers.barrier();
        }

        let any = |index| (true, TileTask { tile: slot.tile(index), flags: 0, touched: 0 });
        workers.for_each_tile(
            listed,
            any,
            #[inline(always)]
            |task| self.finish(task.tile, weight),
        );
    }

    /// The sources of a tile, given its [`Mark::Flags`].
    #[inline(always)]
    fn sources_of(&self, tile: u32, flags: u32) -> impl Iterator<Item = &Source> {
        let from_first = self.sources.get(((flags >> SOURCE_SHIFT) as usize).wrapping_sub(1)..);
        from_first.unwrap_or_default().iter().take_while(move |source| source.tile == tile)
    }

    /// Applies the sources for the first step, and records each tile's first source in its flags.
    #[inline(always)]
    fn start_sources(&self, workers: &W, step: u32) {
        let slot = &self.slot;
        workers.for_each(
            self.sources.len() as u32,
            #[inline(always)]
            |index| {
                let Source { offset, tile, amount } = self.sources[index as usize];
                let fields = K::feed(&self.rule, step, slot.cell(offset as usize), amount);
                (0..FIELDS).for_each(|plane| slot.set(plane, offset as usize, fields[plane]));
                if index == 0 || self.sources[index as usize - 1].tile != tile {
                    slot.add_to_list(tile);
                    slot.mark(tile, Mark::Flags)
                        .fetch_or((index + 1) << SOURCE_SHIFT | ALIVE, Relaxed);
                }
            },
        );
    }

    /// The first phase of a step: stores a tile's outflows, and marks the tiles that they may enter.
    #[inline(always)]
    fn send(&self, tile: u32, flags: u32, step: u32) {
        let (slot, rule) = (&self.slot, &self.rule);
        let may_flow = W::compute(
            slot,
            tile,
            #[inline(always)]
            |offset| [number(K::stirs(rule, slot.cell(offset), &slot.around(offset)))],
        );
        let flowing = may_flow.nonzero(0);
        if flowing != 0 {
            let flows = W::compute(
                slot,
                tile,
                #[inline(always)]
                |offset| {
                    let ([a, b, c, d, e, f, g, h], label) =
                        K::send(rule, slot.cell(offset), &slot.around(offset));
                    [a, b, c, d, e, f, g, h, label]
                },
            );
            flows.store::<OUTFLOW_PLANES>(slot, tile, FIELDS);
            W::for_each_bit(
                tiles_around(flowing),
                #[inline(always)]
                |which| {
                    let near = slot.layout.tile_near(tile, which);
                    slot.mark(near, Mark::Touched).store(step, Relaxed);
                    slot.add_to_list(near);
                },
            );
            self.set_flags(tile, flags, flags | SENDING);
        } else if flags & SENDING != 0 {
            W::compute(slot, tile, |_| [0.0; OUTFLOW_PLANES])
                .store::<OUTFLOW_PLANES>(slot, tile, FIELDS);
            self.set_flags(tile, flags, flags & !SENDING);
        }
    }

    /// The fast path of the second phase, for a tile that no flow has touched. Returns false, with
    /// nothing changed, if some cell needs the full update after all.
    #[inline(always)]
    fn rest(&self, tile: u32) -> bool {
        let drifted = W::compute(
            &self.slot,
            tile,
            #[inline(always)]
            |offset| {
                let attempt = K::rest(&self.rule, self.slot.cell(offset));
                [attempt.value, number(!attempt.sure)]
            },
        );
        let sure = drifted.nonzero(1) == 0;
        if sure {
            drifted.store::<1>(&self.slot, tile, K::DRIFTING);
        }
        sure
    }

    /// The second phase of a step: updates a tile's cells, applies the next step's sources if there are
    /// `more_steps`, and wakes the tiles near a disturbed cell.
    #[inline(always)]
    fn settle(&self, tile: u32, flags: u32, step: u32, more_steps: bool) {
        let (slot, rule) = (&self.slot, &self.rule);
        // Each cell's new fields, followed by two flags: whether it is alive, and whether it is disturbed.
        let mut cells = W::compute(
            slot,
            tile,
            #[inline(always)]
            |offset| {
                let (before, (sent, received)) = (slot.cell(offset), slot.flows(offset));
                let after @ [a, b, c, d, e] = K::settle(rule, step, before, sent, &received);
                [a, b, c, d, e, number(K::is_alive(after)), number(K::disturbs(before, after))]
            },
        );
        let mut alive = cells.nonzero(FIELDS) != 0;
        let mut woken =
            tiles_around(cells.nonzero(FIELDS + 1)) | if flags & SENDING != 0 { ITSELF } else { 0 };
        if more_steps && flags >> SOURCE_SHIFT != 0 {
            (alive, woken) = (true, ALL_AROUND);
            for source in self.sources_of(tile, flags) {
                cells.update(
                    slot.layout.lane_of(tile, source.offset),
                    #[inline(always)]
                    |[a, b, c, d, e, ..]| {
                        let [a, b, c, d, e] =
                            K::feed(rule, step + 1, [a, b, c, d, e], source.amount);
                        [a, b, c, d, e, 0.0, 0.0]
                    },
                );
            }
        }
        cells.store_changes::<FIELDS>(slot, tile);
        W::for_each_bit(
            woken,
            #[inline(always)]
            |which| {
                slot.mark(slot.layout.tile_near(tile, which), Mark::Woken).store(step + 1, Relaxed);
            },
        );
        self.set_flags(tile, flags, flags & !ALIVE | u32::from(alive));
    }

    /// Adds a tile's cells to the slot's weight, and removes this job's sources from its flags.
    #[inline(always)]
    fn finish(&self, tile: u32, [total, most]: [&AtomicU64; 2]) {
        let slot = &self.slot;
        let flags = slot.mark(tile, Mark::Flags).load(Relaxed);
        let alive = W::compute(slot, tile, |offset| [number(K::is_alive(slot.cell(offset)))]);
        let mut counted = alive.nonzero(0);
        for source in self.sources_of(tile, flags).filter(|source| source.amount == 0.0) {
            counted &= !(1 << slot.layout.lane_of(tile, source.offset));
        }
        W::for_each_bit(counted, |lane| {
            let cell = slot.cell(slot.layout.offset_in(tile, lane / TILE_WIDTH, lane % TILE_WIDTH));
            total.fetch_add(K::weight(cell), Relaxed);
            most.fetch_max(K::weight(cell), Relaxed);
        });
        self.set_flags(tile, flags, flags & (ALIVE | SENDING));
    }

    /// Stores a tile's flags if they have changed, from one thread of its worker.
    #[inline(always)]
    fn set_flags(&self, tile: u32, was: u32, now: u32) {
        W::for_each_bit((was != now).into(), |_| {
            self.slot.mark(tile, Mark::Flags).store(now, Relaxed)
        });
    }
}
