//! A coordinate system as GeoTIFF keys.

use super::projection::Projection;
use super::wkt::Node;
use super::{Traits, custom, epsg, prj};
use serde::{Deserialize, Serialize};

// The ids of keys, from the GeoTIFF standard.
const MODEL: u16 = 1024;
const CITATION: u16 = 1026;
pub(super) const GEOGRAPHIC_CODE: u16 = 2048;
const GEOGRAPHIC_CITATION: u16 = 2049;
const ANGLE_UNIT: u16 = 2054;
pub(super) const SEMI_MAJOR: u16 = 2057;
pub(super) const INVERSE_FLATTENING: u16 = 2059;
const PROJECTED_CODE: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;
pub(super) const PROJECTION: u16 = 3074;
pub(super) const METHOD: u16 = 3075;
const UNIT: u16 = 3076;
const UNIT_SIZE: u16 = 3077;
pub const VERTICAL_CODE: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;

// The values of the key `MODEL`. Any key that holds a code may be `USER_DEFINED`.
const PROJECTED: u16 = 1;
const GEOGRAPHIC: u16 = 2;
const USER_DEFINED: u16 = 32767;

/// A citation with this prefix holds WKT, which GDAL and ArcGIS read.
const WKT_PREFIX: &str = "ESRI PE String = ";

/// The ids and values of GeoTIFF keys. The raster type, which says whether coordinates are of
/// cells' corners or centres, is left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Keys(pub Vec<(u16, Key)>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Key {
    Short(u16),
    Doubles(Vec<f64>),
    Text(String),
}

impl Keys {
    pub fn of_code(code: u16) -> Self {
        let traits = epsg::wkt(code).and_then(prj::traits);
        let (model, key) = if traits.as_ref().is_some_and(|traits| traits.degrees) {
            (GEOGRAPHIC, GEOGRAPHIC_CODE)
        } else {
            (PROJECTED, PROJECTED_CODE)
        };
        // These keys take a horizontal system, also where the code is of a compound one.
        let code = traits.and_then(|traits| traits.code).unwrap_or(code);
        Self(vec![(MODEL, Key::Short(model)), (key, Key::Short(code))])
    }

    /// Keys that cite a WKT definition. Returns `None` if the text is not WKT, or is too long for a
    /// key.
    pub fn of_wkt(text: &str) -> Option<Self> {
        Node::parse(text).filter(|_| text.len() < 30_000)?;
        let citation = Key::Text(format!("{WKT_PREFIX}{text}"));
        Some(Self(vec![(MODEL, Key::Short(USER_DEFINED)), (PROJECTED_CITATION, citation)]))
    }

    fn get(&self, id: u16) -> Option<&Key> {
        self.0.iter().find(|(key, _)| *key == id).map(|(_, value)| value)
    }

    /// The code that a key holds, unless it is undefined or user-defined.
    pub(super) fn code_in(&self, id: u16) -> Option<u16> {
        match self.get(id)? {
            Key::Short(code @ 1..USER_DEFINED) => Some(*code),
            _ => None,
        }
    }

    pub(super) fn double(&self, id: u16) -> Option<f64> {
        if let Key::Doubles(values) = self.get(id)? { values.first().copied() } else { None }
    }

    fn citations(&self) -> impl Iterator<Item = &str> {
        [PROJECTED_CITATION, CITATION].into_iter().filter_map(|id| match self.get(id)? {
            Key::Text(text) => Some(text.as_str()),
            _ => None,
        })
    }

    fn has_only(&self, ids: &[u16]) -> bool {
        self.0.iter().all(|(id, _)| ids.contains(id))
    }

    fn is_geographic(&self) -> bool {
        let is_projected = [PROJECTED_CODE, PROJECTION, METHOD].map(|id| self.get(id).is_some());
        match self.code_in(MODEL) {
            Some(model) => model == GEOGRAPHIC,
            None => self.code_in(GEOGRAPHIC_CODE).is_some() && !is_projected.contains(&true),
        }
    }

    fn stated_code(&self) -> Option<u16> {
        self.code_in(if self.is_geographic() { GEOGRAPHIC_CODE } else { PROJECTED_CODE })
    }

    /// The horizontal system's code, unless another key changes its unit or its projection.
    fn code(&self) -> Option<u16> {
        let code = self.stated_code()?;
        let usual = epsg::wkt(code).and_then(prj::traits).and_then(|traits| traits.unit_m);
        let other_unit = usual.zip(self.unit_m()).is_some_and(|(a, b)| (a - b).abs() > 1e-9);
        let other_method = self.get(METHOD).is_some();
        (!other_unit && !other_method).then_some(code)
    }

    fn unit_m(&self) -> Option<f64> {
        self.code_in(UNIT).and_then(epsg::unit_m).or_else(|| self.double(UNIT_SIZE))
    }

    fn cited_wkt(&self) -> Option<&str> {
        self.citations().find_map(|text| text.strip_prefix(WKT_PREFIX))
    }

    pub fn states_nothing(&self) -> bool {
        self.has_only(&[MODEL]) && !self.is_geographic()
    }

    /// The code, if the other keys only repeat what it stands for.
    pub fn only_a_code(&self) -> Option<u16> {
        let names = [MODEL, CITATION, GEOGRAPHIC_CITATION, PROJECTED_CITATION];
        let horizontal = [GEOGRAPHIC_CODE, PROJECTED_CODE, ANGLE_UNIT, UNIT];
        let ellipsoid = [SEMI_MAJOR, INVERSE_FLATTENING];
        let plain = self.has_only(&[&names[..], &horizontal, &ellipsoid].concat());
        self.code().filter(|&code| plain && self.cited_wkt().is_none() && epsg::wkt(code).is_some())
    }

    /// The cited WKT, if no other key adds to it.
    pub fn only_wkt(&self) -> Option<&str> {
        self.cited_wkt().filter(|_| self.has_only(&[MODEL, CITATION, PROJECTED_CITATION]))
    }

    pub fn wkt(&self) -> Option<&str> {
        self.cited_wkt().or_else(|| epsg::wkt(self.code()?))
    }

    pub fn traits(&self) -> Traits {
        let text = self.cited_wkt().or_else(|| epsg::wkt(self.stated_code()?));
        let known = text.and_then(prj::traits).unwrap_or_default();
        let degrees = known.degrees || self.is_geographic();
        let citation = self.citations().next();
        let vertical_feet = self.code_in(VERTICAL_CODE).and_then(epsg::vertical_feet_m);
        let vertical_unit = self.code_in(VERTICAL_UNIT).and_then(epsg::unit_m);
        let unit_m = self.unit_m().or(known.unit_m).filter(|_| !degrees);
        // Keys that spell a projection out override the one that a code stands for.
        let is_spelled_out = self.cited_wkt().is_none() && self.code().is_none();
        let own = custom::projection(self, unit_m.unwrap_or(1.0)).filter(|_| is_spelled_out);
        let globe = custom::globe(self);
        let own = own.and_then(|own| {
            Projection::new(&format!("{own} {}", globe.as_deref().unwrap_or("+ellps=WGS84")))
        });
        Traits {
            code: self.code(),
            name: known.name.or(citation.map(String::from)),
            degrees,
            unit_m,
            altitude_unit_m: vertical_feet.or(vertical_unit).or(known.altitude_unit_m),
            depths: known.depths || self.code_in(VERTICAL_CODE).is_some_and(epsg::is_depth),
            assumes_ellipsoid: own.is_some() && globe.is_none(),
            projection: own.or(known.projection).filter(|_| !degrees),
        }
    }
}
