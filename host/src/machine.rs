//! The devices of this machine.

use crate::Device;
use crate::device::{GpuInfo, InstructionSet, gpus};
use serde::Serialize;

/// The CPU and the GPUs that samebits can see.
#[derive(Clone, Debug, Serialize)]
pub struct Machine {
    /// The CPU.
    pub cpu: Cpu,
    /// The cards that the NVIDIA driver reports.
    pub gpus: Vec<Gpu>,
    /// Why there are none, if there are none.
    pub no_gpu: Option<String>,
}

/// The CPU, as the kernels use it.
#[derive(Clone, Debug, Serialize)]
pub struct Cpu {
    /// The threads that a launch is spread over.
    pub threads: usize,
    /// The instruction sets that the kernels are compiled for and that it has.
    pub instruction_sets: Vec<String>,
}

/// A card, and whether it can run the kernels.
#[derive(Clone, Debug, Serialize)]
pub struct Gpu {
    /// What the driver says of it.
    #[serde(flatten)]
    pub info: GpuInfo,
    /// Why it cannot be opened, if it cannot.
    pub unusable: Option<String>,
}

impl Machine {
    /// Asks the driver for its cards, and tries to open each.
    pub fn probe() -> Self {
        let (cards, no_gpu) = match gpus() {
            Ok(cards) if cards.is_empty() => (cards, Some("the NVIDIA driver sees no GPU".into())),
            Ok(cards) => (cards, None),
            Err(error) => (Vec::new(), Some(error.to_string())),
        };
        let try_out = |info: GpuInfo| Gpu {
            unusable: Device::gpu(info.ordinal).err().map(|error| error.to_string()),
            info,
        };
        let instruction_sets =
            InstructionSet::available().iter().map(|set| set.to_string()).collect();
        let cpu = Cpu { threads: rayon::current_num_threads(), instruction_sets };
        Self { cpu, gpus: cards.into_iter().map(try_out).collect(), no_gpu }
    }
}

impl crate::study::Report for Machine {}
