//! `state.json`, which holds all that is needed to resume a run.
//!
//! Version 2 takes ground exactly at sea level for sea, and counts the mapped cells off the map. A
//! run that has neither is written as version 1.

use super::course::{Course, Progress};
use super::eruption::Eruption;
use super::{Flow, Limit, MAX_STEPS, Mapped, Parameters, Rules, Scenario, Terrain, Vent};
use crate::device::require;
use crate::files::read_text;
use crate::raster::{Format, Grid, Raster};
use crate::{Error, Result};
use samebits_kernels::lava::{BORDER, Cell};
use samebits_kernels::shapes::stencil::Fields;
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use std::path::Path;

pub(super) const NAME: &str = "state.json";
const LATEST_VERSION: u32 = 2;

/// A stored run: its scenario, and the flow at the step where it stopped.
pub struct State {
    scenario: Scenario,
    flow: Flow,
}

/// The contents of `state.json`. `Altitudes` is a list of numbers, with null for no-data, which is
/// borrowed for writing and owned for reading.
#[derive(Serialize, Deserialize)]
struct File<Altitudes> {
    version: u32,
    name: String,
    notes: Vec<String>,
    format: Format,
    parameters: Parameters,
    max_steps: Option<u32>,
    vents: Vec<Vent>,
    sea_level_m: Option<f64>,
    grid: Grid,
    progress: Progress,
    mapped: Option<Mapped>,
    lava_at_start: Vec<(usize, Fields)>,
    cells: Vec<(usize, Fields)>,
    altitudes: Altitudes,
}

fn convert<A: Copy, B: From<A>>(cells: &[(usize, A)]) -> Vec<(usize, B)> {
    cells.iter().map(|&(index, cell)| (index, cell.into())).collect()
}

pub(super) fn write(output: impl Write, scenario: &Scenario, flow: &Flow) -> io::Result<()> {
    let mut output = io::BufWriter::new(output);
    serde_json::to_writer(&mut output, &file_of(scenario, flow))?;
    output.flush()
}

fn file_of<'a>(scenario: &'a Scenario, flow: &Flow) -> File<&'a [f64]> {
    let is_partly_off_map = scenario.mapped.as_ref().is_some_and(|mapped| mapped.cells_off_map > 0);
    File {
        version: if is_partly_off_map || scenario.terrain.has_sea_at_its_level() { 2 } else { 1 },
        name: scenario.name.clone(),
        notes: scenario.notes.clone(),
        format: scenario.format,
        parameters: scenario.parameters,
        max_steps: scenario.max_steps,
        vents: scenario.vents.clone(),
        sea_level_m: scenario.terrain.sea_level_m(),
        grid: scenario.terrain.grid().clone(),
        progress: flow.progress,
        mapped: scenario.mapped.clone(),
        lava_at_start: convert(&scenario.lava_at_start),
        cells: convert(&flow.cells),
        altitudes: scenario.terrain.altitudes(),
    }
}

impl Scenario {
    /// Serialises the scenario for a worker process of the same release. This is not a stored
    /// format.
    pub(crate) fn pack(&self) -> Vec<u8> {
        let flow = Flow { progress: Progress::default(), cooled: false, cells: Vec::new() };
        let is_version_1 = self.terrain.rules == Rules::Version1;
        serde_json::to_vec(&(file_of(self, &flow), &self.hazard, is_version_1))
            .expect("no key is other than text")
    }

    pub(crate) fn unpack(bytes: &[u8]) -> Result<Self> {
        let damaged = |error| Error::input(format!("the packed scenario is damaged: {error}"));
        let (file, hazard, is_version_1) = serde_json::from_slice(bytes).map_err(damaged)?;
        let rules = if is_version_1 { Rules::Version1 } else { Rules::Current };
        Ok(Self { hazard, ..State::of(&file, rules)?.scenario })
    }
}

