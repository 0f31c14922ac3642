//! An alpha survey as a study that can be cut into ranges of time.
//!
//! All that it gathers is integers, so no way of cutting the run changes a result.

use super::Study;
use crate::device::{Reduction, option, require};
use crate::orbits::Site;
use crate::orbits::resident::Resident;
use crate::parts::{Divisible, Identity, Recipient, items_per_launch};
use crate::{Array, Device, Result};
use samebits_kernels::alpha::{ALPHA_BINS, AlphaSurvey, AlphaSurveyParams, SKY_CELLS, SkySurvey};
use samebits_kernels::arc::Station;
use samebits_kernels::shapes::map_reduce::{Extent, NO_KEY, SPAN, TILE};
use std::ops::Range;

/// Stations times instants in a launch. Each such pair has its least alpha copied to the host.
const CELLS_PER_LAUNCH: usize = 1 << 20;
/// Stations times satellites times instants in a launch.
const PAIRS_PER_LAUNCH: usize = 1 << 33;
/// Room for listed sightings in a launch. One instant with more than this raises it.
const LISTED_PER_LAUNCH: usize = 1 << 21;
const MOST_THRESHOLDS: usize = 180;
/// The cells of one station's sky, as [`SkySurvey`] lays them out.
pub(super) const SKY: usize = (SKY_CELLS * SKY_CELLS) as usize;

/// What a survey records besides its histograms.
#[derive(Clone)]
pub(super) struct Gathering {
    /// The alphas that statistics are wanted under, in increasing order.
    pub thresholds: Vec<f64>,
    /// Whether single sightings are listed and, if only some, the alpha that they are under.
    pub lists_below: Option<Option<f64>>,
    /// Whether the sightings are counted in each cell of each station's sky.
    pub has_skies: bool,
}

impl Gathering {
    /// Refuses impossible angles.
    pub fn new(
        within_deg: &[f64],
        lists_below: Option<Option<f64>>,
        has_skies: bool,
    ) -> Result<Self> {
        require!(
            within_deg.len() <= MOST_THRESHOLDS,
            option("within") + format!(" takes at most {MOST_THRESHOLDS} angles")
        );
        let within = within_deg.iter().map(|&angle| ("within", angle));
        for (name, angle) in within.chain(lists_below.flatten().map(|angle| ("below", angle))) {
            require!(
                angle > 0.0 && angle <= 180.0,
                option(name) + format!(" takes angles above 0 and up to 180, not {angle}")
            );
        }
        let mut thresholds = within_deg.to_vec();
        thresholds.sort_by(f64::total_cmp);
        thresholds.dedup();
        Ok(Self { thresholds, lists_below, has_skies })
    }

    /// The kernel lists the sightings whose key, which is the bits of alpha, is under this.
    fn list_key(&self) -> u64 {
        self.lists_below.map_or(0, |below| below.map_or(NO_KEY, f64::to_bits))
    }
}

/// A study, and what to record of it.
///
/// The record of a range of steps has these sections, in order. Checkpoints hold this layout.
///
/// 1. For each station, its [totals](Self::station_words): the sightings in each of the kernel's
///    bins, the instants with an alpha under each threshold, and with skies the sightings in each cell.
/// 2. For each station, the key of its least alpha or [`NO_KEY`], and the first step to have it.
/// 3. The listed sightings in order, each as `(step * stations + station) * orbits + orbit`, where
///    the step counts from the record's first.
pub(super) struct Survey<'a> {
    pub study: &'a Study<'a>,
    pub gathering: Gathering,
}

/// What a survey keeps on a device.
pub(super) struct OnDevice<'a> {
    pub device: &'a Device,
    pub resident: Resident<'a>,
    pub stations: Array<Station>,
    thresholds: Array<f64>,
}

impl<'a> Survey<'a> {
    /// The kernel's bins. Their edges are the whole degrees and the thresholds, and a last bin holds
    /// the sightings from which no arc is visible.
    pub fn bins(&self) -> usize {
        ALPHA_BINS as usize + self.gathering.thresholds.len() + 1
    }

    /// The length of one station's totals in a record.
    pub fn station_words(&self) -> usize {
        self.bins() + self.gathering.thresholds.len() + SKY * usize::from(self.gathering.has_skies)
    }

