//! Where samebits kernels run: devices, their arrays, and typed launches.
//!
//! This is all that a crate with kernels of its own needs on the host. `samebits` re-exports it as
//! `samebits::device`. Only its `cuda` module names cust.

mod array;
mod compare;
mod cpu;
#[cfg_attr(not(feature = "cuda"), path = "without_cuda.rs")]
mod cuda;
mod data;
mod error;
mod map;
mod reduction;
mod run;
mod slots;
mod streams;
mod sums;

pub use array::{Array, ArraysOf};
pub use compare::{Difference, Upload, compare, compare_with};
pub use cpu::InstructionSet;
pub use cuda::CallersContext;
pub use data::{Input, Target};
pub use error::{Error, Result};
pub use map::Mapping;
pub use reduction::Reduction;
pub use run::{Inputs, Total};
pub use samebits_kernels as kernels;
pub use slots::{Leg, Slots};
pub use sums::Sums;

use samebits_kernels::kernel::{Kernel, RawLaunch, Shape};
use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// A CPU or a GPU. Cheap to clone.
#[derive(Clone)]
pub struct Device {
    backend: Backend,
    /// Memory that folds share, made on first use.
    fold_sink: Arc<Mutex<Option<Array<u64>>>>,
    stop: Stop,
    launched: Option<Launched>,
}

/// The names of the kernels that have been launched; see [`Device::noting`].
pub type Launched = Arc<Mutex<BTreeSet<&'static str>>>;

/// A flag that ends launches once it is raised.
#[derive(Clone, Default)]
struct Stop(Option<Arc<AtomicBool>>);

impl Stop {
    fn check(&self) -> Result<()> {
        let is_raised = self.0.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed));
        if is_raised { Err(Error::Interrupted) } else { Ok(()) }
    }
}

/// A launch's tables and parameters.
type Common<K> = RawLaunch<(), <K as Kernel>::Params>;

#[derive(Clone)]
enum Backend {
    Cpu(cpu::Cpu),
    Gpu(Arc<cuda::Gpu>, LaunchShape),
}

/// How a launch is laid out on the GPU. No result depends on it.
#[derive(Clone, Copy, Debug)]
pub struct LaunchShape {
    /// Warps of 32 threads in a block, from 1 to 8. The stencil shape takes four times as many.
    pub warps_per_block: u32,
    /// The most blocks; warps take several tasks each if there are more. From 1 to 2²⁴.
    pub max_blocks: u32,
}

impl Default for LaunchShape {
    fn default() -> Self {
        Self { warps_per_block: 4, max_blocks: 1 << 24 }
    }
}

/// What a launch on the GPU must cover.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "cuda"), expect(dead_code))]
enum Work {
    /// Tasks for a warp each, with that much shared memory for it.
    Tasks { tasks: u32, shared_bytes: u32 },
    /// Tasks for as many warps as run at once.
    AtOnce(u32),
    /// Crews of blocks that wait for one another, each with work for about `tiles` warps.
    Crews { crews: u32, tiles: u32 },
}

/// A card that the driver reports.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct GpuInfo {
    /// The N of `gpu:N`.
    pub ordinal: u32,
    /// The maker's name for it.
    pub name: String,
    /// Its memory.
    pub memory_bytes: u64,
    /// Major and minor. The kernels need 7.0.
    pub compute_capability: (i32, i32),
}

/// The cards of this machine, or the reason that there are none.
pub fn gpus() -> Result<Vec<GpuInfo>> {
    cuda::list()
}

impl Device {
    /// The CPU at its best instruction set, on the rayon pool of the calling thread.
    pub fn cpu() -> Self {
        Self::of(Backend::Cpu(cpu::Cpu::best()))
    }

    fn of(backend: Backend) -> Self {
        Self { backend, fold_sink: Arc::default(), stop: Stop::default(), launched: None }
    }

    /// The CPU with a given instruction set and its own threads.
    pub fn cpu_with(instruction_set: InstructionSet, threads: usize) -> Result<Self> {
        cpu::Cpu::new(instruction_set, threads).map(|cpu| Self::of(Backend::Cpu(cpu)))
    }

    /// Starts the driver and opens a card. The error says why that cannot be done.
    pub fn gpu(ordinal: u32) -> Result<Self> {
        Ok(Self::of(Backend::Gpu(Arc::new(cuda::Gpu::open(ordinal)?), LaunchShape::default())))
    }

