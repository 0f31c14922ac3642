//! The one reader of CSV tables, which takes them as spreadsheets save them.

use super::number::{evident_mark, parse_number};
use crate::{Error, Result};
use csv::{ReaderBuilder, StringRecord};
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

/// The header must be within this many bytes of the start.
const HEAD: u64 = 1 << 16;
const LONGEST_ROW: u64 = 1 << 20;

/// A table, read a row at a time.
pub struct TableReader<'a> {
    path: PathBuf,
    reader: csv::Reader<Lines<'a>>,
    header: Vec<String>,
    decimal_mark: char,
    row: StringRecord,
}

/// A column's name in lower case, with its words joined by `_`: `Height (m)` is `height_m`.
fn normalise(name: &str) -> String {
    let lower = name.to_lowercase();
    lower
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

fn builder(delimiter: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    builder
}

impl<'a> TableReader<'a> {
    /// Finds the first row that `is_header`, under any title, with whichever delimiter makes it so.
    ///
    /// `wanted` describes that header, for the error when there is none.
    pub fn new(
        path: &Path,
        mut source: impl Read + 'a,
        wanted: &str,
        is_header: impl Fn(&[String]) -> bool,
    ) -> Result<Self> {
        let mut head = Vec::new();
        source
            .by_ref()
            .take(HEAD)
            .read_to_end(&mut head)
            .map_err(|error| Error::in_file(path, error))?;
        let sample = String::from_utf8_lossy(&head).replace("\r\n", "\n").replace('\r', "\n");

        let found = sample.lines().enumerate().find_map(|(title_lines, line)| {
            b",;\t|".iter().find_map(|&delimiter| {
                let cells =
                    builder(delimiter).from_reader(line.as_bytes()).records().next()?.ok()?;
                let header: Vec<String> = cells.iter().map(normalise).collect();
                is_header(&header).then_some((title_lines + 1, delimiter, header))
            })
        });
        let Some((skipped, delimiter, header)) = found else {
            return Err(Error::in_file(path, format!("no header row names {wanted}")));
        };

        let body = sample.splitn(skipped + 1, '\n').nth(skipped).unwrap_or_default();
        let rows = builder(delimiter).from_reader(body.as_bytes()).into_records().flatten();
        let marks: Vec<char> = rows
            .flat_map(|row| {
                row.iter().filter_map(|cell| evident_mark(cell.trim())).collect::<Vec<_>>()
            })
            .collect();
        let commas = marks.iter().filter(|&&mark| mark == ',').count();
        let by_custom = marks.is_empty() && delimiter == b';' && !body.contains('.');
        let decimal_mark = if 2 * commas > marks.len() || by_custom { ',' } else { '.' };

        let source: Box<dyn Read> = Box::new(Cursor::new(head).chain(source));
        let lines = Lines {
            source: BufReader::new(source),
            skipped: skipped as u64,
            line: 0,
            after_return: false,
            row_bytes: 0,
            in_quotes: false,
            ended: true,
        };
        let reader = builder(delimiter).from_reader(lines);
        Ok(Self { path: path.into(), reader, header, decimal_mark, row: StringRecord::new() })
    }

    /// The normalised names of the columns.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// The column that has one of these normalised names. Two such are an error.
    pub fn column(&self, names: &[&str]) -> Result<Option<usize>> {
        let mut matches =
            (0..self.header.len()).filter(|&i| names.contains(&self.header[i].as_str()));
        match (matches.next(), matches.next()) {
            (Some(a), Some(b)) => Err(Error::in_file(
                &self.path,
                format!(
                    "the columns `{}` and `{}` mean the same; keep one",
                    self.header[a], self.header[b]
                ),
            )),
            (first, _) => Ok(first),
        }
    }

    /// Moves to the next row with data; false at the end.
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            let lines = self.reader.get_mut();
            (lines.row_bytes, lines.in_quotes) = (0, false);
            match self.reader.read_record(&mut self.row) {
                Ok(false) => return Ok(false),
                Ok(true) => {}
                Err(error) if error.is_io_error() => return Err(self.error(error)),
                Err(_) => return Err(self.error("the text is not UTF-8")),
            }
            let filled =
                (0..self.row.len()).rfind(|&i| !self.text(i).is_empty()).map_or(0, |last| last + 1);
            let is_comment = filled == 1 && self.text(0).starts_with('#');
            // Files that were joined repeat the header.
            let is_header =
                || self.row.iter().zip(&self.header).all(|(cell, name)| normalise(cell) == *name);
            if filled > self.header.len() {
                return Err(
                    self.error(format!("{filled} values under {} column names", self.header.len()))
                );
            }
            if let Some(open) =
                self.row.iter().next_back().filter(|_| self.reader.get_ref().in_quotes)
            {
                let later = open.trim_end().lines().count().saturating_sub(1) as u64;
                if later > 0 {
                    return Err(Error::at_line(
                        &self.path,
                        self.line() - later,
                        "a quotation mark is never closed",
                    ));
                }
            }
            let is_label = |word: &&str| self.text(0).eq_ignore_ascii_case(word);
            if ["total", "totals", "sum"].iter().any(is_label) {
                return Err(self.error("this looks like a row of totals; remove or rename it"));
            }
            if filled > 0 && !is_comment && !(filled > 1 && is_header()) {
                return Ok(true);
            }
        }
    }

    /// Whether the last error was one row's alone.
    pub fn can_go_on(&self) -> bool {
        !self.reader.is_done()
    }

    /// The line that the row ends on.
    pub fn line(&self) -> u64 {
        self.reader.get_ref().line
    }

    /// An error at this row.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at_line(&self.path, self.line(), cause)
    }

    /// A cell without the spaces around it; empty if the row is short.
    pub fn text(&self, column: usize) -> &str {
        self.row.get(column).unwrap_or_default().trim()
    }

    /// The file's decimal mark, for [`parse_number`].
    pub fn decimal_mark(&self) -> char {
        self.decimal_mark
    }

    /// A cell, read by a function that is also given the decimal mark.
    pub fn parse<T>(
        &self,
        column: usize,
        parse: impl Fn(&str, char) -> Result<T, String>,
    ) -> Result<T> {
        parse(self.text(column), self.decimal_mark)
            .map_err(|cause| self.error(format!("{}: {cause}", self.header[column])))
    }

    /// A cell as a finite number.
    pub fn number(&self, column: usize) -> Result<f64> {
        self.parse(column, parse_number)
    }
}

