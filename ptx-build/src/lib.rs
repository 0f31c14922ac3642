//! Compiles a crate's samebits kernels once, and makes every device's machine code from that.
//!
//! The whole of a crate's `build.rs` is a `main` that calls [`compile_kernels`]. rustc compiles the
//! library for the GPU's target, without `std`, to unoptimised LLVM IR. The toolchain's own LLVM then
//! turns that one program into PTX for each kernel, and into an object file for each instruction set
//! of the CPU. So no feature, `cfg` or library of mathematics can differ between the devices.

mod advice;
mod backend;
mod inputs;
mod script;

// For `cargo xtask`, which builds the PTX of the built-in kernels.
#[doc(hidden)]
pub use backend::{Compiler, GPU_TARGET, Product};

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

/// For a build script: compiles the kernels of this package's library, where `#[kernel]` finds them.
///
/// A failure ends the build with an error that gives the cause and, where one is known, the fix.
pub fn compile_kernels() {
    // The nested build for the GPU's target runs this script too, and must not recurse.
    if env::var("TARGET").is_ok_and(|target| target == GPU_TARGET) {
        return println!("cargo::rerun-if-changed=build.rs");
    }
    if let Err(message) = script::build() {
        message.lines().for_each(|line| println!("cargo::error={line}"));
    }
}

/// Runs a program, and returns its standard output if it succeeds or its standard error if not.
fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(about(command.get_program().as_ref()))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

/// Returns a function that formats an I/O error with the path that it concerns.
fn about(path: &Path) -> impl FnOnce(io::Error) -> String {
    move |error| format!("{}: {error}", path.display())
}

/// The files in a folder that have an extension. A missing folder has none.
fn files_in(folder: &Path, extension: &'static str) -> impl Iterator<Item = PathBuf> + use<> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(move |path| path.extension().is_some_and(|own| own == extension))
}
