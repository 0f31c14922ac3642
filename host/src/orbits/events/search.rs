//! The search, in chunks of time. Its steps are the kernels' pieces.

use super::{InlineEvent, MILLISECOND};
use crate::device::Mapping;
use crate::device::require;
use crate::orbits::fleet::Resident;
use crate::orbits::sites::{check_sites, longitude};
use crate::orbits::{Fleet, Site};
use crate::parts::{Divisible, Identity, Recipient};
use crate::{Array, Device, Result};
use rayon::prelude::*;
use samebits_kernels::alpha::Event;
use samebits_kernels::arc::Station;
use samebits_kernels::shapes::map_reduce::{Extent, SPAN, TILE};
use samebits_kernels::spectrum::events::{Fragment, PIECE, Refine, Screen, ScreenParams, Zone};
use std::ops::Range;

/// Pieces to search in a launch. One piece of time with more than this raises it.
const CANDIDATES_PER_CHUNK: usize = 1 << 20;
/// Stations times pieces of time in a launch.
const CELLS_PER_CHUNK: usize = 1 << 20;

/// A fleet, stations, and the zone that each keeps.
pub struct EventSearch<'a> {
    pub(super) fleet: &'a Fleet,
    pub(super) sites: Vec<Site>,
    pub(super) stations: Vec<Station>,
    pub(super) zone: Zone,
    /// The least elevation, the zone's angle, and the protected longitude or infinity.
    settings: [f64; 3],
    most_pieces: usize,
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
            "--within takes an angle above 0 and up to 90, not {within_deg}"
        );
        let gso_lon_deg = gso_lon_deg.map(longitude).transpose()?;
        Ok(Self {
            fleet,
            sites: sites.to_vec(),
            stations: sites.iter().map(|site| Station::new(site.horizon)).collect(),
            zone: Zone::new(within_deg, gso_lon_deg, min_elevation_deg),
            settings: [min_elevation_deg, within_deg, gso_lon_deg.unwrap_or(f64::INFINITY)],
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

    /// The events in some pieces, cut at the ends of the chunk, by start, station and satellite.
    fn refine(
        &self,
        device: &Device,
        (resident, stations): (&Resident, &Array<Station>),
        (searches, mapping): &mut (Vec<Event>, Mapping<Refine>),
    ) -> Result<Vec<InlineEvent>> {
        // Only what touches an end of its piece, or of its element set, can go on elsewhere.
        let is_whole = |from: &Event, event: &InlineEvent| {
            let [born, gone] = self.fleet.orbits()[from.orbit as usize].live();
            let (before, after) = (event.start - MILLISECOND, event.end + MILLISECOND);
            born <= before && after <= gone && before.div_euclid(PIECE) == after.div_euclid(PIECE)
        };
        let (mut events, mut cut) = (Vec::new(), Vec::new());
        while !searches.is_empty() {
            let tables = (&resident.orbits, &resident.deep, stations);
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
        events.par_sort_unstable_by_key(|event| (event.start, event.who()));
        Ok(events)
    }

    fn event(&self, from: &Event, fragment: &Fragment) -> Option<InlineEvent> {
        (!fragment.alpha_deg.is_nan()).then(|| InlineEvent {
            station: from.station,
            satellite: self.fleet.owners()[from.orbit as usize].id,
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
        self.fleet.identity("events").with(&places).with(&self.settings)
    }

    fn steps(&self) -> u64 {
        ((self.fleet.times().last() - self.instant(0)) / PIECE) as u64 + 1
    }

    fn core_seconds(&self) -> f64 {
        let (orbits, deep) =
            (self.fleet.orbits().len() as f64, self.fleet.deep_space().len() as f64);
        let stations = self.sites.len() as f64;
        let effort =
            orbits * (5.0 + stations * (5.0 + self.settings[1])) + deep * 1000.0 * stations;
        1e-9 * effort * self.steps() as f64
    }

    fn sweep(&self, device: &Device, steps: Range<u64>, to: &mut dyn Recipient) -> Result<()> {
        let (mut resident, stations) = (self.fleet.upload(device)?, device.upload(&self.stations)?);
        let mut capacity = CANDIDATES_PER_CHUNK;
        let mut reduction = device.reduction(capacity)?.unordered();
        let mut room = (Vec::new(), Mapping::default());
        // Chunks start small and follow the rate at which candidates come.
        let (mut done, mut fitting) = (steps.start, TILE as usize);
        while done < steps.end {
            let pieces = fitting.min(self.most_pieces).min((steps.end - done) as usize);
            let (start, end) = (self.instant(done), done + pieces as u64);
            resident.prepare(start, self.instant(end))?;
            let extent = Extent {
                rows: self.fleet.orbits().len() as u32,
                columns: pieces as u32,
                groups: self.stations.len() as u32,
                bins: 1,
            };
            let tables = (&resident.orbits, &resident.deep, &stations);
            let params = ScreenParams { start, zone: self.zone };
            device.map_reduce::<Screen>(params, tables, extent, &mut reduction)?;
            let listed = reduction.listed();
            fitting = (pieces * capacity * 3 / 4 / listed.max(1)).clamp(1, 32 * pieces);
            let Some(list) = reduction.list() else {
                if pieces == 1 {
                    capacity = listed + listed / 2;
                    reduction = device.reduction(capacity)?.unordered();
                }
                continue;
            };

            let searches = list.par_iter().map(|&index| {
                let (piece, station, orbit) = extent.place(index);
                Event { instant: start + PIECE * i64::from(piece), station, orbit }
            });
            searches.collect_into_vec(&mut room.0);
            let events = self.refine(device, (&resident, &stations), &mut room)?;
            to.take(done..end, bytemuck::cast_slice(&events).to_vec())?;
            done = end;
        }
        Ok(())
    }

    fn is_sound(&self, steps: &Range<u64>, words: &[u64]) -> bool {
        let times = self.instant(steps.start)..self.instant(steps.end);
        let is_sound = |event: &InlineEvent| {
            (event.station as usize) < self.sites.len()
                && self.fleet.orbit_of(event.satellite).is_some()
                && [times.start, event.start, event.peak, event.end, times.end].is_sorted()
        };
        bytemuck::try_cast_slice(words).is_ok_and(|events| events.par_iter().all(is_sound))
    }
}
