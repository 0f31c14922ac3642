//! The committed PTX: building it, and telling when it is out of date.

mod stamp;

use crate::{root, run};
use anyhow::{Context, Error, Result};
use samebits_build::{Compiler, Product};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The folder of the committed PTX.
fn folder() -> PathBuf {
    root().join("gpu-kernels/ptx")
}

fn target_folder() -> PathBuf {
    root().join("target/ptx-build")
}

fn with_compiler<T>(work: impl FnOnce(Compiler) -> Result<T, String>) -> Result<T> {
    let manifest = root().join("gpu-kernels/Cargo.toml");
    work(Compiler { manifest: &manifest, target_folder: &target_folder() }).map_err(Error::msg)
}

/// Lints the kernel crate for the GPU's target, as both the built-in and the users' builds see it.
pub fn clippy() -> Result<()> {
    for product in [Product::PTX, Product::BITCODE] {
        let mut command = with_compiler(|compiler| compiler.cargo("clippy", product))?;
        run(command.args(["--all-features", "--", "--deny", "warnings"]))?;
    }
    Ok(())
}

fn read_toml(file: &str) -> Result<toml::Table> {
    fs::read_to_string(root().join(file))?.parse().with_context(|| format!("cannot parse {file}"))
}

/// The names of the PTX modules. Each is a feature of the kernel crate.
fn modules() -> Result<Vec<String>> {
    let manifest = read_toml("gpu-kernels/Cargo.toml")?;
    Ok(manifest["features"].as_table().context("no features")?.keys().cloned().collect())
}

/// Compiles and checks every module, and only then writes them and their stamp to `out`, or to the
/// committed folder.
pub fn build(out: Option<PathBuf>, ptxas: Option<&Path>) -> Result<()> {
    let (out, modules, inputs) =
        (out.unwrap_or_else(folder), modules()?, stamp::digest_of_inputs()?);
    let compile = |module: &String| {
        with_compiler(|compiler| compiler.compile(module)).context(format!("in module {module}"))
    };
    let texts = modules.iter().map(compile).collect::<Result<Vec<_>>>()?;
    fs::create_dir_all(&out)?;
    for (module, text) in modules.iter().zip(texts) {
        let path = out.join(module).with_extension("ptx");
        fs::write(&path, &text)?;
        println!("{}: {} kB", path.display(), text.len() / 1000);
        if let Some(ptxas) = ptxas {
            let cubin = target_folder().join(module).with_extension("cubin");
            run(Command::new(ptxas).args(["-arch=sm_90", "-v", "-o"]).arg(cubin).arg(path))?;
        }
    }
    stamp::write(&out, &modules, &inputs)
}

/// Fails if the committed PTX was built from anything but the present sources, or edited since.
pub fn ensure_fresh() -> Result<()> {
    stamp::check(&folder(), &modules()?, &stamp::digest_of_inputs()?)
        .context("gpu-kernels/ptx is stale: run `cargo xtask build-ptx` and commit the result")
}

/// `build` stamps only what has passed the checks, so fresh PTX has passed them.
#[test]
fn committed_ptx_is_fresh() -> Result<()> {
    ensure_fresh()
}
