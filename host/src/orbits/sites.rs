//! Earth stations as users give them.

use crate::error::require;
use crate::files::{TableReader, open_text, parse_number};
use crate::{Error, Result};
use samebits_kernels::DVec3;
use samebits_kernels::geometry::{Earth, Horizon};
use samebits_kernels::math::atan2;
use std::collections::HashMap;
use std::fmt;
use std::path::Path;

/// The most stations in one run.
pub const MAX_SITES: usize = 10_000;

/// The shape that stations stand on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EarthModel {
    /// The WGS84 ellipsoid
    Wgs84,
    /// The sphere of ITU-R S.1503, of radius 6378.145 km
    S1503,
}

impl EarthModel {
    /// The kernels' form of it.
    pub fn shape(self) -> Earth {
        match self {
            Self::Wgs84 => Earth::WGS84,
            Self::S1503 => Earth::S1503,
        }
    }

    /// The height in metres of an Earth-fixed station, if a station can be there.
    pub(super) fn height_of(self, position: DVec3) -> Result<f64> {
        require!(
            position.abs().max_element() <= 1e9 && position.is_finite(),
            "the station is far from the Earth"
        );
        let earth = self.shape();
        let is_near_centre = position.abs().max_element() < 1e6;
        require!(
            !is_near_centre,
            "the station is deep underground; Earth-fixed coordinates are in metres"
        );
        self.check_height(earth.height(&earth.horizon_of(position)))
    }

    fn check_height(self, height_m: f64) -> Result<f64> {
        let km = height_m.abs() / 1000.0;
        // A micrometre's grace, for a height that came back from coordinates.
        require!(
            height_m >= -1_000.000_001,
            "the station is {km:.1} km underground on {self}; check its units and --earth"
        );
        require!(km <= 30_000.0, "the station is {km:.0} km up, and the limit is 30000 km");
        Ok(height_m)
    }

    /// Words that complete "a station is", if it is higher than any ground.
    pub(super) fn height_warning(self, height_m: f64) -> Option<String> {
        (height_m > 9000.0).then(|| {
            format!(
                "{:.1} km above {self}; if it is on the ground, check its units and --earth",
                height_m / 1000.0
            )
        })
    }
}

impl fmt::Display for EarthModel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Wgs84 => "the WGS84 ellipsoid",
            Self::S1503 => "the S.1503 sphere",
        })
    }
}

/// A named earth station, checked.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Site {
    /// Its own, or one made from its coordinates.
    pub name: String,
    /// Geodetic.
    pub lat_deg: f64,
    /// East, within ±180.
    pub lon_deg: f64,
    /// Above the Earth model.
    pub height_m: f64,
    /// The model that those three refer to.
    pub earth: EarthModel,
    /// Its place and vertical.
    pub horizon: Horizon,
}

impl Site {
    /// A station by latitude and longitude in degrees, and height in metres.
    pub fn geodetic(
        name: Option<&str>,
        lat_deg: f64,
        lon_deg: f64,
        height_m: f64,
        earth: EarthModel,
    ) -> Result<Self> {
        require!(lat_deg.abs() <= 90.0, "the latitude {lat_deg} is outside -90 to 90");
        require!(
            (-180.0..=360.0).contains(&lon_deg),
            "the longitude {lon_deg} is outside -180 to 360"
        );
        let horizon = earth.shape().horizon_at(lat_deg, lon_deg, earth.check_height(height_m)?);
        let lon_deg = if lon_deg > 180.0 { lon_deg - 360.0 } else { lon_deg };
        Ok(Self::named(name, [lat_deg, lon_deg, height_m], earth, horizon))
    }

    /// A station by Earth-fixed coordinates in metres.
    pub fn earth_fixed(name: Option<&str>, position: DVec3, earth: EarthModel) -> Result<Self> {
        let height_m = earth.height_of(position)?;
        let horizon = earth.shape().horizon_of(position);
        let lat_deg = atan2(horizon.sin_lat, horizon.cos_lat).to_degrees();
        let lon_deg = atan2(horizon.sin_lon, horizon.cos_lon).to_degrees();
        Ok(Self::named(name, [lat_deg, lon_deg, height_m], earth, horizon))
    }

