//! The crate that `samebits new` writes.

use crate::support::{Folder, Package, Ran, Suite, checkout};
use anyhow::{Context, Result, ensure};
use samebits::Device;
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::Command;

pub fn register(suite: &mut Suite) {
    suite.once(the_crate_is_tidy_and_gives_the_potential_of_a_rod);
    suite.once(a_git_source_gives_every_crate_and_patch);
    suite.once(any_folder_gives_a_valid_package);
    suite.once(a_path_stays_text);
    suite.once(credentials_are_not_written);
    suite.once(a_refusal_writes_nothing);
}

/// Runs `samebits new`, with arguments that may hold spaces, and returns its report.
fn new(folder: &Folder, arguments: &[&str]) -> Result<Value> {
    let ran = Ran::of(folder.command("new --json").args(arguments))?;
    ensure!(ran.code == Some(0), "{arguments:?}: {ran:?}");
    Ok(serde_json::from_str(&ran.stdout)?)
}

/// Runs a command that must succeed with no warning, and returns what it prints.
fn printed(command: &mut Command) -> Result<String> {
    let ran = Ran::of(command)?;
    ensure!(ran.code == Some(0) && !ran.stderr.contains("warning"), "{command:?}: {ran:?}");
    Ok(ran.stdout)
}

/// Runs cargo on the crate in a subfolder of a package's folder.
fn cargo(outer: &Package, name: &str, words: &str) -> Result<String> {
    printed(outer.cargo(words).current_dir(outer.folder.path(name)))
}

/// Each package that cargo finds for the crate in a subfolder.
fn packages(outer: &Package, name: &str, flags: &str) -> Result<Vec<Value>> {
    let metadata = cargo(outer, name, &format!("metadata --format-version=1 {flags}"))?;
    Ok(serde_json::from_value(serde_json::from_str::<Value>(&metadata)?["packages"].take())?)
}

/// Copies the files of the checkout that git tracks or would add.
fn copy_checkout(to: &Path) -> Result<()> {
    let list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    let names = printed(Command::new("git").current_dir(checkout()).args(list))?;
    for name in names.split('\0').filter(|name| checkout().join(name).is_file()) {
        fs::create_dir_all(to.join(name).with_file_name(""))?;
        fs::copy(checkout().join(name), to.join(name))?;
    }
    Ok(())
}

fn the_crate_is_tidy_and_gives_the_potential_of_a_rod() -> Result<()> {
    let (outer, name) = (Package::new()?, "2 Rods");
    outer.write("Cargo.toml", "[workspace]\n")?;
    let summary = printed(outer.folder.command("new").arg(name))?;
    ensure!(
        summary.contains("my-2-rods") && summary.ends_with("cargo run --release\n"),
        "{summary}"
    );

    let output = cargo(&outer, name, "run")?;
    let device = Device::gpu(0).unwrap_or(Device::cpu());
    ensure!(output.starts_with(&format!("device: {device}\n")), "{output}");
    let number = |label: &str| -> Result<f64> {
        Ok(output.lines().find_map(|line| line.strip_prefix(label)).context("no line")?.parse()?)
    };
    // The integral of 1 / √(1 + x²) from 0 to 1 is ln(1 + √2). The midpoint rule errs by 1.5e-14.
    ensure!((number("potential of the rod: ")? + 0.881_373_587_019_543).abs() < 2e-14, "{output}");
    ensure!((number("potential of the first piece: ")? + 1e-6).abs() < 1e-18, "{output}");

    cargo(&outer, name, "fmt --check")?;
    cargo(&outer, name, "clippy --all-targets")?;
    let tested = fs::read_to_string(checkout().join("Cargo.lock"))?;
    let locked = outer.folder.text(&format!("{name}/Cargo.lock"))?;
    let untested =
        locked.lines().find(|line| line.starts_with("checksum") && !tested.contains(line));
    ensure!(untested.is_none(), "{untested:?}");
    Ok(())
}

