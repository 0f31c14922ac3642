//! An operand: a file in any of the formats, or a number.

use super::binary::{Binary, Stored};
use super::scalar::{is_complex_text, is_not_a_number};
use super::text::{Layout, Survey, Text};
use super::{Dtype, Scalar, npy, shape_text};
use crate::arrays::{Complex, FileOptions};
use crate::device::{Message, option, option_with, require};
use crate::files::container::{self, has_extension};
use crate::files::with_scratch_file;
use crate::{Error, Result};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// An operand whose shape and type are known, and whose elements have yet to be read.
pub struct Source {
    name: PathBuf,
    /// The narrowest type that holds the elements. Text of whole numbers is `I64`.
    pub dtype: Dtype,
    /// The lengths of its axes. Text of one line or one column has one axis.
    pub shape: Vec<u64>,
    /// Whether each two real numbers of the file make one complex element.
    paired: bool,
    /// Whether integers may be rounded to floats, which giving a `dtype` allows.
    may_round: bool,
    body: Body,
}

enum Body {
    Npy(Binary),
    Raw(Binary),
    Text(Box<Text>, Survey),
    Number(String),
}

/// The extensions of raw binary files.
pub(super) const RAW: [&str; 2] = ["bin", "raw"];
pub(super) const TEXT: [&str; 3] = ["txt", "csv", "tsv"];

