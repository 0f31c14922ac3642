//! Records where this source came from, for `src/scaffold` to point new crates at.

use crate::git;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// What a new crate is built from, relative to the root of the checkout.
const SOURCES: [&str; 5] = ["Cargo.toml", "gpu-kernels", "host/device", "ptx-build", "patches"];

/// Sets the `SAMEBITS_ORIGIN_*` variables, each empty if it is unknown, and writes the workspace's
/// path and pinned versions to `out`.
pub fn record(out: &Path) -> io::Result<()> {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("Cargo sets it"));
    let root = package.parent().unwrap_or(&package);
    // Checkouts that share a target folder can share this script's output, so the library's own
    // `CARGO_MANIFEST_DIR` may not be the folder that the variables describe.
    fs::write(out.join("origin-folder"), root.to_string_lossy().as_bytes())?;
    for name in ["Cargo.lock", "rust-toolchain.toml"] {
        // A vendored copy of this package has no workspace around it.
        fs::write(out.join(name), fs::read(root.join(name)).unwrap_or_default())?;
        watch(&root.join(name));
    }

    // Cargo leaves this mark in each checkout that it makes of a git URL.
    let is_cached = root.join(".cargo-ok").exists();
    let (url, commit) = if is_cached {
        of_cargos_checkout(root)
    } else if env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        // Only release builds are installed. The others are spared a rebuild after every commit.
        of_clone(root).map_or((None, None), |(url, commit)| (url, Some(commit)))
    } else {
        (None, None)
    };
    let url = url.and_then(|url| git::public_url(&url));
    println!("cargo::rustc-env=SAMEBITS_ORIGIN_URL={}", url.unwrap_or_default());
    println!("cargo::rustc-env=SAMEBITS_ORIGIN_COMMIT={}", commit.unwrap_or_default());
    println!("cargo::rustc-env=SAMEBITS_ORIGIN_IS_CACHED={is_cached}");
    Ok(())
}

/// Cargo would run this script in every build if it were told to watch a missing file.
fn watch(path: &Path) {
    if path.exists() {
        println!("cargo::rerun-if-changed={}", path.display());
    }
}

/// The URL and commit of `git/checkouts/NAME/SHORT_COMMIT` in cargo's home. It is a clone of
/// `git/db/NAME`, which has no remote, but has the URL at the end of each line of `FETCH_HEAD`.
fn of_cargos_checkout(root: &Path) -> (Option<String>, Option<String>) {
    let url = || {
        let database = root.ancestors().nth(3)?.join("db").join(root.parent()?.file_name()?);
        let fetched = fs::read_to_string(database.join("FETCH_HEAD")).ok()?;
        fetched.lines().next()?.split_whitespace().last().map(String::from)
    };
    // Cargo does not need git to be installed.
    let short_commit = || Some(root.file_name()?.to_str()?.to_owned());
    (url(), git::head(root).or_else(short_commit))
}

/// A clone's commit, unless its sources have been edited, and the URL of its `origin` if the commit
/// is on one of the branches there.
fn of_clone(root: &Path) -> Option<(Option<String>, String)> {
    let commit = git::head(root)?;
    SOURCES.iter().for_each(|name| watch(&root.join(name)));
    for name in ["HEAD", "logs/HEAD", "refs/remotes/origin"] {
        watch(&root.join(git::output(root, &["rev-parse", "--git-path", name])?));
    }
    // Without the first flag, git would write to the index.
    let status = [&["--no-optional-locks", "status", "--porcelain", "--"], &SOURCES[..]].concat();
    git::output(root, &status).filter(String::is_empty)?;
    let branches = ["for-each-ref", "--contains", "HEAD", "refs/remotes/origin"];
    let url = git::output(root, &branches)
        .filter(|branches| !branches.is_empty())
        .and_then(|_| git::output(root, &["config", "remote.origin.url"]));
    Some((url, commit))
}
