//! A fleet as seen from some stations.

use super::summary::Collector;
use super::survey::{Gathering, Survey};
use super::{RowOutput, StationReport};
use crate::orbits::sites::check_sites;
use crate::orbits::{Fleet, Site};
use crate::{Device, Result};
use samebits_kernels::arc::Station;

/// A fleet, stations, and the elevation above which a satellite counts as sighted.
///
/// [`Options`](super::Options) is the easier way to a survey. This is for a program that has made
/// its own [`Fleet`].
pub struct Study<'a> {
    fleet: &'a Fleet,
    sites: Vec<Site>,
    /// The kernels' form of `sites`.
    pub(super) stations: Vec<Station>,
    min_elevation_deg: f64,
    pub(super) most_steps: usize,
}

impl<'a> Study<'a> {
    /// Checks the stations and the elevation.
    pub fn new(fleet: &'a Fleet, sites: &[Site], min_elevation_deg: f64) -> Result<Self> {
        check_sites(sites, min_elevation_deg)?;
        let stations = sites.iter().map(|site| Station::new(site.horizon)).collect();
        Ok(Self {
            fleet,
            sites: sites.to_vec(),
            stations,
            min_elevation_deg,
            most_steps: usize::MAX,
        })
    }

    /// Limits the instants in each launch. No result depends on it.
    pub fn with_chunks_of(self, steps: usize) -> Self {
        Self { most_steps: steps.max(1), ..self }
    }

    /// The satellites.
    pub fn fleet(&self) -> &'a Fleet {
        self.fleet
    }

    /// The stations.
    pub fn sites(&self) -> &[Site] {
        &self.sites
    }

    /// The least elevation of a sighting.
    pub fn min_elevation_deg(&self) -> f64 {
        self.min_elevation_deg
    }

    /// Summarises each station's sightings, with statistics for alphas under each of `within_deg`,
    /// and writes the sightings to `rows` if that is given. `progress` is told the steps done so far.
    pub fn survey(
        &self,
        device: &Device,
        within_deg: &[f64],
        rows: Option<RowOutput>,
        progress: impl FnMut(u64),
    ) -> Result<Vec<StationReport>> {
        let (target, below_deg) = rows.map(|rows| (rows.target, rows.below_deg)).unzip();
        let survey =
            Survey { study: self, gathering: Gathering::new(within_deg, below_deg, false)? };
        Collector::new(&survey, device, target)?.of_run(progress)?.finish()
    }

    /// For each station, the sightings in each cell of its sky.
    pub(crate) fn sky_counts(
        &self,
        device: &Device,
        progress: impl FnMut(u64),
    ) -> Result<Vec<Vec<u64>>> {
        let survey = Survey { study: self, gathering: Gathering::new(&[], None, true)? };
        Ok(Collector::new(&survey, device, None)?.of_run(progress)?.skies())
    }
}
