//! The tutorial's crate, built from the page itself.

use crate::support::{Package, Suite};
use anyhow::{Result, ensure};
use samebits::Device;
use std::collections::{BTreeMap, BTreeSet};

pub fn register(suite: &mut Suite) {
    suite.once(the_crate_is_light_and_runs);
}

/// Each block of code that follows a file's name, joined by file.
fn files(page: &str) -> BTreeMap<&str, String> {
    let parts: Vec<&str> = page.split("```").collect();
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

/// The page's package. Each test gives it a name of its own, since they share a target folder.
pub fn package(name: &str) -> Result<Package> {
    package_of(include_str!("../../../docs/tutorial.md"), name)
}

/// The package of some version of the page.
pub fn package_of(page: &str, name: &str) -> Result<Package> {
    let (package, mut files) = (Package::new()?, files(page));
    let manifest = files["Cargo.toml"].replace("\"my-kernels\"", &format!("{name:?}"));
    files.insert("Cargo.toml", manifest + "[lib]\nname = \"my_kernels\"\n");
    files.iter().try_for_each(|(name, text)| package.write(name, text))?;
    Ok(package)
}

fn the_crate_is_light_and_runs() -> Result<()> {
    let package = package("my-kernels")?;
    let tree = package.run("tree --edges normal,build --prefix none --no-dedupe")?.stdout;
    let crates = tree.lines().collect::<BTreeSet<_>>().len();
    ensure!(crates <= 60, "it builds {crates} crates");

    let device = Device::gpu(0).unwrap_or(Device::cpu());
    let ran = package.run("run")?;
    ensure!(ran.stdout.starts_with(&format!("{device}: -0.7357588823428847\n")), "{ran:?}");
    let verdict =
        if device.is_gpu() { "the same bits as on cpu" } else { "nothing to compare with" };
    ensure!(ran.stdout.contains(verdict), "{ran:?}");
    ensure!(package.run("run --example more")?.stdout == format!("all right on {device}\n"));
    ensure!(package.run("run --example polar")?.stdout == "[5.0, 1e200] [0.927, 0.000]\n");
    package.run("build --example speed").map(drop)
}
