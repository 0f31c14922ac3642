//! No-data values: the numbers, here called marks, that a raster stores in cells with no
//! measurement.

use super::stored::Scale;
use crate::files::excerpt;
use std::ops::Range;

/// Common marks that a real altitude could equal. Such a value is taken for a mark only if no other
/// value is within [`NEAR_M`] of it.
/// -9992 is what half precision makes of -9999.
const AMBIGUOUS_MARKS: [f32; 15] = [
    -32768.0, -32767.0, -10000.0, -9999.0, -9992.0, -8888.0, -999.99, -999.9, -999.0, -99.99,
    -99.9, -99.0, 9999.0, 32767.0, 65535.0,
];
const NEAR_M: f64 = 50.0;

/// The range of altitudes on the Earth, the Moon and Mars, with a margin.
pub const ANY_GROUND_M: Range<f64> = -12_000.0..30_000.0;
/// The range of altitudes on the Earth, from the deepest trench to the highest summit.
pub const EARTH_GROUND_M: Range<f64> = -12_000.0..9000.0;
/// A lowest or highest altitude that is impossible is a mark if every other value is at least this
/// far from it.
const APART_M: f64 = 500.0;

/// Reads the no-data value that a file declares.
pub fn parse(text: &str) -> Result<f64, String> {
    let number = text.trim().replace(',', ".").parse();
    number.map_err(|_| format!("the no-data value `{}` is not a number", excerpt(text)))
}

/// Whether a value is the declared one, which is often printed to another precision.
pub fn is_declared(value: f64, declared: f64) -> bool {
    value == declared
        || value == f64::from(declared as f32)
        || (declared.abs() > 1e30 && (value / declared - 1.0).abs() < 0.01)
}

/// Whether a value is so widely used for no data that it is taken for a mark even if undeclared.
pub fn is_customary(value: f64) -> bool {
    [-9999.0, -9999.9, -9999.99, -32767.0, -32768.0, -99999.0, i32::MIN as f32]
        .contains(&(value as f32))
        || value.abs() > 1e30
}

/// Turns stored numbers into altitudes, with NaN for every mark that the file left undeclared.
///
/// Fails if the values themselves run beyond `ground_m`, as those in another unit do.
pub fn to_altitudes(values: &mut [f64], scale: &Scale, ground_m: Range<f64>) -> Result<(), String> {
    let near = NEAR_M / scale.factor.abs();
    for mark in AMBIGUOUS_MARKS {
        let is_mark = |value: f64| value as f32 == mark;
        let is_near = |value: f64| !is_mark(value) && (value - f64::from(mark)).abs() < near;
        if values.iter().any(|&v| is_mark(v)) && !values.iter().any(|&v| is_near(v)) {
            values.iter_mut().filter(|value| is_mark(**value)).for_each(|value| *value = f64::NAN);
        }
    }
    scale.apply(values);
    values.iter_mut().filter(|value| is_customary(**value)).for_each(|value| *value = f64::NAN);
    let is_impossible = |z: &f64| !z.is_nan() && !ground_m.contains(z);
    let (low, high) =
        values.iter().fold((f64::NAN, f64::NAN), |(low, high), &z| (low.min(z), high.max(z)));
    for extreme in [low, high].into_iter().filter(is_impossible) {
        if !values.iter().any(|&z| z != extreme && (z - extreme).abs() < APART_M) {
            values.iter_mut().filter(|z| **z == extreme).for_each(|z| *z = f64::NAN);
        }
    }
    match values.iter().find(|z| is_impossible(z)) {
        Some(z) => Err(format!("it has altitudes such as {z}, which cannot be metres")),
        None => Ok(()),
    }
}

/// The value to write for NaN: one that no real value equals, even in single precision.
pub fn unused_by(values: &[f64]) -> f64 {
    let is_unused = |mark: &f64| !values.iter().any(|value| (value - mark).abs() < 1.0);
    [-9999.0, -999_999.0].into_iter().find(is_unused).unwrap_or(f64::NAN)
}

/// A value from [`unused_by`] as GDAL spells it.
pub fn spell(mark: f64) -> String {
    mark.to_string().to_lowercase()
}
