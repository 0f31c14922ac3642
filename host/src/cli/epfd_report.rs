//! The summary of `samebits epfd`, for people and as JSON.

use super::orbit_report::{Scene, site_json, time_json, time_text, times_line, with_fields};
use crate::orbits::epfd::{
    CurveFinding, Examination, Finding, Geometry, Mask, MaskKind, Outcome, Plan, PointFinding,
    Precession, Receiver, Rules, Sampling,
};
use crate::time::seconds;
use serde_json::{Value, json};

const SCOPE: &str = "This holds for the downlink into this dish, at the geometries tested, with no worst-case search. It is not the ITU's validated software.";

pub struct Report<'a> {
    pub scene: Scene<'a>,
    pub mask: &'a Mask,
    pub rules: Rules,
    pub receiver: &'a Receiver,
    /// `None` for element sets.
    pub plan: Option<Plan>,
    pub recommended_step: i64,
    /// `None` if the user chose the run's length, which then has no artificial precession.
    pub precession: Option<Precession>,
    pub hidden: &'a [Geometry],
    pub examination: &'a Examination,
}

fn name_of(geometry: &Geometry) -> String {
    format!("{} towards {}°E", geometry.site.name, geometry.gso_lon_deg)
}

fn geometry_json(geometry: &Geometry) -> Value {
    json!({ "station": geometry.site.name, "gso_lon_deg": geometry.gso_lon_deg })
}

