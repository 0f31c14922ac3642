//! The Earth models, and the heights that a station can have on them.

use crate::Result;
use crate::device::{Message, option, require};
use samebits_kernels::DVec3;
use samebits_kernels::alpha::checked::{COORDINATES_M, HEIGHTS_M, HIGHEST_GROUND_M};
use samebits_kernels::geometry::Earth;
use std::fmt;

/// The shape that stations stand on.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::EnumMessage,
    strum::EnumString,
    strum::VariantArray,
    serde::Serialize,
    serde::Deserialize,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum EarthModel {
    /// The WGS84 ellipsoid
    #[default]
    Wgs84,
    /// The sphere of ITU-R S.1503, of radius 6378.145 km
    S1503,
}

impl EarthModel {
    /// The kernels' form of it.
    pub fn shape(self) -> Earth {
        match self {
            Self::Wgs84 => Earth::WGS84,
            Self::S1503 => Earth::S1503,
        }
    }

    /// The height in metres of an Earth-fixed station, if a station can be there.
    pub(super) fn height_of(self, position: DVec3) -> Result<f64> {
        require!(
            position.abs().max_element() <= 1e9 && position.is_finite(),
            "the station is far from the Earth"
        );
        let earth = self.shape();
        let is_near_centre = position.abs().max_element() < *COORDINATES_M.start();
        require!(
            !is_near_centre,
            "the station is deep underground; Earth-fixed coordinates are in metres"
        );
        self.check_height(earth.height(&earth.horizon_of(position)))
    }

    pub(super) fn check_height(self, height_m: f64) -> Result<f64> {
        let km = height_m.abs() / 1000.0;
        require!(
            height_m >= *HEIGHTS_M.start(),
            Message::from(format!("the station is {km:.1} km underground on {self}; "))
                + check_units()
        );
        require!(
            height_m <= *HEIGHTS_M.end(),
            "the station is {km:.0} km up, and the limit is 30000 km"
        );
        Ok(height_m)
    }

    /// Words that complete "a station is", if it is higher than any ground.
    pub(super) fn height_warning(self, height_m: f64) -> Option<Message> {
        (height_m > HIGHEST_GROUND_M).then(|| {
            let height =
                format!("{:.1} km above {self}; if it is on the ground, ", height_m / 1000.0);
            Message::from(height) + check_units()
        })
    }
}

fn check_units() -> Message {
    "check its units and " + option("earth")
}

impl fmt::Display for EarthModel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Wgs84 => "the WGS84 ellipsoid",
            Self::S1503 => "the S.1503 sphere",
        })
    }
}
