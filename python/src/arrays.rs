//! Runs one of the library's array, matrix or alpha kernels on borrowed arrays.

use crate::memory::Operands;
use crate::{raised, runtime, spelled};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use samebits::Device;
use samebits::arrays::operations::{Element, Function, Reduced, Second};
use samebits::arrays::{self, Complex, Dtype};
use samebits::device::{CallersContext, Choice};
use samebits::kernels::Real;
use samebits::matrices::{self, Available, Launcher};
use samebits::orbits::{EarthModel, alpha_of_positions};

/// Arrays up to this size are one task on the CPU, so they need no other thread.
const SMALL_BYTES: usize = 32 << 10;

/// What a launch returns, apart from what it writes to its outputs.
#[derive(IntoPyObject)]
pub enum Answer {
    Warning(Option<String>),
    Index(u64),
    /// The real and imaginary parts of a number.
    Parts([f64; 2]),
}

/// Which kernel to run.
#[derive(Clone, Copy)]
enum Request {
    Array(arrays::Operation),
    Matrix { operation: matrices::Operation, size: u64 },
    Alpha(EarthModel),
}

impl Request {
    fn new(name: &str, variant: u64) -> Option<Self> {
        Some(match (name, variant) {
            ("alpha", 0) => Self::Alpha(EarthModel::Wgs84),
            ("alpha", _) => Self::Alpha(EarthModel::S1503),
            (_, 0) => Self::Array(name.parse().ok()?),
            (_, size) => Self::Matrix { operation: name.parse().ok()?, size },
        })
    }

    /// NumPy's code for the elements of an output, given that for the inputs.
    fn output_code(self, output: usize, code: char) -> char {
        use arrays::Operation::{Abs, Arg};
        match (self, output, code) {
            (Self::Array(Abs | Arg), ..) => code.to_ascii_lowercase(),
            // The limbs of an integer's determinant.
            (_, 0, 'i') => 'q',
            (_, 0, _) => code,
            // Each matrix's status.
            _ => 'B',
        }
    }
}

/// The type that NumPy has this character code for.
fn dtype_of(code: char) -> Option<Dtype> {
    let all = [Dtype::F32, Dtype::F64, Dtype::Complex64, Dtype::Complex128, Dtype::I32, Dtype::I64];
    "fdFDiq".find(code).map(|place| all[place])
}

/// Runs a kernel. `arrays` are its `inputs` and then its outputs, as buffers or DLPack capsules.
///
/// `kernel` is the operation's name, NumPy's code for the type of the inputs, and a variant: the side of
/// a matrix, 1 for alpha on S.1503's sphere, or else 0. `number` is a second operand that is no array.
#[pyfunction]
pub fn launch(
    py: Python,
    kernel: (Bound<PyString>, char, u64),
    arrays: Vec<Bound<PyAny>>,
    inputs: usize,
    device: &str,
    number: Option<(f64, f64)>,
) -> PyResult<Answer> {
    let (name, code, variant) = kernel;
    let unknown = || PyValueError::new_err(format!("there is no kernel `{name}` for `{code}`"));
    let request = Request::new(name.to_str()?, variant).ok_or_else(unknown)?;
    let dtype = dtype_of(code).ok_or_else(unknown)?;
    let code_at = |index: usize| {
        index.checked_sub(inputs).map_or(code, |output| request.output_code(output, code))
    };
    let operands = &Operands::new(&arrays, inputs, code_at)?;
    let run = |device: &Device| Call { device, operands, number }.run(request, dtype);
    let card = operands.card()?;
    let choice = runtime::choose(device, card)?;
    if choice == Choice::Cpu && operands.most_bytes() <= SMALL_BYTES {
        return run(&Device::cpu());
    }
    py.detach(|| {
        let _context = (choice != Choice::Cpu).then(CallersContext::keep);
        let device = runtime::open(choice, 0.0).map_err(raised)?;
        // A card goes through all its memory in well under a second, so nothing need watch for Ctrl-C.
        if card.is_some() { run(&device) } else { runtime::watch(&device, run)? }
    })
}

/// The device and the operands of one launch.
struct Call<'a> {
    device: &'a Device,
    operands: &'a Operands,
    number: Option<(f64, f64)>,
}

impl Call<'_> {
    fn run(self, request: Request, dtype: Dtype) -> PyResult<Answer> {
        let Self { device, operands, .. } = self;
        match (request, dtype) {
            (Request::Array(operation), Dtype::F32) => self.array::<f32>(operation),
            (Request::Array(operation), Dtype::Complex64) => self.array::<Complex<f32>>(operation),
            (Request::Array(operation), Dtype::Complex128) => self.array::<Complex<f64>>(operation),
            (Request::Array(operation), _) => self.array::<f64>(operation),
            (Request::Matrix { operation, size }, _) => {
                operation.dispatch(dtype, size, self).map_err(raised)?
            }
            (Request::Alpha(earth), _) => {
                let (stations, satellites) =
                    (operands.input(device, 0)?, operands.input(device, 1)?);
                let out = &mut operands.next_output(device)?;
                let warning = alpha_of_positions(device, earth, &stations, &satellites, out);
                Ok(Answer::Warning(warning.map_err(raised)?.as_ref().map(spelled)))
            }
        }
    }

    fn array<T: Element>(self, operation: arrays::Operation) -> PyResult<Answer> {
        let Self { device, operands, number } = self;
        let function = operation.function::<T>().map_err(raised)?;
        let a = &operands.input::<T>(device, 0)?;
        let array;
        let b = match number {
            Some((re, im)) => Second::Number(T::from_parts([re, im].map(Real::nearest))),
            None if operation.operands() == 1 => Second::None,
            None => {
                array = operands.input::<T>(device, 1)?;
                Second::Array((&array).into())
            }
        };
        let launched = match function {
            Function::Elementwise(launch) => {
                launch(device, a.into(), b, (&mut operands.next_output(device)?).into())
            }
            Function::ToReal(launch) => {
                launch(device, a.into(), b, (&mut operands.next_output(device)?).into())
            }
            Function::Reduction(reduction) => {
                return Ok(match reduction.run(device, a.into(), b).map_err(raised)? {
                    Reduced::Value(value) => Answer::Parts(value.parts()),
                    Reduced::Index(index) => Answer::Index(index),
                });
            }
        };
        launched.map(|()| Answer::Warning(None)).map_err(raised)
    }
}

impl Launcher for Call<'_> {
    type Output = PyResult<Answer>;

    fn launch<K: Available, In, Out>(self) -> Self::Output {
        let Self { device, operands, .. } = self;
        let inputs = (&operands.input(device, 0)?, &operands.input(device, 1)?);
        let outputs = (&mut operands.next_output(device)?, &mut operands.next_output(device)?);
        device.run::<K>((), (), inputs, outputs).map_err(raised)?;
        Ok(Answer::Warning(None))
    }
}
