//! The downlink equivalent power flux density (EPFD) at one earth station, by part D5.1 of
//! Recommendation ITU-R S.1503.
//!
//! The EPFD is the sum, over satellites, of each one's power flux density (pfd) at the station, weighted
//! by the dish's gain towards it relative to its peak gain. The pfd comes from the system's *mask*. The
//! kernel has the [strongest-terms shape](crate::shapes::strongest): rows are orbits, and columns instants.

use super::dish::Dish;
use super::mask::{Branch, Point, pfd_at};
use crate::alpha::{Scene, Window};
use crate::arc::Station;
use crate::geometry::{ElevationMask, Horizon, dot, length};
use crate::kernel::{Args, Attempt, Kernel, named_tables};
use crate::math::{atan2, exp, fma, ln, sqrt};
use crate::orbit::{DeepSpace, Orbit};
use crate::shapes::strongest::{Strongest, Term};
use crate::{own_entry, shared};
use core::f64::consts::{LN_10, LOG10_E};
use glam::DVec3;

/// The number of 0.1 dB bins in the histogram.
pub const BINS: u32 = 4096;
/// The lower edge of bin 0, in tenths of a dB(W/m²). That bin also holds all that is lower.
pub const LOWEST_TENTHS: i32 = -3500;
/// A key measures the level in *grains*, of which a bin has this many.
const GRAINS: u32 = 4096;
/// The low bits of a key, which hold the step. The other 24 hold the grains, of which there are 2²⁴.
const STEP_BITS: u32 = 40;

/// How far under its peak the dish's main beam ends, in dB.
const MAIN_BEAM_DB: f64 = 30.0;

/// One step's EPFD, encoded as a key. The least key is that of the highest level and, among equal
/// levels, of the earliest step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level(pub u64);

impl Level {
    /// The level in dB(W/m²), to 2.5e-5 dB. It is `None` in bin 0, which stands for no signal.
    pub fn db(self) -> Option<f64> {
        let grains = (!self.0 >> STEP_BITS) as i32;
        let from_zero = grains + LOWEST_TENTHS * GRAINS as i32;
        (grains >= GRAINS as i32).then(|| f64::from(from_zero) / f64::from(10 * GRAINS))
    }

    /// The index of the step in the run.
    pub fn step(self) -> u64 {
        self.0 & ((1 << STEP_BITS) - 1)
    }
}

/// The earth station that suffers the interference.
#[shared(bytes = 336)]
pub struct Victim {
    station: Station,
    /// A frame whose vertical is the dish's axis.
    axis: Horizon,
    dish: Dish,
    exclusion_deg: f64,
    /// If the gain towards a satellite is over this, it counts whether or not it can serve.
    beam_gain: f64,
    /// Every direction with such a gain is above this elevation, in the frame of `axis`.
    beam: ElevationMask,
    /// The dB to add to a pfd of the mask and a gain, to give a term of the EPFD.
    offset: f64,
}

impl Victim {
    /// A dish that points at a visible `target`. `bandwidth_db` is added to the mask's values.
    pub fn new(
        horizon: Horizon,
        target: DVec3,
        dish: Dish,
        exclusion_deg: f64,
        bandwidth_db: f64,
    ) -> Self {
        let beam_gain = (dish.peak() - MAIN_BEAM_DB).min(dish.gain(exclusion_deg));
        Self {
            station: Station::new(horizon),
            axis: horizon.aimed_at(target),
            dish,
            exclusion_deg,
            beam_gain,
            beam: ElevationMask::new(90.0 - dish.widest_above(beam_gain)),
            offset: bandwidth_db - dish.peak(),
        }
    }

    /// The angle between the dish's axis and a satellite, in degrees.
    #[inline(always)]
    fn off_axis(&self, satellite: DVec3) -> f64 {
        let sight = self.axis.sight(satellite);
        let across = fma(self.axis.cos_lat, sight.z, -(self.axis.sin_lat * sight.x));
        atan2(sqrt(fma(across, across, sight.y * sight.y)), self.axis.up(sight)).to_degrees()
    }

    /// The direction of the station as a satellite sees it, in degrees: its azimuth, east of the nadir,
    /// and its elevation, towards the north.
    #[inline(always)]
    fn seen_from(&self, satellite: DVec3) -> [f64; 2] {
        let (s, d) = (satellite, self.station.horizon.position - satellite);
        let level = fma(s.x, s.x, s.y * s.y);
        // Each is scaled by the satellite's distances from the centre and from the axis.
        let east = length(s) * fma(s.x, d.y, -(s.y * d.x));
        let down = -sqrt(level) * dot(s, d);
        let north = fma(level, d.z, -(s.z * fma(s.x, d.x, s.y * d.y)));
        [atan2(east, down), atan2(north, sqrt(fma(east, east, down * down)))].map(f64::to_degrees)
    }
}

