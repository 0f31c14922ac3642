//! The call of rustc's NVPTX target. A change of back end touches this module and `program`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Jump threading would copy a warp operation into divergent branches (rust-lang/rust#137086).
/// The feature lets any crate have entries.
const COMMON_RUSTFLAGS: &str =
    "-Ctarget-cpu=sm_70 -Zmir-enable-passes=-JumpThreading -Zcrate-attr=feature(abi_ptx)";
/// The profile is given here, so that a crate need not declare it.
const COMMON_CARGO_FLAGS: &str = "--lib --target nvptx64-nvidia-cuda --profile ptx \
    --config profile.ptx.inherits='release' --config profile.ptx.panic='abort' --config profile.ptx.lto='fat' \
    --config profile.ptx.codegen-units=1 --config profile.ptx.opt-level=3";

/// What the compiler is to make.
#[derive(Clone, Copy)]
pub enum Product {
    /// PTX of the built-in kernels, whose CPU code is compiled with the host.
    Ptx,
    /// Unoptimised bitcode, from which a build script makes the code of every device.
    Bitcode,
}

impl Product {
    /// The flags for rustc and for cargo.
    pub fn flags(self) -> [String; 2] {
        let [rustc, cargo] = match self {
            // Panic locations would put the builder's paths into the PTX.
            Self::Ptx => {
                ["-Zlocation-detail=none", "-Zbuild-std=core --config profile.ptx.debug=false"]
            }
            // With nothing inlined or folded, each operation is still as it was written, on its line.
            Self::Bitcode => [
                "--cfg=own_kernels -Cno-prepopulate-passes -Zinline-mir=no",
                "-Zbuild-std=core,alloc --config profile.ptx.debug='line-tables-only' --config profile.ptx.strip=false \
                 --config profile.ptx.build-override.debug=false",
            ],
        };
        [format!("{COMMON_RUSTFLAGS} {rustc}"), format!("{COMMON_CARGO_FLAGS} {cargo}")]
    }
}

/// Builds one package's library for the GPU's target.
pub struct Compiler<'a> {
    /// Its `Cargo.toml`.
    pub manifest: &'a Path,
    /// Where the build's files go. No other build may be using it.
    pub target_folder: &'a Path,
}

impl Compiler<'_> {
    /// The checked PTX with just those features, parted by commas. `name` keeps its files apart.
    pub fn compile(&self, name: &str, features: &str) -> Result<String, String> {
        let [ptx, llvm_ir] =
            ["ptx", "ll"].map(|kind| self.target_folder.join(name).with_extension(kind));
        let emit = [("asm", &ptx), ("llvm-ir", &llvm_ir)];
        self.build(
            Product::Ptx,
            features,
            emit.map(|(kind, path)| format!("--emit={kind}={}", path.display())),
        )?;
        let read = |path: &Path| fs::read_to_string(path).map_err(crate::about(path));
        let ptx = read(&ptx)?;
        crate::check(&ptx, &read(&llvm_ir)?).map(|()| ptx)
    }

    /// An archive of bitcode with just those features. Beside it, ending in `.d`, cargo leaves the
    /// list of its sources.
    pub(crate) fn bitcode(&self, features: &str) -> Result<PathBuf, String> {
        // Other packages build here too. Cargo puts this one's archive back even if it is fresh.
        let archives = || crate::files_in(&self.output_folder(), "a");
        archives().try_for_each(|path| fs::remove_file(&path).map_err(crate::about(&path)))?;
        self.build(Product::Bitcode, features, ["-Cpasses=globaldce".into()])?;
        archives().next().ok_or("cargo made no archive of the kernels".into())
    }

    pub(crate) fn output_folder(&self) -> PathBuf {
        self.target_folder.join("nvptx64-nvidia-cuda/ptx")
    }

    fn build(
        &self,
        product: Product,
        features: &str,
        for_rustc: impl IntoIterator<Item = String>,
    ) -> Result<(), String> {
        let mut command = self.cargo("rustc", product)?;
        command.args([
            "--quiet",
            "--color=never",
            "--crate-type=staticlib",
            "--no-default-features",
        ]);
        command.args(["--features", features, "--"]).args(for_rustc);
        crate::run(&mut command)
            .map(drop)
            .map_err(|errors| crate::advice::on(&errors, self.manifest))
    }

    /// A cargo command, such as `clippy`, set up for the GPU's target.
    pub fn cargo(&self, subcommand: &str, product: Product) -> Result<Command, String> {
        if env::var_os("__CARGO_TESTS_ONLY_SRC_ROOT").is_none() {
            has_sources(&self.sysroot()?)?;
        }
        let [rustflags, cargo_flags] = product.flags();
        let mut command = self.tool("CARGO", "cargo");
        command.arg(subcommand).args(cargo_flags.split_whitespace());
        command
            .arg("--manifest-path")
            .arg(self.manifest)
            .arg("--target-dir")
            .arg(self.target_folder);
        command.env("CARGO_BUILD_BUILD_DIR", self.target_folder);
        // Unlocks the unstable target on a stable compiler, for this command alone.
        command.env("RUSTC_BOOTSTRAP", "1");
        let outer = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
        command.env("CARGO_ENCODED_RUSTFLAGS", rustflags.replace(' ', "\x1f") + &cfg_flags(&outer));
        // Under `cargo clippy` this would lint the library again.
        command.env_remove("RUSTC_WORKSPACE_WRAPPER");
        // These describe the host's build, and dependencies' build scripts would take them as their own.
        let of_host =
            |name: &&str| name.starts_with("CARGO_FEATURE_") || name.starts_with("CARGO_CFG_");
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().filter(of_host).is_some())
        {
            command.env_remove(name);
        }
        Ok(command)
    }

    /// The program that a variable names, to be run in the package's folder.
    pub(crate) fn tool(&self, variable: &str, default: &str) -> Command {
        let mut command = Command::new(env::var_os(variable).unwrap_or(default.into()));
        command.current_dir(self.manifest.parent().unwrap_or(Path::new(".")));
        command
    }

    pub(crate) fn sysroot(&self) -> Result<PathBuf, String> {
        Ok(crate::run(self.tool("RUSTC", "rustc").args(["--print", "sysroot"]))?.trim().into())
    }
}

/// The `--cfg`s among the host's flags, each after a separator. Its other flags are for its target.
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
    assert!(
        has_sources(Path::new(env!("CARGO_MANIFEST_DIR")))
            .unwrap_err()
            .contains("rustup component add rust-src")
    );
}

#[test]
fn only_cfg_flags_reach_the_kernels() {
    let flags = cfg_flags("-Ctarget-cpu=native\x1f--cfg\x1fa\x1f-Dwarnings\x1f--cfg=b=\"c d\"");
    assert_eq!(flags, "\x1f--cfg=a\x1f--cfg=b=\"c d\"");
}
