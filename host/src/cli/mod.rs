//! The command line: a thin layer over the library.

mod alpha;
mod alpha_report;
mod caller;
mod completions;
mod console;
mod coverage;
mod devices;
mod epfd;
mod epfd_report;
mod events;
mod lava;
mod lava_report;
mod numbers;
mod orbit_options;
mod orbit_report;
mod parts;
mod propagate;
mod scene;
mod signals;
mod verify;

pub use caller::{Brief, Caller, Message, Order, Record, Role, call};

use crate::device::{self, Choice};
use crate::{Device, Error, Result};
use clap::Parser;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use console::Console;
use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

/// Scientific kernels that give the same bits on an NVIDIA GPU and on a CPU
#[derive(Parser)]
#[command(name = "samebits", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Command {
    /// The angle between each satellite and the geostationary arc, from earth stations
    Alpha(Box<alpha::Alpha>),
    /// Every time that a satellite is inside a station's exclusion zone, to the millisecond
    Events(Box<events::Events>),
    /// What avoiding the arc costs in service, at stations or over the world
    Coverage(Box<coverage::CoverageCommand>),
    /// Downlink EPFD by S.1503's time simulation, against Article 22's limits
    Epfd(Box<epfd::Epfd>),
    /// Positions and velocities from element sets, by SGP4
    Propagate(propagate::Propagate),
    /// Lava flows and hazard maps, by the SCIARA-fv2 automaton
    #[command(subcommand)]
    Lava(Box<lava::Lava>),
    /// Determinants, inverses and solutions for many small matrices
    Matrix(numbers::Matrix),
    /// Elementwise functions and reductions of real and complex arrays
    Array(numbers::Array),
    /// Check that every workload gives the release's bits on this machine
    Verify(verify::Verify),
    /// List the CPU and the GPUs, or say why there is no GPU
    Devices,
    /// Print a script that completes commands in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
struct Common {
    /// auto, cpu, gpu or gpu:N; auto takes whichever is faster for the job
    #[arg(long, global = true, default_value = "auto")]
    device: Choice,
    /// CPU threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print the summary as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Leave progress and the choice of device off stderr; warnings stay
    #[arg(long, short, global = true)]
    quiet: bool,
    #[arg(skip)]
    caller: Option<Arc<Caller>>,
}

impl Common {
    fn open_device(&self, console: &Console, core_seconds: f64) -> Result<Device> {
        let device = match &self.caller {
            Some(caller) => (caller.open)(self.device, core_seconds)?,
            None => self.device.open(core_seconds)?,
        };
        device.why_not_gpu().inspect(|why| console.warn(&format!("using the CPU: {why}")));
        console.note(&format!("device: {device}"));
        Ok(device)
    }

    /// Does some work on the device. If `auto` chose a GPU that fails, the work is called again with
    /// the CPU, so it must be able to start over or go on.
    fn on_device<T>(
        &self,
        console: &Console,
        core_seconds: f64,
        mut work: impl FnMut(&Device) -> Result<T>,
    ) -> Result<T> {
        let device = self.open_device(console, core_seconds)?;
        match work(&device) {
            Err(Error::Device(why)) if self.device == Choice::Auto && device.is_gpu() => {
                console.warn(&format!("using the CPU: {why}"));
                work(&console.host()?)
            }
            done => done,
        }
    }
}

/// Reads one of the words of a library enum, whose doc comments become their help.
fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: strum::VariantArray + strum::EnumMessage + Clone + Send + Sync,
    T: std::str::FromStr<Err = strum::ParseError>,
{
    let words = T::VARIANTS.iter().filter_map(|variant| {
        let (word, aliases) = variant.get_serializations().split_first()?;
        let help = variant.get_documentation().unwrap_or_default().trim_end_matches('.');
        Some(PossibleValue::new(word).aliases(aliases).help(help))
    });
    PossibleValuesParser::new(words).try_map(|word| word.parse())
}

/// A message with its options written as flags.
fn with_flags(message: &device::Message) -> String {
    message.spelled(|name, value| {
        format!("--{} {}", name.replace('_', "-"), value.unwrap_or_default()).trim_end().to_owned()
    })
}

/// clap quotes a bad argument as it is, so one with control characters is quoted as text.
fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        let has_controls = |word: OsString| word.to_string_lossy().contains(char::is_control);
        if !error.use_stderr() || !std::env::args_os().any(has_controls) {
            error.exit();
        }
        error.render().to_string().lines().for_each(console::to_stderr);
        std::process::exit(2)
    })
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let Cli { command, common } = parse();
    let Err(error) = run(command, &common) else { return ExitCode::SUCCESS };
    // A reader that has seen enough, such as `head`, needs no message.
    if !matches!(&error, Error::Output { source, .. } if source.kind() == std::io::ErrorKind::BrokenPipe)
    {
        let text =
            if let Error::Input(cause) = &error { with_flags(cause) } else { error.to_string() };
        console::to_stderr(&format!("error: {text}"));
    }
    ExitCode::from(if matches!(error, Error::Input(_)) { 2 } else { 1 })
}

fn run(command: Command, common: &Common) -> Result<()> {
    let cannot_start =
        |error: &dyn std::error::Error| Error::Device(format!("cannot start: {error}"));
    let threads = rayon::ThreadPoolBuilder::new().num_threads(common.threads.unwrap_or(0).into());
    threads.build_global().map_err(|error| cannot_start(&error))?;
    signals::handle().map_err(|error| cannot_start(&error))?;
    dispatch(command, common)
}

fn dispatch(command: Command, common: &Common) -> Result<()> {
    match command {
        Command::Alpha(alpha) => alpha.run(common),
        Command::Events(events) => events.run(common),
        Command::Coverage(coverage) => coverage.run(common),
        Command::Epfd(epfd) => epfd.run(common),
        Command::Propagate(propagate) => propagate.run(common),
        Command::Lava(lava) => lava.run(common),
        Command::Matrix(matrix) => matrix.run(common),
        Command::Array(array) => array.run(common),
        Command::Verify(verify) => verify.run(common),
        Command::Devices => devices::run(common),
        Command::Completions { shell } => completions::run(shell),
    }
}
