//! Reports as text for people. A study's summary never names the device, so it is the same on all.

mod epfd;
mod lava;
mod orbits;

use crate::arrays::{self, files::shape_text};
use crate::files::count_of;
use crate::machine::{Gpu, Machine};
use crate::scaffold::{self, Source};
use crate::study::PartReport;
use crate::verify::{self, Check, Sweep};

/// A report that can be printed as JSON, or as lines of text.
pub trait Summary: serde::Serialize {
    fn lines(&self) -> Vec<String>;
}

impl Summary for PartReport {
    fn lines(&self) -> Vec<String> {
        let file = &self.checkpoint;
        vec![format!("This part is in {file}. The same command with --merge joins the parts.")]
    }
}

/// The report of an array or matrix operation, and the file that has its results.
#[derive(serde::Serialize)]
#[serde(transparent)]
pub struct Written<'a>(pub arrays::Report, #[serde(skip)] pub &'a std::path::Path);

impl Summary for Written<'_> {
    fn lines(&self) -> Vec<String> {
        let Self(arrays::Report { dtype, shape, .. }, path) = self;
        let numbers = count_of(shape.iter().product(), "number");
        vec![format!("{}: {numbers}, {dtype} of shape {}", path.display(), shape_text(shape))]
    }
}

impl Summary for scaffold::Report {
    fn lines(&self) -> Vec<String> {
        let Self { folder, package, files, source } = self;
        let source = match source {
            Source::Folder { path } => format!("the samebits in {path}"),
            Source::Git { git, rev: Some(rev) } => format!("samebits from {git}, revision {rev}"),
            Source::Git { git, rev: None } => format!("samebits from {git}"),
        };
        vec![
            format!("Wrote the crate {package} in {folder}: {}", files.join(", ")),
            format!("It depends on {source}"),
            "The kernels are in src/lib.rs. Next, in that folder: cargo run --release".into(),
        ]
    }
}

impl Summary for Machine {
    fn lines(&self) -> Vec<String> {
        let threads = count_of(self.cpu.threads as u64, "thread");
        let mut out = vec![format!("cpu    {threads}; {}", self.cpu.instruction_sets.join(", "))];
        for Gpu { info, unusable } in &self.gpus {
            let (memory, (major, minor)) = (info.memory_bytes >> 30, info.compute_capability);
            let why = unusable.as_ref().map_or(String::new(), |why| format!("; unusable: {why}"));
            let card = format!("gpu:{}  {}", info.ordinal, info.name);
            out.push(format!("{card}; {memory} GiB; compute capability {major}.{minor}{why}"));
        }
        out.extend(self.no_gpu.iter().map(|why| format!("gpu    none: {why}")));
        out
    }
}

impl Summary for verify::Report {
    fn lines(&self) -> Vec<String> {
        let row = |checks: &[Check], cell: fn(&Check) -> &str| {
            checks.iter().map(|check| format!("{:<9}", cell(check))).collect::<String>()
        };
        let mut out = Vec::new();
        out.extend(self.settings.first().map(|first| row(&first.checks, |check| check.workload)));
        for verify::SettingReport { setting, checks } in &self.settings {
            out.push(row(checks, |check| if check.same { "same" } else { "DIFFERS" }) + setting);
        }
        for Sweep { function, inputs, difference } in &self.functions {
            let (function, inputs) = (function.to_lowercase(), count_of(*inputs, "input"));
            let result = difference.as_deref().unwrap_or("same");
            out.extend(format!("{function:<16}{inputs:>21}: {result}").lines().map(String::from));
        }
        out
    }
}
