//! What goes to the terminal. Control characters in users' text are escaped on the way.

use super::{flags, summary::Summary, summary::Written};
use crate::arrays::{FileOptions, Report};
use crate::device::{Choice, Message};
use crate::files::printable;
use crate::{Result, study::Context};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::Write;
use std::time::Duration;

/// A closed stderr is no reason to fail.
pub fn to_stderr(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(line));
}

/// Exits as clap does. But clap quotes a bad argument as it is, so one with control characters is escaped.
pub fn exit_for_usage<T>(error: clap::Error) -> T {
    let has_controls = |word: std::ffi::OsString| word.to_string_lossy().contains(char::is_control);
    if !error.use_stderr() || !std::env::args_os().any(has_controls) {
        error.exit();
    }
    error.render().to_string().lines().for_each(to_stderr);
    std::process::exit(2)
}

/// Sends a study's warnings, notes and progress to stderr.
pub struct Console {
    pub device: Choice,
    pub quiet: bool,
}

impl Context for Console {
    fn choice(&self) -> Choice {
        self.device
    }

    fn warn(&self, warning: Message) {
        to_stderr(&format!("warning: {}", flags::spelled(&warning)));
    }

    fn note(&self, note: Message) {
        if !self.quiet {
            to_stderr(&flags::spelled(&note));
        }
    }

    /// The bar shows only on a terminal, and only once the work has proved long.
    fn progress(&self, total: u64) -> Box<dyn FnMut(u64) + Send> {
        let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left");
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::new(total) };
        let bar = bar.with_style(style.expect("valid")).with_finish(ProgressFinish::AndClear);
        Box::new(move |done| {
            if bar.elapsed() > Duration::from_millis(500) {
                bar.set_position(done);
            }
        })
    }
}

/// Gathers a command's summary, as JSON or as text for people.
pub struct Printer {
    pub json: bool,
    pub text: String,
}

impl Printer {
    /// Says what an array or matrix operation wrote to a file. Results on stdout need no summary.
    pub fn show_written(&mut self, files: &FileOptions, report: Report) -> Result<()> {
        files.output_file().map_or(Ok(()), |path| self.show(&Written(report, path)))
    }

    pub fn show(&mut self, report: &impl Summary) -> Result<()> {
        if !self.json {
            self.text.extend(report.lines().iter().map(|line| printable(line.trim_end()) + "\n"));
            return Ok(());
        }
        // JSON need not escape the control characters from DEL up, but a terminal obeys some of them.
        for c in format!("{:#}\n", serde_json::json!(report)).chars() {
            match c.is_control() && c != '\n' {
                true => self.text += &format!("\\u{:04x}", u32::from(c)),
                false => self.text.push(c),
            }
        }
        Ok(())
    }
}
