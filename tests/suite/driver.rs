//! Uses a mock driver to test broken drivers and full or slow cards, and how `auto` responds to them.

use crate::support::{Folder, Ran, Suite};
use anyhow::{Result, ensure};
use std::process::Command;

pub fn register(suite: &mut Suite) {
    suite.with_toolchain(|suite| {
        suite.once(a_failure_is_named_and_auto_takes_the_cpu);
        suite.once(auto_weighs_the_cards_memory_and_f64_rate);
    });
}

/// A driver with one card, whose call in `$FAILING` returns the status in `$STATUS`. Other variables
/// describe the card. It runs no kernel.
const DRIVER: &str = r#"
fn setting<T: std::str::FromStr>(name: &str, usual: T) -> T {
    std::env::var(name).ok().and_then(|text| text.parse().ok()).unwrap_or(usual)
}
macro_rules! calls {
    ($($name:ident $(=> $type:ty = $value:expr)?),*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(_first: *mut u8) -> u32 {
            $(unsafe { _first.cast::<$type>().write($value) };)?
            if setting("FAILING", String::new()) == stringify!($name) { setting("STATUS", 0) } else { 0 }
        }
    )*};
}
calls!(cuInit, cuDeviceGetCount => i32 = 1, cuDeviceGet => i32 = 0,
    cuDeviceTotalMem_v2 => usize = 8 << 30, cuDeviceGetName => [u8; 5] = *b"Mock\0",
    cuDevicePrimaryCtxRetain, cuDevicePrimaryCtxRelease_v2, cuCtxSetCurrent, cuModuleLoadData,
    cuModuleUnload, cuStreamCreateWithPriority, cuStreamDestroy_v2, cuMemAlloc_v2,
    cuMemGetInfo_v2 => usize = setting("FREE", 8 << 30));

#[unsafe(no_mangle)]
unsafe extern "C" fn cuDeviceGetAttribute(value: *mut i32, attribute: u32) -> u32 {
    let answer = match attribute {
        13 => 1_500_000,
        16 => setting("MULTIPROCESSORS", 100),
        75 => 8,
        76 => 6,
        87 => setting("F32_PER_F64", 2),
        _ => 0,
    };
    unsafe { value.write(answer) };
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuGetErrorName(status: u32, text: *mut *const u8) -> u32 {
    unsafe { text.write(format!("NAME_OF_{status}\0").leak().as_ptr()) };
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuGetErrorString(_: u32, text: *mut *const u8) -> u32 {
    unsafe { text.write(b"its words\0".as_ptr()) };
    0
}
"#;

/// Long enough for `auto` to want a GPU.
const STUDY: &str = "coverage --constellation starlink-gen2 --station 0,0 --exclusion 9 \
    --min-elevation 25 --duration 4h --threads 1 --json --quiet";

/// A folder with the mock driver, and beside it a `libcuda.so` that is no driver, as the toolkit has.
fn folder_with_driver() -> Result<Folder> {
    let folder = Folder::new()?;
    for (library, source) in [("libcuda.so.1", DRIVER), ("libcuda.so", "")] {
        let mut rustc = Command::new(std::path::Path::new(env!("CARGO")).with_file_name("rustc"));
        rustc.args(["--edition=2024", "--crate-type=cdylib", "-o"]).arg(folder.path(library));
        rustc.arg(folder.write("driver.rs", source)?);
        ensure!(rustc.status()?.success(), "the mock {library} does not compile");
    }
    Ok(folder)
}

fn run(folder: &Folder, words: &str, settings: &[(&str, &str)]) -> Result<Ran> {
    let mut command = folder.command(words);
    Ran::of(command.env("LD_LIBRARY_PATH", folder.path("")).envs(settings.iter().copied()))
}

fn a_failure_is_named_and_auto_takes_the_cpu() -> Result<()> {
    let folder = folder_with_driver()?;
    let expected = folder.run(STUDY)?.stdout;
    for (failing, status, cause) in [
        ("cuInit", "3", "start such workers with spawn"),
        ("cuInit", "34", "the CUDA toolkit's stub"),
        ("cuInit", "803", "reboot"),
        ("cuModuleLoadData", "222", "too old for this PTX"),
        ("cuDevicePrimaryCtxRetain", "46", "busy"),
        ("cuDevicePrimaryCtxRetain", "2", "memory is full"),
        ("cuStreamCreateWithPriority", "810", "error 810, NAME_OF_810: its words"),
        // These come once the study has started.
        ("cuMemAlloc_v2", "2", "out of memory"),
        ("cuMemAlloc_v2", "226", "error 226, NAME_OF_226: its words"),
        ("cuMemAlloc_v2", "700", "error 700, NAME_OF_700"),
        ("cuMemAlloc_v2", "900", "error 900, NAME_OF_900"),
    ] {
        let settings = [("FAILING", failing), ("STATUS", status)];
        let ran = run(&folder, &format!("{STUDY} --device gpu"), &settings)?;
        ensure!(ran.code == Some(1) && ran.stderr.contains(cause), "{ran:?}");
        let ran = run(&folder, &format!("{STUDY} --device auto"), &settings)?;
        let is_told =
            ran.stderr.starts_with("warning: using the CPU") && ran.stderr.contains(cause);
        ensure!(is_told && ran.stdout == expected, "{ran:?}");
    }
    // An output file that was begun on the GPU is started again on the CPU.
    let alpha =
        "alpha --constellation starlink-gen2 --station 0,0 --duration 6h --threads 1 --below 0.1";
    let full = [("FAILING", "cuMemAlloc_v2"), ("STATUS", "2")];
    let ran = run(&folder, &format!("{alpha} -o auto.csv --device auto"), &full)?;
    ensure!(ran.stderr.contains("using the CPU"), "{ran:?}");
    folder.run(&format!("{alpha} -o cpu.csv"))?;
    assert!(folder.text("auto.csv")? == folder.text("cpu.csv")?);

    // A machine with no GPU has nothing to be warned of.
    let none = [("FAILING", "cuInit"), ("STATUS", "100")];
    let ran = run(&folder, &format!("{STUDY} --device auto"), &none)?;
    ensure!(ran.stderr.is_empty() && ran.stdout == expected, "{ran:?}");
    Ok(())
}

fn auto_weighs_the_cards_memory_and_f64_rate() -> Result<()> {
    let folder = folder_with_driver()?;
    let choice = |settings: &[(&str, &str)]| -> Result<String> {
        let words = format!("{} --device auto", STUDY.replace(" --quiet", ""));
        let failing = [("FAILING", "cuMemAlloc_v2"), ("STATUS", "2")];
        Ok(run(&folder, &words, &[settings, &failing].concat())?.stderr)
    };
    assert!(choice(&[])?.starts_with("device: gpu:0 (Mock)"));
    assert!(choice(&[("FREE", "104857600")])?.contains("has only 100 MiB of memory free"));
    // 4 × 128 lanes at 1.5 GHz and a 64th of the rate are about one core.
    let slow = [("MULTIPROCESSORS", "4"), ("F32_PER_F64", "64")];
    assert!(choice(&slow)?.starts_with("device: cpu"));
    let listed = run(&folder, "devices --json", &slow)?.stdout;
    let listed: serde_json::Value = serde_json::from_str(&listed)?;
    assert_eq!(listed["gpus"][0]["f64_per_second"], 12e9);
    Ok(())
}
