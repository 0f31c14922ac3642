//! The options of a verification, its run and its report.

use super::{Check, Setting, Sweep, sweep};
use crate::device::{Choice, gpus};
use crate::study::{self, Context, Study, check_not_both};
use crate::{Device, Error, Result};
use serde::{Deserialize, Serialize};

/// The inputs of each function in an exhaustive run: every `f32`, and a sample of `f64`s.
const SINGLES: u64 = 1 << 32;
const DOUBLES: u64 = 1_000_000_000;

/// A check that this machine gives the release's bits. With the device `Auto` it covers every device.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Instead compare the CPU with a GPU, for each elementary function, on every `f32` and on 10⁹
    /// `f64`s. This takes minutes.
    pub exhaustive: bool,
    /// Move one result by one unit in the last place (ULP), to show that the check can fail.
    pub spoil: bool,
}

/// What a verification found. A difference is no error until [`require_same`](Self::require_same).
#[derive(Serialize)]
pub struct Report {
    /// Whether every check agreed.
    pub same: bool,
    /// Each setting's checks; none after an exhaustive run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub settings: Vec<SettingReport>,
    /// Each function's result in an exhaustive run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<Sweep>,
}

/// The checks of every workload in one [`Setting`].
#[derive(Clone, Debug, Serialize)]
pub struct SettingReport {
    /// The device, the launch shape and the chunk size, in words.
    pub setting: String,
    /// One for each workload.
    pub checks: Vec<Check>,
}

impl Report {
    fn differences(&self) -> usize {
        let checks = self.settings.iter().flat_map(|setting| &setting.checks);
        checks.filter(|check| !check.same).count()
            + self.functions.iter().filter(|function| function.difference.is_some()).count()
    }

    /// Fails if any check differed.
    pub fn require_same(&self) -> Result<()> {
        match self.differences() {
            0 => Ok(()),
            count => Err(Error::Device(format!("the bits differ in {count} of the checks"))),
        }
    }
}

impl study::Report for Report {}

impl Study for Options {
    type Report = Report;

    fn run(&self, context: &dyn Context) -> Result<Report> {
        check_not_both(self.spoil && self.exhaustive, ["spoil", "exhaustive"])?;
        let mut report = Report { same: false, settings: Vec::new(), functions: Vec::new() };
        if self.exhaustive {
            let ordinal = if let Choice::Gpu(ordinal) = context.choice() { ordinal } else { 0 };
            let (cpu, gpu) = (context.cpu()?, context.open(Choice::Gpu(ordinal), 0.0)?);
            context.note(format!("devices: {cpu}, {gpu}").into());
            report.functions =
                sweep([&cpu, &gpu], SINGLES, DOUBLES, context.progress(SINGLES + DOUBLES))?;
        } else {
            let settings = settings(context)?;
            for (count, setting) in (1..).zip(&settings) {
                let checks = setting.check(self.spoil && count == settings.len())?;
                report.settings.push(SettingReport { setting: setting.to_string(), checks });
            }
        }
        Ok(Report { same: report.differences() == 0, ..report })
    }
}

/// The settings of the chosen device, or for `Auto` of all devices.
fn settings(context: &dyn Context) -> Result<Vec<Setting>> {
    let ordinals = match context.choice() {
        Choice::Gpu(ordinal) => return Setting::of_gpu(&Device::gpu(ordinal)?),
        Choice::Cpu => Vec::new(),
        Choice::Auto => {
            let cards =
                gpus().inspect_err(|why| context.warn(format!("no GPU is checked: {why}").into()));
            cards.unwrap_or_default().iter().map(|card| card.ordinal).collect()
        }
    };
    let mut settings = Setting::of_cpu()?;
    for ordinal in ordinals {
        settings.extend(Setting::of_gpu(&Device::gpu(ordinal)?)?);
    }
    Ok(settings)
}
