//! An operation on files, streamed in chunks.

use super::files::{
    Destination, Dtype, Feed, Printed, Report, Scalar, Sink, Source, for_each_chunk, shape_text,
};
use super::reduce::winner;
use super::{
    Abs, Add, Arg, Complex, Conj, Cos, Div, Exp, Log, Mul, Neg, Sin, Sqrt, Sub, Summable, apply,
    combine, combine_with,
};
use crate::device::require;
use crate::{Device, Error, Result};
use samebits_kernels::arrays::Extreme;
use samebits_kernels::exact::{Integer, Ring};
use samebits_kernels::kernel::Entry;
use samebits_kernels::real::Real;
use samebits_kernels::shapes::fold::Totals;

/// What can be done to arrays.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::EnumMessage, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Operation {
    Add,
    Sub,
    Mul,
    Div,
    Neg,
    Abs,
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Conj,
    Arg,
    Sum,
    Dot,
    Min,
    Max,
    Argmin,
    Argmax,
}

impl Operation {
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn takes_two(self) -> bool {
        matches!(self, Self::Add | Self::Sub | Self::Mul | Self::Div | Self::Dot)
    }
}

/// An operation and its operands, checked.
pub struct Job {
    operation: Operation,
    a: Source,
    b: Option<Source>,
    dtype: Dtype,
    shape: Vec<u64>,
}

impl Job {
    /// The type is `dtype`, or else the narrowest that holds both arrays. A number takes theirs.
    pub fn new(
        operation: Operation,
        a: Source,
        b: Option<Source>,
        dtype: Option<Dtype>,
    ) -> Result<Self> {
        use Operation::*;
        let name = operation.name();
        require!(
            b.is_some() == operation.takes_two(),
            "`{name}` takes {}",
            if b.is_some() { "one operand" } else { "two operands" }
        );
        let operands = || [&a].into_iter().chain(&b);
        let arrays: Vec<&Source> = operands().filter(|source| !source.is_number()).collect();
        if let Some((array, fault)) =
            arrays.iter().find_map(|array| Some((array, array.unevenness()?)))
        {
            return Err(Error::input(format!(
                "{}: {fault}; write a missing value as nan, or say how to read it with --delimiter or --decimal",
                array.name()
            )));
        }
        let is_single = match dtype {
            Some(dtype) => dtype.is_single(),
            None => !arrays.is_empty() && arrays.iter().all(|array| array.dtype().is_single()),
        };
        let is_complex = dtype.is_some_and(Dtype::is_complex)
            || operands().any(|source| source.dtype().is_complex());
        require!(
            is_complex || !matches!(operation, Conj | Arg),
            "`{name}` is for complex arrays; --complex pairs up reals"
        );
        require!(
            !is_complex || !matches!(operation, Sin | Cos | Min | Max | Argmin | Argmax),
            "`{name}` is for real arrays"
        );
        require!(
            operation != Dot || arrays.len() != 1,
            "`dot` takes two arrays, not an array and a number"
        );

        let shape = match arrays[..] {
            [a, b] => {
                let agree = a.shape() == b.shape()
                    || (a.count() == b.count() && (a.is_shapeless() || b.is_shapeless()));
                require!(
                    agree,
                    "the shapes differ: {} is {}, and {} is {}",
                    a.name(),
                    shape_text(a.shape()),
                    b.name(),
                    shape_text(b.shape())
                );
                if a.is_shapeless() { b.shape() } else { a.shape() }
            }
            [only] => only.shape(),
            _ => &[],
        };
        let is_whole = matches!(operation, Sum | Dot)
            && dtype.is_none_or(Dtype::is_integer)
            && operands().all(|source| source.is_binary() && source.dtype().is_integer());
        Ok(Self {
            operation,
            dtype: if is_whole { Dtype::I64 } else { Dtype::float(is_single, is_complex) },
            shape: shape.to_vec(),
            a,
            b,
        })
    }

    /// The elements that it works through.
    pub fn count(&self) -> u64 {
        self.shape.iter().product()
    }

    /// Roughly the seconds of one CPU core, and the bytes that a GPU would be sent and send back.
    pub fn effort(&self) -> (f64, f64) {
        use Operation::*;
        let is_heavy = matches!(self.operation, Mul | Div | Abs | Sqrt | Exp | Log | Arg | Dot)
            && self.dtype.is_complex();
        let arrays = 2 + usize::from(self.b.as_ref().is_some_and(|b| !b.is_number()));
        (
            self.count() as f64 * if is_heavy { 6e-9 } else { 1.5e-9 },
            self.count() as f64 * (arrays * self.dtype.bytes()) as f64,
        )
    }

