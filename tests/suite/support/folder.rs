//! Running `samebits` in a temporary folder.

use super::{Row, rows_of};
use anyhow::{Context, Result, ensure};
use samebits::Device;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// A temporary folder to run commands in, on one device.
pub struct Folder {
    folder: TempDir,
    device: &'static str,
}

/// The exit code and output of a finished process.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// An empty folder, whose commands run on the CPU.
    pub fn new() -> Result<Self> {
        Self::on(&Device::cpu())
    }

    pub fn on(device: &Device) -> Result<Self> {
        Ok(Self { folder: TempDir::new()?, device: if device.is_gpu() { "gpu" } else { "cpu" } })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<PathBuf> {
        fs::write(self.path(name), bytes)?;
        Ok(self.path(name))
    }

    /// Copies a file in, under its own name.
    pub fn take(&self, file: &Path) -> Result<PathBuf> {
        self.write(&file.file_name().context("no name")?.to_string_lossy(), fs::read(file)?)
    }

    pub fn text(&self, name: &str) -> Result<String> {
        Ok(fs::read_to_string(self.path(name))?)
    }

    pub fn rows(&self, name: &str) -> Result<Vec<Row>> {
        rows_of(&self.path(name))
    }

    pub fn names(&self) -> Result<Vec<String>> {
        let name =
            |entry: std::io::Result<fs::DirEntry>| Ok(entry?.file_name().display().to_string());
        let mut names = fs::read_dir(&self.folder)?.map(name).collect::<Result<Vec<_>>>()?;
        names.sort();
        Ok(names)
    }

    /// The command `samebits WORDS`, on this folder's device unless the words name one.
    pub fn command(&self, words: &str) -> Command {
        let built = env!("CARGO_BIN_EXE_samebits-under-test");
        let mut command = Command::new(std::env::var_os("SAMEBITS_BIN").unwrap_or(built.into()));
        command.current_dir(&self.folder).args(words.split_whitespace());
        if !words.contains("--device") {
            command.args(["--device", self.device]);
        }
        command
    }

    /// Runs a command that must succeed.
    pub fn run(&self, words: &str) -> Result<Ran> {
        let ran = Ran::of(&mut self.command(words))?;
        ensure!(ran.code == Some(0), "`{words}` failed: {ran:?}");
        Ok(ran)
    }

    pub fn json(&self, words: &str) -> Result<serde_json::Value> {
        Ok(serde_json::from_str(&self.run(&format!("{words} --json"))?.stdout)?)
    }

    /// Runs a command that must be refused as bad input, with `cause` in its message.
    pub fn refuses(&self, words: &str, cause: &str) -> Result<()> {
        let ran = Ran::of(&mut self.command(words))?;
        ensure!(
            ran.code == Some(2) && ran.stderr.contains(cause) && ran.stdout.is_empty(),
            "`{words}` should be refused with `{cause}`: {ran:?}"
        );
        Ok(())
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Result<Self> {
        let output = command.output()?;
        let (stdout, stderr) =
            (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
        Ok(Self { code: output.status.code(), stdout, stderr })
    }
}
