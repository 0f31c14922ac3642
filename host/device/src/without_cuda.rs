//! The `cuda` module of a build without that feature: there is never a GPU.

use super::{GpuInfo, LaunchShape, Work};
use crate::{Error, Result};
use samebits_kernels::kernel::{Kernel, RawLaunch};
use std::sync::Arc;

pub enum Gpu {}
pub struct Buffer;

/// Puts back the thread's CUDA context when it is dropped. This build never changes it.
pub struct CallersContext;

impl CallersContext {
    /// Notes the context.
    pub fn keep() -> Self {
        Self
    }
}

fn absent<T>() -> Result<T> {
    Err(Error::Device("this build of samebits lacks the `cuda` feature".into()))
}

pub fn is_installed() -> bool {
    false
}

pub fn list() -> Result<Vec<GpuInfo>> {
    absent()
}

impl Gpu {
    pub fn open(_: u32) -> Result<Self> {
        absent()
    }

    pub fn info(&self) -> &GpuInfo {
        match *self {}
    }

    pub fn multiprocessors(&self) -> u32 {
        match *self {}
    }

    pub fn check_holds(&self, _: u64, _: usize) -> Result<()> {
        absent()
    }

    pub fn free_bytes(&self) -> Result<usize> {
        absent()
    }

    pub(super) unsafe fn launch<K: Kernel, S>(
        &self,
        _: RawLaunch<S, K::Params>,
        _: Work,
        _: LaunchShape,
    ) -> Result<()> {
        absent()
    }
}

impl Buffer {
    pub fn zeros(_: &Arc<Gpu>, _: usize) -> Result<Self> {
        absent()
    }

    pub fn copy_of(_: &Arc<Gpu>, _: &[u8]) -> Result<Self> {
        absent()
    }

    pub fn read(&self, _: usize, _: &mut [u8]) -> Result<()> {
        absent()
    }

    pub fn write(&mut self, _: &[u8]) -> Result<()> {
        absent()
    }

    pub fn fill(&mut self, _: usize, _: u8) -> Result<()> {
        absent()
    }

    pub unsafe fn borrowed(gpu: &Arc<Gpu>, _: u64, _: usize) -> Self {
        match **gpu {}
    }

    pub fn address(&self) -> u64 {
        0
    }

    pub fn address_on(&self, _: &Arc<Gpu>) -> Option<u64> {
        None
    }
}
