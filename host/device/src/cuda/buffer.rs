//! Bytes in the card's memory.

use super::{Gpu, check};
use crate::Result;
use cust::error::CudaResult;
use cust::memory::{CopyDestination, DeviceBuffer, DevicePointer, DeviceSlice};
use std::mem::ManuallyDrop;
use std::sync::Arc;

/// A device allocation, which keeps its card's context alive. An empty one has a null address.
pub struct Buffer {
    bytes: ManuallyDrop<DeviceBuffer<u8>>,
    is_borrowed: bool,
    gpu: Arc<Gpu>,
}

impl Buffer {
    pub fn zeros(gpu: &Arc<Gpu>, len: usize) -> Result<Self> {
        gpu.enter()?;
        // SAFETY: the bytes are filled below, before anything can read them.
        let mut buffer = Self::owning(gpu, unsafe { DeviceBuffer::uninitialized(len) })?;
        buffer.fill(len, 0).map(|()| buffer)
    }

    pub fn copy_of(gpu: &Arc<Gpu>, bytes: &[u8]) -> Result<Self> {
        gpu.enter()?;
        Self::owning(gpu, DeviceBuffer::from_slice(bytes))
    }

    /// Wraps memory that another library owns.
    ///
    /// # Safety
    ///
    /// The bytes must be on that card, and outlive the buffer.
    pub unsafe fn borrowed(gpu: &Arc<Gpu>, address: u64, len: usize) -> Self {
        // SAFETY: the memory is valid for the buffer's life, and `is_borrowed` keeps it from being freed.
        let bytes = unsafe { DeviceBuffer::from_raw_parts(DevicePointer::from_raw(address), len) };
        Self { bytes: ManuallyDrop::new(bytes), is_borrowed: true, gpu: gpu.clone() }
    }

    fn owning(gpu: &Arc<Gpu>, allocated: CudaResult<DeviceBuffer<u8>>) -> Result<Self> {
        let bytes = ManuallyDrop::new(check("allocate", allocated)?);
        Ok(Self { bytes, is_borrowed: false, gpu: gpu.clone() })
    }

    /// Makes the context current, and returns `len` of the bytes from `first`. It returns `None` if
    /// `len` is 0, since an empty buffer has no address to give the driver.
    fn part(&self, first: usize, len: usize) -> Result<Option<DeviceSlice<u8>>> {
        (len != 0)
            .then(|| self.gpu.enter().map(|()| self.bytes.index(first..first + len)))
            .transpose()
    }

    /// Copies `into.len()` bytes to the host, starting at byte `first`.
    pub fn read(&self, first: usize, into: &mut [u8]) -> Result<()> {
        let Some(part) = self.part(first, into.len())? else { return Ok(()) };
        check("copy to the host", part.copy_to(into))
    }

    /// Copies bytes from the host to the start of the buffer.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let Some(mut part) = self.part(0, bytes.len())? else { return Ok(()) };
        check("copy from the host", part.copy_from(bytes))
    }

    /// Copies all of another buffer on the card to the start of this one.
    pub fn copy_from(&mut self, other: &Self) -> Result<()> {
        let Some(mut part) = self.part(0, other.bytes.len())? else { return Ok(()) };
        // The driver only queues such a copy, and another library's stream would not wait for it.
        check(
            "copy",
            part.copy_from(&**other.bytes)
                .and_then(|()| cust::context::CurrentContext::synchronize()),
        )
    }

    /// Sets the first `len` bytes.
    pub fn fill(&mut self, len: usize, byte: u8) -> Result<()> {
        let Some(mut part) = self.part(0, len)? else { return Ok(()) };
        check("fill memory", part.set_8(byte))
    }

    /// The address, if the buffer is on that card.
    pub fn address_on(&self, gpu: &Arc<Gpu>) -> Option<u64> {
        (self.gpu.info.ordinal == gpu.info.ordinal).then(|| self.address())
    }

    pub fn address(&self) -> u64 {
        self.bytes.as_device_ptr().as_raw()
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if !self.is_borrowed {
            let _ = self.gpu.enter();
            // SAFETY: the bytes are this buffer's own, and are not used again.
            unsafe { ManuallyDrop::drop(&mut self.bytes) }
        }
    }
}
