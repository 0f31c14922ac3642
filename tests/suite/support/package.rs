//! Running cargo on a package outside the workspace.

use super::{Folder, Ran, checkout};
use anyhow::{Result, ensure};
use std::fs;
use std::process::Command;

/// A package in a temporary folder. What it depends on is built once, and kept between runs.
pub struct Package {
    pub folder: Folder,
}

impl Package {
    /// An empty package, with a copy of the workspace's lockfile so that it gets the same versions.
    pub fn new() -> Result<Self> {
        let folder = Folder::new()?;
        folder.take(&checkout().join("Cargo.lock"))?;
        Ok(Self { folder })
    }

    /// Writes a file, in which `../samebits` stands for the checkout.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        fs::create_dir_all(self.folder.path(name).with_file_name(""))?;
        let root = checkout().display().to_string().replace('\\', "/");
        self.folder.write(name, text.replace("../samebits", &root)).map(drop)
    }

    pub fn cargo(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO"));
        command.current_dir(self.folder.path("")).args(words.split(' ')).arg("--quiet");
        command.env("CARGO_TARGET_DIR", checkout().join("target/tutorial"));
        command.env("CARGO_PROFILE_DEV_DEBUG", "0");
        command
    }

    /// Runs cargo, which must succeed with no warning.
    pub fn run(&self, words: &str) -> Result<Ran> {
        let ran = Ran::of(&mut self.cargo(words))?;
        ensure!(
            ran.code == Some(0) && !ran.stderr.contains("warning"),
            "{words}: {}{}",
            ran.stdout,
            ran.stderr
        );
        Ok(ran)
    }

    /// Runs cargo, which must fail and print each of `messages`.
    pub fn refuses(&self, words: &str, messages: &[&str]) -> Result<()> {
        let ran = Ran::of(&mut self.cargo(words))?;
        for message in messages {
            ensure!(
                ran.code != Some(0) && ran.stderr.contains(message),
                "no `{message}` in {}",
                ran.stderr
            );
        }
        Ok(())
    }
}
