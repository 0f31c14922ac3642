//! The parts of a summary that every command on orbits shares.

use super::console::count_of;
use crate::orbits::{Absence, EarthModel, FiledSystem, Fleet, Site};
use crate::time::{format_utc, seconds};
use samebits_kernels::orbit::Fault;
use serde_json::{Value, json};

/// Satellites listed by name in a summary for people. JSON lists them all.
const ABSENCES_SHOWN: usize = 20;

/// What a summary starts with.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub system: Option<&'a FiledSystem>,
    pub fleet: &'a Fleet,
    pub earth: EarthModel,
    pub min_elevation_deg: f64,
}

impl Scene<'_> {
    pub fn json(&self) -> Value {
        let mut summary = fleet_json(self.fleet);
        summary["constellation"] = json!(self.system.map(|system| json!({
            "name": system.name,
            "assumptions": system.assumptions,
            "min_elevation_deg": system.min_elevation_deg,
            "exclusion_deg": system.exclusion_deg,
            "nco": system.nco,
        })));
        summary["min_elevation_deg"] = self.min_elevation_deg.into();
        summary["earth"] = json!(self.earth);
        summary
    }

    pub fn lines(&self, times_line: String) -> Vec<String> {
        let satellites = count_of(self.fleet.satellite_count() as u64, "satellite");
        let mut lines = match self.system {
            Some(system) => system_lines(system, &satellites),
            None => vec![format!("Orbits: {satellites}, by SGP4")],
        };
        lines.push(times_line);
        lines.push(format!("Minimum elevation: {}°", self.min_elevation_deg));
        lines.push(format!("Earth: {}", self.earth));
        lines.extend(absence_lines(self.fleet));
        lines
    }
}

fn system_lines(system: &FiledSystem, satellites: &str) -> Vec<String> {
    let mut lines =
        vec![format!("Orbits: {}, {satellites}, by S.1503's Kepler + J2 model", system.name)];
    let rules = [
        system.min_elevation_deg.map(|angle| format!("minimum elevation {angle}°")),
        system.exclusion_deg.map(|angle| format!("exclusion angle {angle}°")),
        system.nco.map(|nco| format!("Nco {nco}")),
    ];
    let rules = rules.into_iter().flatten().reduce(|a, b| format!("{a}, {b}"));
    lines.extend(rules.map(|rules| format!("  Filed: {rules}")));
    lines.extend(system.assumptions.iter().map(|assumption| format!("  Assumes: {assumption}")));
    lines
}

/// An object with more fields after its own.
pub fn with_fields(mut object: Value, more: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (object.as_object_mut(), more) {
        fields.extend(more);
    }
    object
}

/// A station's name and place, then some fields of its results.
pub fn site_json(site: &Site, results: Value) -> Value {
    let Site { name, lat_deg, lon_deg, height_m, .. } = site;
    with_fields(
        json!({ "name": name, "lat_deg": lat_deg, "lon_deg": lon_deg, "height_m": height_m }),
        results,
    )
}

pub fn absent_count(fleet: &Fleet) -> u64 {
    fleet.absences().chunk_by(|a, b| a.satellite.key == b.satellite.key).count() as u64
}

/// An instant for people.
pub fn time_text(fleet: &Fleet, instant: i64) -> String {
    if fleet.is_dated() { format_utc(instant) } else { format!("{} s", seconds(instant)) }
}

/// An instant for programs: UTC as text, or seconds.
pub fn time_json(fleet: &Fleet, instant: i64) -> Value {
    if fleet.is_dated() { format_utc(instant).into() } else { seconds(instant).into() }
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
