//! The constellation file, version 1. `docs/orbits.md` describes its keys.

use super::{FiledSatellite, FiledSystem};
use crate::device::require;
use crate::files::{TomlFile, within};
use crate::orbits::MAX_ORBITS;
use crate::{Error, Result};
use samebits_kernels::geometry::Earth;
use samebits_kernels::math::{atan2, sin, sin_cos_degrees, sqrt};
use samebits_kernels::orbit::FiledElements;
use serde::Deserialize;
use toml::Spanned;

const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<u32>,
    name: Option<String>,
    #[serde(default)]
    assumptions: Vec<String>,
    min_elevation_deg: Option<Spanned<f64>>,
    exclusion_deg: Option<Spanned<f64>>,
    nco: Option<std::num::NonZeroU32>,
    #[serde(default)]
    shell: Vec<Spanned<Shell>>,
    #[serde(default)]
    satellite: Vec<Spanned<SingleSatellite>>,
}

/// A `[[shell]]` table: circular orbits of one altitude and inclination, in evenly spaced planes.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Shell {
    name: Option<String>,
    altitude_km: f64,
    inclination_deg: f64,
    planes: u32,
    satellites_per_plane: u32,
    node_spread_deg: Option<f64>,
    phasing: Option<u32>,
    phase_step_deg: Option<f64>,
    #[serde(default)]
    first_node_deg: f64,
    #[serde(default)]
    first_phase_deg: f64,
}

/// A `[[satellite]]` table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SingleSatellite {
    name: String,
    altitude_km: Option<f64>,
    perigee_km: Option<f64>,
    apogee_km: Option<f64>,
    semi_major_axis_km: Option<f64>,
    eccentricity: Option<f64>,
    inclination_deg: f64,
    #[serde(default)]
    node_lon_deg: f64,
    #[serde(default)]
    perigee_arg_deg: f64,
    mean_anomaly_deg: Option<f64>,
    true_anomaly_deg: Option<f64>,
}

pub fn parse(toml: TomlFile) -> Result<FiledSystem> {
    let path = toml.path;
    let file: File = toml.parse(VERSION)?;
    let mut satellites = Vec::new();
    for (number, shell) in (1..).zip(&file.shell) {
        toml.read(shell, |shell| shell.add_to(&mut satellites, number))?;
    }
    for single in &file.satellite {
        let elements = toml.read(single, SingleSatellite::elements)?;
        satellites.push(FiledSatellite { name: single.get_ref().name.clone(), elements });
    }
    require!(!satellites.is_empty(), "{}: it has no [[shell]] or [[satellite]]", path.display());
    require!(
        satellites.len() <= MAX_ORBITS,
        "{}: over the limit of {MAX_ORBITS} satellites",
        path.display()
    );

    let rule = |key, value: Option<Spanned<f64>>, range| {
        value.map(|value| toml.read(&value, |&value| within(key, value, range))).transpose()
    };
    let file_stem = || path.file_stem().unwrap_or_default().display().to_string();
    Ok(FiledSystem {
        name: file.name.unwrap_or_else(file_stem),
        assumptions: file.assumptions,
        min_elevation_deg: rule("min_elevation_deg", file.min_elevation_deg, 0.0..=90.0)?,
        exclusion_deg: rule("exclusion_deg", file.exclusion_deg, 0.0..=180.0)?,
        nco: file.nco.map(u32::from),
        satellites,
    })
}

fn angle(key: &str, degrees: f64) -> Result<f64> {
    within(key, degrees, -360.0..=360.0)
}

/// The radius in metres at a height in kilometres. The upper limit catches heights in metres.
fn radius(key: &str, height_km: f64) -> Result<f64> {
    Ok(Earth::S1503.radius + 1000.0 * within(key, height_km, 50.0..=100_000.0)?)
}

