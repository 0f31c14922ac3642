//! Writing tables as CSV, as Parquet or to memory. A file's bytes do not depend on how the rows
//! were batched.

mod csv;
mod memory;
mod parquet;

pub use memory::{Columns, Values};

use super::Output;
use crate::{Error, Result};
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::mpsc::{Sender, channel};

/// How a table is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    /// Comma-separated UTF-8, whose numbers read back exactly.
    Csv,
    /// Apache Parquet, with Snappy compression.
    Parquet,
}

/// Where a table goes.
pub enum TableTarget {
    /// To a file or stream.
    File(Output, TableFormat),
    /// To standard output, as CSV. On a terminal, control characters are escaped.
    Stdout,
    /// To memory. The columns are sent on the channel once the table is complete.
    Memory(Sender<Columns>),
}

impl TableTarget {
    /// Starts a file in the format of its extension, or CSV on standard output for `-`.
    pub fn create(path: &Path) -> Result<Self> {
        if path == "-" {
            return Ok(Self::Stdout);
        }
        let format = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => Ok(TableFormat::Csv),
            Some("parquet") => Ok(TableFormat::Parquet),
            _ => Err(Error::in_file(path, "the output must end in .csv or .parquet, or be `-`")),
        }?;
        Ok(Self::File(Output::create(path)?, format))
    }

    /// Gives `write` a target in memory, and returns the columns that it wrote there.
    pub(crate) fn collect(write: impl FnOnce(Self) -> Result<Output>) -> Result<Columns> {
        let (sender, receiver) = channel();
        write(Self::Memory(sender)).map(|_| receiver.try_recv().unwrap_or_default())
    }
}

/// The name and value of a column, in a table whose rows are `R`.
pub struct Column<R>(pub &'static str, pub Value<R>);

/// A column's type, and how to get it from a row.
pub enum Value<R> {
    /// NaN is written as an empty value.
    Float(fn(&R) -> f64),
    Integer(fn(&R) -> i64),
    /// An instant in nanoseconds from 1970. The first field is how many decimals of a second CSV
    /// shows.
    Utc(u8, fn(&R) -> i64),
    /// A list of texts, and a function that gives a row's index into it.
    Label(Vec<String>, fn(&R) -> usize),
}

/// Writes a table, a batch of rows at a time.
pub struct TableWriter<R> {
    writer: Writer<R>,
    error: Box<dyn Fn(io::Error) -> Error>,
    rows: u64,
}

enum Writer<R> {
    Csv(csv::Writer<R>),
    Parquet(Box<parquet::Writer<R>>),
    Memory(memory::Writer<R>, Sender<Columns>),
}

impl<R: Copy + Sync> TableWriter<R> {
    pub fn new(target: TableTarget, columns: Vec<Column<R>>) -> Result<Self> {
        let (error, writer): (Box<dyn Fn(io::Error) -> Error>, _) = match target {
            TableTarget::File(output, TableFormat::Csv) => (
                Box::new(output.error()),
                csv::Writer::new(output, columns, false).map(Writer::Csv),
            ),
            TableTarget::File(output, TableFormat::Parquet) => {
                let error = Box::new(output.error());
                (error, parquet::Writer::new(output, columns).map(Box::new).map(Writer::Parquet))
            }
            TableTarget::Stdout => {
                let writer =
                    csv::Writer::new(Output::stdout(), columns, io::stdout().is_terminal());
                (Box::new(Output::stdout().error()), writer.map(Writer::Csv))
            }
            TableTarget::Memory(to) => {
                let error = |source| Error::Output { target: "the table to memory".into(), source };
                (Box::new(error), Ok(Writer::Memory(memory::Writer::new(columns), to)))
            }
        };
        Ok(Self { writer: writer.map_err(&error)?, error, rows: 0 })
    }

    pub fn write(&mut self, rows: &[R]) -> Result<()> {
        self.rows += rows.len() as u64;
        match &mut self.writer {
            Writer::Csv(writer) => writer.write(rows),
            Writer::Parquet(writer) => writer.write(rows),
            Writer::Memory(writer, _) => writer.write(rows),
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
            Writer::Memory(writer, to) => {
                // If the receiver was dropped, nobody wants the table.
                let _ = to.send(writer.into_columns());
                // Standard output stands for a file with nothing left to finish.
                Ok(Output::stdout())
            }
        }
    }
}
