//! Running courses on a device: one that can be watched and resumed, or many at once.

use crate::device::{Slots, option, require};
use crate::lava::course::{Course, Progress};
use crate::lava::voids::Voids;
use crate::lava::{Flow, Limit, Scenario, State};
use crate::raster::Grid;
use crate::{Device, Result};
use samebits_kernels::lava::{Cell, Lava};
use std::cmp::Reverse;

/// One run of a scenario.
pub struct Run {
    slots: Slots<Lava>,
    course: Course,
    grid: Grid,
    voids: Voids,
}

impl Run {
    /// A run at step 0. Its limit is the scenario's own unless one is given.
    pub fn start(device: &Device, scenario: &Scenario, limit: Option<Limit>) -> Result<Self> {
        Self::new(device, scenario, limit, &scenario.lava_at_start, Progress::default())
    }

    /// Goes on from a stored state, to the same bits as a run that never stopped.
    pub fn resume(device: &Device, state: &State, limit: Option<Limit>) -> Result<Self> {
        Self::new(device, state.scenario(), limit, &state.flow().cells, state.flow().progress)
    }

    fn new(
        device: &Device,
        scenario: &Scenario,
        limit: Option<Limit>,
        cells: &[(usize, Cell)],
        progress: Progress,
    ) -> Result<Self> {
        let mut course = Course::new(scenario, &scenario.parameters, &scenario.vents, limit)?;
        let cause =
            format!("the run is at step {}, past the limit of {}; ", progress.step, course.limit());
        require!(
            progress.step <= course.limit(),
            &*cause
                + option("steps")
                + " and "
                + option("until")
                + " count from the start of the eruption"
        );
        course.progress = progress;
        let mut slots = scenario.terrain.slots(device, 1)?;
        write(&mut slots, 0, cells)?;
        let (grid, voids) = (scenario.terrain.grid().clone(), scenario.terrain.voids.clone());
        Ok(Self { slots, course, grid, voids })
    }

    /// The steps done.
    pub fn step(&self) -> u32 {
        self.course.progress.step
    }

    /// Whether the flow has cooled or the limit is reached.
    pub fn is_over(&self) -> bool {
        self.course.is_over()
    }

    /// Goes on to that step, or to the end if that comes first. `progress` is told the steps done.
    pub fn advance_to(&mut self, step: u32, mut progress: impl FnMut(u64)) -> Result<()> {
        while !self.is_over() && self.step() < step {
            let legs = [self.course.next_launch(0, self.slots.tiles(0), step)];
            self.course.finish_launch(&legs[0], self.slots.advance(&legs)?[0]);
            progress(self.step().into());
        }
        Ok(())
    }

    /// The flow as it stands. It is refused if it has come to a void that was too wide to fill.
    pub fn flow(&mut self) -> Result<Flow> {
        let flow = self.course.flow(read(&mut self.slots, &[0])?.remove(0));
        self.voids.check_unreached(&flow, &self.grid).map(|()| flow)
    }
}

fn write(slots: &mut Slots<Lava>, slot: usize, cells: &[(usize, Cell)]) -> Result<()> {
    let cells: Vec<_> = cells.iter().map(|&(index, cell)| (index, cell.into())).collect();
    if cells.is_empty() { Ok(()) } else { slots.write(slot, &cells) }
}

/// The cells that lava or a vent has changed.
fn read(slots: &mut Slots<Lava>, which: &[usize]) -> Result<Vec<Vec<(usize, Cell)>>> {
    let is_changed = |cell: Cell| cell.reached > 0.0 || cell.temperature > 0.0;
    let all = slots.read(which, |fields| is_changed(fields.into()))?.into_iter();
    Ok(all
        .map(|cells| cells.into_iter().map(|(index, fields)| (index, fields.into())).collect())
        .collect())
}

/// Many runs on one terrain.
pub struct Ensemble<'a> {
    scenario: &'a Scenario,
    slots: Slots<Lava>,
}

impl<'a> Ensemble<'a> {
    pub fn new(device: &Device, scenario: &'a Scenario, most_at_once: usize) -> Result<Self> {
        Ok(Self { scenario, slots: scenario.terrain.slots(device, most_at_once)? })
    }

    /// Runs each course to its end, and hands over its number and flow, in no fixed order.
    ///
    /// `courses` may pause by giving `None`: it is asked again for as long as any run is under way.
    pub fn run(
        &mut self,
        courses: impl Iterator<Item = Result<Course>>,
        mut ended: impl FnMut(usize, Flow) -> Result<()>,
    ) -> Result<()> {
        /// Tiles in one copy to the host, about 100 MB.
        const MOST_TILES: u32 = 1 << 16;
        let (mut waiting, slots) = (courses.enumerate(), &mut self.slots);
        let mut free: Vec<usize> = (0..slots.count()).rev().collect();
        let mut running: Vec<(usize, usize, Course)> = Vec::new();
        loop {
            while let Some(&slot) = free.last()
                && let Some((number, course)) = waiting.next()
            {
                write(slots, slot, &self.scenario.lava_at_start)?;
                running.push((slot, number, course?));
                free.pop();
            }
            if running.is_empty() {
                return Ok(());
            }

            let going = running.iter_mut().filter(|(.., course)| !course.is_over());
            let mut legs: Vec<_> = going
                .map(|(slot, _, course)| {
                    (course.next_launch(*slot, slots.tiles(*slot), u32::MAX), course)
                })
                .collect();
            // The longest first, so that the short ones fill in at the end.
            legs.sort_by_key(|(leg, _)| {
                Reverse(
                    u64::from(slots.tiles(leg.slot) + 32) * u64::from(leg.steps[1] - leg.steps[0]),
                )
            });
            let (legs, courses): (Vec<_>, Vec<_>) = legs.into_iter().unzip();
            for ((leg, course), weight) in legs.iter().zip(courses).zip(slots.advance(&legs)?) {
                course.finish_launch(leg, weight);
            }

            let over: Vec<_> = running.extract_if(.., |(.., course)| course.is_over()).collect();
            let largest = over.iter().map(|run| slots.tiles(run.0)).fold(1, u32::max);
            for runs in over.chunks(MOST_TILES.div_ceil(largest) as usize) {
                let used: Vec<usize> = runs.iter().map(|run| run.0).collect();
                for ((_, number, course), cells) in runs.iter().zip(read(slots, &used)?) {
                    ended(*number, course.flow(cells))?;
                }
                slots.clear(&used)?;
                free.extend(used);
            }
        }
    }
}
