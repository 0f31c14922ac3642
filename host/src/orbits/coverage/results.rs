//! The figures of coverage that a whole run gives.

use super::tally::{self, Tally};
use super::{CoverageStudy, Places, Rules};
use crate::Result;
use crate::parts::Journal;
use crate::time::{Times, seconds};
use samebits_kernels::alpha::ALPHA_BINS;

/// How well a place is served, either with the exclusion zone or without it.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Figures {
    /// The share of instants with at least one usable satellite, from 0 to 1.
    pub covered_share: f64,
    /// The mean number of usable satellites.
    pub mean_usable: f64,
    /// The longest outage: the most instants in a row with no usable satellite, times the step.
    pub longest_outage_s: f64,
}

/// The result of a [`CoverageStudy`]. In each pair of [`Figures`], the first is with the exclusion
/// zone and the second without it.
#[derive(Clone, Debug)]
pub struct Coverage {
    places: Places,
    rules: Rules,
    times: Times,
    /// The whole run's record, in the layout of [`tally::split`].
    words: Vec<u64>,
}

impl CoverageStudy<'_> {
    /// Reads the result from the journal of a whole run.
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
    /// The places that were studied.
    pub fn places(&self) -> &Places {
        &self.places
    }

    /// The rules that decided which satellites were usable, and which one served.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The figures of the place with that index.
    pub fn at(&self, place: usize) -> [Figures; 2] {
        let steps = self.times.count() as f64;
        let (tallies, _) = tally::split(&self.words, self.places.count());
        tallies[place].map(|Tally { usable, covered, longest, .. }| Figures {
            covered_share: covered as f64 / steps,
            mean_usable: usable as f64 / steps,
            longest_outage_s: seconds((longest as i64).saturating_mul(self.times.step())),
        })
    }

    /// The means over the places of a [band](Places), and the longest outage at any of them.
    pub fn of_band(&self, band: usize) -> [Figures; 2] {
        let count = self.places.per_band();
        pool((band * count..(band + 1) * count).map(|place| (1.0, self.at(place))))
    }

    /// The means over all places, and the longest outage at any. A grid's cells count by their
    /// area.
    pub fn overall(&self) -> [Figures; 2] {
        pool((0..self.places.bands()).map(|band| (self.places.weight(band), self.of_band(band))))
    }

    /// A histogram of the serving satellite's alpha in a [band](Places): the count of instants in
    /// each whole degree from 0. All are 0 where no part of the arc is visible.
    pub fn serving_alpha(&self, band: usize) -> &[u64] {
        let (_, histograms) = tally::split(&self.words, self.places.count());
        &histograms[band][..ALPHA_BINS as usize]
    }

    /// The cumulative form of [`serving_alpha`](Self::serving_alpha): for each whole degree from 1
    /// to 180, the share of its instants with alpha under that. NaN if it has no instants.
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
