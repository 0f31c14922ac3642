//! The numbers that stand for no data.

use super::stored::Scale;

/// Marks that a real altitude could equal: such a value is a mark if no other is near it.
/// -9992 is what half precision makes of -9999.
const DOUBTFUL: [f32; 15] = [
    -32768.0, -32767.0, -10000.0, -9999.0, -9992.0, -8888.0, -999.99, -999.9, -999.0, -99.99,
    -99.9, -99.0, 9999.0, 32767.0, 65535.0,
];
const NEAR_M: f64 = 50.0;

/// No ground on the Earth, the Moon or Mars is outside these.
const GROUND_M: std::ops::Range<f64> = -12_000.0..30_000.0;

/// Whether a value is the declared one, which is often printed to another precision.
pub fn is_declared(value: f64, declared: f64) -> bool {
    value == declared
        || value == f64::from(declared as f32)
        || (declared.abs() > 1e30 && (value / declared - 1.0).abs() < 0.01)
}

/// Whether a value is a mark in any map, declared or not.
pub fn is_customary(value: f64) -> bool {
    [-9999.0, -9999.9, -9999.99, -32767.0, -32768.0, -99999.0, i32::MIN as f32]
        .contains(&(value as f32))
        || value.abs() > 1e30
}

/// Turns stored numbers into altitudes, with NaN for every mark that the file left undeclared.
pub fn to_altitudes(values: &mut [f64], scale: &Scale) {
    let near = NEAR_M / scale.factor.abs();
    for mark in DOUBTFUL {
        let is_mark = |value: f64| value as f32 == mark;
        let is_near = |value: f64| !is_mark(value) && (value - f64::from(mark)).abs() < near;
        if values.iter().any(|&v| is_mark(v)) && !values.iter().any(|&v| is_near(v)) {
            values.iter_mut().filter(|value| is_mark(**value)).for_each(|value| *value = f64::NAN);
        }
    }
    scale.apply(values);
    for value in values {
        if !GROUND_M.contains(value) || is_customary(*value) {
            *value = f64::NAN;
        }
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
