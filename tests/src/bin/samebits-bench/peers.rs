//! The peers: what users would run instead of samebits. Python scripts measure them.
//!
//! The scripts are embedded, so that the benchmark also runs from a bundle, which has no sources.

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Peers {
    /// `None` if the peers are left out.
    python: Option<PathBuf>,
    /// What each group of `gpu_peers.py` printed, or why it failed.
    groups: RefCell<HashMap<&'static str, Result<String, String>>>,
}

fn printed(command: &mut Command) -> Result<String> {
    let output = command.output().context("cannot start Python")?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", errors.lines().last().unwrap_or("it failed"));
    Ok(String::from_utf8(output.stdout)?)
}

impl Peers {
    pub fn new(python: Option<PathBuf>) -> Self {
        Self { python, groups: RefCell::default() }
    }

    pub fn are_wanted(&self) -> bool {
        self.python.is_some()
    }

    /// The results of a group of `gpu_peers.py`, which is run once.
    fn group(&self, group: &'static str) -> Option<Result<Vec<Value>>> {
        let mut command = Command::new(self.python.as_ref()?);
        command.args(["-c", include_str!("../../../../python/benches/gpu_peers.py"), group]);
        let mut groups = self.groups.borrow_mut();
        let lines = groups
            .entry(group)
            .or_insert_with(|| printed(&mut command).map_err(|error| error.to_string()));
        let parse = |lines: &String| {
            lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
        };
        Some(lines.as_ref().map(parse).map_err(|error| anyhow!("{error}")))
    }

    /// The name of the fastest peer at one `work` of a group of `gpu_peers.py`, and its rate in that
    /// script's unit. `None` if the peers are left out.
    pub fn best_on_gpu(&self, group: &'static str, work: &str) -> Option<(String, Result<f64>)> {
        let best = self.group(group)?.and_then(|results| {
            let own = results.iter().filter(|result| result["work"] == work);
            let rates = own.filter_map(|result| {
                Some((result["peer"].as_str()?.to_owned(), result["rate"].as_f64()?))
            });
            rates.max_by(|a, b| a.1.total_cmp(&b.1)).context("it gave no rate")
        });
        Some(best.map_or_else(
            |error| ("the best peer".into(), Err(error)),
            |(name, rate)| (name, Ok(rate)),
        ))
    }

    /// `name`, with the rate of `det` or `fsum` on one core, in millions of items a second.
    pub fn numpy(&self, work: &str, name: &str) -> Option<(String, Result<f64>)> {
        let mut command = Command::new(self.python.as_ref()?);
        command.args(["-c", include_str!("time_numpy.py"), work]).env("OPENBLAS_NUM_THREADS", "1");
        Some((
            name.into(),
            printed(&mut command).and_then(|rate| Ok(rate.trim().parse::<f64>()? / 1e6)),
        ))
    }

    /// The seconds that astroz takes to propagate a file's element sets over `steps` steps of 1 s.
    pub fn astroz(&self, file: &Path, steps: u64, threads: Option<u32>) -> Option<Result<f64>> {
        let mut command = Command::new(self.python.as_ref()?);
        command.args(["-c", include_str!("time_astroz.py")]).arg(file).arg(steps.to_string());
        command.envs(threads.map(|threads| ("ASTROZ_THREADS", threads.to_string())));
        Some(printed(&mut command).and_then(|seconds| Ok(seconds.trim().parse()?)))
    }

    /// Prints the card's rates of copying and of f64 arithmetic, which bound every kernel.
    pub fn print_ceilings(&self) {
        match self.group("ceilings") {
            None => {}
            Some(Err(error)) => println!("\nThe card's ceilings: not measured ({error})"),
            Some(Ok(results)) => {
                println!("\nThe card's ceilings:");
                results.iter().for_each(|result| println!("{result}"));
            }
        }
    }
}