    fn named(
        name: Option<&str>,
        [lat_deg, lon_deg, height_m]: [f64; 3],
        earth: EarthModel,
        horizon: Horizon,
    ) -> Self {
        // With letters for signs: a spreadsheet takes a leading minus for a formula.
        let part = |degrees: f64, positive: char, negative: char| {
            let size = (degrees.abs() * 1e6).round() / 1e6;
            format!("{size}{}", if degrees < 0.0 && size > 0.0 { negative } else { positive })
        };
        let name = name.filter(|name| !name.is_empty()).map(String::from).unwrap_or_else(|| {
            let height =
                if height_m.abs() < 0.5 { String::new() } else { format!(" {height_m:.0}m") };
            format!("{} {}{height}", part(lat_deg, 'N', 'S'), part(lon_deg, 'E', 'W'))
        });
        Self { name, lat_deg, lon_deg, height_m, earth, horizon }
    }

    /// Reads `LAT,LON[,HEIGHT_M]`. An angle is signed, or has a letter for its hemisphere.
    pub fn parse_geodetic(text: &str, earth: EarthModel) -> Result<Self> {
        let (lat, lon, height) = match text.split(',').map(str::trim).collect::<Vec<_>>()[..] {
            [lat, lon] => (lat, lon, "0"),
            [lat, lon, height] => (lat, lon, height),
            _ => return Err(Error::Input("it is not LAT,LON or LAT,LON,HEIGHT_M".into())),
        };
        let numbers = || {
            Ok([parse_latitude(lat, '.')?, parse_longitude(lon, '.')?, parse_number(height, '.')?])
        };
        let [lat, lon, height] = numbers().map_err(Error::Input)?;
        Self::geodetic(None, lat, lon, height, earth)
    }

    /// Reads `X,Y,Z` in metres.
    pub fn parse_earth_fixed(text: &str, earth: EarthModel) -> Result<Self> {
        let numbers: Result<Vec<f64>, _> =
            text.split(',').map(|part| parse_number(part.trim(), '.')).collect();
        let numbers = numbers.map_err(Error::Input)?;
        require!(numbers.len() == 3, "it is not X,Y,Z");
        Self::earth_fixed(None, DVec3::from_slice(&numbers), earth)
    }

    /// A warning if it is higher than any ground.
    pub fn height_warning(&self) -> Option<String> {
        self.earth
            .height_warning(self.height_m)
            .map(|words| format!("the station `{}` is {words}", self.name))
    }
}

fn parse_latitude(text: &str, mark: char) -> Result<f64, String> {
    parse_angle(text, mark, ['N', 'S'])
}

fn parse_longitude(text: &str, mark: char) -> Result<f64, String> {
    parse_angle(text, mark, ['E', 'W'])
}

fn parse_angle(text: &str, mark: char, hemispheres: [char; 2]) -> Result<f64, String> {
    let upper = text.to_uppercase();
    let bare = upper.strip_suffix(hemispheres).or_else(|| upper.strip_prefix(hemispheres));
    let bare = bare.filter(|bare| !bare.contains(char::is_alphabetic));
    let degrees = parse_number(bare.unwrap_or(text).trim().trim_end_matches('°').trim(), mark)?;
    match bare {
        Some(_) if degrees < 0.0 => Err(format!("`{text}` has both a sign and a hemisphere")),
        Some(_) if upper.starts_with(hemispheres[1]) || upper.ends_with(hemispheres[1]) => {
            Ok(-degrees)
        }
        _ => Ok(degrees),
    }
}

