//! The records of an ensemble, each of which sums up a range of runs.
//!
//! A record has three words for each of its runs: the steps, the area and the volume lost. Then it
//! has three for each invaded cell: the index above the count of runs, the greatest thickness and
//! the earliest arrival.

use crate::lava::flow::arrival_step;
use crate::lava::{Flow, Scenario};
use std::collections::BTreeMap;
use std::ops::Range;

/// The most invaded cells, of 24 bytes each, that wait for an earlier run to end.
const MOST_WAITING: usize = 1 << 24;

/// What some runs did to each cell.
pub struct Invasion {
    pub counts: Vec<u32>,
    pub max_thickness_m: Vec<f64>,
    pub earliest_arrival_s: Vec<f64>,
}

impl Invasion {
    pub fn new(cells: usize) -> Self {
        Self {
            counts: vec![0; cells],
            max_thickness_m: vec![0.0; cells],
            earliest_arrival_s: vec![f64::NAN; cells],
        }
    }

    /// Adds a cell's three words.
    pub fn add(&mut self, [place, thickness, arrival]: [u64; 3]) {
        let cell = (place >> 32) as usize;
        self.counts[cell] += place as u32;
        self.max_thickness_m[cell] = self.max_thickness_m[cell].max(f64::from_bits(thickness));
        self.earliest_arrival_s[cell] = self.earliest_arrival_s[cell].min(f64::from_bits(arrival));
    }

    /// The words of each invaded cell, which is then cleared.
    fn drain(&mut self) -> impl Iterator<Item = [u64; 3]> {
        let invaded = self.counts.iter_mut().enumerate().filter(|(_, count)| **count > 0);
        invaded.map(|(cell, count)| {
            let thickness_m = std::mem::take(&mut self.max_thickness_m[cell]);
            let arrival_s = std::mem::replace(&mut self.earliest_arrival_s[cell], f64::NAN);
            cell_words(cell, std::mem::take(count), thickness_m, arrival_s)
        })
    }
}

fn cell_words(cell: usize, count: u32, thickness_m: f64, arrival_s: f64) -> [u64; 3] {
    [(cell as u64) << 32 | u64::from(count), thickness_m.to_bits(), arrival_s.to_bits()]
}

/// Makes records of runs that end in any order.
pub struct Recorder {
    /// The first run of the record under way, the words of its runs, and their cells.
    first: u64,
    runs: Vec<[u64; 3]>,
    invasion: Invasion,
    /// The words of each run that ended before an earlier one: its own, then those of its cells.
    waiting: BTreeMap<u64, Vec<[u64; 3]>>,
    waiting_cells: usize,
}

impl Recorder {
    pub fn new(first: u64, cells: usize) -> Self {
        let (runs, waiting) = Default::default();
        Self { first, runs, invasion: Invasion::new(cells), waiting, waiting_cells: 0 }
    }

    pub fn add(&mut self, run: u64, flow: &Flow, scenario: &Scenario) {
        let (side, clock_s) = (scenario.terrain.grid().cell, scenario.parameters.clock_s);
        let area_m2 = side * side * flow.invaded().count() as f64;
        let lost_m3 = side * side * flow.losses().fold(0.0, |sum, cell| sum + cell.settled);
        let mut words = vec![[flow.step().into(), area_m2.to_bits(), lost_m3.to_bits()]];
        words.extend(flow.invaded().map(|(index, cell)| {
            cell_words(*index, 1, cell.molten + cell.settled, arrival_step(cell) * clock_s)
        }));
        self.waiting_cells += words.len();
        self.waiting.insert(run, words);
        while let Some(words) = self.waiting.remove(&(self.first + self.runs.len() as u64)) {
            self.waiting_cells -= words.len();
            self.runs.push(words[0]);
            words[1..].iter().for_each(|&cell| self.invasion.add(cell));
        }
    }

    /// Whether more runs should wait to start until the earliest has ended.
    pub fn is_full(&self) -> bool {
        self.waiting_cells > MOST_WAITING
    }

    /// The record of the runs since the last one, as far as they have all ended.
    pub fn take(&mut self) -> Option<(Range<u64>, Vec<u64>)> {
        let mut words = Some(std::mem::take(&mut self.runs)).filter(|runs| !runs.is_empty())?;
        let runs = self.first..self.first + words.len() as u64;
        self.first = runs.end;
        words.extend(self.invasion.drain());
        Some((runs, words.into_flattened()))
    }
}
