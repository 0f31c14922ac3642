//! Writing an array of results, and the report that describes it.

use super::binary::{Endian, Stored};
use super::source::{RAW, TEXT};
use super::{Dtype, Printed, npy};
use crate::arrays::FileOptions;
use crate::files::Output;
use crate::files::container::has_extension;
use crate::{Error, Result};
use rayon::prelude::*;
use serde::Serialize;
use std::io::Write;
use std::marker::PhantomData;

/// A file or standard output, and the format for it.
pub struct Destination {
    output: Output,
    format: Format,
    /// Whether it is a file, rather than standard output.
    pub is_file: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Npy,
    Raw(Endian),
    /// Text, with this byte between the numbers of a line.
    Text(u8),
    Json,
}

impl Destination {
    /// Opens the output file, in the format of its extension, or else standard output. That gets a
    /// result on each line or, with `json`, the [`Report`] with the results under the key `results`.
    pub fn open(options: &FileOptions) -> Result<Self> {
        let Some(path) = options.output_file() else {
            let format = if options.json { Format::Json } else { Format::Text(b',') };
            return Ok(Self { output: Output::stdout(), format, is_file: false });
        };
        let format = match () {
            () if has_extension(path, &["npy"]) => Format::Npy,
            () if has_extension(path, &RAW) => Format::Raw(options.endian.unwrap_or_default()),
            () if has_extension(path, &["csv"]) => Format::Text(b','),
            () if has_extension(path, &["tsv"]) => Format::Text(b'\t'),
            () if has_extension(path, &TEXT) => Format::Text(b' '),
            () => {
                let cause = "the output must end in .npy, .csv, .tsv, .txt, .bin or .raw";
                return Err(Error::in_file(path, cause));
            }
        };
        Ok(Self { output: Output::create(path)?, format, is_file: true })
    }
}

/// The matrices of a batch that have some defect, such as being singular.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Flagged {
    /// How many there are.
    pub count: u64,
    /// The indices of the first million of them, counted from 0.
    pub indices: Vec<u64>,
}

impl Flagged {
    pub(crate) fn add(&mut self, index: u64) {
        self.count += 1;
        self.indices.extend((self.count <= 1_000_000).then_some(index));
    }
}

/// A description of the results that an array or matrix operation wrote.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// The name of the operation.
    pub operation: String,
    /// The type of the results.
    pub dtype: Dtype,
    /// The shape of the results.
    pub shape: Vec<u64>,
    /// For `inv` and `solve`, the matrices whose determinant is exactly zero.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub singular: Option<Flagged>,
    /// For `inv` and `solve`, the matrices whose condition number exceeds 1/ε, where ε is the
    /// machine epsilon.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ill_conditioned: Option<Flagged>,
    /// For `inv` and `solve`, the matrices that hold NaN or an infinity.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_finite: Option<Flagged>,
}

impl crate::study::Report for Report {}

/// Writes results to a [`Destination`], a chunk at a time.
pub struct Sink<T> {
    destination: Destination,
    /// What [`finish`](Self::finish) returns. It starts with no matrix flagged.
    pub report: Report,
    /// Numbers in a line of text, or in an inner list of JSON.
    width: u64,
    done: u64,
    bytes: Vec<u8>,
    element: PhantomData<T>,
}

impl<T: Printed> Sink<T> {
    pub fn new(
        destination: Destination,
        operation: impl ToString,
        shape: &[u64],
        width: u64,
    ) -> Self {
        // The header waits for the first results, so that an error in a small input prints nothing.
        let bytes = match destination.format {
            Format::Npy => npy::header(T::DTYPE, shape),
            Format::Json => b"{\"results\":[".into(),
            _ => Vec::new(),
        };
        let (operation, dtype, shape) = (operation.to_string(), T::DTYPE, shape.into());
        let (singular, ill_conditioned, not_finite) = (None, None, None);
        let report = Report { operation, dtype, shape, singular, ill_conditioned, not_finite };
        Self { destination, report, width, done: 0, bytes, element: PhantomData }
    }

    pub fn write(&mut self, values: &[T]) -> Result<()> {
        const PIECE: usize = 4096;
        let (format, width, done, start) =
            (self.destination.format, self.width, self.done, self.bytes.len());
        if let Format::Npy | Format::Raw(_) = format {
            T::store(values, &mut self.bytes).map_err(|index| {
                let mut digits = Vec::new();
                values[index].print(false, &mut digits);
                let (index, digits) = (done + index as u64, String::from_utf8_lossy(&digits));
                Error::input(format!("result {index} is {digits}, too large for a binary file's i64; write .txt or .csv"))
            })?;
            let endian = if let Format::Raw(endian) = format { endian } else { Endian::Little };
            endian.convert(&mut self.bytes[start..], Stored::of(T::DTYPE, endian).part());
        } else {
            let pieces = values.par_chunks(PIECE).enumerate();
            let texts: Vec<_> = pieces
                .map(|(piece, values)| text(values, done + (piece * PIECE) as u64, width, format))
                .collect();
            texts.iter().for_each(|text| self.bytes.extend_from_slice(text));
        }
        self.done += values.len() as u64;
        let output = &mut self.destination.output;
        output.write_all(&self.bytes).map_err(output.error())?;
        self.bytes.clear();
        Ok(())
    }

    pub fn finish(mut self) -> Result<Report> {
        if self.destination.format == Format::Json {
            let object = serde_json::json!(self.report).to_string();
            self.bytes.extend(format!("],{}\n", &object[1..]).bytes());
        }
        self.destination.output.finish_with(&self.bytes).map(|()| self.report)
    }
}

/// Formats results as text or JSON, in rows of `width`. `first` is the index of the first of them.
fn text<T: Printed>(values: &[T], first: u64, width: u64, format: Format) -> Vec<u8> {
    let mut text = Vec::new();
    for (index, value) in (first..).zip(values) {
        let (starts, ends) = (index % width == 0, (index + 1) % width == 0);
        if let Format::Text(between) = format {
            value.print(false, &mut text);
            text.push(if ends { b'\n' } else { between });
        } else {
            text.extend((index > 0).then_some(b','));
            text.extend((starts && width > 1).then_some(b'['));
            value.print(true, &mut text);
            text.extend((ends && width > 1).then_some(b']'));
        }
    }
    text
}