/// Why a binary file does not seem to be raw numbers, if there is a sign of that.
fn not_raw(mut file: &File, head: &[u8], len: u64) -> Option<String> {
    // Fortran's unformatted output has each record's length before and after it.
    let mut marker = |at: u64| {
        let mut bytes = [0; 4];
        file.seek(SeekFrom::Start(at)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
        Some(u64::from(u32::from_le_bytes(bytes))).filter(|&length| length > 0)
    };
    container::refusal(head).or_else(|| {
        let (first, last) = (marker(0)?, marker(len.checked_sub(4)?)?);
        (marker(first + 4)? == first && marker(len.checked_sub(last + 8)?)? == last)
            .then(|| "it has Fortran's record markers; write it with access='stream'".into())
    })
}

impl Source {
    /// An operand of a single number, if the text is one, such as `-1.5` or `1+2j`.
    pub fn number(text: &str) -> Option<Self> {
        // One that is merely too large is a number, and gets its own error later.
        let is_number = !Complex::<f64>::parse(text).is_err_and(|cause| is_not_a_number(&cause));
        is_number.then(|| Self {
            name: "the number".into(),
            dtype: Dtype::float(false, is_complex_text(text)),
            shape: Vec::new(),
            paired: false,
            may_round: true,
            body: Body::Number(text.into()),
        })
    }

    /// Opens a file, or standard input for `-`, and finds its shape and type. With `complex`, each
    /// two consecutive real numbers are read as one complex number.
    pub fn open(path: &Path, options: &FileOptions, complex: bool) -> Result<Self> {
        let name = if path == "-" { Path::new("standard input") } else { path };
        let failed = |error: io::Error| Error::in_file(name, error);
        let mut source = if path != "-" && path.metadata().map_err(failed)?.is_file() {
            Self::of_file(path, name, options, complex)?
        } else {
            // A pipe can be read only once. The copy stays readable after its name is gone.
            let copy = with_scratch_file(|mut copy, copy_path| {
                let copied = match path == "-" {
                    true => io::copy(&mut io::stdin(), &mut copy),
                    false => File::open(path).and_then(|mut pipe| io::copy(&mut pipe, &mut copy)),
                };
                copied.map_err(failed)?;
                Self::of_file(copy_path, name, options, complex)
            });
            copy.map_err(failed)??
        };
        if complex && !source.dtype.is_complex() {
            let last = source.shape.pop().unwrap_or(1);
            let name = name.display();
            require!(last.is_multiple_of(2), "{name}: {last} reals in a row do not pair up");
            source.shape.extend((last != 2 || source.shape.is_empty()).then_some(last / 2));
            (source.dtype, source.paired) = (Dtype::float(source.dtype.is_single(), true), true);
        }
        Ok(source)
    }

    fn of_file(path: &Path, name: &Path, options: &FileOptions, complex: bool) -> Result<Self> {
        let shown = name.display();
        let fault = |cause: Message| Error::input(cause).at(&shown);
        let failed = |error: io::Error| Error::in_file(name, error);
        let file = File::open(path).map_err(failed)?;
        let head = container::read_head(path, npy::MAX_HEADER_BYTES).map_err(failed)?;
        let len = file.metadata().map_err(failed)?.len();
        // Control characters mean binary data, except after the byte-order mark of UTF-16.
        let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
        let is_binary = !matches!(head[..], [0xff, 0xfe, ..] | [0xfe, 0xff, 0, ..])
            && head.iter().take(container::HEAD_BYTES as usize).any(is_control);
        let is_raw = has_extension(name, &RAW)
            || (!has_extension(name, &TEXT) && (options.endian.is_some() || is_binary));
        // A raw file's extension together with a byte order overrides any sign of another format.
        let is_doubted = is_raw && !(has_extension(name, &RAW) && options.endian.is_some());

        let (dtype, shape, body) = if head.starts_with(npy::MAGIC) {
            let npy::Header { stored, shape, is_fortran, bytes } =
                npy::read(&head).map_err(|cause| fault(cause.into()))?;
            let wanted =
                shape.iter().try_fold(stored.bytes as u64, |bytes, &len| bytes.checked_mul(len));
            let (data_bytes, stated) = (len - bytes, shape_text(&shape));
            require!(
                wanted == Some(data_bytes) && shape.len() <= 64,
                "{shown}: it has {data_bytes} bytes of data, which do not make the shape {stated} of its header"
            );
            let binary =
                Binary::new(file, bytes, stored, is_fortran.then_some(&shape)).map_err(failed)?;
            (stored.dtype(), shape, Body::Npy(binary))
        } else if let Some(refusal) = is_doubted.then(|| not_raw(&file, &head, len)).flatten() {
            let cause =
                format!("{refusal} (if it is raw numbers after all, name it .bin and give ");
            return Err(fault(Message::from(cause) + option("endian") + ")"));
        } else if has_extension(name, &["npy", "npz"]) {
            return Err(fault("it does not start as a .npy file does".into()));
        } else if is_raw {
            let dtype = options.dtype.ok_or_else(|| {
                let for_java = option_with("endian", "big") + " if Java wrote it";
                fault("raw binary needs " + option("dtype") + ", and " + for_java)
            })?;
            let stored = Stored::of(dtype, options.endian.unwrap_or_default());
            let size = dtype.bytes() as u64;
            require!(len % size == 0, "{shown}: {len} bytes are not whole numbers of {size} bytes");
            let binary = Binary::new(file, 0, stored, None).map_err(failed)?;
            (dtype, vec![len / size], Body::Raw(binary))
        } else {
            let (text, survey) = Text::open(path, name, Layout::of(path, name, options, complex)?)?;
            let Survey { count, rows, .. } = survey;
            require!(count > 0, "{shown}: it holds no number");
            let is_table = rows > 1 && count > rows && survey.uneven.is_none();
            let shape = if is_table { vec![rows, count / rows] } else { vec![count] };
            (survey.dtype, shape, Body::Text(Box::new(text), survey))
        };
        let may_round = options.dtype.is_some();
        Ok(Self { name: name.into(), dtype, shape, paired: false, may_round, body })
    }

    /// What messages call the operand: its path, "standard input" or "the number".
    pub fn name(&self) -> std::path::Display<'_> {
        self.name.display()
    }

    /// The number of elements.
    pub fn count(&self) -> u64 {
        self.shape.iter().product()
    }

    /// Warnings of a text's heading that is skipped, and of missing values that are read as NaN.
    pub fn warnings(&self) -> Vec<String> {
        let Body::Text(_, survey) = &self.body else { return Vec::new() };
        survey.warnings.iter().map(|warning| format!("{}: {warning}", self.name())).collect()
    }

    pub(crate) fn is_number(&self) -> bool {
        matches!(self.body, Body::Number(_))
    }

    pub(crate) fn is_npy(&self) -> bool {
        matches!(self.body, Body::Npy(_))
    }

    pub(crate) fn is_binary(&self) -> bool {
        matches!(self.body, Body::Npy(_) | Body::Raw(_))
    }

    pub(crate) fn is_one_line(&self) -> bool {
        matches!(&self.body, Body::Text(_, survey) if survey.rows == 1)
    }

    /// Whether only the number of elements is known, as for a raw file or text with uneven rows.
    pub(crate) fn is_shapeless(&self) -> bool {
        matches!(self.body, Body::Raw(_)) || self.unevenness().is_some()
    }

    /// If a text's rows differ in length, a message that names the first line to show it.
    pub(crate) fn unevenness(&self) -> Option<String> {
        if let Body::Text(_, survey) = &self.body { survey.uneven.clone() } else { None }
    }

    fn read<T: Scalar>(&mut self, into: &mut [T]) -> Result<()> {
        match &mut self.body {
            Body::Npy(binary) | Body::Raw(binary) => binary
                .read(into, self.may_round)
                .map_err(|cause| Error::input(cause).at(self.name.display())),
            Body::Text(text, _) => text.read(into),
            Body::Number(text) => {
                T::parse(text).map(|number| into.fill(number)).map_err(Error::input)
            }
        }
    }
}

/// Reads a [`Source`] in chunks. A source that is shorter than a chunk is repeated to fill it.
pub struct Feed<T> {
    source: Source,
    chunk: Vec<T>,
    done: u64,
}

impl<T: Scalar> Feed<T> {
    pub fn new(source: Source) -> Self {
        Self { source, chunk: Vec::new(), done: 0 }
    }

    /// Reads the next `len` elements. No chunk may be longer than the first.
    pub fn next(&mut self, len: usize) -> Result<&[T]> {
        let fresh = (self.source.count() - self.done).min(len as u64) as usize;
        self.chunk.resize(len, T::zeroed());
        let unread = &mut self.chunk[..fresh];
        match self.source.paired {
            true => self.source.read::<T::Part>(bytemuck::cast_slice_mut(unread))?,
            false => self.source.read(unread)?,
        }
        self.done += fresh as u64;
        for index in (fresh..len).filter(|_| fresh > 0) {
            self.chunk[index] = self.chunk[index - fresh];
        }
        Ok(&self.chunk)
    }
}
