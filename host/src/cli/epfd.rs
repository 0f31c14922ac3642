//! `samebits epfd`.

use super::epfd_report::Report;
use super::orbit_options::RunOptions;
use super::orbit_report::Scene;
use super::parts::PartOptions;
use super::scene::{SceneOptions, open_plot, rule, service_angles};
use super::{Common, Console};
use crate::Result;
use crate::device::require;
use crate::files::{Output, TableTarget};
use crate::orbits::epfd::{EpfdStudy, Limits, Mask, Plan, Precession, Receiver, Rules};
use crate::orbits::{FiledSystem, Fleet};
use crate::parts::Divisible;
use clap::ArgGroup;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("results").args(["output", "plot"]).multiple(true),
    mut_arg("duration", |duration| duration.help("From the first instant to the last [default: S.1503's; needed with element sets]")),
    mut_arg("step", |step| step.help("Between instants, such as 250ms [default: S.1503's]")),
    override_usage = "samebits epfd <ELEMENT_FILE... | --constellation NAME> --station LAT,LON --mask FILE.xml --dish METRES --gso-lon DEG [OPTIONS]"
)]
pub struct Epfd {
    #[command(flatten)]
    scene: SceneOptions,
    /// The satellites' pfd mask, in S.1503's XML
    #[arg(long, value_name = "FILE")]
    mask: PathBuf,
    /// The diameter of the earth station's dish: 0.6, 1.2, 3 or 10, or any with --limits
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    dish: f64,
    /// The longitudes east of the geostationary satellites that the dish points at; may be repeated
    #[arg(
        long,
        value_name = "DEG,...",
        required = true,
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    gso_lon: Vec<f64>,
    /// The least alpha of a serving satellite [default: the filed one]
    #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
    exclusion: Option<f64>,
    /// The least elevation of a serving satellite [default: the filed one]
    #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
    min_elevation: Option<f64>,
    /// The most satellites that serve one place on one frequency [default: the filed number]
    #[arg(long, value_name = "N")]
    nco: Option<u32>,
    /// A CSV table of limits in place of Table 22-1A: epfd_dbw_m2, percent, refbw_khz
    #[arg(long, value_name = "FILE")]
    limits: Option<PathBuf>,
    /// The frequency [default: the lowest that the mask and the limits share]
    #[arg(long, value_name = "MHZ")]
    frequency_mhz: Option<f64>,
    /// The drift of the nodes that spreads the tracks over S.1503's run [default: even]
    #[arg(long, value_name = "RULE", ignore_case = true, value_parser = super::one_of::<Precession>(), conflicts_with = "duration")]
    precession: Option<Precession>,

    /// Write the distribution: FILE.csv, FILE.parquet, or - for CSV on stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw the distribution against the limit: FILE.png or FILE.svg
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    parts: PartOptions,
}

impl Epfd {
    pub fn run(self, common: &Common) -> Result<()> {
        let console = Console::new(common, self.output.as_deref())?;
        let inputs = self.parts.merge.iter().chain([&self.mask]).chain(&self.limits);
        self.scene.check_outputs([&self.output, &self.plot, &self.parts.checkpoint], inputs)?;
        let (system, sites) = (self.scene.system()?, self.scene.sites(&console)?);
        let system = system.as_ref();
        let mask = Mask::read_for(&console.host()?, &self.mask)?;
        mask.warning().inspect(|warning| console.warn(warning));
        let [exclusion_deg, min_elevation_deg] =
            service_angles(system, self.exclusion, self.min_elevation)?;
        let rules = Rules {
            exclusion_deg,
            min_elevation_deg,
            nco: rule("--nco", self.nco, system.and_then(|filed| filed.nco))?,
        };
        let limits = self.limits.as_deref().map(Limits::read).transpose()?;
        let receiver = Receiver::new(&mask, self.dish, self.frequency_mhz, limits)?;
        let target = self.output.as_deref().map(TableTarget::create).transpose()?;
        let plot = open_plot(&self.plot)?;

        let precession = self.precession.unwrap_or_default();
        let plan = system.map(|system| Plan::with_precession(system, &receiver, precession));
        let (fleet, recommended_step) = self.fleet(system.zip(plan), &receiver, &console)?;
        let study =
            EpfdStudy::new(&fleet, (&mask, rules), receiver.clone(), &sites, &self.gso_lon)?;
        if let Some(system) = system {
            self.refuse_checkpoints_of_other_precession(system, &study)?;
        }
        let scene = Scene {
            system,
            fleet: &fleet,
            earth: self.scene.earth(),
            min_elevation_deg: rules.min_elevation_deg,
        };

        self.parts.run((common, &console), ("epfd", &study), self.output.as_deref(), |journal| {
            let examination = study.finish(journal)?;
            let refbw_khz = receiver.limits().refbw_khz;
            let files = [
                target.map(|target| examination.write(target)),
                console.callers_table("distribution").map(|target| examination.write(target)),
                plot.map(|(format, output)| output.holding(&examination.plot(refbw_khz, format)?)),
            ];
            Output::finish_all(files.into_iter().flatten().collect::<Result<_>>()?)?;
            let report = Report {
                scene,
                mask: &mask,
                rules,
                receiver: &receiver,
                plan,
                recommended_step,
                precession: self.run.duration.is_none().then_some(precession),
                hidden: study.hidden(),
                examination: &examination,
            };
            console.summary(|| report.json(), || report.lines())
        })
    }

    /// Names the option that opens a checkpoint of this study under the other rule of precession.
    fn refuse_checkpoints_of_other_precession(
        &self,
        system: &FiledSystem,
        study: &EpfdStudy,
    ) -> Result<()> {
        let mut stored = self.parts.stored();
        if stored.is_empty() || self.run.duration.is_some() {
            return Ok(());
        }
        // An identity hashes the whole mask, so each is made once, and only if it is needed.
        let own = study.identity().bytes();
        stored.retain(|(_, identity)| *identity != own);
        if stored.is_empty() {
            return Ok(());
        }
        let (rule, name) = match self.precession.unwrap_or_default() {
            Precession::Even => (Precession::Printed, "printed"),
            Precession::Printed => (Precession::Even, "even"),
        };
        let plan = Plan::with_precession(system, study.receiver(), rule);
        let other = study.of_fleet(&plan.fleet(system, self.run.step)?).identity().bytes();
        for (path, identity) in stored {
            require!(
                identity != other,
                "{}: this checkpoint is of the same study with --precession {name}; give that \
                 option to use it",
                path.display()
            );
        }
        Ok(())
    }

    /// The satellites on their run, and the Recommendation's step.
    fn fleet(
        &self,
        filed: Option<(&FiledSystem, Plan)>,
        receiver: &Receiver,
        console: &Console,
    ) -> Result<(Fleet, i64)> {
        let run_at = |step| self.run.at_step(self.run.step.unwrap_or(step));
        let Some((system, plan)) = filed else {
            require!(
                self.run.duration.is_some(),
                "element sets decay over the months or years of S.1503's run; give --duration"
            );
            let catalogue = self.run.catalogue(&self.scene.files, console)?;
            let step = Plan::step_of_elements(&catalogue.sets, receiver);
            return Ok((run_at(step).fleet_of_catalogue(&catalogue, console)?, step));
        };
        self.run.check_undated()?;
        let fleet = match self.run.duration {
            Some(_) => run_at(plan.step).fleet_of_filed(system)?,
            None => plan.fleet(system, self.run.step)?,
        };
        Ok((fleet, plan.step))
    }
}
