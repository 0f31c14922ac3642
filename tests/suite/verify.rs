//! `samebits verify`, and the comparison of devices.

use crate::support::{Folder, Ran, Suite, checkout};
use anyhow::Result;
use samebits::arrays::Div;
use samebits::device::InstructionSet;
use samebits::kernels::arrays::Pairwise;
use samebits::{Device, compare, compare_with};
use std::collections::BTreeSet;

pub fn register(suite: &mut Suite) {
    suite.on_each_device(verify_passes_and_fails_for_one_ulp);
    suite.on_each_device(a_difference_is_reported_with_its_input_and_bits);
    suite.on_each_device(a_short_sweep_agrees);
    suite.with_toolchain(|suite| suite.once(verify_launches_every_built_in_kernel));
}

fn verify_passes_and_fails_for_one_ulp(device: &Device) -> Result<()> {
    let folder = Folder::on(device)?;
    let ran = Ran::of(&mut folder.command("verify --spoil"))?;
    let settings = if device.is_gpu() { 3 } else { 3 * InstructionSet::available().len() };
    let count = |word| ran.stdout.matches(word).count();
    assert_eq!(
        (ran.code, count("DIFFERS"), count("same")),
        (Some(1), 1, 13 * settings - 1),
        "{}",
        ran.stdout
    );
    assert!(
        ran.stdout.lines().last().unwrap().starts_with("DIFFERS")
            && ran.stderr.contains("differ in 1 of"),
        "{ran:?}"
    );
    assert_eq!(folder.json("verify")?["same"], true);
    Ok(())
}

fn verify_launches_every_built_in_kernel() -> Result<()> {
    let summary = Folder::new()?.json("verify")?;
    let checks = summary["settings"][0]["checks"].as_array().unwrap();
    let launched = checks.iter().flat_map(|check| check["kernels"].as_array().unwrap());
    let launched: BTreeSet<&str> = launched.filter_map(|name| name.as_str()).collect();
    let mut ptx = String::new();
    for file in std::fs::read_dir(checkout().join("gpu-kernels/ptx"))? {
        ptx += &std::fs::read_to_string(file?.path())?;
    }
    let entries =
        ptx.lines().filter_map(|line| line.strip_prefix(".visible .entry ")?.strip_suffix('('));
    let entries: BTreeSet<&str> = entries.collect();
    assert!(entries == launched, "{:?}", entries.symmetric_difference(&launched));
    Ok(())
}

fn a_difference_is_reported_with_its_input_and_bits(device: &Device) -> Result<()> {
    let (plain, a) = (Device::cpu_with(InstructionSet::Baseline, 1)?, [1.0, 0.0, 3.0]);
    assert_eq!(compare::<Pairwise<Div, f64>>([&plain, device], (), (), (&a, &a))?, None);

    let run =
        |on: &Device| Ok(vec![0.5, if std::ptr::eq(on, device) { 1f64.next_up() } else { 1.0 }]);
    let difference = compare_with([&plain, device], run, |index| a[index].to_string())?.unwrap();
    let expected = format!(
        "element 1 differs, for the input 0\n  {plain}: 1.0, bits 0x3ff0000000000000\n  {device}: 1.0000000000000002, bits 0x3ff0000000000001"
    );
    assert_eq!(difference.to_string(), expected);
    Ok(())
}

fn a_short_sweep_agrees(device: &Device) -> Result<()> {
    let plain = Device::cpu_with(InstructionSet::Baseline, 2)?;
    let found = samebits::verify::sweep([&plain, device], 200_000, 100_000, |_| ())?;
    let least = |function: &str| if function.starts_with("libm") { 12_500 } else { 100_000 };
    assert!(
        found.len() == 32
            && found
                .iter()
                .all(|sweep| sweep.inputs >= least(&sweep.function) && sweep.difference.is_none()),
        "{found:?}"
    );
    Ok(())
}
