//! `samebits verify`.

use super::{Common, Console};
use crate::device::{Choice, gpus};
use crate::verify::{Check, Setting, Sweep, sweep};
use crate::{Device, Error, Result};
use indicatif::HumanCount;
use serde_json::json;

const SINGLES: u64 = 1 << 32;
const DOUBLES: u64 = 1_000_000_000;

#[derive(clap::Args)]
pub struct Verify {
    /// Instead compare the CPU with a GPU on every f32, and on 10^9 f64s; takes minutes
    #[arg(long)]
    exhaustive: bool,
    /// Move one result by one ULP, to see the check fail
    #[arg(long, conflicts_with = "exhaustive")]
    spoil: bool,
}

impl Verify {
    pub fn run(self, common: &Common) -> Result<()> {
        let console = Console::new(common, None)?;
        let differences = if self.exhaustive {
            exhaustive(common, &console)?
        } else {
            self.workloads(common, &console)?
        };
        if differences == 0 {
            Ok(())
        } else {
            Err(Error::Device(format!("the bits differ in {differences} of the checks")))
        }
    }

    fn workloads(&self, common: &Common, console: &Console) -> Result<usize> {
        let (mut settings, cards) = match common.device {
            Choice::Gpu(ordinal) => (Vec::new(), vec![ordinal]),
            Choice::Cpu => (Setting::of_cpu()?, Vec::new()),
            Choice::Auto => {
                let cards =
                    gpus().inspect_err(|why| console.warn(&format!("no GPU is checked: {why}")));
                (
                    Setting::of_cpu()?,
                    cards.unwrap_or_default().iter().map(|card| card.ordinal).collect(),
                )
            }
        };
        for ordinal in cards {
            settings.extend(Setting::of_gpu(&Device::gpu(ordinal)?)?);
        }
        let check = |(index, setting): (usize, &Setting)| {
            setting.check(self.spoil && index + 1 == settings.len())
        };
        let rows: Vec<Vec<Check>> =
            settings.iter().enumerate().map(check).collect::<Result<_>>()?;
        let differences = rows.iter().flatten().filter(|check| !check.same).count();

        let line = |checks: &[Check], cell: fn(&Check) -> &str| {
            checks.iter().map(|check| format!("{:<9}", cell(check))).collect::<String>()
        };
        let mut lines = vec![line(&rows[0], |check| check.workload)];
        for (setting, checks) in settings.iter().zip(&rows) {
            lines.push(
                line(checks, |check| if check.same { "same" } else { "DIFFERS" })
                    + &setting.to_string(),
            );
        }
        let each = settings
            .iter()
            .zip(&rows)
            .map(|(setting, checks)| json!({ "setting": setting.to_string(), "checks": checks }));
        console.summary(
            || json!({ "same": differences == 0, "settings": each.collect::<Vec<_>>() }),
            || lines,
        )?;
        Ok(differences)
    }
}

fn exhaustive(common: &Common, console: &Console) -> Result<usize> {
    let (cpu, gpu) = (
        Device::cpu(),
        Device::gpu(if let Choice::Gpu(ordinal) = common.device { ordinal } else { 0 })?,
    );
    console.note(&format!("devices: {cpu}, {gpu}"));
    let found = sweep([&cpu, &gpu], SINGLES, DOUBLES, console.progress(SINGLES + DOUBLES))?;
    let differences = found.iter().filter(|sweep| sweep.difference.is_some()).count();
    let text = |Sweep { function, inputs, difference }: &Sweep| {
        format!(
            "{:<16}{:>14} inputs: {}",
            function.to_lowercase(),
            HumanCount(*inputs).to_string(),
            difference.as_deref().unwrap_or("same")
        )
    };
    let lines = || {
        found.iter().map(text).collect::<Vec<_>>().join("\n").lines().map(String::from).collect()
    };
    console.summary(|| json!({ "same": differences == 0, "functions": found }), lines)?;
    Ok(differences)
}
