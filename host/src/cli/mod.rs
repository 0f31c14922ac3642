//! The command line. It turns flags into the library's `Options`, and reports into text.

mod console;
mod flags;
mod signals;
mod summary;

use crate::device::Choice;
use crate::files::Output;
use crate::orbits::alpha::positions;
use crate::study::Context;
use crate::{Error, Result, machine::Machine, study::Study, verify};
use clap::{CommandFactory, Parser};
use console::{Console, Printer};
use flags::{Flags, Long, arrays, lava, orbits};
use std::ffi::OsString;
use std::process::ExitCode;

/// Scientific kernels that give the same bits on an NVIDIA GPU and on a CPU
#[derive(Parser)]
#[command(name = "samebits", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Where to compute: cpu, gpu, gpu:N for card N, or auto for whichever is faster
    #[arg(long, global = true, default_value = "auto", help_heading = "Common options")]
    device: Choice,
    /// How many CPU threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "Common options")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print the summary as JSON
    #[arg(long, global = true, help_heading = "Common options")]
    json: bool,
    /// Leave progress and the choice of device off stderr; warnings stay
    #[arg(long, short, global = true, help_heading = "Common options")]
    quiet: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// The angle between each satellite and the geostationary arc, as seen from earth stations
    Alpha(Box<orbits::AlphaCommand>),
    /// Every time that a satellite is inside a station's exclusion zone, to the millisecond
    Events(Box<Long<orbits::Events>>),
    /// How much service is lost by avoiding the arc, at stations or over the world
    Coverage(Box<Long<orbits::Coverage>>),
    /// Downlink equivalent power flux-density by ITU-R S.1503, against the limits of Article 22
    Epfd(Box<Long<orbits::Epfd>>),
    /// Satellites' positions and velocities from element sets, by SGP4
    Propagate(orbits::Propagate),
    /// Lava flows and hazard maps, by the SCIARA-fv2 cellular automaton
    #[command(subcommand)]
    Lava(Box<lava::Lava>),
    /// Determinants, inverses and solutions for many small matrices
    Matrix(arrays::Matrix),
    /// Elementwise functions and reductions of real and complex arrays
    Array(arrays::Array),
    /// Write a Rust crate to start your own kernels from
    New(flags::New),
    /// Check that every workload gives the release's bits on this machine
    Verify(flags::Verify),
    /// List the CPU and the GPUs, or say why there is no GPU
    Devices,
    /// Print a script that completes samebits' commands in a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    fn run(self, context: &dyn Context, out: &mut Printer) -> Result<()> {
        match self {
            Self::Alpha(alpha) => match alpha.positions() {
                Some(options) => out.show(&positions::Options::run(&options, context)?),
                None => alpha.survey.run(context, out),
            },
            Self::Events(events) => events.run(context, out),
            Self::Coverage(coverage) => coverage.run(context, out),
            Self::Epfd(epfd) => epfd.run(context, out),
            Self::Propagate(propagate) => out.show(&propagate.options().run(context)?),
            Self::Lava(command) => match *command {
                lava::Lava::Run(flow) => out.show(&flow.options().run(context)?),
                lava::Lava::Hazard(hazard) => hazard.run(context, out),
                lava::Lava::Calibrate(search) => out.show(&search.options().run(context)?),
            },
            Self::Matrix(flags) => {
                let mut options = flags.options();
                options.files.json = out.json;
                out.show_written(&options.files, options.run(context)?)
            }
            Self::Array(flags) => {
                let mut options = flags.options();
                options.files.json = out.json;
                out.show_written(&options.files, options.run(context)?)
            }
            Self::New(flags) => out.show(&flags.options().run(context)?),
            Self::Verify(flags) => {
                let report: verify::Report = flags.options().run(context)?;
                out.show(&report).and(report.require_same())
            }
            Self::Devices => out.show(&Machine::probe()),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "samebits", &mut script);
                Output::stdout().finish_with(&script)
            }
        }
    }
}

/// Runs a command, given as the words after `samebits`, and returns the summary that it would print.
/// The fuzzer enters here.
pub fn run(words: impl IntoIterator<Item = OsString>, context: &dyn Context) -> Result<String> {
    let cli = Cli::try_parse_from(["samebits".into()].into_iter().chain(words));
    let Cli { command, json, .. } = cli.map_err(|error| Error::input(error.to_string()))?;
    let mut out = Printer { json, text: String::new() };
    command.run(context, &mut out).map(|()| out.text)
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let matches = Cli::command().try_get_matches().unwrap_or_else(console::exit_for_usage);
    let cli = clap::FromArgMatches::from_arg_matches(&matches);
    let Err(error) = run_in_process(cli.unwrap_or_else(console::exit_for_usage), &matches) else {
        return ExitCode::SUCCESS;
    };
    match &error {
        Error::Input(cause) => console::to_stderr(&format!("error: {}", flags::spelled(cause))),
        // A reader that has seen enough, such as `head`, needs no message.
        Error::Output { source, .. } if source.kind() == std::io::ErrorKind::BrokenPipe => {}
        other => console::to_stderr(&format!("error: {other}")),
    }
    ExitCode::from(if matches!(error, Error::Input(_)) { 2 } else { 1 })
}

fn run_in_process(cli: Cli, matches: &clap::ArgMatches) -> Result<()> {
    let cannot_start = |why: &dyn std::error::Error| Error::Device(format!("cannot start: {why}"));
    let threads = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.unwrap_or(0).into());
    threads.build_global().map_err(|error| cannot_start(&error))?;
    signals::handle().map_err(|error| cannot_start(&error))?;

    let stdout_has_table = flags::writes_table_to_stdout(matches);
    crate::device::require!(
        !(stdout_has_table && cli.json),
        "--json and `-o -` both need standard output"
    );
    let console = Console { device: cli.device, quiet: cli.quiet };
    let mut out = Printer { json: cli.json, text: String::new() };
    let ended = cli.command.run(&console, &mut out);
    if stdout_has_table {
        out.text.lines().for_each(|line| console.note(line.into()));
    } else if !out.text.is_empty() {
        Output::stdout().finish_with(out.text.as_bytes())?;
    }
    ended
}
