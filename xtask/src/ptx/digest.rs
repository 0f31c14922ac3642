//! A digest of all that the PTX is built from. Its own bytes vary with the builder's paths.

use super::read_toml;
use crate::{cargo, printed, root};
use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use std::fs;
use walkdir::WalkDir;

pub fn of_sources() -> Result<String> {
    let mut hash = Sha256::new();
    let mut add = |text: &str| hash.update(text.replace("\r\n", "\n") + "\0");

    let sources = root().join("gpu-kernels/src");
    for entry in WalkDir::new(&sources).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            add(&path.strip_prefix(&sources)?.to_string_lossy().replace('\\', "/"));
            add(&fs::read_to_string(&path)?);
        }
    }
    add(&read_toml("gpu-kernels/Cargo.toml")?.to_string());
    add(&dependency_versions()?);
    add(&read_toml("rust-toolchain.toml")?["toolchain"]["channel"].to_string());
    add(&read_toml("Cargo.toml")?["profile"]["release"].to_string());
    add(&format!("{:?}", super::MOST_REGISTERS));
    samebits_build::Product::Ptx.flags().iter().for_each(|flags| add(flags));
    Ok(hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

/// The locked versions of every crate whose code can end up in the PTX.
fn dependency_versions() -> Result<String> {
    let output = printed(
        cargo()
            .args(["tree", "--package", "samebits-kernels", "--target", "nvptx64-nvidia-cuda"])
            .args(["--edges", "normal,no-proc-macro", "--prefix", "none", "--no-dedupe"]),
    )?;
    // The first line is the kernel crate itself, with its path.
    let tree = String::from_utf8(output)?;
    Ok(tree.split_once('\n').context("cargo tree printed nothing")?.1.to_owned())
}