/// `.ci/install` also builds and runs such a crate.
fn a_git_source_gives_every_crate_and_patch() -> Result<()> {
    let outer = Package::new()?;
    let clone = outer.folder.path("a clone");
    copy_checkout(&clone)?;
    let git = |words: &str| {
        let settings = "-c user.name=test -c user.email=test@example.org -c commit.gpgsign=false";
        printed(
            Command::new("git")
                .current_dir(&clone)
                .args(settings.split(' '))
                .args(words.split(' ')),
        )
    };
    for words in ["init --quiet", "add .", "commit -m first", "commit --allow-empty -m second"] {
        git(words)?;
    }
    let (first, second) = (git("rev-parse HEAD~")?, git("rev-parse HEAD")?);
    let url = format!("file://{}", clone.display()).replace(' ', "%20");

    new(&outer.folder, &["tip", "--source", &url])?;
    new(&outer.folder, &["pinned", "--source", "a clone", "--rev", first.trim()])?;
    for (name, commit) in [("tip", second.trim()), ("pinned", first.trim())] {
        let packages = packages(&outer, name, "--filter-platform=host-tuple")?;
        for wanted in [
            "samebits-kernels",
            "samebits-device",
            "samebits-build",
            "cust_raw",
            "find_cuda_helper",
        ] {
            let found = packages.iter().find(|package| package["name"] == wanted);
            let source = found.and_then(|package| package["source"].as_str()).unwrap_or_default();
            ensure!(
                source.starts_with("git+file://") && source.ends_with(commit),
                "{wanted}: {source}"
            );
        }
    }
    Ok(())
}

fn any_folder_gives_a_valid_package() -> Result<()> {
    let outer = Package::new()?;
    for (folder, package) in [
        ("Heat Flow__v1.2", "heat-flow-v1-2"),
        ("3d", "my-3d"),
        ("Match", "my-match"),
        ("core", "my-core"),
        ("build", "my-build"),
        ("samebits_kernels", "my-samebits-kernels"),
        ("cust-raw", "my-cust-raw"),
        ("熔岩", "my-kernels"),
        ("slash/", "slash"),
    ] {
        ensure!(new(&outer.folder, &[folder])?["package"] == package, "{folder}");
        ensure!(packages(&outer, folder, "--no-deps")?[0]["name"] == package, "{folder}");
    }

    // A shell that is in the folder must see the files, so the folder cannot be replaced.
    let here = outer.folder.path("here");
    fs::create_dir(&here)?;
    let script = r#""$0" new . && ls -A"#;
    let program = outer.folder.command("new").get_program().to_owned();
    let output = printed(Command::new("sh").current_dir(here).args(["-c", script]).arg(program))?;
    ensure!(output.contains("crate here in") && output.contains("\nCargo.toml\n"), "{output}");
    ensure!(!output.contains("partial"), "{output}");
    Ok(())
}

fn a_path_stays_text() -> Result<()> {
    let (outer, odd) = (Package::new()?, "it's \"é\" \\n {kernels}\n[x]");
    copy_checkout(&outer.folder.path(odd))?;
    new(&outer.folder, &["odd", "--source", odd])?;
    let root = outer.folder.path(odd).canonicalize()?;
    let found = packages(&outer, "odd", "--no-deps")?;
    let dependencies = found[0]["dependencies"].as_array().context("no dependencies")?;
    let is_inside =
        |one: &Value| one["path"].as_str().is_some_and(|path| Path::new(path).starts_with(&root));
    ensure!(dependencies.len() == 3 && dependencies.iter().all(is_inside), "{dependencies:?}");
    Ok(())
}

fn credentials_are_not_written() -> Result<()> {
    let folder = Folder::new()?;
    let ran = folder.run("new a --source https://me:secret@example.org/samebits --rev v1")?;
    let manifest = folder.text("a/Cargo.toml")?;
    let wanted = r#"{ git = "https://example.org/samebits", rev = "v1" }"#;
    ensure!(manifest.matches(wanted).count() == 5, "{manifest}");
    ensure!(ran.stderr.contains("credential helper"), "{ran:?}");
    ensure!(!format!("{manifest}{ran:?}").contains("secret"), "{manifest}{ran:?}");
    Ok(())
}

fn a_refusal_writes_nothing() -> Result<()> {
    let folder = Folder::new()?;
    folder.write("notes", "mine")?;
    for (words, cause) in [
        (".", ". exists, and is not an empty folder"),
        ("notes", "notes exists, and is not an empty folder"),
        ("missing/a", "cannot write there"),
        ("a --source .", ". is not a checkout of samebits. Give --source the root folder"),
        ("a --source missing --rev v1", "missing is not a checkout"),
        ("a --source file:///no/such/clone", "/no/such/clone is not a git repository"),
        ("a --source ftp://example.org/samebits", "--source is not a git URL"),
        ("a --rev=", "--rev is empty"),
    ] {
        folder.refuses(&format!("new {words}"), cause)?;
        ensure!(folder.names()? == ["notes"] && folder.text("notes")? == "mine", "{words}");
    }
    Ok(())
}
