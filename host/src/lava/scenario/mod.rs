//! Scenarios: a terrain, vents and parameters, from a TOML file, a SCIARA file set, or built in.

mod format;
mod layers;
mod sciara;
mod volcano;

use super::eruption::{Eruption, volume_and_end};
use super::{Hazard, Limit, Mapped, Parameters, Rules, Terrain, Vent};
use crate::Result;
use crate::files::{InputFile, TomlFile};
use crate::raster::{Format, Grid};
use samebits_kernels::lava::Cell;
use std::path::{Path, PathBuf};

/// Everything that a simulated eruption starts from.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// The scenario's name, for summaries and plots.
    pub name: String,
    /// The ground that the lava flows over.
    pub terrain: Terrain,
    /// The parameters of the lava model.
    pub parameters: Parameters,
    /// Where lava erupts, when, and at what rates.
    pub vents: Vec<Vent>,
    /// The step at which a run stops, unless it is given a [`Limit`] of its own.
    pub max_steps: Option<u32>,
    /// The real flow, to compare with.
    pub mapped: Option<Mapped>,
    /// What varies in a hazard map.
    pub hazard: Option<Hazard>,
    /// The format that result grids are written in, unless another is asked for.
    pub format: Format,
    /// The cells that hold lava before the first step, by their indices.
    pub(super) lava_at_start: Vec<(usize, Cell)>,
    /// Notes on how the input was altered, such as by resampling.
    pub(super) notes: Vec<String>,
    pub(super) origin: Origin,
}

/// Where a scenario came from.
#[derive(Clone, Debug, Default)]
pub(super) struct Origin {
    inputs: Vec<PathBuf>,
    /// The elevation model's own grid, if it was resampled.
    resampled_from: Option<Grid>,
    /// The scenario as a TOML file would give it, with paths that lead from the working folder.
    file: Option<format::File>,
    /// The step of the stored run that it resumes, if it does.
    pub resumed_at: Option<u32>,
    /// How many cells of the hazard's area are never drawn, because another vent would then be off
    /// the map or on its border.
    pub sites_left_out: usize,
}

impl Scenario {
    /// A scenario with no limit, mapped flow or hazard. The parameters and the vents are checked.
    pub fn new(
        name: &str,
        terrain: Terrain,
        parameters: Parameters,
        vents: Vec<Vent>,
    ) -> Result<Self> {
        parameters.check()?;
        Eruption::new(&vents, &terrain, parameters.clock_s)?;
        let notes = terrain.voids.note(terrain.grid()).into_iter().collect();
        Ok(Self {
            name: name.into(),
            terrain,
            parameters,
            vents,
            max_steps: None,
            mapped: None,
            hazard: None,
            format: Format::Asc,
            lava_at_start: Vec::new(),
            notes,
            origin: Origin::default(),
        })
    }

    /// Reads a TOML scenario, or the SCIARA file set that a `.cfg` belongs to. `sea_level_m`, if
    /// given, replaces the file's sea level.
    pub fn read(path: &Path, sea_level_m: Option<f64>) -> Result<Self> {
        Self::open(Some(&path.into()), sea_level_m, Rules::Current)
    }

    /// Reads a scenario under the given rules. With no file, it is the built-in one.
    pub(super) fn open(
        file: Option<&InputFile>,
        sea_level_m: Option<f64>,
        rules: Rules,
    ) -> Result<Self> {
        let Some(file) = file else { return volcano::scenario(sea_level_m, rules) };
        let is_config =
            |path: &&Path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("cfg"));
        if let Some(path) = file.on_disk().filter(is_config) {
            let mut scenario = sciara::read(path, sea_level_m, rules)?;
            scenario.origin.file = Some(format::File::of_sciara(path));
            return Ok(scenario);
        }
        let mut scenario = TomlFile::open(file, |toml| format::read(toml, sea_level_m, rules))?;
        scenario.origin.inputs.extend(file.on_disk().map(Path::to_path_buf));
        Ok(scenario)
    }

    /// The built-in scenario: a generated volcano with an eruption on its flank.
    pub fn built_in(sea_level_m: Option<f64>) -> Result<Self> {
        Self::open(None, sea_level_m, Rules::Current)
    }

    /// Reads a grid or a GeoJSON outline as the real flow to compare with. It was mapped `at_ns`
    /// nanoseconds into the eruption or, for `None`, at its end.
    pub fn observe(&mut self, path: &Path, at_ns: Option<i64>) -> Result<()> {
        at_ns.map(|at| Limit::Until(at).steps(self.parameters.clock_s)).transpose()?;
        let (cells, cells_off_map) = layers::covered(self, path)?;
        self.mapped = Some(Mapped { cells, at_ns, cells_off_map });
        self.origin.inputs.push(path.into());
        self.origin.file.iter_mut().for_each(|file| file.observed = Some(path.into()));
        Ok(())
    }

    /// The file that the mapped flow was read from, if that is known.
    pub fn observed_file(&self) -> Option<&Path> {
        self.origin.file.as_ref()?.observed.as_deref()
    }

    /// This scenario with other parameters, as the text of a TOML file. Its paths lead from
    /// `destination`, where the caller is to save it.
    pub fn to_toml(&self, parameters: &Parameters, destination: &Path) -> Result<String> {
        format::write(self, parameters, destination)
    }

    /// The files that the scenario was read from.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.origin.inputs.iter().map(PathBuf::as_path)
    }

    /// Notes for a reader of the results: how the input was altered, and where the parameters come
    /// from.
    pub fn all_notes(&self) -> Vec<String> {
        let fitted = self.parameters.published_set().map(|set| set.note("are"));
        let old_rules = (self.terrain.rules == Rules::Version1).then(|| {
            "As when this work was stored, voids take lava, ground at sea level is land, any rate \
             runs, and drawn vents share one cell; running it from the start corrects that."
                .into()
        });
        let off_map = self.mapped.iter().filter(|mapped| mapped.cells_off_map > 0).map(|mapped| {
            let (on, off) = (mapped.cells.len() as f64, mapped.cells_off_map as f64);
            let percent = 100.0 * off / (on + off);
            format!(
                "{percent:.1}% of the mapped flow is off the map, and a fit counts it as missed."
            )
        });
        self.notes.iter().cloned().chain(old_rules).chain(off_map).chain(fitted).collect()
    }

    /// Roughly how many steps a run takes, and how many seconds they take on one CPU core.
    ///
    /// The factors are empirical. They serve to choose a device and to show progress, and no result
    /// depends on them.
    pub fn effort(&self, limit: Option<Limit>) -> Result<(u32, f64)> {
        let drawn = self.hazard.as_ref().filter(|_| self.vents.is_empty());
        let drawn = drawn.map(|hazard| hazard.vents(&[], 0, 0)).transpose()?;
        let (volume, end) = volume_and_end(drawn.as_ref().unwrap_or(&self.vents));
        let (clock_s, cell) = (self.parameters.clock_s, self.terrain.grid().cell);
        // A flow goes on cooling after its eruption ends.
        let whole = 1.5 * end / clock_s + 5000.0;
        let limit = limit.map(|limit| limit.steps(clock_s)).transpose()?.or(self.max_steps);
        let steps = limit.map_or(whole, |limit| whole.min(limit.into()));
        // Half of a flow 5 m thick is molten at a time.
        let cells = 0.1 * volume / (cell * cell) * (steps / whole);
        // A step of one molten cell takes about 8 ns.
        Ok((steps as u32, 8e-9 * cells * steps))
    }
}
