//! Loads a crate's kernels from a shared library, through the interface of `samebits_kernels::export`.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use samebits::device::{self, InstructionSet};
use samebits::kernels::export::{self, CallFunction, Compiled, ExportFunction, SourceFunction};
use samebits::kernels::kernel::RawSlice;
use std::error::Error;
use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::{panic, slice, str};

/// One kernel of a library. The library is never unloaded, since plans and GPUs' caches point into it.
#[pyclass(frozen, module = "samebits._native")]
#[derive(Clone, Copy)]
pub struct Code {
    name: &'static str,
    /// Differs from that of every other kernel in this process, even from that of another build of it.
    module: &'static str,
    ptx: &'static str,
    call: CallFunction,
    pub compiled: Compiled,
}

/// Loads a library, and gives each kernel's description and code. Loading runs code of the library's.
#[pyfunction]
pub fn open_library(path: PathBuf) -> PyResult<Vec<(&'static str, Code)>> {
    // SAFETY: the user has asked for this library to be run, as by an import.
    let library = unsafe { libloading::Library::new(&path) }
        .map_err(|error| PyValueError::new_err(error.source().unwrap_or(&error).to_string()))?;
    let library: &'static _ = Box::leak(Box::new(library));
    let foreign = |_| PyValueError::new_err("it is not a library of samebits kernels");
    // SAFETY: the symbol has this type in every version.
    let source = unsafe { library.get::<SourceFunction>("samebits_source") }.map_err(foreign)?();
    if source != export::SOURCE {
        return Err(PyValueError::new_err(match source {
            0 => "it was built with panic = \"abort\", so a kernel's panic would end Python",
            _ => {
                "its samebits-kernels is from other source than this package's. Point its Cargo.toml \
                 at the source of this package, or install the package from the source that it uses"
            }
        }));
    }
    // SAFETY: the library is from the same source as these types.
    let (describe, call) = unsafe {
        let describe = library.get::<ExportFunction>("samebits_export").map_err(foreign)?;
        (*describe, *library.get::<CallFunction>("samebits_call").map_err(foreign)?)
    };
    let kernel = |index| {
        let mut exported = MaybeUninit::uninit();
        // SAFETY: the function has written the value if it returns true.
        let exported = describe(index, &mut exported).then(|| unsafe { exported.assume_init() })?;
        // SAFETY: these are of `str`s that last as long as the library, which is never unloaded.
        let text = |RawSlice { address, len }| unsafe {
            str::from_utf8_unchecked(slice::from_raw_parts(address as *const u8, len as usize))
        };
        let [name, ptx, description] =
            [exported.name, exported.ptx, exported.description].map(text);
        let module = format!("loaded/{ptx:p}").leak();
        Some((description, Code { name, module, ptx, call, compiled: exported.code }))
    };
    Ok((0..).map_while(kernel).collect())
}

/// A kernel during one launch.
pub struct Running<'a> {
    pub code: &'a Code,
    /// The message of its first panic on the CPU.
    pub panic: OnceLock<String>,
}

impl device::Code for Running<'_> {
    fn name(&self) -> &'static str {
        self.code.name
    }

    fn signature(&self) -> u64 {
        self.code.compiled.signature
    }

    fn is_built_in(&self) -> bool {
        false
    }

    fn module(&self) -> &'static str {
        self.code.module
    }

    fn ptx(&self) -> &str {
        self.code.ptx
    }

    unsafe fn on_cpu(&self, set: InstructionSet, launch: *const ()) {
        let (entry, mut message) = (self.code.compiled.cpu[set as usize], MaybeUninit::uninit());
        // SAFETY: the entry is this library's, and the caller vouches for the set and the launch.
        if unsafe { (self.code.call)(entry, launch, &mut message) } {
            return;
        }
        // SAFETY: after a panic the message is written, and ends in a zero.
        let text = unsafe { CStr::from_ptr(message.as_ptr().cast()) };
        self.panic.get_or_init(|| text.to_string_lossy().into_owned());
        // The device catches this. Unlike `panic!`, it prints nothing.
        panic::resume_unwind(Box::new(()))
    }
}
