//! A package's kernels as one program of LLVM IR, and each device's machine code from it.

use crate::arithmetic;
use crate::llvm::{Module, Target, Value};
use crate::refusals::Search;
use std::path::Path;
use std::slice;

const GPU: Target =
    Target { triple: "nvptx64-nvidia-cuda", cpu: "sm_70", features: "", has_vectors: false };
/// No shape unrolls an entry of more instructions.
const MOST_UNROLLED: u32 = 1000;
/// About eleven times LLVM's usual limit, as on the GPU. A loop is only vectorised once the helpers
/// in it are inlined.
const INLINE_THRESHOLD: &str = "2750";

/// One of the CPU's instruction sets. The names and features are those that `samebits-device` uses.
pub struct InstructionSet {
    pub name: &'static str,
    cpu: &'static str,
    features: &'static str,
}

/// LLVM's back end for an architecture, and its instruction sets.
///
/// The IR has the GPU's sizes, alignments and byte order, which these two share.
pub fn instruction_sets(architecture: &str) -> Result<(&'static str, Vec<InstructionSet>), String> {
    let set = |name, cpu, features| InstructionSet { name, cpu, features };
    match architecture {
        "x86_64" => Ok((
            "X86",
            vec![
                set("baseline", "x86-64", ""),
                set("avx2", "x86-64", "+avx2,+fma,+bmi,+bmi2"),
                set(
                    "avx512",
                    "x86-64",
                    "+avx2,+fma,+bmi,+bmi2,+avx512f,+avx512bw,+avx512dq,+avx512vl",
                ),
            ],
        )),
        "aarch64" => Ok(("AArch64", vec![set("baseline", "generic", "+neon")])),
        _ => Err(format!("kernels run on x86_64 and aarch64, and not on {architecture}")),
    }
}

/// One kernel's entries, which are named by `samebits_kernels::own_entry!`.
pub struct Kernel {
    /// Its package, version, module, line and name, parted by slashes.
    pub key: String,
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
    /// The same without line tables, which is quicker to read.
    stripped: [Vec<u8>; 1],
}

impl Program {
    /// From the bitcode of a library and all that it depends on. `package` is `name@version`.
    pub fn new(files: &[Vec<u8>], package: &str, folder: &Path) -> Result<Self, String> {
        let mut module = Module::link(files, &GPU)?;
        let prefix = package.replace('@', "/") + "/";
        let kernel = |variable: Value| {
            let key = variable.name().strip_prefix("samebits/signature/")?.to_owned();
            // The others are those of a dependency, which has a build script of its own.
            key.starts_with(&prefix).then_some(())?;
            Some(Kernel { key, signature: variable.as_u64()? })
        };
        let kernels: Vec<Kernel> = module.variables().filter_map(kernel).collect();
        if kernels.is_empty() {
            return Err("the library has no kernel".into());
        }

        arithmetic::pin_down(&module);
        let is_entry = |name: &str| kernels.iter().any(|kernel| name.ends_with(&kernel.key));
        module.keep_only(|name| name == "SAMEBITS_PANICKED" || is_entry(name))?;
        arithmetic::disguise_routines(&module);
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

        // What every device would do to it first is done once.
        module.run("function(sroa,simplifycfg),globaldce")?;
        let bitcode = [module.bitcode()?];
        module.strip();
        Ok(Self { kernels, bitcode, stripped: [module.bitcode()?] })
    }

    /// A module of PTX for each of some kernels, so that a launch waits for the driver to compile no other.
    ///
    /// Each is cut from a copy of what these few need, which is much quicker to read than the whole.
    pub fn ptx(&self, kernels: &[Kernel]) -> Result<Vec<Vec<u8>>, String> {
        let part = [for_gpu(&self.stripped, kernels)?.bitcode()?];
        kernels.iter().map(|kernel| ptx_of(&part, kernel).map(String::into_bytes)).collect()
    }

    /// An object file of every kernel for one instruction set, under symbols that begin with `build`.
    pub fn object(
        &self,
        triple: &str,
        set: &InstructionSet,
        build: &str,
        has_lines: bool,
    ) -> Result<Vec<u8>, String> {
        let mut module = Module::link(
            if has_lines { &self.bitcode } else { &self.stripped },
            &set.target(triple),
        )?;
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
        module.into_object()
    }

    /// An object file of each kernel's PTX, as a C string.
    pub fn ptx_object(
        &self,
        triple: &str,
        set: &InstructionSet,
        build: &str,
        texts: &[Vec<u8>],
    ) -> Result<Vec<u8>, String> {
        // An empty file is an empty module.
        let module = Module::link(&[vec![]], &set.target(triple))?;
        for (kernel, ptx) in self.kernels.iter().zip(texts) {
            module.add_text(&format!("{build}/ptx/{}", kernel.key), ptx);
        }
        module.into_object()
    }
}

impl InstructionSet {
    fn target<'a>(&self, triple: &'a str) -> Target<'a> {
        Target { triple, cpu: self.cpu, features: self.features, has_vectors: true }
    }
}

/// What the GPU needs for some kernels.
fn for_gpu(bitcode: &[Vec<u8>], kernels: &[Kernel]) -> Result<Module, String> {
    let symbols =
        kernels.iter().flat_map(|kernel| ["gpu", "signature"].map(|part| kernel.symbol(part)));
    let kept: Vec<String> = symbols.chain(["SAMEBITS_PANICKED".into()]).collect();
    let mut module = Module::link(bitcode, &GPU)?;
    module.keep_only(|name| kept.iter().any(|symbol| symbol == name))?;
    Ok(module)
}

fn ptx_of(bitcode: &[Vec<u8>], kernel: &Kernel) -> Result<String, String> {
    let optimised = |instructions| {
        let mut module = for_gpu(bitcode, slice::from_ref(kernel))?;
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
    let ptx = module.into_assembly()?;
    crate::check(&ptx, "").map_err(|why| format!("kernel `{}`: {why}", kernel.name()))?;
    Ok(ptx)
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
