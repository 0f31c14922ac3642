//! Runs cargo and rustc for the GPU's target.

use super::stores::with_explicit_truncations;
use super::{GPU_ARCHITECTURE, GPU_TARGET, ptx};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Jump threading is off because it would copy a warp operation into divergent branches
/// (rust-lang/rust#137086). The `abi_ptx` feature lets any crate define kernel entries.
const COMMON_RUSTFLAGS: &str = "-Zmir-enable-passes=-JumpThreading -Zcrate-attr=feature(abi_ptx)";
/// Defines the `ptx` profile on the command line, so that a user's manifest need not declare it.
const COMMON_CARGO_FLAGS: &str = "--lib --profile ptx \
    --config profile.ptx.inherits='release' --config profile.ptx.panic='abort' --config profile.ptx.lto='fat' \
    --config profile.ptx.codegen-units=1 --config profile.ptx.opt-level=3";

/// The kind of output that a build for the GPU's target produces, as the flags that ask for it.
#[derive(Clone, Copy)]
pub struct Product {
    rustc_flags: &'static str,
    cargo_flags: &'static str,
}

impl Product {
    /// PTX of the built-in kernels, whose CPU code is compiled with the host.
    pub const PTX: Self = Self {
        // Panic locations would put file paths and line numbers into the PTX.
        rustc_flags: "-Zlocation-detail=none",
        cargo_flags: "-Zbuild-std=core --config profile.ptx.debug=false",
    };
    /// Unoptimised bitcode, from which a build script makes the code of every device.
    pub const BITCODE: Self = Self {
        // With nothing inlined or folded, each operation is still as it was written, on its line.
        rustc_flags: "--cfg=own_kernels -Cno-prepopulate-passes -Zinline-mir=no",
        cargo_flags: "-Zbuild-std=core,alloc --config profile.ptx.debug='line-tables-only' \
            --config profile.ptx.strip=false --config profile.ptx.build-override.debug=false",
    };
}

/// Builds one package's library for the GPU's target.
pub struct Compiler<'a> {
    /// The path of the package's `Cargo.toml`.
    pub manifest: &'a Path,
    /// Cargo's target directory for this build. No other build may be using it.
    pub target_folder: &'a Path,
}

