//! What can go wrong.

use std::fmt::Display;
use std::path::Path;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Bad usage or bad input. The message names the file, line and cause where there are such.
    #[error("{0}")]
    Input(String),
    /// The device is missing or failed.
    #[error("{0}")]
    Device(String),
    /// A kernel panicked.
    #[error("the kernel `{0}` panicked; on the CPU it prints where and why")]
    KernelPanic(&'static str),
    /// The device's [flag](crate::Device::stopped_by) was raised.
    #[error("interrupted")]
    Interrupted,
    /// A result could not be written.
    #[error("cannot write {target}: {source}")]
    Output {
        /// The file, or "standard output".
        target: String,
        /// The cause.
        source: std::io::Error,
    },
}

impl Error {
    pub(crate) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Input(format!("{}: {cause}", path.display()))
    }

    pub(crate) fn at_line(path: &Path, line: u64, cause: impl Display) -> Self {
        Self::Input(format!("{}, line {line}: {cause}", path.display()))
    }
}

/// Returns an [`Error::Input`] unless the condition holds. NaN fails every comparison, so it fails.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Input(format!($($message)*)));
        }
    };
}
pub(crate) use require;
