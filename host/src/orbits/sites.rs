//! Earth stations, and the forms in which users give their coordinates.

use super::EarthModel;
use crate::Result;
use crate::device::{Message, require};
use crate::files::{Column, Value, parse_number};
use samebits_kernels::DVec3;
use samebits_kernels::geometry::Horizon;
use samebits_kernels::math::atan2;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::str::FromStr;

/// The most stations in one run.
pub const MAX_SITES: usize = 10_000;

/// Checks a study's stations, for their number and for unique names, and its minimum elevation.
pub(super) fn check_sites(sites: &[Site], min_elevation_deg: f64) -> Result<()> {
    require!(
        (1..=MAX_SITES).contains(&sites.len()),
        "a study takes from 1 to {MAX_SITES} stations"
    );
    let mut names = HashSet::new();
    for site in sites {
        require!(names.insert(&site.name), "the station `{}` is given twice", site.name);
    }
    check_elevation(min_elevation_deg)
}

pub(super) fn check_elevation(min_elevation_deg: f64) -> Result<()> {
    require!(
        min_elevation_deg.abs() <= 90.0,
        "the minimum elevation {min_elevation_deg} is outside -90 to 90"
    );
    Ok(())
}

pub(super) fn check_exclusion(exclusion_deg: f64) -> Result<()> {
    require!(
        (0.0..=180.0).contains(&exclusion_deg),
        "the exclusion angle {exclusion_deg} is outside 0 to 180"
    );
    Ok(())
}

/// The table column of stations' names. `index` gives a row's index into `sites`.
pub(super) fn station_column<'a, R>(
    sites: impl IntoIterator<Item = &'a Site>,
    index: fn(&R) -> usize,
) -> Column<R> {
    let names = sites.into_iter().map(|site| site.name.clone()).collect();
    Column("station", Value::Label(names, index))
}

/// Checks a longitude from −180 to 360, and brings it within ±180.
pub(super) fn longitude(lon_deg: f64) -> Result<f64> {
    require!((-180.0..=360.0).contains(&lon_deg), "the longitude {lon_deg} is outside -180 to 360");
    Ok(if lon_deg > 180.0 { lon_deg - 360.0 } else { lon_deg })
}

/// A named earth station, whose coordinates have been checked.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Site {
    /// The name that was given, or one made from the coordinates, such as `48.85N 2.35E`.
    pub name: String,
    /// Geodetic latitude, in degrees north.
    pub lat_deg: f64,
    /// Longitude, in degrees east within ±180.
    pub lon_deg: f64,
    /// Height, in metres above the Earth model.
    pub height_m: f64,
    /// The Earth model that the latitude and height refer to.
    #[serde(skip)]
    pub earth: EarthModel,
    /// The station's Earth-fixed position and local vertical, as the kernels take them.
    #[serde(skip)]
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
        let east = longitude(lon_deg)?;
        let horizon = earth.shape().horizon_at(lat_deg, lon_deg, earth.check_height(height_m)?);
        Ok(Self::named(name, [lat_deg, east, height_m], earth, horizon))
    }

    /// The numbers that results depend on, for a study's [`Identity`](crate::parts::Identity).
    pub(super) fn place(&self) -> [f64; 4] {
        [self.lat_deg, self.lon_deg, self.height_m, self.earth.shape().radius]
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
        // Hemispheres are letters, since a spreadsheet takes a leading minus for a formula.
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

    /// A warning if the station is higher than any ground.
    pub fn height_warning(&self) -> Option<Message> {
        let height = self.earth.height_warning(self.height_m)?;
        Some(Message::from(format!("the station `{}` is ", self.name)) + height)
    }
}

/// A place by latitude, longitude and height. As text it is `LAT,LON` or `LAT,LON,HEIGHT_M`, where an
/// angle is signed or has a letter for its hemisphere.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Geodetic {
    /// Degrees north.
    pub lat_deg: f64,
    /// Degrees east.
    pub lon_deg: f64,
    /// Metres above the Earth model.
    #[serde(default)]
    pub height_m: f64,
}

impl FromStr for Geodetic {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (lat, lon, height) = match text.split(',').map(str::trim).collect::<Vec<_>>()[..] {
            [lat, lon] => (lat, lon, "0"),
            [lat, lon, height] => (lat, lon, height),
            _ => return Err("it is not LAT,LON or LAT,LON,HEIGHT_M".into()),
        };
        let (lat_deg, lon_deg) = (parse_latitude(lat, '.')?, parse_longitude(lon, '.')?);
        Ok(Self { lat_deg, lon_deg, height_m: parse_number(height, '.')? })
    }
}

/// A place by Earth-centred, Earth-fixed (ECEF) coordinates. As text it is `X,Y,Z`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EarthFixed {
    /// Metres towards latitude 0 and longitude 0.
    pub x_m: f64,
    /// Metres towards latitude 0 and longitude 90° east.
    pub y_m: f64,
    /// Metres towards the north pole.
    pub z_m: f64,
}

impl FromStr for EarthFixed {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split(',').map(|part| parse_number(part.trim(), '.'));
        match numbers.collect::<Result<Vec<_>, _>>()?[..] {
            [x_m, y_m, z_m] => Ok(Self { x_m, y_m, z_m }),
            _ => Err("it is not X,Y,Z".into()),
        }
    }
}

pub(super) fn parse_latitude(text: &str, mark: char) -> Result<f64, String> {
    parse_angle(text, mark, ['N', 'S'])
}

pub(super) fn parse_longitude(text: &str, mark: char) -> Result<f64, String> {
    parse_angle(text, mark, ['E', 'W'])
}

/// Reads degrees that have a sign, or a letter before or after them. `hemispheres` are the letters
/// for positive and for negative, and `mark` is the decimal mark.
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
