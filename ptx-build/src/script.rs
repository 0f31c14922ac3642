//! The steps of a build script, and what it tells cargo.

use crate::backend::{Program, instruction_sets, load_llvm};
use crate::{Compiler, about, files_in, inputs, run};
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, thread};

fn variable(name: &str) -> Result<String, String> {
    env::var(name).map_err(|_| format!("{name} is not set: call this from build.rs"))
}

fn write(path: PathBuf, bytes: impl AsRef<[u8]>) -> Result<(), String> {
    fs::write(&path, bytes).map_err(about(&path))
}

/// Compiles the package's kernels, archives every device's code, and tells cargo to link it.
pub fn build() -> Result<(), String> {
    let manifest = PathBuf::from(variable("CARGO_MANIFEST_PATH")?);
    let out = Path::new(&variable("OUT_DIR")?).join("samebits");
    let _ = fs::remove_dir_all(&out);
    fs::create_dir_all(&out).map_err(about(&out))?;
    let (triple, features) = (variable("TARGET")?, variable("CARGO_CFG_FEATURE")?);
    let package = format!("{}@{}", variable("CARGO_PKG_NAME")?, variable("CARGO_PKG_VERSION")?);
    let sets = instruction_sets(&triple)?;

    // Every profile and package of a target folder shares one build of `core` and the dependencies.
    let profile = out.ancestors().find(|folder| folder.join(".cargo-lock").exists());
    let target_folder = profile.and_then(Path::parent).unwrap_or(&out).join("samebits");
    let compiler = Compiler { manifest: &manifest, target_folder: &target_folder };
    let bitcode = compile(&compiler, &features, &out)?;
    let dependencies = inputs::dependencies(&compiler, &package, &features, &triple)?;
    write(out.join("dependencies.txt"), dependencies)?;

    load_llvm(&compiler.sysroot()?, &triple)?;
    let program = Program::new(&bitcode, &package, variable("CARGO_MANIFEST_DIR")?.as_ref())?;
    // This prefix keeps the symbols apart from those of another build of the package in one program.
    let build =
        format!("samebits{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(&out));
    let has_lines = variable("DEBUG")? != "false";
    let groups: Vec<_> = program.kernels.chunks(program.kernels.len().isqrt()).collect();
    let made = in_parallel(sets.len() + groups.len(), |job| match sets.get(job) {
        Some(set) => program.object(set, &build, has_lines).map(|object| vec![object]),
        None => program.ptx(groups[job - sets.len()]),
    })?;
    let mut objects = made.concat();
    let texts = objects.split_off(sets.len());
    objects.push(program.ptx_object(&sets[0], &build, &texts)?);

    let mut archiver = compiler.tool("AR", "ar");
    archiver.arg("crs").arg(out.join(format!("lib{build}.a")));
    for (name, object) in sets.iter().map(|set| set.name).chain(["ptx"]).zip(objects) {
        let path = out.join(name).with_extension("o");
        archiver.arg(&path);
        write(path, object)?;
    }
    run(&mut archiver)?;
    // For people to read, or to give to ptxas.
    for (kernel, ptx) in program.kernels.iter().zip(texts) {
        write(out.join(kernel.name()).with_extension("ptx"), ptx)?;
    }
    let signatures: Vec<_> =
        program.kernels.iter().map(|kernel| (&kernel.key, kernel.signature)).collect();
    write(out.join("signatures.rs"), format!("&{signatures:?}"))?;

    println!("cargo::rustc-env=SAMEBITS_BUILD={build}");
    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::rustc-link-lib=static={build}");
    Ok(())
}

/// Compiles the library to files of bitcode, and tells cargo what they were made from.
fn compile(compiler: &Compiler, features: &str, out: &Path) -> Result<Vec<Vec<u8>>, String> {
    let lock = compiler.target_folder.join("lock");
    let open = || fs::create_dir_all(compiler.target_folder).and_then(|()| File::create(&lock));
    let _held = open().and_then(|file| file.lock().map(|()| file)).map_err(about(&lock))?;

    let archive = compiler.bitcode(features)?;
    for path in inputs::files(compiler, &archive) {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    for name in inputs::variables(compiler) {
        println!("cargo::rerun-if-env-changed={name}");
    }
    run(compiler.tool("AR", "ar").current_dir(out).arg("x").arg(archive))?;
    let mut members: Vec<PathBuf> = files_in(out, "o").collect();
    members.sort();
    let take = |path: &PathBuf| {
        fs::read(path).and_then(|bytes| fs::remove_file(path).map(|()| bytes)).map_err(about(path))
    };
    members.iter().map(take).collect()
}

/// Runs jobs on as many threads as cargo allows, and returns their results in order.
fn in_parallel<T: Clone + Send + Sync>(
    jobs: usize,
    work: impl Fn(usize) -> Result<T, String> + Sync,
) -> Result<Vec<T>, String> {
    let (next, results) = (AtomicUsize::new(0), vec![OnceLock::new(); jobs]);
    let worker = || {
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        taken.take_while(|&job| job < jobs).for_each(|job| _ = results[job].set(work(job)));
    };
    let threads = variable("NUM_JOBS")?.parse().unwrap_or(1).min(jobs);
    thread::scope(|scope| {
        // LLVM recurses deeply.
        let spawn =
            |_| thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, worker).map(drop);
        (0..threads).try_for_each(spawn).map_err(|error| format!("cannot start a thread: {error}"))
    })?;
    results.into_iter().map(|result| result.into_inner().expect("every job is done")).collect()
}
