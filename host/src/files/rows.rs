//! The one reader of delimited text: its lines, comments, quotation marks and decimal mark.
//! Tables with named columns and arrays of numbers are both read through it.

use super::number::evident_mark;
use super::text::decode;
use crate::device::Message;
use crate::{Error, Result};
pub use csv::StringRecord as Cells;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use strum::{EnumMessage, EnumString, VariantArray};

/// How much of a file is looked at to find its delimiter, heading and decimal mark.
pub const SAMPLE_BYTES: usize = 1 << 16;
/// A quoted cell may hold line breaks. Past this many, its quotation mark is taken as unclosed.
const MAX_LINES_PER_ROW: u64 = 100;
const UNCLOSED: &str = "a quotation mark is never closed";

/// What stands between the cells of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[repr(u8)]
pub enum Delimiter {
    /// Commas
    Comma = b',',
    /// Semicolons
    Semicolon = b';',
    /// Tabs
    Tab = b'\t',
    /// Vertical bars
    Bar = b'|',
    /// Any run of spaces and tabs
    Space = b' ',
}

impl Delimiter {
    fn split(self, mut rest: &str, cells: &mut Cells) -> Result<(), &'static str> {
        let other = if self == Self::Space { b'\t' } else { self as u8 };
        cells.clear();
        loop {
            rest = rest.trim_start_matches(|c| c == ' ' || (c == '\t' && self != Self::Tab));
            if rest.is_empty() && self == Self::Space {
                return Ok(());
            }
            let mut quoted = None;
            while let Some(inner) = rest.strip_prefix('"') {
                let (part, after) = inner.split_once('"').ok_or(UNCLOSED)?;
                // Two quotation marks in a row stand for one.
                quoted = Some(quoted.map_or(String::new(), |before| before + "\"") + part);
                rest = after;
            }
            let end = rest.bytes().position(|byte| byte == self as u8 || byte == other);
            match (rest[..end.unwrap_or(rest.len())].trim(), quoted) {
                (plain, None) => cells.push_field(plain),
                ("", Some(quoted)) => cells.push_field(quoted.trim()),
                _ => return Err("text follows a closing quotation mark; quote the whole cell"),
            }
            let Some(end) = end else { return Ok(()) };
            rest = &rest[end + 1..];
        }
    }

    /// Splits one line of a sample, up to the first cell that is badly quoted.
    pub fn cells(self, line: &str) -> Cells {
        let mut cells = Cells::new();
        let _ = self.split(line, &mut cells);
        cells
    }

    /// The decimal mark that most numbers of a sample show. Cells that are separated by semicolons
    /// and hold no point are taken to have decimal commas.
    pub fn decimal_mark(self, sample: &[Cells]) -> char {
        let cells = || sample.iter().flatten().take(SAMPLE_BYTES);
        let marks: String = cells().filter_map(evident_mark).collect();
        let is_implied = self == Self::Semicolon && !cells().any(|cell| cell.contains('.'));
        if is_implied || 2 * marks.matches(',').count() > marks.len() { ',' } else { '.' }
    }
}

/// How many cells there are, without the empty ones at the end.
pub fn filled(cells: &Cells) -> usize {
    (0..cells.len()).rfind(|&index| !cells[index].is_empty()).map_or(0, |last| last + 1)
}

/// A line without its `#` comment. Two things are cells and not comments: C's `1.#INF`, and a
/// spreadsheet's error values in any language, such as `#N/A`, `#NV` and `#WERT!`.
pub fn without_comment(line: &str) -> &str {
    let Some((before, after)) = line.split_once('#') else { return line };
    let word = after.split([' ', '\t', ',', ';', '|']).next().unwrap_or_default();
    let is_error_value = word.starts_with(|c: char| c.is_uppercase() || "¡¿".contains(c))
        && !word.contains(char::is_lowercase)
        && (word.ends_with(['!', '?']) || word.contains('/') || word == "NV");
    let is_special = before.ends_with("1.") && word.starts_with(char::is_uppercase);
    if is_error_value || is_special || before.ends_with('"') { line } else { before }
}

/// Bad input on a line of a file. Unlike [`Error::at_line`], it keeps the options that the message
/// names as data.
pub fn error_at_line(path: &Path, line: u64, cause: impl Into<Message>) -> Error {
    Error::input(cause).at(format!("{}, line {line}", path.display()))
}

/// A reader of delimited text, which holds one row at a time.
pub struct Rows<'a> {
    /// What errors call the source.
    pub path: PathBuf,
    source: BufReader<Box<dyn Read + 'a>>,
    max_megabytes: usize,
    /// Whether the last line ended in CR, so that an LF which follows belongs to it.
    after_return: bool,
    /// Whether an error has left the next row's start unknown.
    pub is_lost: bool,
    /// The number of the current line, from 1.
    pub line: u64,
    /// The current line, without its ending.
    pub text: String,
    /// The cells of the current row, after [`split`](Self::split).
    pub cells: Cells,
}

impl<'a> Rows<'a> {
    /// Errors name the source as `path`. A line may be `max_megabytes` long.
    pub fn new(path: &Path, source: impl Read + 'a, max_megabytes: usize) -> Self {
        let source = BufReader::with_capacity(1 << 16, Box::new(source) as Box<dyn Read>);
        let (after_return, is_lost, line, text, cells) = Default::default();
        Self { path: path.into(), source, max_megabytes, after_return, is_lost, line, text, cells }
    }

    /// Bad input on the current line.
    pub fn error(&self, cause: impl Into<Message>) -> Error {
        error_at_line(&self.path, self.line, cause)
    }

    /// Moves to the next line, whether it ends in LF, CRLF or CR. Returns false at the end.
    pub fn next_line(&mut self) -> Result<bool> {
        let mut bytes = std::mem::take(&mut self.text).into_bytes();
        bytes.clear();
        (self.line, self.is_lost) = (self.line + 1, true);
        loop {
            let buffer = self.source.fill_buf().map_err(|why| Error::in_file(&self.path, why))?;
            if std::mem::take(&mut self.after_return) && buffer.starts_with(b"\n") {
                self.source.consume(1);
                continue;
            }
            let (len, end) = (buffer.len(), buffer.iter().position(|b| matches!(b, b'\r' | b'\n')));
            bytes.extend_from_slice(&buffer[..end.unwrap_or(len)]);
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            self.source.consume(end.map_or(len, |end| end + 1));
            if bytes.len() > self.max_megabytes * 1_000_000 {
                let limit = self.max_megabytes;
                return Err(self.error(format!("the line is over the limit of {limit} MB")));
            } else if len == 0 && bytes.is_empty() {
                return Ok(false);
            } else if len == 0 || end.is_some() {
                break;
            }
        }
        (self.text, self.is_lost) = (decode(bytes, &self.path, self.line)?, false);
        // Files that were joined keep their byte-order marks.
        if self.text.starts_with('\u{feff}') {
            self.text.remove(0);
        }
        Ok(true)
    }

    /// Cuts the line into `cells`, reading on if a quoted cell has line breaks.
    pub fn split(&mut self, delimiter: Delimiter) -> Result<()> {
        let first = self.line;
        while let Err(cause) = delimiter.split(&self.text, &mut self.cells) {
            let above = std::mem::take(&mut self.text);
            if cause != UNCLOSED || self.line - first == MAX_LINES_PER_ROW || !self.next_line()? {
                self.is_lost = self.line > first;
                let cause = if self.is_lost { UNCLOSED } else { cause };
                return Err(Error::at_line(&self.path, first, cause));
            }
            self.text = above + "\n" + &self.text;
        }
        Ok(())
    }
}
