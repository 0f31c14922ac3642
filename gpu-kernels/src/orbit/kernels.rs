//! The kernel that propagates orbits.

use super::{DeepSpace, Orbit, State};
use crate::{Attempt, kernel, shared};

/// The reference frame in which a [`State`] is given.
#[shared(bytes = 8)]
pub struct Frame {
    /// 1 if the axes turn with the Earth, or 0. As a factor it selects the frame without a branch.
    pub(super) rotation: f64,
}

impl Frame {
    /// SGP4's own frame: true equator, mean equinox (TEME).
    pub const TEME: Self = Self { rotation: 0.0 };
    /// TEME turned by mean sidereal time, with UT1 = UTC and no polar motion.
    pub const EARTH_FIXED: Self = Self { rotation: 1.0 };
}

/// The [`State`] of each orbit at each instant. The output has a row for each orbit.
#[kernel(map, ptx = "propagate")]
pub fn states<const CAREFUL: bool>(
    #[param] frame: Frame,
    orbits: &[Orbit],
    deep: &[DeepSpace],
    #[row] orbit: usize,
    instant: i64,
) -> Attempt<State> {
    orbits[orbit].state::<CAREFUL>(deep, frame, instant)
}
