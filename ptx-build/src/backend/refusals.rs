//! Rejects a kernel that can reach code whose meaning no build could make the same on every device.

use super::llvm::{Kind, Value};
use std::collections::{HashSet, VecDeque};
use std::path::Path;

/// The intrinsics that a back end may compute in its own way, or leave to the platform's library.
const INEXACT: [&str; 19] = [
    "sin", "cos", "tan", "sincos", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "exp",
    "exp2", "exp10", "log", "log2", "log10", "pow", "fmuladd",
];

/// A breadth-first search of all that one device's entries can reach.
pub struct Search<'a> {
    /// Whether the entries are the GPU's. Those may contain GPU instructions, since the shapes do.
    is_gpu: bool,
    /// The folder of the kernels' package.
    package: &'a Path,
    /// The values that are known to lead to no fault, or are being followed.
    seen: HashSet<usize>,
}

impl<'a> Search<'a> {
    pub fn new(is_gpu: bool, package: &'a Path) -> Self {
        Self { is_gpu, package, seen: HashSet::new() }
    }

    /// The reason to reject a kernel, if any. It names the last line of the user's package on the
    /// path from the entry to the cause.
    pub fn refusal(&mut self, entry: Value) -> Option<String> {
        let mut queue = VecDeque::from([(entry, String::new())]);
        while let Some((value, at)) = queue.pop_front() {
            if let Some(why) = fault(value, self.is_gpu, &at) {
                self.seen.clear();
                return Some(why);
            }
            // samebits' own panic handler has a branch for each device, and is exempt.
            if value.path().ends_with("rust_begin_unwind") {
                continue;
            }
            for user in value.instructions().chain([value]) {
                for used in user.operands().filter(|used| used.is_constant() || used.has_assembly())
                {
                    if self.seen.insert(used.id()) {
                        let own = user.place().filter(|(file, _)| file.starts_with(self.package));
                        let own = own.map(|(file, line)| format!(" at {}:{line}", file.display()));
                        queue.push_back((used, own.unwrap_or_else(|| at.clone())));
                    }
                }
            }
        }
        None
    }
}

/// Describes what is wrong with a value, if anything is. `at` says where it is used.
fn fault(value: Value, is_gpu_entry: bool, at: &str) -> Option<String> {
    const PLAIN_RUST: &str = "Write it in plain Rust, or take it from `samebits_kernels::math`";
    let path = match value.kind() {
        _ if value.has_assembly() && !is_gpu_entry => {
            return Some(format!("uses `asm!`{at}, which only one device can run. {PLAIN_RUST}"));
        }
        Kind::Function | Kind::Variable => value.path(),
        _ => return None,
    };
    Some(match value.intrinsic().as_deref() {
        Some(name) if INEXACT.contains(&name) || name == "nvvm" && !is_gpu_entry => {
            format!("uses `{path}`{at}, which differs between devices. {PLAIN_RUST}")
        }
        Some(_) => return None,
        None if path.starts_with("log::set_") => format!(
            "calls `{path}`{at}, which writes a static. Logging is always off in a kernel: set it \
             up on the host"
        ),
        // The build defines samebits' own statics. Those of `log` are never written, so logging is off.
        None if path.starts_with("SAMEBITS_") || path.starts_with("log::") => return None,
        None if path == "samebits_allocate" => format!(
            "allocates memory{at}, which a kernel cannot. Use an array of a fixed size, or pass the \
             data as a table, `&[T]`"
        ),
        None if !value.is_defined() => {
            format!("uses `{path}`{at}, which is outside Rust and so not on the GPU. {PLAIN_RUST}")
        }
        None if value.is_mutable() => format!(
            "uses the static `{path}`{at}, which can change. Each device would have its own copy, \
             and items run in no fixed order. Pass a setting as a #[param], and count with \
             #[kernel(sum)] or #[kernel(histogram = N)]"
        ),
        None => return None,
    })
}
