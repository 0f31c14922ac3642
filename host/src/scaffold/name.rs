//! A new crate's package name.

/// Rust's keywords, the crates of its standard library, and the folders that cargo keeps beside a
/// program.
const RESERVED: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return self static struct super trait true try type typeof unsafe unsized use virtual \
    where while yield \
    alloc compiler-builtins core proc-macro std test \
    build deps examples incremental";

/// The ASCII words of a folder's name, in lower case and joined by hyphens. `my-` goes before a name
/// that cannot be a crate's, or that a package in the lockfile has.
pub fn of_folder(folder: &str, lockfile: &str) -> String {
    let name = normalised(folder);
    let lockfile: toml::Table = lockfile.parse().unwrap_or_default();
    let packages = lockfile.get("package").and_then(toml::Value::as_array).into_iter().flatten();
    let names = packages.filter_map(|package| package.get("name")?.as_str());
    let is_taken = names.chain(RESERVED.split(' ')).any(|taken| normalised(taken) == name);
    match name.chars().next() {
        None => "my-kernels".into(),
        Some(first) if first.is_ascii_digit() || is_taken => format!("my-{name}"),
        Some(_) => name,
    }
}

fn normalised(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").to_ascii_lowercase()
}
