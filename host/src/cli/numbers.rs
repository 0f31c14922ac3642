//! `samebits matrix` and `samebits array`.

use super::console::count_of;
use super::{Common, Console, one_of};
use crate::arrays::files::shape_text;
use crate::arrays::{DecimalMark, Delimiter, Dtype, EmptyRows, Endian, FileOptions, Report};
use crate::{Result, arrays, matrices};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Matrix {
    /// What to compute for each matrix
    #[arg(value_name = "OP", ignore_case = true, value_parser = one_of::<matrices::Operation>())]
    operation: matrices::Operation,
    /// The matrices: a .npy, text or raw binary file, or - for stdin
    file: PathBuf,
    /// For solve, the file of right-hand sides: a vector for each matrix, or one for all
    #[arg(value_name = "RHS")]
    right: Option<PathBuf>,
    /// The rows in each matrix, 2, 3 or 4, if the file does not show that
    #[arg(long, value_name = "N")]
    size: Option<u64>,
    #[command(flatten)]
    files: Files,
}

#[derive(clap::Args)]
pub struct Array {
    /// What to compute
    #[arg(value_name = "OP", ignore_case = true, value_parser = one_of::<arrays::Operation>())]
    operation: arrays::Operation,
    /// The first operand: a .npy, text or raw binary file, - for stdin, or a number
    #[arg(allow_hyphen_values = true)]
    a: PathBuf,
    /// The second operand of add, sub, mul, div or dot: a file, - for stdin, or a number
    #[arg(value_name = "B|NUMBER", allow_hyphen_values = true)]
    b: Option<PathBuf>,
    /// Read each two reals of a file as the parts of one complex number
    #[arg(long)]
    complex: bool,
    #[command(flatten)]
    files: Files,
}

#[derive(clap::Args)]
struct Files {
    /// The type to compute in, and that of a raw file's numbers [default: the file's; for text f64, but i64 for det of whole numbers]
    #[arg(long, value_name = "T", ignore_case = true, value_parser = one_of::<Dtype>())]
    dtype: Option<Dtype>,
    /// The byte order of raw binary files [default: little]
    #[arg(long, ignore_case = true, value_parser = one_of::<Endian>())]
    endian: Option<Endian>,
    /// Write the results to a .npy, .csv, .tsv, .txt, .bin or .raw file [default: print them]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What separates the numbers in a text file [default: detected]
    #[arg(long, ignore_case = true, value_parser = one_of::<Delimiter>())]
    delimiter: Option<Delimiter>,
    /// The decimal mark in a text file [default: detected]
    #[arg(long, value_name = "MARK", value_parser = one_of::<DecimalMark>())]
    decimal: Option<DecimalMark>,
    /// Whether a text file has a row of column names [default: detected]
    #[arg(long, value_name = "YES|NO", value_parser = PossibleValuesParser::new(["yes", "no"]).map(|word| word == "yes"))]
    header: Option<bool>,
    /// What an empty row in a text file means
    #[arg(long, value_name = "WHAT", value_parser = one_of::<EmptyRows>())]
    empty_rows: Option<EmptyRows>,
}

impl Files {
    fn options(self, json: bool) -> FileOptions {
        let Self { dtype, endian, output, delimiter, decimal, header, empty_rows } = self;
        FileOptions { dtype, endian, output, json, delimiter, decimal, header, empty_rows }
    }
}

/// Says what was written to a file. Results on standard output need no summary.
fn print(console: &Console, files: &FileOptions, report: &Report) -> Result<()> {
    let Some(path) = files.output_file() else { return Ok(()) };
    let numbers = count_of(report.shape.iter().product(), "number");
    let (dtype, shape) = (report.dtype, shape_text(&report.shape));
    let line = format!("{}: {numbers}, {dtype} of shape {shape}", path.display());
    console.summary(|| serde_json::json!(report), || vec![line])
}

impl Matrix {
    pub fn run(self, common: &Common) -> Result<()> {
        let (Self { operation, file, right, size, files }, json) = (self, common.json);
        let options =
            matrices::Options { operation, file, right, size, files: files.options(json) };
        let console = Console::new(common, None)?;
        print(&console, &options.files, &options.run(&console)?)
    }
}

impl Array {
    pub fn run(self, common: &Common) -> Result<()> {
        let (Self { operation, a, b, complex, files }, json) = (self, common.json);
        let options = arrays::Options { operation, a, b, complex, files: files.options(json) };
        let console = Console::new(common, None)?;
        print(&console, &options.files, &options.run(&console)?)
    }
}
