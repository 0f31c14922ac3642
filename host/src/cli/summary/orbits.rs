//! The summaries of alpha, propagation, events and coverage.

use super::Summary;
use crate::files::count_of;
use crate::orbits::coverage::{self, Band, Comparison};
use crate::orbits::{Absence, FleetReport, SceneReport, alpha, events, propagate};
use samebits_kernels::orbit::Fault;

/// The most dropped satellites that are named, and latitudes that are listed. JSON has them all.
const DROPPED_SHOWN: usize = 20;
const LATITUDES_SHOWN: usize = 18;

pub fn times(FleetReport { span: [first, last], step_s, steps, .. }: &FleetReport) -> String {
    format!("Times: {first} to {last}, every {step_s} s ({})", count_of(*steps, "step"))
}

fn dropped(FleetReport { dropped, dropped_satellites, .. }: &FleetReport) -> Vec<String> {
    let title = format!("Dropped: {}", count_of(*dropped_satellites as u64, "satellite"));
    let mut out = Vec::from_iter((!dropped.is_empty()).then_some(title));
    for Absence { satellite, cause, from_utc, until_utc } in dropped.iter().take(DROPPED_SHOWN) {
        let when = match (from_utc, until_utc) {
            (Some(from), Some(until)) => format!("from {from} until {until}"),
            (Some(from), None) => format!("from {from}"),
            (None, Some(until)) => format!("until {until}"),
            (None, None) => "throughout".into(),
        };
        let cause = match cause {
            Fault::Decayed => "decayed",
            Fault::Eccentricity => "SGP4's eccentricity left its range",
            Fault::Diverged => "SGP4's drag terms diverged",
        };
        out.push(format!("  {satellite} {when}: {cause}"));
    }
    let more = dropped.len().saturating_sub(DROPPED_SHOWN);
    out.extend((more > 0).then(|| format!("  and {more} more, which --json lists")));
    out
}

/// The lines that open a summary, with `times` as the one about the run's instants.
pub fn scene(scene: &SceneReport, times: String) -> Vec<String> {
    let satellites = count_of(scene.fleet.satellites as u64, "satellite");
    let mut out = vec![format!("Orbits: {satellites}, by SGP4")];
    if let Some(system) = &scene.constellation {
        out[0] = format!("Orbits: {}, {satellites}, by S.1503's Kepler + J2 model", system.name);
        let rules = [
            system.min_elevation_deg.map(|angle| format!("minimum elevation {angle}°")),
            system.exclusion_deg.map(|angle| format!("exclusion angle {angle}°")),
            system.nco.map(|nco| format!("Nco {nco}")),
        ];
        let rules = rules.into_iter().flatten().reduce(|a, b| format!("{a}, {b}"));
        out.extend(rules.map(|rules| format!("  Filed: {rules}")));
        out.extend(system.assumptions.iter().map(|assumption| format!("  Assumes: {assumption}")));
    }
    let SceneReport { min_elevation_deg: least, earth, .. } = scene;
    out.extend([times, format!("Minimum elevation: {least}°"), format!("Earth: {earth}")]);
    [out, dropped(&scene.fleet)].concat()
}

impl Summary for propagate::Report {
    fn lines(&self) -> Vec<String> {
        let Self { fleet, frame, .. } = self;
        let [rows, satellites] =
            [count_of(self.rows, "row"), count_of(fleet.satellites as u64, "satellite")];
        let first = format!("{rows} for {satellites}, in the {frame} frame");
        [vec![first, times(fleet)], dropped(fleet)].concat()
    }
}

impl Summary for alpha::positions::Report {
    fn lines(&self) -> Vec<String> {
        let Self { rows, rows_without_arc: hidden, least_alpha_deg, earth } = self;
        let mut out = vec![format!("{}, {hidden} with no visible arc", count_of(*rows, "row"))];
        out.push(format!("Earth: {earth}"));
        out.extend(least_alpha_deg.map(|alpha| format!("Least alpha: {alpha:.9}°")));
        out
    }
}

impl Summary for alpha::Report {
    fn lines(&self) -> Vec<String> {
        let mut out = scene(&self.scene, times(&self.scene.fleet));
        for station in &self.stations {
            let sightings = count_of(station.sightings, "sighting");
            out.extend([String::new(), format!("Station {}: {sightings}", station.site.name)]);
            if !station.sees_arc {
                out.push("  No part of the arc is visible, so there is no alpha.".into());
            }
            out.extend(station.least.iter().flat_map(|least| alphas(station, least)));
        }
        out
    }
}

