//! Arrays on a GPU, as described by DLPack, the protocol by which CuPy and PyTorch share memory.

use crate::memory::Span;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use std::ffi::c_void;

/// `DLManagedTensorVersioned`. Its version comes first in every version; the rest is that of 1.x.
#[repr(C)]
struct Versioned {
    major: u32,
    minor: u32,
    manager: *mut c_void,
    deleter: *mut c_void,
    flags: u64,
    tensor: Tensor,
}

/// `DLTensor`, with which the `DLManagedTensor` of a capsule from before version 1 starts.
#[repr(C)]
struct Tensor {
    data: *mut u8,
    device_type: i32,
    device_id: i32,
    ndim: i32,
    element: Element,
    shape: *const i64,
    /// In elements. Null stands for C's order.
    strides: *const i64,
    byte_offset: u64,
}

/// `DLDataType`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Element {
    code: u8,
    bits: u8,
    lanes: u16,
}

/// `kDLCUDA` and `kDLCUDAManaged`.
const CUDA_TYPES: [i32; 2] = [2, 13];
/// The flags for memory that must not be written, and for a copy, where writing would be lost.
const READ_ONLY: u64 = 1;
const IS_COPIED: u64 = 2;

impl Element {
    /// The type that NumPy has this character code for, among those that kernels take.
    fn of_numpy(code: char) -> Option<Self> {
        let (integer, unsigned, float, complex) = (0, 1, 2, 5);
        let (code, bits) = match code {
            'B' => (unsigned, 8),
            'H' => (unsigned, 16),
            'I' => (unsigned, 32),
            'L' | 'Q' => (unsigned, 64),
            'b' => (integer, 8),
            'h' => (integer, 16),
            'i' => (integer, 32),
            'l' | 'q' => (integer, 64),
            'f' => (float, 32),
            'd' => (float, 64),
            'F' => (complex, 64),
            'D' => (complex, 128),
            _ => return None,
        };
        Some(Self { code, bits, lanes: 1 })
    }
}

/// The tensor in a capsule, and its flags. The capsule is not consumed, so it frees the tensor.
fn open<'a>(capsule: &'a Bound<PyCapsule>) -> PyResult<(&'a Tensor, u64)> {
    const VERSIONED: &std::ffi::CStr = c"dltensor_versioned";
    if !capsule.is_valid_checked(Some(VERSIONED)) {
        // SAFETY: a capsule of this name holds such a tensor for as long as it lives.
        return Ok((unsafe { capsule.pointer_checked(Some(c"dltensor"))?.cast().as_ref() }, 0));
    }
    let pointer = capsule.pointer_checked(Some(VERSIONED))?;
    // SAFETY: a capsule of this name starts with its major version, whatever that is.
    let major = unsafe { pointer.cast::<u32>().read() };
    if major != 1 {
        return Err(PyValueError::new_err(format!("the array speaks DLPack {major}, and not 1")));
    }
    // SAFETY: this is version 1's layout, and the capsule holds it for as long as it lives.
    let Versioned { tensor, flags, .. } = unsafe { pointer.cast().as_ref() };
    Ok((tensor, *flags))
}

/// Where a capsule's array is. Its elements must be of the type with NumPy's code `expected`.
pub fn span(capsule: &Bound<PyCapsule>, expected: char) -> PyResult<Span> {
    let (tensor, flags) = open(capsule)?;
    if !CUDA_TYPES.contains(&tensor.device_type) {
        return Err(PyValueError::new_err("the array is on a device that is not an NVIDIA GPU"));
    }
    if Element::of_numpy(expected) != Some(tensor.element) {
        let cause = format!("the array's memory holds {:?}, and not its dtype", tensor.element);
        return Err(PyValueError::new_err(cause));
    }
    let (mut count, mut is_in_order) = (1, true);
    for axis in (0..tensor.ndim as usize).rev() {
        // SAFETY: DLPack gives `shape` `ndim` elements, and `strides` as many unless it is null.
        let (length, stride) = unsafe {
            let stride =
                if tensor.strides.is_null() { count } else { tensor.strides.add(axis).read() };
            (tensor.shape.add(axis).read(), stride)
        };
        is_in_order &= length == 1 || stride == count;
        count *= length;
    }
    if tensor.data.is_null() && count > 0 {
        return Err(PyValueError::new_err("the array has no data; pass a plain, dense array"));
    }
    Ok(Span {
        address: tensor.data.addr() + tensor.byte_offset as usize,
        bytes: count as usize * usize::from(tensor.element.bits / 8),
        card: Some(tensor.device_id as u32),
        is_in_order: is_in_order || count == 0,
        is_writable: flags & (READ_ONLY | IS_COPIED) == 0,
    })
}
