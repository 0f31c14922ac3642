//! The tutorial's crate, built outside the workspace from the page itself, and mistakes made in it.

use crate::support::{Folder, Ran, Suite};
use anyhow::{Result, ensure};
use samebits::Device;
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

pub fn register(suite: &mut Suite) {
    suite.with_toolchain(|suite| suite.once(the_crate_builds_runs_and_refuses_mistakes));
}

/// Each block of code that follows a file's name, joined by file.
fn files() -> BTreeMap<&'static str, String> {
    let parts: Vec<&str> = include_str!("../../docs/tutorial.md").split("```").collect();
    let mut files = BTreeMap::<_, String>::new();
    for [before, code] in parts.as_chunks().0 {
        let name = before
            .trim_end()
            .lines()
            .last()
            .and_then(|line| line.strip_prefix('`')?.strip_suffix('`'));
        if let (Some(name), Some((_, code))) = (name, code.split_once('\n')) {
            *files.entry(name).or_default() += code;
        }
    }
    files
}

const MISTAKES: [(&str, &str); 10] = [
    ("#[shared] struct S { p: *const f64 }", "`*const f64` cannot cross to a device"),
    ("#[shared] struct S { v: Vec<f64> }", "`Vec<f64>` cannot cross to a device"),
    ("#[shared] struct S { x: f64 } impl Drop for S { fn drop(&mut self) {} }", "has a destructor"),
    (
        "#[derive(Clone, Copy, Debug, PartialEq)] struct Any(f64, u32); #[shared] struct S(Any);",
        "`Any` cannot cross to a device",
    ),
    ("#[shared] struct S { a: u32, b: f64 }", "`S` has padding"),
    (
        "fn f(d: Device) { d.run::<Axpy<f64>>(1f32, (), (&[1.0], &[1.0]), &mut [0.0]); }",
        "expected `f64`, found `f32`",
    ),
    (
        "fn f(d: Device) { d.run::<Axpy<f64>>(1.0, (), (&[1f32], &[1.0]), &mut [0.0]); }",
        "From<&[f32; 1]>",
    ),
    ("fn f(d: Device) { d.run::<MassOf>((), (), (&[1],), &mut [0.0]); }", "ArraysOf<(Body,)>"),
    ("#[kernel] fn f(x: f64, out: &mut [f64]) -> f64 { x }", "writes only by returning"),
    ("#[kernel] fn f(x: f64) -> f64 { x }", "declare kernels in the package's library"),
];

fn the_crate_builds_runs_and_refuses_mistakes() -> Result<()> {
    let (folder, root) = (Folder::new()?, Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap());
    ["src", "examples"].iter().try_for_each(|name| std::fs::create_dir(folder.path(name)))?;
    let files = files();
    for (name, text) in &files {
        folder.write(
            name,
            text.replace("../samebits", &root.display().to_string().replace('\\', "/")),
        )?;
    }
    folder.take(&root.join("Cargo.lock"))?;
    // The dependencies are kept between runs.
    let cargo = |words: &str| {
        let mut command = Command::new(env!("CARGO"));
        command.current_dir(folder.path("")).args(words.split(' ')).arg("--quiet");
        Ran::of(
            command
                .env("CARGO_TARGET_DIR", root.join("target/tutorial"))
                .env("CARGO_PROFILE_DEV_DEBUG", "0"),
        )
    };

    let device = Device::gpu(0).unwrap_or(Device::cpu());
    for (words, expected) in [
        ("run", format!("{device}: -0.7357588823428847\nthe same bits as on {}\n", Device::cpu())),
        ("run --example more", format!("all right on {device}\n")),
        ("build --example speed", String::new()),
    ] {
        let ran = cargo(words)?;
        ensure!(
            ran.code == Some(0) && ran.stdout == expected && !ran.stderr.contains("warning"),
            "{words}: {}{}",
            ran.stdout,
            ran.stderr
        );
    }

    let refuses = |words: &str, message: &str| {
        let ran = cargo(words)?;
        ensure!(
            ran.code != Some(0) && ran.stderr.contains(message),
            "no `{message}` in {}",
            ran.stderr
        );
        Ok(())
    };
    for (code, message) in MISTAKES {
        let imports = "use {my_kernels::*, samebits::Device, samebits_kernels::{kernel, shared}};";
        folder.write("examples/wrong.rs", format!("{imports}\n{code}\nfn main() {{}}"))?;
        refuses("build --example wrong", message)?;
    }
    for (from, to, message) in [
        ("/ distance", "% distance", "uses `%` on floats"),
        ("math::exp(-distance)", "(-distance).exp()", "the kernels do not compile for the GPU"),
        ("#![no_std]", "", "must start with #![no_std]"),
    ] {
        folder.write("src/lib.rs", files["src/lib.rs"].replace(from, to))?;
        refuses("build --lib", message)?;
    }
    ensure!(cargo("clean --package my-kernels")?.code == Some(0));
    Ok(())
}
