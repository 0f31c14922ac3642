//! Where samebits kernels run: devices, their arrays, and typed launches.
//!
//! This is all that a crate with kernels of its own needs on the host. `samebits` re-exports it as
//! `samebits::device`. Only its `cuda` module names cust.

mod array;
mod choice;
mod compare;
mod cpu;
#[cfg_attr(not(feature = "cuda"), path = "without_cuda.rs")]
mod cuda;
mod data;
mod error;
mod map;
mod message;
mod reduction;
mod run;
mod slots;
mod streams;
mod sums;
mod watchdog;

pub use array::{Array, ArraysOf};
pub use choice::Choice;
pub use compare::{Difference, Upload, compare, compare_with};
pub use cpu::InstructionSet;
pub use cuda::CallersContext;
pub use data::{Input, Target};
pub use error::{Error, Result};
pub use map::Mapping;
pub use message::{Message, option, option_with};
pub use reduction::Reduction;
pub use run::{Inputs, Total};
pub use samebits_kernels as kernels;
pub use slots::{Leg, Slots};
pub use sums::Sums;

use samebits_kernels::kernel::{Kernel, RawLaunch, Shape};
use std::collections::BTreeSet;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// A CPU or a GPU. Cheap to clone.
#[derive(Clone)]
pub struct Device {
    backend: Backend,
    /// Memory that folds share, made on first use.
    fold_sink: Arc<Mutex<Option<Array<u64>>>>,
    stop: Stop,
    launched: Option<Launched>,
    /// How long a launch on a GPU should take, if that matters; see the `watchdog` module.
    launch_aim: Option<Duration>,
    why_not_gpu: Option<Arc<str>>,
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

impl Work {
    /// The tasks from a first up to an end, which use no shared memory.
    fn of_tasks([first, end]: [u32; 2]) -> Self {
        Self::Tasks { tasks: end - first, shared_bytes: 0 }
    }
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
    /// Its peak of f64 instructions a second, from its clock and its units. Most cards outside data
    /// centres run f64 at a 32nd or a 64th of f32.
    pub f64_per_second: f64,
    /// Whether a launch that runs for some seconds is killed, as on a card that drives a display.
    pub has_watchdog: bool,
}

impl GpuInfo {
    /// About how many CPU cores it stands for in a study.
    fn cores(&self) -> f64 {
        // An H100, at 16.7e12, does the orbit studies as fast as 900 to 1600 cores with AVX-512.
        self.f64_per_second / 12e9
    }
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
        let (fold_sink, stop, launched, launch_aim, why_not_gpu) = Default::default();
        Self { backend, fold_sink, stop, launched, launch_aim, why_not_gpu }
    }

    /// The CPU with a given instruction set and its own threads.
    pub fn cpu_with(instruction_set: InstructionSet, threads: usize) -> Result<Self> {
        cpu::Cpu::new(instruction_set, threads).map(|cpu| Self::of(Backend::Cpu(cpu)))
    }

    /// Starts the driver and opens a card. The error says why that cannot be done.
    pub fn gpu(ordinal: u32) -> Result<Self> {
        let gpu = Arc::new(cuda::Gpu::open(ordinal)?);
        let launch_aim = gpu.info().has_watchdog.then_some(watchdog::SLICE_UNDER_WATCHDOG);
        Ok(Self { launch_aim, ..Self::of(Backend::Gpu(gpu, LaunchShape::default())) })
    }

    /// Why [`Choice::Auto`] gave this CPU, if it wanted a GPU and that failed.
    pub fn why_not_gpu(&self) -> Option<&str> {
        self.why_not_gpu.as_deref()
    }

    /// The CPU's threads, or about how many of them a GPU stands for. It is for sizing chunks of work.
    pub fn cores(&self) -> f64 {
        match &self.backend {
            Backend::Cpu(cpu) => cpu.threads() as f64,
            Backend::Gpu(gpu, _) => gpu.info().cores(),
        }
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

    /// Fails once the [flag](Self::stopped_by) is raised. Long work on the host calls it often.
    pub fn check_interrupt(&self) -> Result<()> {
        self.stop.check()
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
