//! Comparing the distributions of EPFD with the limits, by part D7 of S.1503.
//!
//! A distribution is a count of steps in each *bin*, which is 0.1 dB wide. The first bin is for
//! steps with no signal.

use super::study::WORDS;
use super::{
    CurveFinding, EpfdStudy, Geometry, LimitPoint, Plan, Precession, TrackGap, curve, plan,
};
use crate::Result;
use crate::files::{Column, Output, TableTarget, TableWriter, Value, Value::Float};
use crate::orbits::sites::station_column;
use crate::orbits::{Keyed, Site, Time};
use crate::parts::Journal;
use samebits_kernels::spectrum::epfd::{LOWEST_TENTHS, Level};
use serde::Serialize;

const SCOPE: &str = "This holds for the downlink into this dish, at the geometries tested, with no \
                     worst-case search. It is not the ITU's validated software.";

/// How a limit, a geometry or a run came out, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    /// The limit is met.
    Pass,
    /// The limits that were examined are met, but other tables of Article 22 apply in the mask's
    /// band. Only a whole run's verdict can be this.
    Incomplete,
    /// The run is too short, or its ground tracks are too far apart, to tell.
    Undecided,
    /// The limit is exceeded.
    Fail,
}

/// The comparison with one point of the limits, at one geometry. Levels are in dB(W/m²).
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PointFinding {
    /// The limit's level, rounded down to 0.1 dB.
    pub limit_dbw_m2: f64,
    /// The percentage of the time for which that level must not be exceeded.
    pub percent: f64,
    /// The percentage of the time for which the run did not exceed it.
    pub percent_met: f64,
    /// The lowest level, in bins of 0.1 dB, that the run did not exceed for `percent` of the time.
    /// At 100% it is the highest level, unrounded. `None` if that is no signal at all, as it always
    /// is at 0%.
    pub epfd_dbw_m2: Option<f64>,
    /// `limit_dbw_m2` less `epfd_dbw_m2`; negative if the limit is exceeded.
    pub margin_db: Option<f64>,
    /// The outcome at this point. `None` for element sets, which get no verdict.
    pub outcome: Option<Outcome>,
}

/// The distribution of EPFD at one geometry, and its comparison with the limits.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// The earth station.
    #[serde(flatten)]
    pub site: Site,
    /// The longitude of the geostationary satellite that its dish points at.
    pub gso_lon_deg: f64,
    /// The outcome against the whole limit: its points, and the curve between them.
    pub outcome: Option<Outcome>,
    /// The least margin against the whole limit. It is negative if the limit is exceeded.
    pub margin_db: Option<f64>,
    /// The highest level; `None` if there was no signal.
    pub highest_dbw_m2: Option<f64>,
    /// The first instant with that level.
    #[serde(flatten)]
    pub highest_at: Keyed<Option<Time>>,
    /// How many steps had no signal: no satellite contributed, or the sum was under −349.9 dB(W/m²).
    pub silent_steps: u64,
    /// The worst outcome of the points alone, which is all that S.1503's part D7 tests.
    pub points_outcome: Option<Outcome>,
    /// The least margin of the points alone.
    pub points_margin_db: Option<f64>,
    /// The comparison with each point of the limits, in their order.
    pub points: Vec<PointFinding>,
    /// The comparison with the curve between those points. `None` if no level is exceeded for a
    /// share of the time that the curve covers.
    pub curve: Option<CurveFinding>,
    /// Steps in each bin. The first bin is for no signal.
    #[serde(skip)]
    counts: Vec<u64>,
}

/// The result of an [`EpfdStudy`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Examination {
    /// How thoroughly the run sampled the sky. `None` for element sets, which get no verdict.
    pub sampling: Option<Sampling>,
    /// The outcome over all the geometries that were tested. `None` for element sets.
    pub verdict: Option<Outcome>,
    /// Article 22's other downlink tables that apply in the mask's band, such as `22-1D`.
    pub not_examined: Vec<&'static str>,
    /// What the verdict covers, in words.
    pub scope: &'static str,
    /// The geometry of the [`worst`](Self::worst()) result.
    pub worst: Geometry,
    /// The result at each geometry, by station and then longitude.
    #[serde(rename = "geometries")]
    pub findings: Vec<Finding>,
    /// The geometries that were left out, since the geostationary satellite is below the horizon.
    pub below_horizon: Vec<Geometry>,
}

