//! The report of an EPFD examination.

use super::{
    CurveFinding, EpfdStudy, Examination, Finding, Geometry, Limits, MaskKind, Outcome, Plan,
    PointFinding, Precession, Sampling,
};
use crate::Result;
use crate::files::TableTarget;
use crate::orbits::{Fleet, Keyed, SceneReport, Site, Time};
use crate::study::{self, Data};
use crate::time::seconds;
use serde::Serialize;

const SCOPE: &str = "This holds for the downlink into this dish, at the geometries tested, with no \
                     worst-case search. It is not the ITU's validated software.";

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
    /// How thoroughly the run sampled the sky; `None` for element sets.
    pub sampling: Option<Sampling>,
    /// The outcome over all geometries; `None` for element sets, which are not a filed system.
    pub verdict: Option<Outcome>,
    /// Article 22's other downlink tables that hold in the mask's band, such as `22-1D`.
    pub not_examined: Vec<&'static str>,
    /// What the verdict covers, in words.
    pub scope: &'static str,
    /// The geometry with the worst outcome, and then the least margin.
    pub worst: Geometry,
    /// The result at each geometry, by station and then longitude.
    pub geometries: Vec<GeometryReport>,
    /// The geometries that were left out, since the geostationary satellite is below the horizon.
    pub below_horizon: Vec<Geometry>,
    /// The whole distribution at each geometry.
    #[serde(skip)]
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

/// The result for one station's dish as it points at one geostationary satellite.
#[derive(Clone, Debug, Serialize)]
pub struct GeometryReport {
    /// The station.
    #[serde(flatten)]
    pub site: Site,
    /// The longitude of the geostationary satellite.
    pub gso_lon_deg: f64,
    /// The outcome against the whole limit: its points, and the curve between them.
    pub outcome: Option<Outcome>,
    /// The least margin against the whole limit. A negative one breaks it.
    pub margin_db: Option<f64>,
    /// The highest level; `None` if there was no signal.
    pub highest_dbw_m2: Option<f64>,
    /// The first instant with that level.
    #[serde(flatten)]
    pub highest_at: Keyed<Option<Time>>,
    /// How many steps had no signal.
    pub silent_steps: u64,
    /// The outcome against the limit's points alone, which is all that S.1503 tests.
    pub points_outcome: Option<Outcome>,
    /// The least margin against those points.
    pub points_margin_db: Option<f64>,
    /// The result at each point.
    pub points: Vec<PointFinding>,
    /// The result against the curve between the points.
    pub curve: Option<CurveFinding>,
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
        let geometries = examination.findings.iter().map(|finding| finding.report(study.fleet));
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
            sampling: examination.sampling,
            verdict: examination.verdict(),
            not_examined: examination.not_examined.clone(),
            scope: SCOPE,
            worst: examination.worst().geometry.clone(),
            geometries: geometries.collect(),
            below_horizon: study.hidden().to_vec(),
            examination,
        }
    }
}

impl Finding {
    fn report(&self, fleet: &Fleet) -> GeometryReport {
        let (highest_dbw_m2, instant) = self.highest.unzip();
        let highest_at = instant.map(|instant| fleet.time(instant));
        GeometryReport {
            site: self.geometry.site.clone(),
            gso_lon_deg: self.geometry.gso_lon_deg,
            outcome: self.outcome(),
            margin_db: self.margin_db(),
            highest_dbw_m2,
            highest_at: fleet.keyed(["highest_utc", "highest_time_s"], highest_at),
            silent_steps: self.silent_steps(),
            points_outcome: self.points_outcome(),
            points_margin_db: self.points_margin_db(),
            points: self.points.clone(),
            curve: self.curve,
        }
    }
}

impl study::Report for Report {
    fn into_data(self) -> Result<Data> {
        let table = TableTarget::collect(|target| self.examination.write(target))?;
        Ok(Data::of_table("distribution", Some(table)))
    }
}
