//! Downlink EPFD at one earth station, by part D5.1 of Recommendation ITU-R S.1503: rows are
//! orbits, and columns instants.

use super::dish::Dish;
use super::mask::{Branch, Point, pfd_at};
use crate::alpha::Window;
use crate::arc::Station;
use crate::geometry::{ElevationMask, Horizon, dot, length};
use crate::kernel::{Args, Attempt, Kernel, entry};
use crate::math::{atan2, exp, fma, ln, sqrt};
use crate::orbit::{DeepSpace, Frame, Orbit};
use crate::shapes::strongest::{Strongest, Term};
use crate::shared::shared_struct;
use core::f64::consts::{LN_10, LOG10_E};
use glam::DVec3;

/// Bins of 0.1 dB in the histogram.
pub const BINS: u32 = 4096;
/// The lower edge of bin 0, in tenths of a dB(W/m²). That bin also holds all that is lower.
pub const LOWEST_TENTHS: i32 = -3500;
/// A key counts in this many parts of a bin.
const GRAINS: u32 = 4096;
const STEP_BITS: u32 = 40;

/// One step's EPFD, as the key that is least for the highest and then the earliest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level(pub u64);

impl Level {
    /// In dB(W/m²), to 2.5e-5; `None` in bin 0, which stands for no signal.
    pub fn db(self) -> Option<f64> {
        let grains = (!self.0 >> STEP_BITS) as i32;
        let from_zero = grains + LOWEST_TENTHS * GRAINS as i32;
        (grains >= GRAINS as i32).then(|| f64::from(from_zero) / f64::from(10 * GRAINS))
    }

    /// The step's place in the run.
    pub fn step(self) -> u64 {
        self.0 & ((1 << STEP_BITS) - 1)
    }
}

shared_struct! {
    /// The earth station that suffers the interference.
    pub struct Victim [336 bytes] {
        station: Station,
        /// Its vertical is the dish's axis.
        axis: Horizon,
        dish: Dish,
        exclusion_deg: f64,
        /// A satellite counts whether or not it serves if the gain towards it is over this.
        beam_gain: f64,
        /// All such are above this, taking the axis as the vertical.
        beam: ElevationMask,
        /// What turns a pfd of the mask and a gain into an EPFD, in dB.
        offset: f64,
    }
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
        let beam_gain = (dish.peak() - 30.0).min(dish.gain(exclusion_deg));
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

    /// The degrees between the dish's axis and a satellite.
    #[inline(always)]
    fn off_axis(&self, satellite: DVec3) -> f64 {
        let sight = self.axis.sight(satellite);
        let across = fma(self.axis.cos_lat, sight.z, -(self.axis.sin_lat * sight.x));
        atan2(sqrt(fma(across, across, sight.y * sight.y)), self.axis.up(sight)).to_degrees()
    }

    /// The station's azimuth, east of the satellite's nadir, and its elevation, towards north.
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

shared_struct! {
    /// The parameters of [`Epfd`].
    pub struct EpfdParams [400 bytes] {
        /// When, and the least elevation of a serving satellite, which is not negative.
        pub window: Window,
        /// Column 0's place in the run.
        pub first_step: u64,
        /// An elevation of 0.
        pub horizon: ElevationMask,
        /// Where.
        pub victim: Victim,
        /// How many latitudes the mask has.
        pub tables: u32,
        /// 1 if its angles are azimuth and elevation; 0 if alpha and delta-longitude.
        pub by_azimuth: u32,
    }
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
    /// Where it is in the mask.
    place: [f64; 3],
    gain: f64,
    /// Its alpha, or −1 if it is too low to serve.
    clearance: f64,
}

/// Sums each step's EPFD, with a place for each co-frequency satellite. Keys are [`Level`]s.
pub struct Epfd;
entry!(Epfd: strongest as epfd in "epfd");

impl Kernel for Epfd {
    type Params = EpfdParams;
    type Tables = (Orbit, DeepSpace, Branch, Point);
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
        let (orbit, deep) = (&args.tables.0[row], args.tables.1);
        let Attempt { value, sure } = args.params.window.ball::<CAREFUL>(orbit, deep, first, last);
        Attempt { value: args.params.may_count(value.centre, value.radius), sure }
    }

    #[inline(always)]
    fn item<const CAREFUL: bool>(args: &Args<Self>, row: usize, column: u32) -> Attempt<DVec3> {
        let instant = args.params.window.instant(column);
        let state = args.tables.0[row].state::<CAREFUL>(args.tables.1, Frame::EARTH_FIXED, instant);
        state.map(|state| state.position)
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
        let pfd = pfd_at(args.tables.2, args.tables.3, args.params.tables, source.place);
        Term { value: exp(0.1 * LN_10 * (pfd + source.gain + victim.offset)), ranked, always }
    }

    #[inline(always)]
    fn tally(args: &Args<Self>, column: u32, sum: f64) -> (u32, u64) {
        // To the nearest grain first, so that a level on a bin's edge stays in that bin.
        let tenths = fma(100.0 * LOG10_E, ln(sum), -f64::from(LOWEST_TENTHS));
        let grains = (fma(tenths, GRAINS.into(), 0.5) as u32).min(BINS * GRAINS - 1);
        let step = args.params.first_step + u64::from(column);
        (grains / GRAINS, !u64::from(grains) << STEP_BITS | step)
    }
}
