//! The call of rustc's NVPTX back end. A change of back end touches only this module of xtask.

use crate::{cargo, root, run};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Jump threading would copy a warp operation into divergent branches (rust-lang/rust#137086).
/// Panic locations would put the builder's paths into the PTX.
pub const RUSTFLAGS: &str =
    "-Ctarget-cpu=sm_70 -Zmir-enable-passes=-JumpThreading -Zlocation-detail=none";
pub const CARGO_FLAGS: &str =
    "--package samebits-kernels --profile ptx --target nvptx64-nvidia-cuda -Zbuild-std=core";

pub struct Output {
    pub ptx: String,
    pub llvm_ir: String,
}

pub fn target_folder() -> PathBuf {
    root().join("target/ptx-build")
}

pub fn compile(module: &str) -> Result<Output> {
    let [ptx, llvm_ir] =
        ["ptx", "ll"].map(|kind| target_folder().join(module).with_extension(kind));
    run(for_gpu("rustc")?
        .args(["--quiet", "--crate-type", "staticlib", "--features", module, "--"])
        .arg(format!("--emit=asm={}", ptx.display()))
        .arg(format!("--emit=llvm-ir={}", llvm_ir.display())))?;
    Ok(Output { ptx: fs::read_to_string(ptx)?, llvm_ir: fs::read_to_string(llvm_ir)? })
}

pub fn clippy() -> Result<()> {
    run(for_gpu("clippy")?.args(["--all-features", "--", "--deny", "warnings"]))
}

fn for_gpu(subcommand: &str) -> Result<Command> {
    let sysroot =
        Command::new("rustc").current_dir(root()).args(["--print", "sysroot"]).output()?.stdout;
    let sources = Path::new(str::from_utf8(&sysroot)?.trim()).join("lib/rustlib/src/rust/library");
    ensure!(
        sources.is_dir() || env::var_os("__CARGO_TESTS_ONLY_SRC_ROOT").is_some(),
        "building PTX needs the standard library's source: run `rustup component add rust-src`"
    );
    let mut command = cargo();
    command
        .arg(subcommand)
        .args(CARGO_FLAGS.split(' '))
        .arg("--target-dir")
        .arg(target_folder())
        // Unlocks the unstable back end on the pinned stable compiler, for this command alone.
        .env("RUSTC_BOOTSTRAP", "1")
        .env("CARGO_ENCODED_RUSTFLAGS", RUSTFLAGS.replace(' ', "\x1f"));
    Ok(command)
}
