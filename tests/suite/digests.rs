//! Whole commands against the committed digests of their output, which every device must match.

use crate::support::{Folder, Suite, omm_csv, random_sets, shared};
use anyhow::{Result, ensure};
use samebits::Device;
use samebits_tests::{Random, world_stations};
use sha2::{Digest, Sha256};
use std::fs;

pub fn register(suite: &mut Suite) {
    suite.on_each_device(of_invented_input);
    suite.with_shared_data(|suite| suite.on_each_device(of_published_input));
}

/// Each line is a digest of a command's standard output and the files it writes, then the command.
fn check(folder: &Folder, lines: &str) -> Result<()> {
    let mut changed = String::new();
    for (expected, command) in lines.lines().filter_map(|line| line.split_once(' ')) {
        let mut hash = Sha256::new_with_prefix(folder.run(command)?.stdout);
        if let Some((_, name)) = command.split_once(" -o ") {
            let path = folder.path(name);
            let mut files = match path.is_dir() {
                true => {
                    fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?
                }
                false => vec![path],
            };
            files.sort();
            files.iter().try_for_each(|file| fs::read(file).map(|bytes| hash.update(bytes)))?;
        }
        let got: String = hash.finalize()[..12].iter().map(|byte| format!("{byte:02x}")).collect();
        if got != expected {
            changed += &format!("\n{got} {command}");
        }
    }
    ensure!(changed.is_empty(), "these outputs differ from their digests in tests/data:{changed}");
    Ok(())
}

fn of_invented_input(device: &Device) -> Result<()> {
    let folder = Folder::on(device)?;
    folder.write("sets.csv", omm_csv(&random_sets(&mut Random(14), 300)))?;
    folder.write("v1.toml", crate::filed::VERSION_1)?;
    folder.write("stations.csv", world_stations(140))?;
    folder.write("mask.xml", crate::spectrum::EXAMPLE_MASK)?;
    crate::lava::write_hill(&folder)?;
    let mut random = Random(15);
    for (name, reach) in [("a.txt", 3), ("b.txt", 70)] {
        let numbers = (0..14_400).map(|_| format!("{:e}\n", random.magnitude(-reach, reach)));
        folder.write(name, numbers.collect::<String>())?;
    }
    folder.write(
        "whole.txt",
        (0..1440).map(|_| format!("{}\n", random.bits() as i64)).collect::<String>(),
    )?;
    check(&folder, include_str!("../data/digests-invented.txt"))
}

fn of_published_input(device: &Device) -> Result<()> {
    let folder = Folder::on(device)?;
    for name in [
        "data/starlink.tle",
        "data/active.tle",
        "reference/alpha_geometry.csv",
        "reference/alpha_s1503_sphere.csv",
    ] {
        folder.take(&shared(&format!("orbits/{name}")))?;
    }
    for entry in fs::read_dir(shared("lava/etna-2006"))? {
        folder.take(&entry?.path())?;
    }
    check(&folder, include_str!("../data/digests-published.txt"))
}
