//! Kernels in crates outside the workspace.

mod examples;
mod new;
mod refusals;
mod release;
mod staleness;
mod tutorial;

use crate::support::{Package, Ran, Suite, checkout};
use anyhow::{Result, ensure};
use samebits::device::InstructionSet;

pub fn register(suite: &mut Suite) {
    suite.with_toolchain(|suite| {
        suite.once(every_kind_of_kernel_gives_the_same_bits);
        tutorial::register(suite);
        examples::register(suite);
        new::register(suite);
        release::register(suite);
        refusals::register(suite);
        staleness::register(suite);
    });
}

/// On a machine without Rust, the bundle runs the same program.
fn every_kind_of_kernel_gives_the_same_bits() -> Result<()> {
    let package = Package::new()?;
    let ran = Ran::of(
        package.cargo("run --locked -- large").current_dir(checkout().join("tests/user-crate")),
    )?;
    let cpus = ran.stdout.lines().filter(|line| line.starts_with("on cpu")).count();
    ensure!(
        ran.code == Some(0) && cpus == InstructionSet::available().len(),
        "{}{}",
        ran.stdout,
        ran.stderr
    );
    ensure!(
        ran.stderr.contains("src/language.rs:") && ran.stderr.contains("13 is unlucky"),
        "{}",
        ran.stderr
    );
    Ok(())
}
