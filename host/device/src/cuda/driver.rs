//! The first calls to the driver, and those that cust lacks, made directly.
//!
//! cust panics when there is no driver, and its status enum lacks several of the codes that a
//! broken or busy installation returns. These calls explain each of those, and how to fix it.

use crate::{Error, Result};
use libloading::Library;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

const FILE: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
/// An empty module with the same header as the kernels' PTX. If the driver loads it, it is new enough.
const EMPTY_PTX: &CStr = c".version 6.0\n.target sm_70\n.address_size 64\n";

/// `CUDA_ERROR_NO_DEVICE`.
const NO_DEVICE: u32 = 100;

type Handle = *mut c_void;

fn library() -> Result<&'static Library> {
    static LIBRARY: OnceLock<Option<Library>> = OnceLock::new();
    // SAFETY: the driver's initialisers have no preconditions.
    let library = LIBRARY.get_or_init(|| unsafe { Library::new(FILE) }.ok());
    library
        .as_ref()
        .ok_or_else(|| Error::Device(format!("no NVIDIA driver: {FILE} cannot be loaded")))
}

/// Looks up a function of the driver.
///
/// # Safety
///
/// `F` must be the function's type.
unsafe fn function<F: Copy>(name: &str) -> Result<F> {
    let too_old = |_| Error::Device(format!("the NVIDIA driver is too old: it lacks {name}"));
    // SAFETY: `F` is the function's type, and the library is never unloaded.
    unsafe { library()?.get::<F>(name) }.map(|function| *function).map_err(too_old)
}

/// Calls a function of the driver, and turns its status into a [`Result`]. Each argument is written
/// as `value => C type`, and the types must be those of `cuda.h`.
macro_rules! call {
    ($name:ident($($argument:expr => $type:ty),*)) => {
        function::<unsafe extern "C" fn($($type),*) -> u32>(stringify!($name))
            .and_then(|function| explain(function($($argument),*)))
    };
}

/// Turns a driver status into an error that tells the user the cause.
fn explain(status: u32) -> Result<()> {
    let cause = match status {
        0 => return Ok(()),
        2 => "the GPU's memory is full".into(),
        3 => "CUDA cannot start here, as in a process made by fork after its parent has used the \
              driver; start such workers with spawn"
            .into(),
        34 => format!("{FILE} is the CUDA toolkit's stub, not a driver"),
        46 => "the GPU is busy or set to exclusive use".into(),
        NO_DEVICE => match std::env::var("CUDA_VISIBLE_DEVICES") {
            Ok(value) => {
                format!("the NVIDIA driver sees no GPU, with CUDA_VISIBLE_DEVICES={value:?}")
            }
            Err(_) => "the NVIDIA driver sees no GPU".into(),
        },
        222 => "the NVIDIA driver is too old for this PTX".into(),
        803 => "the NVIDIA driver's library and kernel module differ in version; reboot".into(),
        _ => format!("the NVIDIA driver reports {}", describe(status)),
    };
    Err(Error::Device(cause))
}

/// Formats a status with its number, and with the driver's name and description of it.
pub fn describe(status: u32) -> String {
    let [name, words] = ["cuGetErrorName", "cuGetErrorString"].map(|name| {
        type Describe = unsafe extern "C" fn(u32, *mut *const c_char) -> u32;
        let mut text = null();
        // SAFETY: the signature is that of both functions, which leave null or a static C string.
        unsafe {
            function::<Describe>(name).ok()?(status, &mut text);
            (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy())
        }
    });
    match name.zip(words) {
        Some((name, words)) => format!("error {status}, {name}: {words}"),
        None => format!("error {status}"),
    }
}

/// Loads and initialises the driver.
pub fn start() -> Result<()> {
    // SAFETY: `cuInit` takes one unsigned int of flags, and may be called any number of times.
    unsafe { call!(cuInit(0 => c_uint)) }
}

/// False if there is no driver, or it sees no GPU. Neither is a failure to report.
pub fn is_installed() -> bool {
    type Init = unsafe extern "C" fn(c_uint) -> u32;
    // SAFETY: that is the type of `cuInit`, which may be called any number of times.
    library().is_ok()
        && !unsafe { function::<Init>("cuInit").is_ok_and(|init| init(0) == NO_DEVICE) }
}

/// The ordinal of the card that an address was allocated on, if the driver knows the address.
pub fn card_holding(address: u64) -> Option<u32> {
    /// `CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL`.
    const ORDINAL: c_uint = 9;
    let mut ordinal: c_int = -1;
    // SAFETY: the signature is the driver's, and this attribute is one `int`.
    let asked = unsafe {
        call!(cuPointerGetAttribute(&mut ordinal => *mut c_int, ORDINAL => c_uint, address => u64))
    };
    asked.ok().and_then(|()| ordinal.try_into().ok())
}

/// Checks that a card gives a context and compiles PTX, and runs `open` while that context lives.
pub fn with_tried_context<T>(device: c_int, open: impl FnOnce() -> Result<T>) -> Result<T> {
    let (mut context, mut module) = (null_mut(), null_mut());
    // SAFETY: the signatures are the driver's, and each handle is used only after it was made.
    unsafe {
        call!(cuDevicePrimaryCtxRetain(&mut context => *mut Handle, device => c_int))?;
        let tried = || {
            call!(cuCtxSetCurrent(context => Handle))?;
            call!(cuModuleLoadData(&mut module => *mut Handle, EMPTY_PTX.as_ptr() => *const c_char))?;
            call!(cuModuleUnload(module => Handle))?;
            open()
        };
        let opened = tried();
        call!(cuDevicePrimaryCtxRelease_v2(device => c_int))?;
        opened
    }
}

/// Restores the thread's CUDA context when it is dropped.
///
/// Using a GPU makes its context current, which other CUDA libraries take as a change of device.
pub struct CallersContext(Handle);

impl CallersContext {
    /// Saves the calling thread's current context, which is null if the driver has not started.
    pub fn keep() -> Self {
        let mut context = null_mut();
        // SAFETY: `cuCtxGetCurrent` writes one handle through its only argument.
        let _ = unsafe { call!(cuCtxGetCurrent(&mut context => *mut Handle)) };
        Self(context)
    }
}

impl Drop for CallersContext {
    fn drop(&mut self) {
        // SAFETY: the signature is the driver's, and the handle is null or came from the driver.
        let _ = unsafe { call!(cuCtxSetCurrent(self.0 => Handle)) };
    }
}
