//! What goes to stdout and stderr, where users' text is escaped, or else to a [`Caller`].

use super::{Caller, Common, Message};
use crate::device::{Choice, require};
use crate::files::{Output, TableTarget, printable};
use crate::raster::Grid;
use crate::{Device, Error, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub struct Console {
    device: Choice,
    quiet: bool,
    json: bool,
    stdout_has_data: bool,
    caller: Option<Arc<Caller>>,
}

/// A closed stderr is no reason to fail.
pub fn to_stderr(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(line));
}

impl Console {
    /// For a command whose data goes to `output`.
    pub fn new(common: &Common, output: Option<&Path>) -> Result<Self> {
        let stdout_has_data = output.is_some_and(|path| path == "-");
        require!(!(stdout_has_data && common.json), "--json and `-o -` both need standard output");
        Ok(Self {
            device: common.device,
            quiet: common.quiet,
            json: common.json,
            stdout_has_data,
            caller: common.caller.clone(),
        })
    }

    pub fn note(&self, line: &str) {
        if !self.quiet && self.caller.is_none() {
            to_stderr(line);
        }
    }

    pub fn warn(&self, warning: &str) {
        match &self.caller {
            Some(caller) => caller.tell(Message::Warning(printable(warning))),
            None => to_stderr(&format!("warning: {warning}")),
        }
    }

    /// The CPU, which a caller's Ctrl-C stops.
    pub fn host(&self) -> Result<Device> {
        self.caller.as_ref().map_or(Ok(Device::cpu()), |caller| (caller.open)(Choice::Cpu, 0.0))
    }

    /// Where the caller takes a table, if there is a caller.
    pub fn callers_table(&self, name: &'static str) -> Option<TableTarget> {
        let caller = self.caller.clone()?;
        Some(TableTarget::Memory(Box::new(move |columns| {
            caller.tell(Message::Table(name, columns))
        })))
    }

    /// Starts the table of an option such as `-o`. For a caller, `-` is the caller.
    pub fn table(&self, name: &'static str, path: &Path) -> Result<TableTarget> {
        self.callers_table(name)
            .filter(|_| path == "-")
            .map_or_else(|| TableTarget::create(path), Ok)
    }

    /// The table that was `started`, or a new one if that went to a device that then failed.
    pub fn take_table(
        &self,
        started: &mut Option<TableTarget>,
        name: &'static str,
        path: &Path,
    ) -> Result<TableTarget> {
        match started.take() {
            Some(target) => Ok(target),
            None if path == "-" && self.caller.is_none() => Err(Error::Device(
                "standard output may have some rows already; run again with --device cpu".into(),
            )),
            None => self.table(name, path),
        }
    }

    /// Gives some maps to the caller, if there is one.
    pub fn callers_maps(&self, grid: &Grid, maps: impl Iterator<Item = (&'static str, Vec<f64>)>) {
        if let Some(caller) = &self.caller {
            maps.for_each(|(name, values)| caller.tell(Message::Map(name, grid.clone(), values)));
        }
    }

    /// Takes the steps done, and shows a bar on a terminal once the work has proved long.
    pub fn progress(&self, steps: u64) -> impl FnMut(u64) + use<> {
        let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left")
            .expect("a valid template");
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::new(steps) };
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        move |done| {
            if bar.elapsed() > Duration::from_millis(500) {
                bar.set_position(done);
            }
        }
    }

    /// Prints the summary in the form asked for. It moves to stderr when stdout has the data.
    pub fn summary(
        &self,
        json: impl FnOnce() -> serde_json::Value,
        lines: impl FnOnce() -> Vec<String>,
    ) -> Result<()> {
        if let Some(caller) = &self.caller {
            caller.tell(Message::Summary(json()));
            return Ok(());
        }
        if self.stdout_has_data {
            lines().iter().for_each(|line| self.note(line));
            return Ok(());
        }
        let text = match self.json {
            true => with_controls_escaped(&format!("{:#}\n", json())),
            false => lines().iter().map(|line| printable(line.trim_end()) + "\n").collect(),
        };
        Output::stdout().finish_with(text.as_bytes())
    }
}

impl crate::study::Context for Console {
    fn choice(&self) -> Choice {
        self.device
    }

    fn warn(&self, warning: crate::device::Message) {
        self.warn(&super::with_flags(&warning));
    }

    fn note(&self, note: crate::device::Message) {
        self.note(&super::with_flags(&note));
    }

    fn progress(&self, total: u64) -> Box<dyn FnMut(u64) + Send> {
        Box::new(self.progress(total))
    }
}

/// JSON need not escape the control characters from DEL up, but a terminal obeys some of them.
fn with_controls_escaped(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        match c.is_control() && c != '\n' {
            true => escaped += &format!("\\u{:04x}", u32::from(c)),
            false => escaped.push(c),
        }
    }
    escaped
}

/// A count with its thousands grouped, and a noun that agrees with it.
pub fn count_of(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}
