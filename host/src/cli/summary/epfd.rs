//! The summary of an EPFD examination.

use super::Summary;
use super::orbits::{scene, times};
use crate::orbits::Site;
use crate::orbits::epfd::{
    CurveFinding, Examination, Finding, MaskKind, Outcome, Precession, Report,
};

impl Summary for Report {
    fn lines(&self) -> Vec<String> {
        let Self { nco, exclusion_deg: angle, mask, limits, .. } = self;
        let Examination { findings, below_horizon, .. } = &self.examination;
        let mut out = scene(&self.scene, times(&self.scene.fleet) + &beside_recommendation(self));
        let kind = match mask.kind {
            MaskKind::AlphaDeltaLongitude => "alpha and delta-longitude",
            MaskKind::AzimuthElevation => "azimuth and elevation",
        };
        let name = if mask.name.is_empty() { String::new() } else { format!("{}; ", mask.name) };
        out.extend([
            format!("Serving: the strongest {nco} with alpha of {angle}° or more"),
            format!("Mask: {name}by {kind}, {} to {} MHz", mask.band_mhz.0, mask.band_mhz.1),
            format!("Dish: {} m at {} MHz, by S.1428", self.dish_m, self.frequency_mhz),
            format!("Limits: {}, in dB(W/m²) in {} kHz", limits.name, limits.refbw_khz),
        ]);
        for pair in below_horizon {
            let pair = towards(&pair.site, pair.gso_lon_deg);
            out.push(format!("Not tested: {pair} is below the horizon"));
        }
        if findings.len() > 1 {
            out.extend([String::new(), "  least margin     result".into()]);
            for Finding { site, gso_lon_deg, margin_db, outcome, .. } in findings {
                let (margin, outcome) = (or_dash(*margin_db, 2), or_dash(*outcome, 10));
                out.push(format!("{margin:>14}{outcome:>11}  {}", towards(site, *gso_lon_deg)));
            }
        }
        let worst = self.examination.worst();
        let title = if findings.len() > 1 { "Worst: station" } else { "Station" };
        [out, against_limits(title, worst), verdict(self, worst)].concat()
    }
}

fn towards(site: &Site, gso_lon_deg: f64) -> String {
    format!("{} towards {gso_lon_deg}°E", site.name)
}

/// A number to so many decimals, a word to so many letters, or else a dash.
fn or_dash(value: Option<impl std::fmt::Display>, precision: usize) -> String {
    value.map_or("-".into(), |value| format!("{value:.precision$}"))
}

/// How the run compares with the one that S.1503 asks for.
fn beside_recommendation(report: &Report) -> String {
    let (step, drift) = (report.recommended_step_s, report.precession_deg_per_s);
    let rule = match report.precession.filter(|_| step == report.scene.fleet.step_s) {
        Some(Precession::Even) => Some("tracks spread evenly"),
        Some(Precession::Printed) => Some("the printed precession"),
        None => None,
    };
    match (report.recommended_duration_s, rule) {
        (Some(_), Some(rule)) => format!(": S.1503's run, unthinned, with {rule} ({drift:.3e}°/s)"),
        (Some(length), None) => format!("; S.1503's own run is {length:.0} s, every {step} s"),
        (None, _) => format!("; S.1503's own step is {step} s"),
    }
}

fn against_limits(title: &str, at: &Finding) -> Vec<String> {
    let highest = at.highest_dbw_m2.zip(at.highest_at.value);
    let highest =
        highest.map_or("no signal".into(), |(db, time)| format!("highest {db:.2} at {time}"));
    let mut out = vec![
        String::new(),
        format!("{title} {}: {highest}", towards(&at.site, at.gso_lon_deg)),
        "     limit   % of time        % met       EPFD    margin     result".into(),
    ];
    for point in &at.points {
        let decimals = if point.percent == 100.0 { 2 } else { 1 };
        let [level, margin] = [point.epfd_dbw_m2, point.margin_db].map(|db| or_dash(db, decimals));
        let shares = format!("{:>12}{:>13.7}", point.percent, point.percent_met);
        let (limit, outcome) = (point.limit_dbw_m2, or_dash(point.outcome, 10));
        out.push(format!("{limit:>10.1}{shares}{level:>11}{margin:>10}{outcome:>11}"));
    }
    if let Some(curve @ CurveFinding { percent_exceeded, percent_allowed, .. }) = at.curve {
        let outcome = curve.outcome.map_or(String::new(), |outcome| format!(": {outcome}"));
        out.push(format!(
            "The curve between them: {:.1} is exceeded for {percent_exceeded:.5}% of the time, where \
             {percent_allowed:.5}% is allowed; margin {:.2}{outcome}",
            curve.epfd_dbw_m2, curve.margin_db
        ));
    }
    out
}

fn verdict(report: &Report, worst: &Finding) -> Vec<String> {
    let Report { limits, recommended_step_s: step, examination, .. } = report;
    let Examination { verdict, sampling, not_examined, scope, .. } = examination;
    let reason = match verdict {
        Some(Outcome::Incomplete) => " These limits are kept, but they are not all that hold.",
        Some(Outcome::Fail) if worst.points_outcome != *verdict => {
            " No point is shown to be broken, but the curve between them is."
        }
        _ => "",
    };
    let none = "No verdict: element sets are a snapshot, not a filed system.".into();
    let line = verdict.map_or(none, |verdict| format!("Verdict: {verdict}.{reason}"));
    let mut out = vec![String::new(), line];
    if let (Some(Outcome::Undecided), Some(sampling)) = (verdict, sampling) {
        if !sampling.is_full_length() || sampling.track_gap.is_none() {
            let steps = indicatif::HumanCount(sampling.recommended_steps);
            out.push(format!("A pass needs S.1503's run: {steps} steps, of {step} s or more."));
        }
        out.extend(sampling.track_gap.map(|gap| {
            format!(
                "The tracks leave a gap of {:.3}° of longitude, which could hide the beam of {:.3}°. \
                 Without --duration and --precession they are spread evenly.",
                gap.width_deg, gap.beam_deg
            )
        }));
    }
    let unless = (!limits.is_built_in()).then(|| format!(", unless {} is that table", limits.name));
    for table in not_examined {
        let table = format!("Article 22's Table {table}, which holds in the mask's band");
        out.push(format!("Not examined{}: {table}.", unless.as_deref().unwrap_or_default()));
    }
    out.push(scope.to_string());
    out
}
