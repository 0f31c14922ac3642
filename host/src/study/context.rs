//! Where a study runs, and who hears from it meanwhile.

use super::Cluster;
use crate::device::{Choice, Message};
use crate::{Device, Error, Result};

/// The surroundings of a study. None of them changes its results.
///
/// A [`Device`] is a context, and so is a [`Choice`] such as `Choice::Auto`. Both print warnings to
/// standard error and show no progress. Implement the trait to take those yourself.
pub trait Context {
    /// Which device to run on.
    fn choice(&self) -> Choice;

    /// Opens a device for work that would take one CPU core about `core_seconds`.
    fn open(&self, choice: Choice, core_seconds: f64) -> Result<Device> {
        choice.open(core_seconds)
    }

    /// Hears of something doubtful in the input or the result. The study goes on.
    fn warn(&self, warning: Message) {
        eprintln!("warning: {}", crate::files::printable(&warning));
    }

    /// Hears what the study is doing, such as which device it chose.
    fn note(&self, _note: Message) {}

    /// Starts a stretch of work with `total` steps. The closure is told how many are done so far.
    fn progress(&self, _total: u64) -> Box<dyn FnMut(u64) + Send> {
        Box::new(|_| ())
    }

    /// The workers that run the steps of a [`LongStudy`](super::LongStudy), in place of a device here.
    fn cluster(&self) -> Option<&dyn Cluster> {
        None
    }
}

impl Context for Choice {
    fn choice(&self) -> Choice {
        *self
    }
}

impl Context for Device {
    fn choice(&self) -> Choice {
        self.ordinal().map_or(Choice::Cpu, Choice::Gpu)
    }

    fn open(&self, choice: Choice, core_seconds: f64) -> Result<Device> {
        if choice == self.choice() { Ok(self.clone()) } else { choice.open(core_seconds) }
    }
}

impl dyn Context + '_ {
    /// The CPU, for long work on the host that the context may interrupt.
    pub(crate) fn cpu(&self) -> Result<Device> {
        self.open(Choice::Cpu, 0.0)
    }

    /// Opens the chosen device for work of about `core_seconds`, and says which it is.
    pub(crate) fn device(&self, core_seconds: f64) -> Result<Device> {
        let device = self.open(self.choice(), core_seconds)?;
        device.why_not_gpu().inspect(|why| self.warn(format!("using the CPU: {why}").into()));
        self.note(format!("device: {device}").into());
        Ok(device)
    }

    /// Does some work on the chosen device. If `Auto` chose a GPU and that fails, `work` is called
    /// again with the CPU, so it must be able to start over or to go on from where it was.
    pub(crate) fn on_device<T>(
        &self,
        core_seconds: f64,
        work: impl FnMut(&Device) -> Result<T>,
    ) -> Result<T> {
        self.on_open_device(&self.device(core_seconds)?, work)
    }

    /// Like [`on_device`](Self::on_device), for further work on a device that is open already.
    pub(crate) fn on_open_device<T>(
        &self,
        device: &Device,
        mut work: impl FnMut(&Device) -> Result<T>,
    ) -> Result<T> {
        match work(device) {
            Err(Error::Device(why)) if self.choice() == Choice::Auto && device.is_gpu() => {
                self.warn(format!("using the CPU: {why}").into());
                work(&self.cpu()?)
            }
            done => done,
        }
    }
}
