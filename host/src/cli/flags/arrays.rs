//! The flags of `samebits matrix` and `samebits array`.

use super::one_of;
use crate::arrays::{self, DecimalMark, Delimiter, Dtype, EmptyRows, Endian};
use crate::matrices;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::path::PathBuf;

flags! {
    Matrix for matrices::Options => {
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
        #[command(flatten)] files: Files,
    }
    Array for arrays::Options => {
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
        #[command(flatten)] files: Files,
    }
    Files for arrays::FileOptions where json = false => {
        /// The type to compute in, and that of a raw file's numbers [default: the file's; for
        /// text f64, but i64 for det of whole numbers]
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
        #[arg(long, value_name = "YES|NO")]
        #[arg(value_parser = PossibleValuesParser::new(["yes", "no"]).map(|word| word == "yes"))]
        header: Option<bool>,
        /// What an empty row in a text file means
        #[arg(long, value_name = "WHAT", value_parser = one_of::<EmptyRows>())]
        empty_rows: Option<EmptyRows>,
    }
}
