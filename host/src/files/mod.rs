//! Reading and writing that every workload shares.

pub(crate) mod container;
mod names;
mod number;
mod output;
pub(crate) mod plot;
pub(crate) mod rows;
mod table_reader;
mod table_writer;
mod text;
mod toml_file;

pub use names::{FilePath, InputFile};
pub(crate) use number::parse_number;
pub use output::Output;
pub(crate) use output::{check_not_an_input, remove_unfinished, with_scratch_file};
pub use plot::PlotFormat;
pub(crate) use table_reader::TableReader;
pub(crate) use table_writer::{Column, TableWriter, Value};
pub use table_writer::{Columns, TableFormat, TableTarget, Values};
#[doc(hidden)]
pub use text::printable;
pub(crate) use text::{count_of, excerpt, open_text, read_text};
pub(crate) use toml_file::{TomlFile, within};
