//! What a crew does for a job. The devices differ only in their [`Crew`] and [`Lanes`].
//!
//! In each phase one worker has each tile. It writes that tile's numbers alone, and reads only
//! planes that the phase does not write elsewhere.

use super::crew::{Crew, Lanes};
use super::slot::{Mark, SENT_PLANES, Slot};
use super::{FIELDS, Job, RawShape, Record, Report, Seed, Source, Stencil, TILE};
use crate::shared::Shared;
use core::marker::PhantomData;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

// The bits of `Mark::Own`. Above them is one more than the index of the tile's first source.
const ALIVE: u32 = 1;
/// Its planes of parcels are not all zeros.
const SENDING: u32 = 2;
const SOURCE_SHIFT: u32 = 2;

/// All of the 3 × 3 tiles around a tile, and the tile itself.
const ALL_AROUND: u32 = 0x1ff;
const ITSELF: u32 = 1 << 4;

/// The tiles that hold any of some cells, or a neighbour of one. Both are bits counted by rows.
#[inline(always)]
fn reach(cells: u32) -> u32 {
    const LEFT: u32 = 0x0101_0101;
    let across = |cells: u32| {
        u32::from(cells & LEFT != 0)
            | u32::from(cells != 0) << 1
            | u32::from(cells & LEFT << 7 != 0) << 2
    };
    across(cells & 0xff) | across(cells) << 3 | across(cells >> 24) << 6
}

#[inline(always)]
fn number(flag: bool) -> f64 {
    if flag { 1.0 } else { 0.0 }
}

/// Does one job.
///
/// # Safety
///
/// The shape's arrays must be as it describes them, with every place outside the margin. The whole
/// crew must make this call, and nothing else may use the job's slot, report or records meanwhile.
#[inline(always)]
pub(super) unsafe fn work<K: Stencil, C: Crew>(crew: &mut C, shape: &RawShape, index: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        let job = shape.jobs.pointer::<Job>().add(index).read();
        let report = shape.reports.pointer::<Report>().add(index);
        let slot = Slot::new(shape, job.slot, report);
        let (first, count) = (job.items[0] as usize, job.items[1] - job.items[0]);
        let seeds = shape.seeds.pointer::<Seed>();
        let records = shape.records.pointer::<Record>().wrapping_add(first);
        match job.task {
            Job::FILL => crew.each(slot.layout.places(), |place| {
                // Pages that stay zeros then cost a CPU no memory.
                let fields = K::seed(seeds.add(place as usize).read()).into_iter().enumerate();
                for (plane, value) in fields.filter(|(_, value)| value.to_bits() != 0) {
                    slot.set(plane, place as usize, value);
                }
            }),
            Job::CLEAR => each_listed_cell(crew, &slot, |_, tile, place| {
                let fields = K::seed(seeds.add(place).read()).into_iter().chain([0.0; SENT_PLANES]);
                fields.enumerate().for_each(|(plane, value)| slot.set(plane, place, value));
                for mark in [Mark::Listed, Mark::Woken, Mark::Touched, Mark::Own] {
                    slot.mark(tile, mark).store(0, Relaxed);
                }
            }),
            Job::WRITE => crew.each(count, |item| {
                let Record { place, fields } = records.add(item as usize).read();
                (0..FIELDS).for_each(|plane| slot.set(plane, place as usize, fields[plane]));
                let tile = slot.layout.tile_of(place as u32);
                slot.enlist(tile);
                slot.mark(tile, Mark::Own).fetch_or(u32::from(K::is_alive(fields)), Relaxed);
            }),
            Job::READ => each_listed_cell(crew, &slot, |item, _, place| {
                let record = Record { place: place as u64, fields: slot.cell(place).canonical() };
                records.add(item as usize).write(record);
            }),
            _ => {
                let sweep = Sweep::<K, C> {
                    crew: PhantomData,
                    slot,
                    rule: shape.rules.pointer::<K::Rule>().add(index).read(),
                    sources: core::slice::from_raw_parts(
                        shape.sources.pointer::<Source>().add(first),
                        count as usize,
                    ),
                };
                let weight = [&raw mut (*report).weight.total, &raw mut (*report).weight.most];
                sweep.advance(crew, job.steps, weight.map(|part| AtomicU64::from_ptr(part)));
            }
        }
    }
}