/// A column's name without the words that do not tell columns apart: `station_lat_deg` is `lat`.
fn stem(name: &str) -> &str {
    let name =
        ["station_", "site_"].iter().find_map(|word| name.strip_prefix(word)).unwrap_or(name);
    let units = ["_deg", "_degrees", "_m", "_metres", "_meters"];
    match name {
        "elevation_deg" | "elevation_degrees" | "elevation" => name,
        _ => units.iter().find_map(|unit| name.strip_suffix(unit)).unwrap_or(name),
    }
}

const LATITUDE: &[&str] = &["lat", "latitude"];
const LONGITUDE: &[&str] = &["lon", "long", "lng", "longitude"];
const HEIGHT: &[&str] = &["height", "alt", "altitude", "elev", "elevation", "h"];

/// Reads a table with columns `lat_deg`, `lon_deg` and perhaps `height_m`, or `x_m`, `y_m` and
/// `z_m`; and perhaps `name`.
pub fn read_sites(path: &Path, earth: EarthModel) -> Result<Vec<Site>> {
    let has =
        |names: &[String], stems: &[&str]| names.iter().any(|name| stems.contains(&stem(name)));
    let is_geodetic = |names: &[String]| has(names, LATITUDE) && has(names, LONGITUDE);
    let is_header = |names: &[String]| {
        is_geodetic(names) || ["x", "y", "z"].iter().all(|axis| has(names, &[axis]))
    };
    let mut table = TableReader::new(
        path,
        open_text(path)?,
        "lat_deg and lon_deg, or x_m, y_m and z_m",
        is_header,
    )?;

    let header = table.header().to_vec();
    let column = |stems: &[&str]| {
        table.column(
            &header
                .iter()
                .map(String::as_str)
                .filter(|name| stems.contains(&stem(name)))
                .collect::<Vec<_>>(),
        )
    };
    let geodetic = is_geodetic(&header);
    let stems = if geodetic { [LATITUDE, LONGITUDE, HEIGHT] } else { [&["x"][..], &["y"], &["z"]] };
    let coordinates = [column(stems[0])?, column(stems[1])?, column(stems[2])?];
    let name = column(&["name"])?.or(column(&["station", "site"])?).or(column(&["id"])?);
    // Taking such a column for nothing, or for metres, could be wrong without a sign.
    let is_unclear = |name: &&String| match stem(name).split_once('_') {
        Some((quantity, unit)) => {
            HEIGHT.contains(&quantity) && !unit.starts_with("deg") && coordinates[2].is_none()
        }
        None => stem(name) == "elevation" && name.ends_with("elevation"),
    };
    if let Some(unclear) = header.iter().find(is_unclear).filter(|_| geodetic) {
        return Err(Error::in_file(
            path,
            format!("the column `{unclear}` may be a height; give heights in metres as `height_m`"),
        ));
    }

    let (mut sites, mut lines) = (Vec::new(), HashMap::new());
    while table.advance()? {
        let [Some(first), Some(second), third] = coordinates else {
            unreachable!("the header has them")
        };
        let third = third.filter(|&column| !geodetic || !table.text(column).is_empty());
        let third = third.map_or(Ok(0.0), |column| table.number(column))?;
        let name = name.map(|column| table.text(column));
        let site = if geodetic {
            Site::geodetic(
                name,
                table.parse(first, parse_latitude)?,
                table.parse(second, parse_longitude)?,
                third,
                earth,
            )
        } else {
            Site::earth_fixed(
                name,
                DVec3::new(table.number(first)?, table.number(second)?, third),
                earth,
            )
        };
        let site = site.map_err(|error| table.error(error))?;
        if let Some(earlier) = lines.insert(site.name.clone(), table.line()) {
            return Err(
                table.error(format!("line {earlier} also has a station named `{}`", site.name))
            );
        }
        sites.push(site);
        require!(
            sites.len() <= MAX_SITES,
            "{}: over the limit of {MAX_SITES} stations",
            path.display()
        );
    }
    require!(!sites.is_empty(), "{}: it lists no station", path.display());
    Ok(sites)
}