/// How thoroughly a run sampled the sky, compared with the run that S.1503 asks for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Sampling {
    /// How many steps the run had. Steps shorter than S.1503's count as that fraction of one.
    pub samples: u64,
    /// The number of steps in the run that S.1503 asks for.
    pub recommended_steps: u64,
    /// The widest gap between ground tracks, if the dish's beam could lie in it and meet no
    /// satellite.
    pub track_gap: Option<TrackGap>,
}

impl Sampling {
    /// Whether the run has as many samples as S.1503 asks for, or one fewer through rounding.
    pub fn is_full_length(&self) -> bool {
        self.samples + 1 >= self.recommended_steps
    }

    /// Whether there are enough samples to test a point. No number of them bounds the highest
    /// level, so the 100% point needs S.1503's whole run.
    fn resolves(&self, limit: &LimitPoint) -> bool {
        limit.least_steps().map_or(self.is_full_length(), |least| self.samples >= least)
    }

    /// Whether the run is thorough enough to pass a point that it did not exceed.
    pub(super) fn can_pass(&self, limit: &LimitPoint) -> bool {
        self.resolves(limit) && self.track_gap.is_none()
    }
}

/// The lower edge of a bin, in dB(W/m²).
pub(super) fn level_of(bin: usize) -> f64 {
    f64::from(bin as i32 + LOWEST_TENTHS) / 10.0
}

impl EpfdStudy<'_> {
    /// Compares the journal of a whole run with the limits.
    pub fn finish(&self, journal: &Journal) -> Result<Examination> {
        let (words, sampling) = (journal.joined(self)?, self.sampling());
        let each = self.geometries.iter().zip(words.as_chunks().0);
        let findings: Vec<_> = each
            .map(|(geometry, words)| self.examine(geometry, words, sampling.as_ref()))
            .collect();
        let not_examined = self.receiver.limits().tables_left_out(self.mask);
        let worst = worst_of(&findings);
        let verdict = findings[worst].outcome.map(|outcome| match outcome {
            Outcome::Pass if !not_examined.is_empty() => Outcome::Incomplete,
            other => other,
        });
        let (scope, worst, below_horizon) =
            (SCOPE, self.geometries[worst].clone(), self.hidden.clone());
        Ok(Examination { sampling, verdict, not_examined, scope, worst, findings, below_horizon })
    }

    /// A geometry's words are its count in each bin, and then its highest level with the step.
    fn examine(
        &self,
        Geometry { site, gso_lon_deg }: &Geometry,
        [counts @ .., highest]: &[u64; WORDS],
        sampling: Option<&Sampling>,
    ) -> Finding {
        let (fleet, highest) = (self.fleet, Level(*highest));
        let highest_at = highest.db().map(|_| fleet.time(fleet.times().at(highest.step())));
        let limits = self.receiver.limits().at_latitude(site.lat_deg);
        let points: Vec<_> =
            limits.iter().map(|limit| compare(counts, highest.db(), limit, sampling)).collect();
        let curve = curve::compare(&limits, exceeding(counts), counts.iter().sum(), sampling);
        let points_outcome = points.iter().filter_map(|point| point.outcome).max();
        let margins = || points.iter().filter_map(|point| point.margin_db);
        Finding {
            site: site.clone(),
            gso_lon_deg: *gso_lon_deg,
            outcome: points_outcome.max(curve.and_then(|curve| curve.outcome)),
            margin_db: margins().chain(curve.map(|curve| curve.margin_db)).min_by(f64::total_cmp),
            highest_dbw_m2: highest.db(),
            highest_at: fleet.keyed(["highest_utc", "highest_time_s"], highest_at),
            silent_steps: counts[0],
            points_outcome,
            points_margin_db: margins().min_by(f64::total_cmp),
            points,
            curve,
            counts: counts.to_vec(),
        }
    }

    fn sampling(&self) -> Option<Sampling> {
        (!self.fleet.is_dated()).then(|| {
            let orbits = self.fleet.filed().iter().map(|orbit| &orbit.elements);
            let plan = Plan::of_orbits(orbits, &self.receiver, Precession::default());
            let times = self.fleet.times();
            let span = i128::from(times.count()) * i128::from(times.step().min(plan.step));
            Sampling {
                samples: (span / i128::from(plan.step)) as u64,
                recommended_steps: plan.steps(),
                track_gap: plan::track_gap(self.fleet, &self.receiver),
            }
        })
    }
}

