//! The search of one satellite's path for its time inside a zone.
//!
//! Between two samples h apart, a path of acceleration at most A strays from their chord by at most
//! A h² s(1 − s) / 2, at the share s of the way. Along a chord, each margin below is concave but
//! for a term of that same form. So two samples can prove that nothing changes between them, and
//! where they cannot, the search looks between them, down to neighbouring milliseconds.

use super::events::{Fragment, MILLISECOND, Zone};
use crate::arc::Station;
use crate::geometry::{Earth, dot, length};
use crate::kernel::settle;
use crate::math::sqrt;
use crate::orbit::{DeepSpace, Frame, Orbit};
use glam::DVec3;

/// The least angle is sought in segments of at most this many radians of the sky. In one so short,
/// a second minimum is taken to be as low as the first.
const SEGMENT: f64 = 0.05;

/// An upper bound on the rounding error of a position, in metres.
const NOISE: f64 = 1e-3;
/// The acceleration in Earth-fixed axes that does not grow with distance, in m/s²: gravity at the
/// ground, 9.8, and the Coriolis term 2 Ω v at escape speed, 1.6, rounded up.
const BASE_ACCELERATION: f64 = 12.0;
/// The acceleration for each metre from the Earth's centre, in 1/s². It is 3 Ω² for the Earth's rate Ω:
/// Ω² is centrifugal, and 2 Ω² is the Coriolis term of the speed Ω r that the rotating axes add.
const ACCELERATION_PER_METRE: f64 = 1.6e-8;

/// A satellite as one station sees it. Times are milliseconds from `origin`.
pub struct Track<'a> {
    pub zone: &'a Zone,
    pub orbit: &'a Orbit,
    pub deep: &'a [DeepSpace],
    pub station: &'a Station,
    pub origin: i64,
}

/// The satellite at one time.
#[derive(Clone, Copy)]
struct Sample {
    time: u16,
    inside: bool,
    position: DVec3,
    alpha: f64,
    /// The direction of the nearest protected point, in meridian axes.
    toward: DVec3,
}

/// Whether a margin with the values `a` and `b` at two ends stays above `noise` between them, if it can
/// fall below the straight line by 4 `sag` s (1 − s). Minimising over s gives this test.
#[inline(always)]
fn stays_positive([a, b]: [f64; 2], noise: f64, sag: f64) -> bool {
    sqrt(a - noise) + sqrt(b - noise) > 2.0 * sqrt(sag)
}

/// The value of some function at a time.
#[derive(Clone, Copy)]
struct Point {
    time: u16,
    value: f64,
}

/// A step of regula falsi: a time strictly between two points, near where the line through them crosses
/// zero. It keeps 1/32 of the gap from either end, so that the gap always shrinks.
#[inline(always)]
fn between(early: Point, late: Point) -> u16 {
    let share = early.value / (early.value - late.value);
    let share = if share.is_nan() { 0.5 } else { share.clamp(1.0 / 32.0, 31.0 / 32.0) };
    let gap = late.time - early.time;
    early.time + ((share * f64::from(gap)) as u16).max(1).min(gap - 1)
}

