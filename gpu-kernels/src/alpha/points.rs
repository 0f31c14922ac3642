//! Alpha for given stations and satellites, one item each.

use crate::arc::{Nearest, Station};
use crate::geometry::{Earth, Look};
use crate::kernel::{Args, Attempt, Kernel, entry, settle};
use crate::orbit::{DeepSpace, Frame, Orbit};
use crate::shapes::map::Map;
use crate::shared::shared_struct;
use glam::DVec3;

shared_struct! {
    /// A satellite as one station sees it.
    pub struct View [80 bytes] {
        /// Its place in the sky.
        pub look: Look,
        /// Its place against the arc.
        pub nearest: Nearest,
    }
}

impl View {
    #[inline(always)]
    fn new<const CAREFUL: bool>(station: &Station, satellite: DVec3) -> Attempt<Self> {
        let look = station.horizon.look(satellite);
        station.nearest::<CAREFUL>(satellite).map(|nearest| Self { look, nearest })
    }
}

/// Maps Earth-fixed positions to alpha in degrees, from one station. NaN if it sees no arc.
pub struct AlphaOfPositions;
entry!(AlphaOfPositions: map as alpha_of_positions in "points");

impl Kernel for AlphaOfPositions {
    type Params = Station;
    type Tables = ();
}

impl Map for AlphaOfPositions {
    type Input = DVec3;
    type Output = f64;

    #[inline(always)]
    fn apply<const CAREFUL: bool>(args: &Args<Self>, _: usize, satellite: DVec3) -> Attempt<f64> {
        args.params.alpha::<CAREFUL>(satellite)
    }
}

/// Maps Earth-fixed `[station, satellite]` to a [`View`].
pub struct AlphaOfPairs;
entry!(AlphaOfPairs: map as alpha_of_pairs in "points");

impl Kernel for AlphaOfPairs {
    type Params = Earth;
    type Tables = ();
}

impl Map for AlphaOfPairs {
    type Input = [DVec3; 2];
    type Output = View;

    #[inline(always)]
    fn apply<const CAREFUL: bool>(args: &Args<Self>, _: usize, pair: [DVec3; 2]) -> Attempt<View> {
        View::new::<CAREFUL>(&Station::new(args.params.horizon_of(pair[0])), pair[1])
    }
}

shared_struct! {
    /// A station, an orbit and an instant.
    pub struct Event [16 bytes] {
        /// Nanoseconds, as the orbit counts them.
        pub instant: i64,
        /// An index into the stations.
        pub station: u32,
        /// An index into the orbits.
        pub orbit: u32,
    }
}

shared_struct! {
    /// All that is reported of an [`Event`].
    pub struct Sighting [104 bytes] {
        /// The satellite, Earth-fixed, in metres.
        pub position: DVec3,
        /// The satellite from the station.
        pub view: View,
    }
}

/// Maps an [`Event`] to its [`Sighting`].
pub struct Describe;
entry!(Describe: map as describe in "survey");

impl Kernel for Describe {
    type Params = ();
    type Tables = (Orbit, DeepSpace, Station);
}

impl Map for Describe {
    type Input = Event;
    type Output = Sighting;

    /// Neighbouring events share nothing, so the first attempt is scalar and always sure.
    #[inline(always)]
    fn apply<const CAREFUL: bool>(args: &Args<Self>, _: usize, event: Event) -> Attempt<Sighting> {
        let (orbits, deep, stations) = args.tables;
        let (orbit, station) = (&orbits[event.orbit as usize], &stations[event.station as usize]);
        let position = settle!(orbit.state(deep, Frame::EARTH_FIXED, event.instant)).position;
        Attempt::sure(Sighting { position, view: settle!(View::new(station, position)) })
    }
}