/// Visits each cell of the listed tiles, with its count, its tile and its place.
#[inline(always)]
fn each_listed_cell(crew: &impl Crew, slot: &Slot, visit: impl Fn(u32, u32, usize)) {
    crew.each(slot.listed() * TILE, |item| {
        let tile = slot.tile(item / TILE);
        visit(item, tile, slot.layout.place_in(tile, item % TILE / 8, item % 8));
    });
}

struct Sweep<'a, K: Stencil, C> {
    crew: PhantomData<C>,
    slot: Slot<'a>,
    rule: K::Rule,
    sources: &'a [Source],
}

impl<K: Stencil, C: Crew> Sweep<'_, K, C> {
    /// Sources are fed as the step before ends, which spares each step a third barrier.
    #[inline(always)]
    fn advance(&self, crew: &mut C, [done, last]: [u32; 2], weight: [&AtomicU64; 2]) {
        let slot = &self.slot;
        let get = |tile, mark| slot.mark(tile, mark).load(Relaxed);
        self.open_sources(crew, done + 1);
        crew.barrier();
        let mut listed = slot.listed();
        // Sending lengthens the list, so all must have read it first.
        crew.barrier();

        for step in done + 1..last + 1 {
            let is_awake = |index| {
                let tile = slot.tile(index);
                let (own, woken) = (get(tile, Mark::Own), get(tile, Mark::Woken));
                let awake = (woken == step) | (step == done + 1);
                (awake & (own & (ALIVE | SENDING) != 0), [tile, own, 0])
            };
            crew.each_tile(
                listed,
                is_awake,
                #[inline(always)]
                |[tile, own, _]| self.send(tile, own, step),
            );
            crew.barrier();

            listed = slot.listed();
            let has_work = |index| {
                let tile = slot.tile(index);
                let (own, touched) = (get(tile, Mark::Own), get(tile, Mark::Touched) == step);
                (touched | (own != 0), [tile, own, touched.into()])
            };
            crew.each_tile(
                listed,
                has_work,
                #[inline(always)]
                |[tile, own, touched]| {
                    if !((touched == 0) & (own == ALIVE) && self.rest(tile)) {
                        self.settle(tile, own, step, step < last);
                    }
                },
            );
            crew.barrier();
        }

        let any = |index| (true, [slot.tile(index), 0, 0]);
        crew.each_tile(
            listed,
            any,
            #[inline(always)]
            |[tile, ..]| self.close(tile, weight),
        );
    }

    /// The sources of a tile, given its [`Mark::Own`].
    #[inline(always)]
    fn sources_of(&self, tile: u32, own: u32) -> impl Iterator<Item = &Source> {
        let from_first = self.sources.get(((own >> SOURCE_SHIFT) as usize).wrapping_sub(1)..);
        from_first.unwrap_or_default().iter().take_while(move |source| source.tile == tile)
    }

    #[inline(always)]
    fn open_sources(&self, crew: &C, step: u32) {
        let slot = &self.slot;
        crew.each(
            self.sources.len() as u32,
            #[inline(always)]
            |index| {
                let Source { place, tile, amount } = self.sources[index as usize];
                let fields = K::feed(&self.rule, step, slot.cell(place as usize), amount);
                (0..FIELDS).for_each(|plane| slot.set(plane, place as usize, fields[plane]));
                if index == 0 || self.sources[index as usize - 1].tile != tile {
                    slot.enlist(tile);
                    slot.mark(tile, Mark::Own)
                        .fetch_or((index + 1) << SOURCE_SHIFT | ALIVE, Relaxed);
                }
            },
        );
    }

    #[inline(always)]
    fn send(&self, tile: u32, own: u32, step: u32) {
        let (slot, rule) = (&self.slot, &self.rule);
        let stirs = C::lanes(
            slot,
            tile,
            #[inline(always)]
            |place| [number(K::stirs(rule, slot.cell(place), &slot.around(place)))],
        );
        let stirring = stirs.nonzero(0);
        if stirring != 0 {
            let parcels = C::lanes(
                slot,
                tile,
                #[inline(always)]
                |place| {
                    let ([a, b, c, d, e, f, g, h], label) =
                        K::send(rule, slot.cell(place), &slot.around(place));
                    [a, b, c, d, e, f, g, h, label]
                },
            );
            parcels.store::<SENT_PLANES>(slot, tile, FIELDS);
            C::each_bit(
                reach(stirring),
                #[inline(always)]
                |which| {
                    let near = slot.layout.beside(tile, which);
                    slot.mark(near, Mark::Touched).store(step, Relaxed);
                    slot.enlist(near);
                },
            );
            self.set_own(tile, own, own | SENDING);
        } else if own & SENDING != 0 {
            C::lanes(slot, tile, |_| [0.0; SENT_PLANES]).store::<SENT_PLANES>(slot, tile, FIELDS);
            self.set_own(tile, own, own & !SENDING);
        }
    }

    /// False, with nothing changed, if the tile must settle after all.
    #[inline(always)]
    fn rest(&self, tile: u32) -> bool {
        let drifted = C::lanes(
            &self.slot,
            tile,
            #[inline(always)]
            |place| {
                let attempt = K::rest(&self.rule, self.slot.cell(place));
                [attempt.value, number(!attempt.sure)]
            },
        );
        let sure = drifted.nonzero(1) == 0;
        if sure {
            drifted.store::<1>(&self.slot, tile, K::DRIFTING);
        }
        sure
    }

    #[inline(always)]
    fn settle(&self, tile: u32, own: u32, step: u32, more_steps: bool) {
        let (slot, rule) = (&self.slot, &self.rule);
        let mut cells = C::lanes(
            slot,
            tile,
            #[inline(always)]
            |place| {
                let (before, (sent, received)) = (slot.cell(place), slot.parcels(place));
                let after @ [a, b, c, d, e] = K::settle(rule, step, before, sent, &received);
                [a, b, c, d, e, number(K::is_alive(after)), number(K::disturbs(before, after))]
            },
        );
        let mut alive = cells.nonzero(FIELDS) != 0;
        let mut woken =
            reach(cells.nonzero(FIELDS + 1)) | if own & SENDING != 0 { ITSELF } else { 0 };
        if more_steps && own >> SOURCE_SHIFT != 0 {
            (alive, woken) = (true, ALL_AROUND);
            for source in self.sources_of(tile, own) {
                cells.update(
                    slot.layout.lane_of(tile, source.place),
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
        C::each_bit(
            woken,
            #[inline(always)]
            |which| {
                slot.mark(slot.layout.beside(tile, which), Mark::Woken).store(step + 1, Relaxed);
            },
        );
        self.set_own(tile, own, own & !ALIVE | u32::from(alive));
    }

    /// Weighs a tile, and forgets its sources.
    #[inline(always)]
    fn close(&self, tile: u32, [total, most]: [&AtomicU64; 2]) {
        let slot = &self.slot;
        let own = slot.mark(tile, Mark::Own).load(Relaxed);
        let alive = C::lanes(slot, tile, |place| [number(K::is_alive(slot.cell(place)))]);
        let mut counted = alive.nonzero(0);
        for source in self.sources_of(tile, own).filter(|source| source.amount == 0.0) {
            counted &= !(1 << slot.layout.lane_of(tile, source.place));
        }
        C::each_bit(counted, |lane| {
            let cell = slot.cell(slot.layout.place_in(tile, lane / 8, lane % 8));
            total.fetch_add(K::weight(cell), Relaxed);
            most.fetch_max(K::weight(cell), Relaxed);
        });
        self.set_own(tile, own, own & (ALIVE | SENDING));
    }

    #[inline(always)]
    fn set_own(&self, tile: u32, was: u32, now: u32) {
        C::each_bit((was != now).into(), |_| self.slot.mark(tile, Mark::Own).store(now, Relaxed));
    }
}
