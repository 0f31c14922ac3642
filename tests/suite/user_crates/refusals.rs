//! What could not give the same bits, or would be unsound, must not build.

use super::tutorial;
use crate::support::Suite;
use anyhow::Result;

pub fn register(suite: &mut Suite) {
    suite.once(mistakes_in_a_program_do_not_compile);
    suite.once(mistakes_in_the_library_name_the_kernel_and_the_cure);
}

const IN_A_PROGRAM: &[(&str, &str)] = &[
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
    ("#[kernel] fn f(x: f64, out: &mut [f64]) -> f64 { x }", "none may write a whole array"),
    ("#[kernel] fn f<const CAREFUL: bool>(x: f64) -> f64 { x }", "returns `Attempt<T>`"),
    (
        "#[kernel(T = f32)] fn f<T, const N: usize>(x: [T; N]) -> u8 { 0 }",
        "lists the values of each",
    ),
    (
        "#[kernel] fn f(#[row] row: usize, x: f64) -> f64 { x }",
        "only a #[kernel(map)] has a #[row]",
    ),
    ("#[kernel(sum)] fn f(body: Body) -> Body { body }", "a sum takes numbers, vectors"),
    ("#[kernel(argmin)] fn f(x: u32) -> u32 { x }", "an argmin or argmax takes floats"),
    ("#[kernel(histogram)] fn f(x: f64) -> f64 { x }", "a histogram's kernel returns an integer"),
    ("#[kernel(scatter_sum)] fn f(x: f64) -> f64 { x }", "its kernel returns `(cell, amount)`"),
    ("#[kernel(filter)] fn f(x: f64) -> bool { x > 0.0 }", "it returns `Some(value)` to keep"),
    ("#[kernel(running_sum)] fn f(body: Body) -> Body { body }", "`Summable`"),
    ("#[kernel(total)] fn f(x: f64) -> f64 { x }", "the options are sum, min, max"),
    ("#[kernel(sum, filter)] fn f(x: f64) -> f64 { x }", "at most one of #[over] and the options"),
    ("#[kernel] unsafe fn f(x: f64) -> f64 { x }", "a plain, safe function"),
    ("#[kernel] fn f(x: &f64) -> f64 { *x }", "an element by value, or a whole table"),
    ("#[kernel] fn f(#[param] a: &f64, x: f64) -> f64 { x }", "is passed by value"),
    ("#[kernel] fn f(#[param] a: f64) -> f64 { a }", "a `&mut` element, or an #[index]"),
    ("#[kernel] fn f(x: f64) {}", "returns its result, or takes `&mut T`"),
    ("#[kernel(sum)] fn f(x: &mut f64) -> f64 { *x }", "only a plain #[kernel] takes `&mut T`"),
    ("#[kernel] fn f(#[index] i: u32, #[index] j: u32) -> u32 { i }", "has one #[index]"),
    ("#[kernel] fn f(#[index] at: [u32; 4]) -> u32 { 0 }", "a range has one, two or three axes"),
    ("#[kernel] fn f(#[index] i: i32) -> i32 { i }", "`i32` cannot be a kernel's #[index]"),
    ("#[kernel(map)] fn f(x: f64, y: f64) -> f64 { x }", "has one input, and no #[index]"),
    ("#[kernel(stencil)] fn f(u: f64) -> f64 { u }", "takes one `Around<T>`"),
    ("#[kernel] fn f(u: Around<f64>) -> f64 { u[[0, 0]] }", "and no other kernel takes any"),
    ("#[kernel(stencil)] fn f(u: Around<f64>) -> f32 { 0.0 }", "expected `f64`, found `f32`"),
    ("#[shared(bytes = 4)] struct S { x: f64 }", "assertion failed: size_of::<S>() == 4"),
    ("#[kernel] fn f(x: f64) -> f64 { x }", "declare kernels in the package's library"),
];

/// Statements that can use a device `d` and an array `a` of `f64`, and what the compiler must say.
const IN_A_LAUNCH: [(&str, &str); 10] = [
    ("Axpy::<f64>::launch(&d, 1f32, &[1.0], &[1.0], &mut a)", "expected `f64`, found `f32`"),
    ("Axpy::<f64>::launch(&d, 1.0, &[1f32], &[1.0], &mut a)", "[f32; 1]"),
    ("Axpy::<f64>::launch(&d, 1.0, &[1.0], &[1.0])", "takes 5 arguments but 4"),
    ("Axpy::<f64>::launch(&d, 1.0, &[1.0], &[1.0], &a)", "Target<'_, f64>"),
    ("Axpy::<f64>::launch(&d, 1.0, &a, &[1.0], &mut a)", "also borrowed as immutable"),
    ("Axpy::<f64>::launch(d, 1.0, &[1.0], &[1.0], &mut a)", "consider borrowing"),
    ("Dot::launch(&d, &[1.0], &[1.0], &mut a)", "takes 3 arguments but 4"),
    ("Distances::launch(&d, 6, &[], &[], &mut a)", "expected `[usize; 2]`"),
    ("Relax::launch(&d, &mut a, &[0.0], Grid::new([1; 3], Border::Fixed), 1)", "a size of 2"),
    ("CountUpTo::launch(&d, 1.0, &[1.0], &mut a)", "Target<'_, u64>"),
];

/// Kernels that have one too many of an argument, and what the compiler must say.
fn over_the_limits() -> [(String, &'static str); 3] {
    [
        ("_: f64", 31, "at most 32 inputs and outputs"),
        ("#[param] _: f64", 13, "at most twelve #[param]s"),
        ("_: &[f64]", 13, "at most twelve tables"),
    ]
    .map(|(argument, count, message)| {
        let arguments = vec![argument; count].join(", ");
        (format!("#[kernel] fn f(x: f64, {arguments}) -> f64 {{ x }}"), message)
    })
}

fn mistakes_in_a_program_do_not_compile() -> Result<()> {
    let package = tutorial::package("wrong-program")?;
    let items = IN_A_PROGRAM.iter().map(|&(code, message)| (code.to_owned(), message));
    let launches = IN_A_LAUNCH.map(|(code, message)| {
        (format!("fn f(d: Device, mut a: Vec<f64>) {{ {code}; }}"), message)
    });
    for (code, message) in items.chain(launches).chain(over_the_limits()) {
        let imports = "use {my_kernels::*, samebits_device::Device, samebits_kernels::{Around, Border, Grid, kernel, shared}};";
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
