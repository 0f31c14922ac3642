//! Power flux-density (pfd) masks, with which an operator files what its satellites radiate.

mod xml;

use crate::files::InputFile;
use crate::{Device, Result};
use samebits_kernels::math::sin_cos_degrees;
use samebits_kernels::spectrum::mask::{Branch, Point, pfd_at};

/// The two angles by which a mask gives an earth station's direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum MaskKind {
    /// Signed alpha, and the difference in longitude between the satellite and the nearest point of
    /// the arc.
    #[serde(rename = "alpha_deltaLongitude")]
    AlphaDeltaLongitude,
    /// The station's direction as the satellite sees it: the angle east of nadir, and the angle
    /// towards north.
    #[serde(rename = "azimuth_elevation")]
    AzimuthElevation,
}

/// A power flux-density (pfd) mask: the most that a satellite puts on the ground, by the
/// satellite's latitude and by two angles. It has a table for each latitude, and a row for each
/// value of the first angle.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    /// The file's `sat_name`; empty if it has none.
    pub name: String,
    /// Which two angles the mask uses.
    pub kind: MaskKind,
    /// The lowest and highest frequencies at which it applies.
    pub band_mhz: (f64, f64),
    /// The reference bandwidth that its values are given in.
    pub refbw_khz: f64,
    /// The tables, followed by the rows of all of them.
    pub(super) branches: Vec<Branch>,
    /// The values of all the rows.
    pub(super) points: Vec<Point>,
    /// How many of the `branches` are tables.
    pub(super) tables: u32,
}

impl Mask {
    /// Reads a mask in the XML of S.1503's part C4.
    pub fn read(file: impl Into<InputFile>) -> Result<Self> {
        Self::read_for(&Device::cpu(), file)
    }

    /// Like [`read`](Self::read), but fails once the device is [stopped](Device::stopped_by). A
    /// file may have up to 1000 MB.
    pub fn read_for(device: &Device, file: impl Into<InputFile>) -> Result<Self> {
        let file = file.into();
        xml::parse(device, file.name(), &file.read(1000)?)
    }

    /// Reads the text of a mask file. Errors name it as `origin`.
    pub fn parse(origin: &str, text: &str) -> Result<Self> {
        xml::parse(&Device::cpu(), origin.as_ref(), text)
    }

    /// The pfd in dB(W/m²), in the mask's own bandwidth, at a satellite's latitude. `b_deg` and
    /// `c_deg` are the two angles of the mask's [`kind`](Self::kind), in order.
    pub fn pfd(&self, lat_deg: f64, b_deg: f64, c_deg: f64) -> f64 {
        let (sin_lat, _) = sin_cos_degrees(lat_deg);
        pfd_at(&self.branches, &self.points, self.tables, [sin_lat, b_deg, c_deg])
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
