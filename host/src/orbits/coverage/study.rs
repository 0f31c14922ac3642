//! A coverage study, which runs in chunks of time and, within each, in blocks of places.

use super::{Places, tally};
use crate::orbits::sites::{check_elevation, check_exclusion, check_sites};
use crate::orbits::{Fleet, Site};
use crate::parts::{Divisible, Draft, Identity, Recipient, items_per_launch};
use crate::{Device, Result};
use rayon::prelude::*;
use samebits_kernels::arc::Station;
use samebits_kernels::shapes::map_reduce::{BATCH, Extent, SPAN, TILE};
use samebits_kernels::spectrum::coverage::{Coverage, CoverageParams};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use strum::{EnumMessage, EnumString, VariantArray};

/// Places times instants in a launch. Each such pair has its service copied to the host.
const CELLS_PER_LAUNCH: usize = 1 << 21;

/// Which usable satellite serves a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumDiscriminants)]
#[strum_discriminants(
    name(ServingRule),
    doc = "Which usable satellite serves a place: a [`Serving`] without its seed.",
    derive(Serialize, Deserialize, EnumMessage, EnumString, VariantArray),
    serde(rename_all = "lowercase"),
    strum(serialize_all = "lowercase", ascii_case_insensitive)
)]
pub enum Serving {
    /// Any of them with equal chance, drawn afresh at each instant.
    Random {
        /// A draw depends only on this, the instant and the satellite.
        seed: u64,
    },
    /// The one at the greatest elevation.
    Highest,
}

/// When a satellite is usable, and which one serves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rules {
    /// The least elevation of a usable satellite.
    pub min_elevation_deg: f64,
    /// The least alpha of a usable satellite. Where no arc is visible, nothing is excluded.
    pub exclusion_deg: f64,
    /// Which of the usable satellites serves.
    pub serving: Serving,
}

/// A coverage study that is ready to run: a fleet, the places to serve, and the rules of service.
pub struct CoverageStudy<'a> {
    pub(super) fleet: &'a Fleet,
    pub(super) places: Places,
    pub(super) rules: Rules,
    most_steps: usize,
}

impl<'a> CoverageStudy<'a> {
    /// Checks the places and the rules.
    pub fn new(fleet: &'a Fleet, places: Places, rules: Rules) -> Result<Self> {
        match &places {
            Places::Stations(sites) => check_sites(sites, rules.min_elevation_deg)?,
            Places::World { .. } => check_elevation(rules.min_elevation_deg)?,
        }
        check_exclusion(rules.exclusion_deg)?;
        Ok(Self { fleet, places, rules, most_steps: usize::MAX })
    }

    /// Limits the instants in each launch. No result depends on it.
    pub fn with_chunks_of(self, steps: usize) -> Self {
        Self { most_steps: steps.max(1), ..self }
    }

    /// The instants in a chunk, and the place-instants in each of its launches.
    fn launch_size(&self, device: &Device) -> (usize, usize) {
        let places = self.places.count();
        let each = self.core_seconds() / (self.steps() as f64 * places as f64);
        let cells = CELLS_PER_LAUNCH.min(items_per_launch(device, each));
        // Culling is cheapest over whole spans, so only a batch of places that is too slow has less.
        let (span, tile) = (SPAN as usize, TILE as usize);
        let instants = match cells / places.min(BATCH as usize) {
            few if few < span => (few / tile).max(1) * tile,
            _ => (cells / places / span).max(1) * span,
        };
        (instants.min(self.most_steps), cells)
    }

    fn params(&self, first_step: u64) -> CoverageParams {
        let (highest, seed) = match self.rules.serving {
            Serving::Random { seed } => (0, seed),
            Serving::Highest => (1, 0),
        };
        let window = self.fleet.window(first_step, self.rules.min_elevation_deg);
        CoverageParams { window, exclusion_deg: self.rules.exclusion_deg, highest, seed }
    }
}

impl Divisible for CoverageStudy<'_> {
    fn identity(&self) -> Identity {
        let places: Vec<f64> = match &self.places {
            Places::Stations(sites) => sites.iter().flat_map(Site::place).collect(),
            Places::World { grid, earth } => vec![grid.cell, earth.shape().radius],
        };
        let CoverageParams { exclusion_deg, highest, seed, .. } = self.params(0);
        (self.fleet.identity("coverage").with(&places))
            .with(&[self.rules.min_elevation_deg, exclusion_deg])
            .with(&[highest, seed])
    }

    fn steps(&self) -> u64 {
        self.fleet.times().count()
    }

    fn core_seconds(&self) -> f64 {
        self.fleet.sighting_seconds(self.places.count(), self.rules.min_elevation_deg)
    }

    fn sweep(&self, device: &Device, steps: Range<u64>, to: &mut dyn Recipient) -> Result<()> {
        let (places, per_band) = (self.places.count(), self.places.per_band());
        let (mut resident, mut reduction) = (self.fleet.upload(device)?, device.reduction(0)?);
        let ((instants, cells), mut done) = (self.launch_size(device), steps.start);
        while done < steps.end {
            let left = done..steps.end;
            let kept = to.take_draft(&left).filter(|draft| {
                draft.units == places
                    && draft.steps.end - done <= CELLS_PER_LAUNCH as u64
                    && self.is_valid(&draft.steps, &draft.words)
            });
            let mut draft = match kept {
                Some(draft) => resident.resume(&draft.steps).map(|()| draft)?,
                None => {
                    let count =
                        resident.advance(done, (left.end - done).min(instants as u64) as usize)?;
                    let words = vec![0; tally::words_for(places, self.places.bands())];
                    Draft { steps: done..done + count as u64, done: 0, units: places, words }
                }
            };
            let columns = (draft.steps.end - done) as usize;
            let block =
                (cells / columns.max(SPAN as usize)).max(1).next_multiple_of(BATCH as usize);
            while draft.done < places {
                let block = draft.done..places.min(draft.done + block);
                let stations: Vec<_> =
                    block.clone().map(|place| Station::new(self.places.horizon(place))).collect();
                let extent = Extent {
                    rows: self.fleet.orbits().len() as u32,
                    columns: columns as u32,
                    groups: block.len() as u32,
                    bins: 2,
                };
                let tables = (&resident.orbits, &resident.deep, &device.upload(&stations)?);
                device.map_reduce::<Coverage>(self.params(done), tables, extent, &mut reduction)?;

                let each =
                    reduction.counts().par_chunks(2).zip(reduction.least().par_chunks(columns));
                let results: Vec<_> =
                    each.map(|(counts, keys)| tally::of_keys(counts, keys)).collect();
                let (tallies, histograms) = tally::split_mut(&mut draft.words, places);
                for (place, (tally, histogram)) in block.clone().zip(&results) {
                    tallies[place] = *tally;
                    tally::add(&mut histograms[place / per_band], histogram);
                }
                draft.done = block.end;
                to.save_draft(&draft)?;
            }
            done = draft.steps.end;
            to.take(draft.steps, draft.words)?;
        }
        Ok(())
    }

    fn join(&self, earlier: &mut [u64], later: &[u64]) -> bool {
        tally::join(earlier, later, self.places.count());
        true
    }

    fn is_valid(&self, steps: &Range<u64>, words: &[u64]) -> bool {
        let most = (steps.end - steps.start)
            * self.fleet.orbits().len().max(self.places.per_band()) as u64;
        words.len() == tally::words_for(self.places.count(), self.places.bands())
            && words.iter().all(|&count| count <= most)
    }
}
