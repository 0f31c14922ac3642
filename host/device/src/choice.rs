//! A user's choice of device, and how `auto` chooses one.

use crate::{Device, Error, GpuInfo, Result, cuda};
use std::str::FromStr;

/// The approximate time to start and stop the driver.
const DRIVER_SECONDS: f64 = 0.45;
/// The approximate time of a job's first allocations and launches on a card that is already open.
const OPEN_CARD_SECONDS: f64 = 0.02;
/// The free memory that `auto` wants on a card. Studies work in chunks that fit in this.
const MIN_FREE_BYTES: usize = 1 << 30;

/// A user's choice of device: `auto`, `cpu`, `gpu` or `gpu:N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// Whichever device is expected to finish the job first.
    Auto,
    /// The CPU.
    Cpu,
    /// The GPU with this ordinal. If it cannot be used, that is an error.
    Gpu(u32),
}

impl Choice {
    /// Opens the device for a job whose kernels would take one CPU core about `core_seconds`.
    ///
    /// If `auto` wants a card and cannot have it, it returns the CPU, with a
    /// [reason](Device::why_not_gpu) to show the user.
    pub fn open(self, core_seconds: f64) -> Result<Device> {
        self.open_reusing(&[], core_seconds)
    }

    /// [`open`](Self::open) for a process that keeps some GPUs open, and reuses one of those if it can.
    /// An open GPU starts sooner, so `auto` chooses it for shorter jobs.
    pub fn open_reusing(self, open: &[Device], core_seconds: f64) -> Result<Device> {
        match self {
            Self::Cpu => Ok(Device::cpu()),
            Self::Gpu(ordinal) => reused(open, ordinal).map_or_else(|| Device::gpu(ordinal), Ok),
            Self::Auto => Ok(match fastest_card(open, core_seconds) {
                Ok(card) => card.unwrap_or_else(Device::cpu),
                Err(why) => Device { why_not_gpu: Some(why.to_string().into()), ..Device::cpu() },
            }),
        }
    }
}

fn reused(open: &[Device], ordinal: u32) -> Option<Device> {
    open.iter().find(|card| card.ordinal() == Some(ordinal)).cloned()
}

/// The usable card that would finish first, or `None` if none would beat the CPU. It is an error if some
/// would, but none of them can be used.
fn fastest_card(open: &[Device], core_seconds: f64) -> Result<Option<Device>> {
    let threads = rayon::current_num_threads() as f64;
    let start_seconds = |is_open| if is_open { OPEN_CARD_SECONDS } else { DRIVER_SECONDS };
    if core_seconds / threads <= start_seconds(!open.is_empty()) || !cuda::is_installed() {
        return Ok(None);
    }
    // Times are fractions of `core_seconds`, because that may be infinite.
    let time_on = |card: &GpuInfo| {
        start_seconds(reused(open, card.ordinal).is_some()) / core_seconds + 1.0 / card.cores()
    };
    let mut cards = cuda::list()?;
    cards.retain(|card| time_on(card) < 1.0 / threads);
    cards.sort_by(|a, b| time_on(a).total_cmp(&time_on(b)));

    let mut first_failure = None;
    for card in cards {
        match Choice::Gpu(card.ordinal).open_reusing(open, core_seconds).and_then(with_room) {
            Ok(device) => return Ok(Some(device)),
            Err(error) => drop(first_failure.get_or_insert(error)),
        }
    }
    first_failure.map_or(Ok(None), Err)
}

/// Fails if a GPU has too little free memory for `auto` to choose it.
fn with_room(device: Device) -> Result<Device> {
    match device.card()?.free_bytes()? {
        free @ ..MIN_FREE_BYTES => {
            Err(Error::Device(format!("{device} has only {} MiB of memory free", free >> 20)))
        }
        _ => Ok(device),
    }
}

impl FromStr for Choice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "gpu" => Ok(Self::Gpu(0)),
            other => (other.strip_prefix("gpu:").and_then(|ordinal| ordinal.parse().ok()))
                .map(Self::Gpu)
                .ok_or_else(|| Error::input("the devices are auto, cpu, gpu and gpu:N")),
        }
    }
}