impl Shell {
    /// Appends the shell's satellites, plane by plane. `number` names a shell that has no name.
    fn add_to(&self, satellites: &mut Vec<FiledSatellite>, number: u32) -> Result<()> {
        let count = u64::from(self.planes) * u64::from(self.satellites_per_plane);
        require!(count > 0, "a shell needs at least one plane and one satellite in each");
        require!(
            count + satellites.len() as u64 <= MAX_ORBITS as u64,
            "over the limit of {MAX_ORBITS} satellites"
        );
        require!(
            self.phasing.is_none() || self.phase_step_deg.is_none(),
            "give phasing or phase_step_deg, not both"
        );
        // `phasing` is the F of a Walker constellation.
        let walker_step = 360.0 * f64::from(self.phasing.unwrap_or(0)) / count as f64;
        let phase_step =
            self.phase_step_deg.map_or(Ok(walker_step), |step| angle("phase_step_deg", step))?;
        let node_step =
            within("node_spread_deg", self.node_spread_deg.unwrap_or(360.0), 0.0..=360.0)?
                / f64::from(self.planes);
        let first = FiledElements {
            axis_m: radius("altitude_km", self.altitude_km)?,
            inclination_deg: within("inclination_deg", self.inclination_deg, 0.0..=180.0)?,
            node_deg: angle("first_node_deg", self.first_node_deg)?,
            anomaly_deg: angle("first_phase_deg", self.first_phase_deg)?,
            ..FiledElements::default()
        };
        let shell = self.name.clone().unwrap_or_else(|| format!("shell {number}"));
        for plane in 0..self.planes {
            for slot in 0..self.satellites_per_plane {
                let phase = f64::from(plane) * phase_step
                    + 360.0 * f64::from(slot) / f64::from(self.satellites_per_plane);
                let node_deg = first.node_deg + f64::from(plane) * node_step;
                let anomaly_deg = first.anomaly_deg + phase;
                satellites.push(FiledSatellite {
                    name: format!("{shell} plane {} slot {}", plane + 1, slot + 1),
                    elements: FiledElements { node_deg, anomaly_deg, ..first },
                });
            }
        }
        Ok(())
    }
}

impl SingleSatellite {
    fn elements(&self) -> Result<FiledElements> {
        let Self { altitude_km, perigee_km, apogee_km, semi_major_axis_km, eccentricity, .. } =
            *self;
        let size = (altitude_km, perigee_km, apogee_km, semi_major_axis_km, eccentricity);
        let (axis_m, e) = match size {
            (Some(altitude), None, None, None, None | Some(0.0)) => {
                (radius("altitude_km", altitude)?, 0.0)
            }
            (None, Some(perigee), Some(apogee), None, None) => {
                let (low, high) = (radius("perigee_km", perigee)?, radius("apogee_km", apogee)?);
                require!(low <= high, "perigee_km is above apogee_km");
                (0.5 * (low + high), (high - low) / (high + low))
            }
            (None, None, None, Some(axis), e) => {
                let e = within("eccentricity", e.unwrap_or(0.0), 0.0..=0.9)?;
                let height = |side: f64| axis * (1.0 + side * e) - Earth::S1503.radius / 1000.0;
                radius("the perigee's height in km", height(-1.0))?;
                radius("the apogee's height in km", height(1.0))?;
                (1000.0 * axis, e)
            }
            _ => {
                let ways = "altitude_km, or perigee_km and apogee_km, or semi_major_axis_km and eccentricity";
                return Err(Error::input(format!("give {ways}")));
            }
        };
        let anomaly_deg = match (self.mean_anomaly_deg, self.true_anomaly_deg) {
            (mean, None) => angle("mean_anomaly_deg", mean.unwrap_or(0.0))?,
            (None, Some(true_anomaly)) => {
                let (sin_true, cos_true) =
                    sin_cos_degrees(angle("true_anomaly_deg", true_anomaly)?);
                let eccentric = atan2(sqrt(1.0 - e * e) * sin_true, e + cos_true);
                (eccentric - e * sin(eccentric)).to_degrees()
            }
            _ => return Err(Error::input("give mean_anomaly_deg or true_anomaly_deg, not both")),
        };
        Ok(FiledElements {
            axis_m,
            eccentricity: e,
            inclination_deg: within("inclination_deg", self.inclination_deg, 0.0..=180.0)?,
            node_deg: angle("node_lon_deg", self.node_lon_deg)?,
            perigee_deg: angle("perigee_arg_deg", self.perigee_arg_deg)?,
            anomaly_deg,
        })
    }
}
