//! An operation on a file of matrices, streamed in chunks.

use super::{Integer, Matrix, Status, det, integer_det, inv, layout, solve};
use crate::arrays::files::{
    Destination, Dtype, Feed, Flagged, Printed, Report, Scalar, Sink, Source, for_each_chunk,
};
use crate::device::require;
use crate::{Device, Result};
use bytemuck::{Pod, cast_slice, cast_slice_mut};

/// What can be done to matrices.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::EnumMessage, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Operation {
    /// Determinants: exact for integers, and correctly rounded for floats
    Det,
    /// Inverses
    Inv,
    /// The x of A x = b
    Solve,
}

/// An operation and its operands, checked.
pub struct Job {
    operation: Operation,
    matrices: Source,
    right: Option<Source>,
    dtype: Dtype,
    size: u64,
    batch: Vec<u64>,
}

impl Job {
    /// The size and type are the file's unless they are given.
    pub fn new(
        operation: Operation,
        matrices: Source,
        right: Option<Source>,
        size: Option<u64>,
        dtype: Option<Dtype>,
    ) -> Result<Self> {
        require!(
            right.is_some() == (operation == Operation::Solve),
            "`solve`, and only that, takes a file of right-hand sides"
        );
        let sources = || [&matrices].into_iter().chain(&right);
        require!(
            !sources().any(|source| source.dtype().is_complex())
                && !dtype.is_some_and(Dtype::is_complex),
            "complex matrices are not supported"
        );
        let dtype = match dtype.unwrap_or(matrices.dtype()) {
            integer if integer.is_integer() && operation == Operation::Det => integer,
            _ => Dtype::float(
                dtype.map_or(sources().all(|source| source.dtype().is_single()), Dtype::is_single),
                false,
            ),
        };
        let (size, batch) = layout::of_matrices(&matrices, size)?;
        let batch = right
            .as_ref()
            .map_or(Ok(batch.clone()), |right| layout::of_solutions(right, size, &batch))?;
        Ok(Self { operation, matrices, right, dtype, size, batch })
    }

    /// The results that it gives.
    pub fn count(&self) -> u64 {
        self.batch.iter().product()
    }

    /// Roughly the seconds of one CPU core, and the bytes that a GPU would be sent and send back.
    pub fn effort(&self) -> (f64, f64) {
        let (elements, is_det) =
            ((self.count() * self.size * self.size) as f64, self.operation == Operation::Det);
        let seconds = elements * self.size as f64 * if is_det { 0.4e-9 } else { 1.5e-9 };
        (seconds, elements * self.dtype.bytes() as f64 * if is_det { 1.0 } else { 2.0 })
    }

    /// Computes and writes the results. `progress` is told the matrices done.
    pub fn run(
        self,
        device: &Device,
        destination: Destination,
        mut progress: impl FnMut(u64),
    ) -> Result<Report> {
        let (operation, dtype, size, progress) =
            (self.operation, self.dtype, self.size, &mut progress);
        macro_rules! of_floats {
            ($type:ty, $size:literal) => {
                match operation {
                    Operation::Det => self.stream::<$type, $size, $type, $type>(
                        destination,
                        progress,
                        |a, _, out, _| det(device, a, out),
                    ),
                    Operation::Inv => self.stream::<$type, $size, Matrix<$type, $size>, $type>(
                        destination,
                        progress,
                        |a, _, out, status| inv(device, a, out, status),
                    ),
                    Operation::Solve => self.stream::<$type, $size, [$type; $size], $type>(
                        destination,
                        progress,
                        |a, b, out, status| solve(device, a, b, out, status),
                    ),
                }
            };
        }
        macro_rules! of_size {
            ($size:literal) => {
                match dtype {
                    Dtype::I32 => self.stream::<i32, $size, Integer<3>, Integer<3>>(
                        destination,
                        progress,
                        |a, _, out, _| integer_det(device, a, out),
                    ),
                    Dtype::I64 => self.stream::<i64, $size, Integer<5>, Integer<5>>(
                        destination,
                        progress,
                        |a, _, out, _| integer_det(device, a, out),
                    ),
                    Dtype::F32 => of_floats!(f32, $size),
                    _ => of_floats!(f64, $size),
                }
            };
        }
        match size {
            2 => of_size!(2),
            3 => of_size!(3),
            _ => of_size!(4),
        }
    }

    /// Each matrix of `T`s gives an `Out`, which is made of `Part`s.
    fn stream<T: Scalar, const N: usize, Out: Pod, Part: Printed>(
        self,
        destination: Destination,
        progress: &mut dyn FnMut(u64),
        compute: impl Fn(&[Matrix<T, N>], &[[T; N]], &mut [Out], &mut [Status]) -> Result<()>,
    ) -> Result<Report> {
        let (count, width) = (self.count(), size_of::<Out>() / size_of::<Part>());
        let shape = [&self.batch[..], &[self.size; 2][..width.ilog(N) as usize]].concat();
        let mut sink = Sink::<Part>::new(destination, &shape, width as u64);
        let (mut matrices, mut right) =
            (Feed::<T>::new(self.matrices), self.right.map(Feed::<T>::new));
        let (mut out, mut statuses) = (Vec::new(), Vec::new());
        let mut flagged = [Status::SINGULAR, Status::ILL_CONDITIONED, Status::NOT_FINITE]
            .map(|status| (status, Flagged::default()));
        for_each_chunk(count, size_of::<Matrix<T, N>>(), progress, |first, len| {
            out.resize(len * width, Part::zeroed());
            statuses.resize(len, Status::REGULAR);
            let right =
                right.as_mut().map(|right| right.next(len * N)).transpose()?.unwrap_or_default();
            compute(
                cast_slice(matrices.next(len * N * N)?),
                cast_slice(right),
                cast_slice_mut(&mut out),
                &mut statuses,
            )?;
            for (index, status) in
                (first..).zip(&statuses).filter(|(_, status)| **status != Status::REGULAR)
            {
                flagged
                    .iter_mut()
                    .filter(|kind| kind.0 == *status)
                    .for_each(|kind| kind.1.add(index));
            }
            sink.write(&out)
        })?;
        let [singular, ill_conditioned, not_finite] =
            flagged.map(|kind| (self.operation != Operation::Det).then_some(kind.1));
        let name = format!("{:?}", self.operation).to_lowercase();
        sink.finish(Report { singular, ill_conditioned, not_finite, ..Report::of(&name) })
    }
}
