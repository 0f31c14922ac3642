//! A package's kernels as one program of LLVM IR, and each device's machine code from it.

use super::llvm::{FileType, Module, Target, Value};
use super::refusals::Search;
use super::stores::with_explicit_truncations;
use super::{GPU_ARCHITECTURE, GPU_TARGET, arithmetic};
use std::path::Path;
use std::slice;

const GPU: Target = Target { name: "gpu", triple: GPU_TARGET, cpu: GPU_ARCHITECTURE, features: "" };
/// No shape unrolls an entry that has more IR instructions than this.
const MOST_UNROLLED: u32 = 1000;
/// The CPU's inlining threshold: LLVM's usual 250, times the 11 by which NVPTX scales it. A loop is
/// only vectorised once the helpers in it are inlined.
const INLINE_THRESHOLD: &str = "2750";

/// Defines the function by which shapes find their block's shared memory, which is address space 3. Rust
/// cannot name one.
const SHARED_MEMORY: &str = "
    @SAMEBITS_SHARED = external addrspace(3) global [0 x i8], align 256
    define ptr @SAMEBITS_SHARED_MEMORY() { ret ptr addrspacecast (ptr addrspace(3) @SAMEBITS_SHARED to ptr) }";

/// The instruction sets of a CPU architecture, with the baseline first. Their features are those that
/// `samebits-device` detects.
///
/// The IR has the GPU's sizes, alignments and byte order, so only architectures that share them work.
pub fn instruction_sets(triple: &str) -> Result<Vec<Target<'_>>, String> {
    const AVX2: &str = "+avx2,+fma,+bmi,+bmi2";
    const AVX512: &str = "+avx2,+fma,+bmi,+bmi2,+avx512f,+avx512bw,+avx512dq,+avx512vl";
    let x86 = |name, features| Target { name, triple, cpu: "x86-64", features };
    match triple.split('-').next().unwrap_or_default() {
        "x86_64" => Ok(vec![x86("baseline", ""), x86("avx2", AVX2), x86("avx512", AVX512)]),
        "aarch64" => {
            Ok(vec![Target { name: "baseline", triple, cpu: "generic", features: "+neon" }])
        }
        other => Err(format!("kernels run on x86_64 and aarch64, and not on {other}")),
    }
}

/// One kernel's entries, which are named by `samebits_kernels::own_entry!`.
pub struct Kernel {
    /// The kernel's package, version, module, line and name, separated by slashes.
    pub key: String,
    /// The hash of the kernel's shape and types.
    pub signature: u64,
}

impl Kernel {
    pub fn name(&self) -> &str {
        self.key.rsplit('/').next().unwrap_or_default()
    }

    fn symbol(&self, part: &str) -> String {
        format!("samebits/{part}/{}", self.key)
    }
}

/// The checked and unoptimised IR of a package's kernels.
pub struct Program {
    pub kernels: Vec<Kernel>,
    bitcode: [Vec<u8>; 1],
    /// `bitcode` without its line tables, which LLVM parses faster.
    stripped: [Vec<u8>; 1],
}

impl Program {
    /// Links, rewrites and checks the bitcode of a library and its dependencies. `package` is
    /// `name@version`, and `folder` holds its manifest.
    pub fn new(files: &[Vec<u8>], package: &str, folder: &Path) -> Result<Self, String> {
        let mut module = Module::link(files, &GPU)?;
        let prefix = package.replace('@', "/") + "/";
        let kernel = |variable: Value| {
            let key = variable.name().strip_prefix("samebits/signature/")?.to_owned();
            // Any other kernel belongs to a dependency, whose own build script compiles it.
            key.starts_with(&prefix).then_some(())?;
            Some(Kernel { key, signature: variable.as_u64()? })
        };
        let kernels: Vec<Kernel> = module.variables().filter_map(kernel).collect();
        if kernels.is_empty() {
            return Err("the library has no kernel".into());
        }

        arithmetic::make_deterministic(&module);
        let is_entry = |name: &str| kernels.iter().any(|kernel| name.ends_with(&kernel.key));
        module.keep_only(|name| name == "SAMEBITS_PANICKED" || is_entry(name))?;
        arithmetic::rename_library_routines(&module);
        let mut searches =
            ["cpu", "gpu"].map(|device| (device, Search::new(device == "gpu", folder)));
        let refusal = |kernel: &Kernel| {
            let why = searches
                .iter_mut()
                .find_map(|(device, search)| search.refusal(module.get(&kernel.symbol(device))?));
            Some(format!("kernel `{}` {}", kernel.name(), why?))
        };
        let refusals: Vec<String> = kernels.iter().filter_map(refusal).collect();
        if !refusals.is_empty() {
            return Err(refusals.join("\n"));
        }

        // Every device's pipeline would start with these passes, so run them once here.
        module.run("function(sroa,simplifycfg),globaldce")?;
        let bitcode = [module.bitcode()?];
        module.strip();
        Ok(Self { kernels, bitcode, stripped: [module.bitcode()?] })
    }

