//! The kernels follow every change of what they are built from, or the build is refused.

use super::tutorial;
use crate::support::{Package, Ran, Suite};
use anyhow::{Result, ensure};
use std::process::Command;

pub fn register(suite: &mut Suite) {
    suite.once(kernels_follow_manifests_variables_and_features);
    suite.once(kernels_follow_an_update_of_a_git_dependency);
}

const MANIFEST: &str = r#"[package]
name = "physics"
version = "0.1.0"
edition = "2024"

[features]
default = []
double = []
lunar = []
"#;
const PHYSICS: &str = include_str!("../../user-crate/physics/src/lib.rs");

const LIBRARY: &str = r#"#![no_std]
    #[samebits_kernels::kernel]
    pub fn weight(mass: physics::Real) -> physics::Real {
        mass * physics::gravity() * option_env!("LOAD").map_or(1, str::len) as physics::Real
    }"#;

const PROGRAM: &str = r#"use samebits_kernels::kernel::Entry;
    fn main() -> samebits_device::Result<()> {
        let (mut out, ptx) = ([0.0], my_kernels::Weight::ptx());
        my_kernels::Weight::launch(&samebits_device::Device::cpu(), &[1.0], &mut out)?;
        // The GPU's code must multiply by the same constant, in the same precision.
        let gravity = format!("{:X}", physics::gravity().to_bits());
        assert!(ptx.contains(&gravity) && ptx.contains("mul.rn.f64") == (size_of_val(&out) == 8));
        print!("{} in {} bytes", out[0], size_of_val(&out));
        Ok(())
    }"#;

/// A package that depends on `physics`, which is in a folder of its own, by `path` or `git`.
fn with_physics(name: &str, by_git: bool) -> Result<(Package, Package)> {
    let (package, physics) = (tutorial::package(name)?, Package::new()?);
    physics.write("Cargo.toml", MANIFEST)?;
    physics.write("src/lib.rs", PHYSICS)?;
    let folder = physics.folder.path("").display().to_string();
    let source =
        if by_git { format!("git = 'file://{folder}'") } else { format!("path = '{folder}'") };
    let additions =
        format!("[dependencies.physics]\n{source}\n[features]\ndouble = ['physics/double']\n");
    package.write("Cargo.toml", &(package.folder.text("Cargo.toml")? + &additions))?;
    package.write("src/lib.rs", LIBRARY)?;
    package.write("src/main.rs", PROGRAM)?;
    Ok((package, physics))
}

fn prints(command: &mut Command, wanted: &str) -> Result<()> {
    let ran = Ran::of(command)?;
    ensure!(ran.stdout == wanted, "not `{wanted}`: {ran:?}");
    Ok(())
}

fn kernels_follow_manifests_variables_and_features() -> Result<()> {
    let (package, physics) = with_physics("by-path", false)?;
    prints(&mut package.cargo("run"), "9.75 in 4 bytes")?;
    prints(package.cargo("run").env("LOAD", "xxx"), "29.25 in 4 bytes")?;
    prints(&mut package.cargo("run --features double"), "9.75 in 8 bytes")?;

    // Cargo does not tell a build script of these.
    let cure = "[features] double = [\"physics/double\"]";
    package.refuses("run --features physics/double", &["kernel `weight`", cure])?;
    let cause = "kernel `weight` was compiled without the feature `lunar` of `physics`";
    package.refuses("run --features physics/lunar", &[cause, "src/lib.rs:3"])?;

    physics.write("Cargo.toml", &MANIFEST.replace("default = []", "default = ['lunar']"))?;
    prints(&mut package.cargo("run"), "1.625 in 4 bytes")
}

fn kernels_follow_an_update_of_a_git_dependency() -> Result<()> {
    let (package, physics) = with_physics("by-git", true)?;
    let git = |words: &str| {
        let mut command = Command::new("git");
        command.args(["-c", "user.name=test", "-c", "user.email=test@localhost"]);
        let ran = Ran::of(command.current_dir(physics.folder.path("")).args(words.split(' ')))?;
        ensure!(ran.code == Some(0), "{ran:?}");
        Ok(())
    };
    ["init", "add .", "commit --message=first"].into_iter().try_for_each(git)?;
    prints(&mut package.cargo("run"), "9.75 in 4 bytes")?;

    physics.write("src/lib.rs", &PHYSICS.replace("9.75", "3.75"))?;
    git("commit --all --message=second")?;

    // Another workspace has a lockfile of its own, and so takes the new revision first.
    let (program, manifest) = (Package::new()?, package.folder.text("Cargo.toml")?);
    let patches = &manifest[manifest.find("[patch").unwrap()..manifest.find("[lib]").unwrap()];
    let kernels = package.folder.path("").display().to_string();
    let head = "[package]\nname = 'dependent'\nedition = '2024'\n[dependencies]";
    program.write("Cargo.toml", &format!("{head}\nby-git.path = '{kernels}'\n{patches}"))?;
    program.write("src/lib.rs", "")?;
    program
        .refuses("build", &["kernel `weight` was compiled with another revision of `physics`"])?;

    package.run("update physics")?;
    program.run("build")?;
    prints(&mut package.cargo("run"), "3.75 in 4 bytes")
}
