//! Statistics of every sighting of a constellation.
//!
//! A *sighting* is one satellite above one station's least elevation at one instant. These kernels have
//! the [map-reduce shape](crate::shapes::map_reduce): rows are orbits, columns instants and groups stations.

use super::{Ball, Scene, Window, cull_below_mask};
use crate::arc::Station;
use crate::kernel::{Args, Attempt, Kernel, named_tables};
use crate::math::{atan2, fma, sqrt};
use crate::orbit::{DeepSpace, Orbit};
use crate::shapes::map_reduce::{MapReduce, NO_KEY, Tally};
use crate::{own_entry, shared};
use core::f64::consts::FRAC_2_PI;
use glam::DVec3;

/// Writes the part of [`MapReduce`] that finds sightings, given where `args` has the [`Window`].
macro_rules! find_sightings {
    (|$args:ident| $window:expr) => {
        cull_below_mask!(|$args| $window);
        type Item = DVec3;

        #[inline(always)]
        fn item<const CAREFUL: bool>(
            $args: &Args<Self>,
            row: usize,
            column: u32,
        ) -> Attempt<DVec3> {
            Scene::from($args.tables).position::<CAREFUL>(row, $window.instant(column))
        }

        #[inline(always)]
        fn keeps($args: &Args<Self>, position: DVec3, station: usize) -> bool {
            $args.tables.stations[station].horizon.sees(position, 0.0, $window.mask)
        }
    };
}

named_tables! {
    /// The tables of [`AlphaSurvey`]: those of a [`Scene`], and the thresholds.
    pub struct SurveyTables {
        /// One orbit for each row of the launch.
        orbits: Orbit,
        /// The deep-space terms that the orbits refer to.
        deep: DeepSpace,
        /// One station for each group of the launch.
        stations: Station,
        /// Values of alpha in degrees, in increasing order, at which the histogram has further edges.
        thresholds: f64,
    }
}

impl<'a> From<SurveyTables<'a>> for Scene<'a> {
    #[inline(always)]
    fn from(SurveyTables { orbits, deep, stations, .. }: SurveyTables<'a>) -> Self {
        Self { orbits, deep, stations }
    }
}

/// The number of one-degree bins in the histogram of alpha. The last also holds 180°.
pub const ALPHA_BINS: u32 = 180;

/// The parameters of [`AlphaSurvey`].
#[shared(bytes = 40)]
pub struct AlphaSurveyParams {
    /// The instants, and the least elevation.
    pub window: Window,
    /// Sightings with a key under this are listed, or all of them for [`NO_KEY`].
    pub list_below: u64,
}

/// Finds each station's histogram of alpha, and its least alpha at each instant.
///
/// The key is alpha's bits. The bin is alpha's whole degrees plus the number of thresholds that it
/// reaches, so one histogram has the edges of both. A sighting from a station that sees no arc has
/// no key, and goes in the bin after all the others.
pub struct AlphaSurvey;
own_entry!(AlphaSurvey: map_reduce as alpha_survey in "survey");

impl Kernel for AlphaSurvey {
    type Params = AlphaSurveyParams;
    type Tables = SurveyTables<'static>;
}

impl MapReduce for AlphaSurvey {
    find_sightings!(|args| args.params.window);
    type Value = f64;

    #[inline(always)]
    fn value<const CAREFUL: bool>(
        args: &Args<Self>,
        position: DVec3,
        station: usize,
    ) -> Attempt<f64> {
        args.tables.stations[station].alpha::<CAREFUL>(position)
    }

    #[inline(always)]
    fn tally(args: &Args<Self>, alpha: f64) -> Tally {
        let (thresholds, list_below) = (args.tables.thresholds, args.params.list_below);
        let (key, mut bin) = if alpha.is_nan() {
            (NO_KEY, ALPHA_BINS)
        } else {
            (alpha.to_bits(), (alpha as u32).min(ALPHA_BINS - 1))
        };
        // There are usually three thresholds, so this is a loop that LLVM neither unrolls nor vectorises.
        let mut reached = thresholds.iter();
        while reached.next().is_some_and(|threshold| threshold.to_bits() <= key) {
            bin += 1;
        }
        Tally { bin, key, listed: (key < list_below) | (list_below == NO_KEY) }
    }
}

/// The number of cells along each side of the map of a station's sky.
pub const SKY_CELLS: u32 = 128;

/// Projects a direction (east, north, up) onto the map of the sky. The zenith is at the origin, the
/// horizon on the unit circle, and the radius is proportional to the zenith angle.
#[inline(always)]
pub fn sky_point(local: DVec3) -> [f64; 2] {
    let level = sqrt(fma(local.x, local.x, local.y * local.y));
    let scale = atan2(level, local.z) * FRAC_2_PI / (level + f64::MIN_POSITIVE);
    [local.x * scale, local.y * scale]
}

/// Counts each station's sightings in the cells of its [map of the sky](sky_point), row by row from the
/// south-west.
///
/// The bin after those cells is for sightings below the horizon.
pub struct SkySurvey;
own_entry!(SkySurvey: map_reduce as sky_survey in "sky");

impl Kernel for SkySurvey {
    type Params = Window;
    type Tables = Scene<'static>;
}

impl MapReduce for SkySurvey {
    find_sightings!(|args| args.params);
    type Value = DVec3;

    #[inline(always)]
    fn value<const CAREFUL: bool>(
        args: &Args<Self>,
        position: DVec3,
        station: usize,
    ) -> Attempt<DVec3> {
        let local = args.tables.stations[station].horizon.east_north_up(position);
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