    /// Generates a separate PTX module for each of `kernels`, so that a first launch waits for the
    /// driver to compile only its own kernel.
    ///
    /// The code that these kernels need is extracted first, as it is much quicker to parse than the
    /// whole program.
    pub fn ptx(&self, kernels: &[Kernel]) -> Result<Vec<Vec<u8>>, String> {
        let part = [for_gpu(&self.stripped, kernels)?.bitcode()?];
        kernels.iter().map(|kernel| ptx_of(&part, kernel).map(String::into_bytes)).collect()
    }

    /// An object file of every kernel for one instruction set, under symbols that begin with `build`.
    pub fn object(&self, set: &Target, build: &str, has_lines: bool) -> Result<Vec<u8>, String> {
        let bitcode = if has_lines { &self.bitcode } else { &self.stripped };
        let mut module = Module::link(bitcode, set)?;
        module.clear_assembly();
        module.keep_only(|name| name.starts_with("samebits/cpu/"))?;
        arithmetic::use_platform_memcmp(&module);
        for function in module.functions().filter(|function| function.intrinsic().is_none()) {
            // The IR was compiled to abort at a panic, and so has no destructors to run on the way
            // out. That loses nothing, as a kernel owns no memory or file.
            for value in function.instructions().chain([function]) {
                value.remove_attribute("nounwind");
                value.remove_attribute("convergent");
            }
            function.set_attributes(&[
                ("target-cpu", set.cpu),
                ("tune-cpu", "generic"),
                ("target-features", set.features),
                ("probe-stack", "inline-asm"),
                ("function-inline-threshold", INLINE_THRESHOLD),
            ]);
            if let Some(key) = function.name().strip_prefix("samebits/cpu/") {
                function.rename(&format!("{build}/{}/{key}", set.name));
            }
        }
        optimise(&mut module, &[("SAMEBITS_ON_GPU", 0)])?;
        module.emit(FileType::Object)
    }

    /// An object file of each kernel's PTX, as a C string.
    pub fn ptx_object(
        &self,
        set: &Target,
        build: &str,
        texts: &[Vec<u8>],
    ) -> Result<Vec<u8>, String> {
        // An empty file is an empty module.
        let module = Module::link(&[vec![]], set)?;
        for (kernel, ptx) in self.kernels.iter().zip(texts) {
            module.add_text(&format!("{build}/ptx/{}", kernel.key), ptx);
        }
        module.emit(FileType::Object)
    }
}

/// Extracts the GPU entries of some kernels, and all that they use, into a module.
fn for_gpu(bitcode: &[Vec<u8>], kernels: &[Kernel]) -> Result<Module, String> {
    let symbols =
        kernels.iter().flat_map(|kernel| ["gpu", "signature"].map(|part| kernel.symbol(part)));
    let kept: Vec<String> = symbols.chain(["SAMEBITS_PANICKED".into()]).collect();
    let mut module = Module::link(bitcode, &GPU)?;
    module.keep_only(|name| kept.iter().any(|symbol| symbol == name))?;
    Ok(module)
}

/// Generates one kernel's PTX. A short kernel is optimised twice: the first pass measures its length,
/// from which its shape decides in the second pass whether to unroll.
fn ptx_of(bitcode: &[Vec<u8>], kernel: &Kernel) -> Result<String, String> {
    let bitcode = [bitcode, &[SHARED_MEMORY.into()]].concat();
    let optimised = |instructions| {
        let mut module = for_gpu(&bitcode, slice::from_ref(kernel))?;
        let can_unroll = module.get("SAMEBITS_INSTRUCTIONS").is_some();
        optimise(&mut module, &[("SAMEBITS_ON_GPU", 1), ("SAMEBITS_INSTRUCTIONS", instructions)])?;
        arithmetic::keep_nan_bits(&module);
        Ok::<_, String>((module, can_unroll))
    };
    let (mut module, can_unroll) = optimised(u32::MAX)?;
    let instructions = module.instructions().count() as u32;
    if can_unroll && instructions <= MOST_UNROLLED {
        module = optimised(instructions)?.0;
    }
    for (part, suffix) in [("gpu", ""), ("signature", "_signature")] {
        let symbol = module.get(&kernel.symbol(part)).ok_or("an entry is missing")?;
        symbol.rename(&format!("{}{suffix}", kernel.name()));
    }
    let ptx = String::from_utf8_lossy(&module.emit(FileType::Assembly)?).into_owned();
    super::ptx::check(&ptx, "").map_err(|why| format!("kernel `{}`: {why}", kernel.name()))?;
    Ok(super::ptx::hoist_register_limit(with_explicit_truncations(&ptx)))
}

/// Optimises a module for its device, given the constants that `samebits_kernels` leaves to the build.
fn optimise(module: &mut Module, constants: &[(&str, u32)]) -> Result<(), String> {
    for &(name, value) in constants {
        module.get(name).inspect(|constant| constant.define(value));
    }
    module.run("default<O3>")?;
    arithmetic::guard_selects(module);
    Ok(())
}
