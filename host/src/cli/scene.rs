//! The options that give a command its satellites and stations.

use super::Console;
use super::orbit_options::RunOptions;
use crate::device::require;
use crate::files::{Output, PlotFormat, check_not_an_input};
use crate::orbits::{EarthModel, FiledSystem, Fleet, Site, read_sites};
use crate::{Error, Result};
use clap::ArgGroup;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("satellites").args(["files", "constellation"]).required(true),
    group = ArgGroup::new("places").args(["station", "station_ecef", "stations"]).multiple(true)
)]
pub struct SceneOptions {
    /// TLE, 3LE or OMM (JSON, CSV, XML, KVN) files
    #[arg(value_name = "ELEMENT_FILE")]
    pub files: Vec<PathBuf>,
    /// A filed system: starlink-gen1, starlink-gen2, oneweb, kuiper, steam-2 or FILE.toml
    #[arg(long, value_name = "NAME")]
    constellation: Option<PathBuf>,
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
    #[arg(long, value_name = "MODEL", ignore_case = true, value_parser = super::one_of::<EarthModel>())]
    earth: Option<EarthModel>,
}

impl SceneOptions {
    /// Refuses outputs that would replace an input, or one another.
    pub fn check_outputs<'a, const N: usize>(
        &'a self,
        outputs: [&Option<PathBuf>; N],
        other_inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<()> {
        let inputs = self.files.iter().chain(&self.constellation).chain(&self.stations);
        let inputs: Vec<&Path> = inputs.chain(other_inputs).map(PathBuf::as_path).collect();
        let mut taken = Vec::new();
        for output in outputs.into_iter().flatten() {
            check_not_an_input(output, inputs.iter().copied())?;
            let place = output.canonicalize().or_else(|_| std::path::absolute(output)).ok();
            require!(!taken.contains(&place), "{} is given for two outputs", output.display());
            taken.push(place);
        }
        Ok(())
    }

    pub fn system(&self) -> Result<Option<FiledSystem>> {
        self.constellation.as_deref().map(open_system).transpose()
    }

    pub fn earth(&self) -> EarthModel {
        let usual =
            if self.constellation.is_some() { EarthModel::S1503 } else { EarthModel::Wgs84 };
        self.earth.unwrap_or(usual)
    }

    pub fn fleet(
        &self,
        system: Option<&FiledSystem>,
        run: &RunOptions,
        console: &Console,
    ) -> Result<Fleet> {
        match system {
            Some(system) => run.fleet_of_filed(system),
            None => run.fleet_of_files(&self.files, console),
        }
    }

    pub fn has_stations(&self) -> bool {
        !self.station.is_empty() || !self.station_ecef.is_empty() || self.stations.is_some()
    }

    /// Those of `--station`, then of `--station-ecef`, then of the file.
    pub fn sites(&self, console: &Console) -> Result<Vec<Site>> {
        let earth = self.earth();
        let named = |option: &str, text: &str, site: Result<Site>| {
            site.map_err(|error| Error::input(format!("{option} {text}: {error}")))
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
        sites.iter().filter_map(Site::height_warning).for_each(|warning| console.warn(&warning));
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

/// A rule from its option, or else from the constellation.
pub fn rule<T>(option: &str, given: Option<T>, filed: Option<T>) -> Result<T> {
    given.or(filed).ok_or_else(|| {
        Error::input(format!("give {option}: the satellites come with none, and it has no default"))
    })
}

/// The exclusion angle and the minimum elevation of a serving satellite, each as a [`rule`].
pub fn service_angles(
    system: Option<&FiledSystem>,
    exclusion: Option<f64>,
    min_elevation: Option<f64>,
) -> Result<[f64; 2]> {
    Ok([
        rule("--exclusion", exclusion, system.and_then(|filed| filed.exclusion_deg))?,
        rule("--min-elevation", min_elevation, system.and_then(|filed| filed.min_elevation_deg))?,
    ])
}

/// The minimum elevation of a sighting: the one given, or else the filed one, or else 0.
pub fn sighting_elevation(system: Option<&FiledSystem>, given: Option<f64>) -> f64 {
    given.or(system.and_then(|filed| filed.min_elevation_deg)).unwrap_or(0.0)
}

/// Starts a plot's file, so that a bad name is refused before the run.
pub fn open_plot(path: &Option<PathBuf>) -> Result<Option<(PlotFormat, Output)>> {
    path.as_deref().map(|path| Ok((PlotFormat::of(path)?, Output::create(path)?))).transpose()
}
