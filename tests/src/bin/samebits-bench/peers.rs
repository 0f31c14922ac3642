//! What users would run instead, measured by Python scripts.

use anyhow::{Context, Result, ensure};
use samebits_tests::shared_folder;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Peers {
    /// `None` if the peers are left out.
    python: Option<PathBuf>,
}

fn printed(command: &mut Command) -> Result<String> {
    let output = command.output().context("cannot start Python")?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", errors.lines().last().unwrap_or("it failed"));
    Ok(String::from_utf8(output.stdout)?)
}

impl Peers {
    pub fn new(python: Option<PathBuf>) -> Self {
        Self { python }
    }

    pub fn are_wanted(&self) -> bool {
        self.python.is_some()
    }

    fn group(python: &Path, group: &str) -> Result<Vec<Value>> {
        let script = shared_folder().join("peers/gpu_peers.py");
        let lines = printed(Command::new(python).arg(script).arg(group))?;
        Ok(lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
    }

    /// The rate of one peer in a group of `gpu_peers.py`, in that script's unit.
    pub fn on_gpu(&self, group: &str, peer: &str) -> Option<(String, Result<f64>)> {
        let rate = Self::group(self.python.as_ref()?, group).and_then(|results| {
            let result = results.iter().find(|result| result["peer"] == peer);
            result.and_then(|result| result["rate"].as_f64()).context("it gave no rate")
        });
        Some((peer.into(), rate))
    }

    /// The seconds that astroz takes to propagate a file over some steps of a second.
    pub fn astroz(&self, file: &Path, steps: u64, threads: Option<u32>) -> Option<Result<f64>> {
        let mut command = Command::new(self.python.as_ref()?);
        command.args(["-c", include_str!("time_astroz.py")]).arg(file).arg(steps.to_string());
        command.envs(threads.map(|threads| ("ASTROZ_THREADS", threads.to_string())));
        Some(printed(&mut command).and_then(|seconds| Ok(seconds.trim().parse()?)))
    }

    pub fn print_ceilings(&self) {
        match self.python.as_ref().map(|python| Self::group(python, "ceilings")) {
            None => {}
            Some(Err(error)) => println!("\nThe card's ceilings: not measured ({error})"),
            Some(Ok(results)) => {
                println!("\nThe card's ceilings:");
                results.iter().for_each(|result| println!("{result}"));
            }
        }
    }
}
