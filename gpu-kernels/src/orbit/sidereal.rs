//! The Earth's rotation angle from SGP4's frame, TEME (true equator, mean equinox). This is Greenwich
//! mean sidereal time by the 1982 formula, with UT1 taken to equal UTC.

use super::MINUTE;
use crate::math::{polynomial, wrap_angle};
use core::f64::consts::TAU;

pub(super) const DAY: i64 = 1440 * MINUTE;
/// Noon on 1 January 2000.
pub(super) const J2000: i64 = 10_957 * DAY + DAY / 2;

/// The angle as a polynomial in the minutes since `epoch`. The cubic term that this drops stays
/// under 1e-12 rad for ten years.
pub(super) fn earth_angle(epoch: i64) -> [f64; 3] {
    // Seconds that sidereal time gains on solar time, by Julian centuries.
    const GAIN: [f64; 4] = [67_310.548_41, 8_640_184.812_866, 0.093_104, -6.2e-6];
    const CENTURY: f64 = 36_525.0 * 1440.0;
    const RADIANS: f64 = TAU / 86_400.0;

    let since = epoch - J2000;
    let centuries = since as f64 / (CENTURY * MINUTE as f64);
    let seconds = since.rem_euclid(DAY) as f64 / 1e9 + polynomial(centuries, GAIN);
    let rate = 60.0 + polynomial(centuries, [GAIN[1], 2.0 * GAIN[2], 3.0 * GAIN[3]]) / CENTURY;
    let curve = polynomial(centuries, [GAIN[2], 3.0 * GAIN[3]]) / (CENTURY * CENTURY);
    [wrap_angle(seconds * RADIANS), rate * RADIANS, curve * RADIANS]
}
