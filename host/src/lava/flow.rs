//! A flow at one step, and what is measured of it.

use super::course::Progress;
use super::eruption::Eruption;
use super::{Limit, Parameters, Scenario};
use crate::Result;
use crate::device::require;
use samebits_kernels::lava::{BORDER, Cell};
use samebits_kernels::math::sqrt;
use serde::{Deserialize, Serialize};

/// The cells that a run has changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    pub(super) progress: Progress,
    /// Whether the stopping rule has ended the run.
    pub(super) cooled: bool,
    pub(super) cells: Vec<(usize, Cell)>,
}

/// A flow as it was mapped. The names are keys of state files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mapped {
    /// Those that it covers, in order.
    pub cells: Vec<usize>,
    /// Nanoseconds from the start of the eruption; `None` for the end.
    pub at_ns: Option<i64>,
    /// How many more cells it covers beyond the map's edges. No run can match those.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cells_off_map: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Mapped {
    /// The step at which it was mapped, unless that was at the end.
    pub fn step(&self, clock_s: f64) -> Result<Option<u32>> {
        self.at_ns.map(|at| Limit::Until(at).steps(clock_s)).transpose()
    }
}

/// How well a flow matches a mapped one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Fit {
    /// The step of the flow that was compared.
    pub step: u32,
    /// Cells in the mapped flow, on the map or off it.
    pub mapped_cells: usize,
    /// Cells in both.
    pub intersection_cells: usize,
    /// Cells in either.
    pub union_cells: usize,
    /// From 0 to 1.
    pub intersection_over_union: f64,
    /// The square root of that, which papers on SCIARA often give.
    pub square_root: f64,
}

/// Where the lava is. The first two sum to the last three.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Volumes {
    /// In the scenario's own grids of lava.
    pub at_start: f64,
    /// From the vents.
    pub emitted: f64,
    /// Not yet frozen.
    pub molten: f64,
    /// Now ground.
    pub frozen: f64,
    /// Over the border.
    pub lost: f64,
}

/// What is reported of a run. It is `summary.json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The scenario's name.
    pub scenario: String,
    /// Steps done.
    pub steps: u32,
    /// The time that they stand for.
    pub time_s: f64,
    /// Whether the stopping rule has ended the run, rather than a limit.
    pub cooled: bool,
    /// Whether the vents have more lava to give.
    pub eruption_cut_short: bool,
    /// Where the lava is.
    pub volume_m3: Volumes,
    /// Cells that have lava, molten or frozen.
    pub invaded_cells: usize,
    /// Their area.
    pub area_m2: f64,
    /// Molten and frozen together.
    pub max_thickness_m: f64,
    /// The greatest distance on the map from an invaded cell to its nearest vent.
    pub runout_m: f64,
    /// When lava first came to the border, if it has.
    pub reached_border_s: Option<f64>,
    /// To the mapped flow, if there is one and the run has come to its time.
    pub fit: Option<Fit>,
    /// The side of a cell.
    pub cell_m: f64,
    /// Those of the run.
    pub parameters: Parameters,
    /// What a reader should know of the scenario.
    pub notes: Vec<String>,
}

/// The step in which lava first came to a cell that it has reached.
pub(super) fn arrival_step(cell: &Cell) -> f64 {
    cell.reached - 1.0
}

impl Flow {
    /// The steps done.
    pub fn step(&self) -> u32 {
        self.progress.step
    }

    /// In order, with the cells of the border at which lava was lost.
    pub fn cells(&self) -> &[(usize, Cell)] {
        &self.cells
    }

    /// Those that have lava, molten or frozen.
    pub fn invaded(&self) -> impl Iterator<Item = &(usize, Cell)> {
        self.cells.iter().filter(|(_, cell)| cell.reached > 0.0 && cell.temperature != BORDER)
    }

    /// Those of the border at which lava was lost.
    pub(super) fn losses(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().map(|(_, cell)| cell).filter(|cell| cell.temperature == BORDER)
    }

    /// Whether the flow at a step is known: it is past, or the flow has cooled.
    fn has_come_to(&self, step: Option<u32>) -> bool {
        self.cooled || step.is_none_or(|step| step <= self.step())
    }

    /// Compares what had been invaded at the time of the mapping, which the run must have come to.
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

    /// Measures it. The scenario must be the one that was run.
    pub fn summary(&self, scenario: &Scenario) -> Result<Summary> {
        let (grid, clock_s) = (scenario.terrain.grid(), scenario.parameters.clock_s);
        let eruption = Eruption::new(&scenario.vents, &scenario.terrain, clock_s)?;
        let area = grid.cell * grid.cell;
        let volume = |thicknesses: &mut dyn Iterator<Item = f64>| {
            area * thicknesses.fold(0.0, |sum, part| sum + part)
        };
        let invaded = || self.invaded().map(|(_, cell)| cell);

        let emitted = || eruption.emitted(self.step());
        let vents: Vec<_> =
            emitted().filter(|vent| vent.1 > 0.0).map(|vent| grid.centre(vent.0)).collect();
        let to_nearest_vent = |(index, _): &(usize, Cell)| {
            let [x, y] = grid.centre(*index);
            vents.iter().map(|[a, b]| (x - a) * (x - a) + (y - b) * (y - b)).reduce(f64::min)
        };
        let (mut notes, mut fit) = (scenario.all_notes(), None);
        match &scenario.mapped {
            Some(mapped) if self.has_come_to(mapped.step(clock_s)?) => {
                fit = Some(self.fit(mapped, clock_s)?)
            }
            Some(_) => {
                notes.push("There is no fit, since the flow was mapped after this step.".into())
            }
            None => {}
        }
        Ok(Summary {
            scenario: scenario.name.clone(),
            steps: self.step(),
            time_s: f64::from(self.step()) * clock_s,
            cooled: self.cooled,
            eruption_cut_short: eruption.goes_on_after(self.step()),
            volume_m3: Volumes {
                at_start: volume(
                    &mut scenario.lava_at_start.iter().map(|(_, cell)| cell.molten + cell.settled),
                ),
                emitted: volume(&mut emitted().map(|vent| vent.1)),
                molten: volume(&mut invaded().map(|cell| cell.molten)),
                frozen: volume(&mut invaded().map(|cell| cell.settled)),
                lost: volume(&mut self.losses().map(|cell| cell.settled)),
            },
            invaded_cells: invaded().count(),
            area_m2: area * invaded().count() as f64,
            max_thickness_m: invaded().map(|cell| cell.molten + cell.settled).fold(0.0, f64::max),
            runout_m: sqrt(self.invaded().filter_map(to_nearest_vent).fold(0.0, f64::max)),
            reached_border_s: self
                .losses()
                .map(|cell| arrival_step(cell) * clock_s)
                .reduce(f64::min),
            fit,
            cell_m: grid.cell,
            parameters: scenario.parameters,
            notes,
        })
    }
}
