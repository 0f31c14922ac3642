//! Finds a dependency that the host's build has in another form than the kernels' build.
//!
//! The kernels are built as their package's manifest and lockfile ask. Cargo tells a build script of
//! nothing else, such as `--features physics/double` or a dependent workspace's lockfile, and does not
//! run it again when those change. It does compile the library again, so this check runs there, and
//! reads what cargo recorded of each dependency. A build system without such records is left with the
//! check of each kernel's signature.

use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, fs, thread};

/// Describes the first mismatch and its cure, if there is one, in words that follow a kernel's name.
pub fn mismatch() -> Option<&'static str> {
    static FOUND: OnceLock<Option<String>> = OnceLock::new();
    let find = || {
        // Crates from a registry are not listed, as unrelated ones turn on their features all the time.
        let list = Path::new(&env::var_os("OUT_DIR")?).join("samebits/dependencies.txt");
        fs::read_to_string(list).ok()?.lines().find_map(check)
    };
    FOUND.get_or_init(find).as_deref()
}

/// Compares one dependency of the kernels with the host's. `line` holds the package's name, its git
/// revision or nothing, and its features, separated by spaces.
fn check(line: &str) -> Option<String> {
    let mut words = line.split(' ');
    let (package, revision) = (words.next()?, words.next()?);
    let expected: Vec<&str> = words.chain(["std", "alloc", "default"]).collect();
    // rustc's arguments name each dependency as `name=PROFILE/deps/libNAME-HASH.rmeta`.
    let libraries =
        env::args_os().filter_map(|word| Some(word.to_str()?.split_once('=')?.1.to_owned()));
    libraries.filter_map(|path| Record::of(package, path.as_ref())).find_map(|host| {
        // Cargo checks a revision out to a folder that is named by its first digits.
        if host.sources.contains("/git/checkouts/") && !host.sources.contains(&format!("/{revision}")) {
            return Some(format!(
                "was compiled with another revision of `{package}` than the host has. Kernels follow \
                 the Cargo.lock of their own workspace: run `cargo update {package}` in both"
            ));
        }
        let feature = host.features.iter().find(|feature| !expected.contains(&feature.as_str()))?;
        Some(format!(
            "was compiled without the feature `{feature}` of `{package}`, which the host has. Turn \
             it on in this package's Cargo.toml: with `features = [\"{feature}\"]` on the \
             dependency, or as [features] {feature} = [\"{package}/{feature}\"]. If the kernels \
             must not have it, name it under [target.'cfg(not(target_arch = \"nvptx64\"))'.dependencies]"
        ))
    })
}

/// How the host's build made a library.
struct Record {
    features: Vec<String>,
    /// rustc's list of the files that it read.
    sources: String,
}

impl Record {
    /// Reads cargo's record of a compiled library. Gives `None` if it is not that package's.
    fn of(package: &str, library: &Path) -> Option<Self> {
        let stem = library.file_stem()?.to_str()?.strip_prefix("lib")?;
        let (name, hash) = stem.rsplit_once('-')?;
        let folder =
            library.parent()?.with_file_name(".fingerprint").join(format!("{package}-{hash}"));
        folder.is_dir().then_some(())?;
        // Cargo starts on a dependent before a library's machine code, and so its record, is written.
        // This waits up to a minute for it.
        let record = (0..600).find_map(|_| {
            let text = fs::read_to_string(folder.join(format!("lib-{name}.json"))).ok();
            text.filter(|text| text.ends_with('}')).or_else(|| {
                thread::sleep(Duration::from_millis(100));
                None
            })
        })?;
        // It holds "features":"[\"a\", \"b\"]".
        let list = record.split_once(r#""features":"["#)?.1.split_once(']')?.0;
        Some(Self {
            features: list.split(r#"\""#).skip(1).step_by(2).map(String::from).collect(),
            sources: fs::read_to_string(library.with_file_name(format!("{stem}.d"))).ok()?,
        })
    }
}
