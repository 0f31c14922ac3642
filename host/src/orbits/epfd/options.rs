//! The options of an EPFD examination, and its run.

use super::{EpfdStudy, Limits, Mask, Plan, Precession, Receiver, Report, Rules};
use crate::Result;
use crate::device::{option, option_with, require};
use crate::files::{FilePath, InputFile, Output, TableTarget};
use crate::orbits::scene::{given_or_filed, service_angles};
use crate::orbits::{FiledSystem, Fleet, Satellites, Stations};
use crate::parts::Divisible;
use crate::study::{
    Checkpoints, Context, Driver, LongStudy, PlotFile, check_not_both, check_outputs,
};
use crate::time::Span;
use serde::{Deserialize, Serialize};

/// An examination of the downlink EPFD into one dish, from each station towards each longitude.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Which satellites, and when. The `step` and `duration` are by default those of S.1503, but
    /// element sets need a `duration`.
    #[serde(flatten)]
    pub satellites: Satellites,
    /// The earth stations to protect.
    #[serde(flatten)]
    pub stations: Stations,
    /// The satellites' power flux-density (pfd) mask, in S.1503's XML. It must be given.
    pub mask: InputFile,
    /// The diameter of the stations' dish in metres: 0.6, 1.2, 3 or 10, or any with `limits`.
    pub dish: f64,
    /// The longitudes east, in degrees, of the geostationary satellites that the dish points at.
    pub gso_lon: Vec<f64>,
    /// The least alpha of a serving satellite, in degrees. By default it is the filed one.
    pub exclusion: Option<f64>,
    /// The least elevation of a serving satellite, in degrees. By default it is the filed one.
    pub min_elevation: Option<f64>,
    /// The most satellites that serve one place on one frequency. By default it is the filed number.
    pub nco: Option<u32>,
    /// A CSV table of limits to use in place of Article 22's Table 22-1A; see [`Limits::read`].
    pub limits: Option<InputFile>,
    /// The frequency. By default it is the lowest that the mask and the limits share.
    pub frequency_mhz: Option<f64>,
    /// How the ground tracks are spread over S.1503's run, when no `duration` is given.
    pub precession: Option<Precession>,
    /// A table of the distribution of EPFD: `.csv`, `.parquet`, or `-` for CSV on standard output.
    pub output: Option<FilePath>,
    /// A picture of the distribution against the limit: `.png` or `.svg`.
    pub plot: Option<FilePath>,
    /// Where the run keeps its progress.
    #[serde(flatten, skip_serializing)]
    pub checkpoints: Checkpoints,
}

impl LongStudy for Options {
    type Report = Report;
    const NAME: &str = "epfd";

    fn checkpoints(&self) -> &Checkpoints {
        &self.checkpoints
    }

