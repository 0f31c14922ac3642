//! Reading and writing that every workload shares.

mod number;
mod output;
mod picture;
mod table_reader;
mod table_writer;
mod text;
mod toml_file;

pub(crate) use number::{evident_mark, parse_number};
pub use output::{Output, check_not_an_input, remove_unfinished};
pub(crate) use picture::Picture;
pub use picture::PlotFormat;
pub(crate) use table_reader::TableReader;
pub(crate) use table_writer::{Column, TableWriter, Value};
pub use table_writer::{TableFormat, TableTarget};
pub(crate) use text::{open_text, printable, read_text};
pub(crate) use toml_file::{TomlFile, within};
