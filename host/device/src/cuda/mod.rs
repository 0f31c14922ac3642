//! Kernels on an NVIDIA GPU, through cust.

mod buffer;
mod driver;
mod geometry;

pub use buffer::Buffer;
pub use driver::{CallersContext, is_installed};

use super::{Call, GpuInfo, LaunchShape, Work};
use crate::{Error, Result};
use cust::context::{Context, CurrentContext};
use cust::device::{Device, DeviceAttribute};
use cust::error::{CudaError, CudaResult};
use cust::memory::CopyDestination;
use cust::module::Module;
use cust::stream::{Stream, StreamFlags};
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::ffi::CString;
use std::sync::{Mutex, PoisonError};

/// An open card. Fields drop in order, so the context outlives the rest.
pub struct Gpu {
    pub info: GpuInfo,
    pub multiprocessors: u32,
    /// Modules are loaded on first use. The lock is held throughout a launch, since all the entries
    /// of a module share one panic flag.
    modules: Mutex<HashMap<&'static str, Loaded>>,
    /// The stream of launches. It synchronises with the default stream, where copies and fills run.
    stream: Stream,
    context: Context,
}

/// A module on the card, and those of its entries whose signatures have been checked.
struct Loaded {
    module: Module,
    checked: HashSet<&'static str>,
}

impl Loaded {
    /// Makes sure that an entry takes the arguments that the host will give it.
    fn check_signature(&mut self, entry: &'static str, signature: u64) -> Result<()> {
        if !self.checked.contains(entry) {
            let name = CString::new(format!("{entry}_signature")).unwrap_or_default();
            let mut compiled = 0u64;
            let read = self.module.get_global(&name).and_then(|own| own.copy_to(&mut compiled));
            check(&format!("find `{entry}`"), read)?;
            if compiled != signature {
                return Err(Error::Device(format!(
                    "the GPU's code for `{entry}` was compiled for other types than the host has. \
                     Does a crate turn on a feature that changes their layout, such as glam's `cuda`?"
                )));
            }
            self.checked.insert(entry);
        }
        Ok(())
    }
}

/// Turns a driver error into a message for users. `doing` completes "the GPU failed to …".
fn check<T>(doing: &str, result: CudaResult<T>) -> Result<T> {
    result.map_err(|error| {
        let cause = match error {
            CudaError::OutOfMemory => "out of memory; free the card or use the CPU".into(),
            CudaError::InvalidMemoryAllocation => error.to_string(),
            CudaError::UnknownError => driver::describe(unlisted_status()),
            listed => driver::describe(listed as u32),
        };
        Error::Device(format!("the GPU failed to {doing}: {cause}"))
    })
}

/// The driver's own code behind an `UnknownError`, which is what cust makes of all newer codes.
fn unlisted_status() -> u32 {
    #[allow(dead_code, reason = "it serves only a build against the published cust_raw")]
    fn last_unlisted_status() -> u32 {
        CudaError::UnknownError as u32
    }
    {
        // The patched cust_raw saves the code, and its function then shadows the one above.
        #[allow(unused_imports)]
        use cust::sys::*;
        last_unlisted_status()
    }
}

/// Reads a card's properties from the driver.
fn describe(ordinal: u32) -> CudaResult<GpuInfo> {
    let device = Device::get_device(ordinal)?;
    let get = |attribute| device.get_attribute(attribute);
    let major = get(DeviceAttribute::ComputeCapabilityMajor)?;
    let minor = get(DeviceAttribute::ComputeCapabilityMinor)?;
    // The f32 lanes of a multiprocessor, from the CUDA programming guide's table of throughputs.
    let lanes = if (major, minor) <= (8, 0) { 64.0 } else { 128.0 };
    let multiprocessors = f64::from(get(DeviceAttribute::MultiprocessorCount)?);
    let kilohertz = f64::from(get(DeviceAttribute::ClockRate)?);
    let f32_per_f64 = f64::from(get(DeviceAttribute::SingleToDoublePrecisionPerfRatio)?.max(1));
    Ok(GpuInfo {
        ordinal,
        name: device.name()?,
        memory_bytes: device.total_memory()? as u64,
        compute_capability: (major, minor),
        f64_per_second: multiprocessors * lanes * 1e3 * kilohertz / f32_per_f64,
        has_watchdog: get(DeviceAttribute::KernelExecTimeout)? != 0,
    })
}

