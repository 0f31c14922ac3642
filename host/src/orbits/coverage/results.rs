//! A whole run's figures.

use super::tally::{self, Histogram, Tally};
use super::{CoverageStudy, Places, Rules};
use crate::Result;
use crate::parts::Journal;
use crate::time::{Times, seconds};
use samebits_kernels::alpha::ALPHA_BINS;

/// How well some place is served under one rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Figures {
    /// The share of instants with at least one usable satellite, from 0 to 1.
    pub covered_share: f64,
    /// How many are usable at the average instant.
    pub mean_usable: f64,
    /// The most instants in a row with none, times the step.
    pub longest_outage_s: f64,
}

/// The result of a [`CoverageStudy`]. Pairs of figures are with the exclusion zone, then without.
#[derive(Clone, Debug)]
pub struct Coverage {
    places: Places,
    rules: Rules,
    times: Times,
    words: Vec<u64>,
}

impl CoverageStudy<'_> {
    /// The result of a whole run.
    pub fn finish(&self, journal: &Journal) -> Result<Coverage> {
        let (places, words) = (self.places.clone(), journal.joined(self)?);
        Ok(Coverage { places, rules: self.rules, times: self.fleet.times(), words })
    }
}

/// The weighted means of some pairs of figures, and their longest outages.
fn pool(all: impl Iterator<Item = (f64, [Figures; 2])>) -> [Figures; 2] {
    let (mut sums, mut weights) = ([Figures::default(); 2], 0.0);
    for (weight, pair) in all {
        weights += weight;
        for (sum, figures) in sums.iter_mut().zip(pair) {
            sum.covered_share += weight * figures.covered_share;
            sum.mean_usable += weight * figures.mean_usable;
            sum.longest_outage_s = sum.longest_outage_s.max(figures.longest_outage_s);
        }
    }
    sums.map(|sum| Figures {
        covered_share: sum.covered_share / weights,
        mean_usable: sum.mean_usable / weights,
        ..sum
    })
}

impl Coverage {
    /// Where.
    pub fn places(&self) -> &Places {
        &self.places
    }

    /// Under what rules.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    fn split(&self) -> (&[tally::Place], &[Histogram]) {
        tally::split(&self.words, self.places.count())
    }

    /// One place's figures.
    pub fn at(&self, place: usize) -> [Figures; 2] {
        let steps = self.times.count() as f64;
        self.split().0[place].map(|Tally { usable, covered, longest, .. }| Figures {
            covered_share: covered as f64 / steps,
            mean_usable: usable as f64 / steps,
            longest_outage_s: seconds((longest as i64).saturating_mul(self.times.step())),
        })
    }

    /// A band's means, and its longest outage anywhere.
    pub fn of_band(&self, band: usize) -> [Figures; 2] {
        let count = self.places.per_band();
        pool((band * count..(band + 1) * count).map(|place| (1.0, self.at(place))))
    }

    /// The same for all places. A grid's cells count by their area.
    pub fn overall(&self) -> [Figures; 2] {
        pool((0..self.places.bands()).map(|band| (self.places.weight(band), self.of_band(band))))
    }

    /// A band's instants in each whole degree of the serving satellite's alpha, from 0.
    /// All are 0 where no arc is visible.
    pub fn serving_alpha(&self, band: usize) -> &[u64] {
        &self.split().1[band][..ALPHA_BINS as usize]
    }

    /// For each whole degree from 1 to 180, the share of those instants with alpha under it.
    /// NaN if there are none.
    pub fn serving_share_under(&self, band: usize) -> Vec<f64> {
        let counts = self.serving_alpha(band);
        let (total, mut under) = (counts.iter().sum::<u64>() as f64, 0);
        let share = |count: &u64| {
            under += count;
            under as f64 / total
        };
        counts.iter().map(share).collect()
    }
}
