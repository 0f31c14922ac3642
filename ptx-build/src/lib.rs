//! Compiles a crate's samebits kernels to PTX, and checks that it will give the CPU's bits.
//!
//! The whole of a crate's `build.rs` is a `main` that calls [`compile_kernels`].

mod checks;
mod compiler;

pub use checks::check;
pub use compiler::{CARGO_FLAGS, Compiler, RUSTFLAGS};

use std::path::PathBuf;
use std::{env, fs};

/// For a build script: compiles this package's library for the GPU, where `#[kernel]` finds it.
///
/// A failure ends the build, with the cause and any cure.
pub fn compile_kernels() {
    // The build for the GPU runs this script too.
    if env::var("TARGET").is_ok_and(|target| target.starts_with("nvptx")) {
        return println!("cargo::rerun-if-changed=build.rs");
    }
    if let Err(message) = for_build_script() {
        message.lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn for_build_script() -> Result<(), String> {
    let variable = |name: &str| {
        env::var(name).map_err(|_| format!("{name} is not set: call this from build.rs"))
    };
    let (manifest, out) =
        (PathBuf::from(variable("CARGO_MANIFEST_PATH")?), PathBuf::from(variable("OUT_DIR")?));
    let compiler = Compiler { manifest: &manifest, target_folder: &out };
    let ptx = compiler.compile("kernels", &variable("CARGO_CFG_FEATURE")?)?;
    if ["min.f32", "max.f32", "min.f64", "max.f64"]
        .iter()
        .any(|instruction| ptx.contains(instruction))
    {
        println!(
            "cargo::warning=a kernel takes a float minimum or maximum, whose sign for 0 and -0 can differ between devices; `math::min` and `math::max` do not"
        );
    }
    let path = out.join("checked.ptx");
    fs::write(&path, ptx).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    println!("cargo::rustc-env=SAMEBITS_PTX={}", path.display());
    for source in compiler.sources().into_iter().chain([manifest.clone()]) {
        println!("cargo::rerun-if-changed={}", source.display());
    }
    Ok(())
}
