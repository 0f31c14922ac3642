//! An operation on files of arrays, streamed in chunks.

use super::file_options::{Effort, FileOptions, Started};
use super::files::{
    Dtype, Feed, Printed, Report, Scalar, Sink, Source, for_each_chunk, shape_text,
};
use super::operations::{Element, Function, Launch, Reduced, Second};
use super::{Complex, Operation};
use crate::device::{Message, option, require};
use crate::study::{Context, Study};
use crate::{Error, Result};
use samebits_kernels::exact::{Integer, Ring};
use samebits_kernels::shapes::fold::Totals;
use std::path::{Path, PathBuf};

/// An operation on arrays in files, which may be larger than any memory.
///
/// ```
/// use samebits::study::Study;
/// use samebits::arrays::{Operation, Options};
///
/// let folder = tempfile::tempdir()?;
/// let (values, sums) = (folder.path().join("values.txt"), folder.path().join("sums.txt"));
/// std::fs::write(&values, "1\n2.5\n")?;
///
/// let mut options = Options { b: Some("10".into()), ..Options::new(Operation::Add, values) };
/// options.files.output = Some(sums.clone());
/// assert_eq!(options.run(&samebits::Device::cpu())?.shape, [2]);
/// assert!(std::fs::read_to_string(sums)?.ends_with("12.5\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Options {
    /// What to compute.
    pub operation: Operation,
    /// The first operand: a `.npy`, text or raw binary file, `-` for standard input, or a number such as
    /// `1.5` or `1+2j`. A number wins over a file of that name, so that it means the same in any folder.
    pub a: PathBuf,
    /// The second operand, in any of those forms, if the operation takes two.
    pub b: Option<PathBuf>,
    /// Whether each two reals of a file are one complex number.
    pub complex: bool,
    /// How to read the files, and where to write the results.
    pub files: FileOptions,
}

impl Study for Options {
    type Report = Report;

    /// Computes and writes the results.
    ///
    /// It computes in the type `files.dtype`, or else in the narrowest that holds both arrays. A number
    /// takes the array's precision.
    fn run(&self, context: &dyn Context) -> Result<Report> {
        let open = |path: &Path| match path.to_str().and_then(Source::number) {
            Some(number) => Ok(number),
            None => self.files.open(context, path, self.complex),
        };
        let (a, b) = (open(&self.a)?, self.b.as_deref().map(open).transpose()?);
        let (dtype, shape) = self.check([&a].into_iter().chain(&b).collect())?;
        let job = Job { operation: self.operation, a, b, shape };
        let started = self.files.start(context, job.effort(dtype))?;
        match dtype {
            Dtype::I32 | Dtype::I64 => job.whole_total(started),
            Dtype::F32 => job.run::<f32>(started),
            Dtype::F64 => job.run::<f64>(started),
            Dtype::Complex64 => job.run::<Complex<f32>>(started),
            Dtype::Complex128 => job.run::<Complex<f64>>(started),
        }
    }
}

impl Options {
    /// An operation on one operand, whose results go to standard output.
    pub fn new(operation: Operation, a: impl Into<PathBuf>) -> Self {
        Self { operation, a: a.into(), b: None, complex: false, files: FileOptions::default() }
    }

    /// Checks that the operands suit the operation. Returns the type to compute in, and their shape.
    fn check(&self, operands: Vec<&Source>) -> Result<(Dtype, Vec<u64>)> {
        let (operation, dtype) = (self.operation, self.files.dtype);
        let wanted = if operation.operands() == 1 { "one operand" } else { "two operands" };
        require!(operands.len() == operation.operands(), "`{operation}` takes {wanted}");
        let arrays: Vec<&Source> = operands.iter().copied().filter(|a| !a.is_number()).collect();
        for array in &arrays {
            if let Some(fault) = array.unevenness() {
                let cure = "; write a missing value as nan, or say how to read it with ";
                let cause =
                    Message::from(fault) + cure + option("delimiter") + " or " + option("decimal");
                return Err(Error::input(cause).at(array.name()));
            }
        }
        let is_single = match dtype {
            Some(dtype) => dtype.is_single(),
            None => !arrays.is_empty() && arrays.iter().all(|array| array.dtype.is_single()),
        };
        let is_complex = dtype.is_some_and(Dtype::is_complex)
            || operands.iter().any(|operand| operand.dtype.is_complex());
        require!(
            is_complex || f64::function(operation).is_some(),
            Message::from(format!("`{operation}` is for complex arrays; "))
                + option("complex")
                + " pairs up reals"
        );
        require!(
            !is_complex || Complex::<f64>::function(operation).is_some(),
            "`{operation}` is for real arrays"
        );
        require!(
            operation != Operation::Dot || arrays.len() != 1,
            "`dot` takes two arrays, not an array and a number"
        );
        let is_whole = matches!(operation, Operation::Sum | Operation::Dot)
            && dtype.is_none_or(Dtype::is_integer)
            && operands.iter().all(|operand| operand.is_binary() && operand.dtype.is_integer());
        let dtype = if is_whole { Dtype::I64 } else { Dtype::float(is_single, is_complex) };
        Ok((dtype, common_shape(&arrays)?.to_vec()))
    }
}

