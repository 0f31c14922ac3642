//! `samebits matrix` and `samebits array`.

use super::{Printer, flags::one_of, summary::Summary};
use crate::arrays::files::{
    Destination, Dtype, Endian, Flagged, ReadOptions, Report, Source, TextOptions, shape_text,
};
use crate::files::check_not_an_input;
use crate::files::count_of;
use crate::files::rows::Delimiter;
use crate::study::Context;
use crate::{Device, Result, arrays, matrices};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::path::{Path, PathBuf};

/// Matrices that a warning names. JSON names more.
const INDICES_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Matrix {
    #[arg(value_name = "OP", ignore_case = true, value_parser = one_of::<matrices::Operation>())]
    operation: matrices::Operation,
    /// The matrices: .npy, text or raw binary, or - for stdin
    file: PathBuf,
    /// For solve: a vector for each matrix, or one for all
    #[arg(value_name = "RHS")]
    right: Option<PathBuf>,
    /// 2, 3 or 4, where the file does not show it
    #[arg(long, value_name = "N")]
    size: Option<u64>,
    #[command(flatten)]
    files: Files,
}

#[derive(clap::Args)]
pub struct Array {
    #[arg(value_name = "OP", ignore_case = true, value_parser = one_of::<arrays::Operation>())]
    operation: arrays::Operation,
    /// A .npy, text or raw binary file, - for stdin, or a number
    #[arg(allow_hyphen_values = true)]
    a: PathBuf,
    /// The second operand, likewise
    #[arg(value_name = "B|NUMBER", allow_hyphen_values = true)]
    b: Option<PathBuf>,
    /// Take each two reals of a file as one complex number
    #[arg(long)]
    complex: bool,
    #[command(flatten)]
    files: Files,
}

#[derive(clap::Args)]
struct Files {
    /// The type to compute in, and that of a raw file [default: the file's; for text f64, but i64 for det of whole numbers]
    #[arg(long, value_name = "T", ignore_case = true, value_parser = one_of::<Dtype>())]
    dtype: Option<Dtype>,
    /// The byte order of raw files [default: little]
    #[arg(long, ignore_case = true, value_parser = one_of::<Endian>())]
    endian: Option<Endian>,
    /// The results: .npy, .csv, .tsv, .txt, .bin or .raw [default: print them]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What parts the numbers of a text [default: as the text shows]
    #[arg(long, ignore_case = true, value_parser = one_of::<Delimiter>())]
    delimiter: Option<Delimiter>,
    /// The decimal mark of a text [default: as the text shows]
    #[arg(long, value_name = "MARK", value_parser = either("comma", "point"))]
    decimal: Option<bool>,
    /// Whether a text has a row that names its columns [default: as the text shows]
    #[arg(long, value_name = "YES|NO", value_parser = either("yes", "no"))]
    header: Option<bool>,
    /// Whether an empty row of a text is missing values, or only spacing
    #[arg(long, value_name = "WHAT", value_parser = either("nan", "skip"))]
    empty_rows: Option<bool>,
}

/// Reads one of two words, as true for the first.
fn either(first: &'static str, second: &'static str) -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new([first, second]).map(move |word| word == first)
}

impl Files {
    fn open(&self, console: &dyn Context, path: &Path, complex: bool) -> Result<Source> {
        self.output.iter().try_for_each(|output| check_not_an_input(output, [path]))?;
        let text = TextOptions {
            delimiter: self.delimiter,
            decimal_mark: self.decimal.map(|is_comma| if is_comma { ',' } else { '.' }),
            header: self.header,
            empty_rows_are_nan: self.empty_rows,
            complex,
        };
        let source =
            Source::open(path, ReadOptions { dtype: self.dtype, endian: self.endian, text })?;
        source.warnings().iter().for_each(|warning| console.warn(warning.to_string().into()));
        Ok(source)
    }

    /// Runs a job with that effort, and reports.
    fn run(
        &self,
        out: &mut Printer,
        console: &dyn Context,
        (core_seconds, bytes): (f64, f64),
        run: impl FnOnce(&Device, Destination) -> Result<Report>,
    ) -> Result<()> {
        /// What a GPU takes from and gives to ordinary memory in a second.
        const BUS_BYTES: f64 = 8e9;
        let path = self.output.as_deref().filter(|path| *path != "-");
        let destination = path.map_or(Ok(Destination::stdout(out.json)), |path| {
            Destination::file(path, self.endian.unwrap_or_default())
        })?;
        let device = console
            .device(core_seconds - bytes / BUS_BYTES * rayon::current_num_threads() as f64)?;
        let report = run(&device, destination)?;

        for (flagged, what) in [
            (&report.singular, "singular, so the result is NaN"),
            (&report.not_finite, "not finite, so the result is NaN"),
            (&report.ill_conditioned, "ill-conditioned beyond 1/ε"),
        ] {
            if let Some(Flagged { count: count @ 1.., indices }) = flagged {
                let shown: Vec<String> =
                    indices.iter().take(INDICES_SHOWN).map(u64::to_string).collect();
                let more = if indices.len() > INDICES_SHOWN {
                    format!(", … ({count} in all; --json lists them)")
                } else {
                    String::new()
                };
                console.warn(crate::device::Message::from(format!(
                    "{what}: {} {}{more}",
                    if *count == 1 { "matrix" } else { "matrices" },
                    shown.join(", ")
                )));
            }
        }
        let Some(path) = path else { return Ok(()) };
        let numbers = count_of(report.shape.iter().product(), "number");
        let line = format!(
            "{}: {numbers}, {} of shape {}",
            path.display(),
            report.dtype,
            shape_text(&report.shape)
        );
        out.show(&Written(report, line))
    }
}

impl Matrix {
    pub fn run(self, console: &dyn Context, out: &mut Printer) -> Result<()> {
        let open = |path: &Path| self.files.open(console, path, false);
        let (all, right) = (open(&self.file)?, self.right.as_deref().map(open).transpose()?);
        let job = matrices::Job::new(self.operation, all, right, self.size, self.files.dtype)?;
        let progress = console.progress(job.count());
        self.files.run(out, console, job.effort(), |device, destination| {
            job.run(device, destination, progress)
        })
    }
}

impl Array {
    pub fn run(self, console: &dyn Context, out: &mut Printer) -> Result<()> {
        // A number wins over a file of that name, so that a command means the same in any folder.
        let open = |path: &Path| {
            path.to_str()
                .and_then(Source::number)
                .map_or_else(|| self.files.open(console, path, self.complex), Ok)
        };
        let (a, b) = (open(&self.a)?, self.b.as_deref().map(open).transpose()?);
        let job = arrays::Job::new(self.operation, a, b, self.files.dtype)?;
        let progress = console.progress(job.count());
        self.files.run(out, console, job.effort(), |device, destination| {
            job.run(device, destination, progress)
        })
    }
}

#[derive(serde::Serialize)]
#[serde(transparent)]
struct Written(Report, #[serde(skip)] String);
impl Summary for Written {
    fn lines(&self) -> Vec<String> {
        vec![self.1.clone()]
    }
}
