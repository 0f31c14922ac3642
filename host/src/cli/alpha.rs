//! `samebits alpha`.

use super::alpha_report::{self, Report};
use super::orbit_options::RunOptions;
use super::{Common, Console};
use crate::error::require;
use crate::files::{Output, PlotFormat, TableTarget, check_not_an_input};
use crate::orbits::{
    EarthModel, FiledSystem, MAX_PLOTTED, RowOutput, Site, Study, alpha_of_position_file,
    plot_skies, read_sites,
};
use crate::{Error, Result};
use clap::ArgGroup;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("satellites").args(["files", "constellation", "positions"]).required(true),
    group = ArgGroup::new("places").args(["station", "station_ecef", "stations"]).multiple(true),
    override_usage = "samebits alpha <ELEMENT_FILE... | --constellation NAME> --station LAT,LON [OPTIONS]\n       samebits alpha --positions FILE.csv -o FILE [--earth MODEL]"
)]
pub struct Alpha {
    /// TLE, 3LE or OMM (JSON, CSV, XML, KVN) files
    #[arg(value_name = "ELEMENT_FILE")]
    files: Vec<PathBuf>,
    /// A filed system: starlink-gen1, starlink-gen2, oneweb, kuiper, steam-2 or FILE.toml
    #[arg(long, value_name = "NAME")]
    constellation: Option<PathBuf>,
    /// A CSV table of given positions, in columns station_x_m to sat_z_m
    #[arg(long, value_name = "FILE", requires = "output")]
    #[arg(conflicts_with_all = ["places", "run", "min_elevation", "within", "below", "plot"])]
    positions: Option<PathBuf>,

    /// A station, in degrees north and east, and metres; may be repeated
    #[arg(long, value_name = "LAT,LON[,HEIGHT_M]", allow_hyphen_values = true)]
    station: Vec<String>,
    /// A station, Earth-fixed, in metres; may be repeated
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    station_ecef: Vec<String>,
    /// A CSV table of stations: name, lat_deg, lon_deg, height_m
    #[arg(long, value_name = "FILE")]
    stations: Option<PathBuf>,
    /// The shape that stations stand on [default: wgs84, or s1503 for a filed system]
    #[arg(long, value_name = "MODEL", ignore_case = true)]
    earth: Option<EarthModel>,
    /// The least elevation of a sighting [default: the filed one, else 0]
    #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
    min_elevation: Option<f64>,

    /// The alphas that the summary has statistics for
    #[arg(long, value_name = "DEG,...", value_delimiter = ',', default_value = "3,10,18")]
    within: Vec<f64>,
    /// Write a row for each sighting: FILE.csv, FILE.parquet, or - for CSV on stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write only the sightings with alpha under this; the summary covers all
    #[arg(long, value_name = "DEG", requires = "output")]
    below: Option<f64>,
    /// Draw each station's sky: FILE.png or FILE.svg
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    run: RunOptions,
}

impl Alpha {
    pub fn run(self, common: &Common) -> Result<()> {
        let console = Console::new(common, self.output.as_deref())?;
        for output in self.output.iter().chain(&self.plot) {
            let inputs = self
                .files
                .iter()
                .chain(&self.constellation)
                .chain(&self.positions)
                .chain(&self.stations);
            check_not_an_input(output, inputs.map(PathBuf::as_path))?;
        }
        let target = self.output.as_deref().map(TableTarget::create).transpose()?;
        match (&self.positions, target) {
            (Some(path), Some(target)) => {
                let earth = self.earth.unwrap_or(EarthModel::Wgs84);
                // Reading and writing the text outweigh the kernel on any device.
                let report = alpha_of_position_file(
                    &common.open_device(&console, 0.0)?,
                    path,
                    earth,
                    target,
                )?;
                report.warning.iter().for_each(|warning| console.warn(warning));
                alpha_report::positions(&console, &report, earth)
            }
            (_, target) => self.survey(common, &console, target),
        }
    }

    fn survey(
        &self,
        common: &Common,
        console: &Console,
        target: Option<TableTarget>,
    ) -> Result<()> {
        let system = self.constellation.as_deref().map(open_system).transpose()?;
        let earth = self.earth.unwrap_or(if system.is_some() {
            EarthModel::S1503
        } else {
            EarthModel::Wgs84
        });
        let sites = self.sites(earth)?;
        sites.iter().filter_map(Site::height_warning).for_each(|warning| console.warn(&warning));
        require!(
            self.plot.is_none() || sites.len() <= MAX_PLOTTED,
            "--plot shows at most {MAX_PLOTTED} stations, not {}",
            sites.len()
        );
        let plot = self
            .plot
            .as_deref()
            .map(|path| Ok((PlotFormat::of(path)?, Output::create(path)?)))
            .transpose()?;

        let fleet = match &system {
            Some(system) => self.run.fleet_of_filed(system)?,
            None => self.run.fleet_of_files(&self.files, console)?,
        };
        let filed_elevation = system.as_ref().and_then(|system| system.min_elevation_deg);
        let study =
            Study::new(&fleet, &sites, self.min_elevation.or(filed_elevation).unwrap_or(0.0))?;
        let passes = if plot.is_some() { 2.0 } else { 1.0 };
        let device = common.open_device(console, passes * study.core_seconds())?;

        let steps = fleet.times().count();
        let rows = target.map(|target| RowOutput { target, below_deg: self.below });
        let stations = study.survey(&device, &self.within, rows, console.progress(steps))?;
        if let Some((format, output)) = plot {
            output.finish_with(&plot_skies(&device, &study, format, console.progress(steps))?)?;
        }
        let report = Report { system: system.as_ref(), study: &study, earth, stations: &stations };
        console.summary(|| report.json(), || report.lines())
    }

    /// Those of `--station`, then of `--station-ecef`, then of the file.
    fn sites(&self, earth: EarthModel) -> Result<Vec<Site>> {
        let named = |option: &str, text: &str, site: Result<Site>| {
            site.map_err(|error| Error::Input(format!("{option} {text}: {error}")))
        };
        let geodetic = self
            .station
            .iter()
            .map(|text| named("--station", text, Site::parse_geodetic(text, earth)));
        let fixed = self
            .station_ecef
            .iter()
            .map(|text| named("--station-ecef", text, Site::parse_earth_fixed(text, earth)));
        let mut sites = geodetic.chain(fixed).collect::<Result<Vec<_>>>()?;
        if let Some(path) = &self.stations {
            sites.extend(read_sites(path, earth)?);
        }
        require!(
            !sites.is_empty(),
            "give a station, with --station LAT,LON, --station-ecef X,Y,Z or --stations FILE.csv"
        );
        Ok(sites)
    }
}

/// A built-in name wins over a file of that name, so that a command means the same in any folder.
fn open_system(name: &Path) -> Result<FiledSystem> {
    FiledSystem::built_in(&name.to_string_lossy()).or_else(|unknown| {
        if name.extension().is_some() || name.exists() {
            FiledSystem::read(name)
        } else {
            Err(unknown)
        }
    })
}
