//! Tables with named columns, as people and spreadsheets save them.

use super::number::parse_number;
use super::rows::{Delimiter, Rows, SAMPLE_BYTES, filled, without_comment};
use crate::{Error, Result};
use std::io::{Cursor, Read};
use std::path::Path;

/// A table, read a row at a time.
pub struct TableReader<'a> {
    rows: Rows<'a>,
    header: Vec<String>,
    delimiter: Delimiter,
    decimal_mark: char,
    /// How many cells each row has, once one has been read.
    width: Option<usize>,
}

/// A column's name in lower case, with its words joined by `_`: `Height (m)` is `height_m`.
fn normalise(name: &str) -> String {
    let lower = name.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

/// Whether a whole line is a comment. A `#` later in a line starts none, since a name may have one.
fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#') && without_comment(line).trim().is_empty()
}

impl<'a> TableReader<'a> {
    /// Opens a table, and moves past its header: the first row that satisfies `is_header` with some
    /// delimiter. Lines of title above it are skipped. If no row does, the header may be in a
    /// comment, as NumPy writes it.
    ///
    /// `is_header` gets the [normalised](normalise) names. `wanted` describes them, for the error
    /// when there is no header.
    pub fn new(
        path: &Path,
        mut source: impl Read + 'a,
        wanted: &str,
        is_header: impl Fn(&[String]) -> bool,
    ) -> Result<Self> {
        use Delimiter::*;
        let mut head = Vec::new();
        let read = source.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut head);
        read.map_err(|error| Error::in_file(path, error))?;
        let sample = String::from_utf8_lossy(&head).replace("\r\n", "\n").replace('\r', "\n");
        let (comments, lines): (Vec<_>, Vec<_>) =
            (1..).zip(sample.lines()).partition(|(_, line)| is_comment(line));
        let found = lines.iter().chain(&comments).find_map(|&(number, line)| {
            [Comma, Semicolon, Tab, Bar].into_iter().find_map(|delimiter| {
                let header: Vec<String> = delimiter.cells(line).iter().map(normalise).collect();
                is_header(&header).then_some((number, delimiter, header))
            })
        });

        // With no header, the sample is still read: its encoding may be the cause.
        let mut rows = Rows::new(path, Cursor::new(head).chain(source), 1);
        let whole_lines = sample.lines().count().saturating_sub(1).max(1) as u64;
        let last_line = found.as_ref().map_or(whole_lines, |(number, ..)| *number);
        while rows.line < last_line && rows.next_line()? {}
        let Some((number, delimiter, header)) = found else {
            return Err(Error::in_file(path, format!("no header row names {wanted}")));
        };
        let (title, body) = lines.split_at(lines.partition_point(|&(line, _)| line < number));
        for &(number, line) in title {
            let cells = delimiter.cells(line);
            let numbers = cells.iter().filter(|cell| parse_number(cell, '.').is_ok());
            if cells.len() == header.len() && numbers.count() > 1 {
                let cause = "this row of data is above the header; move it, or put # before it";
                return Err(Error::at_line(path, number, cause));
            }
        }
        let body: Vec<_> = body.iter().map(|(_, line)| delimiter.cells(line)).collect();
        let decimal_mark = delimiter.decimal_mark(&body);
        Ok(Self { rows, header, delimiter, decimal_mark, width: None })
    }

    /// The normalised names of the columns.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// The column that has one of these normalised names. Two such are an error.
    pub fn column(&self, names: &[&str]) -> Result<Option<usize>> {
        let mut found =
            self.header.iter().enumerate().filter(|(_, name)| names.contains(&&***name));
        match (found.next(), found.next()) {
            (Some((_, a)), Some((_, b))) => {
                let cause = format!("the columns `{a}` and `{b}` mean the same; keep one");
                Err(Error::in_file(&self.rows.path, cause))
            }
            (first, _) => Ok(first.map(|(column, _)| column)),
        }
    }

    /// Moves to the next row with data; false at the end.
    pub fn advance(&mut self) -> Result<bool> {
        while self.rows.next_line()? {
            if is_comment(&self.rows.text) {
                let is_numbered = self.rows.text.as_bytes().get(1).is_some_and(u8::is_ascii_digit);
                if is_numbered && self.header[0].ends_with("name") {
                    let cure = "quote a name, or put a space after a comment's #";
                    return Err(self.error(format!("this may be a name or a comment; {cure}")));
                }
                continue;
            }
            self.rows.split(self.delimiter)?;
            let (cells, filled) = (&self.rows.cells, filled(&self.rows.cells));
            // A spreadsheet quotes a comment that has commas, and joined files repeat the header.
            let is_header = || cells.iter().zip(&self.header).all(|(a, b)| normalise(a) == *b);
            if filled == 0 || (filled == 1 && is_comment(&cells[0])) || (filled > 1 && is_header())
            {
                continue;
            }
            if ["total", "totals", "sum"].iter().any(|word| cells[0].eq_ignore_ascii_case(word)) {
                return Err(self.error("this looks like a row of totals; remove or rename it"));
            }
            // The header, or all the rows, may end in a delimiter.
            let names = self.header.iter().rposition(|name| !name.is_empty()).map_or(0, |i| i + 1);
            let (len, width) = (cells.len(), self.width.unwrap_or(cells.len()));
            if len != width || (len != self.header.len() && !(filled..=len).contains(&names)) {
                let cure = "give each row a cell, if only an empty one, for each column";
                return Err(self.error(format!("{len} values under {names} column names; {cure}")));
            }
            self.width = Some(len);
            return Ok(true);
        }
        Ok(false)
    }

    /// Whether reading can go on after an error, because only that row was at fault.
    pub fn can_go_on(&self) -> bool {
        !self.rows.is_lost
    }

    /// The number of the line that the current row ends on.
    pub fn line(&self) -> u64 {
        self.rows.line
    }

    /// An error that names the file and the current row's line.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        self.rows.error(cause.to_string())
    }

    /// Puts the file and this row's line before an error's message.
    pub fn locate(&self, error: Error) -> Error {
        error.at(format_args!("{}, line {}", self.rows.path.display(), self.rows.line))
    }

    /// A cell of the current row, without the spaces around it.
    pub fn text(&self, column: usize) -> &str {
        self.rows.cells.get(column).unwrap_or_default()
    }

    /// The file's decimal mark, for [`parse_number`].
    pub fn decimal_mark(&self) -> char {
        self.decimal_mark
    }

    /// Reads a cell with `parse`, which also gets the decimal mark. An error names the line and
    /// column.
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
