//! From a journal to whole events, their table and their summary.

use super::{EventSearch, InlineEvent, MILLISECOND};
use crate::Result;
use crate::files::{Column, TableTarget, TableWriter, Value, Value::Float};
use crate::orbits::fleet::Timed;
use crate::orbits::sites::station_column;
use crate::parts::Journal;
use crate::time::seconds;
use rayon::prelude::*;
use std::collections::HashMap;

/// A station's events, in sum.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StationEvents {
    /// False if the arc, or the protected satellite, is below the horizon. There are then none.
    pub sees_target: bool,
    /// How many there were.
    pub events: u64,
    /// Those that were under way at the run's start or end.
    pub cut_short: u64,
    /// The sum of their durations, in milliseconds.
    pub total_ms: u128,
    /// The earliest of the longest.
    pub longest: Option<InlineEvent>,
    /// The earliest of those with the least angle.
    pub closest: Option<InlineEvent>,
}

impl StationEvents {
    fn add(&mut self, event: &InlineEvent, (first, last): (i64, i64)) {
        self.events += 1;
        self.cut_short +=
            u64::from(event.start - MILLISECOND < first || event.end + MILLISECOND > last);
        self.total_ms += (event.duration() / MILLISECOND) as u128;
        if self.longest.is_none_or(|longest| event.duration() > longest.duration()) {
            self.longest = Some(*event);
        }
        if self.closest.is_none_or(|closest| event.min_alpha_deg < closest.min_alpha_deg) {
            self.closest = Some(*event);
        }
    }
}

#[derive(Clone, Copy)]
struct Row {
    event: InlineEvent,
    orbit: usize,
    id: u32,
}

impl Timed for Row {
    fn instant(&self) -> i64 {
        self.event.start
    }

    fn orbit(&self) -> usize {
        self.orbit
    }

    fn satellite_id(&self) -> u32 {
        self.id
    }
}

/// What one of a journal's records holds of an event.
enum Share {
    /// All of it.
    Whole,
    /// The start of the nth event that reaches the end of its record.
    Start(usize),
    /// More of that.
    More(usize),
}

impl EventSearch<'_> {
    /// Visits each record's events, with their place among those that may go on in the next.
    fn trace(
        &self,
        journal: &Journal,
        mut visit: impl FnMut(&mut dyn Iterator<Item = (InlineEvent, Share)>) -> Result<()>,
    ) -> Result<()> {
        let (mut open, mut opened) = (HashMap::new(), 0);
        journal.replay(self, |steps, words| {
            let (first, last) = (self.instant(steps.start), self.instant(steps.end) - MILLISECOND);
            let earlier = std::mem::take(&mut open);
            visit(&mut bytemuck::cast_slice::<_, InlineEvent>(words).iter().map(|&event| {
                let known = (event.start == first).then(|| earlier.get(&event.who())).flatten();
                let (index, share) = match known {
                    Some(&index) => (index, Share::More(index)),
                    None if event.end == last => (opened, Share::Start(opened)),
                    None => return (event, Share::Whole),
                };
                opened = opened.max(index + 1);
                open.extend((event.end == last).then_some((event.who(), index)));
                (event, share)
            }))
        })
    }

    /// Hands over a whole run's events in batches, by start, then station, then satellite.
    pub fn events(
        &self,
        journal: &Journal,
        mut take: impl FnMut(&[InlineEvent]) -> Result<()>,
    ) -> Result<()> {
        // Only the few events that cross from one record to the next are held in memory.
        let mut long = Vec::<InlineEvent>::new();
        self.trace(journal, |events| {
            for (event, share) in events {
                match share {
                    Share::Whole => {}
                    Share::Start(_) => long.push(event),
                    Share::More(index) => _ = long[index].absorb(&event),
                }
            }
            Ok(())
        })?;
        self.trace(journal, |events| {
            let whole = events.filter_map(|(event, share)| match share {
                Share::Whole => Some(event),
                Share::Start(index) => Some(long[index]),
                Share::More(_) => None,
            });
            take(&whole.collect::<Vec<_>>())
        })
    }

    /// Sums up a whole run for each station, and writes a row for each event if asked.
    pub fn finish(
        &self,
        journal: &Journal,
        rows: Option<TableTarget>,
    ) -> Result<Vec<StationEvents>> {
        journal.check_whole(self)?;
        let none = |station| StationEvents {
            sees_target: self.zone.applies_to(station),
            ..Default::default()
        };
        let mut stations: Vec<_> = self.stations.iter().map(none).collect();
        let mut table = rows.map(|target| TableWriter::new(target, self.columns())).transpose()?;
        let ends = (self.fleet.times().first(), self.fleet.times().last());
        self.events(journal, |events| {
            events.iter().for_each(|event| stations[event.station as usize].add(event, ends));
            let row = |&event: &InlineEvent| {
                let orbit = self.fleet.orbit_of(event.satellite).unwrap_or_default();
                Row { event, orbit, id: self.fleet.owners()[orbit].id }
            };
            table
                .iter_mut()
                .try_for_each(|table| table.write(&events.par_iter().map(row).collect::<Vec<_>>()))
        })?;
        table.map(TableWriter::finish).transpose()?;
        Ok(stations)
    }

    fn columns(&self) -> Vec<Column<Row>> {
        let mut columns = vec![station_column(&self.sites, |row: &Row| row.event.station as usize)];
        columns.extend(self.fleet.satellite_columns());
        columns.extend::<[Column<Row>; 3]>(match self.fleet.is_dated() {
            true => [
                Column("start_utc", Value::Utc(3, |row| row.event.start)),
                Column("peak_utc", Value::Utc(3, |row| row.event.peak)),
                Column("end_utc", Value::Utc(3, |row| row.event.end)),
            ],
            false => [
                Column("start_s", Float(|row| seconds(row.event.start))),
                Column("peak_s", Float(|row| seconds(row.event.peak))),
                Column("end_s", Float(|row| seconds(row.event.end))),
            ],
        });
        columns.extend::<[Column<Row>; 3]>([
            Column("min_alpha_deg", Float(|row| row.event.min_alpha_deg)),
            Column("elevation_deg", Float(|row| row.event.elevation_deg)),
            Column("arc_lon_deg", Float(|row| row.event.arc_lon_deg)),
        ]);
        columns
    }
}
