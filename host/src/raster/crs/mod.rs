//! Coordinate reference systems (CRSs). They are checked, and copied from input to output, but no
//! map is transformed.
//!
//! A system is given by its code in the EPSG registry, by well-known text (WKT) in a `.prj` file,
//! or by GeoTIFF keys.

mod custom;
mod epsg;
mod keys;
mod prj;
mod projection;
mod traits;
mod wkt;

pub(super) use epsg::FOOT_M;
pub(super) use keys::{Key, Keys, VERTICAL_CODE};
pub(super) use traits::{Traits, utm_zone};

use super::Grid;
use crate::files::printable;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A coordinate reference system. The default is that none is stated.
///
/// In JSON it is `null`, `{"epsg": 32633}`, `{"prj": "PROJCS[…]"}` with the text of a `.prj` file,
/// or `{"geo_keys": [[1024, 1], …]}` with a GeoTIFF's keys and their values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Crs(Option<Definition>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Definition {
    Epsg(u16),
    Prj(String),
    GeoKeys(Keys),
}

impl Crs {
    /// The system with an EPSG code, such as 4326 for longitude and latitude on WGS 84.
    pub fn epsg(code: u16) -> Self {
        Self(Some(Definition::Epsg(code)))
    }

    /// Whether any system is stated.
    pub fn is_stated(&self) -> bool {
        self.0.is_some()
    }

    /// Reads the text of a `.prj` file. Text that only repeats an EPSG definition becomes its code.
    pub(super) fn of_prj(text: &str) -> Result<Self, &'static str> {
        let text = text.trim();
        if text.is_empty() {
            return Ok(Self(None));
        }
        let traits = prj::traits(text)
            .ok_or("this is not a coordinate system in WKT or in ArcInfo's keywords")?;
        // GDAL does not read WKT 2 from a `.prj` file, so there too the code serves better.
        let stands_for = |own: &str| own == text || text.starts_with("PROJCRS");
        let code = traits.code.filter(|&code| epsg::wkt(code).is_some_and(stands_for));
        Ok(code.map_or_else(|| Self(Some(Definition::Prj(text.into()))), Self::epsg))
    }

    /// The simplest form that says as much as a GeoTIFF's keys.
    pub(super) fn of_keys(keys: Keys) -> Self {
        if keys.states_nothing() {
            Self(None)
        } else if let Some(code) = keys.only_a_code() {
            Self::epsg(code)
        } else if let Some(crs) = keys.only_wkt().and_then(|text| Self::of_prj(text).ok()) {
            crs
        } else {
            Self(Some(Definition::GeoKeys(keys)))
        }
    }

    pub(super) fn to_prj(&self) -> Option<&str> {
        match self.0.as_ref()? {
            Definition::Epsg(code) => epsg::wkt(*code),
            Definition::Prj(text) => Some(text.as_str()),
            Definition::GeoKeys(keys) => keys.wkt(),
        }
    }

    pub(super) fn to_keys(&self) -> Option<Keys> {
        match self.0.as_ref()? {
            Definition::Epsg(code) => Some(Keys::of_code(*code)),
            Definition::Prj(text) => Keys::of_wkt(text),
            Definition::GeoKeys(keys) => Some(keys.clone()),
        }
    }

    pub(super) fn traits(&self) -> Traits {
        match &self.0 {
            None => Traits::default(),
            Some(Definition::Epsg(code)) => Keys::of_code(*code).traits(),
            Some(Definition::Prj(text)) => prj::traits(text).unwrap_or_default(),
            Some(Definition::GeoKeys(keys)) => keys.traits(),
        }
    }

    /// Whether a grid's coordinates would mean other places in this system than in the grid's own.
    pub(super) fn clearly_differs(&self, grid: &Grid) -> bool {
        *self != grid.crs && grid.crs.traits().clearly_differ(&self.traits(), grid)
    }

    /// This system, which is the DEM's, as an argument for a GDAL command that a message suggests.
    pub(super) fn as_option(&self) -> String {
        let from_dem = "\"$(gdalsrsinfo --single-line -o wkt1 THE_DEM)\"";
        self.traits().code.map_or(from_dem.into(), |code| format!("EPSG:{code}"))
    }
}

impl fmt::Display for Crs {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.traits() {
            _ if !self.is_stated() => f.write_str("no stated system"),
            Traits { code: Some(code), .. } => write!(f, "EPSG:{code}"),
            Traits { name: Some(name), .. } => write!(f, "{:.60}", printable(&name)),
            _ => f.write_str("a custom system"),
        }
    }
}
