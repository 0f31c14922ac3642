//! When a satellite is inside an exclusion zone, to the millisecond.
//!
//! Time is cut into *pieces* of 32 s. [`Screen`] lists the pieces in which a satellite may be inside a
//! station's zone, and [`Refine`] searches each of those.

use super::track::Track;
use crate::alpha::{Ball, Event, Scene};
use crate::arc::Station;
use crate::geometry::{ElevationMask, angle_between, length};
use crate::kernel::{Args, Attempt, Kernel};
use crate::math::{fma, sin_cos_degrees};
use crate::orbit::{DeepSpace, Orbit};
use crate::shapes::map_reduce::{MapReduce, NO_KEY, Tally};
use crate::shared::NAN;
use crate::{kernel, own_entry, shared};
use glam::DVec3;

/// The nanoseconds in a millisecond.
pub const MILLISECOND: i64 = 1_000_000;
/// The nanoseconds in a piece. Pieces start at multiples of this.
pub const PIECE: i64 = 32_000 * MILLISECOND;

/// An exclusion zone: the directions above a least elevation that are within some angle of the
/// geostationary arc, or of one geostationary satellite.
#[shared(bytes = 80)]
pub struct Zone {
    pub(super) within_deg: f64,
    pub(super) sin: f64,
    pub(super) cos: f64,
    pub(super) mask: ElevationMask,
    pub(super) sin_elevation: f64,
    /// The longitude of the geostationary satellite, which is at `target`; NaN for the whole arc.
    pub(super) lon_deg: f64,
    target: DVec3,
}

impl Zone {
    /// A zone of up to 90° around the arc, or around its point at one longitude.
    pub fn new(within_deg: f64, gso_lon_deg: Option<f64>, min_elevation_deg: f64) -> Self {
        let ((sin, cos), lon_deg) = (sin_cos_degrees(within_deg), gso_lon_deg.unwrap_or(NAN));
        Self {
            within_deg,
            sin,
            cos,
            mask: ElevationMask::new(min_elevation_deg),
            sin_elevation: sin_cos_degrees(min_elevation_deg).0,
            lon_deg,
            target: crate::arc::geostationary(lon_deg),
        }
    }

    /// Whether what the zone protects is above a station's horizon. If not, there are no events.
    #[inline(always)]
    pub fn applies_to(&self, station: &Station) -> bool {
        let is_hidden = station.horizon.up(station.horizon.sight(self.target)) < 0.0;
        station.sees_arc() & !is_hidden
    }

    /// The angle in degrees between a satellite and the nearest protected point, and the vector from the
    /// station to that point, in the axes of the station's meridian.
    #[inline(always)]
    pub(super) fn angle<const CAREFUL: bool>(
        &self,
        station: &Station,
        satellite: DVec3,
    ) -> Attempt<(f64, DVec3)> {
        if self.lon_deg.is_nan() {
            return station.alpha_toward::<CAREFUL>(satellite);
        }
        let toward = station.horizon.sight(self.target);
        Attempt::sure((
            angle_between(station.horizon.sight(satellite), toward).to_degrees(),
            toward,
        ))
    }
}

/// The parameters of [`Screen`].
#[shared(bytes = 88)]
pub struct ScreenParams {
    /// The first instant of column 0's piece.
    pub start: i64,
    /// The zone to search.
    pub zone: Zone,
}

/// Lists every piece that may hold part of an event. It has the
/// [map-reduce shape](crate::shapes::map_reduce): rows are orbits, columns pieces and groups stations.
pub struct Screen;
own_entry!(Screen: map_reduce as screen in "events");

impl Kernel for Screen {
    type Params = ScreenParams;
    type Tables = Scene<'static>;
}

impl MapReduce for Screen {
    type Bound = Ball;
    type Item = Ball;
    /// The degrees by which the ball reaches into the zone.
    type Value = f64;

    #[inline(always)]
    fn bound<const CAREFUL: bool>(
        args: &Args<Self>,
        row: usize,
        first: u32,
        last: u32,
    ) -> Attempt<Ball> {
        let start_of = |column: u32| args.params.start + PIECE * i64::from(column);
        args.tables.ball::<CAREFUL>(row, start_of(first), start_of(last + 1))
    }

    #[inline(always)]
    fn admits(args: &Args<Self>, ball: Ball, group: usize) -> bool {
        let (station, zone) = (&args.tables.stations[group], &args.params.zone);
        zone.applies_to(station) & station.horizon.sees(ball.centre, ball.radius, zone.mask)
    }

    #[inline(always)]
    fn item<const CAREFUL: bool>(args: &Args<Self>, row: usize, column: u32) -> Attempt<Ball> {
        Self::bound::<CAREFUL>(args, row, column, column)
    }

    #[inline(always)]
    fn keeps(args: &Args<Self>, ball: Ball, group: usize) -> bool {
        Self::admits(args, ball, group)
    }

    #[inline(always)]
    fn value<const CAREFUL: bool>(args: &Args<Self>, ball: Ball, group: usize) -> Attempt<f64> {
        let (station, zone) = (&args.tables.stations[group], &args.params.zone);
        let sine = ball.radius / length(ball.centre - station.horizon.position);
        // This bounds the ball's angular radius from above: asin s ≤ s (1 + c s²) for s up to 1, if
        // c ≥ π/2 − 1 = 0.571.
        let size =
            if sine < 1.0 { (sine * fma(0.58 * sine, sine, 1.0)).to_degrees() } else { 180.0 };
        let Attempt { value: (angle, _), sure } = zone.angle::<CAREFUL>(station, ball.centre);
        Attempt { value: zone.within_deg + size - angle, sure }
    }

    #[inline(always)]
    fn tally(_: &Args<Self>, overlap: f64) -> Tally {
        Tally { bin: 0, key: NO_KEY, listed: overlap >= 0.0 }
    }
}

/// The part of an event that lies in one piece. Times are milliseconds from the search's start.
#[shared(bytes = 32)]
#[derive(Default)]
pub struct Fragment {
    /// The first time inside the zone.
    pub start: u16,
    /// The time of the least angle.
    pub peak: u16,
    /// The last time inside the zone.
    pub end: u16,
    /// When the next fragment in the same piece starts; 0 if there is none.
    pub again: u16,
    /// The least angle, in degrees. It is NaN if there is no fragment.
    pub alpha_deg: f64,
    /// The satellite's elevation at the peak.
    pub elevation_deg: f64,
    /// The longitude of the nearest protected point at the peak.
    pub arc_lon_deg: f64,
}

/// Finds the first [`Fragment`] between an instant, which is a whole millisecond, and the end of its piece.
///
/// Neighbouring searches take different paths and would not vectorise, so there is no quick form.
#[kernel(map, ptx = "events")]
pub fn refine(
    #[param] zone: Zone,
    orbits: &[Orbit],
    deep: &[DeepSpace],
    stations: &[Station],
    from: Event,
) -> Fragment {
    let (orbit, station) = (&orbits[from.orbit as usize], &stations[from.station as usize]);
    let [born, gone] = orbit.live().map(|instant| instant.saturating_sub(from.instant));
    let left = PIECE - 1 - from.instant.rem_euclid(PIECE);
    let first = (born.clamp(0, PIECE) + MILLISECOND - 1) / MILLISECOND;
    let last = gone.clamp(-1, left).div_euclid(MILLISECOND);
    let track = Track { zone: &zone, orbit, deep, station, origin: from.instant };
    let found = if first <= last { track.first_fragment(first as u16, last as u16) } else { None };
    found.unwrap_or(Fragment { alpha_deg: NAN, ..Fragment::default() })
}
