//! Who can serve each place at each instant: rows are orbits, columns instants, groups places.

use crate::alpha::{ALPHA_BINS, Ball, Window};
use crate::arc::Station;
use crate::draws::Draws;
use crate::geometry::length;
use crate::kernel::{Args, Attempt, Kernel, entry};
use crate::orbit::{DeepSpace, Frame, Orbit};
use crate::shapes::map_reduce::{MapReduce, NO_KEY, Tally};
use crate::shared::shared_struct;
use glam::DVec3;

shared_struct! {
    /// The parameters of [`Coverage`].
    pub struct CoverageParams [56 bytes] {
        /// When and above what.
        pub window: Window,
        /// A satellite with alpha under this cannot serve.
        pub exclusion_deg: f64,
        /// 1 if the highest usable satellite serves; 0 if a random one does.
        pub highest: u64,
        /// Of the random choice.
        pub seed: u64,
    }
}

/// A key is this for a satellite in the zone. Else it is its rank, then a byte of alpha.
const EXCLUDED: u64 = 1 << 63;

/// A place's service at one instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    /// No satellite is high enough.
    Unseen,
    /// All that are high enough are in the exclusion zone.
    Excluded,
    /// The whole degrees of the serving satellite's alpha, or [`ALPHA_BINS`] if there is no arc.
    Served(u8),
}

impl Service {
    /// What a least key of [`Coverage`] means.
    #[inline(always)]
    pub fn of_key(key: u64) -> Self {
        match key {
            NO_KEY => Self::Unseen,
            EXCLUDED.. => Self::Excluded,
            _ => Self::Served(key as u8),
        }
    }
}

/// Counts usable sightings in bin 0 and excluded ones in bin 1, and keys each [`Service`].
pub struct Coverage;
entry!(Coverage: map_reduce as coverage in "coverage");

impl Kernel for Coverage {
    type Params = CoverageParams;
    type Tables = (Orbit, DeepSpace, Station);
}

impl MapReduce for Coverage {
    type Bound = Ball;
    /// The position, and the satellite's draw for the instant. The least draw serves.
    type Item = (DVec3, u64);
    type Value = u64;

    #[inline(always)]
    fn bound<const CAREFUL: bool>(
        args: &Args<Self>,
        row: usize,
        first: u32,
        last: u32,
    ) -> Attempt<Ball> {
        args.params.window.ball::<CAREFUL>(&args.tables.0[row], args.tables.1, first, last)
    }

    #[inline(always)]
    fn admits(args: &Args<Self>, ball: Ball, group: usize) -> bool {
        args.tables.2[group].horizon.sees(ball.centre, ball.radius, args.params.window.mask)
    }

    #[inline(always)]
    fn item<const CAREFUL: bool>(
        args: &Args<Self>,
        row: usize,
        column: u32,
    ) -> Attempt<(DVec3, u64)> {
        let instant = args.params.window.instant(column);
        let draw = Draws::new(args.params.seed, row as u64).bits(instant as u64);
        let state = args.tables.0[row].state::<CAREFUL>(args.tables.1, Frame::EARTH_FIXED, instant);
        state.map(|state| (state.position, draw))
    }

    #[inline(always)]
    fn keeps(args: &Args<Self>, (position, _): (DVec3, u64), group: usize) -> bool {
        args.tables.2[group].horizon.sees(position, 0.0, args.params.window.mask)
    }

    #[inline(always)]
    fn value<const CAREFUL: bool>(
        args: &Args<Self>,
        (position, draw): (DVec3, u64),
        group: usize,
    ) -> Attempt<u64> {
        let station = &args.tables.2[group];
        let Attempt { value: alpha, sure } = station.alpha::<CAREFUL>(position);
        let rank = if args.params.highest == 0 {
            draw
        } else {
            // Between 4 and 8, so the fraction's bits fall as the elevation rises.
            let sight = station.horizon.sight(position);
            (5.5 - station.horizon.up(sight) / length(sight)).to_bits() << 12
        };
        let degrees = if alpha.is_nan() { ALPHA_BINS.into() } else { whole_degrees(alpha) };
        let usable = rank >> 9 << 8 | degrees;
        Attempt { value: if alpha < args.params.exclusion_deg { EXCLUDED } else { usable }, sure }
    }

    #[inline(always)]
    fn tally(_: &Args<Self>, key: u64) -> Tally {
        Tally { bin: (key >> 63) as u32, key, listed: false }
    }
}

/// The bin of an alpha in 0..=180. A cast would not vectorise.
#[inline(always)]
fn whole_degrees(alpha: f64) -> u64 {
    const UNIT: f64 = (1u64 << 52) as f64;
    let nearest = alpha + UNIT;
    let floor = (nearest.to_bits() & 0xff).wrapping_sub(u64::from(nearest - UNIT > alpha));
    floor.min(u64::from(ALPHA_BINS) - 1)
}