impl State {
    /// Reads the state in a folder of results.
    pub fn read(folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let path = folder.join(NAME);
        let text = read_text(&path, 4000)?;
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::in_file(&path, format!("the state is damaged: {cause}"))
        };
        let Versioned { version } = serde_json::from_str(&text).map_err(|error| damaged(&error))?;
        require!(
            (1..=LATEST_VERSION).contains(&version),
            "{}: this samebits reads versions 1 to {LATEST_VERSION}, not {version}",
            path.display()
        );
        let file = serde_json::from_str(&text).map_err(|error| damaged(&error))?;
        // A stored flow that has met a void, ground at sea level or too high a rate fits only the
        // rules that it was run under. Any other is the same under both.
        let state = Self::of(&file, Rules::Current).or_else(|_| Self::of(&file, Rules::Version1));
        state.map_err(|error| damaged(&error))
    }

    fn of(file: &File<Vec<Option<f64>>>, rules: Rules) -> Result<Self> {
        let values = file.altitudes.iter().map(|z| z.unwrap_or(f64::NAN)).collect();
        let terrain =
            Terrain::under(rules, Raster { grid: file.grid.clone(), values }, file.sea_level_m)?;
        let bare = Scenario::new(&file.name, terrain, file.parameters, file.vents.clone())?;
        let scenario = Scenario {
            notes: [&file.notes[..], &bare.notes].concat(),
            format: file.format,
            max_steps: file.max_steps,
            mapped: file.mapped.clone(),
            lava_at_start: convert(&file.lava_at_start),
            ..bare
        };
        let flow = Flow { progress: file.progress, cooled: false, cells: convert(&file.cells) };
        let len = scenario.terrain.grid().len();
        let is_valid = |&(index, cell): &(usize, Cell)| {
            let inland = cell.temperature >= 0.0 && cell.molten >= 0.0;
            let border = cell.temperature == BORDER && cell.molten == 0.0;
            index < len && if scenario.terrain.is_border(index) { border } else { inland }
        };
        require!(
            flow.cells.iter().all(is_valid) && flow.step() <= MAX_STEPS,
            "a cell or the step is impossible"
        );
        require!(
            scenario.mapped.iter().flat_map(|mapped| &mapped.cells).all(|&cell| cell < len),
            "the mapped flow is off the map"
        );
        scenario.terrain.voids.check_unreached(&flow, scenario.terrain.grid())?;
        // This refuses the rates so far, if they are more than the cells can carry.
        let so_far = Some(Limit::Steps(flow.step()));
        Course::new(&scenario, &scenario.parameters, &scenario.vents, so_far)?;
        Self::new(scenario, flow)
    }

    fn new(mut scenario: Scenario, mut flow: Flow) -> Result<Self> {
        let eruption =
            Eruption::new(&scenario.vents, &scenario.terrain, scenario.parameters.clock_s)?;
        flow.cooled = flow.progress.has_ended(&eruption);
        scenario.origin.resumed_at = Some(flow.step());
        Ok(Self { scenario, flow })
    }

    /// The scenario that was run.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The flow at the step where the run stopped.
    pub fn flow(&self) -> &Flow {
        &self.flow
    }

    /// Continues the stored run under another scenario, which may differ only in future rates and
    /// vents.
    pub fn revised(self, scenario: Scenario) -> Result<Self> {
        self.check_revision(&scenario)?;
        Self::new(scenario, self.flow)
    }

    /// Refuses a scenario under which the run would not have come to this state.
    pub(super) fn check_revision(&self, scenario: &Scenario) -> Result<()> {
        let (old, clock_s) = (&self.scenario, scenario.parameters.clock_s);
        require!(
            old.terrain.rules == scenario.terrain.rules,
            "the stored run lost lava in a void of the DEM, took ground at sea level for land, or had \
             too high a rate; run the scenario from the start, or resume without it"
        );
        let terrain = &scenario.terrain;
        for (is_same, subject) in [
            (old.terrain.is_same(terrain), "the DEM is not that"),
            (old.terrain.sea_level_m() == terrain.sea_level_m(), "the sea level is not that"),
            (old.parameters == scenario.parameters, "the parameters are not those"),
            (old.lava_at_start == scenario.lava_at_start, "the lava at the start is not that"),
        ] {
            let cure = "a resumed run may change only future rates and vents";
            require!(is_same, "{subject} of the stored run; {cure}");
        }
        let eruption =
            |scenario: &Scenario| Eruption::new(&scenario.vents, &scenario.terrain, clock_s);
        if let Some((step, cell)) =
            eruption(old)?.first_difference(&eruption(scenario)?, self.flow.step())
        {
            let vent = scenario.vents.iter().chain(&old.vents).find(|vent| vent.cell == cell);
            let [then, now] = [step, self.flow.step()].map(|step| f64::from(step) * clock_s);
            return Err(Error::input(format!(
                "vent {} has another rate at {then} s than in the stored run; only rates after {now} s may change",
                vent.map_or("", |vent| &vent.name)
            )));
        }
        Ok(())
    }
}
