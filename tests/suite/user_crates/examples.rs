//! The worked examples in `examples/kernels`. Each program checks its own results.

use crate::support::{Package, Ran, Suite, checkout};
use anyhow::{Context, Result, ensure};
use samebits::Device;
use std::fs;

const NAMES: [&str; 6] = ["arc", "deposit", "heat", "nbody", "pendulums", "walks"];

pub fn register(suite: &mut Suite) {
    suite.once(each_gives_its_independent_answer);
    suite.once(each_has_at_most_20_lines_of_kernel);
}

fn source(name: &str) -> Result<String> {
    Ok(fs::read_to_string(checkout().join(format!("examples/kernels/src/{name}.rs")))?)
}

/// On a machine without Rust, the bundle runs the same programs.
fn each_gives_its_independent_answer() -> Result<()> {
    let (package, has_gpu) = (Package::new()?, Device::gpu(0).is_ok());
    for name in NAMES {
        let mut command = package.cargo(&format!("run --locked --bin {name}"));
        command.current_dir(checkout().join("examples/kernels"));
        let ran = Ran::of(&mut command)?;
        let verdict = if has_gpu { "with the same bits as on cpu" } else { "no GPU to compare" };
        ensure!(ran.code == Some(0) && ran.stdout.contains(verdict), "{name}: {ran:?}");

        let ran =
            Ran::of(command.env("SAMEBITS_REQUIRE_GPU", "1").env("CUDA_VISIBLE_DEVICES", ""))?;
        ensure!(ran.code == Some(1) && ran.stderr.contains("Device("), "{name}: {ran:?}");
    }
    Ok(())
}

/// It counts helpers, structs, constants and attributes, but not comments, imports or blank lines.
fn each_has_at_most_20_lines_of_kernel() -> Result<()> {
    let library = source("lib")?;
    let modules =
        library.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';'));
    ensure!(modules.eq(NAMES), "the library's modules are not {NAMES:?}");
    let is_code =
        |line: &&str| !(line.is_empty() || line.starts_with("//") || line.starts_with("use "));
    for name in NAMES {
        let lines = source(name).context(name)?.lines().map(str::trim).filter(is_code).count();
        ensure!(lines <= 20, "{name} has {lines} lines");
    }
    Ok(())
}
