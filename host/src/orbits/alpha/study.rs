//! A fleet seen from some stations: the run, in chunks of time.

use super::rows::{RowOutput, RowWriter};
use super::summary::{Least, StationSummary, Totals};
use crate::device::require;
use crate::device::{Mapping, Reduction};
use crate::orbits::resident::Resident;
use crate::orbits::sites::check_sites;
use crate::orbits::{Fleet, Site};
use crate::{Array, Device, Error, Result};
use samebits_kernels::alpha::{
    ALPHA_BINS, AlphaSurvey, AlphaSurveyParams, Describe, Event, SKY_CELLS, SkySurvey, Window,
};
use samebits_kernels::arc::Station;
use samebits_kernels::shapes::map_reduce::{Extent, NO_KEY, SPAN, TILE};

/// Station-instants in a launch, each of which has its least alpha copied back.
const CELLS_PER_CHUNK: usize = 1 << 20;
/// Station-satellite-instants in a launch, so that progress shows on a CPU.
const PAIRS_PER_CHUNK: usize = 1 << 33;
/// Rows in a launch. One instant with more than this raises it.
const ROWS_PER_CHUNK: usize = 1 << 21;
const MOST_THRESHOLDS: usize = 180;

/// A fleet, stations, and the elevation above which a satellite counts as sighted.
pub struct Study<'a> {
    fleet: &'a Fleet,
    sites: Vec<Site>,
    stations: Vec<Station>,
    min_elevation_deg: f64,
    most_steps: usize,
}

impl<'a> Study<'a> {
    /// Checks the stations and the elevation.
    pub fn new(fleet: &'a Fleet, sites: &[Site], min_elevation_deg: f64) -> Result<Self> {
        check_sites(sites, min_elevation_deg)?;
        let stations = sites.iter().map(|site| Station::new(site.horizon)).collect();
        let steps =
            CELLS_PER_CHUNK.min(PAIRS_PER_CHUNK / fleet.orbits().len().max(1)) / sites.len();
        let unit = if steps > SPAN as usize { SPAN } else { TILE } as usize;
        let most_steps = (steps / unit).max(1) * unit;
        Ok(Self { fleet, sites: sites.to_vec(), stations, min_elevation_deg, most_steps })
    }

    /// Limits the instants in each launch. No result depends on it.
    pub fn with_chunks_of(self, steps: usize) -> Self {
        Self { most_steps: steps.clamp(1, self.most_steps), ..self }
    }

