//! A flow at one step, and what is measured of it.

use super::course::Progress;
use super::eruption::Eruption;
use super::{Limit, Parameters, Scenario};
use crate::Result;
use crate::device::require;
use samebits_kernels::lava::{BORDER, Cell};
use samebits_kernels::math::sqrt;
use serde::{Deserialize, Serialize};

/// The state of a lava flow after some step: the cells that the run has changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    pub(super) progress: Progress,
    /// Whether the stopping rule has ended the run.
    pub(super) cooled: bool,
    pub(super) cells: Vec<(usize, Cell)>,
}

/// The extent of a real flow, as it was mapped. The field names are also the keys in `state.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mapped {
    /// The indices of the cells that the flow covers, in ascending order.
    pub cells: Vec<usize>,
    /// When the flow was mapped, in nanoseconds from the start of the eruption. `None` means after
    /// it had stopped.
    pub at_ns: Option<i64>,
    /// How many more cells it covers beyond the map's edges. No run can match those.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cells_off_map: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Mapped {
    /// The step at which the flow was mapped, unless that was at the end.
    pub fn step(&self, clock_s: f64) -> Result<Option<u32>> {
        self.at_ns.map(|at| Limit::Until(at).steps(clock_s)).transpose()
    }
}

/// How well a flow matches a mapped one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Fit {
    /// The step of the flow that was compared.
    pub step: u32,
    /// The number of cells in the mapped flow, on the map or off it.
    pub mapped_cells: usize,
    /// The number of cells in both the simulated and the mapped flow.
    pub intersection_cells: usize,
    /// The number of cells in either flow.
    pub union_cells: usize,
    /// The intersection divided by the union (the Jaccard index), from 0 to 1.
    pub intersection_over_union: f64,
    /// The square root of `intersection_over_union`, which papers on SCIARA often give.
    pub square_root: f64,
}

/// The balance of lava, in m³: `at_start + emitted` equals `molten + frozen + lost`, up to
/// rounding.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Volumes {
    /// The lava that the scenario starts with.
    pub at_start: f64,
    /// The lava that the vents have emitted.
    pub emitted: f64,
    /// The lava that is still molten.
    pub molten: f64,
    /// The lava that has solidified and become ground.
    pub frozen: f64,
    /// The lava that has left the map, or run into the sea or an area with no data.
    pub lost: f64,
}

/// The figures that describe a run, as written to `summary.json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The scenario's name.
    pub scenario: String,
    /// The number of steps done.
    pub steps: u32,
    /// The simulated time, in seconds.
    pub time_s: f64,
    /// Whether the stopping rule has ended the run, rather than a limit.
    pub cooled: bool,
    /// Whether the vents have more lava to give.
    pub eruption_cut_short: bool,
    /// Where the lava came from, and where it is.
    pub volume_m3: Volumes,
    /// The number of cells that have lava, molten or frozen.
    pub invaded_cells: usize,
    /// The area of the invaded cells.
    pub area_m2: f64,
    /// The greatest thickness in any cell, of molten and frozen lava together.
    pub max_thickness_m: f64,
    /// The greatest distance on the map from an invaded cell to its nearest vent.
    pub runout_m: f64,
    /// When lava first came to the border, if it has.
    pub reached_border_s: Option<f64>,
    /// The fit to the mapped flow, if there is one and the run has come to its time.
    pub fit: Option<Fit>,
    /// The side of a cell.
    pub cell_m: f64,
    /// The model's parameters in this run.
    pub parameters: Parameters,
    /// What a reader should know of the scenario.
    pub notes: Vec<String>,
}

/// The step in which lava first came to a cell that it has reached.
pub(super) fn arrival_step(cell: &Cell) -> f64 {
    cell.reached - 1.0
}

impl Flow {
    /// The number of steps done.
    pub fn step(&self) -> u32 {
        self.progress.step
    }

    /// The index and state of each changed cell, in order. This includes the cells of the border at
    /// which lava was lost.
    pub fn cells(&self) -> &[(usize, Cell)] {
        &self.cells
    }

    /// The index and state of each cell that has lava, molten or frozen.
    pub fn invaded(&self) -> impl Iterator<Item = &(usize, Cell)> {
        self.cells.iter().filter(|(_, cell)| cell.reached > 0.0 && cell.temperature != BORDER)
    }

