//! The one writer of tables. Its bytes do not depend on how the rows were batched.

mod csv;
mod parquet;

use super::Output;
use crate::{Error, Result};
use std::io;
use std::path::Path;

/// How a table is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    /// Comma-separated UTF-8, whose numbers read back exactly.
    Csv,
    /// Apache Parquet, with Snappy compression.
    Parquet,
}

/// Where a table goes.
pub struct TableTarget {
    /// The file or stream.
    pub output: Output,
    /// Its format.
    pub format: TableFormat,
}

impl TableTarget {
    /// A file in the format of its extension, or CSV on standard output for `-`.
    pub fn create(path: &Path) -> Result<Self> {
        if path == "-" {
            return Ok(Self { output: Output::stdout(), format: TableFormat::Csv });
        }
        let format = match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "csv" => TableFormat::Csv,
            Some(extension) if extension == "parquet" => TableFormat::Parquet,
            _ => {
                return Err(Error::in_file(
                    path,
                    "the output must end in .csv or .parquet, or be `-`",
                ));
            }
        };
        Ok(Self { output: Output::create(path)?, format })
    }
}

/// A column of a table whose rows are `R`.
pub struct Column<R>(pub &'static str, pub Value<R>);

/// A column's type, and how to get it from a row.
pub enum Value<R> {
    /// NaN is written as an empty value.
    Float(fn(&R) -> f64),
    Integer(fn(&R) -> i64),
    /// Nanoseconds from 1970, with the decimals that text shows.
    Utc(u8, fn(&R) -> i64),
    /// One of some texts, by index.
    Label(Vec<String>, fn(&R) -> usize),
}

pub struct TableWriter<R> {
    writer: Writer<R>,
    error: Box<dyn Fn(io::Error) -> Error>,
    rows: u64,
}

enum Writer<R> {
    Csv(csv::Writer<R>),
    Parquet(Box<parquet::Writer<R>>),
}

impl<R: Copy + Sync> TableWriter<R> {
    pub fn new(target: TableTarget, columns: Vec<Column<R>>) -> Result<Self> {
        let error = Box::new(target.output.error());
        let writer = match target.format {
            TableFormat::Csv => csv::Writer::new(target.output, columns).map(Writer::Csv),
            TableFormat::Parquet => parquet::Writer::new(target.output, columns)
                .map(|writer| Writer::Parquet(Box::new(writer))),
        };
        Ok(Self { writer: writer.map_err(&error)?, error, rows: 0 })
    }

    pub fn write(&mut self, rows: &[R]) -> Result<()> {
        self.rows += rows.len() as u64;
        match &mut self.writer {
            Writer::Csv(writer) => writer.write(rows),
            Writer::Parquet(writer) => writer.write(rows),
        }
        .map_err(&self.error)
    }

    /// Completes the file, and returns the number of rows.
    pub fn finish(self) -> Result<u64> {
        let rows = self.rows;
        self.into_output()?.finish().map(|()| rows)
    }

    /// Completes the table, but leaves the file to be finished with others.
    pub fn into_output(self) -> Result<Output> {
        match self.writer {
            Writer::Csv(writer) => Ok(writer.into_output()),
            Writer::Parquet(writer) => writer.into_output().map_err(&self.error),
        }
    }
}
