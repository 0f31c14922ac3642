//! `samebits coverage`.

use super::console::count_of;
use super::orbit_options::RunOptions;
use super::orbit_report::{Scene, site_json, times_line, with_fields};
use super::parts::PartOptions;
use super::scene::{SceneOptions, open_plot, service_angles};
use super::{Common, Console};
use crate::Result;
use crate::files::{Output, TableTarget};
use crate::orbits::coverage::{
    Coverage, CoverageStudy, CoverageTarget, Figures, Places, Rules, Serving,
};
use clap::ArgGroup;
use serde_json::{Value, json};
use std::path::PathBuf;

/// The most latitudes of a grid in a summary for people. JSON has them all.
const BANDS_SHOWN: usize = 18;

#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("results").args(["output", "distribution", "plot"]).multiple(true),
    override_usage = "samebits coverage <ELEMENT_FILE... | --constellation NAME> [--station LAT,LON | --grid DEG] --exclusion DEG --min-elevation DEG [OPTIONS]"
)]
pub struct CoverageCommand {
    #[command(flatten)]
    scene: SceneOptions,
    /// The side of a world grid's cells, where no station is given
    #[arg(
        long,
        value_name = "DEG",
        default_value_t = 1.0,
        conflicts_with = "places",
        allow_negative_numbers = true
    )]
    grid: f64,
    /// The least alpha of a usable satellite [default: the filed one]
    #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
    exclusion: Option<f64>,
    /// The least elevation of a usable satellite [default: the filed one]
    #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
    min_elevation: Option<f64>,
    /// Which usable satellite serves
    #[arg(long, value_enum, default_value_t = Choice::Random, ignore_case = true)]
    serving: Choice,
    /// Of the random choice
    #[arg(long, default_value_t = 1)]
    seed: u64,

    /// Write each place's figures: FILE.csv, FILE.parquet, FILE.tif for a grid, or - for CSV on stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the distribution of the serving satellite's alpha: FILE.csv, FILE.parquet or -
    #[arg(long, value_name = "FILE")]
    distribution: Option<PathBuf>,
    /// Draw maps, and the figures by latitude: FILE.png or FILE.svg
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    parts: PartOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Choice {
    /// Any, drawn afresh at each instant
    Random,
    /// That of greatest elevation
    Highest,
}

impl CoverageCommand {
    pub fn run(self, common: &Common) -> Result<()> {
        let tables = || self.output.iter().chain(&self.distribution).map(PathBuf::as_path);
        let console = Console::new(common, tables().find(|path| *path == "-"))?;
        let outputs = [&self.output, &self.distribution, &self.plot, &self.parts.checkpoint];
        self.scene.check_outputs(outputs, &self.parts.merge)?;
        let (system, earth) = (self.scene.system()?, self.scene.earth());
        let system = system.as_ref();
        let [exclusion_deg, min_elevation_deg] =
            service_angles(system, self.exclusion, self.min_elevation)?;
        let rules = Rules {
            exclusion_deg,
            min_elevation_deg,
            serving: match self.serving {
                Choice::Random => Serving::Random { seed: self.seed },
                Choice::Highest => Serving::Highest,
            },
        };
        let places = match self.scene.has_stations() {
            true => Places::Stations(self.scene.sites(&console)?),
            false => Places::grid(self.grid, earth)?,
        };
        let target =
            self.output.as_deref().map(|path| CoverageTarget::create(path, &places)).transpose()?;
        let distribution = self.distribution.as_deref().map(TableTarget::create).transpose()?;
        let plot = open_plot(&self.plot)?;
        let fleet = self.scene.fleet(system, &self.run, &console)?;
        let study = CoverageStudy::new(&fleet, places, rules)?;
        let scene =
            Scene { system, fleet: &fleet, earth, min_elevation_deg: rules.min_elevation_deg };

        self.parts.run((common, &console), ("coverage", &study), tables().next(), |journal| {
            let coverage = study.finish(journal)?;
            let files = [
                target.map(|target| coverage.write(target)),
                distribution.map(|target| coverage.write_distribution(target)),
                console
                    .callers_table("places")
                    .map(|target| coverage.write(CoverageTarget::Table(target))),
                console
                    .callers_table("distribution")
                    .map(|target| coverage.write_distribution(target)),
                plot.map(|(format, output)| output.holding(&coverage.plot(format)?)),
            ];
            Output::finish_all(files.into_iter().flatten().collect::<Result<_>>()?)?;
            if let Places::World { grid, .. } = coverage.places() {
                console.callers_maps(grid, coverage.grids());
            }
            console.summary(|| summary_json(scene, &coverage), || summary_lines(scene, &coverage))
        })
    }
}

