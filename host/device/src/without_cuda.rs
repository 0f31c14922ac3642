//! The `cuda` module of a build without that feature: there is never a GPU.

use super::{Call, GpuInfo, LaunchShape, Work};
use crate::{Error, Result};
use std::sync::Arc;

/// A card, which this build never opens.
pub struct Gpu {
    pub info: GpuInfo,
    pub multiprocessors: u32,
}

pub struct Buffer;

/// Restores the thread's CUDA context when it is dropped. This build never changes it.
pub struct CallersContext;

impl CallersContext {
    /// Saves the calling thread's current context.
    pub fn keep() -> Self {
        Self
    }
}

fn absent<T>() -> Result<T> {
    Err(Error::Device("this build of samebits lacks the `cuda` feature".into()))
}

/// Declares functions that always fail. Each has the signature of its namesake in the `cuda` module.
macro_rules! failing {
    ($(fn $name:ident($($parameters:tt)*) -> $value:ty;)*) => {
        $(pub fn $name($($parameters)*) -> Result<$value> { absent() })*
    };
}

pub fn is_installed() -> bool {
    false
}

failing! { fn list() -> Vec<GpuInfo>; }

impl Gpu {
    failing! {
        fn open(_: u32) -> Self;
        fn check_holds(&self, _: u64, _: usize) -> ();
        fn free_bytes(&self) -> usize;
    }

    pub(super) unsafe fn launch<S>(
        &self,
        _: &Call,
        _: impl IntoIterator<Item = S>,
        _: Work,
        _: LaunchShape,
    ) -> Result<()> {
        absent()
    }
}

impl Buffer {
    failing! {
        fn zeros(_: &Arc<Gpu>, _: usize) -> Self;
        fn copy_of(_: &Arc<Gpu>, _: &[u8]) -> Self;
        fn read(&self, _: usize, _: &mut [u8]) -> ();
        fn write(&mut self, _: &[u8]) -> ();
        fn copy_from(&mut self, _: &Self) -> ();
        fn fill(&mut self, _: usize, _: u8) -> ();
    }

    pub unsafe fn borrowed(_: &Arc<Gpu>, _: u64, _: usize) -> Self {
        Self
    }

    pub fn address(&self) -> u64 {
        0
    }

    pub fn address_on(&self, _: &Arc<Gpu>) -> Option<u64> {
        None
    }
}
