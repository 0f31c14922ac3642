//! The options that give a study its satellites, times and stations, with their defaults.

use super::{Catalogue, EarthFixed, EarthModel, FiledSystem, Fleet, Geodetic, ReadOptions, Site};
use crate::device::{option, require};
use crate::files::InputFile;
use crate::study::Context;
use crate::time::{DAY, SECOND, Span, Times, Utc};
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// Which satellites a study follows, and over what times. Give `elements` or a `constellation`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Satellites {
    /// Files of element sets, which SGP4 propagates: two-line element sets (TLE), or Orbit
    /// Mean-elements Messages (OMM) as JSON, CSV, XML or KVN.
    pub elements: Vec<InputFile>,
    /// A system as it is filed with a regulator: one of [`FiledSystem::names`], or a TOML file.
    pub constellation: Option<InputFile>,
    /// The first instant, for element sets. By default it is their median epoch.
    pub start: Option<Utc>,
    /// From the first instant to the last. By default it is a day.
    pub duration: Option<Span>,
    /// Between instants. By default it is a second.
    pub step: Option<Span>,
    /// Warn of a malformed element set and go on without it, rather than fail.
    pub skip_bad: bool,
    /// Accept TLE lines whose checksum is wrong or missing.
    pub no_checksum: bool,
}

impl Satellites {
    /// The files that the satellites are read from.
    pub(super) fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.elements.iter().chain(&self.constellation).filter_map(InputFile::on_disk)
    }

    /// The filed system, or `None` if the satellites are given by element sets.
    pub(super) fn system(&self) -> Result<Option<FiledSystem>> {
        let Some(file) = &self.constellation else {
            require!(
                !self.elements.is_empty(),
                "give element files, or " + option("constellation")
            );
            return Ok(None);
        };
        require!(
            self.elements.is_empty(),
            "element files cannot be used with " + option("constellation")
        );
        require!(
            self.start.is_none(),
            "a filed system has no date, so " + option("start") + " does not apply"
        );
        // A built-in name wins over a file of that name, so that it means the same in any folder.
        let is_file = |path: &Path| path.extension().is_some() || path.exists();
        match FiledSystem::built_in(&file.name().to_string_lossy()) {
            Err(_) if file.on_disk().is_none_or(is_file) => FiledSystem::read(file.clone()),
            built_in => built_in,
        }
        .map(Some)
    }

    /// The satellites on their run: those of `system`, or else those of the element files.
    pub(super) fn fleet(
        &self,
        system: Option<&FiledSystem>,
        context: &dyn Context,
    ) -> Result<Fleet> {
        match system {
            Some(system) => Ok(Fleet::of_filed(system, self.times(0)?)),
            None => self.fleet_of(&self.catalogue(context)?, context),
        }
    }

    fn times(&self, start: i64) -> Result<Times> {
        Times::new(start, self.duration.unwrap_or(Span(DAY)).0, self.step.unwrap_or(Span(SECOND)).0)
    }

    /// Reads the element files.
    pub(super) fn catalogue(&self, context: &dyn Context) -> Result<Catalogue> {
        let options = ReadOptions { skip_bad: self.skip_bad, ignore_checksums: self.no_checksum };
        let catalogue = Catalogue::read(&self.elements, options)?;
        catalogue.skipped.iter().for_each(|cause| context.warn("skipped " + cause.clone()));
        if catalogue.skipped_count > catalogue.skipped.len() as u64 {
            context.warn(format!("skipped {} records in all", catalogue.skipped_count).into());
        }
        Ok(catalogue)
    }

    /// The satellites of some element sets on their run.
    pub(super) fn fleet_of(&self, catalogue: &Catalogue, context: &dyn Context) -> Result<Fleet> {
        let start = self.start.map(|start| start.0).or(catalogue.median_epoch());
        let times = self.times(start.unwrap_or_default())?;
        let fleet = Fleet::of_elements_for(&context.cpu()?, &catalogue.sets, times)?;
        fleet.warnings().into_iter().for_each(|warning| context.warn(warning.into()));
        Ok(fleet)
    }
}

