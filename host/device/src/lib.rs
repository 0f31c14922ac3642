//! Where samebits kernels run: devices, their arrays, and typed launches.
//!
//! This is all that a crate with kernels of its own needs on the host. `samebits` re-exports it as
//! `samebits::device`. Only its `cuda` module names cust.

mod array;
mod call;
mod choice;
mod compare;
mod cpu;
#[cfg_attr(not(feature = "cuda"), path = "without_cuda.rs")]
mod cuda;
mod data;
mod drivers;
mod error;
mod map;
mod message;
mod reduction;
mod run;
mod slots;
mod sums;
mod watchdog;

pub use array::{Array, ArraysOf, Upload};
#[doc(hidden)]
pub use call::{Call, Code};
pub use choice::Choice;
pub use compare::{Difference, compare, compare_with};
pub use cpu::InstructionSet;
pub use cuda::CallersContext;
pub use data::{Input, Target};
pub use error::{Error, Result};
pub use map::Mapping;
pub use message::{Message, option, option_with};
pub use reduction::Reduction;
pub use run::{Inputs, Outputs};
pub use samebits_kernels as kernels;
pub use samebits_kernels::shapes::reduce::Total;
pub use slots::{Leg, Slots};
pub use sums::Sums;

use samebits_kernels::kernel::{Kernel, Shape};
use std::collections::BTreeSet;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// A CPU or a GPU on which kernels run. Clones are cheap, and share the device and its memory.
#[derive(Clone)]
pub struct Device {
    backend: Backend,
    /// A GPU's working memory, which is kept from one launch to the next.
    scratch: Arc<Mutex<Option<Array<u64>>>>,
    stop: Stop,
    launched: Option<Launched>,
    /// The target duration of one GPU launch, if there is a limit; see the `watchdog` module.
    launch_time: Option<Duration>,
    why_not_gpu: Option<Arc<str>>,
}

/// The names of the kernels that have been launched; see [`Device::noting`].
pub type Launched = Arc<Mutex<BTreeSet<&'static str>>>;

/// An optional flag that interrupts work once it is true.
#[derive(Clone, Default)]
struct Stop(Option<Arc<AtomicBool>>);

impl Stop {
    fn check(&self) -> Result<()> {
        let is_raised = self.0.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed));
        if is_raised { Err(Error::Interrupted) } else { Ok(()) }
    }
}

#[derive(Clone)]
enum Backend {
    Cpu(cpu::Cpu),
    Gpu(Arc<cuda::Gpu>, LaunchShape),
}

/// The launch configuration on a GPU: the size and number of thread blocks. No result depends on it.
#[derive(Clone, Copy, Debug)]
pub struct LaunchShape {
    /// Warps of 32 threads in a block, from 1 to 8. The stencil shape takes four times as many,
    /// and the filter, scan and grid shapes choose their own.
    pub warps_per_block: u32,
    /// The most blocks in a launch, from 1 to 2²⁴. If there is more work, each warp takes several tasks.
    pub max_blocks: u32,
}

impl Default for LaunchShape {
    fn default() -> Self {
        Self { warps_per_block: 4, max_blocks: 1 << 24 }
    }
}

/// The amount of work in a GPU launch, from which its grid is sized.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "cuda"), expect(dead_code))]
enum Work {
    /// Tasks for one warp each. Each warp needs `shared_bytes` of shared memory.
    Tasks { tasks: u32, shared_bytes: u32 },
    /// This many tasks, shared among only as many warps as can be resident at once.
    AtOnce(u32),
    /// Blocks whose warps work together, and so are as many as their shape says.
    Blocks { blocks: u32, warps: u32, shared_bytes: u32 },
    /// Groups of blocks that meet at barriers. Each group has work for about `tiles` warps.
    BlockGroups { groups: u32, tiles: u32 },
}

/// A GPU as the driver describes it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct GpuInfo {
    /// The N of `gpu:N`.
    pub ordinal: u32,
    /// The product name.
    pub name: String,
    /// The total memory.
    pub memory_bytes: u64,
    /// The major and minor compute capability. The kernels need at least 7.0.
    pub compute_capability: (i32, i32),
    /// The peak rate of f64 instructions, from the clock rate and the number of units. Most cards
    /// outside data centres run f64 at 1/32 or 1/64 of their f32 rate.
    pub f64_per_second: f64,
    /// Whether a launch that runs for some seconds is killed, as on a card that drives a display.
    pub has_watchdog: bool,
}

impl GpuInfo {
    /// The number of CPU cores that would run a study about as fast as this GPU.
    fn cores(&self) -> f64 {
        // An H100, at 16.7e12, does the orbit studies as fast as 900 to 1600 cores with AVX-512.
        self.f64_per_second / 12e9
    }
}

/// Lists this machine's GPUs. The error says why there are none.
pub fn gpus() -> Result<Vec<GpuInfo>> {
    cuda::list()
}

impl Device {
    /// The CPU at its best instruction set, on the rayon pool of the calling thread.
    pub fn cpu() -> Self {
        Self::of(Backend::Cpu(cpu::Cpu::best()))
    }

