//! Checks that this machine gives the same bits as every other.
//!
//! Each of a set of small workloads is run in several [`Setting`]s, and a digest of its results is
//! compared with the one that the release holds.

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

/// A device, and a way to divide the work on it. No setting may change a result.
pub struct Setting {
    device: Device,
    /// A description of the blocks of threads and of the chunk size.
    details: String,
    /// The most instants, steps or elements in one launch.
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

    /// Several sizes and counts of blocks of threads on a GPU, each with another chunk size.
    pub fn of_gpu(gpu: &Device) -> Result<Vec<Self>> {
        const UNLIMITED: u32 = 1 << 24;
        let setting = |(warps_per_block, max_blocks, chunk)| {
            let device = gpu.with_launch_shape(LaunchShape { warps_per_block, max_blocks })?;
            let limit =
                if max_blocks < UNLIMITED { format!("at most {max_blocks} ") } else { "".into() };
            let blocks = format!("{limit}blocks of {} threads, ", 32 * warps_per_block);
            Ok(Self::new(device, blocks, chunk))
        };
        let settings = [(4, UNLIMITED, usize::MAX), (1, 5, 1000), (8, UNLIMITED, 333)];
        settings.into_iter().map(setting).collect()
    }

    fn new(device: Device, blocks: String, chunk: usize) -> Self {
        let chunks =
            if chunk == usize::MAX { "whole".into() } else { format!("chunks of {chunk}") };
        Self { device, details: blocks + &chunks, chunk }
    }

    /// Runs every workload. To show that a check can fail, `spoil` flips the last bit of one
    /// result.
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

/// The outcome of one workload in one setting.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// The workload's name.
    pub workload: &'static str,
    /// The first 24 hexadecimal digits of the SHA-256 of its results on this machine.
    pub digest: String,
    /// Whether the digest is the one that the release holds.
    pub same: bool,
    /// The names of the kernels that the workload launched.
    pub kernels: Vec<&'static str>,
}
