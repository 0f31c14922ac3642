//! The records of a coverage study: counts over a range of steps, which join exactly with those of
//! the next range.
//!
//! A record's words are a [`Place`] for each place, then a [`Histogram`] for each band.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use samebits_kernels::alpha::ALPHA_BINS;
use samebits_kernels::spectrum::coverage::Service;

/// The counts at one place, with or without the exclusion zone. Checkpoints store this layout.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Tally {
    /// The number of usable satellites, summed over the steps.
    pub usable: u64,
    /// The steps with at least one usable satellite.
    pub covered: u64,
    /// The steps of outage at the start of the range.
    leading: u64,
    /// The steps of outage at its end.
    trailing: u64,
    /// The steps of the longest outage.
    pub longest: u64,
}

/// A place's tally with the exclusion zone, and its tally without.
pub type Place = [Tally; 2];
/// Steps in each whole degree of the serving satellite's alpha, then those with no arc in view.
pub type Histogram = [u64; ALPHA_BINS as usize + 1];

const PLACE_WORDS: usize = size_of::<Place>() / 8;

impl Tally {
    fn step(&mut self, is_covered: bool) {
        self.covered += u64::from(is_covered);
        self.leading += u64::from(self.covered == 0);
        self.trailing = if is_covered { 0 } else { self.trailing + 1 };
        self.longest = self.longest.max(self.trailing);
    }

    fn join(&mut self, later: &Self) {
        let across = self.trailing + later.leading;
        *self = Self {
            usable: self.usable + later.usable,
            covered: self.covered + later.covered,
            leading: if self.covered == 0 { across } else { self.leading },
            trailing: if later.covered == 0 { across } else { later.trailing },
            longest: self.longest.max(later.longest).max(across),
        };
    }
}

/// Tallies a place from its kernel's output. `counts` are the sightings outside the zone and inside
/// it, and `keys` has an encoded [`Service`] for each step.
pub fn of_keys(counts: &[u64], keys: &[u64]) -> (Place, Histogram) {
    let mut with_zone = Tally { usable: counts[0], ..Tally::default() };
    let mut without = Tally { usable: counts[0] + counts[1], ..Tally::default() };
    let mut histogram = Histogram::zeroed();
    for service in keys.iter().map(|&key| Service::of_key(key)) {
        with_zone.step(matches!(service, Service::Served(_)));
        without.step(service != Service::Unseen);
        if let Service::Served(bin) = service {
            histogram[usize::from(bin)] += 1;
        }
    }
    ([with_zone, without], histogram)
}

/// How many words a record has.
pub fn words_for(places: usize, bands: usize) -> usize {
    places * PLACE_WORDS + bands * size_of::<Histogram>() / 8
}

/// Views a record's words as tallies and histograms.
pub fn split(words: &[u64], places: usize) -> (&[Place], &[Histogram]) {
    let (tallies, histograms) = words.split_at(places * PLACE_WORDS);
    (cast_slice(tallies), cast_slice(histograms))
}

pub fn split_mut(words: &mut [u64], places: usize) -> (&mut [Place], &mut [Histogram]) {
    let (tallies, histograms) = words.split_at_mut(places * PLACE_WORDS);
    (cast_slice_mut(tallies), cast_slice_mut(histograms))
}

pub fn add(total: &mut [u64], counts: &[u64]) {
    total.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
}

/// Merges the record of the next range of steps into `earlier`.
pub fn join(earlier: &mut [u64], later: &[u64], places: usize) {
    let ((tallies, histograms), (next, counts)) =
        (split_mut(earlier, places), split(later, places));
    let pairs = tallies.as_flattened_mut().iter_mut().zip(next.as_flattened());
    pairs.for_each(|(tally, next)| tally.join(next));
    add(histograms.as_flattened_mut(), counts.as_flattened());
}
