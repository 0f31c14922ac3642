//! The manual's pages on users' kernels, built from the pages themselves.

use crate::support::{Folder, Package, Ran, Suite, checkout};
use anyhow::{Context, Result, ensure};
use samebits::Device;
use std::collections::{BTreeMap, BTreeSet};

const TUTORIAL: &str = include_str!("../../../docs/tutorial.md");
const KINDS: &str = include_str!("../../../docs/kernels.md");
const RANDOM: &str = include_str!("../../../docs/random.md");

pub fn register(suite: &mut Suite) {
    suite.once(the_crate_is_light_and_runs);
    suite.once(the_page_on_random_numbers_runs);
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

/// A page's Rust blocks that declare kernels, and a program of the others, which launch them.
fn library_and_program(page: &str) -> (String, String) {
    let blocks =
        page.split("```").skip(1).step_by(2).filter_map(|code| code.strip_prefix("rust\n"));
    let (kernels, launches): (Vec<_>, Vec<_>) = blocks.partition(|code| code.contains("#[kernel"));
    let program = format!(
        "use {{my_kernels::*, samebits_device::*}};
        fn main() -> Result<()> {{
            let device = Device::gpu(0).unwrap_or(Device::cpu());
            {{{}}}
            print!(\"ran {} blocks\");
            Ok(())
        }}",
        launches.join("}\n{"),
        launches.len()
    );
    (kernels.concat(), program)
}

/// The tutorial's crate, from `samebits new`, with the kernels of the page that follows it.
pub fn package(name: &str) -> Result<Package> {
    let (folder, mut files) = (Folder::new()?, files(TUTORIAL));
    let ran = Ran::of(folder.command("new my-kernels").arg("--source").arg(checkout()))?;
    ensure!(ran.code == Some(0), "{ran:?}");
    for file in ["Cargo.toml", "build.rs"] {
        files.insert(file, folder.text(&format!("my-kernels/{file}"))?);
    }
    let (kernels, program) = library_and_program(KINDS);
    *files.entry("src/lib.rs").or_default() += &kernels;
    files.insert("examples/kinds.rs", program);
    package_with(files, name)
}

/// The package of a version of the tutorial that shows every file.
pub fn package_of(page: &str, name: &str) -> Result<Package> {
    package_with(files(page), name)
}

/// Each test gives its package a name of its own, since they share a target folder.
fn package_with(mut files: BTreeMap<&str, String>, name: &str) -> Result<Package> {
    let package = Package::new()?;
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
    ensure!(package.run("run --example kinds")?.stdout == "ran 9 blocks");
    package.run("build --example speed").map(drop)
}

/// The page shows no launch of these. The mean of each count is 4, and so is its variance.
const MORE_DRAWS: &str = "```rust
    let (mut moved, mut drawn, mut counts) = ([0.0; 1000], [0.0; 1000], [0.0; 1000]);
    Draw::launch(&device, 7, 1000, &mut drawn)?;
    Diffuse::launch(&device, 7, 0, 1000, &[1.0; 1000], &mut moved)?;
    assert_eq!(moved, drawn.map(|normal| 1.0 + 0.1 * normal));
    Photons::launch(&device, 7, 1000, &[4.0; 1000], &mut counts)?;
    assert!((counts.iter().sum::<f64>() - 4000.0).abs() < 4.0 * 4000f64.sqrt());
```";

fn the_page_on_random_numbers_runs() -> Result<()> {
    let package = package("random-numbers")?;
    let (kernels, program) = library_and_program(&format!("{RANDOM}{MORE_DRAWS}"));
    package.write("src/lib.rs", &format!("#![no_std]\n{kernels}"))?;
    package.write("src/main.rs", &program)?;
    package
        .run(RANDOM.lines().find_map(|line| line.strip_prefix("cargo ")).context("no command")?)?;
    ensure!(package.run("run")?.stdout == "ran 2 blocks");
    Ok(())
}
