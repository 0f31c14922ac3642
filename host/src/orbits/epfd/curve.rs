//! The limit as a continuous curve, as No. 22.5C.5 of the Radio Regulations defines it.
//!
//! Between two points of a table, the logarithm of the time for which a level may be exceeded is
//! linear in decibels. A distribution can meet every point and still lie 10 dB over that line.

use super::examination::{Outcome, Sampling, level_of};
use super::limits::{LEAST_EXCEEDING, LimitPoint};
use samebits_kernels::math::{exp, ln};
use samebits_kernels::spectrum::epfd::LOWEST_TENTHS;

/// The level at which a distribution of EPFD is furthest over the curve between the limit's points
/// or, if it is nowhere over, nearest to it.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct CurveFinding {
    /// The level, in dB(W/m²).
    pub epfd_dbw_m2: f64,
    /// The percentage of the time for which the run exceeded the level.
    pub percent_exceeded: f64,
    /// The percentage of the time for which the curve allows it to be exceeded.
    pub percent_allowed: f64,
    /// The level that the curve allows for `percent_exceeded`.
    pub limit_dbw_m2: f64,
    /// `limit_dbw_m2` less `epfd_dbw_m2`; negative if the curve is exceeded.
    pub margin_db: f64,
    /// The outcome against the curve. `None` for element sets, which get no verdict.
    pub outcome: Option<Outcome>,
}

/// The line between two neighbouring points of a limit.
struct Segment {
    ends: [LimitPoint; 2],
    /// The levels of its ends, rounded down as the points' are.
    levels: [f64; 2],
    /// The natural logarithms of the percentages of time for which they may be exceeded.
    logs: [f64; 2],
}

impl Segment {
    fn between(&ends: &[LimitPoint; 2]) -> Option<Self> {
        let levels = ends.map(|end| level_of((end.tenths() - LOWEST_TENTHS) as usize));
        // The logarithm has no line to the 100% point, and a step in the curve has only its ends.
        let is_sloped = ends[0].percent < ends[1].percent && levels[0] < levels[1];
        let logs = ends.map(|end| ln(100.0 - end.percent));
        (is_sloped && ends[1].percent < 100.0).then_some(Self { ends, levels, logs })
    }

    fn level_at(&self, percent_exceeded: f64) -> f64 {
        let along = (ln(percent_exceeded) - self.logs[0]) / (self.logs[1] - self.logs[0]);
        self.levels[0] + along.clamp(0.0, 1.0) * (self.levels[1] - self.levels[0])
    }

    fn percent_at(&self, level: f64) -> f64 {
        let along = (level - self.levels[0]) / (self.levels[1] - self.levels[0]);
        exp(self.logs[0] + along * (self.logs[1] - self.logs[0]))
    }
}

/// Compares each bin of a distribution with the curve, and returns the worst. `exceeding` gives,
/// for each bin, the steps in higher bins. `None` if no level is exceeded for a share of the time
/// that a segment covers.
pub(super) fn compare(
    limits: &[LimitPoint],
    exceeding: impl Iterator<Item = u64>,
    steps: u64,
    sampling: Option<&Sampling>,
) -> Option<CurveFinding> {
    let segments: Vec<_> = limits.array_windows().filter_map(Segment::between).collect();
    let percent_allowed = |level: f64| {
        let within = |line: &&Segment| (line.levels[0]..line.levels[1]).contains(&level);
        let last_passed = limits.iter().rfind(|point| f64::from(point.tenths()) / 10.0 <= level);
        let flat = last_passed.map_or(100.0, |point| 100.0 - point.percent);
        segments.iter().find(within).map_or(flat, |line| line.percent_at(level))
    };
    // The first bin is for no signal.
    let findings = exceeding.enumerate().skip(1).filter_map(|(bin, above)| {
        let covers = |line: &&Segment| {
            line.ends[1].allowed(steps) < above && above <= line.ends[0].allowed(steps)
        };
        let (line, level) = (segments.iter().find(covers)?, level_of(bin));
        let percent_exceeded = 100.0 * above as f64 / steps as f64;
        let limit_dbw_m2 = line.level_at(percent_exceeded);
        let outcome = sampling.map(|sampling| {
            let samples_above =
                u128::from(sampling.samples) * u128::from(above) / u128::from(steps);
            match level > limit_dbw_m2 {
                true if samples_above >= LEAST_EXCEEDING => Outcome::Fail,
                false if segments.iter().all(|line| sampling.can_pass(&line.ends[1])) => {
                    Outcome::Pass
                }
                _ => Outcome::Undecided,
            }
        });
        Some(CurveFinding {
            epfd_dbw_m2: level,
            percent_exceeded,
            percent_allowed: percent_allowed(level),
            limit_dbw_m2,
            margin_db: limit_dbw_m2 - level,
            outcome,
        })
    });
    findings.max_by(|a, b| a.outcome.cmp(&b.outcome).then(b.margin_db.total_cmp(&a.margin_db)))
}