pub fn list() -> Result<Vec<GpuInfo>> {
    driver::start()?;
    let count = check("describe itself", Device::num_devices())?;
    check("describe itself", (0..count).map(describe).collect())
}

impl Gpu {
    pub fn open(ordinal: u32) -> Result<Self> {
        let cards = list()?;
        let Some(info) = cards.get(ordinal as usize).cloned() else {
            let why = format!("there is no gpu:{ordinal}; the driver lists {}", cards.len());
            return Err(Error::Device(why));
        };
        if let (major @ ..7, minor) = info.compute_capability {
            let why = format!("has compute capability {major}.{minor}, and 7.0 is needed");
            return Err(Error::Device(format!("{} {why}", info.name)));
        }
        let device = check("open", Device::get_device(ordinal))?;
        let context =
            driver::with_tried_context(device.as_raw(), || check("open", Context::new(device)))?;
        let stream = check("open a stream", Stream::new(StreamFlags::DEFAULT, None))?;
        let count = device.get_attribute(DeviceAttribute::MultiprocessorCount);
        let multiprocessors = check("describe itself", count)? as u32;
        Ok(Self { info, multiprocessors, modules: Mutex::default(), stream, context })
    }

    pub fn free_bytes(&self) -> Result<usize> {
        self.enter()?;
        check("describe itself", cust::memory::mem_get_info()).map(|(free, _)| free)
    }

    /// Checks that an array from another library is in this card's memory. A kernel that read any other
    /// address would poison the context, for that library too.
    pub fn check_holds(&self, address: u64, bytes: usize) -> Result<()> {
        self.enter()?;
        let is_held = |address| driver::card_holding(address) == Some(self.info.ordinal);
        // A pool may join several of the driver's allocations into one array, so each end is asked.
        crate::require!(
            bytes == 0 || (is_held(address) && is_held(address.saturating_add(bytes as u64 - 1))),
            "the array's data is not in the memory of gpu:{}; pass a plain, dense array",
            self.info.ordinal
        );
        Ok(())
    }

    /// Makes the context current on this thread, as every call and drop must.
    fn enter(&self) -> Result<()> {
        check("take this thread", CurrentContext::set_current(&self.context))
    }

    /// Runs a kernel with each of these arguments in turn, and waits for the last to end.
    ///
    /// # Safety
    ///
    /// As for [`Device::launch_on_gpu`](crate::Device::launch_on_gpu).
    pub(super) unsafe fn launch<S>(
        &self,
        call: &Call,
        shapes: impl IntoIterator<Item = S>,
        work: Work,
        layout: LaunchShape,
    ) -> Result<()> {
        self.enter()?;
        let (code, name) = (call.code, call.code.name());
        let mut modules = self.modules.lock().unwrap_or_else(PoisonError::into_inner);
        let loaded = match modules.entry(code.module()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let module = Module::from_ptx(code.ptx(), &[]);
                let module = check(&format!("load `{name}`"), module)?;
                entry.insert(Loaded { module, checked: HashSet::new() })
            }
        };
        loaded.check_signature(name, code.signature())?;
        let module = &loaded.module;
        let run = || {
            let function = module.get_function(name)?;
            for shape in shapes {
                // SAFETY: the signature check shows that the entry takes this one argument, by value, and
                // the caller vouches for its contents.
                call.packed(shape, |launch| unsafe {
                    self.start(&function, launch.cast(), work, layout)
                })?;
            }
            // This copy waits for the kernel, and reports its failure.
            let mut flag = module.get_global::<u32>(c"SAMEBITS_PANICKED")?;
            let mut panicked = 0;
            flag.copy_to(&mut panicked)?;
            if panicked != 0 {
                flag.copy_from(&0)?;
            }
            Ok(panicked != 0)
        };
        let panicked = check(&format!("run `{name}`"), run())?;
        if panicked { Err(Error::KernelPanic(name)) } else { Ok(()) }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        let _ = self.enter();
    }
}
