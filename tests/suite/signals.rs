//! Ctrl-C, a hangup and a kill, heeded or ignored.

use crate::support::{Folder, Suite};
use anyhow::{Result, ensure};
use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

pub fn register(suite: &mut Suite) {
    suite.once(a_signal_keeps_the_earlier_file);
    suite.once(a_signal_removes_the_copy_of_a_pipe);
    suite.once(an_ignored_signal_stays_ignored);
}

/// Starts the program, whatever signals the suite itself ignores, and waits for its first file.
fn start(folder: &Folder, ignored: &[&str], words: &str) -> Result<Child> {
    let (own, before) = (folder.command(words), folder.names()?);
    let mut child = Command::new("env")
        .arg("--default-signal")
        .args(ignored.iter().map(|signal| format!("--ignore-signal={signal}")))
        .arg(own.get_program())
        .args(own.get_args())
        .current_dir(folder.path(""))
        .env("TMPDIR", folder.path(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    while folder.names()? == before && child.try_wait()?.is_none() {
        sleep(Duration::from_millis(5));
    }
    Ok(child)
}

fn send(signal: &str, child: &Child) -> Result<()> {
    let kill = format!("kill -{signal} {}", child.id());
    ensure!(Command::new("sh").args(["-c", &kill]).status()?.success(), "{kill} failed");
    Ok(())
}

fn a_signal_keeps_the_earlier_file() -> Result<()> {
    for (signal, code, left) in
        [("INT", Some(130), 0), ("HUP", Some(130), 0), ("TERM", Some(130), 0), ("KILL", None, 1)]
    {
        let folder = Folder::new()?;
        folder.write("out.csv", "earlier")?;
        let words =
            "alpha --constellation kuiper --station 0,0 --duration 9y --below 0.001 -o out.csv -q";
        let mut child = start(&folder, &[], words)?;
        send(signal, &child)?;
        assert_eq!(child.wait()?.code(), code, "{signal}");
        let names = folder.names()?;
        let partial = names
            .iter()
            .filter(|name| name.starts_with(".samebits-") && name.ends_with(".partial"));
        assert_eq!(
            (partial.count(), names.len(), &*folder.text("out.csv")?),
            (left, left + 1, "earlier")
        );
    }
    Ok(())
}

fn a_signal_removes_the_copy_of_a_pipe() -> Result<()> {
    for (ignored, signal) in [(&[][..], "INT"), (&["HUP", "INT"], "TERM")] {
        let folder = Folder::new()?;
        let mut child = start(&folder, ignored, "array sum -")?;
        let _open = child.stdin.take();
        send(signal, &child)?;
        assert_eq!((child.wait()?.code(), folder.names()?.len()), (Some(130), 0), "{signal}");
    }
    Ok(())
}

/// As under `nohup`, or in the background of a script.
fn an_ignored_signal_stays_ignored() -> Result<()> {
    for signal in ["HUP", "INT", "TERM"] {
        let folder = Folder::new()?;
        let mut child = start(&folder, &[signal], "array sum -")?;
        send(signal, &child)?;
        sleep(Duration::from_millis(200));
        ensure!(child.try_wait()?.is_none(), "{signal} ended the run");
        child.stdin.take().expect("it is piped").write_all(b"1.25\n2.5\n")?;
        let ended = child.wait_with_output()?;
        assert_eq!((ended.status.code(), &*ended.stdout), (Some(0), &b"3.75\n"[..]), "{signal}");
    }
    Ok(())
}
