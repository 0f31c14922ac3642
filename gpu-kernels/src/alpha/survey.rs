//! Every sighting of a constellation, reduced: rows are orbits, columns instants, groups stations.

use crate::arc::Station;
use crate::geometry::ElevationMask;
use crate::kernel::{Args, Attempt, Kernel, entry};
use crate::math::{atan2, fma, sqrt};
use crate::orbit::{DeepSpace, Frame, Orbit};
use crate::shapes::map_reduce::{MapReduce, NO_KEY, Tally};
use crate::shared::shared_struct;
use core::f64::consts::FRAC_2_PI;
use glam::DVec3;

shared_struct! {
    /// The instants of a launch, and what counts as a sighting.
    pub struct Window [32 bytes] {
        /// The instant of column 0, in nanoseconds.
        pub start: i64,
        /// Nanoseconds from one column to the next. Not negative.
        pub step: i64,
        /// The least elevation of a sighting.
        pub mask: ElevationMask,
    }
}

/// A ball that holds a satellite throughout a tile.
#[derive(Clone, Copy, Default)]
pub struct Ball {
    pub(crate) centre: DVec3,
    pub(crate) radius: f64,
}

impl Window {
    #[inline(always)]
    pub(crate) fn instant(&self, column: u32) -> i64 {
        self.start + self.step * i64::from(column)
    }

    #[inline(always)]
    pub(crate) fn ball<const CAREFUL: bool>(
        &self,
        orbit: &Orbit,
        deep: &[DeepSpace],
        first: u32,
        last: u32,
    ) -> Attempt<Ball> {
        let [born, gone] = orbit.live();
        let start = self.instant(first);
        let (first, last) = (start.max(born), self.instant(last).min(gone));
        let half = last.wrapping_sub(first) >> 1;
        // For a tile outside the satellite's life, the middle is outside it too.
        let middle = if first <= last { first + half } else { start };
        orbit.state::<CAREFUL>(deep, Frame::EARTH_FIXED, middle).map(|state| {
            // A fault in the middle says nothing of the rest.
            let lost = (first <= last) & state.position.x.is_nan();
            let centre = if lost { DVec3::ZERO } else { state.position };
            Ball { centre, radius: if lost { f64::INFINITY } else { orbit.reach(half + 1) } }
        })
    }
}

/// The part of [`MapReduce`] that finds sightings, given the path from `args` to the [`Window`].
macro_rules! find_sightings {
    (|$args:ident| $window:expr) => {
        type Bound = Ball;
        type Item = DVec3;

        #[inline(always)]
        fn bound<const CAREFUL: bool>(
            $args: &Args<Self>,
            row: usize,
            first: u32,
            last: u32,
        ) -> Attempt<Ball> {
            $window.ball::<CAREFUL>(&$args.tables.0[row], $args.tables.1, first, last)
        }

        #[inline(always)]
        fn admits($args: &Args<Self>, ball: Ball, group: usize) -> bool {
            $args.tables.2[group].horizon.sees(ball.centre, ball.radius, $window.mask)
        }

        #[inline(always)]
        fn item<const CAREFUL: bool>(
            $args: &Args<Self>,
            row: usize,
            column: u32,
        ) -> Attempt<DVec3> {
            let (orbit, deep) = (&$args.tables.0[row], $args.tables.1);
            let state = orbit.state::<CAREFUL>(deep, Frame::EARTH_FIXED, $window.instant(column));
            state.map(|state| state.position)
        }

        #[inline(always)]
        fn keeps($args: &Args<Self>, position: DVec3, group: usize) -> bool {
            $args.tables.2[group].horizon.sees(position, 0.0, $window.mask)
        }
    };
}

/// Bins of one degree in the histogram of alpha. The last also holds 180°.
pub const ALPHA_BINS: u32 = 180;

shared_struct! {
    /// The parameters of [`AlphaSurvey`].
    pub struct AlphaSurveyParams [40 bytes] {
        /// When and above what.
        pub window: Window,
        /// Sightings with a key under this are listed, or all of them for [`NO_KEY`].
        pub list_below: u64,
    }
}

/// Reduces the alpha of every sighting. Its last table holds thresholds in degrees.
///
/// The key is alpha's bits. The bin is alpha's whole degrees plus the number of thresholds that it
/// reaches, so one histogram has the edges of both. A sighting with no arc has no key, and the bin
/// after all those.
pub struct AlphaSurvey;
entry!(AlphaSurvey: map_reduce as alpha_survey in "survey");

impl Kernel for AlphaSurvey {
    type Params = AlphaSurveyParams;
    type Tables = (Orbit, DeepSpace, Station, f64);
}

impl MapReduce for AlphaSurvey {
    find_sightings!(|args| args.params.window);
    type Value = f64;

    #[inline(always)]
    fn value<const CAREFUL: bool>(
        args: &Args<Self>,
        position: DVec3,
        group: usize,
    ) -> Attempt<f64> {
        args.tables.2[group].alpha::<CAREFUL>(position)
    }

    #[inline(always)]
    fn tally(args: &Args<Self>, alpha: f64) -> Tally {
        let (thresholds, list_below) = (args.tables.3, args.params.list_below);
        let (key, mut bin) = if alpha.is_nan() {
            (NO_KEY, ALPHA_BINS)
        } else {
            (alpha.to_bits(), (alpha as u32).min(ALPHA_BINS - 1))
        };
        // A loop that LLVM neither unrolls nor vectorises, since there are usually three.
        let mut reached = thresholds.iter();
        while reached.next().is_some_and(|threshold| threshold.to_bits() <= key) {
            bin += 1;
        }
        Tally { bin, key, listed: (key < list_below) | (list_below == NO_KEY) }
    }
}

/// Cells along each side of the sky's map.
pub const SKY_CELLS: u32 = 128;

/// A direction (east, north, up) on the sky's map: the zenith at 0, the horizon on the unit circle.
#[inline(always)]
pub fn sky_point(local: DVec3) -> [f64; 2] {
    let level = sqrt(fma(local.x, local.x, local.y * local.y));
    let scale = atan2(level, local.z) * FRAC_2_PI / (level + f64::MIN_POSITIVE);
    [local.x * scale, local.y * scale]
}

/// Counts sightings in cells of [`sky_point`], in rows from the south-west.
///
/// The bin after those cells is for sightings below the horizon.
pub struct SkySurvey;
entry!(SkySurvey: map_reduce as sky_survey in "sky");

impl Kernel for SkySurvey {
    type Params = Window;
    type Tables = (Orbit, DeepSpace, Station);
}

impl MapReduce for SkySurvey {
    find_sightings!(|args| args.params);
    type Value = DVec3;

    #[inline(always)]
    fn value<const CAREFUL: bool>(
        args: &Args<Self>,
        position: DVec3,
        group: usize,
    ) -> Attempt<DVec3> {
        let local = args.tables.2[group].horizon.east_north_up(position);
        let [east, north] = sky_point(local);
        Attempt::sure(DVec3::new(east, north, local.z))
    }

    #[inline(always)]
    fn tally(_: &Args<Self>, point: DVec3) -> Tally {
        let cell = |x: f64| (((x + 1.0) * f64::from(SKY_CELLS / 2)) as u32).min(SKY_CELLS - 1);
        let bin = if point.z < 0.0 {
            SKY_CELLS * SKY_CELLS
        } else {
            cell(point.y) * SKY_CELLS + cell(point.x)
        };
        Tally { bin, key: NO_KEY, listed: false }
    }
}
