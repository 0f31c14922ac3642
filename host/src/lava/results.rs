//! Writing a flow or a hazard map to a folder: its grids, its summary, and its state or table of
//! runs.

use super::earlier::{Earlier, Kind, snapshot_folder};
use super::flow::arrival_step;
use super::{Flow, HazardMap, Member, Scenario, state};
use crate::files::{
    Column, Output, TableTarget, TableWriter, Value, Value::Float, check_not_an_input,
};
use crate::raster::{self, Format};
use crate::{Error, Result};
use samebits_kernels::lava::Cell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub(super) const FLOW_GRIDS: [&str; 5] =
    ["thickness", "solidified", "temperature", "altitude", "arrival_time"];
pub(super) const HAZARD_GRIDS: [&str; 3] = ["probability", "max_thickness", "earliest_arrival"];
pub(super) const SUMMARY: &str = "summary.json";
pub(super) const RUNS: &str = "runs.csv";

/// The folder that a scenario's results are written to.
///
/// The files of one result appear together, once all are complete. An earlier run's results and
/// snapshots are removed at that moment. If the scenario resumes a [`State`](super::State), the
/// snapshots up to that state are kept.
pub struct Folder<'a> {
    path: PathBuf,
    scenario: &'a Scenario,
    format: Format,
    /// What the folder held at first, which its new results replace.
    earlier: Earlier,
    /// The folders that hold another run's results. The first write, by this folder or by one of
    /// its snapshots, removes them all.
    stale: Arc<Mutex<Vec<Earlier>>>,
}

impl<'a> Folder<'a> {
    /// Creates the folder, and checks that it can take the results. The grids' format is by default
    /// that of the scenario's elevation model.
    pub fn create(path: &Path, scenario: &'a Scenario, format: Option<Format>) -> Result<Self> {
        let format = format.unwrap_or(scenario.format);
        format.check(scenario.terrain.grid())?;
        let file_name = |name| format!("{name}.{}", format.extension());
        let grids = FLOW_GRIDS.iter().chain(&HAZARD_GRIDS).map(file_name);
        for name in grids.chain([SUMMARY, RUNS, state::NAME].map(String::from)) {
            check_not_an_input(&path.join(name), scenario.inputs())?;
        }
        let earlier = Earlier::of(path, format);
        earlier.check_no_input(scenario)?;
        let mut stale = earlier.snapshots(format);
        stale.push(Earlier::of(path, format));
        stale.retain(|results| !results.is_history_of(scenario));
        stale.iter().try_for_each(|results| results.check_no_input(scenario))?;
        std::fs::create_dir_all(path)
            .map_err(|error| Error::in_file(path, format!("cannot make the folder: {error}")))?;
        // This shows that the folder can be written to. The file is dropped unfinished.
        Output::create(&path.join(SUMMARY))?;
        let stale = Arc::new(Mutex::new(stale));
        Ok(Self { path: path.into(), scenario, format, earlier, stale })
    }

    /// Refuses, before the work, a folder where a run's results would replace or mix with other files.
    pub(crate) fn check(&self, kind: Kind) -> Result<()> {
        self.earlier.check_no_namesake(kind)?;
        let stale = self.stale.lock().unwrap_or_else(PoisonError::into_inner);
        stale.iter().chain([&self.earlier]).try_for_each(|results| results.check_kind(kind))
    }

    /// Creates the subfolder for a snapshot of the flow at a step.
    pub fn snapshot(&self, step: u32) -> Result<Self> {
        self.check(Kind::Flow)?;
        let folder =
            Self::create(&snapshot_folder(&self.path, step), self.scenario, Some(self.format))?;
        Ok(Self { stale: self.stale.clone(), ..folder })
    }

    fn grids(&self, grids: impl Iterator<Item = NamedGrid>) -> Result<Vec<Output>> {
        let (mut outputs, grid) = (Vec::new(), self.scenario.terrain.grid());
        for (name, values) in grids {
            outputs.extend(raster::write(grid, &values, self.format, &self.path.join(name))?);
        }
        Ok(outputs)
    }

    /// Adds the summary to `outputs`, renames them all into place, and removes the earlier results.
    fn finish(&self, mut outputs: Vec<Output>, summary: &impl serde::Serialize) -> Result<()> {
        let mut output = Output::create(&self.path.join(SUMMARY))?;
        writeln!(output, "{:#}", serde_json::json!(summary)).map_err(output.error())?;
        let mut stale = self.stale.lock().unwrap_or_else(PoisonError::into_inner);
        output.supersede(stale.iter().chain([&self.earlier]).flat_map(Earlier::own_files));
        outputs.push(output);
        Output::finish_all(outputs)?;
        for results in stale.drain(..) {
            // This fails, as it should, on a folder that still holds something.
            let _ = std::fs::remove_dir(results.folder);
        }
        Ok(())
    }

