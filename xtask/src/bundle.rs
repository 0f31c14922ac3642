//! A folder that tests and measures samebits on a machine without Rust.

use crate::{cargo, root};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

const MOST_BYTES: u64 = 40_000_000;

pub fn build() -> Result<()> {
    crate::ptx::ensure_fresh()?;
    let output = cargo()
        .args(["build", "--release", "--message-format=json-render-diagnostics"])
        .args(["--package", "samebits", "--package", "samebits-tests"])
        .args(["--bin", "samebits", "--bin", "samebits-bench", "--test", "suite"])
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the build failed");
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let messages = messages.collect::<Result<Vec<_>, _>>()?;
    let built = |target: &str| {
        let mut own = messages.iter().filter(|message| message["target"]["name"] == target);
        let path = own.find_map(|message| message["executable"].as_str());
        path.map(PathBuf::from).with_context(|| format!("cargo did not build {target}"))
    };

    let folder = root().join("target/bundle");
    fs::create_dir_all(&folder)?;
    let mut bytes = 0;
    for (source, name) in [
        (built("samebits")?, "samebits"),
        (built("samebits-bench")?, "samebits-bench"),
        (built("suite")?, "samebits-suite"),
        (root().join("xtask/run-bundle"), "run"),
    ] {
        bytes += fs::copy(source, folder.join(name))?;
    }
    ensure!(bytes < MOST_BYTES, "the bundle has {bytes} bytes, over the limit of {MOST_BYTES}");
    println!("{}: {} MB; start it with ./run", folder.display(), bytes / 1_000_000);
    Ok(())
}