/// The earth stations of a study, in the order of these fields.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Stations {
    /// Stations by latitude, longitude and height.
    pub station: Vec<Geodetic>,
    /// Stations by Earth-centred, Earth-fixed (ECEF) coordinates.
    pub station_ecef: Vec<EarthFixed>,
    /// A CSV table of stations, as [`read_sites`](super::read_sites) takes it.
    pub stations: Option<InputFile>,
    /// The shape that stations stand on. By default it is WGS84 for element sets, and for a filed
    /// system the sphere of ITU-R S.1503. The choice can move alpha by a degree.
    pub earth: Option<EarthModel>,
}

impl Stations {
    /// One station at a height of 0, by its degrees north and east.
    pub fn at(lat_deg: f64, lon_deg: f64) -> Self {
        Self { station: vec![Geodetic { lat_deg, lon_deg, height_m: 0.0 }], ..Self::default() }
    }

    /// The file that stations are read from, if there is one.
    pub(super) fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.stations.iter().filter_map(InputFile::on_disk)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.station.is_empty() && self.station_ecef.is_empty() && self.stations.is_none()
    }

    /// The Earth model for these satellites: a filed system, or `None` for element sets.
    pub(super) fn earth(&self, system: Option<&FiledSystem>) -> EarthModel {
        self.earth.unwrap_or(system.map_or(EarthModel::Wgs84, |_| EarthModel::S1503))
    }

    /// Reads and checks the stations. There must be at least one.
    pub(super) fn sites(&self, earth: EarthModel, context: &dyn Context) -> Result<Vec<Site>> {
        require!(
            !self.is_empty(),
            "give a station with "
                + option("station")
                + ", or a table of them with "
                + option("stations")
        );
        let geodetic = self.station.iter().map(|&Geodetic { lat_deg, lon_deg, height_m }| {
            Site::geodetic(None, lat_deg, lon_deg, height_m, earth).map_err(|error| {
                error.at(format_args!("the station {lat_deg},{lon_deg},{height_m}"))
            })
        });
        let fixed = self.station_ecef.iter().map(|&EarthFixed { x_m, y_m, z_m }| {
            Site::earth_fixed(None, [x_m, y_m, z_m].into(), earth)
                .map_err(|error| error.at(format_args!("the station {x_m},{y_m},{z_m}")))
        });
        let mut sites = geodetic.chain(fixed).collect::<Result<Vec<_>>>()?;
        if let Some(file) = &self.stations {
            sites.extend(super::read_sites(file.clone(), earth)?);
        }
        sites.iter().filter_map(Site::height_warning).for_each(|warning| context.warn(warning));
        Ok(sites)
    }
}

/// An operating rule that has no default: the value of the option `name`, or else the filed one.
pub(super) fn given_or_filed<T>(
    name: &'static str,
    given: Option<T>,
    filed: Option<T>,
) -> Result<T> {
    given.or(filed).ok_or_else(|| {
        Error::input(
            "give " + option(name) + ": the satellites come with none, and it has no default",
        )
    })
}

/// The exclusion angle and the minimum elevation of a serving satellite, each as given or as filed.
pub(super) fn service_angles(
    exclusion: Option<f64>,
    min_elevation: Option<f64>,
    system: Option<&FiledSystem>,
) -> Result<[f64; 2]> {
    Ok([
        given_or_filed("exclusion", exclusion, system.and_then(|filed| filed.exclusion_deg))?,
        given_or_filed(
            "min_elevation",
            min_elevation,
            system.and_then(|filed| filed.min_elevation_deg),
        )?,
    ])
}

/// The least elevation at which a satellite counts as sighted: as given, else as filed, else 0.
pub(super) fn sighting_elevation(given: Option<f64>, system: Option<&FiledSystem>) -> f64 {
    given.or(system.and_then(|filed| filed.min_elevation_deg)).unwrap_or(0.0)
}