    /// The cells of the border at which lava was lost.
    pub(super) fn losses(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().map(|(_, cell)| cell).filter(|cell| cell.temperature == BORDER)
    }

    /// Whether the flow at a step is known: it is past, or the flow has cooled.
    fn has_come_to(&self, step: Option<u32>) -> bool {
        self.cooled || step.is_none_or(|step| step <= self.step())
    }

    /// Compares a mapped flow with the cells that had been invaded when it was mapped. The run must
    /// have reached that time.
    pub fn fit(&self, mapped: &Mapped, clock_s: f64) -> Result<Fit> {
        let then = mapped.step(clock_s)?;
        require!(
            self.has_come_to(then),
            "the run has not come to the time of the mapped flow; run it further"
        );
        let step = then.unwrap_or(u32::MAX).min(self.step());
        let (mut invaded, mut both) = (0, 0);
        for (index, _) in self.invaded().filter(|(_, cell)| arrival_step(cell) <= step.into()) {
            invaded += 1;
            both += usize::from(mapped.cells.binary_search(index).is_ok());
        }
        let mapped_cells = mapped.cells.len().saturating_add(mapped.cells_off_map);
        let either = mapped_cells.saturating_add(invaded - both);
        let ratio = both as f64 / either.max(1) as f64;
        Ok(Fit {
            step,
            mapped_cells,
            intersection_cells: both,
            union_cells: either,
            intersection_over_union: ratio,
            square_root: sqrt(ratio),
        })
    }

    /// Measures the flow. The scenario must be the one that was run.
    pub fn summary(&self, scenario: &Scenario) -> Result<Summary> {
        let (grid, clock_s) = (scenario.terrain.grid(), scenario.parameters.clock_s);
        let eruption = Eruption::new(&scenario.vents, &scenario.terrain, clock_s)?;
        let area = grid.cell * grid.cell;
        let volume = |thicknesses: &mut dyn Iterator<Item = f64>| {
            area * thicknesses.fold(0.0, |sum, part| sum + part)
        };
        let invaded = || self.invaded().map(|(_, cell)| cell);

        let emitted = || eruption.emitted(self.step());
        let active = emitted().filter(|&(_, thickness_m)| thickness_m > 0.0);
        let vents: Vec<_> = active.map(|(cell, _)| grid.centre(cell)).collect();
        let to_nearest_vent = |(index, _): &(usize, Cell)| {
            let [x, y] = grid.centre(*index);
            vents.iter().map(|[a, b]| (x - a) * (x - a) + (y - b) * (y - b)).reduce(f64::min)
        };
        let (mut notes, mut fit) = (scenario.all_notes(), None);
        if let Some(mapped) = &scenario.mapped {
            if self.has_come_to(mapped.step(clock_s)?) {
                fit = Some(self.fit(mapped, clock_s)?);
            } else {
                notes.push("There is no fit, since the flow was mapped after this step.".into());
            }
        }
        let at_start = scenario.lava_at_start.iter().map(|(_, cell)| cell);
        let first_loss = self.losses().map(arrival_step).reduce(f64::min);
        Ok(Summary {
            scenario: scenario.name.clone(),
            steps: self.step(),
            time_s: f64::from(self.step()) * clock_s,
            cooled: self.cooled,
            eruption_cut_short: eruption.goes_on_after(self.step()),
            volume_m3: Volumes {
                at_start: volume(&mut at_start.map(|cell| cell.molten + cell.settled)),
                emitted: volume(&mut emitted().map(|(_, thickness_m)| thickness_m)),
                molten: volume(&mut invaded().map(|cell| cell.molten)),
                frozen: volume(&mut invaded().map(|cell| cell.settled)),
                lost: volume(&mut self.losses().map(|cell| cell.settled)),
            },
            invaded_cells: invaded().count(),
            area_m2: area * invaded().count() as f64,
            max_thickness_m: invaded().map(|cell| cell.molten + cell.settled).fold(0.0, f64::max),
            runout_m: sqrt(self.invaded().filter_map(to_nearest_vent).fold(0.0, f64::max)),
            reached_border_s: first_loss.map(|step| step * clock_s),
            fit,
            cell_m: grid.cell,
            parameters: scenario.parameters,
            notes,
        })
    }
}
