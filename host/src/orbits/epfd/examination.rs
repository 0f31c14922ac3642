//! The distributions against the limits, by part D7 of S.1503.

use super::study::WORDS;
use super::{EpfdStudy, Geometry, LimitPoint};
use crate::Result;
use crate::files::{Column, Output, TableTarget, TableWriter, Value, Value::Float};
use crate::orbits::sites::station_column;
use crate::parts::Journal;
use samebits_kernels::spectrum::epfd::{LOWEST_TENTHS, Level};

/// How a limit, a geometry or a run came out, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The limit is kept.
    Pass,
    /// The run is too short to say.
    Undecided,
    /// The limit is broken.
    Fail,
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(["pass", "undecided", "fail"][*self as usize])
    }
}

/// One point of the limits at one geometry. Levels are in dB(W/m²).
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct PointFinding {
    /// Rounded down to 0.1 dB.
    pub limit_dbw_m2: f64,
    /// The time for which it must not be exceeded.
    pub percent: f64,
    /// The time for which it was not.
    pub percent_met: f64,
    /// The least bin that was not exceeded for `percent`; at 100%, the highest level itself.
    /// `None` if that is no signal at all, as it always is at 0%.
    pub epfd_dbw_m2: Option<f64>,
    /// The limit less that level.
    pub margin_db: Option<f64>,
    /// `None` for element sets.
    pub outcome: Option<Outcome>,
}

/// One geometry's result.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// Which.
    pub geometry: Geometry,
    /// The highest level and its first instant, if there was any signal.
    pub highest: Option<(f64, i64)>,
    /// In the order of the limits.
    pub points: Vec<PointFinding>,
    /// Steps in each bin. The first bin is for no signal.
    counts: Vec<u64>,
}

/// The result of an [`EpfdStudy`].
#[derive(Clone, Debug, PartialEq)]
pub struct Examination {
    /// In the order of [`EpfdStudy::geometries`].
    pub findings: Vec<Finding>,
}

fn level_of(bin: usize) -> f64 {
    f64::from(bin as i32 + LOWEST_TENTHS) / 10.0
}

impl EpfdStudy<'_> {
    /// Examines a whole run. Steps shorter than `recommended_step` count as that many fewer.
    pub fn finish(&self, journal: &Journal, recommended_step: i64) -> Result<Examination> {
        let (times, limits) = (self.fleet.times(), self.receiver.limits());
        let span = i128::from(times.count()) * i128::from(times.step().min(recommended_step));
        let samples = (span / i128::from(recommended_step.max(1))) as u64;
        let words = journal.joined(self)?;
        let findings = self.geometries.iter().zip(words.as_chunks::<WORDS>().0).map(
            |(geometry, [counts @ .., key])| {
                let highest = Level(*key).db().map(|db| (db, times.at(Level(*key).step())));
                let mut finding = Finding {
                    geometry: geometry.clone(),
                    highest,
                    points: Vec::new(),
                    counts: counts.to_vec(),
                };
                for limit in limits.at_latitude(geometry.site.lat_deg) {
                    let is_resolved =
                        samples >= limit.least_steps().unwrap_or(limits.least_steps());
                    let point = finding.compare(limit, is_resolved);
                    finding.points.push(PointFinding {
                        outcome: point.outcome.filter(|_| !self.fleet.is_dated()),
                        ..point
                    });
                }
                finding
            },
        );
        Ok(Examination { findings: findings.collect() })
    }
}

impl Finding {
    /// The steps of the run.
    pub fn steps(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// The steps with no signal: no satellite counted, or they summed to under −349.9 dB(W/m²).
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

    /// From the lowest bin with any signal to the highest: its lower edge, its steps, and the
    /// percentage of the time in higher ones.
    pub fn distribution(&self) -> Vec<(f64, u64, f64)> {
        let (steps, signal) = (self.steps() as f64, self.steps() - self.silent_steps());
        let bins = self.counts.iter().zip(self.exceeding()).enumerate().skip(1);
        bins.filter(|&(_, (count, above))| above < signal && count + above > 0)
            .map(|(bin, (&count, above))| (level_of(bin), count, 100.0 * above as f64 / steps))
            .collect()
    }

    fn compare(&self, limit: LimitPoint, is_resolved: bool) -> PointFinding {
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
        let outcome = match (is_broken, is_resolved) {
            // One step over the limit for all of the time is enough, however short the run.
            (true, _) if is_resolved || is_absolute => Outcome::Fail,
            (false, true) => Outcome::Pass,
            _ => Outcome::Undecided,
        };
        // A highest level that is over its limit may be within the limit's own bin.
        let over =
            self.exceeding().nth(bin - usize::from(is_absolute && is_broken)).unwrap_or_default();
        let percent_met = 100.0 * (steps - over) as f64 / steps as f64;
        PointFinding {
            limit_dbw_m2,
            percent: limit.percent,
            percent_met,
            epfd_dbw_m2,
            margin_db,
            outcome: Some(outcome),
        }
    }

    /// The worst of its points' outcomes.
    pub fn outcome(&self) -> Option<Outcome> {
        self.points.iter().filter_map(|point| point.outcome).max()
    }

    /// The least of its points' margins.
    pub fn margin_db(&self) -> Option<f64> {
        self.points.iter().filter_map(|point| point.margin_db).min_by(f64::total_cmp)
    }
}

#[derive(Clone, Copy)]
struct Row {
    finding: usize,
    gso_lon_deg: f64,
    bin: (f64, u64, f64),
}

impl Examination {
    /// The geometry with the worst outcome, then the least margin; the first of equals.
    pub fn worst(&self) -> &Finding {
        let rank =
            |finding: &Finding| (finding.outcome(), -finding.margin_db().unwrap_or(f64::INFINITY));
        self.findings.iter().fold(&self.findings[0], |worst, next| {
            if rank(next) > rank(worst) { next } else { worst }
        })
    }

    /// The outcome at the geometries tested; `None` for element sets.
    pub fn verdict(&self) -> Option<Outcome> {
        self.worst().outcome()
    }

    /// Writes each geometry's distribution. The caller [finishes](Output::finish) the file.
    pub fn write(&self, target: TableTarget) -> Result<Output> {
        let sites = self.findings.iter().map(|finding| &finding.geometry.site);
        let columns: Vec<Column<Row>> = vec![
            station_column(sites, |row| row.finding),
            Column("gso_lon_deg", Float(|row| row.gso_lon_deg)),
            Column("epfd_dbw_m2", Float(|row| row.bin.0)),
            Column("steps", Value::Integer(|row| row.bin.1 as i64)),
            Column("percent_exceeded", Float(|row| row.bin.2)),
        ];
        let mut table = TableWriter::new(target, columns)?;
        for (index, finding) in self.findings.iter().enumerate() {
            let row = |bin| Row { finding: index, gso_lon_deg: finding.geometry.gso_lon_deg, bin };
            table.write(&finding.distribution().into_iter().map(row).collect::<Vec<_>>())?;
        }
        table.into_output()
    }
}
