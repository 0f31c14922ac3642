//! The repository's own commands.

mod bundle;
mod dist;
mod ptx;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Compile the kernels to PTX, check it, and write it to gpu-kernels/ptx
    BuildPtx {
        /// Write to this folder instead
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Also assemble each file with this ptxas, which reports registers and spills
        #[arg(long, value_name = "PROGRAM")]
        ptxas: Option<PathBuf>,
    },
    /// Run clippy on the kernels as the GPU's target sees them
    ClippyPtx,
    /// Gather the binary, tests and benchmarks in target/bundle, for a machine without Rust
    Bundle,
    /// Build the release archive and the Python wheel in target/dist; needs maturin
    Dist,
    /// Measure the CPU, any GPU, and the peers; `-- --help` lists the options
    Bench {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        options: Vec<String>,
    },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::BuildPtx { out, ptxas } => ptx::build(out, ptxas.as_deref()),
        Task::ClippyPtx => ptx::clippy(),
        Task::Bundle => bundle::build(),
        Task::Dist => dist::build(),
        Task::Bench { options } => {
            let bench = "run --release --package samebits-tests --bin samebits-bench --";
            run(cargo().args(["build", "--release", "--package", "samebits"]))?;
            run(cargo().args(bench.split(' ')).args(options))
        }
    }
}

/// The workspace's folder.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// A cargo command that runs in the workspace's folder.
fn cargo() -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(root());
    command
}

/// Creates a folder, deleting any that is already there.
fn empty_folder(folder: PathBuf) -> Result<PathBuf> {
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// Runs a command that must succeed.
fn run(command: &mut Command) -> Result<()> {
    printed(command.stdin(Stdio::inherit()).stdout(Stdio::inherit())).map(drop)
}

/// Runs a command that must succeed, and returns its standard output.
fn printed(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", output.status);
    Ok(output.stdout)
}