    fn drive(&self, driver: &mut Driver) -> Result<Option<Report>> {
        let Self { satellites, stations, output, plot, checkpoints, .. } = self;
        let own = self.limits.iter().chain([&self.mask]).filter_map(InputFile::on_disk);
        let inputs = satellites.inputs().chain(stations.inputs()).chain(checkpoints.inputs());
        check_outputs(&[output, plot, &checkpoints.checkpoint], inputs.chain(own))?;
        let has_duration = satellites.duration.is_some();
        check_not_both(self.precession.is_some() && has_duration, ["precession", "duration"])?;
        require!(self.mask != InputFile::default(), "give a pfd mask, with " + option("mask"));
        let (context, system) = (driver.context, satellites.system()?);
        let (filed, earth) = (system.as_ref(), stations.earth(system.as_ref()));
        let sites = stations.sites(earth, context)?;
        let mask = Mask::read_for(&context.cpu()?, self.mask.clone())?;
        mask.warning().inspect(|&warning| context.warn(warning.into()));
        let [exclusion_deg, min_elevation_deg] =
            service_angles(self.exclusion, self.min_elevation, filed)?;
        let nco = given_or_filed("nco", self.nco, filed.and_then(|filed| filed.nco))?;
        let limits = self.limits.clone().map(Limits::read).transpose()?;
        let receiver = Receiver::new(&mask, self.dish, self.frequency_mhz, limits)?;
        let output = driver.output("output", output)?;
        let table = output.map(TableTarget::create).transpose()?;
        let plot = PlotFile::open(driver.output("plot", plot)?)?;

        let precession = self.precession.unwrap_or_default();
        let plan = filed.map(|system| Plan::with_precession(system, &receiver, precession));
        let (fleet, recommended_step) = self.fleet(filed.zip(plan), &receiver, context)?;
        let (rules, refbw_khz) =
            (Rules { exclusion_deg, min_elevation_deg, nco }, receiver.limits().refbw_khz);
        let study = EpfdStudy::new(&fleet, (&mask, rules), receiver, &sites, &self.gso_lon)?;
        if let Some(system) = filed.filter(|_| !has_duration) {
            self.refuse_checkpoints_of_other_precession(system, &study)?;
        }
        driver.complete(self, &study, output, |journal, _| {
            let examination = study.finish(journal)?;
            let files = [
                table.map(|target| examination.write(target)),
                plot.map(|plot| plot.draw(|format| examination.plot(refbw_khz, format))),
            ];
            Output::finish_all(files.into_iter().flatten().collect::<Result<_>>()?)?;
            let scene = fleet.scene(system, earth, min_elevation_deg);
            let precession = (!has_duration).then_some(precession);
            Ok(Report::new(scene, &study, recommended_step, plan, precession, examination))
        })
    }
}

impl Options {
    /// The satellites on their run, and the step in nanoseconds that S.1503 asks for.
    fn fleet(
        &self,
        filed: Option<(&FiledSystem, Plan)>,
        receiver: &Receiver,
        context: &dyn Context,
    ) -> Result<(Fleet, i64)> {
        let Satellites { step, duration, .. } = self.satellites;
        let at = |usual| Satellites { step: step.or(Some(Span(usual))), ..self.satellites.clone() };
        match (filed, duration) {
            (Some((system, plan)), None) => {
                Ok((plan.fleet(system, step.map(|step| step.0))?, plan.step))
            }
            (Some((system, plan)), Some(_)) => {
                Ok((at(plan.step).fleet(Some(system), context)?, plan.step))
            }
            (None, _) => {
                let cause = "element sets decay over the months or years of S.1503's run; give ";
                require!(duration.is_some(), cause + option("duration"));
                let catalogue = self.satellites.catalogue(context)?;
                let step = Plan::step_of_elements(&catalogue.sets, receiver);
                Ok((at(step).fleet_of(&catalogue, context)?, step))
            }
        }
    }

    /// If a checkpoint is of this study under the other rule of precession, says which option opens it.
    fn refuse_checkpoints_of_other_precession(
        &self,
        system: &FiledSystem,
        study: &EpfdStudy,
    ) -> Result<()> {
        // An identity hashes the whole mask, so each is made once, and only if it is needed.
        let mut stored = self.checkpoints.stored();
        let own = std::cell::LazyCell::new(|| study.identity().bytes());
        stored.retain(|(_, identity)| *identity != *own);
        if stored.is_empty() {
            return Ok(());
        }
        let (rule, name) = match self.precession.unwrap_or_default() {
            Precession::Even => (Precession::Printed, "printed"),
            Precession::Printed => (Precession::Even, "even"),
        };
        let step = self.satellites.step.map(|step| step.0);
        let fleet = Plan::with_precession(system, study.receiver(), rule).fleet(system, step)?;
        let other = study.of_fleet(&fleet).identity().bytes();
        for (path, identity) in stored {
            let cause = format!("{}: this checkpoint is of the same study with ", path.display());
            require!(
                identity != other,
                &*cause + option_with("precession", name) + "; give that option to use it"
            );
        }
        Ok(())
    }
}
