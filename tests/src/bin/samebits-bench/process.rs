//! Runs the `samebits` program that is in the same folder as this one, as a child process.

use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::{Command, Stdio};

fn command(folder: &Path, words: &str) -> Result<Command> {
    let name = format!("samebits{}", std::env::consts::EXE_SUFFIX);
    let mut command = Command::new(std::env::current_exe()?.with_file_name(name));
    command.current_dir(folder).args(words.split(' ')).arg("--quiet");
    Ok(command)
}

/// What a command that must succeed prints.
pub fn output(folder: &Path, words: &str) -> Result<String> {
    let output = command(folder, words)?.output()?;
    ensure!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// A command's wall time in seconds, and its peak resident memory in MB as Linux reports it.
pub fn seconds_and_megabytes(
    folder: &Path,
    words: &str,
    variables: &[(&str, &str)],
) -> Result<(f64, f64)> {
    let start = std::time::Instant::now();
    let mut child = command(folder, words)?
        .envs(variables.iter().copied())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let (status, mut peak) = (format!("/proc/{}/status", child.id()), None);
    while child.try_wait()?.is_none() {
        let text = std::fs::read_to_string(&status).unwrap_or_default();
        let kibibytes = |key| {
            let line = text.lines().find_map(|line| line.strip_prefix(key))?;
            line.trim_end_matches("kB").trim().parse::<u64>().ok()
        };
        // Some kernels give only the present size.
        peak = peak.max(kibibytes("VmHWM:")).max(kibibytes("VmRSS:"));
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    ensure!(child.wait()?.success(), "{words} failed");
    let kibibytes = peak.context("measuring memory needs Linux's /proc")?;
    Ok((start.elapsed().as_secs_f64(), kibibytes as f64 * 1024.0 / 1e6))
}
