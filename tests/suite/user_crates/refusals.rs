//! What could not give the same bits, or would be unsound, must not build.

use super::tutorial;
use crate::support::Suite;
use anyhow::Result;

pub fn register(suite: &mut Suite) {
    suite.once(mistakes_in_a_program_do_not_compile);
    suite.once(mistakes_in_the_library_name_the_kernel_and_the_cure);
}

const IN_A_PROGRAM: [(&str, &str); 18] = [
    ("#[shared] struct S { p: *const f64 }", "`*const f64` cannot cross to a device"),
    ("#[shared] struct S { v: Vec<f64> }", "`Vec<f64>` cannot cross to a device"),
    ("#[shared] struct S { on: bool }", "a `bool` or enum only as a #[param]"),
    ("#[shared] enum E { A(f64) }", "an enum without fields"),
    ("#[shared] struct S { x: f64 } impl Drop for S { fn drop(&mut self) {} }", "has a destructor"),
    (
        "#[derive(Clone, Copy, Debug, PartialEq)] struct Any(f64, u32); #[shared] struct S(Any);",
        "`Any` cannot cross to a device",
    ),
    ("#[shared] struct S { a: u32, b: f64 }", "`S` has padding"),
    ("#[shared] struct S { a: samebits_kernels::glam::Vec3A, b: f32 }", "`S` has padding"),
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
    ("#[kernel] fn f<const CAREFUL: bool>(x: f64) -> f64 { x }", "returns `Attempt<T>`"),
    (
        "#[kernel(T = f32)] fn f<T, const N: usize>(x: [T; N]) -> u8 { 0 }",
        "lists the values of each",
    ),
    (
        "#[kernel] fn f(#[row] row: usize, x: f64) -> f64 { x }",
        "only a #[kernel(map)] has a #[row]",
    ),
    ("#[kernel(sum)] fn f(x: u32) -> u32 { x }", "a sum takes real or complex floats"),
    ("#[shared(bytes = 4)] struct S { x: f64 }", "assertion failed: size_of::<S>() == 4"),
    ("#[kernel] fn f(x: f64) -> f64 { x }", "declare kernels in the package's library"),
];

fn mistakes_in_a_program_do_not_compile() -> Result<()> {
    let package = tutorial::package("wrong-program")?;
    for (code, message) in IN_A_PROGRAM {
        let imports =
            "use {my_kernels::*, samebits_device::Device, samebits_kernels::{kernel, shared}};";
        package.write("examples/wrong.rs", &format!("{imports}\n{code}\nfn main() {{}}"))?;
        package.refuses("build --example wrong", &[message])?;
    }
    Ok(())
}

const MAP_FOR_A_ZIP: &str = "use samebits_kernels::kernel::{Args, Attempt};
    #[kernel] pub fn twice(x: f64) -> f64 { x + x }
    impl samebits_kernels::shapes::map::Map for Twice {
        type Input = f64;
        type Output = f64;
        fn apply<const C: bool>(_: &Args<Self>, _: usize, x: f64) -> Attempt<f64> { Attempt::sure(x) }
    }
    #[cfg(not(target_arch = \"nvptx64\"))]
    pub fn launch() { samebits_device::Device::cpu().map_slice::<Twice>((), (), 1, &[1.0]).unwrap(); }";