impl Track<'_> {
    // The GPU calls one copy, to keep its code small. The CPU must inline it, or it would not be
    // compiled for its caller's instruction set.
    #[cfg_attr(target_arch = "nvptx64", inline(never))]
    #[cfg_attr(not(target_arch = "nvptx64"), inline(always))]
    fn sample(&self, time: u16) -> Sample {
        let Self { zone, orbit, station, .. } = self;
        let instant = self.origin + i64::from(time) * MILLISECOND;
        let position = settle!(orbit.state(self.deep, Frame::EARTH_FIXED, instant)).position;
        let (alpha, toward) = settle!(zone.angle(station, position));
        let inside = (alpha < zone.within_deg) & station.horizon.sees(position, 0.0, zone.mask);
        Sample { time, inside, position, alpha, toward }
    }

    /// A margin in metres that is positive when the satellite is above the minimum elevation.
    #[inline(always)]
    fn height(&self, sample: &Sample) -> f64 {
        let sight = self.station.horizon.sight(sample.position);
        self.station.horizon.up(sight) - self.zone.sin_elevation * length(sight)
    }

    /// How far, in metres, the end of a line of sight is inside the zone's cone about a direction.
    #[inline(always)]
    fn depth(&self, sight: DVec3, toward: DVec3) -> f64 {
        let across = length(sight.cross(toward));
        (self.zone.sin * dot(sight, toward) - self.zone.cos * across) / length(toward)
    }

    /// True only if the satellite is inside throughout, or outside throughout.
    #[inline(always)]
    fn is_steady(&self, a: &Sample, b: &Sample) -> bool {
        let horizon = &self.station.horizon;
        let (u, v) = (horizon.sight(a.position), horizon.sight(b.position));
        let (seconds, chord) = (1e-3 * f64::from(b.time - a.time), length(v - u));
        // How far the path can stray from the chord: A h² / 8. SGP4's drag terms obey no force law, so
        // as a margin A also includes the acceleration that would bend this speed round the Earth.
        let acceleration = BASE_ACCELERATION + ACCELERATION_PER_METRE * length(a.position);
        let stray = (acceleration * seconds * seconds + chord * chord / Earth::WGS84.radius) / 8.0;
        let nearest = 0.5 * (length(u) + length(v) - chord) - stray;
        if nearest <= 0.0 || a.inside != b.inside {
            return false;
        }
        // How far the range can fall under the straight line between its ends.
        let bow = (chord * chord / 8.0 + stray * stray / 2.0) / nearest;
        let (low, high) = (self.height(a), self.height(b));
        let height_sag = stray + self.zone.sin_elevation.abs() * bow;
        if a.inside {
            return stays_positive([low, high], NOISE, height_sag)
                && (stays_positive(
                    [self.depth(u, a.toward), self.depth(v, a.toward)],
                    NOISE,
                    stray,
                ) || stays_positive(
                    [self.depth(u, b.toward), self.depth(v, b.toward)],
                    NOISE,
                    stray,
                ));
        }
        let clear_a = self.zone.cos * length(u) - dot(u, a.toward) / length(a.toward);
        let clear_b = self.zone.cos * length(v) - dot(v, b.toward) / length(b.toward);
        // Those differences cancel, so they carry the rounding of the ranges: 2e-15 is 9 ε.
        let noise = NOISE * (self.zone.sin + stray / nearest) + 2e-15 * (length(u) + length(v));
        stays_positive([clear_a, clear_b], noise, self.zone.sin * stray + self.zone.cos * bow)
            || stays_positive([-low, -high], NOISE, height_sag)
            || (u.x.is_nan() && v.x.is_nan())
    }

    /// Where to look next between two samples: at the edge that they straddle, else midway.
    #[inline(always)]
    fn split(&self, a: &Sample, b: &Sample) -> u16 {
        let within = self.zone.within_deg;
        let (early, late) = if a.inside == b.inside {
            (-1.0, 1.0)
        } else if (a.alpha < within) != (b.alpha < within) {
            (a.alpha - within, b.alpha - within)
        } else {
            (self.height(a), self.height(b))
        };
        between(Point { time: a.time, value: early }, Point { time: b.time, value: late })
    }

    /// The first unbroken interval inside the zone between the times `first` and `last`.
    #[inline(always)]
    pub fn first_fragment(&self, first: u16, last: u16) -> Option<Fragment> {
        let (mut here, end) = (self.sample(first), self.sample(last));
        // The sample that is being stepped to, and the nearest known one after that.
        let (mut goal, mut beyond) = (end, end);
        let (mut entry, mut exit, mut again) = (here, here, 0);
        while here.time < last {
            if goal.time - here.time > 1 && !self.is_steady(&here, &goal) {
                (beyond, goal) = (goal, self.sample(self.split(&here, &goal)));
                continue;
            }
            if goal.inside && entry.inside && !here.inside {
                again = goal.time;
                break;
            }
            if goal.inside {
                (entry, exit) = (if entry.inside { entry } else { goal }, goal);
            }
            (here, goal, beyond) = (goal, beyond, end);
        }
        if !entry.inside {
            return None;
        }

        let (peak, station) = (self.least(entry, exit), self.station);
        let arc_lon_deg = match self.zone.lon_deg.is_nan() {
            true => settle!(station.nearest(peak.position)).arc_lon_deg,
            false => self.zone.lon_deg,
        };
        Some(Fragment {
            start: entry.time,
            peak: peak.time,
            end: exit.time,
            again,
            alpha_deg: peak.alpha,
            elevation_deg: station.horizon.look(peak.position).elevation_deg,
            arc_lon_deg,
        })
    }

    /// The change in the angle's square over the next millisecond. That is nearly linear in time, both
    /// through a near miss and through a crossing. Updates `least` if either sample has a lower angle.
    #[inline(always)]
    fn slope(&self, time: u16, least: &mut Sample) -> Point {
        let mut slope = 0.0;
        for time in time..time + 2 {
            let sample = self.sample(time);
            if (sample.alpha, time) < (least.alpha, least.time) {
                *least = sample;
            }
            slope = sample.alpha * sample.alpha - slope;
        }
        Point { time, value: slope }
    }

    /// The sample of least angle from `entry` to `exit`. A tie goes to the earliest.
    #[inline(always)]
    fn least(&self, entry: Sample, exit: Sample) -> Sample {
        let mut least = if exit.alpha < entry.alpha { exit } else { entry };
        if exit.time - entry.time < 2 {
            return least;
        }
        let range = length(least.position - self.station.horizon.position);
        let segments = (length(exit.position - entry.position) / range / SEGMENT) as u32;
        let (segments, extent) = (segments.min(63) + 1, u32::from(exit.time - entry.time - 1));
        let mut before = Point { time: entry.time, value: 0.0 };
        for joint in 0..segments + 1 {
            let after = self.slope(entry.time + (extent * joint / segments) as u16, &mut least);
            let (mut falling, mut rising) = (before, after);
            while falling.value < 0.0 && rising.value >= 0.0 && rising.time - falling.time > 1 {
                let middle = self.slope(between(falling, rising), &mut least);
                (falling, rising) =
                    if middle.value < 0.0 { (middle, rising) } else { (falling, middle) };
            }
            before = after;
        }
        least
    }
}
