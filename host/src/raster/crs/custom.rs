//! A projection that GeoTIFF keys spell out in place of a code, as a PROJ string.

use super::keys::{GEOGRAPHIC_CODE, INVERSE_FLATTENING, METHOD, PROJECTION, SEMI_MAJOR};
use super::wkt::Node;
use super::{Keys, epsg};

const SEMI_MINOR: u16 = 2058;
const PRIME_MERIDIAN: u16 = 2061;
const FIRST_PARALLEL: u16 = 3078;
const ORIGIN_LATITUDE: u16 = 3081;

const MERCATOR: u16 = 7;
const ONE_PARALLEL_CONIC: u16 = 9;
const POLAR_STEREOGRAPHIC: u16 = 15;
const EQUIRECTANGULAR: u16 = 17;
const CYLINDRICAL_EQUAL_AREA: u16 = 28;

/// PROJ's name for each value of the method key. Oblique cylinders, which are local, are left out.
const METHODS: [(u16, &str); 18] = [
    (1, "tmerc"),
    (MERCATOR, "merc"),
    (8, "lcc"),
    (ONE_PARALLEL_CONIC, "lcc"),
    (10, "laea"),
    (11, "aea"),
    (12, "aeqd"),
    (13, "eqdc"),
    (14, "stere"),
    (POLAR_STEREOGRAPHIC, "stere"),
    (16, "sterea"),
    (EQUIRECTANGULAR, "eqc"),
    (18, "cass"),
    (20, "mill"),
    (22, "poly"),
    (23, "robin"),
    (24, "sinu"),
    (CYLINDRICAL_EQUAL_AREA, "cea"),
];

/// PROJ's parameters, each with its keys for a natural origin, a false origin and a centre.
const PARAMETERS: [(&str, &[u16]); 6] = [
    ("lat_2", &[3079]),
    ("lon_0", &[3095, 3080, 3084, 3088]),
    ("lat_0", &[ORIGIN_LATITUDE, 3085, 3089]),
    ("x_0", &[3082, 3086, 3090]),
    ("y_0", &[3083, 3087, 3091]),
    ("k_0", &[3092, 3093]),
];

/// The PROJ terms for the method and its parameters. `unit_m` is the coordinates' unit in metres.
pub fn projection(keys: &Keys, unit_m: f64) -> Option<String> {
    let unit = format!("+to_meter={unit_m}");
    // EPSG's codes for the northern and southern zones of Universal Transverse Mercator (UTM).
    if let Some(code @ (16_001..=16_060 | 16_101..=16_160)) = keys.code_in(PROJECTION) {
        let south = if code > 16_100 { " +south" } else { "" };
        return Some(format!("+proj=utm{south} +zone={} {unit}", code % 100));
    }
    let method = keys.code_in(METHOD)?;
    let (parallel, origin) = (keys.double(FIRST_PARALLEL), keys.double(ORIGIN_LATITUDE));
    // A method's own use of a key comes first, since PROJ takes the first of two values.
    let mut values = match method {
        MERCATOR | EQUIRECTANGULAR | CYLINDRICAL_EQUAL_AREA => vec![("lat_ts", parallel)],
        ONE_PARALLEL_CONIC => vec![("lat_1", origin)],
        POLAR_STEREOGRAPHIC => {
            vec![("lat_ts", origin), ("lat_0", origin.map(|at| 90f64.copysign(at)))]
        }
        _ => vec![("lat_1", parallel)],
    };
    values.extend(PARAMETERS.map(|(name, ids)| {
        let factor = if ["x_0", "y_0"].contains(&name) { unit_m } else { 1.0 };
        (name, ids.iter().find_map(|&id| keys.double(id)).map(|value| value * factor))
    }));
    let stated = values.iter().filter_map(|&(name, value)| Some(format!(" +{name}={}", value?)));
    let name = METHODS.iter().find(|known| known.0 == method)?.1;
    Some(format!("+proj={name} {unit}{}", stated.collect::<String>()))
}

/// The PROJ terms for the ellipsoid and prime meridian, if the keys give them or name a known
/// geographic system.
pub fn globe(keys: &Keys) -> Option<String> {
    let system = keys.code_in(GEOGRAPHIC_CODE).and_then(epsg::wkt).and_then(Node::parse);
    let of_code = |keyword: &str, at: usize| -> Option<f64> {
        system.as_ref()?.find(&[keyword])?.values.get(at)?.parse().ok()
    };
    let a = keys.double(SEMI_MAJOR).or(of_code("SPHEROID", 1))?;
    let b = keys.double(SEMI_MINOR).or_else(|| {
        let inverse_flattening = keys.double(INVERSE_FLATTENING).or(of_code("SPHEROID", 2))?;
        Some(if inverse_flattening == 0.0 { a } else { a - a / inverse_flattening })
    })?;
    let meridian = keys.double(PRIME_MERIDIAN).or(of_code("PRIMEM", 1)).unwrap_or(0.0);
    Some(format!("+a={a} +b={b} +pm={meridian}"))
}
