//! Everything in the build that depends on the compiler back end, which is rustc's NVPTX target and
//! the LLVM that comes with rustc. The kernel crate's counterpart is its `device` module.
//!
//! - `compiler` calls rustc, and holds its flags.
//! - `ptx` checks and edits the PTX text.
//! - `program` turns a user crate's bitcode into each device's code. It uses `arithmetic` to rewrite
//!   operations, `refusals` to reject kernels, and `llvm` for the bindings.

mod arithmetic;
mod compiler;
mod llvm;
mod program;
mod ptx;
mod refusals;
mod stores;

pub use compiler::{Compiler, Product};
pub use llvm::load as load_llvm;
pub use program::{Program, instruction_sets};

/// The target triple for which kernels are compiled.
pub const GPU_TARGET: &str = "nvptx64-nvidia-cuda";
/// The oldest architecture that the PTX runs on: Volta, which has compute capability 7.0.
const GPU_ARCHITECTURE: &str = "sm_70";