/// Feeds the parser the lines below the header one at a time, to know which it is on. The csv
/// crate's own count leaves out empty lines and is one short after CRLF.
struct Lines<'a> {
    source: BufReader<Box<dyn Read + 'a>>,
    skipped: u64,
    line: u64,
    /// Whether the last piece ended its line, and whether it did so with a carriage return.
    ended: bool,
    after_return: bool,
    row_bytes: u64,
    /// Whether the row has had an odd number of quotation marks.
    in_quotes: bool,
}

impl Read for Lines<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        loop {
            let buffer = self.source.fill_buf()?;
            let buffer = &buffer[..buffer.len().min(into.len())];
            if buffer.is_empty() {
                return Ok(0);
            }
            let end = buffer.iter().position(|byte| b"\r\n".contains(byte));
            let len = end.map_or(buffer.len(), |end| end + 1);
            let ends_pair = self.after_return && buffer[0] == b'\n';
            self.line += u64::from(self.ended && !ends_pair);
            (self.ended, self.after_return) = (end.is_some(), buffer[len - 1] == b'\r');
            into[..len].copy_from_slice(&buffer[..len]);
            self.source.consume(len);

            self.row_bytes += len as u64;
            if self.row_bytes > LONGEST_ROW {
                return Err(io::Error::other("a row is over the limit of 1 MB"));
            }
            if self.line > self.skipped {
                self.in_quotes ^= into[..len].iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
                return Ok(len);
            }
        }
    }
}