impl Finding {
    /// How many steps the run had.
    pub fn steps(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// The bins of 0.1 dB, from the lowest with any signal to the highest. Each is its lower edge
    /// in dB(W/m²), its count of steps, and the percentage of the time spent in higher bins.
    pub fn distribution(&self) -> Vec<(f64, u64, f64)> {
        let (steps, signal) = (self.steps() as f64, self.steps() - self.silent_steps);
        let bins = self.counts.iter().zip(exceeding(&self.counts)).enumerate().skip(1);
        bins.filter(|&(_, (count, above))| above < signal && count + above > 0)
            .map(|(bin, (&count, above))| (level_of(bin), count, 100.0 * above as f64 / steps))
            .collect()
    }
}

/// For each bin of a distribution, the steps in higher ones.
fn exceeding(counts: &[u64]) -> impl Iterator<Item = u64> {
    counts.iter().scan(counts.iter().sum(), |above: &mut u64, count| {
        *above -= count;
        Some(*above)
    })
}

/// Compares a distribution, and its highest level, with one point of the limits.
fn compare(
    counts: &[u64],
    highest: Option<f64>,
    limit: &LimitPoint,
    sampling: Option<&Sampling>,
) -> PointFinding {
    let (steps, bin) = (counts.iter().sum::<u64>(), (limit.tenths() - LOWEST_TENTHS) as usize);
    let (limit_dbw_m2, is_absolute) = (level_of(bin), limit.least_steps().is_none());
    let (epfd_dbw_m2, margin_db) = if is_absolute {
        highest.map(|db| (db, limit_dbw_m2 - db)).unzip()
    } else {
        let allowed = limit.allowed(steps);
        let reached = exceeding(counts).position(|above| above <= allowed).filter(|&bin| bin > 0);
        reached.map(|reached| (level_of(reached), (bin as f64 - reached as f64) / 10.0)).unzip()
    };
    let is_broken = margin_db.is_some_and(|margin| margin < 0.0);
    let outcome = sampling.map(|sampling| match is_broken {
        // One step over the 100% point fails it, however short the run.
        true if is_absolute || sampling.resolves(limit) => Outcome::Fail,
        false if sampling.can_pass(limit) => Outcome::Pass,
        _ => Outcome::Undecided,
    });
    // A highest level that is over its limit may be within the limit's own bin.
    let over =
        exceeding(counts).nth(bin - usize::from(is_absolute && is_broken)).unwrap_or_default();
    let percent_met = 100.0 * (steps - over) as f64 / steps as f64;
    let percent = limit.percent;
    PointFinding { limit_dbw_m2, percent, percent_met, epfd_dbw_m2, margin_db, outcome }
}

/// The index of the result with the worst outcome, then the least margin; the first if several tie.
fn worst_of(findings: &[Finding]) -> usize {
    let rank = |at: usize| (findings[at].outcome, -findings[at].margin_db.unwrap_or(f64::INFINITY));
    (0..findings.len()).fold(0, |worst, next| if rank(next) > rank(worst) { next } else { worst })
}

#[derive(Clone, Copy)]
struct Row {
    finding: usize,
    gso_lon_deg: f64,
    epfd_dbw_m2: f64,
    steps: u64,
    percent_exceeded: f64,
}

impl Examination {
    /// The result with the worst outcome, then the least margin; the first if several tie.
    pub fn worst(&self) -> &Finding {
        &self.findings[worst_of(&self.findings)]
    }

    /// Writes each geometry's distribution. The caller [finishes](Output::finish) the file.
    pub fn write(&self, target: TableTarget) -> Result<Output> {
        let sites = self.findings.iter().map(|finding| &finding.site);
        let columns: Vec<Column<Row>> = vec![
            station_column(sites, |row| row.finding),
            Column("gso_lon_deg", Float(|row| row.gso_lon_deg)),
            Column("epfd_dbw_m2", Float(|row| row.epfd_dbw_m2)),
            Column("steps", Value::Integer(|row| row.steps as i64)),
            Column("percent_exceeded", Float(|row| row.percent_exceeded)),
        ];
        let mut table = TableWriter::new(target, columns)?;
        for (index, finding) in self.findings.iter().enumerate() {
            let gso_lon_deg = finding.gso_lon_deg;
            let row = |(epfd_dbw_m2, steps, percent_exceeded)| Row {
                finding: index,
                gso_lon_deg,
                epfd_dbw_m2,
                steps,
                percent_exceeded,
            };
            table.write(&finding.distribution().into_iter().map(row).collect::<Vec<_>>())?;
        }
        table.into_output()
    }
}