fn summary_json(scene: Scene, coverage: &Coverage) -> Value {
    let (places, rules) = (coverage.places(), coverage.rules());
    let pair =
        |[with_zone, no_zone]: [Figures; 2]| json!({ "with_zone": with_zone, "no_zone": no_zone });
    let band = |band| {
        let alphas = json!({ "serving_alpha": { "bin_width_deg": 1, "counts": coverage.serving_alpha(band) } });
        let results = with_fields(pair(coverage.of_band(band)), alphas);
        match places {
            Places::Stations(sites) => site_json(&sites[band], results),
            Places::World { .. } => {
                with_fields(json!({ "lat_deg": places.latitude_of(band) }), results)
            }
        }
    };
    let (serving, seed) = match rules.serving {
        Serving::Random { seed } => ("random", Some(seed)),
        Serving::Highest => ("highest", None),
    };
    let (bands, grid_deg) = match places {
        Places::Stations(_) => ("stations", None),
        Places::World { grid, .. } => ("latitudes", Some(grid.cell)),
    };
    let own = json!({
        "exclusion_deg": rules.exclusion_deg,
        "serving": serving,
        "seed": seed,
        "grid_deg": grid_deg,
        "overall": pair(coverage.overall()),
        bands: (0..places.bands()).map(band).collect::<Value>(),
    });
    with_fields(scene.json(), own)
}

fn summary_lines(scene: Scene, coverage: &Coverage) -> Vec<String> {
    let (places, rules) = (coverage.places(), coverage.rules());
    let mut lines = scene.lines(times_line(scene.fleet));
    let serving = match rules.serving {
        Serving::Random { seed } => format!("a random one serves (seed {seed})"),
        Serving::Highest => "the highest serves".into(),
    };
    lines.push(format!(
        "Exclusion: satellites with alpha of {}° or more are usable, and {serving}",
        rules.exclusion_deg
    ));
    let (all, stride) = match places {
        Places::Stations(_) => ("all stations", 1),
        Places::World { grid, .. } => {
            lines.push(format!("Grid: {} of {}°", count_of(grid.len() as u64, "cell"), grid.cell));
            ("the world, by area", places.bands().div_ceil(BANDS_SHOWN))
        }
    };
    lines.extend([
        String::new(),
        "        time covered       mean usable     longest outage, s  serving alpha".into(),
        "      zone   no zone     zone  no zone       zone    no zone   10%  50%  90%".into(),
    ]);
    let line = |[zone, none]: [Figures; 2], alphas: &str, name: &str| {
        let shares =
            format!("{:>9.3}%{:>9.3}%", 100.0 * zone.covered_share, 100.0 * none.covered_share);
        let means = format!("{:>9.3}{:>9.3}", zone.mean_usable, none.mean_usable);
        format!(
            "{shares}{means}{:>11}{:>11} {alphas:>15}  {name}",
            zone.longest_outage_s, none.longest_outage_s
        )
    };
    for band in (stride / 2..places.bands()).step_by(stride) {
        let shares = coverage.serving_share_under(band);
        let under = |share: f64| {
            shares.iter().position(|&under| under >= share).map(|bin| format!("{:>4}°", bin + 1))
        };
        let alphas: String = [0.1, 0.5, 0.9].into_iter().filter_map(under).collect();
        let name = match places {
            Places::Stations(sites) => sites[band].name.clone(),
            Places::World { .. } => {
                format!("latitude {}°", (1e6 * places.latitude_of(band)).round() / 1e6)
            }
        };
        lines.push(line(coverage.of_band(band), &alphas, &name));
    }
    lines.extend((places.count() > 1).then(|| line(coverage.overall(), "", all)));
    lines
}