impl Compiler<'_> {
    /// Compiles the built-in kernels that one feature selects, and returns their checked PTX, with
    /// register limits applied and with symbol names that do not depend on the build.
    pub fn compile(&self, feature: &str) -> Result<String, String> {
        let path = |kind: &str| self.target_folder.join(feature).with_extension(kind);
        let emit = ["asm", "llvm-ir"].map(|kind| format!("--emit={kind}={}", path(kind).display()));
        self.build(Product::PTX, feature, &emit)?;
        let read = |kind| fs::read_to_string(path(kind)).map_err(crate::about(&path(kind)));
        let text = read("asm")?;
        ptx::check(&text, &read("llvm-ir")?)?;
        Ok(ptx::limit_registers(ptx::with_stable_names(&with_explicit_truncations(&text))))
    }

    /// Compiles the library with exactly these comma-separated features, and returns the path of an
    /// archive of bitcode. Cargo lists the archive's sources in a `.d` file beside it.
    pub(crate) fn bitcode(&self, features: &str) -> Result<PathBuf, String> {
        // Other packages leave archives in this folder too. Delete them all: cargo links this
        // package's archive back into place even when it has nothing to rebuild.
        let archives = || crate::files_in(&self.output_folder(), "a");
        archives().try_for_each(|path| fs::remove_file(&path).map_err(crate::about(&path)))?;
        self.build(Product::BITCODE, features, &["-Cpasses=globaldce".into()])?;
        archives().next().ok_or("cargo made no archive of the kernels".into())
    }

    pub(crate) fn output_folder(&self) -> PathBuf {
        self.target_folder.join(GPU_TARGET).join("ptx")
    }

    fn build(&self, product: Product, features: &str, for_rustc: &[String]) -> Result<(), String> {
        let mut command = self.cargo("rustc", product)?;
        command.args(["--quiet", "--color=never", "--crate-type=staticlib"]);
        command.args(["--no-default-features", "--features", features, "--"]).args(for_rustc);
        crate::run(&mut command)
            .map(drop)
            .map_err(|errors| crate::advice::on(&errors, self.manifest))
    }

    /// A cargo command, such as `clippy`, set up for the GPU's target.
    pub fn cargo(&self, subcommand: &str, product: Product) -> Result<Command, String> {
        if env::var_os("__CARGO_TESTS_ONLY_SRC_ROOT").is_none() {
            has_sources(&self.sysroot()?)?;
        }
        let mut command = self.tool("CARGO", "cargo");
        command.args([subcommand, "--target", GPU_TARGET]);
        command.args(COMMON_CARGO_FLAGS.split_whitespace());
        command.args(product.cargo_flags.split_whitespace());
        command.arg("--manifest-path").arg(self.manifest);
        command.arg("--target-dir").arg(self.target_folder);
        command.env("CARGO_BUILD_BUILD_DIR", self.target_folder);
        // Unlocks the unstable target on a stable compiler, for this command alone.
        command.env("RUSTC_BOOTSTRAP", "1");
        let rustflags =
            format!("-Ctarget-cpu={GPU_ARCHITECTURE} {COMMON_RUSTFLAGS} {}", product.rustc_flags);
        let outer = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
        command.env("CARGO_ENCODED_RUSTFLAGS", rustflags.replace(' ', "\x1f") + &cfg_flags(&outer));
        // Under `cargo clippy`, the wrapper would lint the library a second time.
        command.env_remove("RUSTC_WORKSPACE_WRAPPER");
        // These variables describe the host's build, and would mislead dependencies' build scripts.
        for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
            if name.starts_with("CARGO_FEATURE_") || name.starts_with("CARGO_CFG_") {
                command.env_remove(name);
            }
        }
        Ok(command)
    }

    /// A command for the program that an environment variable names, run in the package's folder.
    pub(crate) fn tool(&self, variable: &str, default: &str) -> Command {
        let mut command = Command::new(env::var_os(variable).unwrap_or(default.into()));
        command.current_dir(self.manifest.parent().unwrap_or(Path::new(".")));
        command
    }

    pub(crate) fn sysroot(&self) -> Result<PathBuf, String> {
        Ok(crate::run(self.tool("RUSTC", "rustc").args(["--print", "sysroot"]))?.trim().into())
    }
}

/// Extracts the `--cfg` flags from the host's `CARGO_ENCODED_RUSTFLAGS`, each preceded by the
/// separator. The host's other flags are specific to its own target.
fn cfg_flags(encoded: &str) -> String {
    let flags = encoded.replace("--cfg\x1f", "--cfg=");
    flags
        .split('\x1f')
        .filter(|flag| flag.starts_with("--cfg="))
        .flat_map(|flag| ["\x1f", flag])
        .collect()
}

fn has_sources(sysroot: &Path) -> Result<(), String> {
    let cure =
        "building PTX needs the standard library's source: run `rustup component add rust-src`";
    sysroot.join("lib/rustlib/src/rust/library").is_dir().then_some(()).ok_or(cure.into())
}

#[test]
fn a_missing_rust_src_names_the_cure() {
    let error = has_sources(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap_err();
    assert!(error.contains("rustup component add rust-src"));
}

#[test]
fn only_cfg_flags_reach_the_kernels() {
    let flags = cfg_flags("-Ctarget-cpu=native\x1f--cfg\x1fa\x1f-Dwarnings\x1f--cfg=b=\"c d\"");
    assert_eq!(flags, "\x1f--cfg=a\x1f--cfg=b=\"c d\"");
}
