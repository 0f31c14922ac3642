//! A folder that tests and measures samebits on a machine without Rust.

use crate::{cargo, empty_folder, printed, root};
use anyhow::{Context, Result, ensure};
use flate2::{Compression, write::GzEncoder};
use serde_json::Value;
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

/// The size limit of the bundle.
const MAX_BYTES: u64 = 40_000_000;

pub fn build() -> Result<()> {
    crate::ptx::ensure_fresh()?;
    let build = ["build", "--release", "--message-format=json-render-diagnostics"];
    let workspace = "--package samebits --package samebits-tests \
        --bin samebits --bin samebits-bench --test suite";
    let mut output = printed(cargo().args(build).args(workspace.split(' ')))?;
    for outside in ["tests/user-crate", "examples/kernels"] {
        let manifest = format!("--manifest-path={outside}/Cargo.toml");
        output.extend(printed(
            cargo().args(build).args([&manifest, "--target-dir=target/tutorial"]),
        )?);
    }
    let messages = serde_json::Deserializer::from_slice(&output).into_iter::<Value>();
    let messages = messages.collect::<Result<Vec<_>, _>>()?;
    let built = |target: &str| {
        let mut own = messages.iter().filter(|message| message["target"]["name"] == target);
        let path = own.find_map(|message| message["executable"].as_str());
        path.map(PathBuf::from).with_context(|| format!("cargo did not build {target}"))
    };

    let folder = empty_folder(root().join("target/bundle"))?;
    let mut bytes = fs::copy(root().join("xtask/run-bundle"), folder.join("run"))?;
    // Each program links its own copy of the library, so they are compressed to fit the limit.
    for (target, name) in [
        ("samebits", "samebits.gz"),
        ("samebits-bench", "samebits-bench.gz"),
        ("suite", "samebits-suite.gz"),
        ("check", "user-check.gz"),
        ("timings", "user-timings.gz"),
        ("arc", "example-arc.gz"),
        ("deposit", "example-deposit.gz"),
        ("heat", "example-heat.gz"),
        ("nbody", "example-nbody.gz"),
        ("pendulums", "example-pendulums.gz"),
        ("walks", "example-walks.gz"),
    ] {
        let mut packed = GzEncoder::new(File::create(folder.join(name))?, Compression::default());
        io::copy(&mut File::open(built(target)?)?, &mut packed)?;
        bytes += packed.finish()?.metadata()?.len();
    }
    ensure!(bytes < MAX_BYTES, "the bundle has {bytes} bytes, over the limit of {MAX_BYTES}");
    println!("{}: {} MB; start it with ./run", folder.display(), bytes / 1_000_000);
    Ok(())
}