/// The shape that up to two arrays share. A raw file has no shape of its own, and takes the other's.
fn common_shape<'a>(arrays: &[&'a Source]) -> Result<&'a [u64]> {
    let [a, b] = arrays else { return Ok(arrays.first().map_or(&[], |only| &only.shape)) };
    let fits = a.count() == b.count() && (a.is_shapeless() || b.is_shapeless());
    let [first, second] = [a, b].map(|x| format!("{} is {}", x.name(), shape_text(&x.shape)));
    require!(a.shape == b.shape || fits, "the shapes differ: {first}, and {second}");
    Ok(if a.is_shapeless() { &b.shape } else { &a.shape })
}

/// An operation and its operands, checked.
struct Job {
    operation: Operation,
    a: Source,
    b: Option<Source>,
    shape: Vec<u64>,
}

impl Job {
    fn effort(&self, dtype: Dtype) -> Effort {
        use Operation::*;
        let is_heavy = matches!(self.operation, Mul | Div | Abs | Sqrt | Exp | Log | Arg | Dot)
            && dtype.is_complex();
        let items: u64 = self.shape.iter().product();
        let arrays = 2 + usize::from(self.b.as_ref().is_some_and(|b| !b.is_number()));
        Effort {
            items,
            core_seconds: items as f64 * if is_heavy { 6e-9 } else { 1.5e-9 },
            bytes_moved: items as f64 * (arrays * dtype.bytes()) as f64,
        }
    }

    fn run<T: Element>(self, mut started: Started) -> Result<Report> {
        let (operation, mut totals) = (self.operation, Totals::default());
        let reduction = match operation.function::<T>()? {
            Function::Elementwise(launch) => return self.elementwise(started, launch),
            Function::ToReal(launch) => return self.elementwise(started, launch),
            Function::Reduction(reduction) => reduction,
        };
        self.stream::<T>(&mut started.progress, |first, a, b| {
            let (a, b) = (a.into(), Second::Array(b.into()));
            (reduction.add_chunk)(&started.device, a, b, first, &mut totals)
        })?;
        match (reduction.finish)(&totals)? {
            Reduced::Value(value) => write_one(started, operation, value),
            Reduced::Index(index) => write_one(started, operation, index as i64),
        }
    }

    /// Calls `take(first_index, a, b)` on each chunk of the operands. `b` has one element if it is a
    /// number, and none if there is no second operand.
    fn stream<T: Scalar>(
        self,
        progress: &mut dyn FnMut(u64),
        mut take: impl FnMut(u64, &[T], &[T]) -> Result<()>,
    ) -> Result<()> {
        let is_number = self.b.as_ref().is_some_and(Source::is_number);
        let (mut a, mut b) = (Feed::new(self.a), self.b.map(Feed::new));
        for_each_chunk(self.shape.iter().product(), size_of::<T>(), progress, |first, len| {
            let b = b.as_mut().map(|b| b.next(if is_number { 1 } else { len })).transpose()?;
            take(first, a.next(len)?, b.unwrap_or_default())
        })
    }

    fn elementwise<T: Scalar, Out: Printed>(
        self,
        Started { device, destination, mut progress }: Started,
        launch: Launch<T, Out>,
    ) -> Result<Report> {
        // A file keeps the rows of a table, and the terminal gets a result on each line.
        let width = match self.shape[..] {
            [_, .., width] if destination.is_file => width,
            _ => 1,
        };
        let mut sink = Sink::new(destination, self.operation, &self.shape, width);
        let mut out = Vec::new();
        self.stream::<T>(&mut progress, |_, a, b| {
            let b =
                if let &[number] = b { Second::Number(number) } else { Second::Array(b.into()) };
            out.resize(a.len(), Out::zeroed());
            launch(&device, a.into(), b, (&mut out).into()).and_then(|()| sink.write(&out))
        })?;
        sink.finish()
    }

    /// The exact sum or dot product of integers. It needs no kernel: the host keeps up with any disk.
    fn whole_total(self, mut started: Started) -> Result<Report> {
        let (operation, mut total) = (self.operation, Integer::<3>::of(0));
        self.stream::<i64>(&mut started.progress, |_, a, b| {
            // A sum is a dot product with ones.
            let factors = b.iter().chain(std::iter::repeat(&1));
            let products = a.iter().zip(factors).map(|(&a, &b)| Integer::product(a, b));
            total = products.fold(total, Ring::plus);
            started.device.check_interrupt()
        })?;
        write_one(started, operation, total)
    }
}

fn write_one<T: Printed>(started: Started, operation: Operation, value: T) -> Result<Report> {
    let mut sink = Sink::new(started.destination, operation, &[], 1);
    sink.write(&[value])?;
    sink.finish()
}
