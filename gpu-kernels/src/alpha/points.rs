//! Alpha for given stations and satellites, with one result for each pair.

use super::Scene;
use crate::arc::{Nearest, Station};
use crate::geometry::{Earth, Look};
use crate::kernel::settle;
use crate::orbit::{DeepSpace, Orbit};
use crate::{Attempt, kernel, shared};
use glam::DVec3;

/// A satellite as one station sees it.
#[shared(bytes = 80)]
#[derive(Default)]
pub struct View {
    /// The satellite's direction and range from the station.
    pub look: Look,
    /// Alpha, and the point of the geostationary arc that gives it.
    pub nearest: Nearest,
}

impl View {
    #[inline(always)]
    fn new<const CAREFUL: bool>(station: &Station, satellite: DVec3) -> Attempt<Self> {
        let look = station.horizon.look(satellite);
        station.nearest::<CAREFUL>(satellite).map(|nearest| Self { look, nearest })
    }
}

/// The [`View`] of a satellite from a station, given the Earth-fixed position of each in metres.
#[kernel(map, ptx = "points")]
pub fn alpha_of_pairs<const CAREFUL: bool>(
    #[param] earth: Earth,
    [station, satellite]: [DVec3; 2],
) -> Attempt<View> {
    View::new::<CAREFUL>(&Station::new(earth.horizon_of(station)), satellite)
}

/// One station and one orbit at one instant.
#[shared(bytes = 16)]
#[derive(Default)]
pub struct Event {
    /// The instant in nanoseconds, on the orbit's time scale.
    pub instant: i64,
    /// An index into the table of stations.
    pub station: u32,
    /// An index into the table of orbits.
    pub orbit: u32,
}

/// Everything that is reported of an [`Event`].
#[shared(bytes = 104)]
#[derive(Default)]
pub struct Sighting {
    /// The satellite's Earth-fixed position, in metres.
    pub position: DVec3,
    /// The satellite as the station sees it.
    pub view: View,
}

/// Computes the [`Sighting`] of an [`Event`].
///
/// Neighbouring events read different orbits and would not vectorise, so there is no quick form.
#[kernel(map, ptx = "survey")]
pub fn describe(
    orbits: &[Orbit],
    deep: &[DeepSpace],
    stations: &[Station],
    event: Event,
) -> Sighting {
    let (scene, station) = (Scene { orbits, deep, stations }, &stations[event.station as usize]);
    let position = settle!(scene.position(event.orbit as usize, event.instant));
    Sighting { position, view: settle!(View::new(station, position)) }
}
