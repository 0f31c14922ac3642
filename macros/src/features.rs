//! Finds a feature that the host's build gives a dependency and the kernels' build does not.
//!
//! The kernels are built with the features that their package's manifest asks for. Cargo tells a
//! build script of no others, such as `--features physics/double` or those of a dependent package,
//! and does not run it again when they change. It does compile the library again, so this check
//! runs there, and reads what cargo recorded of each dependency. A build system without such
//! records is left with the check of each kernel's signature.

use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, fs, thread};

/// What is wrong and its cure, to follow the kernel's name.
pub fn mismatch() -> Option<&'static str> {
    static FOUND: OnceLock<Option<String>> = OnceLock::new();
    FOUND.get_or_init(find).as_deref()
}

fn find() -> Option<String> {
    // A line for each dependency on a path or in git: its name, then its expected features. Those
    // from a registry are left out, as unrelated crates turn on their features all the time.
    let list = Path::new(&env::var_os("OUT_DIR")?).join("samebits/features.txt");
    fs::read_to_string(list).ok()?.lines().find_map(|line| {
        let mut words = line.split(' ');
        let package = words.next()?;
        let expected: Vec<&str> = words.chain(["std", "alloc", "default"]).collect();
        // rustc's arguments name each dependency as `name=PROFILE/deps/libNAME-HASH.rmeta`.
        let libraries = env::args_os().filter_map(|argument| {
            Some(argument.to_str()?.split_once('=')?.1.to_owned())
        });
        let mut features = libraries.filter_map(|path| recorded(package, path.as_ref())).flatten();
        let feature = features.find(|feature| !expected.contains(&feature.as_str()))?;
        Some(format!(
            "was compiled without the feature `{feature}` of `{package}`, which the host has. Turn \
             it on in this package's Cargo.toml: with `features = [\"{feature}\"]` on the \
             dependency, or as [features] {feature} = [\"{package}/{feature}\"]. If the kernels \
             must not have it, name it under [target.'cfg(not(target_arch = \"nvptx64\"))'.dependencies]"
        ))
    })
}

/// The features that a library was built with, if it is that package's.
fn recorded(package: &str, library: &Path) -> Option<Vec<String>> {
    let (name, hash) = library.file_stem()?.to_str()?.strip_prefix("lib")?.rsplit_once('-')?;
    let folder = library.parent()?.with_file_name(".fingerprint").join(format!("{package}-{hash}"));
    // Cargo starts on a dependent before a library's machine code, and so its record, is written.
    let patience = if folder.is_dir() { 0..600 } else { 0..0 };
    let record = patience.into_iter().find_map(|_| {
        let text = fs::read_to_string(folder.join(format!("lib-{name}.json"))).ok();
        text.filter(|text| text.ends_with('}')).or_else(|| {
            thread::sleep(Duration::from_millis(100));
            None
        })
    })?;
    // It holds "features":"[\"a\", \"b\"]".
    let list = record.split_once(r#""features":"["#)?.1.split_once(']')?.0;
    Some(list.split(r#"\""#).skip(1).step_by(2).map(String::from).collect())
}
