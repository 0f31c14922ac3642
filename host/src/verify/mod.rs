//! Checking the promise on this machine: every workload, in every setting, against its digest.

mod exhaustive;
mod options;
mod spectrum;
mod workloads;

pub use exhaustive::{Sweep, sweep};
pub use options::{Options, Report, SettingReport};

use crate::device::{InstructionSet, LaunchShape, Launched};
use crate::{Device, Result};
use serde::Serialize;
use sha2::{Digest, Sha256};
use workloads::WORKLOADS;

/// One way to run the workloads. None may change a result.
pub struct Setting {
    device: Device,
    /// The launch shape and the chunk size, in words.
    details: String,
    /// Instants, steps or elements in a launch.
    chunk: usize,
}

impl Setting {
    /// Each instruction set of this CPU, at several thread counts and chunk sizes.
    pub fn of_cpu() -> Result<Vec<Self>> {
        let mut settings = Vec::new();
        for set in InstructionSet::available() {
            for (threads, chunk) in [(1, usize::MAX), (2, 1000), (7, 37)] {
                settings.push(Self::new(Device::cpu_with(set, threads)?, String::new(), chunk));
            }
        }
        Ok(settings)
    }

    /// Several launch shapes and chunk sizes on a GPU.
    pub fn of_gpu(gpu: &Device) -> Result<Vec<Self>> {
        let setting = |(warps_per_block, max_blocks, chunk)| {
            let blocks =
                if max_blocks < 1 << 24 { format!("at most {max_blocks} ") } else { String::new() };
            let details = format!("{blocks}blocks of {} threads, ", 32 * warps_per_block);
            Ok(Self::new(
                gpu.with_launch_shape(LaunchShape { warps_per_block, max_blocks })?,
                details,
                chunk,
            ))
        };
        [(4, 1 << 24, usize::MAX), (1, 5, 1000), (8, 1 << 24, 333)]
            .into_iter()
            .map(setting)
            .collect()
    }

    fn new(device: Device, shape: String, chunk: usize) -> Self {
        let chunks =
            if chunk == usize::MAX { "whole".into() } else { format!("chunks of {chunk}") };
        Self { device, details: shape + &chunks, chunk }
    }

    /// Runs every workload. To show that a check can fail, `spoil` moves one result by one ULP.
    pub fn check(&self, spoil: bool) -> Result<Vec<Check>> {
        let mut checks = Vec::new();
        for (index, (workload, expected, run)) in WORKLOADS.into_iter().enumerate() {
            let launched = Launched::default();
            let mut results = run(&self.device.noting(launched.clone()), self.chunk)?;
            results[0] ^= u8::from(spoil && index == 0);
            let digest: String =
                Sha256::digest(results)[..12].iter().map(|byte| format!("{byte:02x}")).collect();
            let kernels =
                launched.lock().map(|names| names.iter().copied().collect()).unwrap_or_default();
            checks.push(Check { workload, same: digest == expected, digest, kernels });
        }
        Ok(checks)
    }
}

impl std::fmt::Display for Setting {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}, {}", self.device, self.details)
    }
}

/// One workload in one setting.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// Its name.
    pub workload: &'static str,
    /// Of its results here.
    pub digest: String,
    /// Whether that is the release's own.
    pub same: bool,
    /// The kernels that it launched.
    pub kernels: Vec<&'static str>,
}
