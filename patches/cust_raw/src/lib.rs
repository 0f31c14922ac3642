//! The CUDA driver API, loaded at run time instead of linked.
//!
//! The types are cudarc's. The functions that samebits reaches are defined here and shadow cudarc's,
//! for two reasons:
//!
//! - cudarc loads `libcuda.so` first, which is the toolkit's stub wherever its `stubs` folder is on
//!   the library path. The driver is `libcuda.so.1`.
//! - cudarc takes a status as CUDA 11.4's enum, so a newer driver's code is undefined behaviour.

#![allow(non_snake_case, clippy::missing_safety_doc, clippy::too_many_arguments)]

pub use cudarc::driver::sys::*;

use libloading::Library;
use std::cell::Cell;
use std::ffi::{c_char, c_int, c_uchar, c_uint, c_void};
use std::sync::OnceLock;

const FILE: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

thread_local! {
    static LAST_UNLISTED: Cell<u32> = const { Cell::new(CUresult::CUDA_ERROR_UNKNOWN as u32) };
}

/// The driver's own code behind this thread's last `UnknownError` from cust.
pub fn last_unlisted_status() -> u32 {
    LAST_UNLISTED.get()
}

/// Converts a driver status to the enum if cust has a name for it. Any other status is saved for
/// [`last_unlisted_status`], and reported as `CUDA_ERROR_UNKNOWN`.
fn listed(status: u32) -> CUresult {
    if matches!(status, 0..=8 | 100..=101 | 200..=202 | 205..=220 | 300..=304 | 400 | 500 | 600)
        || matches!(status, 700..=705 | 708..=719 | 800..=801)
    {
        // SAFETY: the enum is a `u32`, and each of these is one of its values since CUDA 11.4.
        return unsafe { std::mem::transmute::<u32, CUresult>(status) };
    }
    LAST_UNLISTED.set(status);
    CUresult::CUDA_ERROR_UNKNOWN
}

fn driver() -> Option<&'static Library> {
    static DRIVER: OnceLock<Option<Library>> = OnceLock::new();
    // SAFETY: the driver's initialisers have no preconditions.
    DRIVER.get_or_init(|| unsafe { Library::new(FILE) }.ok()).as_ref()
}

/// Defines functions that forward to the driver's. One that the driver lacks returns "not found".
macro_rules! functions {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {$(
        pub unsafe fn $name($($argument: $type),*) -> CUresult {
            type Function = unsafe extern "C" fn($($type),*) -> u32;
            static FUNCTION: OnceLock<Option<Function>> = OnceLock::new();
            // SAFETY: the signature is the driver's, and the library is never unloaded.
            let find = || Some(*unsafe { driver()?.get::<Function>(stringify!($name)) }.ok()?);
            match FUNCTION.get_or_init(find) {
                // SAFETY: the caller keeps the driver's rules for this function.
                Some(function) => listed(unsafe { function($($argument),*) }),
                None => CUresult::CUDA_ERROR_NOT_FOUND,
            }
        }
    )*};
}

functions! {
    cuGetErrorString(status: CUresult, text: *mut *const c_char);
    cuDeviceGet(device: *mut CUdevice, ordinal: c_int);
    cuDeviceGetCount(count: *mut c_int);
    cuDeviceGetAttribute(value: *mut c_int, attribute: CUdevice_attribute, device: CUdevice);
    cuDeviceGetName(name: *mut c_char, len: c_int, device: CUdevice);
    cuDeviceTotalMem_v2(bytes: *mut usize, device: CUdevice);
    cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice);
    cuDevicePrimaryCtxRelease_v2(device: CUdevice);
    cuCtxSetCurrent(context: CUcontext);
    cuStreamCreateWithPriority(stream: *mut CUstream, flags: c_uint, priority: c_int);
    cuStreamDestroy_v2(stream: CUstream);
    cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    cuMemAlloc_v2(address: *mut CUdeviceptr, bytes: usize);
    cuMemFree_v2(address: CUdeviceptr);
    cuMemcpyDtoH_v2(to: *mut c_void, from: CUdeviceptr, bytes: usize);
    cuMemcpyHtoD_v2(to: CUdeviceptr, from: *const c_void, bytes: usize);
    cuMemsetD8_v2(to: CUdeviceptr, byte: c_uchar, bytes: usize);
    cuModuleLoadDataEx(
        module: *mut CUmodule, image: *const c_void,
        count: c_uint, options: *mut CUjit_option, values: *mut *mut c_void
    );
    cuModuleUnload(module: CUmodule);
    cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
    cuModuleGetGlobal_v2(
        address: *mut CUdeviceptr, bytes: *mut usize, module: CUmodule, name: *const c_char
    );
    cuFuncGetAttribute(value: *mut c_int, attribute: CUfunction_attribute, function: CUfunction);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: *mut c_int, function: CUfunction, threads: c_int, shared_bytes: usize
    );
    cuLaunchKernel(
        function: CUfunction,
        blocks_x: c_uint, blocks_y: c_uint, blocks_z: c_uint,
        threads_x: c_uint, threads_y: c_uint, threads_z: c_uint,
        shared_bytes: c_uint, stream: CUstream, arguments: *mut *mut c_void, extra: *mut *mut c_void
    );
    cuLaunchCooperativeKernel(
        function: CUfunction,
        blocks_x: c_uint, blocks_y: c_uint, blocks_z: c_uint,
        threads_x: c_uint, threads_y: c_uint, threads_z: c_uint,
        shared_bytes: c_uint, stream: CUstream, arguments: *mut *mut c_void
    );
}
