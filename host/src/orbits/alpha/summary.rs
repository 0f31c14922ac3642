//! From a survey's records to each station's report, and the table of sightings.

use super::rows::RowWriter;
use super::survey::{OnDevice, SKY, Survey};
use super::{Least, StationReport, Within};
use crate::device::Mapping;
use crate::files::TableTarget;
use crate::orbits::Histogram;
use crate::parts::{Divisible, Journal};
use crate::time::DAY;
use crate::{Device, Error, Result};
use samebits_kernels::alpha::{ALPHA_BINS, Describe, Event};
use samebits_kernels::shapes::map_reduce::NO_KEY;
use std::ops::Range;

/// The most sightings that one launch works out for the table.
const ROWS_PER_LAUNCH: usize = 1 << 17;

/// Takes a survey's records in order of time. It sums them, and writes the sightings that they list.
pub(super) struct Collector<'a> {
    survey: &'a Survey<'a>,
    on: OnDevice<'a>,
    /// The totals and least alphas so far, as in a record.
    words: Vec<u64>,
    table: Option<RowWriter<'a>>,
    mapping: Mapping<Describe>,
}

impl<'a> Collector<'a> {
    pub fn new(survey: &'a Survey, device: &'a Device, table: Option<TableTarget>) -> Result<Self> {
        let table = table.map(|target| RowWriter::new(target, survey.study)).transpose()?;
        let (on, words) = (survey.upload(device)?, survey.empty_record());
        Ok(Self { survey, on, words, table, mapping: Mapping::default() })
    }

    /// Runs the whole survey, and takes each launch's record as it comes.
    pub fn of_run(mut self, mut progress: impl FnMut(u64)) -> Result<Self> {
        let (survey, device) = (self.survey, self.on.device);
        let mut take = |steps, words: Vec<u64>| self.take(steps, &words, &mut progress);
        survey.sweep(device, 0..survey.steps(), &mut take).map(|()| self)
    }

    /// Takes the records of a whole run.
    pub fn of_journal(mut self, journal: &Journal, mut progress: impl FnMut(u64)) -> Result<Self> {
        journal.replay(self.survey, |steps, words| self.take(steps, words, &mut progress))?;
        Ok(self)
    }

    fn take(
        &mut self,
        steps: Range<u64>,
        words: &[u64],
        mut progress: impl FnMut(u64),
    ) -> Result<()> {
        let Self { survey, on, mapping, .. } = self;
        survey.add(&mut self.words, words);
        let (fleet, pairs) = (survey.study.fleet(), survey.pairs());
        let (times, orbits) = (fleet.times(), fleet.orbits().len() as u64);
        let mut listed = &words[survey.sections()[1]..];
        while let (Some(table), Some(first)) = (&mut self.table, listed.first()) {
            // A resonant orbit is integrated from the start of a launch, so that spans a day at most.
            let end = (first / pairs + 1 + (DAY / times.step()) as u64).saturating_mul(pairs);
            let count = listed.partition_point(|&index| index < end).min(ROWS_PER_LAUNCH);
            let event = |index: &u64| Event {
                instant: times.at(steps.start + index / pairs),
                station: (index % pairs / orbits) as u32,
                orbit: (index % orbits) as u32,
            };
            let events: Vec<Event> = listed[..count].iter().map(event).collect();
            on.resident.prepare(events[0].instant, events[count - 1].instant)?;
            let tables = (&on.resident.orbits, &on.resident.deep, &on.stations);
            table.write(&events, on.device.map_into((), tables, 1, &events, mapping)?)?;
            progress(steps.start + listed[count - 1] / pairs);
            listed = &listed[count..];
        }
        progress(steps.end);
        Ok(())
    }

    fn totals(&self) -> impl Iterator<Item = &[u64]> {
        self.words[..self.survey.sections()[0]].chunks(self.survey.station_words())
    }

    /// For each station, the sightings in each cell of its sky. The survey must have gathered them.
    pub fn skies(&self) -> Vec<Vec<u64>> {
        self.totals().map(|totals| totals[totals.len() - SKY..].to_vec()).collect()
    }

