//! The thread pool and the GPUs that this process keeps open, and waiting for work in a way that
//! answers Ctrl-C.

use crate::raised;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use samebits::device::Choice;
use samebits::{Device, Error, Result};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// What is kept between calls. rayon's global pool is never used, since a forked child would hang
/// on it.
#[derive(Default)]
struct Resources {
    /// The id of the process that made the pool and opened the GPUs.
    process: u32,
    pool: Option<Arc<ThreadPool>>,
    gpus: Vec<Device>,
}

fn resources() -> MutexGuard<'static, Resources> {
    static RESOURCES: Mutex<Resources> =
        Mutex::new(Resources { process: 0, pool: None, gpus: Vec::new() });
    let (mut resources, process) =
        (RESOURCES.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if resources.process != process {
        // The parent's threads and CUDA contexts do not exist in a forked child, so they must not
        // be dropped.
        std::mem::forget(std::mem::replace(
            &mut *resources,
            Resources { process, ..Resources::default() },
        ));
    }
    resources
}

/// A new pool of `threads` threads. For 0, it has one for each core.
pub fn new_pool(threads: usize) -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build();
    pool.map_err(|error| Error::Device(format!("cannot start threads: {error}")))
}

fn shared_pool() -> Result<Arc<ThreadPool>> {
    Ok(match &mut resources().pool {
        Some(pool) => pool.clone(),
        none => none.insert(Arc::new(new_pool(0)?)).clone(),
    })
}

/// The CPU, for a launch from a thread that is not in the shared pool.
pub fn cpu() -> Result<Device> {
    shared_pool().map(Device::cpu_on)
}

/// The device that a call's `device` means, for arrays that are on `card` or else on the host.
pub fn choose(device: &str, card: Option<u32>) -> PyResult<Choice> {
    Ok(match device.parse().map_err(raised)? {
        // Copying the host's arrays to a GPU takes longer than computing them where they are.
        Choice::Auto => card.map_or(Choice::Cpu, Choice::Gpu),
        Choice::Gpu(0) if device.eq_ignore_ascii_case("gpu") => Choice::Gpu(card.unwrap_or(0)),
        other => other,
    })
}

/// Like [`Choice::open`], but keeps a GPU open for later calls. With no cost of starting it, `Auto`
/// then chooses it for shorter jobs.
pub fn open(choice: Choice, core_seconds: f64) -> Result<Device> {
    let open = resources().gpus.clone();
    let device = choice.open_reusing(&open, core_seconds)?;
    if device.is_gpu() && !open.iter().any(|gpu| gpu.ordinal() == device.ordinal()) {
        resources().gpus.push(device.clone());
    }
    Ok(device)
}

/// Waits for the next message, and runs Python's signal handlers meanwhile. Returns `None` once no
/// more can come. The caller must not hold Python's global interpreter lock (GIL).
pub fn receive<T>(from: &Receiver<T>) -> PyResult<Option<T>> {
    loop {
        match from.recv_timeout(Duration::from_millis(50)) {
            Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
            other => return Ok(other.ok()),
        }
    }
}

/// Runs `work` on the shared pool, and stops its device if a Python signal handler raises an
/// exception. The caller must not hold the GIL.
pub fn watch<T: Send>(device: &Device, work: impl FnOnce(&Device) -> T + Send) -> PyResult<T> {
    let (stop, (sender, result)) = (Arc::new(AtomicBool::new(false)), channel());
    let device = device.stopped_by(stop.clone());
    let result = shared_pool().map_err(raised)?.in_place_scope(|scope| {
        scope.spawn(move |_| drop(sender.send(work(&device))));
        receive(&result).inspect_err(|_| stop.store(true, Ordering::Relaxed))
    })?;
    Ok(result.expect("the scope passes on a panic"))
}
