//! Lists what a user's kernels were built from, so that cargo rebuilds them when any of it changes.

use crate::{Compiler, GPU_TARGET, run};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Cargo's configuration files, which are looked for in each source's folder and all its ancestors.
const SETTINGS: [&str; 4] = ["Cargo.toml", "Cargo.lock", ".cargo/config.toml", ".cargo/config"];

fn text_of(path: PathBuf) -> String {
    fs::read_to_string(path).unwrap_or_default()
}

/// The local sources of an archive, with their manifests. A crate from a registry or git changes only
/// with a lockfile.
pub fn files(compiler: &Compiler, archive: &Path) -> BTreeSet<PathBuf> {
    // The list is a rule for make, with a backslash before each space in a path.
    let rule = text_of(archive.with_extension("d")).replace("\\ ", "\0");
    let sources =
        rule.split_whitespace().skip(1).map(|word| PathBuf::from(word.replace('\0', " ")));
    // What build scripts generate follows from their own inputs, which are listed.
    let sources: Vec<PathBuf> =
        sources.filter(|path| !path.starts_with(compiler.target_folder)).collect();
    let folders: BTreeSet<&Path> = sources
        .iter()
        .map(PathBuf::as_path)
        .chain([compiler.manifest])
        .flat_map(Path::ancestors)
        .collect();
    let settings = folders.into_iter().flat_map(|folder| SETTINGS.map(|name| folder.join(name)));
    settings.filter(|path| path.is_file()).chain(sources.clone()).collect()
}

/// The environment variables that `env!`, `option_env!` or a build script has read.
pub fn variables(compiler: &Compiler) -> BTreeSet<String> {
    // rustc's lists of inputs, and what the build scripts printed, wherever this cargo keeps them.
    let (mut paths, mut records) = (vec![compiler.output_folder()], Vec::new());
    while let Some(path) = paths.pop() {
        paths.extend(path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
        if path.extension().is_some_and(|kind| kind == "d")
            || path.ends_with("output")
            || path.ends_with("stdout")
        {
            records.push(path);
        }
    }
    let name = |line: &str| {
        let marks = ["# env-dep:", "cargo:rerun-if-env-changed=", "cargo::rerun-if-env-changed="];
        Some(marks.iter().find_map(|mark| line.strip_prefix(mark))?.split('=').next()?.to_owned())
    };
    records
        .into_iter()
        .flat_map(|path| text_of(path).lines().filter_map(name).collect::<Vec<_>>())
        .collect()
}

/// A line for each of the kernels' direct dependencies on a path or in git: its name, its revision or
/// nothing, and the features that the manifest gives it on the host or the GPU. `#[kernel]` refuses a
/// host that has another revision or any other feature.
pub fn dependencies(
    compiler: &Compiler,
    package: &str,
    features: &str,
    host: &str,
) -> Result<String, String> {
    let tree = |target: &str| {
        let mut command = compiler.tool("CARGO", "cargo");
        command.args(["tree", "--depth=1", "--edges=normal", "--prefix=none", "--format={f} {p}"]);
        command.args(["--no-default-features", "--features", features]);
        run(command.args(["--package", package, "--target", target]))
    };
    let (on_gpu, on_host) = (tree(GPU_TARGET)?, tree(host)?);
    // A line is `a,b name v1.0.0 (source)`. A registry's crate has no source, and git's ends in `#rev`.
    let line = |line: &str| {
        let (_, package) = line.split_once(' ').filter(|_| line.ends_with(')'))?;
        let both = on_gpu.lines().chain(on_host.lines());
        let features: Vec<&str> = both.filter_map(|line| line.strip_suffix(package)).collect();
        let revision = package.rsplit_once('#').and_then(|(_, digits)| digits.get(..7));
        let (name, features) = (package.split(' ').next()?, features.concat().replace(',', " "));
        Some(format!("{name} {} {features}\n", revision.unwrap_or_default()))
    };
    Ok(on_gpu.lines().skip(1).filter_map(line).collect())
}
