//! The options of an alpha survey, and its run.

use super::plot::{MAX_PLOTTED, draw_skies};
use super::summary::Collector;
use super::survey::{Gathering, Survey};
use super::{Report, Study};
use crate::device::{option, require};
use crate::files::{FilePath, Output};
use crate::orbits::scene::sighting_elevation;
use crate::orbits::{Satellites, Stations};
use crate::parts::Divisible;
use crate::study::{Checkpoints, Driver, LongStudy, PlotFile, RowSink, check_outputs};
use crate::{Error, Result};
use serde::{Deserialize, Serialize};

/// A survey of alpha for every satellite, from some stations, at every instant of a run.
///
/// A *sighting* is one satellite seen from one station at one instant. The parts of a survey record
/// single sightings and the sky's density only if `output` (or `rows`) and `plot` are given, so each
/// part takes the same options as the merge. Only the merge writes those files.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Which satellites, and when.
    #[serde(flatten)]
    pub satellites: Satellites,
    /// Where they are seen from.
    #[serde(flatten)]
    pub stations: Stations,
    /// The least elevation of a sighting, in degrees. By default it is the filed one, or else 0.
    pub min_elevation: Option<f64>,
    /// The report has statistics for the sightings with alpha under each of these, in degrees.
    pub within: Vec<f64>,
    /// A table with a row for each sighting: `.csv`, `.parquet`, or `-` for CSV on standard output.
    pub output: Option<FilePath>,
    /// With no `output`, keep that table in the report.
    pub rows: bool,
    /// The table has only the sightings with alpha under this, in degrees. The statistics cover all.
    pub below: Option<f64>,
    /// A picture of each station's sky: `.png` or `.svg`.
    pub plot: Option<FilePath>,
    /// Where the run keeps its progress.
    #[serde(flatten, skip_serializing)]
    pub checkpoints: Checkpoints,
}

impl Default for Options {
    fn default() -> Self {
        let (satellites, stations, min_elevation, output, rows, below, plot, checkpoints) =
            Default::default();
        let within = vec![3.0, 10.0, 18.0];
        Self { satellites, stations, min_elevation, within, output, rows, below, plot, checkpoints }
    }
}

impl LongStudy for Options {
    type Report = Report;
    const NAME: &str = "alpha";

    fn checkpoints(&self) -> &Checkpoints {
        &self.checkpoints
    }

    fn drive(&self, driver: &mut Driver) -> Result<Option<Report>> {
        let Self { satellites, stations, output, plot, checkpoints, .. } = self;
        let context = driver.context;
        let inputs = satellites.inputs().chain(stations.inputs()).chain(checkpoints.inputs());
        check_outputs(&[output, plot, &checkpoints.checkpoint], inputs)?;
        let has_table = output.is_some() || self.rows;
        require!(has_table || self.below.is_none(), option("below") + " needs " + option("output"));
        let below = has_table.then_some(self.below);
        let gathering = Gathering::new(&self.within, below, plot.is_some())?;
        let output = output.as_deref().filter(|_| driver.is_whole());
        let mut table = RowSink::open(output, self.rows)?;
        let system = satellites.system()?;
        let earth = stations.earth(system.as_ref());
        let sites = stations.sites(earth, context)?;
        require!(
            plot.is_none() || sites.len() <= MAX_PLOTTED,
            option("plot") + format!(" shows at most {MAX_PLOTTED} stations, not {}", sites.len())
        );
        let mut plot = PlotFile::open(plot.as_deref().filter(|_| driver.is_whole()))?;

        let fleet = satellites.fleet(system.as_ref(), context)?;
        let min_elevation_deg = sighting_elevation(self.min_elevation, system.as_ref());
        let study = Study::new(&fleet, &sites, min_elevation_deg)?;
        let survey = self.as_stored(Survey { study: &study, gathering })?;
        // The plot is on the disk before the table takes its name, so a failure replaces neither.
        let mut picture = None;
        let mut finish = |collector: Collector| {
            if let Some(plot) = plot.take() {
                picture = Some(plot.draw(|format| draw_skies(&study, &collector.skies(), format))?);
            }
            collector.finish()
        };
        let progress = || context.progress(survey.steps());
        let is_unsaved = checkpoints.checkpoint.is_none() && checkpoints.merge.is_empty();
        let summaries = if output == Some("-".as_ref()) && is_unsaved && context.cluster().is_none()
        {
            // A pipe gets its rows as they are found, since its reader may want only the first.
            Some(context.on_device(survey.core_seconds(), |device| {
                finish(Collector::new(&survey, device, table.target()?)?.of_run(progress())?)
            })?)
        } else {
            driver.complete(self, &survey, output, |journal, device| {
                context.on_open_device(device, |device| {
                    let collector = Collector::new(&survey, device, table.target()?)?;
                    finish(collector.of_journal(journal, progress())?)
                })
            })?
        };
        picture.map(Output::finish).transpose()?;
        let scene = fleet.scene(system, earth, min_elevation_deg);
        Ok(summaries.map(|stations| Report { scene, stations, sightings: table.into_table() }))
    }
}

impl Options {
    /// The survey that the parts of a merge are of, which may have recorded more than is asked for
    /// now. If a checkpoint recorded less, the error names the option that it lacked.
    fn as_stored<'a>(&self, wanted: Survey<'a>) -> Result<Survey<'a>> {
        let Some(&(path, identity)) = self.checkpoints.stored().first() else { return Ok(wanted) };
        let Gathering { lists_below, has_skies, .. } = wanted.gathering;
        let lists = [lists_below, None, Some(None)];
        let stored = (lists.into_iter().flat_map(|list| [(list, false), (list, true)]))
            .map(|(lists_below, has_skies)| Survey {
                study: wanted.study,
                gathering: Gathering { lists_below, has_skies, ..wanted.gathering.clone() },
            })
            .find(|survey| survey.identity().bytes() == identity);
        let Some(stored) = stored else { return Ok(wanted) };
        let lacking = match stored.gathering.lists_below {
            _ if has_skies && !stored.gathering.has_skies => "plot",
            None if lists_below.is_some() => "output",
            Some(below) if lists_below.is_some_and(|wanted| wanted != below) => "below",
            _ => return Ok(if self.checkpoints.merge.is_empty() { wanted } else { stored }),
        };
        let cause = "this checkpoint was made without " + option(lacking);
        Err(Error::input(cause + "; give each part the options of the whole run")
            .at(path.display()))
    }
}
