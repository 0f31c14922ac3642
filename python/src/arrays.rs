//! One launch on borrowed arrays, chosen by name and type.

use crate::memory::{Fault, Operands};
use crate::{raised, runtime};
use pyo3::prelude::*;
use samebits::arrays::{self, Complex};
use samebits::arrays::{Abs, Add, Arg, Conj, Cos, Div, Exp, Log, Mul, Neg, Sin, Sqrt, Sub};
use samebits::device::{CallersContext, Choice};
use samebits::matrices::{self, Integer, Matrix};
use samebits::orbits::{EarthModel, alpha_of_positions};
use samebits::{Device, Error};

/// Arrays up to this size are one task on the CPU, so they need no other thread.
const SMALL_BYTES: usize = 32 << 10;

/// What a launch gives beside its outputs.
#[derive(IntoPyObject)]
pub enum Answer {
    Warning(Option<String>),
    Index(usize),
    Parts((f64, f64)),
}

/// A number in the kernels' four types.
trait Number: Sized {
    fn of(parts: (f64, f64)) -> Self;
    fn answer(self) -> Answer;
}

macro_rules! numbers {
    ($($type:ty)*) => {$(
        impl Number for $type {
            fn of((re, _): (f64, f64)) -> Self {
                re as $type
            }

            fn answer(self) -> Answer {
                Answer::Parts((self.into(), 0.0))
            }
        }

        impl Number for Complex<$type> {
            fn of((re, im): (f64, f64)) -> Self {
                Self::new(re as $type, im as $type)
            }

            fn answer(self) -> Answer {
                Answer::Parts((self.re.into(), self.im.into()))
            }
        }
    )*};
}
numbers!(f32 f64);

/// Runs a kernel. `arrays` are its `inputs` and then its outputs, as buffers or DLPack capsules.
///
/// `variant` is the side of a matrix, or 1 for S.1503's sphere. `number` is a second operand.
#[pyfunction]
pub fn launch(
    py: Python,
    kernel: (Bound<pyo3::types::PyString>, char, usize),
    arrays: Vec<Bound<PyAny>>,
    inputs: usize,
    device: &str,
    number: Option<(f64, f64)>,
) -> PyResult<Answer> {
    let name = kernel.0.to_str()?;
    let type_of = |index: usize| match (index.checked_sub(inputs), name, kernel.1) {
        (Some(0), "abs" | "arg", code) => code.to_ascii_lowercase(),
        (Some(0), "det", 'i') => 'q',
        (None | Some(0), _, code) => code,
        // A second output has each matrix's status.
        (Some(_), ..) => 'B',
    };
    let operands = Operands::new(&arrays, inputs, type_of)?;
    let run = |device: &Device| run(device, (name, kernel.1, kernel.2), &operands, number);
    let card = operands.card()?;
    let choice = match device.parse().map_err(raised)? {
        // Copying the host's arrays to a GPU takes longer than computing them where they are.
        Choice::Auto => card.map_or(Choice::Cpu, Choice::Gpu),
        Choice::Gpu(0) if device.eq_ignore_ascii_case("gpu") => Choice::Gpu(card.unwrap_or(0)),
        other => other,
    };
    if choice == Choice::Cpu && operands.most_bytes() <= SMALL_BYTES {
        return Ok(run(&Device::cpu())?);
    }
    py.detach(|| {
        let _context = (choice != Choice::Cpu).then(CallersContext::keep);
        let device = runtime::open(choice, 0.0).map_err(raised)?;
        // A card goes through all its memory in well under a second.
        Ok(if card.is_some() { run(&device)? } else { runtime::watch(&device, run)?? })
    })
}