    /// Where a record's second and third sections start.
    pub fn sections(&self) -> [usize; 2] {
        let stations = self.study.stations.len();
        [stations * self.station_words(), stations * (self.station_words() + 2)]
    }

    /// The record of no steps.
    pub fn empty_record(&self) -> Vec<u64> {
        let mut words = vec![0; self.sections()[0]];
        words.extend(self.study.stations.iter().flat_map(|_| [NO_KEY, 0]));
        words
    }

    /// Adds the totals and the least alphas of one record to those of another.
    pub fn add(&self, to: &mut [u64], words: &[u64]) {
        let [least, listed] = self.sections();
        to[..least].iter_mut().zip(words).for_each(|(total, count)| *total += count);
        let pairs = to[least..listed].as_chunks_mut::<2>().0.iter_mut();
        pairs.zip(words[least..].as_chunks().0).for_each(|(own, other)| *own = (*own).min(*other));
    }

    pub fn upload(&self, device: &'a Device) -> Result<OnDevice<'a>> {
        Ok(OnDevice {
            device,
            resident: self.study.fleet().upload(device)?,
            stations: device.upload(&self.study.stations)?,
            thresholds: device.upload(&self.gathering.thresholds)?,
        })
    }

    fn extent(&self, steps: &Range<u64>, stations: usize, bins: usize) -> Extent {
        Extent {
            rows: self.study.fleet().orbits().len() as u32,
            columns: (steps.end - steps.start) as u32,
            groups: stations as u32,
            bins: bins as u32,
        }
    }

    /// Surveys some steps from some stations, and lists the sightings with keys under `list_below`.
    pub fn launch(
        &self,
        on: &OnDevice,
        stations: &Array<Station>,
        steps: &Range<u64>,
        list_below: u64,
        reduction: &mut Reduction,
    ) -> Result<Extent> {
        let window = self.study.fleet().window(steps.start, self.study.min_elevation_deg());
        let extent = self.extent(steps, stations.len(), self.bins());
        let tables = (&on.resident.orbits, &on.resident.deep, stations, &on.thresholds);
        let params = AlphaSurveyParams { window, list_below };
        on.device.map_reduce::<AlphaSurvey>(params, tables, extent, reduction).map(|()| extent)
    }

    /// Adds a launch's histograms, and what follows from its least alpha at each step, to a record.
    fn add_launch(&self, words: &mut [u64], steps: &Range<u64>, reduction: &Reduction) {
        let (totals, least) = words.split_at_mut(self.sections()[0]);
        let stations = totals.chunks_mut(self.station_words()).zip(least.as_chunks_mut().0);
        let keys = reduction.least().chunks((steps.end - steps.start) as usize);
        for ((totals, least), (counts, keys)) in
            stations.zip(reduction.counts().chunks(self.bins()).zip(keys))
        {
            totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
            for (total, threshold) in
                totals[self.bins()..].iter_mut().zip(&self.gathering.thresholds)
            {
                // As floats, which the baseline instruction set compares in vectors. `NO_KEY` is a NaN.
                *total +=
                    keys.iter().filter(|&&key| f64::from_bits(key) < *threshold).count() as u64;
            }
            for (step, &key) in steps.clone().zip(keys) {
                if key < least[0] {
                    *least = [key, step];
                }
            }
        }
    }

    /// Counts some steps' sightings in each cell of each station's sky, and adds them to a record.
    fn add_skies(
        &self,
        on: &OnDevice,
        steps: &Range<u64>,
        reduction: &mut Reduction,
        words: &mut [u64],
    ) -> Result<()> {
        let window = self.study.fleet().window(steps.start, self.study.min_elevation_deg());
        // The kernel has one more bin, for sightings below the horizon.
        let extent = self.extent(steps, on.stations.len(), SKY + 1);
        let tables = (&on.resident.orbits, &on.resident.deep, &on.stations);
        on.device.map_reduce::<SkySurvey>(window, tables, extent, reduction)?;
        let each = self.station_words();
        for (totals, counts) in words.chunks_mut(each).zip(reduction.counts().chunks(SKY + 1)) {
            totals[each - SKY..].iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        }
        Ok(())
    }

    /// The most instants in a launch: whole spans or tiles, which are the units of the kernel's culling.
    fn launch_steps(&self, device: &Device) -> usize {
        let orbits = self.study.fleet().orbits().len().max(1);
        let steps = (CELLS_PER_LAUNCH.min(PAIRS_PER_LAUNCH / orbits) / self.study.stations.len())
            .min(items_per_launch(device, self.core_seconds() / self.steps() as f64));
        let unit = if steps > SPAN as usize { SPAN } else { TILE } as usize;
        ((steps / unit).max(1) * unit).min(self.study.most_steps)
    }

    /// Stations times orbits: how many sightings one step can have.
    pub fn pairs(&self) -> u64 {
        (self.study.stations.len() * self.study.fleet().orbits().len()) as u64
    }
}

impl Divisible for Survey<'_> {
    fn identity(&self) -> Identity {
        let places: Vec<_> = self.study.sites().iter().map(Site::place).collect();
        (self.study.fleet().identity("alpha").with(&places))
            .with(&[self.study.min_elevation_deg()])
            .with(&self.gathering.thresholds)
            .with(&[self.gathering.list_key(), self.gathering.has_skies.into()])
    }

