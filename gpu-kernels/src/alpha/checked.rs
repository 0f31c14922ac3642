//! Alpha for arrays of positions, which the kernels check as they go.
//!
//! Beside each alpha they write a *note*: 0, [`HIGH`] or [`IMPOSSIBLE`]. A note is a float, so that the
//! host can find the worst by an argmax without copying the notes from the device.

use crate::arc::Station;
use crate::geometry::Earth;
use crate::shared::NAN;
use crate::{Attempt, kernel};
use core::ops::RangeInclusive;
use glam::DVec3;

/// The heights that a station can have, in metres. The extra micrometre allows for the rounding
/// of a height that is computed from coordinates.
pub const HEIGHTS_M: RangeInclusive<f64> = -1_000.000_001..=3e7;
/// A height in metres that no ground reaches.
pub const HIGHEST_GROUND_M: f64 = 9000.0;
/// The range of a position's largest coordinate, in metres. A smaller one suggests kilometres.
pub const COORDINATES_M: RangeInclusive<f64> = 1e6..=1e15;
/// A satellite must differ from its station by this many metres in some coordinate.
pub const LEAST_APART_M: f64 = 1e-3;

/// The note of a pair whose station is above all ground.
pub const HIGH: f32 = 1.0;
/// The note of a pair that is outside the ranges above.
pub const IMPOSSIBLE: f32 = 2.0;

#[inline(always)]
fn is_within(range: RangeInclusive<f64>, value: f64) -> bool {
    (*range.start() <= value) & (value <= *range.end())
}

#[inline(always)]
fn is_missing(position: DVec3) -> bool {
    position.x.is_nan() | position.y.is_nan() | position.z.is_nan()
}

/// Computes alpha and checks the satellite. A position with a NaN is missing: it gives NaN and a note of 0.
#[inline(always)]
fn noted<const CAREFUL: bool>(
    station: &Station,
    station_note: f32,
    satellite: DVec3,
) -> Attempt<(f64, f32)> {
    let place = station.horizon.position;
    let is_possible = is_within(COORDINATES_M, satellite.abs().max_element())
        & ((satellite - place).abs().max_element() >= LEAST_APART_M);
    let is_given = !(is_missing(place) | is_missing(satellite));
    let note = if is_possible { station_note } else { IMPOSSIBLE };
    let Attempt { value: alpha, sure } = station.alpha::<CAREFUL>(satellite);
    Attempt { value: if is_given { (alpha, note) } else { (NAN, 0.0) }, sure: sure | !is_given }
}

/// Alpha in degrees and its note, for a station and a satellite in Earth-fixed metres.
#[kernel(ptx = "checked")]
pub fn alpha_between<const CAREFUL: bool>(
    #[param] earth: Earth,
    station: DVec3,
    satellite: DVec3,
) -> Attempt<(f64, f32)> {
    let horizon = earth.horizon_of(station);
    let height = earth.height(&horizon);
    let is_possible =
        is_within(COORDINATES_M, station.abs().max_element()) & is_within(HEIGHTS_M, height);
    let note = if height > HIGHEST_GROUND_M { HIGH } else { 0.0 };
    let note = if is_possible { note } else { IMPOSSIBLE };
    noted::<CAREFUL>(&Station::new(horizon), note, satellite)
}

/// Alpha in degrees and its note, for each satellite from one station. The caller checks the station.
#[kernel(ptx = "checked")]
pub fn alpha_from<const CAREFUL: bool>(
    #[param] station: Station,
    satellite: DVec3,
) -> Attempt<(f64, f32)> {
    noted::<CAREFUL>(&station, 0.0, satellite)
}