    /// The CPU at its best instruction set, on that pool. A short launch stays on the calling thread.
    #[doc(hidden)]
    pub fn cpu_on(pool: Arc<rayon::ThreadPool>) -> Self {
        Self::of(Backend::Cpu(cpu::Cpu::on(pool)))
    }

    fn of(backend: Backend) -> Self {
        let (scratch, stop, launched, launch_time, why_not_gpu) = Default::default();
        Self { backend, scratch, stop, launched, launch_time, why_not_gpu }
    }

    /// The CPU with a given instruction set, on its own pool of `threads` threads.
    pub fn cpu_with(instruction_set: InstructionSet, threads: usize) -> Result<Self> {
        cpu::Cpu::new(instruction_set, threads).map(|cpu| Self::of(Backend::Cpu(cpu)))
    }

    /// Starts the driver and opens a card. The error says why that cannot be done.
    pub fn gpu(ordinal: u32) -> Result<Self> {
        let gpu = Arc::new(cuda::Gpu::open(ordinal)?);
        let launch_time = gpu.info.has_watchdog.then_some(watchdog::SLICE_UNDER_WATCHDOG);
        Ok(Self { launch_time, ..Self::of(Backend::Gpu(gpu, LaunchShape::default())) })
    }

    /// The reason that [`Choice::Auto`] fell back to the CPU, if it wanted a GPU and could not use one.
    pub fn why_not_gpu(&self) -> Option<&str> {
        self.why_not_gpu.as_deref()
    }

    /// The number of the CPU's threads, or for a GPU the number of CPU cores of about the same speed.
    /// Use it to size chunks of work.
    pub fn cores(&self) -> f64 {
        match &self.backend {
            Backend::Cpu(cpu) => cpu.threads() as f64,
            Backend::Gpu(gpu, _) => gpu.info.cores(),
        }
    }

    /// Returns a clone of this device that uses another launch configuration. A CPU ignores it.
    pub fn with_launch_shape(&self, shape: LaunchShape) -> Result<Self> {
        require!(
            (1..=8).contains(&shape.warps_per_block) && (1..=1 << 24).contains(&shape.max_blocks),
            "{shape:?} is out of range"
        );
        let mut device = self.clone();
        if let Backend::Gpu(_, own) = &mut device.backend {
            *own = shape;
        }
        Ok(device)
    }

    /// Returns a clone of this device whose work fails with [`Error::Interrupted`] once `flag` is true.
    ///
    /// A CPU stops within a launch, and a GPU between launches.
    pub fn stopped_by(&self, flag: Arc<AtomicBool>) -> Self {
        let (mut backend, stop) = (self.backend.clone(), Stop(Some(flag)));
        if let Backend::Cpu(cpu) = &mut backend {
            cpu.stop = stop.clone();
        }
        Self { backend, stop, ..self.clone() }
    }

    /// Fails with [`Error::Interrupted`] once the [stop flag](Self::stopped_by) is true. Long work on the
    /// host should call this often.
    pub fn check_interrupt(&self) -> Result<()> {
        self.stop.check()
    }

    /// Returns a clone of this device that adds the name of each kernel that it launches to a set.
    pub fn noting(&self, launched: Launched) -> Self {
        Self { launched: Some(launched), ..self.clone() }
    }

    fn note(&self, kernel: &'static str) {
        if let Some(launched) = &self.launched {
            launched.lock().unwrap_or_else(PoisonError::into_inner).insert(kernel);
        }
    }

    /// The first step of a launch whose tables are on the device.
    fn begin<'a, K: Kernel, S: Shape<K>>(
        &self,
        params: &'a K::Params,
        tables: &'a impl ArraysOf<K::Tables>,
    ) -> Result<Call<'a>> {
        let mut call = Call::of::<K, S>(params);
        call.tables = tables.raw(self)?;
        self.note(K::NAME);
        Ok(call)
    }

    /// Runs a kernel on the card with each of these arguments in turn, and waits for the last to end.
    ///
    /// # Safety
    ///
    /// The call's tables and parameters must be the kernel's, and live. `S` must be the arguments of its
    /// shape, and each must meet the safety conditions of that shape's `on_gpu`.
    unsafe fn launch_on_gpu<S>(
        &self,
        call: &Call,
        shapes: impl IntoIterator<Item = S>,
        work: Work,
    ) -> Result<()> {
        self.stop.check()?;
        let Backend::Gpu(gpu, layout) = &self.backend else { return Err(array::foreign()) };
        // SAFETY: the caller vouches for the call and the shapes.
        unsafe { gpu.launch(call, shapes, work, *layout) }
    }

    /// The N of `gpu:N`, if this is a GPU.
    pub fn ordinal(&self) -> Option<u32> {
        self.card().ok().map(|gpu| gpu.info.ordinal)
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
            Backend::Gpu(gpu, _) => write!(f, "gpu:{} ({})", gpu.info.ordinal, gpu.info.name),
        }
    }
}