/// The type is a code of NumPy's, as in `float32` `f`, `complex128` `D`, `int32` `i` and `int64` `q`.
fn run(
    device: &Device,
    (name, code, variant): (&str, char, usize),
    operands: &Operands,
    number: Option<(f64, f64)>,
) -> Result<Answer, Fault> {
    macro_rules! a {
        ($index:literal: $type:ty) => {
            &operands.input::<$type>(device, $index)?
        };
    }
    macro_rules! out {
        ($($type:ty)?) => {
            &mut operands.next_output$(::<$type>)?(device)?
        };
    }
    let unknown = |kind| Err(Error::input(format!("`{name}` is not for {kind}")).into());
    macro_rules! binary {
        ($type:ty, $function:ident) => {
            match number.map(<$type>::of) {
                Some(number) => arrays::combine_with(device, $function, a!(0: $type), number, out!())?,
                None => arrays::combine(device, $function, a!(0: $type), a!(1: $type), out!())?,
            }
        };
    }
    macro_rules! any {
        ($type:ty; $($unary:literal $function:ident)*; $($others:tt)*) => {
            match name {
                "add" => binary!($type, Add),
                "sub" => binary!($type, Sub),
                "mul" => binary!($type, Mul),
                "div" => binary!($type, Div),
                "neg" => arrays::apply(device, Neg, a!(0: $type), out!())?,
                "abs" => arrays::apply(device, Abs, a!(0: $type), out!())?,
                "sqrt" => arrays::apply(device, Sqrt, a!(0: $type), out!())?,
                "exp" => arrays::apply(device, Exp, a!(0: $type), out!())?,
                "log" => arrays::apply(device, Log, a!(0: $type), out!())?,
                $($unary => arrays::apply(device, $function, a!(0: $type), out!())?,)*
                "sum" => return Ok(arrays::sum(device, a!(0: $type))?.answer()),
                "dot" => return Ok(arrays::dot(device, a!(0: $type), a!(1: $type))?.answer()),
                $($others)*
            }
        };
    }
    macro_rules! real {
        ($type:ty) => {
            any!($type; "sin" Sin "cos" Cos;
                "min" => return Ok(arrays::min(device, a!(0: $type))?.answer()),
                "max" => return Ok(arrays::max(device, a!(0: $type))?.answer()),
                "argmin" => return Ok(Answer::Index(arrays::argmin(device, a!(0: $type))?)),
                "argmax" => return Ok(Answer::Index(arrays::argmax(device, a!(0: $type))?)),
                _ => return unknown("real arrays"),
            )
        };
    }
    macro_rules! complex {
        ($type:ty) => {
            any!(Complex<$type>; "conj" Conj "arg" Arg; _ => return unknown("complex arrays"),)
        };
    }
    macro_rules! of_floats {
        ($type:ty, $size:literal) => {{
            let all = a!(0: Matrix<$type, $size>);
            match name {
                "det" => matrices::det(device, all, out!())?,
                "inv" => matrices::inv(device, all, out!(), out!())?,
                _ => matrices::solve(device, all, a!(1: [$type; $size]), out!(), out!())?,
            }
        }};
    }
    macro_rules! of_size {
        ($size:literal) => {
            match code {
                'i' => matrices::integer_det(device, a!(0: Matrix<i32, $size>), out!(Integer<3>))?,
                'q' => matrices::integer_det(device, a!(0: Matrix<i64, $size>), out!(Integer<5>))?,
                'f' => of_floats!(f32, $size),
                _ => of_floats!(f64, $size),
            }
        };
    }
    match (name, variant, code) {
        ("alpha", ..) => {
            let earth = if variant == 1 { EarthModel::S1503 } else { EarthModel::Wgs84 };
            return Ok(Answer::Warning(
                alpha_of_positions(device, earth, a!(0: _), a!(1: _), out!())?
                    .map(|warning| crate::spelled(&warning)),
            ));
        }
        (_, 2, _) => of_size!(2),
        (_, 3, _) => of_size!(3),
        (_, 4, _) => of_size!(4),
        (.., 'f') => real!(f32),
        (.., 'F') => complex!(f32),
        (.., 'D') => complex!(f64),
        _ => real!(f64),
    }
    Ok(Answer::Warning(None))
}
