//! The search for in-line events.
//!
//! Time is cut into *pieces* of [`PIECE`] nanoseconds, which are the study's steps. One kernel screens
//! every satellite, station and piece for those that may hold an event. Another refines each of those
//! candidates to the millisecond.

use super::{InlineEvent, MILLISECOND};
use crate::device::{Mapping, Reduction, option, require};
use crate::orbits::resident::Resident;
use crate::orbits::sites::{check_sites, longitude};
use crate::orbits::{Fleet, Site};
use crate::parts::{Divisible, Draft, Identity, Recipient, items_per_launch};
use crate::{Array, Device, Result};
use rayon::prelude::*;
use samebits_kernels::alpha::Event;
use samebits_kernels::arc::Station;
use samebits_kernels::shapes::map_reduce::{BATCH, Extent, SPAN, TILE};
use samebits_kernels::spectrum::events::{Fragment, PIECE, Refine, Screen, ScreenParams, Zone};
use std::ops::Range;

/// Room for candidates in a launch. One piece of time with more than this raises it.
const CANDIDATES_PER_CHUNK: usize = 1 << 20;
/// Stations times pieces of time in a launch.
const CELLS_PER_CHUNK: usize = 1 << 20;

/// A fleet, stations, and the exclusion zone around the arc as each station sees it.
pub struct EventSearch<'a> {
    pub(super) fleet: &'a Fleet,
    pub(super) sites: Vec<Site>,
    pub(super) stations: Vec<Station>,
    pub(super) zone: Zone,
    min_elevation_deg: f64,
    within_deg: f64,
    gso_lon_deg: Option<f64>,
    most_pieces: usize,
}

/// What a sweep keeps from launch to launch.
struct Run<'a> {
    device: &'a Device,
    resident: Resident<'a>,
    stations: Array<Station>,
    /// How many candidates the reduction has room for.
    capacity: usize,
    reduction: Reduction,
    /// Where the refining kernel is to search: a station, an orbit, and an instant to start from.
    searches: Vec<Event>,
    mapping: Mapping<Refine>,
}

impl<'a> EventSearch<'a> {
    /// Looks for angles under `within_deg` to the arc, or to its point at `gso_lon_deg`, at every
    /// whole millisecond from the fleet's first instant to its last.
    pub fn new(
        fleet: &'a Fleet,
        sites: &[Site],
        min_elevation_deg: f64,
        within_deg: f64,
        gso_lon_deg: Option<f64>,
    ) -> Result<Self> {
        check_sites(sites, min_elevation_deg)?;
        require!(
            within_deg > 0.0 && within_deg <= 90.0,
            option("within") + format!(" takes an angle above 0 and up to 90, not {within_deg}")
        );
        let gso_lon_deg = gso_lon_deg.map(longitude).transpose()?;
        Ok(Self {
            fleet,
            sites: sites.to_vec(),
            stations: sites.iter().map(|site| Station::new(site.horizon)).collect(),
            zone: Zone::new(within_deg, gso_lon_deg, min_elevation_deg),
            min_elevation_deg,
            within_deg,
            gso_lon_deg,
            most_pieces: (CELLS_PER_CHUNK / sites.len()).min(2 * SPAN as usize),
        })
    }

    /// Limits the pieces of time in each launch. No result depends on it.
    pub fn with_chunks_of(self, pieces: usize) -> Self {
        Self { most_pieces: pieces.clamp(1, self.most_pieces), ..self }
    }

    /// The first instant of a step's piece.
    pub(super) fn instant(&self, step: u64) -> i64 {
        (self.fleet.times().first().div_euclid(PIECE) + step as i64) * PIECE
    }

    /// Lists the pieces in which a block of stations may see an event, as the run's searches.
    /// False if they are more than its capacity.
    fn screen(&self, run: &mut Run, steps: &Range<u64>, block: Range<usize>) -> Result<bool> {
        let extent = Extent {
            rows: self.fleet.orbits().len() as u32,
            columns: (steps.end - steps.start) as u32,
            groups: block.len() as u32,
            bins: 1,
        };
        let is_part = block.len() < self.stations.len();
        let part = is_part.then(|| run.device.upload(&self.stations[block.clone()])).transpose()?;
        let tables =
            (&run.resident.orbits, &run.resident.deep, part.as_ref().unwrap_or(&run.stations));
        let start = self.instant(steps.start);
        let params = ScreenParams { start, zone: self.zone };
        run.device.map_reduce::<Screen>(params, tables, extent, &mut run.reduction)?;

        let Some(list) = run.reduction.list() else { return Ok(false) };
        let searches = list.par_iter().map(|&index| {
            let (piece, group, orbit) = extent.place(index);
            let station = block.start as u32 + group;
            Event { instant: start + PIECE * i64::from(piece), station, orbit }
        });
        searches.collect_into_vec(&mut run.searches);
        Ok(true)
    }

    /// The events in the run's searches, cut at the ends of the chunk, in no order.
    fn refine(&self, run: &mut Run) -> Result<Vec<InlineEvent>> {
        let Run { device, resident, stations, searches, mapping, .. } = run;
        // Only what touches an end of its piece, or of its element set, can go on elsewhere.
        let is_whole = |from: &Event, event: &InlineEvent| {
            let [born, gone] = self.fleet.orbits()[from.orbit as usize].live();
            let (before, after) = (event.start - MILLISECOND, event.end + MILLISECOND);
            born <= before && after <= gone && before.div_euclid(PIECE) == after.div_euclid(PIECE)
        };
        let (mut events, mut cut) = (Vec::new(), Vec::new());
        while !searches.is_empty() {
            let tables = (&resident.orbits, &resident.deep, &*stations);
            let fragments = device.map_into(self.zone, tables, 1, searches, mapping)?;
            let each = || searches.par_iter().zip(fragments);
            let found = |whole| {
                each().filter_map(move |(from, fragment)| {
                    self.event(from, fragment).filter(|event| is_whole(from, event) == whole)
                })
            };
            events.par_extend(found(true));
            cut.par_extend(found(false));
            let again: Vec<_> = (each().filter(|(_, fragment)| fragment.again != 0))
                .map(|(from, fragment)| Event { instant: after(from, fragment.again), ..*from })
                .collect();
            searches.clone_from(&again);
        }
        cut.par_sort_unstable_by_key(|event| (event.who(), event.start));
        cut.dedup_by(|next, last| last.absorb(next));
        events.append(&mut cut);
        Ok(events)
    }