    fn steps(&self) -> u64 {
        self.study.fleet().times().count()
    }

    fn core_seconds(&self) -> f64 {
        let (study, passes) = (self.study, if self.gathering.has_skies { 2.0 } else { 1.0 });
        passes * study.fleet().sighting_seconds(study.stations.len(), study.min_elevation_deg())
    }

    fn sweep(&self, device: &Device, steps: Range<u64>, to: &mut dyn Recipient) -> Result<()> {
        let (mut on, most) = (self.upload(device)?, self.launch_steps(device));
        let (lists, list_key) = (self.gathering.lists_below.is_some(), self.gathering.list_key());
        let mut capacity = if lists { LISTED_PER_LAUNCH } else { 0 };
        let (mut reduction, mut skies) = (device.reduction(capacity)?, device.reduction(0)?);
        // With sightings to list, launches start small and follow the rate at which those come.
        let mut fitting = if lists { TILE as usize } else { most };
        // The record under way is of the steps `first..done`.
        let (mut first, mut done, mut words) = (steps.start, steps.start, self.empty_record());
        while done < steps.end {
            let left = (steps.end - done).min(most.min(fitting) as u64);
            let count = on.resident.advance(done, left as usize)?;
            let chunk = done..done + count as u64;
            let extent = self.launch(&on, &on.stations, &chunk, list_key, &mut reduction)?;
            if lists {
                fitting = (count * capacity / 2 / reduction.listed().max(1)).clamp(1, 8 * count);
            }
            let Some(list) = reduction.list() else {
                if count == 1 {
                    capacity = reduction.listed() * 5 / 4;
                    reduction = device.reduction(capacity)?;
                }
                continue;
            };
            words.extend(list.iter().map(|&index| {
                let (column, station, orbit) = extent.place(index);
                (done - first + u64::from(column)) * self.pairs()
                    + u64::from(station) * u64::from(extent.rows)
                    + u64::from(orbit)
            }));
            self.add_launch(&mut words, &chunk, &reduction);
            if self.gathering.has_skies {
                self.add_skies(&on, &chunk, &mut skies, &mut words)?;
            }
            done = chunk.end;
            // Each record holds every station's totals, so records are as few as can be.
            let listed = words.len() - self.sections()[1];
            if done == steps.end || to.is_due() || listed > LISTED_PER_LAUNCH {
                to.take(first..done, std::mem::replace(&mut words, self.empty_record()))?;
                first = done;
            }
            to.report_progress(done - first);
        }
        Ok(())
    }

    fn join(&self, earlier: &mut [u64], later: &[u64]) -> bool {
        let can_join = self.gathering.lists_below.is_none();
        if can_join {
            self.add(earlier, later);
        }
        can_join
    }

    fn is_valid(&self, steps: &Range<u64>, words: &[u64]) -> bool {
        let ([least, listed], count) = (self.sections(), steps.end - steps.start);
        let Some(list) = words.get(listed..) else { return false };
        let most = count * self.study.fleet().orbits().len() as u64;
        let is_in_steps = |&[key, step]: &[u64; 2]| key == NO_KEY || steps.contains(&step);
        words[..least].iter().all(|&total| total <= most)
            && words[least..listed].as_chunks().0.iter().all(is_in_steps)
            && list.is_sorted()
            && list.last().is_none_or(|&last| last < count.saturating_mul(self.pairs()))
            && (list.is_empty() || self.gathering.lists_below.is_some())
    }
}
