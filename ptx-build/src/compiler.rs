//! The call of rustc's NVPTX back end. A change of back end touches only this module of the crate.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Jump threading would copy a warp operation into divergent branches (rust-lang/rust#137086).
/// Panic locations would put the builder's paths into the PTX. The feature lets any crate have
/// entries.
pub const RUSTFLAGS: &str = "-Ctarget-cpu=sm_70 -Zmir-enable-passes=-JumpThreading -Zlocation-detail=none -Zcrate-attr=feature(abi_ptx)";
/// The profile is given here, so that a crate need not declare it.
pub const CARGO_FLAGS: &str = "--lib --target nvptx64-nvidia-cuda -Zbuild-std=core --profile ptx \
    --config profile.ptx.inherits='release' --config profile.ptx.panic='abort' --config profile.ptx.lto='fat' \
    --config profile.ptx.codegen-units=1 --config profile.ptx.opt-level=3 --config profile.ptx.debug=false";

/// Builds one package's library for the GPU.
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
        let mut command = self.cargo("rustc")?;
        command.args([
            "--quiet",
            "--crate-type",
            "staticlib",
            "--no-default-features",
            "--features",
            features,
            "--",
        ]);
        command
            .arg(format!("--emit=asm={}", ptx.display()))
            .arg(format!("--emit=llvm-ir={}", llvm_ir.display()));
        let output = command.output().map_err(|error| format!("cannot start cargo: {error}"))?;
        if !output.status.success() {
            let errors = String::from_utf8_lossy(&output.stderr);
            let cure = "The library must start with #![no_std], and depend on samebits only under \
                [target.'cfg(not(target_arch = \"nvptx64\"))'.dependencies].";
            let cure = if errors.contains("crate for `std`") { cure } else { "" };
            return Err(format!("the kernels do not compile for the GPU:\n{errors}{cure}"));
        }
        let read = |path: &Path| {
            fs::read_to_string(path)
                .map_err(|error| format!("cannot read {}: {error}", path.display()))
        };
        let ptx = read(&ptx)?;
        crate::check(&ptx, &read(&llvm_ir)?).map(|()| ptx)
    }

    /// A cargo command, such as `clippy`, set up for the GPU's target.
    pub fn cargo(&self, subcommand: &str) -> Result<Command, String> {
        let tool = |variable, name: &str| {
            let mut command = Command::new(env::var_os(variable).unwrap_or(name.into()));
            command.current_dir(self.manifest.parent().unwrap_or(Path::new(".")));
            command
        };
        if env::var_os("__CARGO_TESTS_ONLY_SRC_ROOT").is_none() {
            let output = tool("RUSTC", "rustc").args(["--print", "sysroot"]).output();
            let output = output.map_err(|error| format!("cannot start rustc: {error}"))?;
            has_sources(Path::new(String::from_utf8_lossy(&output.stdout).trim()))?;
        }
        let mut command = tool("CARGO", "cargo");
        command.arg(subcommand).args(CARGO_FLAGS.split_whitespace());
        command
            .arg("--manifest-path")
            .arg(self.manifest)
            .arg("--target-dir")
            .arg(self.target_folder);
        // Unlocks the unstable back end on a stable compiler, for this command alone.
        command
            .env("RUSTC_BOOTSTRAP", "1")
            .env("CARGO_ENCODED_RUSTFLAGS", RUSTFLAGS.replace(' ', "\x1f"));
        // Under `cargo clippy` this would lint the library again.
        command.env_remove("RUSTC_WORKSPACE_WRAPPER");
        Ok(command)
    }

    /// The local files that the last build read, from the list that cargo leaves for make.
    pub(crate) fn sources(&self) -> Vec<PathBuf> {
        let entries = self
            .target_folder
            .join("nvptx64-nvidia-cuda/ptx")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        let lists = entries
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|kind| kind == "d"));
        let text: String = lists
            .filter_map(|path| fs::read_to_string(path).ok())
            .collect::<String>()
            .replace("\\ ", "\0");
        text.split_whitespace()
            .filter(|word| !word.ends_with(':'))
            .map(|word| word.replace('\0', " ").into())
            .collect()
    }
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