    /// Finishes the table, and gives each station's report.
    pub fn finish(mut self) -> Result<Vec<StationReport>> {
        let least = self.find_least()?;
        self.table.take().map(RowWriter::finish).transpose()?;
        let each = self.totals().zip(least).enumerate();
        Ok(each.map(|(station, (totals, least))| self.report(station, totals, least)).collect())
    }

    /// The records have each station's least alpha and its step. This finds the satellite, by
    /// surveying that step again and listing what is no greater.
    fn find_least(&self) -> Result<Vec<Option<Least>>> {
        let Self { survey, on, .. } = self;
        let (fleet, stations) = (survey.study.fleet(), &survey.study.stations);
        let (mut reduction, mut events) = (on.device.reduction(fleet.orbits().len())?, Vec::new());
        let each = (0..).zip(stations).zip(self.words[survey.sections()[0]..].as_chunks().0);
        for ((station, place), &[key, step]) in each.filter(|(_, least)| least[0] != NO_KEY) {
            let alone = on.device.upload(&[*place])?;
            let extent = survey.launch(on, &alone, &(step..step + 1), key + 1, &mut reduction)?;
            let index = (reduction.list().and_then(<[u64]>::first))
                .ok_or_else(|| Error::Device("the device did not repeat its own result".into()))?;
            let (_, _, orbit) = extent.place(*index);
            events.push(Event { instant: fleet.times().at(step), station, orbit });
        }

        let tables = (&on.resident.orbits, &on.resident.deep, &on.stations);
        let sightings = on.device.map_slice::<Describe>((), tables, 1, &events)?;
        let mut least = vec![None; stations.len()];
        for (Event { instant, station, orbit }, sighting) in events.into_iter().zip(sightings) {
            let (look, nearest) = (sighting.view.look, sighting.view.nearest);
            least[station as usize] = Some(Least {
                alpha_deg: nearest.alpha_deg,
                signed_alpha_deg: nearest.signed_alpha_deg,
                satellite: fleet.owners()[orbit as usize].label(fleet.is_dated()),
                time: fleet.keyed(["utc", "time_s"], fleet.time(instant)),
                elevation_deg: look.elevation_deg,
                azimuth_deg: look.azimuth_deg,
                arc_lon_deg: nearest.arc_lon_deg,
                station_m: stations[station as usize].horizon.position.to_array(),
                satellite_m: sighting.position.to_array(),
                arc_point_m: nearest.arc_point.to_array(),
                sighting,
            });
        }
        Ok(least)
    }

    fn report(&self, station: usize, totals: &[u64], least: Option<Least>) -> StationReport {
        let (thresholds, steps) = (&self.survey.gathering.thresholds, self.survey.steps() as f64);
        let (counts, steps_within) = totals.split_at(self.survey.bins());
        let sightings = counts.iter().sum::<u64>();
        // The sightings under an edge fill one more bin than there are edges below it.
        let under = |edge: f64| {
            let lower = thresholds.iter().filter(|&&threshold| threshold < edge).count();
            counts[..edge.ceil() as usize + lower].iter().sum::<u64>()
        };
        let with_alpha = sightings - counts[counts.len() - 1];
        let up_to =
            |degree: u32| if degree == ALPHA_BINS { with_alpha } else { under(degree.into()) };
        let within = thresholds.iter().zip(steps_within).map(|(&alpha_deg, &steps_within)| {
            let inside = under(alpha_deg);
            Within {
                alpha_deg,
                steps: steps_within,
                sightings: inside,
                time_share: steps_within as f64 / steps,
                mean_satellites: inside as f64 / steps,
                sighting_share: inside as f64 / sightings.max(1) as f64,
            }
        });
        let counts = (0..ALPHA_BINS).map(|degree| up_to(degree + 1) - up_to(degree)).collect();
        let histogram = Histogram { bin_width_deg: 1, counts };
        let site = self.survey.study.sites()[station].clone();
        let sees_arc = self.survey.study.stations[station].sees_arc();
        StationReport { site, sees_arc, sightings, least, within: within.collect(), histogram }
    }
}
