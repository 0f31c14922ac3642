//! A command that runs on threads of its own, while Python takes its messages.

use crate::{raised, runtime};
use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};
use samebits::cli::{self, Brief, Caller, Message, Order, Record, Role};
use samebits::files::Values;
use std::ffi::OsString;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

/// A running command. Close it, so that it does not go on unheard.
#[pyclass]
pub struct Command {
    stop: Arc<AtomicBool>,
    running: Option<Mutex<Running>>,
    results: Option<Sender<Record>>,
}

struct Running {
    messages: Receiver<Message>,
    thread: JoinHandle<samebits::Result<()>>,
}

/// A worker's first step, the step after its last, and its leader's brief.
type Task<'py> = (u64, u64, [u8; 32], Bound<'py, PyBytes>);

fn bytes<T: Pod>(py: Python, values: Vec<T>) -> Bound<PyByteArray> {
    PyByteArray::new(py, cast_slice(&values))
}

#[pymethods]
impl Command {
    #[new]
    fn new(
        words: Vec<OsString>,
        threads: usize,
        leads: bool,
        task: Option<Task>,
    ) -> PyResult<Self> {
        let role = match task {
            Some((start, end, identity, cargo)) => {
                Role::Worker(start..end, Brief { identity, cargo: cargo.as_bytes().into() })
            }
            None if leads => Role::Leader,
            None => Role::Alone,
        };
        let (stop, (sender, messages)) = (Arc::new(AtomicBool::new(false)), channel());
        let flag = stop.clone();
        let open =
            move |choice, seconds| Ok(runtime::open(choice, seconds)?.stopped_by(flag.clone()));
        let caller = Caller { messages: sender, open: Box::new(open), role };
        let run = move || runtime::new_pool(threads)?.install(|| cli::call(words, caller));
        let thread = std::thread::Builder::new().spawn(run)?;
        Ok(Self { stop, running: Some(Mutex::new(Running { messages, thread })), results: None })
    }

    /// The next message, as a tuple that starts with its kind; `None` at the end. A failure raises.
    fn receive<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        // The last order has had all its results.
        self.results = None;
        let Some(Ok(running)) = self.running.as_mut().map(Mutex::get_mut) else { return Ok(None) };
        let messages = &mut running.messages;
        let Some(message) = py.detach(move || runtime::receive(messages))? else {
            return self.end(py).map(|()| None);
        };
        let column = |(name, values)| match values {
            Values::Floats(values) => (name, "float64", bytes(py, values), None),
            Values::Integers(values) => (name, "int64", bytes(py, values), None),
            Values::Instants(values) => (name, "datetime64[ns]", bytes(py, values), None),
            Values::Labels(labels, codes) => (name, "uint32", bytes(py, codes), Some(labels)),
        };
        match message {
            Message::Warning(text) => ("warning", text).into_bound_py_any(py),
            Message::Summary(json) => ("summary", json.to_string()).into_bound_py_any(py),
            Message::Table(name, columns) => {
                ("table", name, columns.into_iter().map(column).collect::<Vec<_>>())
                    .into_bound_py_any(py)
            }
            Message::Map(name, grid, values) => {
                ("map", name, serde_json::json!(grid).to_string(), bytes(py, values))
                    .into_bound_py_any(py)
            }
            Message::Record((steps, words)) => {
                ("record", steps.start, steps.end, PyBytes::new(py, cast_slice(&words)))
                    .into_bound_py_any(py)
            }
            Message::Order(Order { steps, core_seconds, brief, results }) => {
                self.results = Some(results);
                let steps: Vec<_> =
                    steps.into_iter().map(|steps| (steps.start, steps.end)).collect();
                ("order", steps, core_seconds, brief.identity, brief.cargo).into_bound_py_any(py)
            }
        }
        .map(Some)
    }

    /// Passes on a worker's record for the last order. False if the command takes no more.
    fn give(&self, start: u64, end: u64, words: &[u8]) -> bool {
        let record = (start..end, pod_collect_to_vec(words));
        self.results.as_ref().is_some_and(|results| results.send(record).is_ok())
    }

    /// Stops the command, and waits until it has removed its unfinished files.
    fn close(&mut self, py: Python) {
        self.stop.store(true, Ordering::Relaxed);
        self.results = None;
        let _ = self.end(py);
    }
}

impl Command {
    fn end(&mut self, py: Python) -> PyResult<()> {
        let Some(Ok(Running { messages, thread })) = self.running.take().map(Mutex::into_inner)
        else {
            return Ok(());
        };
        // An order that nobody will read must not keep its command waiting.
        drop(messages);
        let ended = py.detach(|| thread.join());
        ended
            .map_err(|_| PyRuntimeError::new_err("samebits panicked; stderr says where"))?
            .map_err(raised)
    }
}