    /// The same device and memory, with another layout for launches on a GPU.
    pub fn with_launch_shape(&self, shape: LaunchShape) -> Result<Self> {
        require!(
            (1..=8).contains(&shape.warps_per_block) && (1..=1 << 24).contains(&shape.max_blocks),
            "{shape:?} is out of range"
        );
        Ok(match &self.backend {
            Backend::Gpu(gpu, _) => {
                Self { backend: Backend::Gpu(gpu.clone(), shape), ..self.clone() }
            }
            Backend::Cpu(_) => self.clone(),
        })
    }

    /// The same device and memory, whose work ends in [`Error::Interrupted`] once `flag` is true.
    ///
    /// A CPU stops within a launch, and a GPU between launches.
    pub fn stopped_by(&self, flag: Arc<AtomicBool>) -> Self {
        let (mut backend, stop) = (self.backend.clone(), Stop(Some(flag)));
        if let Backend::Cpu(cpu) = &mut backend {
            cpu.stop = stop.clone();
        }
        Self { backend, stop, ..self.clone() }
    }

    /// The same device and memory, which adds the name of each kernel that it launches to a set.
    pub fn noting(&self, launched: Launched) -> Self {
        Self { launched: Some(launched), ..self.clone() }
    }

    /// Begins every launch of a kernel in the shape `S`, and gives what all its parts have in common.
    fn begin<K: Kernel, S: Shape<K>>(
        &self,
        params: K::Params,
        tables: &impl ArraysOf<K::Tables>,
    ) -> Result<Common<K>> {
        const {
            assert!(
                K::SIGNATURE == S::SIGNATURE,
                "this kernel's entry is of another shape, and only that one can be launched. \
                 Implement this shape's trait on a type of its own, with its own `own_entry!`"
            );
        }
        if let Some(launched) = &self.launched {
            launched.lock().unwrap_or_else(PoisonError::into_inner).insert(K::NAME);
        }
        Ok(RawLaunch::new(tables.raw(self)?, (), params))
    }

    /// Runs a kernel on the card.
    ///
    /// # Safety
    ///
    /// `common` must be from [`begin`](Self::begin) for `S`, with its tables still borrowed, and
    /// `shape` must meet that shape's `on_gpu`.
    unsafe fn launch<K: Kernel, S: Shape<K>>(
        &self,
        common: &Common<K>,
        shape: S,
        work: Work,
    ) -> Result<()> {
        self.stop.check()?;
        let Backend::Gpu(gpu, layout) = &self.backend else { return Err(array::foreign()) };
        // SAFETY: the caller's promise.
        unsafe { gpu.launch::<K, S>(common.with(shape), work, *layout) }
    }

    /// The N of `gpu:N`, if this is a GPU.
    pub fn ordinal(&self) -> Option<u32> {
        self.card().ok().map(|gpu| gpu.info().ordinal)
    }

    fn card(&self) -> Result<&Arc<cuda::Gpu>> {
        let Backend::Gpu(gpu, _) = &self.backend else { return Err(array::foreign()) };
        Ok(gpu)
    }

    /// Whether this is a GPU.
    pub fn is_gpu(&self) -> bool {
        matches!(self.backend, Backend::Gpu(..))
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.backend {
            Backend::Cpu(cpu) => write!(f, "cpu ({cpu})"),
            Backend::Gpu(gpu, _) => write!(f, "gpu:{} ({})", gpu.info().ordinal, gpu.info().name),
        }
    }
}

/// A user's choice of device: `auto`, `cpu`, `gpu` or `gpu:N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// Whichever is faster for the job.
    Auto,
    /// The CPU.
    Cpu,
    /// That card, or an error.
    Gpu(u32),
}

impl Choice {
    /// Opens the device for a job whose kernels would take one CPU core about `core_seconds`.
    pub fn open(self, core_seconds: f64) -> Result<Device> {
        /// About what starting and stopping the driver costs.
        const DRIVER_SECONDS: f64 = 0.45;
        match self {
            Self::Gpu(ordinal) => Device::gpu(ordinal),
            Self::Auto if core_seconds > DRIVER_SECONDS * rayon::current_num_threads() as f64 => {
                let cards = gpus().unwrap_or_default();
                let gpu = cards.iter().find_map(|card| Device::gpu(card.ordinal).ok());
                Ok(gpu.unwrap_or_else(Device::cpu))
            }
            Self::Auto | Self::Cpu => Ok(Device::cpu()),
        }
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
                .ok_or_else(|| Error::Input("the devices are auto, cpu, gpu and gpu:N".into())),
        }
    }
}
