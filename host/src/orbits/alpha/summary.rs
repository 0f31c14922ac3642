//! A station's statistics, gathered in integers so that no way of cutting the run changes them.

use crate::orbits::Satellite;
use samebits_kernels::alpha::{ALPHA_BINS, Sighting};
use samebits_kernels::shapes::map_reduce::NO_KEY;

/// What one station saw over the run.
#[derive(Clone, Debug, PartialEq)]
pub struct StationSummary {
    /// Whether any of the arc is above its horizon. If not, no sighting has an alpha.
    pub sees_arc: bool,
    /// Satellite-instants at or above the minimum elevation.
    pub sightings: u64,
    /// The sighting of least alpha: the earliest such, then the one of lowest number.
    pub least: Option<Least>,
    /// For each threshold, in increasing order.
    pub within: Vec<Within>,
    /// Sightings with alpha in each whole degree from 0; the last bin includes 180°.
    pub histogram: Vec<u64>,
}

/// The sighting of least alpha.
#[derive(Clone, Debug, PartialEq)]
pub struct Least {
    /// Which satellite.
    pub satellite: Satellite,
    /// When.
    pub instant: i64,
    /// Alpha, the satellite's position and the arc's point.
    pub sighting: Sighting,
}

/// The sightings with alpha under a threshold.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Within {
    /// The threshold.
    pub alpha_deg: f64,
    /// Instants with at least one.
    pub steps: u64,
    /// How many there were.
    pub sightings: u64,
    /// The share of instants with at least one, from 0 to 1.
    pub time_share: f64,
    /// How many there were at the average instant.
    pub mean_satellites: f64,
    /// Their share of all sightings; 0 if there were none.
    pub sighting_share: f64,
}

/// A station's running totals.
#[derive(Clone)]
pub(super) struct Totals<'a> {
    thresholds: &'a [f64],
    /// In the kernel's bins, whose edges are the whole degrees and the thresholds.
    counts: Vec<u64>,
    steps_within: Vec<u64>,
    /// The least key, and the first step to have it.
    pub least: (u64, u64),
}

impl<'a> Totals<'a> {
    pub fn new(bins: u32, thresholds: &'a [f64]) -> Self {
        Self {
            thresholds,
            counts: vec![0; bins as usize],
            steps_within: vec![0; thresholds.len()],
            least: (NO_KEY, 0),
        }
    }

    /// Adds a chunk's histogram, and its least key at each step from `first_step`.
    pub fn add(&mut self, counts: &[u64], keys: &[u64], first_step: u64) {
        self.counts.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        for (steps, threshold) in self.steps_within.iter_mut().zip(self.thresholds) {
            // As floats, which the baseline instruction set compares in vectors. `NO_KEY` is a NaN.
            *steps += keys.iter().filter(|&&key| f64::from_bits(key) < *threshold).count() as u64;
        }
        for (step, &key) in (first_step..).zip(keys) {
            if key < self.least.0 {
                self.least = (key, step);
            }
        }
    }

    pub fn summary(&self, steps: u64, least: Option<Least>, sees_arc: bool) -> StationSummary {
        let sightings = self.counts.iter().sum::<u64>();
        // Sightings under an edge fill as many bins as there are edges below it, and one.
        let under = |edge: f64| {
            let degrees = edge.ceil() as usize;
            let thresholds = self.thresholds.iter().filter(|&&threshold| threshold < edge).count();
            self.counts[..degrees + thresholds].iter().sum::<u64>()
        };
        let with_alpha = sightings - self.counts[self.counts.len() - 1];
        let up_to =
            |degree: u32| if degree == ALPHA_BINS { with_alpha } else { under(degree.into()) };
        let within =
            self.thresholds.iter().zip(&self.steps_within).map(|(&alpha_deg, &steps_within)| {
                let inside = under(alpha_deg);
                Within {
                    alpha_deg,
                    steps: steps_within,
                    sightings: inside,
                    time_share: steps_within as f64 / steps as f64,
                    mean_satellites: inside as f64 / steps as f64,
                    sighting_share: inside as f64 / sightings.max(1) as f64,
                }
            });
        let histogram = (0..ALPHA_BINS).map(|degree| up_to(degree + 1) - up_to(degree)).collect();
        StationSummary { sees_arc, sightings, least, within: within.collect(), histogram }
    }
}
