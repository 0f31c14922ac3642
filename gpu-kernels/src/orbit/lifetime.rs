//! Finds when an element set stops being valid.
//!
//! Past a satellite's decay SGP4's series carry on, and can come back to plausible heights with no
//! error. So a set is good only from its epoch to its first fault, in either direction. The search
//! steps from the epoch, which makes that instant the same whatever run asks for it.

use super::motion::Outcome;
use super::{DeepSpace, Fault, Frame, MINUTE, Orbit};

/// The first fault of an element set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The faulty instant nearest to the epoch, to a millisecond.
    pub instant: i64,
    /// What went wrong.
    pub fault: Fault,
}

/// The search counts ticks from the epoch. A tick is a millisecond, given here in nanoseconds.
const TICK: i64 = 1_000_000;
/// The ticks between samples: one minute.
const STEP: i64 = MINUTE / TICK;

impl Orbit {
    /// The first fault on the way from the epoch to `until`, which may be in its past.
    pub fn first_failure(&self, deep: &[DeepSpace], until: i64) -> Option<Failure> {
        self.first_failure_unless(deep, until, &|| false)
    }

    /// [`first_failure`](Self::first_failure) for a search that may be long. It gives up and returns
    /// `None` once `is_stopped` returns true.
    pub fn first_failure_unless(
        &self,
        deep: &[DeepSpace],
        until: i64,
        is_stopped: &dyn Fn() -> bool,
    ) -> Option<Failure> {
        let direction = if until < self.epoch { -1 } else { 1 };
        let mut search =
            Search { orbit: self, deep: self.deep_terms(deep).copied(), direction, is_stopped };
        let distance = (until - self.epoch).abs();
        let ticks =
            search.first_in(0, distance / MINUTE + 2).filter(|ticks| ticks * TICK <= distance)?;
        let fault = search.at(ticks).fault()?;
        Some(Failure { instant: self.epoch + direction * ticks * TICK, fault })
    }
}

/// A search from the epoch, forwards if `direction` is 1 and backwards if it is −1.
struct Search<'a> {
    orbit: &'a Orbit,
    deep: Option<DeepSpace>,
    direction: i64,
    is_stopped: &'a dyn Fn() -> bool,
}

impl Search<'_> {
    fn minutes(&self, ticks: i64) -> f64 {
        (self.direction * ticks) as f64 / STEP as f64
    }

    fn at(&self, ticks: i64) -> Outcome {
        self.orbit.outcome::<true>(self.deep.as_ref(), Frame::TEME, self.minutes(ticks)).value
    }

    fn is_faulty(&self, ticks: i64) -> bool {
        self.at(ticks).fault().is_some()
    }

    /// The first faulty tick in or next to the minutes `first..=last`, given that none is earlier.
    ///
    /// An interval that the bounds cannot clear is halved until it is short, and is then sampled.
    fn first_in(&mut self, first: i64, last: i64) -> Option<i64> {
        let (from, to) = (self.minutes((first - 1).max(0) * STEP), self.minutes((last + 1) * STEP));
        if (self.is_stopped)()
            || self.orbit.is_provably_valid(self.deep.as_ref(), from.min(to), from.max(to))
        {
            return None;
        }
        if last - first > 64 {
            let middle = (first + last) / 2;
            return self.first_in(first, middle).or_else(|| self.first_in(middle + 1, last));
        }
        if let Some(deep) = &mut self.deep {
            deep.prepare(from);
        }

        let (mut before, mut here) = (self.at((first - 1) * STEP), self.at(first * STEP));
        for ticks in (first..=last).map(|minute| minute * STEP) {
            let good = (ticks - STEP).max(0);
            if here.fault().is_some() {
                return Some(self.onset(good, ticks));
            }
            // A margin can dip through its limit and recover between two samples, so look into each
            // local minimum.
            let after = self.at(ticks + STEP);
            let margins: [fn(&Outcome) -> f64; 2] = [|at| at.radius, |at| at.eccentricity_margin];
            for margin in margins {
                if margin(&here) < margin(&before) && margin(&here) <= margin(&after) {
                    let lowest = self.lowest(margin, good, ticks + STEP);
                    if self.is_faulty(lowest) {
                        return Some(self.onset(good, lowest));
                    }
                }
            }
            (before, here) = (here, after);
        }
        None
    }

    /// Finds by ternary search the tick at which a margin is least, given that it has one minimum.
    fn lowest(&self, margin: fn(&Outcome) -> f64, mut from: i64, mut to: i64) -> i64 {
        while to - from > 2 {
            let (left, right) = (from + (to - from) * 2 / 5, to - (to - from) * 2 / 5);
            if margin(&self.at(left)) < margin(&self.at(right)) {
                to = right;
            } else {
                from = left;
            }
        }
        (from + to) / 2
    }

    /// Finds by bisection the first faulty tick between a good one and a bad one.
    fn onset(&self, mut good: i64, mut bad: i64) -> i64 {
        while bad - good > 1 {
            let middle = (good + bad) / 2;
            if self.is_faulty(middle) {
                bad = middle;
            } else {
                good = middle;
            }
        }
        bad
    }
}