    /// The satellites.
    pub fn fleet(&self) -> &Fleet {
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

    /// Roughly what [`survey`](Self::survey) takes on one CPU core, for choosing a device.
    pub fn core_seconds(&self) -> f64 {
        self.fleet.sighting_seconds(self.sites.len(), self.min_elevation_deg)
    }

    fn window(&self, first_step: u64) -> Window {
        self.fleet.window(first_step, self.min_elevation_deg)
    }

    fn extent(&self, steps: usize, bins: u32) -> Extent {
        Extent {
            rows: self.fleet.orbits().len() as u32,
            columns: steps as u32,
            groups: self.sites.len() as u32,
            bins,
        }
    }

    /// Summarises every sighting, with statistics for alphas under each of `within_deg`, and
    /// writes the sightings if asked. `progress` is told the steps done so far.
    pub fn survey(
        &self,
        device: &Device,
        within_deg: &[f64],
        rows: Option<RowOutput>,
        mut progress: impl FnMut(u64),
    ) -> Result<Vec<StationSummary>> {
        let thresholds =
            checked_thresholds(within_deg, rows.as_ref().and_then(|rows| rows.below_deg))?;
        let mut writer =
            rows.map(|rows| RowWriter::new(rows, self.fleet, &self.sites)).transpose()?;
        let list_below = writer.as_ref().map_or(0, RowWriter::list_below);
        let mut capacity = if writer.is_some() { ROWS_PER_CHUNK } else { 0 };
        let mut run = Run {
            device,
            resident: self.fleet.upload(device)?,
            thresholds: device.upload(&thresholds)?,
            reduction: device.reduction(capacity)?,
        };
        let stations = device.upload(&self.stations)?;
        let bins = ALPHA_BINS + thresholds.len() as u32 + 1;
        let mut totals = vec![Totals::new(bins, &thresholds); self.sites.len()];

        // With rows to write, chunks start small and follow the rate at which rows come.
        let mut fitting = TILE as usize;
        let (mut done, mut mapping) = (0, Mapping::<Describe>::default());
        while done < self.fleet.times().count() {
            let steps = run.resident.advance(
                done,
                self.most_steps.min(if writer.is_some() { fitting } else { usize::MAX }),
            )?;
            let (window, extent) = (self.window(done), self.extent(steps, bins));
            run.launch(AlphaSurveyParams { window, list_below }, &stations, extent)?;
            let listed = run.reduction.listed();
            fitting = (steps * capacity / 2 / listed.max(1)).clamp(1, 8 * steps);
            let Some(list) = run.reduction.list() else {
                if steps == 1 {
                    capacity = listed + listed / 4;
                    run.reduction = device.reduction(capacity)?;
                }
                continue;
            };

            let counts = run.reduction.counts().chunks(bins as usize);
            for ((totals, counts), least) in
                totals.iter_mut().zip(counts).zip(run.reduction.least().chunks(steps))
            {
                totals.add(counts, least, done);
            }
            if let Some(writer) = &mut writer {
                for indices in list.chunks(1 << 17) {
                    let events: Vec<Event> =
                        indices.iter().map(|&index| event(window, extent, index)).collect();
                    let tables = (&run.resident.orbits, &run.resident.deep, &stations);
                    writer
                        .write(&events, device.map_into((), tables, 1, &events, &mut mapping)?)?;
                }
            }
            done += steps as u64;
            progress(done);
        }

        let least = self.find_least(&mut run, &stations, &totals, bins)?;
        writer.map(RowWriter::finish).transpose()?;
        let steps = self.fleet.times().count();
        let summaries = totals.iter().zip(least).zip(&self.stations);
        Ok(summaries
            .map(|((totals, least), station)| totals.summary(steps, least, station.sees_arc()))
            .collect())
    }

    /// Each station knows its least alpha and when it came. This looks again for the satellite.
    fn find_least(
        &self,
        run: &mut Run,
        stations: &Array<Station>,
        totals: &[Totals],
        bins: u32,
    ) -> Result<Vec<Option<Least>>> {
        let extent = Extent { groups: 1, ..self.extent(1, bins) };
        run.reduction = run.device.reduction(extent.rows as usize)?;
        let mut events = Vec::new();
        for (station, totals) in (0..).zip(totals).filter(|(_, totals)| totals.least.0 != NO_KEY) {
            let (key, step) = totals.least;
            let window = self.window(step);
            let alone = run.device.upload(&[self.stations[station as usize]])?;
            run.launch(AlphaSurveyParams { window, list_below: key + 1 }, &alone, extent)?;
            let index = run.reduction.list().and_then(<[u64]>::first);
            let index = index
                .ok_or_else(|| Error::Device("the device did not repeat its own result".into()))?;
            events.push(Event { station, ..event(window, extent, *index) });
        }

        let tables = (&run.resident.orbits, &run.resident.deep, stations);
        let mut least = vec![None; totals.len()];
        for (event, sighting) in
            events.iter().zip(run.device.map_slice::<Describe>((), tables, 1, &events)?)
        {
            let satellite = self.fleet.owners()[event.orbit as usize].clone();
            least[event.station as usize] =
                Some(Least { satellite, instant: event.instant, sighting });
        }
        Ok(least)
    }

    /// For each station, the sightings in each cell of the sky, as [`SkySurvey`] lays them out.
    pub(crate) fn sky_counts(
        &self,
        device: &Device,
        mut progress: impl FnMut(u64),
    ) -> Result<Vec<Vec<u64>>> {
        let cells = (SKY_CELLS * SKY_CELLS) as usize;
        let (mut resident, stations) = (self.fleet.upload(device)?, device.upload(&self.stations)?);
        let mut reduction = device.reduction(0)?;
        let mut skies = vec![vec![0; cells]; self.sites.len()];
        let mut done = 0;
        while done < self.fleet.times().count() {
            let steps = resident.advance(done, self.most_steps)?;
            let tables = (&resident.orbits, &resident.deep, &stations);
            let extent = self.extent(steps, cells as u32 + 1);
            device.map_reduce::<SkySurvey>(self.window(done), tables, extent, &mut reduction)?;
            for (sky, counts) in skies.iter_mut().zip(reduction.counts().chunks(cells + 1)) {
                sky.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
            }
            done += steps as u64;
            progress(done);
        }
        Ok(skies)
    }
}

/// What a survey keeps on its device.
struct Run<'a> {
    device: &'a Device,
    resident: Resident<'a>,
    thresholds: Array<f64>,
    reduction: Reduction,
}

impl Run<'_> {
    fn launch(
        &mut self,
        params: AlphaSurveyParams,
        stations: &Array<Station>,
        extent: Extent,
    ) -> Result<()> {
        let tables = (&self.resident.orbits, &self.resident.deep, stations, &self.thresholds);
        self.device.map_reduce::<AlphaSurvey>(params, tables, extent, &mut self.reduction)
    }
}

fn event(window: Window, extent: Extent, index: u64) -> Event {
    let (column, station, orbit) = extent.place(index);
    Event { instant: window.start + window.step * i64::from(column), station, orbit }
}

/// Refuses impossible angles for a survey, and gives its thresholds in order.
pub(crate) fn checked_thresholds(within_deg: &[f64], below_deg: Option<f64>) -> Result<Vec<f64>> {
    require!(
        within_deg.len() <= MOST_THRESHOLDS,
        "--within takes at most {MOST_THRESHOLDS} angles"
    );
    for &angle in within_deg {
        require!(
            angle > 0.0 && angle <= 180.0,
            "--within takes angles above 0 and up to 180, not {angle}"
        );
    }
    require!(
        below_deg.is_none_or(|angle| angle > 0.0 && angle <= 180.0),
        "--below takes an angle above 0 and up to 180"
    );
    let mut thresholds = within_deg.to_vec();
    thresholds.sort_by(f64::total_cmp);
    thresholds.dedup();
    Ok(thresholds)
}
