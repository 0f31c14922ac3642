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
use crate::parts::Journal;
use samebits_kernels::spectrum::epfd::{LOWEST_TENTHS, Level};

/// How a limit, a geometry or a run came out, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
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
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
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
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The earth station, and the longitude that its dish points at.
    pub geometry: Geometry,
    /// The highest level in dB(W/m²) and the first instant with it, if there was any signal.
    pub highest: Option<(f64, i64)>,
    /// The comparison with each point of the limits, in their order.
    pub points: Vec<PointFinding>,
    /// The comparison with the curve between those points. `None` if no level is exceeded for a
    /// share of the time that the curve covers.
    pub curve: Option<CurveFinding>,
    /// Steps in each bin. The first bin is for no signal.
    counts: Vec<u64>,
}

/// The result of an [`EpfdStudy`].
#[derive(Clone, Debug, PartialEq)]
pub struct Examination {
    /// The result at each geometry, in the order of [`EpfdStudy::geometries`].
    pub findings: Vec<Finding>,
    /// How thoroughly the run sampled the sky. `None` for element sets, which get no verdict.
    pub sampling: Option<Sampling>,
    /// Article 22's other downlink tables that apply in the mask's band, such as `22-1D`.
    pub not_examined: Vec<&'static str>,
}

/// How thoroughly a run sampled the sky, compared with the run that S.1503 asks for.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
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
        let (times, limits) = (self.fleet.times(), self.receiver.limits());
        let (words, sampling) = (journal.joined(self)?, self.sampling());
        // Each geometry's words are its count in each bin, then its highest level with the step.
        let examine = |(geometry, [counts @ .., highest]): (&Geometry, &[u64; WORDS])| {
            let highest = Level(*highest).db().map(|db| (db, times.at(Level(*highest).step())));
            let (geometry, counts) = (geometry.clone(), counts.to_vec());
            let (limits, sampling) = (limits.at_latitude(geometry.site.lat_deg), sampling.as_ref());
            let mut finding =
                Finding { geometry, highest, points: Vec::new(), curve: None, counts };
            finding.points = limits.iter().map(|limit| finding.compare(limit, sampling)).collect();
            finding.curve = curve::compare(&limits, finding.exceeding(), finding.steps(), sampling);
            finding
        };
        let findings = self.geometries.iter().zip(words.as_chunks().0).map(examine);
        let not_examined = limits.tables_left_out(self.mask);
        Ok(Examination { findings: findings.collect(), sampling, not_examined })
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

    /// How many steps had no signal: no satellite contributed, or the sum was under −349.9
    /// dB(W/m²).
    pub fn silent_steps(&self) -> u64 {
        self.counts[0]
    }

    /// For each bin, the steps in higher ones.
    fn exceeding(&self) -> impl Iterator<Item = u64> {
        self.counts.iter().scan(self.steps(), |above, count| {
            *above -= count;
            Some(*above)
        })
    }

    /// The bins of 0.1 dB, from the lowest with any signal to the highest. Each is its lower edge
    /// in dB(W/m²), its count of steps, and the percentage of the time spent in higher bins.
    pub fn distribution(&self) -> Vec<(f64, u64, f64)> {
        let (steps, signal) = (self.steps() as f64, self.steps() - self.silent_steps());
        let bins = self.counts.iter().zip(self.exceeding()).enumerate().skip(1);
        bins.filter(|&(_, (count, above))| above < signal && count + above > 0)
            .map(|(bin, (&count, above))| (level_of(bin), count, 100.0 * above as f64 / steps))
            .collect()
    }

    fn compare(&self, limit: &LimitPoint, sampling: Option<&Sampling>) -> PointFinding {
        let (steps, bin) = (self.steps(), (limit.tenths() - LOWEST_TENTHS) as usize);
        let (limit_dbw_m2, is_absolute) = (level_of(bin), limit.least_steps().is_none());
        let (epfd_dbw_m2, margin_db) = if is_absolute {
            self.highest.map(|(db, _)| (db, limit_dbw_m2 - db)).unzip()
        } else {
            let allowed = limit.allowed(steps);
            let reached =
                self.exceeding().position(|above| above <= allowed).filter(|&bin| bin > 0);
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
            self.exceeding().nth(bin - usize::from(is_absolute && is_broken)).unwrap_or_default();
        let percent_met = 100.0 * (steps - over) as f64 / steps as f64;
        let percent = limit.percent;
        PointFinding { limit_dbw_m2, percent, percent_met, epfd_dbw_m2, margin_db, outcome }
    }

    /// The worst outcome of the points alone, which is all that S.1503's part D7 tests.
    pub fn points_outcome(&self) -> Option<Outcome> {
        self.points.iter().filter_map(|point| point.outcome).max()
    }

    /// The least margin of the points alone.
    pub fn points_margin_db(&self) -> Option<f64> {
        self.points.iter().filter_map(|point| point.margin_db).min_by(f64::total_cmp)
    }

    /// The outcome against the whole limit: its points, and the curve between them.
    pub fn outcome(&self) -> Option<Outcome> {
        self.points_outcome().max(self.curve.and_then(|curve| curve.outcome))
    }

    /// The least margin against the whole limit.
    pub fn margin_db(&self) -> Option<f64> {
        let curve = self.curve.map(|curve| curve.margin_db);
        self.points_margin_db().into_iter().chain(curve).min_by(f64::total_cmp)
    }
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
        let rank =
            |finding: &Finding| (finding.outcome(), -finding.margin_db().unwrap_or(f64::INFINITY));
        self.findings.iter().fold(&self.findings[0], |worst, next| {
            if rank(next) > rank(worst) { next } else { worst }
        })
    }

    /// The outcome over all the geometries that were tested. `None` for element sets.
    pub fn verdict(&self) -> Option<Outcome> {
        self.worst().outcome().map(|outcome| match outcome {
            Outcome::Pass if !self.not_examined.is_empty() => Outcome::Incomplete,
            other => other,
        })
    }

    /// Writes each geometry's distribution. The caller [finishes](Output::finish) the file.
    pub fn write(&self, target: TableTarget) -> Result<Output> {
        let sites = self.findings.iter().map(|finding| &finding.geometry.site);
        let columns: Vec<Column<Row>> = vec![
            station_column(sites, |row| row.finding),
            Column("gso_lon_deg", Float(|row| row.gso_lon_deg)),
            Column("epfd_dbw_m2", Float(|row| row.epfd_dbw_m2)),
            Column("steps", Value::Integer(|row| row.steps as i64)),
            Column("percent_exceeded", Float(|row| row.percent_exceeded)),
        ];
        let mut table = TableWriter::new(target, columns)?;
        for (index, finding) in self.findings.iter().enumerate() {
            let gso_lon_deg = finding.geometry.gso_lon_deg;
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
