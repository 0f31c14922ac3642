//! The options, and the parts of a summary, that every command on orbits shares.

use super::console::{Console, count_of};
use crate::Result;
use crate::error::require;
use crate::orbits::{Absence, Catalogue, FiledSystem, Fleet, ReadOptions};
use crate::time::{Times, format_utc, parse_duration, parse_utc, seconds};
use samebits_kernels::orbit::Fault;
use serde_json::{Value, json};
use std::path::PathBuf;

/// Satellites listed by name in a summary for people. JSON lists them all.
const ABSENCES_SHOWN: usize = 20;

#[derive(clap::Args)]
#[group(id = "run")]
#[command(next_help_heading = "Times and element sets")]
pub struct RunOptions {
    /// The first instant, such as 2026-05-30T12:00:00Z [default: the elements' median epoch]
    #[arg(long, value_name = "UTC", value_parser = parse_utc)]
    start: Option<i64>,
    /// From the first instant to the last, such as 90min, 24h or 7d
    #[arg(long, default_value = "24h", value_parser = parse_duration, allow_hyphen_values = true)]
    duration: i64,
    /// Between instants, such as 1s or 250ms
    #[arg(long, default_value = "1s", value_parser = parse_duration, allow_hyphen_values = true)]
    step: i64,
    /// Warn of a malformed record and go on without it
    #[arg(long)]
    skip_bad: bool,
    /// Accept TLE lines whose checksum is wrong or missing
    #[arg(long)]
    no_checksum: bool,
}

impl RunOptions {
    pub fn fleet_of_files(&self, paths: &[PathBuf], console: &Console) -> Result<Fleet> {
        let options = ReadOptions { skip_bad: self.skip_bad, ignore_checksums: self.no_checksum };
        let catalogue = Catalogue::read(paths, options)?;
        catalogue.skipped.iter().for_each(|cause| console.warn(&format!("skipped {cause}")));
        if catalogue.skipped_count > catalogue.skipped.len() as u64 {
            console
                .warn(&format!("skipped {} in all", count_of(catalogue.skipped_count, "record")));
        }
        let start = self.start.or(catalogue.median_epoch()).unwrap_or_default();
        let fleet =
            Fleet::of_elements(&catalogue.sets, Times::new(start, self.duration, self.step)?);
        fleet.age_warning().inspect(|warning| console.warn(warning));
        if !fleet.absences().is_empty() {
            console.warn(&format!(
                "SGP4 fails for {}; the summary says when",
                count_of(absent_count(&fleet), "satellite")
            ));
        }
        Ok(fleet)
    }

    pub fn fleet_of_filed(&self, system: &FiledSystem) -> Result<Fleet> {
        require!(self.start.is_none(), "a filed system has no date, so --start does not apply");
        Ok(Fleet::of_filed(system, Times::new(0, self.duration, self.step)?))
    }
}

fn absent_count(fleet: &Fleet) -> u64 {
    fleet.absences().chunk_by(|a, b| a.satellite.id == b.satellite.id).count() as u64
}

/// An instant for people.
pub fn time_text(fleet: &Fleet, instant: i64) -> String {
    if fleet.is_dated() { format_utc(instant) } else { format!("{} s", seconds(instant)) }
}

pub fn times_line(fleet: &Fleet) -> String {
    let times = fleet.times();
    format!(
        "Times: {} to {}, every {} s ({})",
        time_text(fleet, times.first()),
        time_text(fleet, times.last()),
        seconds(times.step()),
        count_of(times.count(), "step")
    )
}

/// A fault's name for programs, and its words for people.
fn cause(fault: Fault) -> (&'static str, &'static str) {
    match fault {
        Fault::Decayed => ("decayed", "decayed"),
        Fault::Eccentricity => ("eccentricity", "SGP4's eccentricity left its range"),
        Fault::Diverged => ("diverged", "SGP4's drag terms diverged"),
    }
}

pub fn absence_lines(fleet: &Fleet) -> Vec<String> {
    let absences = fleet.absences();
    let line = |Absence { satellite, fault, from, until }: &Absence| {
        let edge = |word, instant: &Option<i64>| {
            instant.map(|instant| format!(" {word} {}", format_utc(instant)))
        };
        let when =
            [edge("from", from), edge("until", until)].into_iter().flatten().reduce(|a, b| a + &b);
        let who = format!("{} {}", satellite.id, satellite.name);
        format!(
            "  {}{}: {}",
            who.trim_end(),
            when.as_deref().unwrap_or(" throughout"),
            cause(*fault).1
        )
    };
    let title = format!("Dropped: {}", count_of(absent_count(fleet), "satellite"));
    let mut lines: Vec<String> = (!absences.is_empty()).then_some(title).into_iter().collect();
    lines.extend(absences.iter().take(ABSENCES_SHOWN).map(line));
    if absences.len() > ABSENCES_SHOWN {
        lines.push(format!("  and {} more, which --json lists", absences.len() - ABSENCES_SHOWN));
    }
    lines
}

/// The fields of a JSON summary that describe the satellites and times.
pub fn fleet_json(fleet: &Fleet) -> Value {
    let times = fleet.times();
    let dropped = fleet.absences().iter().map(|absence| {
        json!({
            "norad_id": absence.satellite.id,
            "name": absence.satellite.name,
            "cause": cause(absence.fault).0,
            "from_utc": absence.from.map(format_utc),
            "until_utc": absence.until.map(format_utc),
        })
    });
    json!({
        "satellites": fleet.satellite_count(),
        "start_utc": fleet.is_dated().then(|| format_utc(times.first())),
        "duration_s": seconds(times.last() - times.first()),
        "step_s": seconds(times.step()),
        "steps": times.count(),
        "dropped": dropped.collect::<Vec<_>>(),
    })
}
