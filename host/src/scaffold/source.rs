//! Which samebits a new crate depends on.

use super::git;
use crate::device::{Message, option, require};
use crate::study::Context;
use crate::{Error, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use std::path::Path;

/// The crates of samebits that a new crate names, each with its folder in a checkout.
pub(super) const CRATES: [(&str, &str); 5] = [
    ("samebits-kernels", "gpu-kernels"),
    ("samebits-device", "host/device"),
    ("samebits-build", "ptx-build"),
    ("cust_raw", "patches/cust_raw"),
    ("find_cuda_helper", "patches/find_cuda_helper"),
];

/// The characters that are escaped in the path of a `file://` URL.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.');

/// Where a crate gets samebits from. The fields are named as in a dependency in `Cargo.toml`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(untagged)]
pub enum Source {
    /// The files of a checkout, as they are at each build.
    Folder {
        /// The absolute path of the checkout's root.
        path: String,
    },
    /// A git repository.
    Git {
        /// Its URL, without credentials.
        git: String,
        /// A commit or tag, or `None` for the default branch.
        #[serde(skip_serializing_if = "Option::is_none")]
        rev: Option<String>,
    },
}

impl Source {
    /// The source that a user names by a path or a URL.
    pub(super) fn given(text: &str, rev: Option<&str>, context: &dyn Context) -> Result<Self> {
        if let Some(url) = git::public_url(text) {
            if text.contains("://") && url != text {
                let cure = "Cargo gets credentials from git's credential helper or from ssh-agent";
                context.warn(format!("the crate has the URL as {url}. {cure}").into());
            }
            return Self::git(url, rev);
        }
        // This message leaves the text out, since it may hold a password.
        require!(
            !text.contains("://"),
            option("source") + " is not a git URL such as https://HOST/PATH or file:///PATH"
        );
        Self::folder(Path::new(text), rev)
    }

    /// The checkout in a folder: its files or, given a revision, its git repository.
    fn folder(folder: &Path, rev: Option<&str>) -> Result<Self> {
        require!(is_checkout(folder), lacking(folder, "is not a checkout of samebits"));
        let root = folder.canonicalize().map_err(|error| Error::in_file(folder, error))?;
        let path = root.to_str().ok_or_else(|| Error::in_file(&root, "cargo needs UTF-8 paths"))?;
        match rev {
            Some(_) => Self::git(format!("file://{}", utf8_percent_encode(path, ESCAPED)), rev),
            None => Ok(Self::Folder { path: path.into() }),
        }
    }

    /// A repository. Only one on this machine is checked, so that nothing here needs the network.
    fn git(url: String, rev: Option<&str>) -> Result<Self> {
        if let Some(path) = url.strip_prefix("file://").filter(|path| path.starts_with('/')) {
            let path = percent_decode_str(path).decode_utf8_lossy();
            let folder = Path::new(&*path);
            let is_clone = is_checkout(folder) && folder.join(".git").exists();
            let is_bare = folder.join("HEAD").is_file();
            require!(is_clone || is_bare, lacking(folder, "is not a git repository of samebits"));
        }
        Ok(Self::Git { git: url, rev: rev.map(String::from) })
    }

    /// The inline table by which a manifest depends on the crate in one folder of the source.
    pub(super) fn dependency(&self, folder: &str) -> String {
        let source = match self {
            Self::Folder { path } => &Self::Folder { path: format!("{path}/{folder}") },
            Self::Git { .. } => self,
        };
        toml::Value::try_from(source).expect("its fields are strings").to_string()
    }

    /// The text of a file at the root of the source, if that is a folder and has it.
    pub(super) fn file(&self, name: &str) -> Option<String> {
        let Self::Folder { path } = self else { return None };
        std::fs::read_to_string(Path::new(path).join(name)).ok()
    }
}

fn is_checkout(root: &Path) -> bool {
    CRATES.iter().all(|(_, folder)| root.join(folder).join("Cargo.toml").is_file())
}

fn lacking(folder: &Path, fault: &str) -> Message {
    Message::from(format!("{} {fault}. Give ", folder.display()))
        + option("source")
        + " the root folder of a clone of samebits, or its git URL"
}

/// What a program was built from.
#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    /// The root of the checkout, on the machine that built it.
    pub folder: &'a Path,
    /// Whether that is in cargo's cache, from which cargo may delete it.
    pub is_cached: bool,
    /// A repository that has the commit.
    pub url: Option<&'a str>,
    pub commit: Option<&'a str>,
}

impl Origin<'_> {
    /// This program's origin, as `build/origin.rs` recorded it.
    pub fn of_this_program() -> Self {
        let known = |text: &'static str| Some(text).filter(|text| !text.is_empty());
        Self {
            folder: Path::new(include_str!(concat!(env!("OUT_DIR"), "/origin-folder"))),
            is_cached: env!("SAMEBITS_ORIGIN_IS_CACHED") == "true",
            url: known(env!("SAMEBITS_ORIGIN_URL")),
            commit: known(env!("SAMEBITS_ORIGIN_COMMIT")),
        }
    }

    /// The user's own clone while it is there, and otherwise the repository at the same commit.
    pub fn source(self, rev: Option<&str>, context: &dyn Context) -> Result<Source> {
        let Self { folder, is_cached, url, commit } = self;
        let is_there = !is_cached && is_checkout(folder);
        let source = match url {
            Some(url) if !is_there => Source::git(url.into(), rev.or(commit)),
            _ if is_there => Source::folder(folder, rev),
            _ if is_cached => Err(Error::input(lacking(folder, "is only cargo's cached copy"))),
            _ => Err(Error::input(lacking(folder, "is not there"))),
        };
        let advice = commit.map(|commit| option("rev") + format!(" {commit}"));
        if let (Ok(Source::Folder { path }), Some(advice)) = (&source, advice.clone())
            && git::head(folder).is_some_and(|head| Some(&*head) != commit)
        {
            let moved =
                format!("{path} is at another commit than this program. To match it, give ");
            context.warn(Message::from(moved) + advice);
        }
        source.map_err(|error| match (error.at("this program's source"), advice) {
            (Error::Input(cause), Some(advice)) => Error::Input(cause + ", with " + advice),
            (error, _) => error,
        })
    }
}
