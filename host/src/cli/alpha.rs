//! `samebits alpha`.

use super::alpha_report::{self, Report};
use super::orbit_options::RunOptions;
use super::orbit_report::Scene;
use super::scene::{SceneOptions, open_plot, sighting_elevation};
use super::{Common, Console};
use crate::Result;
use crate::device::require;
use crate::files::{Output, TableTarget};
use crate::orbits::{
    MAX_PLOTTED, RowOutput, Study, alpha_of_position_file, checked_thresholds, plot_skies,
};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    override_usage = "samebits alpha <ELEMENT_FILE... | --constellation NAME> --station LAT,LON [OPTIONS]\n       samebits alpha --positions FILE.csv -o FILE [--earth MODEL]"
)]
pub struct Alpha {
    #[command(flatten)]
    scene: SceneOptions,
    /// A CSV table of given positions, in columns station_x_m to sat_z_m
    #[arg(long, value_name = "FILE", requires = "output", group = "satellites")]
    #[arg(conflicts_with_all = ["places", "run", "min_elevation", "within", "below", "plot"])]
    positions: Option<PathBuf>,

    /// The least elevation of a sighting [default: the filed one, else 0]
    #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
    min_elevation: Option<f64>,

    /// The alphas that the summary has statistics for
    #[arg(long, value_name = "DEG,...", value_delimiter = ',', default_value = "3,10,18")]
    within: Vec<f64>,
    /// Write a row for each sighting: FILE.csv, FILE.parquet, or - for CSV on stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write only the sightings with alpha under this; the summary covers all
    #[arg(long, value_name = "DEG", requires = "output")]
    below: Option<f64>,
    /// Draw each station's sky: FILE.png or FILE.svg
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    run: RunOptions,
}

impl Alpha {
    pub fn run(self, common: &Common) -> Result<()> {
        let console = Console::new(common, self.output.as_deref())?;
        self.scene.check_outputs([&self.output, &self.plot], &self.positions)?;
        let target =
            self.output.as_deref().map(|path| console.table("sightings", path)).transpose()?;
        match (&self.positions, target) {
            (Some(path), Some(target)) => {
                let earth = self.scene.earth();
                // Reading and writing the text outweigh the kernel on any device.
                let report = alpha_of_position_file(
                    &common.open_device(&console, 0.0)?,
                    path,
                    earth,
                    target,
                )?;
                report.warning.iter().for_each(|warning| console.warn(warning));
                alpha_report::positions(&console, &report, earth)
            }
            (_, target) => self.survey(common, &console, target),
        }
    }

    fn survey(
        &self,
        common: &Common,
        console: &Console,
        mut target: Option<TableTarget>,
    ) -> Result<()> {
        let (system, sites) = (self.scene.system()?, self.scene.sites(console)?);
        require!(
            self.plot.is_none() || sites.len() <= MAX_PLOTTED,
            "--plot shows at most {MAX_PLOTTED} stations, not {}",
            sites.len()
        );
        // The plot is a whole pass, and comes before the survey would refuse these.
        checked_thresholds(&self.within, self.below)?;
        let mut plot = open_plot(&self.plot)?;

        let fleet = self.scene.fleet(system.as_ref(), &self.run, console)?;
        let study =
            Study::new(&fleet, &sites, sighting_elevation(system.as_ref(), self.min_elevation))?;
        let passes = if plot.is_some() { 2.0 } else { 1.0 };
        let steps = fleet.times().count();
        let mut drawn = None;
        let stations = common.on_device(console, passes * study.core_seconds(), |device| {
            // The plot is on the disk before the table takes its name, so a failure replaces neither.
            let draw =
                |&(format, _): &_| plot_skies(device, &study, format, console.progress(steps));
            if let Some(picture) = plot.as_ref().map(draw).transpose()? {
                drawn = plot.take().map(|(_, file)| file.holding(&picture)).transpose()?;
            }
            let table = |path| console.take_table(&mut target, "sightings", path);
            let rows = self.output.as_deref().map(table).transpose()?;
            let rows = rows.map(|target| RowOutput { target, below_deg: self.below });
            study.survey(device, &self.within, rows, console.progress(steps))
        })?;
        drawn.map(Output::finish).transpose()?;
        let scene = Scene {
            system: system.as_ref(),
            fleet: &fleet,
            earth: self.scene.earth(),
            min_elevation_deg: study.min_elevation_deg(),
        };
        let report = Report { scene, sites: &sites, stations: &stations };
        console.summary(|| report.json(), || report.lines())
    }
}
