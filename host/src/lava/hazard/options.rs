//! The options of a hazard map, its run and its report.

use super::{HazardMap, HazardStudy, HazardSummary};
use crate::Result;
use crate::files::{Output, TableTarget, check_not_an_input};
use crate::lava::{Kind, Limit, Outputs, Rules, Scenario, Setting, Stop, plot_hazard};
use crate::parts::Divisible;
use crate::study::{self, Checkpoints, Context, Data, Driver, LongStudy};
use serde::{Deserialize, Serialize};

/// An ensemble of eruptions, drawn as the scenario's `[hazard]` table says.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// The terrain, the parameters and what varies.
    #[serde(flatten)]
    pub setting: Setting,
    /// How many eruptions to draw. It must be given.
    pub runs: u32,
    /// The seed of the draws. Each run depends only on it and the run's number. By default it is 0.
    pub seed: Option<u64>,
    /// When each flow is stopped at the latest.
    #[serde(flatten)]
    pub stop: Stop,
    /// The files to write.
    #[serde(flatten)]
    pub outputs: Outputs,
    /// Where the run keeps its progress.
    #[serde(flatten, skip_serializing)]
    pub checkpoints: Checkpoints,
}

/// A hazard map. It serialises as the map's summary.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Report {
    /// The grids, the runs and their summary.
    #[serde(serialize_with = "as_summary")]
    pub map: HazardMap,
    /// What the runs started from.
    #[serde(skip)]
    pub scenario: Scenario,
}

fn as_summary<S: serde::Serializer>(map: &HazardMap, serializer: S) -> Result<S::Ok, S::Error> {
    HazardSummary::serialize(&map.summary, serializer)
}

impl study::Report for Report {
    fn into_data(self) -> Result<Data> {
        let Self { map, scenario } = self;
        let runs = TableTarget::collect(|target| map.write_runs(target))?;
        Ok(Data::of_table("runs", Some(runs))
            .with_maps(scenario.terrain.grid(), map.grids(&scenario)))
    }
}

impl LongStudy for Options {
    type Report = Report;
    const NAME: &str = "hazard";

    fn checkpoints(&self) -> &Checkpoints {
        &self.checkpoints
    }

    fn drive(&self, driver: &mut Driver) -> Result<Option<Report>> {
        let (limit, output) = (self.stop.limit()?, driver.output("output", &self.outputs.output)?);
        driver.output("plot", &self.outputs.plot)?;
        let scenario = match driver.attachment() {
            Some(packed) => Scenario::unpack(packed)?,
            None => self.scenario(limit, driver.context)?,
        };
        let study = self.study(&scenario, limit)?;
        let checkpoint = self.checkpoints.checkpoint.as_deref();
        checkpoint.iter().try_for_each(|path| check_not_an_input(path, scenario.inputs()))?;
        let files = driver.is_whole().then(|| self.outputs.create(&scenario, Kind::Hazard));
        let (folder, plot) = files.transpose()?.unwrap_or_default();
        let map = driver.complete(self, &study, output, |journal, _| {
            let map = study.finish(journal)?;
            let draw = |format| plot_hazard(&scenario, &map, format);
            let picture = plot.map(|plot| plot.draw(draw)).transpose()?;
            folder.into_iter().try_for_each(|folder| folder.write_hazard(&map))?;
            picture.map(Output::finish).transpose().map(|_| map)
        })?;
        Ok(map.map(|map| Report { map, scenario }))
    }
}

impl Options {
    fn study<'a>(&self, scenario: &'a Scenario, limit: Option<Limit>) -> Result<HazardStudy<'a>> {
        HazardStudy::new(scenario, self.runs, self.seed.unwrap_or(0), limit)
    }

    /// The scenario, under version 1's rules if its checkpoints were made with those.
    fn scenario(&self, limit: Option<Limit>, context: &dyn Context) -> Result<Scenario> {
        let (current, stored) = (self.setting.open(Rules::Current), self.checkpoints.stored());
        let is_stored = |scenario: &Scenario| {
            let own = self.study(scenario, limit).map(|study| study.identity().bytes()).ok();
            stored.iter().all(|&(_, identity)| Some(identity) == own)
        };
        if stored.is_empty() || current.as_ref().is_ok_and(is_stored) {
            return current;
        }
        let Some(old) = self.setting.open(Rules::Version1).ok().filter(is_stored) else {
            return current;
        };
        let warning = "the checkpoint holds runs under the rules of release 0.1.0, and the map keeps \
                       to them; run it without the checkpoint for today's";
        context.warn(warning.into());
        Ok(old)
    }
}
