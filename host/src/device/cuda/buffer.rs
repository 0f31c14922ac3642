//! Bytes in the card's memory.

use super::{Gpu, check};
use crate::Result;
use cust::memory::{CopyDestination, DeviceBuffer};
use std::sync::Arc;

/// A plain device allocation, which keeps its card open. Null when empty.
pub struct Buffer {
    bytes: DeviceBuffer<u8>,
    gpu: Arc<Gpu>,
}

impl Buffer {
    pub fn zeros(gpu: &Arc<Gpu>, len: usize) -> Result<Self> {
        // SAFETY: filled below, before anything can read it.
        let mut buffer = Self::new(gpu, || unsafe { DeviceBuffer::uninitialized(len) })?;
        buffer.fill(len, 0)?;
        Ok(buffer)
    }

    pub fn copy_of(gpu: &Arc<Gpu>, bytes: &[u8]) -> Result<Self> {
        Self::new(gpu, || DeviceBuffer::from_slice(bytes))
    }

    fn new(
        gpu: &Arc<Gpu>,
        make: impl FnOnce() -> cust::error::CudaResult<DeviceBuffer<u8>>,
    ) -> Result<Self> {
        gpu.enter()?;
        Ok(Self { bytes: check("allocate", make())?, gpu: gpu.clone() })
    }

    /// Copies out the first `into.len()` bytes.
    pub fn read(&self, into: &mut [u8]) -> Result<()> {
        if into.is_empty() {
            return Ok(());
        }
        self.gpu.enter()?;
        check("copy to the host", self.bytes.index(0..into.len()).copy_to(into))
    }

    /// Sets the first `len` bytes.
    pub fn fill(&mut self, len: usize, byte: u8) -> Result<()> {
        if len == 0 {
            return Ok(());
        }
        self.gpu.enter()?;
        check("fill memory", self.bytes.index(0..len).set_8(byte))
    }

    /// The address, if the buffer is on that card.
    pub fn address_on(&self, gpu: &Arc<Gpu>) -> Option<u64> {
        (self.gpu.info.ordinal == gpu.info.ordinal).then(|| self.bytes.as_device_ptr().as_raw())
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let _ = self.gpu.enter();
    }
}