    /// Computes and writes the results. `progress` is told the elements done.
    pub fn run(
        self,
        device: &Device,
        destination: Destination,
        mut progress: impl FnMut(u64),
    ) -> Result<Report> {
        use Operation as Op;
        let (operation, dtype) = (self.operation, self.dtype);
        let work = Work { job: self, device, destination, progress: &mut progress };
        macro_rules! dispatch {
            ($type:ty; $($unary:ident)*; $($others:tt)*) => {
                match operation {
                    Op::Add => dispatch!(@two $type, Add),
                    Op::Sub => dispatch!(@two $type, Sub),
                    Op::Mul => dispatch!(@two $type, Mul),
                    Op::Div => dispatch!(@two $type, Div),
                    $(Op::$unary => work.elementwise(|a: &[$type], _, out| apply(device, $unary, a, out)),)*
                    Op::Sum | Op::Dot => work.total::<$type>(),
                    $($others)*
                    _ => Err(Error::input(format!("`{}` is not for {dtype}", operation.name()))),
                }
            };
            (@two $type:ty, $function:ident) => {
                work.elementwise(|a: &[$type], b, out| match b {
                    &[number] => combine_with(device, $function, a, number, out),
                    _ => combine(device, $function, a, b, out),
                })
            };
        }
        macro_rules! real {
            ($type:ty) => {
                dispatch!($type; Neg Abs Sqrt Exp Log Sin Cos;
                    Op::Min | Op::Argmin => work.extreme::<$type, false>(),
                    Op::Max | Op::Argmax => work.extreme::<$type, true>(),)
            };
        }
        match dtype {
            Dtype::I64 => work.whole_total(),
            Dtype::F32 => real!(f32),
            Dtype::Complex64 => dispatch!(Complex<f32>; Neg Abs Sqrt Exp Log Conj Arg;),
            Dtype::Complex128 => dispatch!(Complex<f64>; Neg Abs Sqrt Exp Log Conj Arg;),
            _ => real!(f64),
        }
    }
}

struct Work<'a> {
    job: Job,
    device: &'a Device,
    destination: Destination,
    progress: &'a mut dyn FnMut(u64),
}

/// Passes on each chunk of the operands. A second that is a number comes as one element.
fn stream<T: Scalar>(
    job: Job,
    progress: &mut dyn FnMut(u64),
    mut take: impl FnMut(u64, &[T], &[T]) -> Result<()>,
) -> Result<()> {
    let (count, is_number) = (job.count(), job.b.as_ref().is_some_and(Source::is_number));
    let (mut a, mut b) = (Feed::new(job.a), job.b.map(Feed::new));
    for_each_chunk(count, size_of::<T>(), progress, |first, len| {
        let b = b.as_mut().map(|b| b.next(if is_number { 1 } else { len })).transpose()?;
        take(first, a.next(len)?, b.unwrap_or_default())
    })
}

impl Work<'_> {
    fn elementwise<T: Scalar, U: Scalar>(
        self,
        compute: impl Fn(&[T], &[T], &mut [U]) -> Result<()>,
    ) -> Result<Report> {
        let (name, shape) = (self.job.operation.name(), &self.job.shape);
        // A file keeps the rows of a table, and the terminal gets a result on each line.
        let width = shape
            .last()
            .filter(|_| shape.len() > 1 && self.destination.is_file())
            .map_or(1, |&width| width);
        let (mut sink, mut out) = (Sink::new(self.destination, shape, width), Vec::new());
        stream(self.job, self.progress, |_, a, b| {
            out.resize(a.len(), U::zeroed());
            compute(a, b, &mut out).and_then(|()| sink.write(&out))
        })?;
        sink.finish(Report::of(&name))
    }

    fn total<T: Scalar + Summable>(self) -> Result<Report> {
        let (operation, mut totals) = (self.job.operation, Totals::default());
        stream::<T>(self.job, self.progress, |_, a, b| {
            T::accumulate(
                self.device,
                a.into(),
                operation.takes_two().then_some(b.into()),
                &mut totals,
            )
        })?;
        one(self.destination, operation, T::total(&totals.words))
    }

    /// The exact sum or dot product of integers. The host keeps up with any disk at this.
    fn whole_total(self) -> Result<Report> {
        let (operation, mut total) = (self.job.operation, Integer::<3>::of(0));
        stream::<i64>(self.job, self.progress, |_, a, b| {
            // A sum has no second operand.
            let factors = b.iter().chain(std::iter::repeat(&1));
            let products = a.iter().zip(factors).map(|(&a, &b)| Integer::product(a, b));
            total = products.fold(total, Ring::plus);
            self.device.check_interrupt()
        })?;
        one(self.destination, operation, total)
    }

    fn extreme<T: Scalar + Real, const GREATEST: bool>(self) -> Result<Report>
    where
        Extreme<T, GREATEST>: Entry,
    {
        let (operation, mut totals) = (self.job.operation, Totals::default());
        stream::<T>(self.job, self.progress, |first, a, _| {
            self.device.fold::<Extreme<T, GREATEST>>(
                (),
                (),
                (a.into(), ().into()),
                first,
                &mut totals,
            )
        })?;
        match (winner::<T>(&totals)?, operation) {
            ((_, value), Operation::Min | Operation::Max) => {
                one(self.destination, operation, value)
            }
            ((index, _), _) => one(self.destination, operation, index as i64),
        }
    }
}

fn one<T: Printed>(destination: Destination, operation: Operation, value: T) -> Result<Report> {
    let mut sink = Sink::new(destination, &[], 1);
    sink.write(&[value])?;
    sink.finish(Report::of(&operation.name()))
}
