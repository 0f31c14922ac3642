//! Writing a new crate, for a user's own kernels.

mod folder;
mod git;
mod name;
mod source;
#[cfg(test)]
mod tests;

pub use source::Source;

use crate::Result;
use crate::device::{option, require};
use crate::files::FilePath;
use crate::study::{self, Context, Study};
use folder::Vacant;
use serde::{Deserialize, Serialize};
use source::{CRATES, Origin};

/// The dependencies' versions that this program's source was tested with. Cargo drops those that the
/// new crate does not use.
const LOCKFILE: &str = include_str!(concat!(env!("OUT_DIR"), "/Cargo.lock"));
/// The compiler that it was tested with, and `rust-src`, for rustup to install.
const TOOLCHAIN: &str = include_str!(concat!(env!("OUT_DIR"), "/rust-toolchain.toml"));

/// Where to write a crate, and which samebits it depends on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// The crate's folder, which must be new or empty. The package is named after it.
    pub folder: FilePath,
    /// The folder of a checkout of samebits, or a git URL. By default it is the source that this
    /// library was built from.
    pub source: Option<String>,
    /// A commit or tag of the source, to use in place of a folder's files or a URL's default branch.
    pub rev: Option<String>,
}

/// What was written.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The crate's folder, as it was given.
    pub folder: String,
    /// The name of its package.
    pub package: String,
    /// Its files, relative to the folder.
    pub files: Vec<&'static str>,
    /// The samebits that it depends on.
    pub source: Source,
}

impl study::Report for Report {}

impl Study for Options {
    type Report = Report;

    fn run(&self, context: &dyn Context) -> Result<Report> {
        let rev = self.rev.as_deref();
        require!(rev != Some(""), option("rev") + " is empty");
        require!(self.source.as_deref() != Some(""), option("source") + " is empty");
        let folder = Vacant::at(&self.folder)?;
        let source = match &self.source {
            Some(text) => Source::given(text, rev, context)?,
            None => Origin::of_this_program().source(rev, context)?,
        };

        let pinned = |name, ours: &str| (name, source.file(name).unwrap_or_else(|| ours.into()));
        let lockfile = pinned("Cargo.lock", LOCKFILE);
        let folder_name = folder.path.file_name().unwrap_or_default().to_string_lossy();
        let package = name::of_folder(&folder_name, &lockfile.1);
        let library = package.replace('-', "_");
        let files = [
            ("Cargo.toml", manifest(&package, &source)),
            lockfile,
            pinned("rust-toolchain.toml", TOOLCHAIN),
            (".gitignore", "/target\n".into()),
            ("build.rs", include_str!("template/build.rs").into()),
            ("src/lib.rs", include_str!("template/lib.rs").into()),
            ("src/main.rs", include_str!("template/main.rs").replace("my_kernels", &library)),
        ];
        folder.fill(&files)?;
        let files = files.iter().map(|(name, _)| *name).collect();
        Ok(Report { folder: self.folder.display().to_string(), package, files, source })
    }
}

fn manifest(package: &str, source: &Source) -> String {
    let [kernels, device, build, cust_raw, find_cuda_helper] =
        CRATES.map(|(name, folder)| format!("{name} = {}", source.dependency(folder)));
    format!(
        include_str!("template/manifest.txt"),
        package = package,
        kernels = kernels,
        device = device,
        build = build,
        cust_raw = cust_raw,
        find_cuda_helper = find_cuda_helper,
    )
}