impl Report<'_> {
    pub fn json(&self) -> Value {
        let (mask, limits, fleet) = (self.mask, self.receiver.limits(), self.scene.fleet);
        let finding = |finding: &Finding| {
            let when = if fleet.is_dated() { "highest_utc" } else { "highest_time_s" };
            let results = json!({
                "gso_lon_deg": finding.geometry.gso_lon_deg,
                "outcome": finding.outcome(),
                "margin_db": finding.margin_db(),
                "highest_dbw_m2": finding.highest.map(|(level, _)| level),
                when: finding.highest.map(|(_, instant)| time_json(fleet, instant)),
                "silent_steps": finding.silent_steps(),
                "points_outcome": finding.points_outcome(),
                "points_margin_db": finding.points_margin_db(),
                "points": finding.points,
                "curve": finding.curve,
            });
            site_json(&finding.geometry.site, results)
        };
        let own = json!({
            "exclusion_deg": self.rules.exclusion_deg,
            "nco": self.rules.nco,
            "mask": { "name": mask.name, "type": mask.kind, "band_mhz": mask.band_mhz, "refbw_khz": mask.refbw_khz },
            "dish_m": self.receiver.dish_m(),
            "frequency_mhz": self.receiver.frequency_mhz(),
            "limits": { "name": limits.name, "refbw_khz": limits.refbw_khz },
            "recommended_step_s": seconds(self.recommended_step),
            "recommended_duration_s": self.plan.map(|plan| plan.duration_s),
            "precession": self.precession,
            "precession_deg_per_s": self.precession.and(self.plan).map_or(0.0, |plan| plan.precession),
            "sampling": self.examination.sampling,
            "verdict": self.examination.verdict(),
            "not_examined": self.examination.not_examined,
            "scope": SCOPE,
            "worst": geometry_json(&self.examination.worst().geometry),
            "geometries": self.examination.findings.iter().map(finding).collect::<Value>(),
            "below_horizon": self.hidden.iter().map(geometry_json).collect::<Value>(),
        });
        with_fields(self.scene.json(), own)
    }

    pub fn lines(&self) -> Vec<String> {
        let (mask, receiver, limits) = (self.mask, self.receiver, self.receiver.limits());
        let mut lines = self.scene.lines(times_line(self.scene.fleet) + &self.run_text());
        let kind = match mask.kind {
            MaskKind::AlphaDeltaLongitude => "alpha and delta-longitude",
            MaskKind::AzimuthElevation => "azimuth and elevation",
        };
        let name = if mask.name.is_empty() { String::new() } else { format!("{}; ", mask.name) };
        lines.extend([
            format!(
                "Serving: the strongest {} with alpha of {}° or more",
                self.rules.nco, self.rules.exclusion_deg
            ),
            format!("Mask: {name}by {kind}, {} to {} MHz", mask.band_mhz.0, mask.band_mhz.1),
            format!("Dish: {} m at {} MHz, by S.1428", receiver.dish_m(), receiver.frequency_mhz()),
            format!("Limits: {}, in dB(W/m²) in {} kHz", limits.name, limits.refbw_khz),
        ]);
        lines.extend(
            self.hidden
                .iter()
                .map(|pair| format!("Not tested: {} is below the horizon", name_of(pair))),
        );

        let (findings, worst) = (&self.examination.findings, self.examination.worst());
        if findings.len() > 1 {
            lines.extend([String::new(), "  least margin     result".into()]);
            lines.extend(findings.iter().map(|finding| {
                let (margin, outcome) =
                    (decibels(finding.margin_db(), 2), outcome_text(finding.outcome()));
                format!("{margin:>14}{outcome:>11}  {}", name_of(&finding.geometry))
            }));
        }
        let title = if findings.len() > 1 { "Worst: station" } else { "Station" };
        let highest = worst.highest.map_or("no signal".into(), |(level, instant)| {
            format!("highest {level:.2} at {}", time_text(self.scene.fleet, instant))
        });
        lines.extend([String::new(), format!("{title} {}: {highest}", name_of(&worst.geometry))]);
        lines.push("     limit   % of time        % met       EPFD    margin     result".into());
        lines.extend(worst.points.iter().map(point_line));
        lines.extend(worst.curve.as_ref().map(curve_line));
        lines.push(String::new());
        lines.extend(self.verdict_lines());
        lines
    }

    /// How the run stands to the Recommendation's.
    fn run_text(&self) -> String {
        let step = seconds(self.recommended_step);
        match (self.plan, self.precession) {
            (Some(plan), Some(rule)) if plan.step == self.scene.fleet.times().step() => {
                let rule = match rule {
                    Precession::Even => "tracks spread evenly",
                    Precession::Printed => "the printed precession",
                };
                format!(": S.1503's run, unthinned, with {rule} ({:.3e}°/s)", plan.precession)
            }
            (Some(plan), _) => {
                format!("; S.1503's own run is {:.0} s, every {step} s", plan.duration_s)
            }
            (None, _) => format!("; S.1503's own step is {step} s"),
        }
    }

    fn verdict_lines(&self) -> Vec<String> {
        let Examination { sampling, not_examined, .. } = self.examination;
        let (verdict, worst) = (self.examination.verdict(), self.examination.worst());
        let mut lines = vec![match verdict {
            None => "No verdict: element sets are a snapshot, not a filed system.".into(),
            Some(Outcome::Incomplete) => {
                "Verdict: incomplete. These limits are kept, but they are not all that hold.".into()
            }
            Some(Outcome::Fail) if worst.points_outcome() != verdict => {
                "Verdict: fail. No point is shown to be broken, but the curve between them is."
                    .into()
            }
            Some(outcome) => format!("Verdict: {outcome}."),
        }];
        if let (Some(Outcome::Undecided), Some(sampling)) = (verdict, sampling) {
            lines.extend(self.why_undecided(sampling));
        }
        let limits = self.receiver.limits();
        let unless = match limits.is_built_in() {
            true => String::new(),
            false => format!(", unless {} is that table", limits.name),
        };
        lines.extend(not_examined.iter().map(|table| {
            format!(
                "Not examined{unless}: Article 22's Table {table}, which holds in the mask's band."
            )
        }));
        lines.push(SCOPE.into());
        lines
    }

    fn why_undecided(&self, sampling: &Sampling) -> Vec<String> {
        let mut reasons = Vec::new();
        if !sampling.is_full_length() || sampling.track_gap.is_none() {
            reasons.push(format!(
                "A pass needs S.1503's run: {} steps, of {} s or more.",
                indicatif::HumanCount(sampling.recommended_steps),
                seconds(self.recommended_step)
            ));
        }
        reasons.extend(sampling.track_gap.map(|gap| {
            format!(
                "The tracks leave a gap of {:.3}° of longitude, which could hide the beam of {:.3}°. \
                 Without --duration and --precession they are spread evenly.",
                gap.width_deg, gap.beam_deg
            )
        }));
        reasons
    }
}

fn curve_line(curve: &CurveFinding) -> String {
    let outcome = curve.outcome.map_or(String::new(), |outcome| format!(": {outcome}"));
    format!(
        "The curve between them: {:.1} is exceeded for {:.5}% of the time, where {:.5}% is allowed; \
         margin {:.2}{outcome}",
        curve.epfd_dbw_m2, curve.percent_exceeded, curve.percent_allowed, curve.margin_db
    )
}

fn decibels(value: Option<f64>, decimals: usize) -> String {
    value.map_or("-".into(), |value| format!("{value:.decimals$}"))
}

fn outcome_text(outcome: Option<Outcome>) -> String {
    outcome.map_or("-".into(), |outcome| outcome.to_string())
}

fn point_line(point: &PointFinding) -> String {
    let decimals = if point.percent == 100.0 { 2 } else { 1 };
    let [level, margin] =
        [point.epfd_dbw_m2, point.margin_db].map(|value| decibels(value, decimals));
    let (limit, outcome) = (point.limit_dbw_m2, outcome_text(point.outcome));
    format!(
        "{limit:>10.1}{:>12}{:>13.7}{level:>11}{margin:>10}{outcome:>11}",
        point.percent, point.percent_met
    )
}
