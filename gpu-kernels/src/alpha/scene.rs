//! What the studies of satellites share: their tables, their instants, and the bound that culls work.

use crate::arc::Station;
use crate::geometry::ElevationMask;
use crate::kernel::named_tables;
use crate::orbit::{DeepSpace, Frame, Orbit};
use crate::{Attempt, shared};
use glam::DVec3;

named_tables! {
    /// The tables of a kernel that looks at satellites from earth stations.
    pub struct Scene {
        /// One orbit for each row of the launch.
        orbits: Orbit,
        /// The deep-space terms that the orbits refer to.
        deep: DeepSpace,
        /// One station for each group of the launch.
        stations: Station,
    }
}

/// A ball that holds a satellite throughout a range of instants.
#[derive(Clone, Copy, Default)]
pub struct Ball {
    pub(crate) centre: DVec3,
    pub(crate) radius: f64,
}

impl Scene<'_> {
    /// The Earth-fixed position of an orbit's satellite, in metres. It is NaN if there is none then.
    #[inline(always)]
    pub(crate) fn position<const CAREFUL: bool>(&self, row: usize, instant: i64) -> Attempt<DVec3> {
        let state = self.orbits[row].state::<CAREFUL>(self.deep, Frame::EARTH_FIXED, instant);
        state.map(|state| state.position)
    }

    /// A ball that holds an orbit's satellite at each instant from `start` to `end` at which it exists.
    #[inline(always)]
    pub(crate) fn ball<const CAREFUL: bool>(
        &self,
        row: usize,
        start: i64,
        end: i64,
    ) -> Attempt<Ball> {
        let orbit = &self.orbits[row];
        let [born, gone] = orbit.live();
        let (first, last) = (start.max(born), end.min(gone));
        let half = last.wrapping_sub(first) >> 1;
        // If the satellite does not exist in the range, this is NaN at `start`, and so culls the range.
        let middle = if first <= last { first + half } else { start };
        orbit.state::<CAREFUL>(self.deep, Frame::EARTH_FIXED, middle).map(|state| {
            // If propagation fails in the middle, the satellite may be anywhere at the other instants.
            let lost = (first <= last) & state.position.x.is_nan();
            let centre = if lost { DVec3::ZERO } else { state.position };
            Ball { centre, radius: if lost { f64::INFINITY } else { orbit.reach(half + 1) } }
        })
    }
}

/// The instants of a launch, one for each column, and the elevation above which a satellite is seen.
#[shared(bytes = 32)]
pub struct Window {
    /// The instant of column 0, in nanoseconds.
    pub start: i64,
    /// The nanoseconds from one column to the next. It must not be negative.
    pub step: i64,
    /// The least elevation of a sighting.
    pub mask: ElevationMask,
}

impl Window {
    #[inline(always)]
    pub(crate) fn instant(&self, column: u32) -> i64 {
        self.start + self.step * i64::from(column)
    }
}

/// Writes the part of [`MapReduce`](crate::shapes::map_reduce::MapReduce) that culls a tile of instants
/// for each station that cannot see the satellite in it, given where `args` has the [`Window`].
macro_rules! cull_below_mask {
    (|$args:ident| $window:expr) => {
        type Bound = Ball;

        #[inline(always)]
        fn bound<const CAREFUL: bool>(
            $args: &Args<Self>,
            row: usize,
            first: u32,
            last: u32,
        ) -> Attempt<Ball> {
            Scene::from($args.tables).ball::<CAREFUL>(
                row,
                $window.instant(first),
                $window.instant(last),
            )
        }

        #[inline(always)]
        fn admits($args: &Args<Self>, ball: Ball, station: usize) -> bool {
            $args.tables.stations[station].horizon.sees(ball.centre, ball.radius, $window.mask)
        }
    };
}
pub(crate) use cull_below_mask;
