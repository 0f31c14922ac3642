//! The report of an EPFD examination.

use super::{EpfdStudy, Examination, Limits, MaskKind, Plan, Precession};
use crate::Result;
use crate::files::TableTarget;
use crate::orbits::SceneReport;
use crate::study::{self, Data};
use crate::time::seconds;
use serde::Serialize;

/// What an EPFD examination found. Levels are in dB(W/m²), in the bandwidth of the limits.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The satellites, the times and the defaults that applied.
    #[serde(flatten)]
    pub scene: SceneReport,
    /// The least alpha of a serving satellite.
    pub exclusion_deg: f64,
    /// The most satellites that served one place on one frequency.
    pub nco: u32,
    /// The satellites' pfd mask.
    pub mask: MaskReport,
    /// The diameter of the dish.
    pub dish_m: f64,
    /// The frequency of the run.
    pub frequency_mhz: f64,
    /// The limits that the levels were held against.
    pub limits: Limits,
    /// The time step that S.1503 asks for.
    pub recommended_step_s: f64,
    /// The length of run that S.1503 asks for; `None` for element sets.
    pub recommended_duration_s: Option<f64>,
    /// How the ground tracks were spread; `None` for a run of a given duration, where they are not.
    pub precession: Option<Precession>,
    /// The drift that this added to the ascending node of the orbit that sets the run's length.
    pub precession_deg_per_s: f64,
    /// The verdict, and the result at each geometry.
    #[serde(flatten)]
    pub examination: Examination,
}

/// The header of a [`Mask`](super::Mask).
#[derive(Clone, Debug, Serialize)]
pub struct MaskReport {
    /// The name of the satellite system in its file; empty if that has none.
    pub name: String,
    /// The angles that its tables go by.
    #[serde(rename = "type")]
    pub kind: MaskKind,
    /// The lowest and highest frequencies that it holds for.
    pub band_mhz: (f64, f64),
    /// The bandwidth of its values.
    pub refbw_khz: f64,
}

impl Report {
    pub(super) fn new(
        scene: SceneReport,
        study: &EpfdStudy,
        recommended_step: i64,
        plan: Option<Plan>,
        precession: Option<Precession>,
        examination: Examination,
    ) -> Self {
        let (mask, receiver) = (study.mask, study.receiver());
        Self {
            scene,
            exclusion_deg: study.rules.exclusion_deg,
            nco: study.rules.nco,
            mask: MaskReport {
                name: mask.name.clone(),
                kind: mask.kind,
                band_mhz: mask.band_mhz,
                refbw_khz: mask.refbw_khz,
            },
            dish_m: receiver.dish_m(),
            frequency_mhz: receiver.frequency_mhz(),
            limits: receiver.limits().clone(),
            recommended_step_s: seconds(recommended_step),
            recommended_duration_s: plan.map(|plan| plan.duration_s),
            precession,
            precession_deg_per_s: precession.and(plan).map_or(0.0, |plan| plan.precession),
            examination,
        }
    }
}

impl study::Report for Report {
    fn into_data(self) -> Result<Data> {
        let table = TableTarget::collect(|target| self.examination.write(target))?;
        Ok(Data::of_table("distribution", Some(table)))
    }
}