fn alphas(station: &alpha::StationReport, least: &alpha::Least) -> Vec<String> {
    let alpha::Least { alpha_deg, satellite, time, arc_lon_deg: lon, .. } = least;
    let (elevation, azimuth) = (least.elevation_deg, least.azimuth_deg);
    let place = |name, [x, y, z]: [f64; 3]| format!("    {name:<10}{x:>15.3}{y:>15.3}{z:>15.3} m");
    let mut out = vec![
        format!("  Least alpha {alpha_deg:.9}°: satellite {satellite} at {}", time.value),
        format!("    elevation {elevation:.3}°, azimuth {azimuth:.3}°, arc longitude {lon:.3}°"),
        place("station", least.station_m),
        place("satellite", least.satellite_m),
        place("arc point", least.arc_point_m),
        "    within  share of time  mean satellites  share of sightings".into(),
    ];
    for alpha::Within { alpha_deg, time_share, mean_satellites, sighting_share, .. } in
        &station.within
    {
        let (time, share) = (100.0 * time_share, 100.0 * sighting_share);
        out.push(format!("  {alpha_deg:>7}°{time:>14.3}%{mean_satellites:>17.4}{share:>19.3}%"));
    }
    // A bar for each ten degrees, the longest of 40 characters.
    let bars: Vec<u64> = station.histogram.counts.chunks(10).map(|ten| ten.iter().sum()).collect();
    let longest = bars.iter().copied().fold(1, u64::max);
    let shown = bars.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1);
    out.push("     alpha  share of sightings".into());
    for (from, &count) in (0..).step_by(10).zip(&bars[..shown]) {
        let share = 100.0 * count as f64 / station.sightings as f64;
        let bar = "#".repeat((40 * count).div_ceil(longest) as usize);
        out.push(format!("  {:>8}{share:>8.2}% {bar}", format!("{from}-{}°", from + 10)));
    }
    out
}

impl Summary for events::Report {
    fn lines(&self) -> Vec<String> {
        let [first, last] = self.scene.fleet.span;
        let mut out = scene(&self.scene, format!("Times: {first} to {last}, to the millisecond"));
        let one = |lon| format!("the satellite at {lon}°E");
        let target = self.gso_lon_deg.map_or("the arc".into(), one);
        out.push(format!("Zone: within {}° of {target}", self.within_deg));
        for station @ events::StationReport { site, events, cut_short, .. } in &self.stations {
            out.push(String::new());
            out.push(format!("Station {}: {}", site.name, count_of(*events, "event")));
            out.extend((!station.sees_target).then(|| format!("  It cannot see {target}.")));
            let (Some(long), Some(close)) = (&station.longest, &station.closest) else { continue };
            let (mean, time, angle) =
                (station.total_s / *events as f64, long.duration_s, close.min_alpha_deg);
            let (start, peak) = (long.start.value, close.peak.value);
            out.push(format!(
                "  Mean {mean:.3} s; {cut_short} cut short by the run's start or end"
            ));
            out.push(format!("  Longest {time} s: satellite {} from {start}", long.satellite));
            out.push(format!("  Closest {angle:.9}°: satellite {} at {peak}", close.satellite));
        }
        out
    }
}

impl Summary for coverage::Report {
    fn lines(&self) -> Vec<String> {
        let mut out = scene(&self.scene, times(&self.scene.fleet));
        let random = |seed| format!("a random one serves (seed {seed})");
        let serving = self.seed.map_or("the highest serves".into(), random);
        let usable = format!("satellites with alpha of {}° or more are usable", self.exclusion_deg);
        out.push(format!("Exclusion: {usable}, and {serving}"));
        let (places, bands) = (self.coverage.places().count() as u64, &self.bands.value);
        let (all, stride) = match self.grid_deg {
            Some(_) => ("the world, by area", bands.len().div_ceil(LATITUDES_SHOWN)),
            None => ("all stations", 1),
        };
        out.extend(
            self.grid_deg.map(|side| format!("Grid: {} of {side}°", count_of(places, "cell"))),
        );
        out.extend([
            String::new(),
            "        time covered       mean usable     longest outage, s  serving alpha".into(),
            "      zone   no zone     zone  no zone       zone    no zone   10%  50%  90%".into(),
        ]);
        for (index, band) in bands.iter().enumerate().skip(stride / 2).step_by(stride) {
            let shares = self.coverage.serving_share_under(index);
            let bins = [0.1, 0.5, 0.9].map(|share| shares.iter().position(|&under| under >= share));
            let alphas: String =
                bins.iter().flatten().map(|bin| format!("{:>4}°", bin + 1)).collect();
            let name = match &band.band {
                Band::Station(site) => site.name.clone(),
                Band::Latitude { lat_deg } => {
                    format!("latitude {}°", (1e6 * lat_deg).round() / 1e6)
                }
            };
            out.push(figures(band.figures, &alphas, &name));
        }
        out.extend((places > 1).then(|| figures(self.overall, "", all)));
        out
    }
}

fn figures(
    Comparison { with_zone: a, no_zone: b }: Comparison,
    alphas: &str,
    name: &str,
) -> String {
    let shares = format!("{:>9.3}%{:>9.3}%", 100.0 * a.covered_share, 100.0 * b.covered_share);
    let means = format!("{:>9.3}{:>9.3}", a.mean_usable, b.mean_usable);
    let outages = format!("{:>11}{:>11}", a.longest_outage_s, b.longest_outage_s);
    format!("{shares}{means}{outages} {alphas:>15}  {name}")
}
