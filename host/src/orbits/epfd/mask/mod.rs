//! pfd masks.

mod xml;

use crate::files::InputFile;
use crate::{Device, Result};
use samebits_kernels::math::sin_cos_degrees;
use samebits_kernels::spectrum::mask::{Branch, Point, pfd_at};

/// The two angles of a mask's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum MaskKind {
    /// Signed alpha, and delta-longitude.
    #[serde(rename = "alpha_deltaLongitude")]
    AlphaDeltaLongitude,
    /// The earth station's direction from the satellite: east of its nadir, and towards north.
    #[serde(rename = "azimuth_elevation")]
    AzimuthElevation,
}

/// The most that a satellite radiates, by its latitude and two angles.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    /// The file's `sat_name`; empty if it has none.
    pub name: String,
    /// What its angles are.
    pub kind: MaskKind,
    /// The lowest and highest frequencies that it holds for.
    pub band_mhz: (f64, f64),
    /// The bandwidth of its values.
    pub refbw_khz: f64,
    /// The tables, then their rows.
    pub(super) branches: Vec<Branch>,
    pub(super) points: Vec<Point>,
    pub(super) tables: u32,
}

impl Mask {
    /// Reads a mask in the XML of S.1503's part C4.
    pub fn read(file: impl Into<InputFile>) -> Result<Self> {
        Self::read_for(&Device::cpu(), file)
    }

    /// The same, but it fails once the device is [stopped](Device::stopped_by).
    pub fn read_for(device: &Device, file: impl Into<InputFile>) -> Result<Self> {
        let file = file.into();
        xml::parse(device, file.name(), &file.read(1000)?)
    }

    /// Reads the text of a mask file. Errors name it as `origin`.
    pub fn parse(origin: &str, text: &str) -> Result<Self> {
        xml::parse(&Device::cpu(), origin.as_ref(), text)
    }

    /// The pfd in dB(W/m²), in the mask's own bandwidth, at a satellite's latitude and two angles.
    pub fn pfd(&self, lat_deg: f64, b_deg: f64, c_deg: f64) -> f64 {
        pfd_at(
            &self.branches,
            &self.points,
            self.tables,
            [sin_cos_degrees(lat_deg).0, b_deg, c_deg],
        )
    }

    /// A warning if the mask seems to be meant for alpha without its sign.
    pub fn warning(&self) -> Option<&'static str> {
        let rows = &self.branches[self.tables as usize..];
        let is_one_sided =
            rows.iter().all(|row| row.at >= 0.0) && rows.iter().any(|row| row.at != rows[0].at);
        (self.kind == MaskKind::AlphaDeltaLongitude && is_one_sided).then_some(
            "the mask has no negative alpha, so all the sky north of the arc takes its first row; S.1503 does not mirror a mask",
        )
    }
}
