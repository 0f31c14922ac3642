//! What can go wrong.

use crate::Message;
use samebits_kernels::Stepped;
use std::fmt::{self, Display};
use std::path::Path;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// Bad usage or bad input. The message names the file, line and cause where there are such.
    Input(Message),
    /// The device is missing or failed.
    Device(String),
    /// A kernel panicked.
    KernelPanic(&'static str),
    /// A stencil did not reach its tolerance. Its cells are as the last step left them.
    NotConverged(Stepped),
    /// The device's [flag](crate::Device::stopped_by) was raised.
    Interrupted,
    /// A result could not be written.
    Output {
        /// The file, or "standard output".
        target: String,
        /// The cause.
        source: std::io::Error,
    },
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Input(message) => f.write_str(message),
            Self::Device(text) => f.write_str(text),
            Self::KernelPanic(kernel) => {
                write!(f, "the kernel `{kernel}` panicked; on the CPU it prints where and why")
            }
            Self::NotConverged(Stepped { steps, change }) => {
                write!(
                    f,
                    "the stencil did not converge: after {steps} steps, the change in one is {change:e}"
                )
            }
            Self::Interrupted => f.write_str("interrupted"),
            Self::Output { target, source } => write!(f, "cannot write {target}: {source}"),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        if let Self::Output { source, .. } = self { Some(source) } else { None }
    }
}

impl Error {
    /// Bad usage or bad input.
    pub fn input(message: impl Into<Message>) -> Self {
        Self::Input(message.into())
    }

    /// Puts `place` and a colon before the message of bad input, which keeps its options as data.
    pub fn at(self, place: impl Display) -> Self {
        match self {
            Self::Input(cause) => Self::Input(Message::from(format!("{place}: ")) + cause),
            other => other,
        }
    }

    /// Bad input in a file.
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::input(format!("{}: {cause}", path.display()))
    }

    /// Bad input on a line of a file.
    pub fn at_line(path: &Path, line: u64, cause: impl Display) -> Self {
        Self::input(format!("{}, line {line}: {cause}", path.display()))
    }
}

/// Returns an [`Error::Input`] unless the condition holds. NaN fails every comparison, so it fails.
///
/// The message is a format string with its arguments, or else a [`Message`].
#[doc(hidden)]
#[macro_export]
macro_rules! require {
    ($condition:expr, $format:literal $(, $($arguments:tt)*)?) => {
        $crate::require!($condition, format!($format $(, $($arguments)*)?))
    };
    ($condition:expr, $message:expr $(,)?) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::input($message));
        }
    };
}
