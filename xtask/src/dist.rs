//! The release archive and the Python wheel.

use crate::{cargo, empty_folder, printed, root, run};
use anyhow::{Context, Result};
use flate2::{Compression, write::GzEncoder};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "samebits.bash"),
    ("zsh", "_samebits"),
    ("fish", "samebits.fish"),
    ("powershell", "samebits.ps1"),
];
const NOTICES: &str = "THIRD-PARTY-LICENSES";

pub fn build() -> Result<()> {
    crate::ptx::ensure_fresh()?;
    printed(Command::new("maturin").arg("--version"))
        .context("the wheel needs `pip install maturin`")?;
    let metadata = printed(cargo().args(["metadata", "--format-version=1", "--locked"]))?;
    let metadata: Value = serde_json::from_slice(&metadata)?;
    let target = metadata["target_directory"].as_str().context("cargo names no target folder")?;
    let target = Path::new(target);
    let folder = empty_folder(target.join("dist"))?;

    run(cargo().args(["build", "--release", "--locked", "--package", "samebits"]))?;
    let (program, notices) = (format!("samebits{EXE_SUFFIX}"), notices(&metadata)?);
    let built = target.join("release").join(&program);
    let mut files =
        vec![(program, fs::read(&built)?), (NOTICES.into(), notices.clone().into_bytes())];
    for name in
        ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE", "examples/example-mask.xml"]
    {
        files.push((name.into(), fs::read(root().join(name))?));
    }
    for page in sorted_files(&root().join("docs"))? {
        let name = format!("docs/{}", page.file_name().unwrap_or_default().display());
        files.push((name, fs::read(&page)?));
    }
    for (shell, name) in COMPLETIONS {
        let script = printed(Command::new(&built).args(["completions", shell]))?;
        files.push((format!("completions/{name}"), script));
    }
    archive(&folder, &format!("samebits-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION")), &files)?;

    // maturin packs the notices from the Python package's folder, where git ignores them.
    fs::write(root().join("python/samebits").join(NOTICES), notices)?;
    run(Command::new("maturin")
        .current_dir(root())
        .args(["build", "--release", "--out"])
        .arg(&folder))?;
    sorted_files(&folder)?.iter().for_each(|file| println!("{}", file.display()));
    Ok(())
}

fn sorted_files(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    Ok(paths.into_iter().filter(|path| path.is_file()).collect())
}

/// Writes `name.tar.gz` in `folder`. The first file is the program, and is made executable.
fn archive(folder: &Path, name: &str, files: &[(String, Vec<u8>)]) -> Result<()> {
    let file = File::create(folder.join(format!("{name}.tar.gz")))?;
    let mut archive = tar::Builder::new(GzEncoder::new(file, Compression::default()));
    let now = std::time::UNIX_EPOCH.elapsed()?.as_secs();
    for (index, (path, bytes)) in files.iter().enumerate() {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(if index == 0 { 0o755 } else { 0o644 });
        header.set_mtime(now);
        archive.append_data(&mut header, format!("{name}/{path}"), &bytes[..])?;
    }
    Ok(archive.into_inner()?.finish().map(drop)?)
}

/// The third-party notices: the licence of each crate in the program or the wheel, followed by each
/// distinct licence text.
fn notices(metadata: &Value) -> Result<String> {
    let tree = "tree --locked --package samebits-python --edges normal,build --prefix none";
    let tree = String::from_utf8(printed(cargo().args(tree.split(' ')))?)?;
    let used: BTreeSet<_> =
        tree.lines().map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ")).collect();
    let (mut notices, mut texts) =
        (String::from("samebits is built with these crates.\n\n"), BTreeMap::<_, Vec<_>>::new());
    for package in metadata["packages"].as_array().into_iter().flatten() {
        let field = |key: &str| package[key].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        if package["source"].is_null() || !used.contains(&name) {
            continue;
        }
        notices += &format!("{name}: {}\n", field("license"));
        let folder =
            Path::new(field("manifest_path")).parent().context("a manifest has no folder")?;
        for entry in walkdir::WalkDir::new(folder).max_depth(3).sort_by_file_name() {
            let entry = entry?;
            let file = entry.file_name().to_string_lossy().to_uppercase();
            if entry.file_type().is_file()
                && ["LICENSE", "LICENCE", "COPYING", "NOTICE"]
                    .iter()
                    .any(|word| file.contains(word))
            {
                let text = String::from_utf8_lossy(&fs::read(entry.path())?).trim().to_owned();
                texts.entry(text).or_default().push(name.clone());
            }
        }
    }
    for (text, names) in texts {
        notices += &format!("\n======== {}\n\n{text}\n", names.join(", "));
    }
    Ok(notices)
}
