//! The options that the jobs on files of arrays and of matrices share, and the steps that they share.

use super::files::{Destination, Dtype, Endian, Source};
use crate::files::check_not_an_input;
use crate::files::rows::Delimiter;
use crate::study::Context;
use crate::{Device, Result};
use std::path::{Path, PathBuf};
use strum::{EnumMessage, EnumString, VariantArray};

/// About how many bytes a GPU copies to or from the host's ordinary memory in a second.
const BUS_BYTES_PER_SECOND: f64 = 8e9;

/// How a job reads its files, and where it writes its results.
///
/// The options about text are needed only where a file could be read in two ways.
#[derive(Clone, Debug, Default)]
pub struct FileOptions {
    /// The type to compute in, which is also that of a raw file's numbers. By default it is the file's
    /// own. For text that is `F64`, but `I64` for the determinants of whole numbers.
    pub dtype: Option<Dtype>,
    /// The byte order of raw files, both read and written. By default it is little-endian.
    pub endian: Option<Endian>,
    /// The file for the results: `.npy`, `.csv`, `.tsv`, `.txt`, `.bin` or `.raw`. With `None` or `-`,
    /// they go to standard output.
    pub output: Option<PathBuf>,
    /// Whether standard output gets the report and the results as JSON, rather than a result on each line.
    pub json: bool,
    /// What separates the numbers in a text file.
    pub delimiter: Option<Delimiter>,
    /// The decimal mark of a text file.
    pub decimal: Option<DecimalMark>,
    /// Whether a text file has a row that names its columns.
    pub header: Option<bool>,
    /// What an empty row of a text file means.
    pub empty_rows: Option<EmptyRows>,
}

/// What stands between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum DecimalMark {
    /// As in 1,5
    Comma = b',',
    /// As in 1.5
    Point = b'.',
}

/// What an empty row of a text file means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum EmptyRows {
    /// Missing values, which are read as NaN
    Nan,
    /// Only spacing
    Skip,
}

/// A job's size, from which its device is chosen.
pub(crate) struct Effort {
    /// The elements or matrices that it works through.
    pub items: u64,
    /// Roughly the time that its kernels would take on one CPU core.
    pub core_seconds: f64,
    /// The bytes that would be copied to a GPU and back.
    pub bytes_moved: f64,
}

/// What a job needs once its operands have been checked.
pub(crate) struct Started {
    pub device: Device,
    pub destination: Destination,
    pub progress: Box<dyn FnMut(u64) + Send>,
}

impl FileOptions {
    /// The file that takes the results, unless they go to standard output.
    pub fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != "-")
    }

    /// Opens an operand, and passes on any warnings about it. `complex` pairs up its reals.
    pub(crate) fn open(&self, context: &dyn Context, path: &Path, complex: bool) -> Result<Source> {
        self.output.iter().try_for_each(|output| check_not_an_input(output, [path]))?;
        let source = Source::open(path, self, complex)?;
        source.warnings().into_iter().for_each(|warning| context.warn(warning.into()));
        Ok(source)
    }

    /// Opens the destination and the device.
    pub(crate) fn start(&self, context: &dyn Context, effort: Effort) -> Result<Started> {
        let destination = Destination::open(self)?;
        // A GPU saves only the work that all the cores could not do while it copies.
        let copying_seconds = effort.bytes_moved / BUS_BYTES_PER_SECOND;
        let saved = effort.core_seconds - copying_seconds * rayon::current_num_threads() as f64;
        let device = context.device(saved)?;
        Ok(Started { device, destination, progress: context.progress(effort.items) })
    }
}
