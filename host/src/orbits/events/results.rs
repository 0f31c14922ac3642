//! The results of a search: joining the events that span several records, and their table and
//! totals.

use super::{EventReport, EventSearch, InlineEvent, MILLISECOND, StationReport};
use crate::Result;
use crate::files::{Column, TableTarget, TableWriter, Value, Value::Float};
use crate::orbits::sites::station_column;
use crate::orbits::{Site, fleet::Row};
use crate::parts::Journal;
use crate::time::{Times, seconds};
use rayon::prelude::*;
use std::collections::HashMap;

type EventRow = Row<InlineEvent>;

/// The running totals of one station's events.
#[derive(Clone, Default)]
struct Totals {
    events: u64,
    cut_short: u64,
    milliseconds: u128,
    longest: Option<InlineEvent>,
    closest: Option<InlineEvent>,
}

impl Totals {
    fn add(&mut self, event: &InlineEvent, times: Times) {
        self.events += 1;
        let (before, after) = (event.start - MILLISECOND, event.end + MILLISECOND);
        self.cut_short += u64::from(before < times.first() || after > times.last());
        self.milliseconds += (event.duration() / MILLISECOND) as u128;
        if self.longest.is_none_or(|longest| event.duration() > longest.duration()) {
            self.longest = Some(*event);
        }
        if self.closest.is_none_or(|closest| event.min_alpha_deg < closest.min_alpha_deg) {
            self.closest = Some(*event);
        }
    }
}

/// How much of an event one of a journal's records holds. Events that reach the end of a record may
/// go on in the next, and are numbered in the order that they start.
enum Piece {
    /// The whole event.
    Whole,
    /// The start of the event with that number.
    Start(usize),
    /// A later piece of the event with that number.
    Continuation(usize),
}

impl EventSearch<'_> {
    /// Visits the events of each record in turn, and says which piece of a whole event each is.
    fn visit_pieces(
        &self,
        journal: &Journal,
        mut visit: impl FnMut(&mut dyn Iterator<Item = (InlineEvent, Piece)>) -> Result<()>,
    ) -> Result<()> {
        // The numbers of the events that reach the end of the latest record, and how many have had
        // a number.
        let (mut open, mut opened) = (HashMap::new(), 0);
        journal.replay(self, |steps, words| {
            let (first, last) = (self.instant(steps.start), self.instant(steps.end) - MILLISECOND);
            let earlier = std::mem::take(&mut open);
            visit(&mut bytemuck::cast_slice::<_, InlineEvent>(words).iter().map(|&event| {
                let known = (event.start == first).then(|| earlier.get(&event.who())).flatten();
                let (index, piece) = match known {
                    Some(&index) => (index, Piece::Continuation(index)),
                    None if event.end == last => (opened, Piece::Start(opened)),
                    None => return (event, Piece::Whole),
                };
                opened = opened.max(index + 1);
                open.extend((event.end == last).then_some((event.who(), index)));
                (event, piece)
            }))
        })
    }

    /// Passes a whole run's events to `take` in batches, in order of start, then station, then
    /// satellite.
    pub fn events(
        &self,
        journal: &Journal,
        mut take: impl FnMut(&[InlineEvent]) -> Result<()>,
    ) -> Result<()> {
        // A first pass joins the few events that span records. Only those are held in memory.
        let mut spanning = Vec::<InlineEvent>::new();
        self.visit_pieces(journal, |events| {
            for (event, piece) in events {
                match piece {
                    Piece::Whole => {}
                    Piece::Start(_) => spanning.push(event),
                    Piece::Continuation(index) => _ = spanning[index].absorb(&event),
                }
            }
            Ok(())
        })?;
        self.visit_pieces(journal, |events| {
            let whole = events.filter_map(|(event, piece)| match piece {
                Piece::Whole => Some(event),
                Piece::Start(index) => Some(spanning[index]),
                Piece::Continuation(_) => None,
            });
            take(&whole.collect::<Vec<_>>())
        })
    }

    /// Returns each station's totals over a whole run. With `rows`, also writes a row for each
    /// event.
    pub fn finish(
        &self,
        journal: &Journal,
        rows: Option<TableTarget>,
    ) -> Result<Vec<StationReport>> {
        journal.check_whole(self)?;
        let mut stations = vec![Totals::default(); self.sites.len()];
        let mut table = rows.map(|target| TableWriter::new(target, self.columns())).transpose()?;
        let times = self.fleet.times();
        self.events(journal, |events| {
            events.iter().for_each(|event| stations[event.station as usize].add(event, times));
            let row = |&event: &InlineEvent| {
                self.fleet.row(
                    event.start,
                    self.fleet.orbit_of(event.satellite).unwrap_or(0) as u32,
                    event,
                )
            };
            let Some(table) = &mut table else { return Ok(()) };
            table.write(&events.par_iter().map(row).collect::<Vec<_>>())
        })?;
        table.map(TableWriter::finish).transpose()?;
        let each = self.sites.iter().zip(&self.stations).zip(stations);
        let report = |((site, station), totals): ((&Site, _), Totals)| StationReport {
            site: site.clone(),
            sees_target: self.zone.applies_to(station),
            events: totals.events,
            cut_short: totals.cut_short,
            total_s: totals.milliseconds as f64 / 1000.0,
            longest: totals.longest.map(|event| EventReport::new(&event, self.fleet)),
            closest: totals.closest.map(|event| EventReport::new(&event, self.fleet)),
        };
        Ok(each.map(report).collect())
    }

    fn columns(&self) -> Vec<Column<EventRow>> {
        let mut columns =
            vec![station_column(&self.sites, |row: &EventRow| row.value.station as usize)];
        columns.extend(self.fleet.satellite_columns());
        columns.extend::<[Column<EventRow>; 3]>(match self.fleet.is_dated() {
            true => [
                Column("start_utc", Value::Utc(3, |row| row.value.start)),
                Column("peak_utc", Value::Utc(3, |row| row.value.peak)),
                Column("end_utc", Value::Utc(3, |row| row.value.end)),
            ],
            false => [
                Column("start_s", Float(|row| seconds(row.value.start))),
                Column("peak_s", Float(|row| seconds(row.value.peak))),
                Column("end_s", Float(|row| seconds(row.value.end))),
            ],
        });
        columns.extend::<[Column<EventRow>; 3]>([
            Column("min_alpha_deg", Float(|row| row.value.min_alpha_deg)),
            Column("elevation_deg", Float(|row| row.value.elevation_deg)),
            Column("arc_lon_deg", Float(|row| row.value.arc_lon_deg)),
        ]);
        columns
    }
}
