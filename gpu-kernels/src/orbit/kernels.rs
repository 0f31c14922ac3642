//! Propagation as kernels: a row for each orbit, mapped over instants.

use super::{DeepSpace, Orbit, State};
use crate::kernel::{Args, Attempt, Kernel, entry};
use crate::shapes::map::Map;
use crate::shared::shared_struct;
use glam::DVec3;

shared_struct! {
    /// The axes of a [`State`].
    pub struct Frame [8 bytes] {
        rotation: f64,
    }
}

impl Frame {
    /// SGP4's own: true equator, mean equinox.
    pub const TEME: Self = Self { rotation: 0.0 };
    /// TEME turned by mean sidereal time, with UT1 = UTC and no polar motion.
    pub const EARTH_FIXED: Self = Self { rotation: 1.0 };

    /// The share of the Earth's rotation that the axes follow.
    #[inline(always)]
    pub(super) fn rotation(self) -> f64 {
        self.rotation
    }
}

/// Maps an instant to the [`State`] of the row's orbit.
pub struct States;
entry!(States: map as states in "propagate");

impl Kernel for States {
    type Params = Frame;
    type Tables = (Orbit, DeepSpace);
}

impl Map for States {
    type Input = i64;
    type Output = State;

    #[inline(always)]
    fn apply<const CAREFUL: bool>(args: &Args<Self>, row: usize, instant: i64) -> Attempt<State> {
        let (orbits, deep) = args.tables;
        orbits[row].state::<CAREFUL>(deep, args.params, instant)
    }
}

/// Maps an instant to the position of the row's orbit: the same bits as [`States`], for less work.
pub struct Positions;
entry!(Positions: map as positions in "propagate");

impl Kernel for Positions {
    type Params = Frame;
    type Tables = (Orbit, DeepSpace);
}

impl Map for Positions {
    type Input = i64;
    type Output = DVec3;

    #[inline(always)]
    fn apply<const CAREFUL: bool>(args: &Args<Self>, row: usize, instant: i64) -> Attempt<DVec3> {
        let (orbits, deep) = args.tables;
        orbits[row].state::<CAREFUL>(deep, args.params, instant).map(|state| state.position)
    }
}