    fn event(&self, from: &Event, fragment: &Fragment) -> Option<InlineEvent> {
        (!fragment.alpha_deg.is_nan()).then(|| InlineEvent {
            station: from.station,
            satellite: self.fleet.owners()[from.orbit as usize].key,
            start: after(from, fragment.start),
            peak: after(from, fragment.peak),
            end: after(from, fragment.end),
            min_alpha_deg: fragment.alpha_deg,
            elevation_deg: fragment.elevation_deg,
            arc_lon_deg: fragment.arc_lon_deg,
        })
    }
}

fn after(from: &Event, milliseconds: u16) -> i64 {
    from.instant + i64::from(milliseconds) * MILLISECOND
}

impl Divisible for EventSearch<'_> {
    fn identity(&self) -> Identity {
        let places: Vec<_> = self.sites.iter().map(Site::place).collect();
        let angles =
            [self.min_elevation_deg, self.within_deg, self.gso_lon_deg.unwrap_or(f64::INFINITY)];
        self.fleet.identity("events").with(&places).with(&angles)
    }

    fn steps(&self) -> u64 {
        ((self.fleet.times().last() - self.instant(0)) / PIECE) as u64 + 1
    }

    fn core_seconds(&self) -> f64 {
        let (orbits, deep) =
            (self.fleet.orbits().len() as f64, self.fleet.deep_space().len() as f64);
        let stations = self.sites.len() as f64;
        // Nanoseconds for each piece. The weights are rough fits to timings, and only choose a device.
        let effort = orbits * (5.0 + stations * (5.0 + self.within_deg)) + deep * 1000.0 * stations;
        1e-9 * effort * self.steps() as f64
    }

    fn sweep(&self, device: &Device, steps: Range<u64>, to: &mut dyn Recipient) -> Result<()> {
        let mut run = Run {
            device,
            resident: self.fleet.upload(device)?,
            stations: device.upload(&self.stations)?,
            capacity: CANDIDATES_PER_CHUNK,
            reduction: device.reduction(CANDIDATES_PER_CHUNK)?.unordered(),
            searches: Vec::new(),
            mapping: Mapping::default(),
        };
        // A launch has a tile of pieces and a batch of stations at least, since it culls by those.
        let (units, tile, batch) = (self.sites.len(), TILE as usize, BATCH as usize);
        let cells =
            items_per_launch(device, self.core_seconds() / (self.steps() as f64 * units as f64));
        let most_pieces = self.most_pieces.min((cells / units.min(batch) / tile).max(1) * tile);
        // Chunks start small and follow the rate at which candidates come.
        let (mut done, mut fitting) = (steps.start, tile);
        'chunks: while done < steps.end {
            let kept = to.take_draft(&(done..steps.end)).filter(|draft| {
                draft.units == units
                    && draft.steps.end - done <= self.most_pieces as u64
                    && self.is_valid(&draft.steps, &draft.words)
            });
            let end = steps.end.min(done + fitting.min(most_pieces) as u64);
            let mut draft =
                kept.unwrap_or(Draft { steps: done..end, done: 0, units, words: vec![] });
            run.resident.prepare(self.instant(done), self.instant(draft.steps.end))?;
            let pieces = (draft.steps.end - done) as usize;
            let (first, mut candidates) = (draft.done, 0);
            while draft.done < units {
                let block =
                    draft.done..units.min(draft.done + (cells / pieces / batch).max(1) * batch);
                let has_room = self.screen(&mut run, &draft.steps, block.clone())?;
                candidates += run.reduction.listed();
                let expected = (candidates * units / (block.end - first)).max(1);
                fitting = (pieces * run.capacity * 3 / 4 / expected).clamp(1, 32 * pieces);
                if !has_room {
                    if pieces == 1 {
                        run.capacity = run.reduction.listed() * 3 / 2;
                        run.reduction = device.reduction(run.capacity)?.unordered();
                    }
                    continue 'chunks;
                }
                draft.words.extend_from_slice(bytemuck::cast_slice(&self.refine(&mut run)?));
                draft.done = block.end;
                to.save_draft(&draft)?;
            }
            let events: &mut [InlineEvent] = bytemuck::cast_slice_mut(&mut draft.words);
            events.par_sort_unstable_by_key(|event| (event.start, event.who()));
            done = draft.steps.end;
            to.take(draft.steps, draft.words)?;
        }
        Ok(())
    }

    fn is_valid(&self, steps: &Range<u64>, words: &[u64]) -> bool {
        let times = self.instant(steps.start)..self.instant(steps.end);
        let is_valid = |event: &InlineEvent| {
            (event.station as usize) < self.sites.len()
                && self.fleet.orbit_of(event.satellite).is_some()
                && [times.start, event.start, event.peak, event.end, times.end].is_sorted()
        };
        bytemuck::try_cast_slice(words).is_ok_and(|events| events.par_iter().all(is_valid))
    }
}
