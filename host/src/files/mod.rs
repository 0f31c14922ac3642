//! Reading and writing that every workload shares.

mod chart;
pub(crate) mod container;
mod number;
mod output;
mod picture;
pub(crate) mod rows;
mod table_reader;
mod table_writer;
mod text;
mod toml_file;

pub(crate) use chart::{Chart, round_ticks};
pub(crate) use number::parse_number;
pub use output::Output;
pub(crate) use output::{check_not_an_input, remove_unfinished, with_scratch_file};
pub(crate) use picture::Picture;
pub use picture::PlotFormat;
pub(crate) use table_reader::TableReader;
pub(crate) use table_writer::{Column, TableWriter, Value};
pub use table_writer::{Columns, TableFormat, TableTarget, Values};
pub(crate) use text::{excerpt, open_text, printable, read_text};
pub(crate) use toml_file::{TomlFile, within};
