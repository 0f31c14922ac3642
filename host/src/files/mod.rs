//! Reading and writing that every workload shares.

pub(crate) mod container;
mod number;
mod output;
pub(crate) mod plot;
pub(crate) mod rows;
mod table_reader;
mod table_writer;
mod text;
mod toml_file;

pub(crate) use number::parse_number;
pub use output::Output;
pub(crate) use output::{check_not_an_input, remove_unfinished, with_scratch_file};
pub use plot::PlotFormat;
pub(crate) use table_reader::TableReader;
pub(crate) use table_writer::{Column, TableWriter, Value};
pub use table_writer::{Columns, TableFormat, TableTarget, Values};
pub(crate) use text::{excerpt, open_text, printable, read_text};
pub(crate) use toml_file::{TomlFile, within};
