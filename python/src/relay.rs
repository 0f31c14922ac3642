//! A study runs on threads of its own. The thread that called it stays in Python's service: it passes
//! on warnings, drives any cluster, and stops the study on Ctrl-C.

use crate::{raised, runtime, spelled};
use bytemuck::pod_collect_to_vec;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use samebits::device::{Choice, Message};
use samebits::study::{Cluster, Context, Order, Record};
use samebits::{Device, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

/// Where a study runs and who hears from it: the attributes of Python's `_run.Setup`.
#[derive(FromPyObject)]
pub struct Setup<'py> {
    device: String,
    /// 0 is one for each core.
    threads: usize,
    /// Takes the text of a warning.
    warn: Bound<'py, PyAny>,
    /// Takes an [`Order`]'s job, steps and core-seconds, and gives an iterator of records.
    cluster: Option<Bound<'py, PyAny>>,
}

/// What a study asks of the calling thread.
enum Request {
    Warn(Message),
    /// The study waits for records until the sender is dropped.
    Spread(Order, Sender<Record>),
}

/// The study's end of the channel. A send fails only once the study has been told to stop.
struct Relay {
    choice: Choice,
    stop: Arc<AtomicBool>,
    requests: Sender<Request>,
    has_cluster: bool,
}

impl Context for Relay {
    fn choice(&self) -> Choice {
        self.choice
    }

    fn open(&self, choice: Choice, core_seconds: f64) -> Result<Device> {
        Ok(runtime::open(choice, core_seconds)?.stopped_by(self.stop.clone()))
    }

    fn warn(&self, warning: Message) {
        let _ = self.requests.send(Request::Warn(warning));
    }

    fn cluster(&self) -> Option<&dyn Cluster> {
        self.has_cluster.then_some(self)
    }
}

impl Cluster for Relay {
    fn run(&self, order: Order, deliver: &mut dyn FnMut(Record) -> Result<()>) -> Result<()> {
        let (sender, records) = channel();
        let _ = self.requests.send(Request::Spread(order, sender));
        records.into_iter().try_for_each(deliver)
    }
}

/// Runs a study to its end. If Python raises meanwhile, the study is stopped and has removed its
/// unfinished files by the time that the exception is passed on.
pub fn supervise<T: Send>(
    setup: Setup,
    study: impl FnOnce(&dyn Context) -> Result<T> + Send,
) -> PyResult<T> {
    let (stop, (sender, requests)) = (Arc::new(AtomicBool::new(false)), channel());
    let relay = Relay {
        choice: setup.device.parse().map_err(raised)?,
        stop: stop.clone(),
        requests: sender,
        has_cluster: setup.cluster.is_some(),
    };
    let pool = runtime::new_pool(setup.threads).map_err(raised)?;
    std::thread::scope(|scope| {
        let run = move || pool.install(move || study(&relay));
        let thread = std::thread::Builder::new().spawn_scoped(scope, run)?;
        let served = setup.serve(requests).inspect_err(|_| stop.store(true, Ordering::Relaxed));
        let ended = setup.py().detach(|| thread.join());
        served?;
        let panicked = |_| PyRuntimeError::new_err("samebits panicked; stderr says where");
        ended.map_err(panicked)?.map_err(raised)
    })
}

impl<'py> Setup<'py> {
    pub fn py(&self) -> Python<'py> {
        self.warn.py()
    }

    /// Does what the study asks until it ends.
    fn serve(&self, mut requests: Receiver<Request>) -> PyResult<()> {
        loop {
            let requests = &mut requests;
            match (self.py().detach(move || runtime::receive(requests))?, &self.cluster) {
                (Some(Request::Warn(warning)), _) => _ = self.warn.call1((spelled(&warning),))?,
                (Some(Request::Spread(order, sender)), Some(cluster)) => {
                    spread(cluster, order, &sender)?
                }
                _ => return Ok(()),
            }
        }
    }
}

fn spread(cluster: &Bound<PyAny>, order: Order, sender: &Sender<Record>) -> PyResult<()> {
    let steps: Vec<_> = order.steps.iter().map(|steps| (steps.start, steps.end)).collect();
    for record in cluster.call1((order.job, steps, order.core_seconds))?.try_iter()? {
        let (start, end, words): (u64, u64, Bound<PyBytes>) = record?.extract()?;
        let record = Record { steps: start..end, words: pod_collect_to_vec(words.as_bytes()) };
        // A study that has failed takes no more records, and gives its own error.
        if sender.send(record).is_err() {
            break;
        }
    }
    Ok(())
}
