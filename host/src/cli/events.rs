//! `samebits events`.

use super::console::count_of;
use super::orbit_options::RunOptions;
use super::orbit_report::{Scene, site_json, time_json, time_text, with_fields};
use super::parts::PartOptions;
use super::scene::{SceneOptions, sighting_elevation};
use super::{Common, Console};
use crate::Result;
use crate::orbits::events::{EventSearch, InlineEvent, MILLISECOND, StationEvents};
use crate::orbits::{Fleet, Satellite, Site};
use crate::time::seconds;
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    mut_arg("step", |step| step.help("Has no effect: every millisecond is searched")),
    override_usage = "samebits events <ELEMENT_FILE... | --constellation NAME> --station LAT,LON --within DEG [OPTIONS]"
)]
pub struct Events {
    #[command(flatten)]
    scene: SceneOptions,
    /// The zone: alphas under this
    #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
    within: f64,
    /// Take the angle to the one geostationary satellite at this longitude east, not to the arc
    #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
    gso_lon: Option<f64>,
    /// The least elevation of a satellite in an event [default: the filed one, else 0]
    #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
    min_elevation: Option<f64>,
    /// Write a row for each event: FILE.csv, FILE.parquet, or - for CSV on stdout
    #[arg(short, long, value_name = "FILE", group = "results")]
    output: Option<PathBuf>,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    parts: PartOptions,
}

impl Events {
    pub fn run(self, common: &Common) -> Result<()> {
        let console = Console::new(common, self.output.as_deref())?;
        self.scene.check_outputs([&self.output, &self.parts.checkpoint], &self.parts.merge)?;
        let target =
            self.output.as_deref().map(|path| console.table("events", path)).transpose()?;
        let (system, sites) = (self.scene.system()?, self.scene.sites(&console)?);
        if self.run.step.is_some() {
            console.note("--step has no effect: every millisecond is searched");
        }
        let fleet = self.scene.fleet(system.as_ref(), &self.run.at_step(MILLISECOND), &console)?;
        let min_elevation_deg = sighting_elevation(system.as_ref(), self.min_elevation);
        let search =
            EventSearch::new(&fleet, &sites, min_elevation_deg, self.within, self.gso_lon)?;
        let scene = Scene {
            system: system.as_ref(),
            fleet: &fleet,
            earth: self.scene.earth(),
            min_elevation_deg,
        };

        self.parts.run((common, &console), ("events", &search), self.output.as_deref(), |journal| {
            let stations = search.finish(journal, target)?;
            console.summary(
                || self.json(scene, &sites, &stations),
                || self.lines(scene, &sites, &stations),
            )
        })
    }

    fn json(&self, scene: Scene, sites: &[Site], stations: &[StationEvents]) -> Value {
        let station = |(site, station): (&Site, &StationEvents)| {
            let results = json!({
                "sees_target": station.sees_target,
                "events": station.events,
                "cut_short": station.cut_short,
                "total_s": station.total_ms as f64 / 1000.0,
                "longest": station.longest.map(|event| event_json(scene.fleet, &event)),
                "closest": station.closest.map(|event| event_json(scene.fleet, &event)),
            });
            site_json(site, results)
        };
        let stations: Value = sites.iter().zip(stations).map(station).collect();
        let own =
            json!({ "within_deg": self.within, "gso_lon_deg": self.gso_lon, "stations": stations });
        with_fields(scene.json(), own)
    }

    fn lines(&self, scene: Scene, sites: &[Site], stations: &[StationEvents]) -> Vec<String> {
        let (fleet, times) = (scene.fleet, scene.fleet.times());
        let [first, last] = [times.first(), times.last()].map(|instant| time_text(fleet, instant));
        let mut lines = scene.lines(format!("Times: {first} to {last}, to the millisecond"));
        let target =
            self.gso_lon.map_or("the arc".into(), |lon| format!("the satellite at {lon}°E"));
        lines.push(format!("Zone: within {}° of {target}", self.within));
        for (site, station) in sites.iter().zip(stations) {
            lines.extend([
                String::new(),
                format!("Station {}: {}", site.name, count_of(station.events, "event")),
            ]);
            if !station.sees_target {
                lines.push(format!("  It cannot see {target}."));
            }
            let Some((longest, closest)) = station.longest.zip(station.closest) else { continue };
            let who = |event: &InlineEvent| {
                let Satellite { id, name, .. } = satellite(fleet, event);
                format!("satellite {id} {name}").trim_end().to_owned()
            };
            let mean = station.total_ms as f64 / 1000.0 / station.events as f64;
            lines.extend([
                format!(
                    "  Mean {mean:.3} s; {} cut short by the run's start or end",
                    station.cut_short
                ),
                format!(
                    "  Longest {} s: {} from {}",
                    seconds(longest.duration()),
                    who(&longest),
                    time_text(fleet, longest.start)
                ),
                format!(
                    "  Closest {:.9}°: {} at {}",
                    closest.min_alpha_deg,
                    who(&closest),
                    time_text(fleet, closest.peak)
                ),
            ]);
        }
        lines
    }
}

fn satellite<'a>(fleet: &'a Fleet, event: &InlineEvent) -> &'a Satellite {
    &fleet.owners()[fleet.orbit_of(event.satellite).unwrap_or_default()]
}

fn event_json(fleet: &Fleet, event: &InlineEvent) -> Value {
    let (id, unit) = if fleet.is_dated() { ("norad_id", "utc") } else { ("sat_id", "s") };
    json!({
        id: satellite(fleet, event).id,
        "name": satellite(fleet, event).name,
        format!("start_{unit}"): time_json(fleet, event.start),
        format!("peak_{unit}"): time_json(fleet, event.peak),
        format!("end_{unit}"): time_json(fleet, event.end),
        "min_alpha_deg": event.min_alpha_deg,
        "elevation_deg": event.elevation_deg,
        "arc_lon_deg": event.arc_lon_deg,
    })
}
