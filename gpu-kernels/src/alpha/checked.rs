//! Alpha for arrays of positions that nobody has checked, with a note of those that cannot be right.

use crate::arc::Station;
use crate::geometry::Earth;
use crate::kernel::{Args, Attempt, Kernel, entry};
use crate::shapes::zip::Zip;
use crate::shared::NAN;
use core::ops::RangeInclusive;
use glam::DVec3;

/// The heights that a station can have, with a micrometre's grace for one from coordinates.
pub const HEIGHTS_M: RangeInclusive<f64> = -1_000.000_001..=3e7;
/// No ground is higher.
pub const HIGHEST_GROUND_M: f64 = 9000.0;
/// What the largest coordinate of a position can be.
pub const COORDINATES_M: RangeInclusive<f64> = 1e6..=1e15;
/// The least by which some coordinate of a satellite differs from its station's.
pub const LEAST_APART_M: f64 = 1e-3;

/// The note of a station that is above all ground. That of an ordinary pair is 0.
pub const HIGH: f32 = 1.0;
/// The note of a pair that cannot be.
pub const IMPOSSIBLE: f32 = 2.0;

#[inline(always)]
fn is_within(range: RangeInclusive<f64>, value: f64) -> bool {
    (*range.start() <= value) & (value <= *range.end())
}

#[inline(always)]
fn is_missing(position: DVec3) -> bool {
    position.x.is_nan() | position.y.is_nan() | position.z.is_nan()
}

/// A position with a NaN is missing: it gives NaN, and no note.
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

/// Zips Earth-fixed stations and satellites into alphas in degrees, and notes.
pub struct AlphaBetween;
entry!(AlphaBetween: zip as alpha_between in "checked");

impl Kernel for AlphaBetween {
    type Params = Earth;
    type Tables = ();
}

impl Zip for AlphaBetween {
    type Left = DVec3;
    type Right = DVec3;
    type Output = f64;
    type Note = f32;

    #[inline(always)]
    fn apply<const CAREFUL: bool>(
        args: &Args<Self>,
        station: DVec3,
        satellite: DVec3,
    ) -> Attempt<(f64, f32)> {
        let horizon = args.params.horizon_of(station);
        let height = args.params.height(&horizon);
        let is_possible =
            is_within(COORDINATES_M, station.abs().max_element()) & is_within(HEIGHTS_M, height);
        let note = if height > HIGHEST_GROUND_M { HIGH } else { 0.0 };
        let note = if is_possible { note } else { IMPOSSIBLE };
        noted::<CAREFUL>(&Station::new(horizon), note, satellite)
    }
}

/// The same from one station, which the caller checks.
pub struct AlphaFrom;
entry!(AlphaFrom: zip as alpha_from in "checked");

impl Kernel for AlphaFrom {
    type Params = Station;
    type Tables = ();
}

impl Zip for AlphaFrom {
    type Left = DVec3;
    type Right = ();
    type Output = f64;
    type Note = f32;

    #[inline(always)]
    fn apply<const CAREFUL: bool>(
        args: &Args<Self>,
        satellite: DVec3,
        _: (),
    ) -> Attempt<(f64, f32)> {
        noted::<CAREFUL>(&args.params, 0.0, satellite)
    }
}
