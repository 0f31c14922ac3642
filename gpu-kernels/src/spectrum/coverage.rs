//! Which satellite serves each place at each instant, if satellites near the geostationary arc may not.
//!
//! The kernel has the [map-reduce shape](crate::shapes::map_reduce): rows are orbits, columns instants
//! and groups places.

use crate::alpha::{ALPHA_BINS, Ball, Scene, Window, cull_below_mask};
use crate::draws::Draws;
use crate::geometry::length;
use crate::kernel::{Args, Attempt, Kernel};
use crate::shapes::map_reduce::{MapReduce, NO_KEY, Tally};
use crate::{own_entry, shared};
use glam::DVec3;

/// The parameters of [`Coverage`].
#[shared(bytes = 56)]
pub struct CoverageParams {
    /// The instants, and the least elevation of a serving satellite.
    pub window: Window,
    /// A satellite with alpha under this cannot serve.
    pub exclusion_deg: f64,
    /// 1 if the highest usable satellite serves; 0 if a random one does.
    pub highest: u64,
    /// The seed of the random choice.
    pub seed: u64,
}

/// The key of a satellite in the exclusion zone. A usable satellite's key has this bit clear, then its
/// rank, and then the whole degrees of its alpha. So the least key is that of the serving satellite.
const EXCLUDED: u64 = 1 << 63;
/// The low bits of a key, which hold the degrees.
const DEGREE_BITS: u32 = 8;
/// The bits of an `f64` above its fraction.
const SIGN_AND_EXPONENT_BITS: u32 = 12;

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
    /// Decodes the least key that [`Coverage`] found for a place and an instant.
    #[inline(always)]
    pub fn of_key(key: u64) -> Self {
        match key {
            NO_KEY => Self::Unseen,
            EXCLUDED.. => Self::Excluded,
            _ => Self::Served(key as u8),
        }
    }
}

/// Finds each place's [`Service`] at each instant, as the least key. Its histogram counts usable
/// sightings in bin 0, and excluded ones in bin 1.
pub struct Coverage;
own_entry!(Coverage: map_reduce as coverage in "coverage");

impl Kernel for Coverage {
    type Params = CoverageParams;
    type Tables = Scene<'static>;
}

/// A satellite at one instant.
#[derive(Clone, Copy, Default)]
pub struct Candidate {
    position: DVec3,
    /// Its random bits for this instant. Under the random rule, the satellite with the least serves.
    draw: u64,
}

impl MapReduce for Coverage {
    cull_below_mask!(|args| args.params.window);
    type Item = Candidate;
    type Value = u64;

    #[inline(always)]
    fn item<const CAREFUL: bool>(args: &Args<Self>, row: usize, column: u32) -> Attempt<Candidate> {
        let instant = args.params.window.instant(column);
        let draw = Draws::new(args.params.seed, row as u64).bits(instant as u64);
        args.tables.position::<CAREFUL>(row, instant).map(|position| Candidate { position, draw })
    }

    #[inline(always)]
    fn keeps(args: &Args<Self>, satellite: Candidate, place: usize) -> bool {
        args.tables.stations[place].horizon.sees(satellite.position, 0.0, args.params.window.mask)
    }

    #[inline(always)]
    fn value<const CAREFUL: bool>(
        args: &Args<Self>,
        Candidate { position, draw }: Candidate,
        place: usize,
    ) -> Attempt<u64> {
        let station = &args.tables.stations[place];
        let Attempt { value: alpha, sure } = station.alpha::<CAREFUL>(position);
        let rank = if args.params.highest == 0 {
            draw
        } else {
            // 5.5 less the sine of the elevation is between 4 and 8, where all floats have one exponent.
            // So the bits of its fraction fall as the elevation rises.
            let sight = station.horizon.sight(position);
            (5.5 - station.horizon.up(sight) / length(sight)).to_bits() << SIGN_AND_EXPONENT_BITS
        };
        let degrees = if alpha.is_nan() { ALPHA_BINS.into() } else { whole_degrees(alpha) };
        // The rank gives up its low bits to make room for the degrees and for the `EXCLUDED` bit.
        let usable = rank >> (DEGREE_BITS + 1) << DEGREE_BITS | degrees;
        Attempt { value: if alpha < args.params.exclusion_deg { EXCLUDED } else { usable }, sure }
    }

    #[inline(always)]
    fn tally(_: &Args<Self>, key: u64) -> Tally {
        Tally { bin: (key >> 63) as u32, key, listed: false }
    }
}

/// The histogram's bin for an alpha from 0° to 180°. A cast would not vectorise, so this adds 2⁵², which
/// leaves the nearest integer in the low bits, and steps down if that rounded up.
#[inline(always)]
fn whole_degrees(alpha: f64) -> u64 {
    const UNIT: f64 = (1u64 << 52) as f64;
    let nearest = alpha + UNIT;
    let floor = (nearest.to_bits() & 0xff).wrapping_sub(u64::from(nearest - UNIT > alpha));
    floor.min(u64::from(ALPHA_BINS) - 1)
}