/// The parameters of [`Epfd`].
#[shared(bytes = 400)]
pub struct EpfdParams {
    /// The instants, and the least elevation of a serving satellite, which must not be negative.
    pub window: Window,
    /// The index in the run of column 0's step.
    pub first_step: u64,
    /// The mask of an elevation of 0°.
    pub horizon: ElevationMask,
    /// The earth station.
    pub victim: Victim,
    /// The number of tables in the pfd mask, one for each latitude.
    pub tables: u32,
    /// 1 if the mask's angles are azimuth and elevation; 0 if they are alpha and delta-longitude.
    pub by_azimuth: u32,
}

impl EpfdParams {
    /// Whether a satellite within `reach` of a point could serve, or be in the beam.
    #[inline(always)]
    fn may_count(&self, point: DVec3, reach: f64) -> bool {
        let Victim { station, axis, beam, .. } = &self.victim;
        let is_risen = station.horizon.sees(point, reach, self.horizon);
        station.horizon.sees(point, reach, self.window.mask)
            | (is_risen & axis.sees(point, reach, *beam))
    }
}

/// A satellite that is above the horizon.
#[derive(Clone, Copy, Default)]
pub struct Source {
    /// The point at which to read the mask: the sine of the satellite's latitude, and the two angles.
    place: [f64; 3],
    /// The dish's gain towards the satellite, in dB.
    gain: f64,
    /// The satellite's alpha in degrees, or −1 if it is too low to serve.
    clearance: f64,
}

named_tables! {
    /// The tables of [`Epfd`].
    pub struct EpfdTables {
        /// One orbit for each row of the launch.
        orbits: Orbit,
        /// The deep-space terms that the orbits refer to.
        deep: DeepSpace,
        /// The latitudes and first angles of the pfd mask.
        branches: Branch,
        /// The second angles of the mask, and its values.
        points: Point,
    }
}

impl EpfdTables<'_> {
    /// The satellites alone. The one station is among the parameters.
    #[inline(always)]
    fn scene(&self) -> Scene<'_> {
        Scene { orbits: self.orbits, deep: self.deep, stations: &[] }
    }
}

/// Sums each step's EPFD over the satellites in the main beam, and over the strongest of those that can
/// serve, up to as many as may share a frequency. Its keys are [`Level`]s.
pub struct Epfd;
own_entry!(Epfd: strongest as epfd in "epfd");

impl Kernel for Epfd {
    type Params = EpfdParams;
    type Tables = EpfdTables<'static>;
}

impl Strongest for Epfd {
    type Item = DVec3;
    type Value = Source;

    #[inline(always)]
    fn admits<const CAREFUL: bool>(
        args: &Args<Self>,
        row: usize,
        first: u32,
        last: u32,
    ) -> Attempt<bool> {
        let (start, end) = (args.params.window.instant(first), args.params.window.instant(last));
        let Attempt { value, sure } = args.tables.scene().ball::<CAREFUL>(row, start, end);
        Attempt { value: args.params.may_count(value.centre, value.radius), sure }
    }

    #[inline(always)]
    fn item<const CAREFUL: bool>(args: &Args<Self>, row: usize, column: u32) -> Attempt<DVec3> {
        args.tables.scene().position::<CAREFUL>(row, args.params.window.instant(column))
    }

    #[inline(always)]
    fn keeps(args: &Args<Self>, satellite: DVec3) -> bool {
        args.params.may_count(satellite, 0.0)
    }

    #[inline(always)]
    fn value<const CAREFUL: bool>(args: &Args<Self>, satellite: DVec3) -> Attempt<Source> {
        let victim = &args.params.victim;
        let Attempt { value: nearest, sure } = victim.station.nearest::<CAREFUL>(satellite);
        let [b, c] = match args.params.by_azimuth {
            0 => [nearest.signed_alpha_deg, nearest.delta_lon_deg],
            _ => victim.seen_from(satellite),
        };
        let is_high = victim.station.horizon.sees(satellite, 0.0, args.params.window.mask);
        let value = Source {
            place: [satellite.z / length(satellite), b, c],
            gain: victim.dish.gain(victim.off_axis(satellite)),
            clearance: if is_high { nearest.alpha_deg } else { -1.0 },
        };
        Attempt { value, sure }
    }

    #[inline(always)]
    fn term(args: &Args<Self>, source: Source) -> Term {
        let victim = &args.params.victim;
        let ranked = source.clearance >= victim.exclusion_deg;
        let always = source.gain > victim.beam_gain;
        if !(ranked | always) {
            return Term::default();
        }
        let EpfdTables { branches, points, .. } = args.tables;
        let pfd = pfd_at(branches, points, args.params.tables, source.place);
        Term { value: exp(0.1 * LN_10 * (pfd + source.gain + victim.offset)), ranked, always }
    }

    #[inline(always)]
    fn tally(args: &Args<Self>, column: u32, sum: f64) -> (u32, u64) {
        // The level is rounded to the nearest grain first, so that a level on a bin's edge stays in that bin.
        let tenths = fma(100.0 * LOG10_E, ln(sum), -f64::from(LOWEST_TENTHS));
        let grains = (fma(tenths, GRAINS.into(), 0.5) as u32).min(BINS * GRAINS - 1);
        let step = args.params.first_step + u64::from(column);
        (grains / GRAINS, !u64::from(grains) << STEP_BITS | step)
    }
}
