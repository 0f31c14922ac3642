//! The threads and cards of this process, and waiting for them in a way that answers Ctrl-C.

use crate::raised;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use samebits::device::Choice;
use samebits::{Device, Error, Result};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// What is kept between calls. rayon's global pool is never used, since a fork would hang on it.
#[derive(Default)]
struct Kept {
    process: u32,
    pool: Option<Arc<ThreadPool>>,
    cards: Vec<Device>,
}

fn kept() -> MutexGuard<'static, Kept> {
    static KEPT: Mutex<Kept> = Mutex::new(Kept { process: 0, pool: None, cards: Vec::new() });
    let (mut kept, process) =
        (KEPT.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if kept.process != process {
        // A parent's threads and contexts do not exist in its fork.
        std::mem::forget(std::mem::replace(&mut *kept, Kept { process, ..Kept::default() }));
    }
    kept
}

/// A pool of so many threads, or for 0 one for each core.
pub fn new_pool(threads: usize) -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build();
    pool.map_err(|error| Error::Device(format!("cannot start threads: {error}")))
}

fn shared_pool() -> Result<Arc<ThreadPool>> {
    Ok(match &mut kept().pool {
        Some(pool) => pool.clone(),
        none => none.insert(Arc::new(new_pool(0)?)).clone(),
    })
}

/// As [`Choice::open`], but a card stays open, and then pays for shorter jobs.
pub fn open(choice: Choice, core_seconds: f64) -> Result<Device> {
    let open = kept().cards.clone();
    let device = choice.open_reusing(&open, core_seconds)?;
    if device.is_gpu() && !open.iter().any(|card| card.ordinal() == device.ordinal()) {
        kept().cards.push(device.clone());
    }
    Ok(device)
}

/// The next message, or `None` once no more can come. Call it without the GIL.
pub fn receive<T>(from: &Receiver<T>) -> PyResult<Option<T>> {
    loop {
        match from.recv_timeout(Duration::from_millis(50)) {
            Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
            other => return Ok(other.ok()),
        }
    }
}

/// Runs some work on the shared pool, and stops it if a signal's handler raises. Call it without the GIL.
pub fn watch<T: Send>(device: &Device, work: impl FnOnce(&Device) -> T + Send) -> PyResult<T> {
    let (stop, (sender, result)) = (Arc::new(AtomicBool::new(false)), channel());
    let device = device.stopped_by(stop.clone());
    let result = shared_pool().map_err(raised)?.in_place_scope(|scope| {
        scope.spawn(move |_| drop(sender.send(work(&device))));
        receive(&result).inspect_err(|_| stop.store(true, Ordering::Relaxed))
    })?;
    Ok(result.expect("the scope passes on a panic"))
}
