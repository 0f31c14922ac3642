//! The summary of `samebits alpha`, for people and as JSON. It never names the device.

use super::console::{Console, count_of};
use super::orbit_report::{Scene, site_json, time_json, time_text, times_line};
use crate::Result;
use crate::orbits::{EarthModel, Least, PositionsReport, Site, StationSummary};
use samebits_kernels::DVec3;
use serde_json::{Value, json};

/// Degrees in a bar of the histogram for people, and characters in the longest bar.
const BAR_DEGREES: usize = 10;
const BAR_LENGTH: u64 = 40;

pub struct Report<'a> {
    pub scene: Scene<'a>,
    pub sites: &'a [Site],
    pub stations: &'a [StationSummary],
}

impl Report<'_> {
    pub fn json(&self) -> Value {
        let mut summary = self.scene.json();
        let stations = self.sites.iter().zip(self.stations).map(|(site, station)| {
            site_json(
                site,
                json!({
                    "sees_arc": station.sees_arc,
                    "sightings": station.sightings,
                    "least": station.least.as_ref().map(|least| self.least_json(site, least)),
                    "within": station.within,
                    "histogram": { "bin_width_deg": 1, "counts": station.histogram },
                }),
            )
        });
        summary["stations"] = stations.collect();
        summary
    }

    fn least_json(&self, site: &Site, least: &Least) -> Value {
        let (look, nearest) = (least.sighting.view.look, least.sighting.view.nearest);
        let fleet = self.scene.fleet;
        let (id, time) = if fleet.is_dated() { ("norad_id", "utc") } else { ("sat_id", "time_s") };
        json!({
            "alpha_deg": nearest.alpha_deg,
            "signed_alpha_deg": nearest.signed_alpha_deg,
            id: least.satellite.id,
            "name": least.satellite.name,
            time: time_json(fleet, least.instant),
            "elevation_deg": look.elevation_deg,
            "azimuth_deg": look.azimuth_deg,
            "arc_lon_deg": nearest.arc_lon_deg,
            "station_m": site.horizon.position.to_array(),
            "satellite_m": least.sighting.position.to_array(),
            "arc_point_m": nearest.arc_point.to_array(),
        })
    }

    pub fn lines(&self) -> Vec<String> {
        let mut lines = self.scene.lines(times_line(self.scene.fleet));
        for (site, station) in self.sites.iter().zip(self.stations) {
            lines.push(String::new());
            lines.push(format!(
                "Station {}: {}",
                site.name,
                count_of(station.sightings, "sighting")
            ));
            match &station.least {
                Some(least) => lines
                    .extend([self.least_lines(site, least), statistics_lines(station)].concat()),
                None if !station.sees_arc => {
                    lines.push("  No part of the arc is visible, so there is no alpha.".into())
                }
                None => {}
            }
        }
        lines
    }

    fn least_lines(&self, site: &Site, least: &Least) -> Vec<String> {
        let (look, nearest) = (least.sighting.view.look, least.sighting.view.nearest);
        let who = format!("{} {}", least.satellite.id, least.satellite.name);
        let when = time_text(self.scene.fleet, least.instant);
        let place = |name: &str, at: DVec3| {
            format!("    {name:<10}{:>15.3}{:>15.3}{:>15.3} m", at.x, at.y, at.z)
        };
        vec![
            format!(
                "  Least alpha {:.9}°: satellite {} at {when}",
                nearest.alpha_deg,
                who.trim_end()
            ),
            format!(
                "    elevation {:.3}°, azimuth {:.3}°, arc longitude {:.3}°",
                look.elevation_deg, look.azimuth_deg, nearest.arc_lon_deg
            ),
            place("station", site.horizon.position),
            place("satellite", least.sighting.position),
            place("arc point", nearest.arc_point),
        ]
    }
}

fn statistics_lines(station: &StationSummary) -> Vec<String> {
    let mut lines =
        vec!["    within  share of time  mean satellites  share of sightings".to_owned()];
    for within in &station.within {
        let (time, sightings) = (100.0 * within.time_share, 100.0 * within.sighting_share);
        lines.push(format!(
            "  {:>7}°{time:>14.3}%{:>17.4}{sightings:>19.3}%",
            within.alpha_deg, within.mean_satellites
        ));
    }
    let bars: Vec<u64> =
        station.histogram.chunks(BAR_DEGREES).map(|counts| counts.iter().sum()).collect();
    let longest = bars.iter().copied().fold(1, u64::max);
    let shown = bars.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1);
    lines.push("     alpha  share of sightings".into());
    for (from, &count) in (0..).step_by(BAR_DEGREES).zip(&bars[..shown]) {
        let (range, share) = (
            format!("{from}-{}°", from + BAR_DEGREES),
            100.0 * count as f64 / station.sightings as f64,
        );
        lines.push(format!(
            "  {range:>8}{share:>8.2}% {}",
            "#".repeat((count * BAR_LENGTH).div_ceil(longest) as usize)
        ));
    }
    lines
}

pub fn positions(console: &Console, report: &PositionsReport, earth: EarthModel) -> Result<()> {
    let json = || {
        json!({
            "rows": report.rows,
            "rows_without_arc": report.rows_without_arc,
            "least_alpha_deg": report.least_alpha_deg,
            "earth": earth,
        })
    };
    let mut lines = vec![format!(
        "{}, {} with no visible arc",
        count_of(report.rows, "row"),
        report.rows_without_arc
    )];
    lines.push(format!("Earth: {earth}"));
    lines.extend(report.least_alpha_deg.map(|alpha| format!("Least alpha: {alpha:.9}°")));
    console.summary(json, || lines)
}
