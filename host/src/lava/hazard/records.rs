//! The records of an ensemble, each of which sums up a range of runs.
//!
//! A record's words are a [`RunTotals`] for each of its runs, then an [`InvadedCell`] for each cell
//! that any of them invaded, in order of cell.

use crate::lava::flow::arrival_step;
use crate::lava::{Flow, Scenario};
use bytemuck::{Pod, Zeroable, cast_slice, try_cast_slice};
use std::collections::BTreeMap;
use std::ops::Range;

/// The most invaded cells, of 24 bytes each, that wait for an earlier run to end.
const MAX_WAITING_CELLS: usize = 1 << 24;

/// What one run's flow did. Checkpoints store this layout.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct RunTotals {
    pub steps: u64,
    pub area_m2: f64,
    pub lost_m3: f64,
}

/// What some runs did to one cell. Checkpoints store this layout.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct InvadedCell {
    /// How many of the runs invaded it.
    pub runs: u32,
    pub index: u32,
    thickness_m: f64,
    arrival_s: f64,
}

/// Views the words of a record of so many runs. `None` if there are too few, or a part of a cell.
pub fn split(words: &[u64], runs: u64) -> Option<(&[RunTotals], &[InvadedCell])> {
    let (totals, cells) = try_cast_slice(words).ok()?.split_at_checked(runs as usize)?;
    Some((totals, cast_slice(cells)))
}

/// What some runs did to each cell.
pub struct Invasion {
    /// How many of the runs invaded each cell.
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

    pub fn add(&mut self, cell: &InvadedCell) {
        let index = cell.index as usize;
        self.counts[index] += cell.runs;
        self.max_thickness_m[index] = self.max_thickness_m[index].max(cell.thickness_m);
        self.earliest_arrival_s[index] = self.earliest_arrival_s[index].min(cell.arrival_s);
    }

    /// Takes out each invaded cell, and leaves it cleared.
    fn drain(&mut self) -> impl Iterator<Item = InvadedCell> {
        let invaded = self.counts.iter_mut().enumerate().filter(|(_, count)| **count > 0);
        invaded.map(|(index, count)| InvadedCell {
            runs: std::mem::take(count),
            index: index as u32,
            thickness_m: std::mem::take(&mut self.max_thickness_m[index]),
            arrival_s: std::mem::replace(&mut self.earliest_arrival_s[index], f64::NAN),
        })
    }
}

/// Makes records of consecutive runs, although the runs end in any order.
pub struct Recorder {
    /// The first run of the record that is being made.
    first: u64,
    runs: Vec<RunTotals>,
    invasion: Invasion,
    /// The runs that ended before an earlier one, by their numbers.
    waiting: BTreeMap<u64, (RunTotals, Vec<InvadedCell>)>,
    waiting_cells: usize,
}

impl Recorder {
    /// A recorder for the runs from `first` on, on a map of so many cells.
    pub fn new(first: u64, cells: usize) -> Self {
        let (runs, waiting) = Default::default();
        Self { first, runs, invasion: Invasion::new(cells), waiting, waiting_cells: 0 }
    }

    pub fn add(&mut self, run: u64, flow: &Flow, scenario: &Scenario) {
        let (side, clock_s) = (scenario.terrain.grid().cell, scenario.parameters.clock_s);
        let area_m2 = side * side * flow.invaded().count() as f64;
        let lost_m3 = side * side * flow.losses().fold(0.0, |sum, cell| sum + cell.settled);
        let cells = flow.invaded().map(|(index, cell)| InvadedCell {
            runs: 1,
            index: *index as u32,
            thickness_m: cell.molten + cell.settled,
            arrival_s: arrival_step(cell) * clock_s,
        });
        let (totals, cells) =
            (RunTotals { steps: flow.step().into(), area_m2, lost_m3 }, Vec::from_iter(cells));
        // The totals count as a cell, so that runs that invade nothing cannot pile up either.
        self.waiting_cells += cells.len() + 1;
        self.waiting.insert(run, (totals, cells));
        while let Some((totals, cells)) =
            self.waiting.remove(&(self.first + self.runs.len() as u64))
        {
            self.waiting_cells -= cells.len() + 1;
            self.runs.push(totals);
            cells.iter().for_each(|cell| self.invasion.add(cell));
        }
    }

    /// Whether so much is waiting that no more runs should start until the earliest has ended.
    pub fn is_full(&self) -> bool {
        self.waiting_cells > MAX_WAITING_CELLS
    }

    /// Takes the record of the runs since the last record, up to the first that has not ended.
    pub fn take(&mut self) -> Option<(Range<u64>, Vec<u64>)> {
        let totals = Some(std::mem::take(&mut self.runs)).filter(|runs| !runs.is_empty())?;
        let runs = self.first..self.first + totals.len() as u64;
        self.first = runs.end;
        let mut words = cast_slice(&totals).to_vec();
        words.extend(self.invasion.drain().flat_map(bytemuck::cast::<_, [u64; 3]>));
        Some((runs, words))
    }
}
