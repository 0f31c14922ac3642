//! The stamp file, which records what the PTX in a folder was built from.
//!
//! It holds one digest of the build's inputs, and one of each PTX file. The PTX files themselves carry
//! no digest, so a rebuild changes only those whose code has changed. Rust sources are hashed as
//! tokens, so an edit of comments, doc comments or layout needs no rebuild at all.

use super::read_toml;
use crate::{cargo, printed, root};
use anyhow::{Context, Result, anyhow, ensure};
use proc_macro2::TokenStream;
use sha2::{Digest, Sha256};
use std::fs;
use std::path::Path;
use walkdir::WalkDir;

const FILE: &str = "stamp.txt";
/// The kernels, the macros that expand in them, and the compiler's flags and edits of the PTX.
const SOURCES: [&str; 3] = ["gpu-kernels/src", "gpu-kernels/macros/src", "ptx-build/src/backend"];

fn sha256(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A digest of the sources, manifests, dependency versions and toolchain that determine the PTX.
pub fn digest_of_inputs() -> Result<String> {
    let mut inputs = Vec::new();
    for entry in SOURCES.iter().flat_map(|path| WalkDir::new(root().join(path)).sort_by_file_name())
    {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            inputs.push(path.strip_prefix(root())?.to_string_lossy().replace('\\', "/"));
            inputs.push(code_of(&fs::read_to_string(&path)?).context(path.display().to_string())?);
        }
    }
    // The locked version of every crate whose code can end up in the PTX. Those in this repository
    // are printed with their path in brackets, which is left out.
    let tree =
        "tree --package samebits-kernels --edges normal,no-proc-macro --prefix none --target";
    let tree = printed(cargo().args(tree.split(' ')).arg(samebits_build::GPU_TARGET))?;
    inputs.extend(
        String::from_utf8(tree)?.lines().flat_map(|line| line.split(" (").next()).map(String::from),
    );
    inputs.push(read_toml("gpu-kernels/Cargo.toml")?.to_string());
    inputs.push(read_toml("rust-toolchain.toml")?["toolchain"]["channel"].to_string());
    inputs.push(read_toml("Cargo.toml")?["profile"]["release"].to_string());
    Ok(sha256(&inputs.join("\0")))
}

/// Rust source with its comments and doc comments removed, and its white space normalised.
fn code_of(source: &str) -> Result<String> {
    // The lexer drops plain comments, and the space makes each `///` and `//!` into one of those.
    let source = source.replace("\r\n", "\n").replace("//", "// ");
    Ok(source.parse::<TokenStream>().map_err(|error| anyhow!("{error}"))?.to_string())
}

/// The stamp that the modules now in `folder` would have if they were built from these inputs.
fn text(folder: &Path, modules: &[String], inputs: &str) -> Result<String> {
    let mut text = format!("sources {inputs}\n");
    for name in modules.iter().map(|module| format!("{module}.ptx")) {
        let ptx = fs::read_to_string(folder.join(&name)).context(format!("cannot read {name}"))?;
        text += &format!("{name} {}\n", sha256(&ptx));
    }
    Ok(text)
}

/// Records that the modules in `folder` were built from the inputs with this digest.
pub fn write(folder: &Path, modules: &[String], inputs: &str) -> Result<()> {
    Ok(fs::write(folder.join(FILE), text(folder, modules, inputs)?)?)
}

/// Fails unless every module in `folder` is as a build from these inputs wrote it.
pub fn check(folder: &Path, modules: &[String], inputs: &str) -> Result<()> {
    let stored = fs::read_to_string(folder.join(FILE)).context(format!("cannot read {FILE}"))?;
    for line in text(folder, modules, inputs)?.lines() {
        let name = line.split(' ').next().unwrap_or_default();
        ensure!(stored.lines().any(|own| own == line), "{FILE} has another digest for {name}");
    }
    Ok(())
}

#[test]
fn only_code_counts() -> Result<()> {
    let plain = code_of("mod m { fn f() -> &str { g(a && b, \"// x\") } }")?;
    let commented =
        "//! A.\r\nmod m {\n/// B.\nfn f() -> &str { /* C */ g(a && b, \"// x\") // D\n} }";
    assert_eq!(code_of(commented)?, plain);
    for (from, to) in [("&&", "& &"), ("// x", "// y"), ("/// B.", "#[inline]"), ("g(", "h(")] {
        assert_ne!(code_of(&commented.replace(from, to))?, plain, "{to}");
    }
    Ok(())
}

#[test]
fn other_sources_and_edited_or_missing_files_are_stale() -> Result<()> {
    let (folder, modules) = (tempfile::tempdir()?, ["a".to_owned()]);
    let (folder, ptx) = (folder.path(), folder.path().join("a.ptx"));
    let fault = |inputs| check(folder, &modules, inputs).unwrap_err().to_string();
    fs::write(&ptx, "ret;")?;
    assert_eq!(fault("1"), "cannot read stamp.txt");
    write(folder, &modules, "1")?;
    check(folder, &modules, "1")?;
    assert_eq!(fault("2"), "stamp.txt has another digest for sources");
    fs::write(&ptx, "exit;")?;
    assert_eq!(fault("1"), "stamp.txt has another digest for a.ptx");
    fs::remove_file(&ptx)?;
    assert_eq!(fault("1"), "cannot read a.ptx");
    Ok(())
}
