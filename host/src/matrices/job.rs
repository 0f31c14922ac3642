//! An operation on a file of matrices, streamed in chunks.

use super::{Available, Launcher, Operation, Status, layout};
use crate::Result;
use crate::arrays::file_options::{Effort, FileOptions, Started};
use crate::arrays::files::{
    Dtype, Feed, Flagged, Printed, Report, Scalar, Sink, Source, for_each_chunk,
};
use crate::device::{Message, option, require};
use crate::study::{Context, Study};
use bytemuck::{Zeroable, cast_slice};
use std::path::{Path, PathBuf};

/// The most matrices that a warning names. The report names more.
const INDICES_SHOWN: usize = 20;

/// An operation on a file of matrices, which may be larger than any memory.
#[derive(Clone, Debug)]
pub struct Options {
    /// What to compute for each matrix.
    pub operation: Operation,
    /// The matrices: a `.npy`, text or raw binary file, or `-` for standard input.
    pub file: PathBuf,
    /// The right-hand sides of [`Operation::Solve`]: a vector for each matrix, one vector for all of
    /// them, or many vectors for one matrix.
    pub right: Option<PathBuf>,
    /// The number of rows in each matrix, from 2 to 4. It is needed if the file does not show it.
    pub size: Option<u64>,
    /// How to read the files, and where to write the results.
    pub files: FileOptions,
}

impl Study for Options {
    type Report = Report;

    /// Computes and writes the results. It warns of matrices that are singular, not finite or
    /// ill-conditioned, and the report lists them.
    fn run(&self, context: &dyn Context) -> Result<Report> {
        let open = |path: &Path| self.files.open(context, path, false);
        let (matrices, right) = (open(&self.file)?, self.right.as_deref().map(open).transpose()?);
        require!(
            right.is_some() == (self.operation == Operation::Solve),
            "`solve`, and only that, takes a file of right-hand sides"
        );
        let dtype = self.dtype(&[&matrices].into_iter().chain(&right).collect::<Vec<_>>())?;
        let (size, mut batch) = layout::of_matrices(&matrices, self.size)?;
        if let Some(right) = &right {
            batch = layout::of_solutions(right, size, &batch)?;
        }
        let started =
            self.files.start(context, self.effort(batch.iter().product(), size, dtype))?;
        let job = Job { operation: self.operation, matrices, right, size, batch, started };
        let report = self.operation.dispatch(dtype, size, job)??;
        warn(context, &report.singular, "singular, so the result is NaN");
        warn(context, &report.not_finite, "not finite, so the result is NaN");
        warn(context, &report.ill_conditioned, "ill-conditioned beyond 1/ε");
        Ok(report)
    }
}

impl Options {
    /// An operation on a file of matrices, whose results go to standard output.
    pub fn new(operation: Operation, file: impl Into<PathBuf>) -> Self {
        Self { operation, file: file.into(), right: None, size: None, files: Default::default() }
    }

    /// The type to compute in, given the file of matrices and any of right-hand sides.
    fn dtype(&self, sources: &[&Source]) -> Result<Dtype> {
        let (given, own) = (self.files.dtype, || sources.iter().map(|source| source.dtype));
        require!(!own().chain(given).any(Dtype::is_complex), "complex matrices are not supported");
        let is_single = given.map_or(own().all(Dtype::is_single), Dtype::is_single);
        Ok(match given.unwrap_or(sources[0].dtype) {
            integer if integer.is_integer() && self.operation == Operation::Det => integer,
            _ => Dtype::float(is_single, false),
        })
    }

    fn effort(&self, items: u64, size: u64, dtype: Dtype) -> Effort {
        let (elements, is_det) = ((items * size * size) as f64, self.operation == Operation::Det);
        Effort {
            items,
            core_seconds: elements * size as f64 * if is_det { 0.4e-9 } else { 1.5e-9 },
            bytes_moved: elements * dtype.bytes() as f64 * if is_det { 1.0 } else { 2.0 },
        }
    }
}

/// Names the first few flagged matrices, if there are any.
fn warn(context: &dyn Context, flagged: &Option<Flagged>, what: &str) {
    let Some(Flagged { count: count @ 1.., indices }) = flagged else { return };
    let shown: Vec<String> = indices.iter().take(INDICES_SHOWN).map(u64::to_string).collect();
    let noun = if *count == 1 { "matrix" } else { "matrices" };
    let mut warning = Message::from(format!("{what}: {noun} {}", shown.join(", ")));
    if indices.len() > INDICES_SHOWN {
        warning = warning + format!(", … ({count} in all; ") + option("json") + " lists them)";
    }
    context.warn(warning);
}

/// An operation and its operands, checked.
struct Job {
    operation: Operation,
    matrices: Source,
    right: Option<Source>,
    size: u64,
    /// The shape of the array of results, without the axes of each result.
    batch: Vec<u64>,
    started: Started,
}

impl Launcher for Job {
    type Output = Result<Report>;

    fn launch<K: Available, In: Scalar, Out: Printed>(self) -> Result<Report> {
        let Started { device, destination, mut progress } = self.started;
        // Each result is a number, a vector or a matrix, and so has 0, 1 or 2 axes.
        let (n, width) = (self.size as usize, size_of::<K::Output>() / size_of::<Out>());
        let shape = [&self.batch[..], &[self.size; 2][..width.ilog(n) as usize]].concat();
        let mut sink = Sink::<Out>::new(destination, self.operation, &shape, width as u64);
        let (mut matrices, mut right) =
            (Feed::<In>::new(self.matrices), self.right.map(Feed::<In>::new));
        let (mut out, mut notes) = (Vec::new(), Vec::new());
        let report = &mut sink.report;
        [report.singular, report.ill_conditioned, report.not_finite] =
            [(); 3].map(|()| (self.operation != Operation::Det).then(Flagged::default));
        let count = self.batch.iter().product();
        for_each_chunk(count, size_of::<K::Left>(), &mut progress, |first, len| {
            out.resize(len, K::Output::zeroed());
            notes.resize(len, K::Note::zeroed());
            let right: &[K::Right] = match &mut right {
                Some(right) => cast_slice(right.next(len * n)?),
                // These are units, which take no memory.
                None => &bytemuck::zeroed_vec(len),
            };
            let matrices: &[K::Left] = cast_slice(matrices.next(len * n * n)?);
            device.run::<K>((), (), (matrices, right), (&mut out, &mut notes))?;
            // A determinant's notes are units too, and so hold no status.
            for (index, status) in (first..).zip(cast_slice(&notes)) {
                let flagged = match *status {
                    Status::SINGULAR => &mut sink.report.singular,
                    Status::ILL_CONDITIONED => &mut sink.report.ill_conditioned,
                    Status::NOT_FINITE => &mut sink.report.not_finite,
                    _ => continue,
                };
                flagged.get_or_insert_default().add(index);
            }
            sink.write(cast_slice(&out))
        })?;
        sink.finish()
    }
}