/// Code that starts on line 3, the words for cargo, and what it must say.
const IN_THE_LIBRARY: [(&str, &str, &[&str]); 11] = [
    (
        "use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
        pub static GAIN: AtomicU32 = AtomicU32::new(1);
        fn gain() -> u32 { GAIN.load(Relaxed) }
        #[kernel] pub fn amplified(x: u32) -> u32 { x * gain() }
        static CALLS: AtomicU32 = AtomicU32::new(0);
        static COUNTERS: [&AtomicU32; 1] = [&CALLS];
        #[kernel(sum)] pub fn counted(x: u32) -> f64 { COUNTERS[x as usize].fetch_add(1, Relaxed).into() }",
        "build --lib",
        &[
            "kernel `amplified` uses the static `my_kernels::GAIN` at ",
            "src/lib.rs:5, which can change",
            "kernel `counted` uses the static `my_kernels::CALLS` at ",
            "src/lib.rs:9, which can change",
            "Pass a setting as a #[param]",
        ],
    ),
    (
        "extern crate alloc;
        #[kernel] pub fn listed(n: u32) -> u32 { (0..n).collect::<alloc::vec::Vec<_>>()[1] }
        unsafe extern \"C\" { safe fn drand48() -> f64; }
        #[kernel] pub fn noisy(x: f64) -> f64 { x + drand48() }",
        "build --lib",
        &["kernel `listed` allocates memory at ", "src/lib.rs:4", "kernel `noisy` uses `drand48` at ", "src/lib.rs:6"],
    ),
    (
        "#[kernel]\npub fn wave(x: f64) -> f64 {\n    x.sin()\n}",
        "build --lib",
        &["`wave` at src/lib.rs:5:7 calls `sin` on a float", "`samebits_kernels::math`"],
    ),
    (
        "#[kernel] pub fn wave(x: f64) -> f64 { f64::sin(x) }",
        "build --lib",
        &["`wave` at src/lib.rs:3:", "calls `sin` on a float"],
    ),
    (
        "#[kernel] pub fn looked_up(#[param] all: [f64; 512], i: u32) -> f64 { all[i as usize] }",
        "build --lib",
        &["of kernel `looked_up` are over the driver's limit", "as tables"],
    ),
    (
        "#[derive(Clone, Copy)] pub enum Mode { A, B }
        #[kernel] pub fn chosen(#[param] mode: Mode, x: u32) -> u32 { x + mode as u32 }",
        "build --lib",
        &["`Mode` cannot be a kernel's #[param]", "marked #[shared]"],
    ),
    (
        "#[kernel] pub fn loud(x: u32) -> u32 { log::set_max_level(log::Level::Info.to_level_filter()); x }",
        "build --lib",
        &["kernel `loud` calls `log::set_max_level` at ", "src/lib.rs:3"],
    ),
    (MAP_FOR_A_ZIP, "build --lib", &["this kernel's entry is of another shape", "Twice"]),
    (
        "#[kernel] pub fn twice(x: f32) -> f32 { x + x }
        #[cfg(test)] mod tests { #[samebits_kernels::kernel] fn twice(x: [f64; 9]) -> [f64; 9] { x } }",
        "test --lib",
        &["kernel `twice` was not compiled for the devices", "not under cfg(test)"],
    ),
    (
        "#[cfg(test)] type Real = f64; #[cfg(not(test))] type Real = f32;
        #[kernel] pub fn twice(x: Real) -> Real { x + x }",
        "test --lib",
        &["kernel `twice` was compiled for other types than the host has"],
    ),
    ("extern crate std;", "build --lib", &["must start with #![no_std]"]),
];

fn mistakes_in_the_library_name_the_kernel_and_the_cure() -> Result<()> {
    let package = tutorial::package("wrong-library")?;
    let manifest = package.folder.text("Cargo.toml")?;
    package.write("Cargo.toml", &(manifest + "[dependencies.log]\nversion = '0.4'\n"))?;
    for (code, words, messages) in IN_THE_LIBRARY {
        package
            .write("src/lib.rs", &format!("#![no_std]\nuse samebits_kernels::kernel;\n{code}"))?;
        package.refuses(words, messages)?;
    }
    let shapes = include_str!("../../user-crate/src/shapes.rs");
    package
        .write("src/shapes.rs", &shapes.replace("DRIFTING: usize = 1", "DRIFTING: usize = 5"))?;
    package.write(
        "src/lib.rs",
        "#![no_std]\n#[macro_use] extern crate samebits_kernels;\npub mod shapes;",
    )?;
    package.refuses(
        "build --lib",
        &["`Stencil::DRIFTING` must be one of the five fields", "Spreading"],
    )
}