    /// Writes a flow's grids, its summary, and the state to resume from.
    pub fn write_flow(&self, flow: &Flow) -> Result<()> {
        self.check(Kind::Flow)?;
        let mut outputs = self.grids(flow.grids(self.scenario))?;
        let mut output = Output::create(&self.path.join(state::NAME))?;
        state::write(&mut output, self.scenario, flow).map_err(output.error())?;
        outputs.push(output);
        self.finish(outputs, &flow.summary(self.scenario)?)
    }

    /// Writes a hazard map's grids, its summary, and a row for each run.
    pub fn write_hazard(&self, map: &HazardMap) -> Result<()> {
        self.check(Kind::Hazard)?;
        let mut outputs = self.grids(map.grids(self.scenario))?;
        outputs.push(map.write_runs(TableTarget::create(&self.path.join(RUNS))?)?);
        self.finish(outputs, &map.summary)
    }
}

/// A grid's name, and its value in each cell.
type NamedGrid = (&'static str, Vec<f64>);

/// Sets a grid to NaN wherever the elevation model has no data.
fn masked(scenario: &Scenario, mut values: Vec<f64>) -> Vec<f64> {
    let cells = values.iter_mut().zip(scenario.terrain.altitudes());
    cells.filter(|(_, z)| z.is_nan()).for_each(|(value, _)| *value = f64::NAN);
    values
}

impl Flow {
    /// The flow's grids by name: `thickness`, `solidified`, `temperature`, `altitude` and
    /// `arrival_time`. Each has a value for each cell, and NaN is no data.
    pub fn grids(&self, scenario: &Scenario) -> impl Iterator<Item = NamedGrid> {
        // Each grid's value where there is no lava, with `None` for the ground's altitude, and its
        // value in a cell of the flow, given the seconds in a step.
        type Layer = (Option<f64>, fn(&Cell, f64) -> f64);
        let layers: [Layer; 5] = [
            (Some(0.0), |cell, _| cell.molten),
            (Some(0.0), |cell, _| cell.settled),
            (Some(0.0), |cell, _| cell.temperature),
            (None, |cell, _| cell.ground),
            (Some(f64::NAN), |cell, clock_s| {
                if cell.reached > 0.0 { arrival_step(cell) * clock_s } else { f64::NAN }
            }),
        ];
        let (terrain, len) = (&scenario.terrain, scenario.terrain.grid().len());
        FLOW_GRIDS.into_iter().zip(layers).map(move |(name, (elsewhere, value))| {
            let mut values =
                elsewhere.map_or_else(|| terrain.altitudes().to_vec(), |value| vec![value; len]);
            for (index, cell) in self.cells.iter().filter(|(index, _)| !terrain.is_border(*index)) {
                values[*index] = value(cell, scenario.parameters.clock_s);
            }
            (name, masked(scenario, values))
        })
    }
}

impl HazardMap {
    /// The map's grids by name: `probability`, `max_thickness` and `earliest_arrival`. Each has a
    /// value for each cell, and NaN is no data.
    pub fn grids(&self, scenario: &Scenario) -> impl Iterator<Item = NamedGrid> {
        let all = [&self.probability, &self.max_thickness_m, &self.earliest_arrival_s];
        let grids = HAZARD_GRIDS.into_iter().zip(all);
        grids.map(|(name, values)| (name, masked(scenario, values.clone())))
    }

    /// Writes a row for each run. The caller [finishes](Output::finish) the file.
    pub fn write_runs(&self, target: TableTarget) -> Result<Output> {
        let columns = vec![
            Column("run", Value::Integer(|member: &Member| member.run.into())),
            Column("vent_x_m", Float(|member| member.vent_m[0])),
            Column("vent_y_m", Float(|member| member.vent_m[1])),
            Column("rate_m3_s", Float(|member| member.rate_m3_s)),
            Column("duration_s", Float(|member| member.duration_s)),
            Column("steps", Value::Integer(|member| member.steps.into())),
            Column("area_m2", Float(|member| member.area_m2)),
            Column("lost_m3", Float(|member| member.lost_m3)),
        ];
        let mut table = TableWriter::new(target, columns)?;
        table.write(&self.members)?;
        table.into_output()
    }
}
