//! Runs a crate's kernel on borrowed arrays.
//!
//! The package's Python side makes the slots and the parameters from the kernel's own description, and
//! checks each array's type. As for the built-in kernels, this side relies on that.

use crate::library::{Code, Running};
use crate::memory::Operands;
use crate::{raised, runtime};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use samebits::device::{Call, CallersContext, Choice};
use samebits::files::printable;
use samebits::kernels::launch::{Access, Arguments, Operand, Plan};
use samebits::kernels::{Border, Steps};
use samebits::{Device, Error};
use std::mem::MaybeUninit;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

pyo3::create_exception!(
    samebits,
    ConvergenceError,
    PyRuntimeError,
    "A stencil did not reach its tolerance. Its cells are as the last step left them."
);

/// A launch that takes under this need not answer Ctrl-C.
const BRIEF: Duration = Duration::from_millis(2);

/// One of a launch's arrays: NumPy's code for its numbers, whether it is updated in place, and an
/// element's size with its alignments on the host and on a GPU.
type Slot = (char, bool, [usize; 3]);
/// A stencil's borders, its most steps, its tolerance, and the steps between tests of that.
type Stencil = ((usize, usize, usize), u64, Option<f64>, u64);

/// A kernel, and the arrays that it takes.
#[pyclass(frozen, module = "samebits._native")]
pub struct Bound {
    code: Code,
    /// The tables, then the items' arrays, and last any output of another length.
    slots: Vec<Slot>,
    tables: usize,
    /// The size of the last launch on the CPU, and of that on a GPU, if it was [`BRIEF`].
    brief_size: [AtomicU64; 2],
}

#[pymethods]
impl Bound {
    #[new]
    fn new(code: PyRef<Code>, slots: Vec<Slot>, tables: usize) -> Self {
        Self { code: *code, slots, tables, brief_size: Default::default() }
    }
}

/// The parameters' bytes, the size of the range if there is one, and how a stencil runs.
#[derive(FromPyObject)]
pub struct Settings(Vec<u8>, Option<(u64, u64, u64)>, Stencil);

/// Runs a kernel, and returns the bytes of its outcome. `arrays` are as for [`crate::arrays::launch`].
#[pyfunction]
pub fn launch_bound(
    py: Python,
    kernel: &Bound,
    arrays: Vec<pyo3::Bound<PyAny>>,
    inputs: usize,
    device: &str,
    settings: Settings,
) -> PyResult<Vec<u8>> {
    assert_eq!(arrays.len(), kernel.slots.len());
    let operands = &Operands::new(&arrays, inputs, |index| kernel.slots[index].0)?;
    let card = operands.card()?;
    let choice = runtime::choose(device, card)?;

    // Handing a launch to another thread, so that this one can watch for Ctrl-C, takes longer than a
    // small launch does. An item can take any time, so only the last launch can tell what is small.
    let Settings(_, range, (_, steps, ..)) = settings;
    let factors = [range.unwrap_or((1, 1, 1)).into(), [operands.most_bytes() as u64, steps, 1]];
    let size = factors.as_flattened().iter().fold(1u64, |size, &n| size.saturating_mul(n.max(1)));
    // A GPU stops only between launches, and on its own arrays all but a stencil or a vast range need
    // just a few.
    let is_stencil = matches!(kernel.code.compiled.plan, Plan::Grid(_));
    let items = factors[0].into_iter().fold(1, u64::saturating_mul);
    let cannot_stop = card.is_some() && !is_stencil && items <= 1 << 28;
    let brief_size = &kernel.brief_size[usize::from(choice != Choice::Cpu)];
    let run = |device: &Device| {
        let start = Instant::now();
        let outcome = kernel.run(device, operands, inputs, &settings)?;
        brief_size.store(if start.elapsed() < BRIEF { size } else { 0 }, Relaxed);
        Ok(outcome)
    };
    py.detach(|| {
        let _context = (choice != Choice::Cpu).then(CallersContext::keep);
        let device = match choice {
            Choice::Cpu => runtime::cpu(),
            _ => runtime::open(choice, 0.0),
        };
        let device = device.map_err(raised)?;
        if cannot_stop || size / 4 < brief_size.load(Relaxed) {
            run(&device)
        } else {
            runtime::watch(&device, run)?
        }
    })
}

impl Bound {
    fn run(
        &self,
        device: &Device,
        operands: &Operands,
        inputs: usize,
        Settings(params, range, (borders, most, tolerance, test_every)): &Settings,
    ) -> PyResult<Vec<u8>> {
        let operand = |(index, &(_, is_updated, layout)): (usize, &Slot)| {
            let written = if is_updated { Access::Update } else { Access::Write };
            operands.untyped(
                device,
                index,
                layout,
                if index < inputs { Access::Read } else { written },
            )
        };
        let mut arrays: Vec<Operand> =
            self.slots.iter().enumerate().map(operand).collect::<PyResult<_>>()?;
        let compiled = self.code.compiled;
        let has_output = matches!(compiled.plan, Plan::Scatter(_) | Plan::Filter | Plan::Grid(_));
        let output = arrays.pop_if(|_| has_output);
        let (tables, items) = arrays.split_at(self.tables);
        let borders = <[usize; 3]>::from(*borders)
            .map(|code| [Border::Fixed, Border::Periodic, Border::Clamped][code]);
        let steps = Steps { most: *most, tolerance: *tolerance, test_every: *test_every };
        let arguments =
            Arguments { tables, items, output, range: range.map(Into::into), borders, steps };

        let mut params: Vec<_> = params.iter().copied().map(MaybeUninit::new).collect();
        params.resize(compiled.params_bytes, MaybeUninit::uninit());
        let running = Running { code: &self.code, panic: OnceLock::new() };
        let call = Call::new(&running, &params, compiled.params_align);
        // SAFETY: the plan is the kernel's own, and the parameters and slots follow its description.
        // `operands` keeps the arrays alive, and has checked their alignment, their device, and that
        // none that is written overlaps another.
        let outcome = unsafe { device.launch_planned(call, compiled.plan, arguments) };
        let name = samebits::device::Code::name(&running);
        outcome.map_err(|error| match (&error, running.panic.get()) {
            (Error::KernelPanic(_), Some(message)) => {
                let message =
                    message.strip_prefix("a kernel ").unwrap_or(message).replace('\n', " ");
                PyRuntimeError::new_err(format!("kernel `{name}` {}", printable(&message)))
            }
            (Error::NotConverged(_), _) => {
                ConvergenceError::new_err(format!("kernel `{name}`: {error}"))
            }
            _ => raised(error),
        })
    }
}
