//! The Rust examples of release 0.1.0, taken from git, and built unchanged against this checkout.

use super::tutorial::package_of;
use crate::support::{Ran, Suite, checkout};
use anyhow::{Result, ensure};
use std::process::Command;

const RELEASE: &str = "c17a32a";

pub fn register(suite: &mut Suite) {
    let lack = git(&["cat-file", "-e", RELEASE]).err();
    let why = lack.map(|_| format!("this checkout's history lacks commit {RELEASE}"));
    suite.unless_lacking(why, "SAMEBITS_REQUIRE_HISTORY", |suite| {
        suite.once(its_tutorial_and_rustdoc_examples_run);
    });
}

fn git(words: &[&str]) -> Result<String> {
    let ran = Ran::of(Command::new("git").current_dir(checkout()).args(words))?;
    ensure!(ran.code == Some(0), "git {words:?}: {}", ran.stderr);
    Ok(ran.stdout)
}

/// The examples in the release's doc comments that rustdoc runs, each as a block that gives a `Result`.
fn rustdoc_examples() -> Result<Vec<String>> {
    let comments = git(&["grep", "-h", "-E", "^ *//[/!]", RELEASE, "--", "host/src"])?;
    let shown =
        |line: &str| line.trim_start()[3..].trim_start().trim_start_matches("# ").to_owned() + "\n";
    let text: String = comments.lines().map(shown).collect();
    let blocks = text.split("```").skip(1).step_by(2);
    Ok(blocks
        .filter(|block| block.starts_with('\n'))
        .map(|block| format!("{{{block}}}?;\n"))
        .collect())
}

fn its_tutorial_and_rustdoc_examples_run() -> Result<()> {
    let package = package_of(&git(&["show", &format!("{RELEASE}:docs/tutorial.md")])?, "released")?;
    let ran = package.run("run")?;
    ensure!(ran.stdout.contains(": -0.7357588823428847\nthe same bits as on cpu"), "{ran:?}");
    ensure!(package.run("run --example more")?.stdout.starts_with("all right on "));
    package.run("build --example speed")?;

    let examples = rustdoc_examples()?;
    ensure!(examples.len() == 7, "{examples:?}");
    let main = format!("fn main() -> samebits::Result<()> {{\n{}Ok(())\n}}", examples.concat());
    package.write("examples/rustdoc.rs", &main)?;
    package.run("run --example rustdoc").map(drop)
}
