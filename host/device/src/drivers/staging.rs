//! Copies of the host's arrays on a GPU.

use crate::{Array, Device, Result};
use samebits_kernels::kernel::RawSlice;
use samebits_kernels::launch::{Access, Operand};
use std::ops::Range;
use std::{ptr, slice};

/// Makes parts of an array available to a device. Only the host's arrays are copied, and only for a GPU.
pub(super) struct Staging<'a> {
    device: &'a Device,
    operand: Operand,
    /// Room on the GPU, which the parts reuse.
    copy: Option<Array<u8>>,
}

impl<'a> Staging<'a> {
    pub fn new(device: &'a Device, operand: Operand) -> Self {
        Self { device, operand, copy: None }
    }

    /// The address and the size in bytes of a range of the array itself.
    fn bytes(&self, range: &Range<usize>) -> (u64, usize) {
        let Operand { array, element_bytes, .. } = self.operand;
        assert!(range.end as u64 <= array.len);
        (array.address + (range.start * element_bytes) as u64, range.len() * element_bytes)
    }

    /// Returns a range of the elements, on the device, until the next call. If the kernel only writes them,
    /// a copy may hold anything.
    ///
    /// # Safety
    ///
    /// The array must be live.
    pub unsafe fn stage(&mut self, range: Range<usize>) -> Result<RawSlice> {
        let ((address, bytes), len) = (self.bytes(&range), range.len() as u64);
        if !(self.operand.is_on_host && self.device.is_gpu()) || bytes == 0 {
            return Ok(RawSlice { address, len });
        }
        // A copy that is too small is freed before a larger one is made.
        let large_enough = self.copy.take().filter(|copy| copy.len() >= bytes);
        let copy = self.copy.insert(large_enough.map_or_else(|| self.device.zeros(bytes), Ok)?);
        if self.operand.access != Access::Write {
            // SAFETY: the caller promises that the array is live, and these bytes are within it.
            copy.write(unsafe {
                slice::from_raw_parts(ptr::with_exposed_provenance(address as usize), bytes)
            })?;
        }
        Ok(RawSlice { len, ..copy.raw_mut(self.device)? })
    }

    /// Copies back what a kernel wrote to a range that starts where the staged one does.
    ///
    /// # Safety
    ///
    /// The array must be live and, if the kernel writes it, in no other use.
    pub unsafe fn collect(&self, range: Range<usize>) -> Result<()> {
        let (address, bytes) = self.bytes(&range);
        let Some(copy) = self.copy.as_ref().filter(|_| self.operand.access != Access::Read) else {
            return Ok(());
        };
        // SAFETY: the caller promises sole use of the live array, and these bytes are within it.
        copy.read(unsafe {
            slice::from_raw_parts_mut(ptr::with_exposed_provenance_mut(address as usize), bytes)
        })
    }

    /// The copy, if there is one, for a caller that must keep it alive.
    pub fn into_copy(self) -> Option<Array<u8>> {
        self.copy
    }
}
