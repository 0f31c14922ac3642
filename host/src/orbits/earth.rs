//! The Earth models, and the heights that a station can have on them.

use crate::Result;
use crate::device::{Message, option, require};
use samebits_kernels::DVec3;
use samebits_kernels::alpha::checked::{COORDINATES_M, HEIGHTS_M, HIGHEST_GROUND_M};
use samebits_kernels::geometry::Earth;
use std::fmt;

/// The figure of the Earth that a station's latitude, height and vertical refer to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::EnumMessage, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum EarthModel {
    /// The WGS84 ellipsoid
    #[default]
    Wgs84,
    /// The sphere of ITU-R S.1503, of radius 6378.145 km
    S1503,
}

impl EarthModel {
    /// The ellipsoid's dimensions, as the kernels take them.
    pub fn shape(self) -> Earth {
        match self {
            Self::Wgs84 => Earth::WGS84,
            Self::S1503 => Earth::S1503,
        }
    }

    /// The height in metres of a station at an Earth-fixed position. It is an error if no station
    /// can be there.
    pub(super) fn height_of(self, position: DVec3) -> Result<f64> {
        let (earth, largest) = (self.shape(), position.abs().max_element());
        require!(largest <= 1e9 && position.is_finite(), "the station is far from the Earth");
        require!(
            largest >= *COORDINATES_M.start(),
            "the station is deep underground; Earth-fixed coordinates are in metres"
        );
        self.check_height(earth.height(&earth.horizon_of(position)))
    }

    /// Returns a station's height if it is within the range that the kernels accept.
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

    /// A warning that completes "the station is", if the height is above any ground.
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
