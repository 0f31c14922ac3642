//! Numbers in a text file. It is read twice: for its shape and type, and then for its values.

use super::scalar::is_complex_text;
use super::{Dtype, Scalar, cells};
use crate::arrays::Complex;
use crate::files::{evident_mark, open_text, parse_number};
use crate::{Error, Result};
use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

const LONGEST_LINE: usize = 256_000_000;

/// What the first reading finds.
#[derive(Default)]
pub struct Survey {
    pub count: u64,
    pub rows: u64,
    /// Of the first row.
    pub width: u64,
    /// The first line with another number of cells, and that number.
    pub uneven: Option<(u64, u64)>,
    /// The last line of the text above the numbers, if there is any.
    pub heading: Option<(u64, String)>,
    has_fraction: bool,
    has_complex: bool,
}

impl Survey {
    pub fn dtype(&self) -> Dtype {
        if self.has_complex || self.has_fraction {
            Dtype::float(false, self.has_complex)
        } else {
            Dtype::I64
        }
    }
}

struct Lines {
    name: PathBuf,
    reader: BufReader<Box<dyn Read>>,
    number: u64,
    after_return: bool,
    /// Without its comment.
    line: String,
    cells: Vec<Range<usize>>,
}

impl Lines {
    fn open(path: &Path, name: &Path) -> Result<Self> {
        let reader = BufReader::with_capacity(1 << 16, Box::new(open_text(path)?) as Box<dyn Read>);
        Ok(Self {
            name: name.into(),
            reader,
            number: 0,
            after_return: false,
            line: String::new(),
            cells: Vec::new(),
        })
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at_line(&self.name, self.number, cause)
    }

    /// Moves to the next line, however it ends; false at the end.
    fn advance(&mut self) -> Result<bool> {
        let mut bytes = std::mem::take(&mut self.line).into_bytes();
        bytes.clear();
        self.number += 1;
        loop {
            let buffer =
                self.reader.fill_buf().map_err(|error| Error::in_file(&self.name, error))?;
            let skip = usize::from(
                std::mem::take(&mut self.after_return) && buffer.first() == Some(&b'\n'),
            );
            let (len, end) = (
                buffer.len(),
                buffer[skip..].iter().position(|byte| b"\r\n".contains(byte)).map(|end| end + skip),
            );
            bytes.extend_from_slice(&buffer[skip..end.unwrap_or(len)]);
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            self.reader.consume(end.map_or(len, |end| end + 1));
            if bytes.len() > LONGEST_LINE {
                return Err(self.error("the line is over the limit of 256 MB"));
            } else if len == 0 && bytes.is_empty() {
                return Ok(false);
            } else if len == 0 || end.is_some() {
                break;
            }
        }
        let text = String::from_utf8(bytes).ok().filter(|line| !line.contains('\0'));
        self.line =
            text.ok_or_else(|| self.error("this is not UTF-8 text; raw binary needs --dtype"))?;
        self.line.truncate(cells::without_comment(&self.line).len());
        Ok(true)
    }

    fn split(&mut self) -> Result<()> {
        cells::split(&self.line, &mut self.cells).map_err(|cause| self.error(cause))
    }

    /// Whether the line starts with a word, and has no more numbers than words.
    fn is_heading(&self) -> bool {
        let words = self
            .line
            .split(|c: char| c.is_whitespace() || ",;\"[](){}".contains(c))
            .filter(|word| !word.is_empty());
        let is_word = |word: &str| {
            word.contains(char::is_alphabetic)
                && (word.len() == 1 || Complex::<f64>::parse(word).is_err())
        };
        let starts_with_letter =
            self.line.trim_start_matches([' ', '\t', '"']).starts_with(char::is_alphabetic);
        starts_with_letter
            && words.clone().take(1).all(is_word)
            && 2 * words.clone().filter(|word| is_word(word)).count() >= words.count()
    }
}

pub struct Text {
    lines: Lines,
    decimal_mark: char,
    next_cell: usize,
}

impl Text {
    /// Errors call the file `name`.
    pub fn open(path: &Path, name: &Path) -> Result<(Self, Survey)> {
        let (mut lines, mut survey) = (Lines::open(path, name)?, Survey::default());
        // Cells that show a decimal comma or point, that have a point at all, and lines with semicolons.
        let (mut commas, mut points, mut any_point, mut semicolons) = (0u64, 0u64, false, false);
        while lines.advance()? {
            if survey.rows == 0 && lines.is_heading() {
                survey.heading = Some((lines.number, lines.line.chars().take(40).collect()));
                continue;
            }
            lines.split()?;
            let width = lines.cells.len() as u64;
            if width == 0 {
                continue;
            }
            survey.width = if survey.rows == 0 { width } else { survey.width };
            survey.uneven =
                survey.uneven.or((width != survey.width).then_some((lines.number, width)));
            (survey.rows, survey.count) = (survey.rows + 1, survey.count + width);
            semicolons |= lines.line.contains(';');
            for cell in lines.cells.iter().map(|cell| &lines.line[cell.clone()]) {
                survey.has_complex |= is_complex_text(cell);
                survey.has_fraction |= !cell
                    .trim_start_matches(['+', '-', '−'])
                    .bytes()
                    .all(|byte| byte.is_ascii_digit());
                any_point |= cell.contains('.');
                match (cell.contains(',') || points == 0).then(|| evident_mark(cell)).flatten() {
                    Some(',') => commas += 1,
                    mark => points += u64::from(mark.is_some()),
                }
            }
        }
        let decimal_comma = points == 0 && (commas > 0 || (semicolons && !any_point));

        let mut lines = Lines::open(path, name)?;
        while survey.heading.as_ref().is_some_and(|heading| lines.number < heading.0)
            && lines.advance()?
        {}
        Ok((
            Self { lines, decimal_mark: if decimal_comma { ',' } else { '.' }, next_cell: 0 },
            survey,
        ))
    }

    pub fn read<T: Scalar>(&mut self, into: &mut [T]) -> Result<()> {
        for element in into {
            while self.next_cell == self.lines.cells.len() {
                if !self.lines.advance()? {
                    return Err(self.lines.error("the file changed while it was read"));
                }
                self.lines.split()?;
                self.next_cell = 0;
            }
            let cell = &self.lines.line[self.lines.cells[self.next_cell].clone()];
            self.next_cell += 1;
            let number =
                match cell.contains(',') || (self.decimal_mark == ',' && cell.contains('.')) {
                    false => T::parse(cell),
                    true if is_complex_text(cell) => T::parse(&cell.replace(',', ".")),
                    true => parse_number(cell, self.decimal_mark)
                        .and_then(|number| T::parse(&format!("{number:e}"))),
                };
            *element = number.map_err(|cause| self.lines.error(cause))?;
        }
        Ok(())
    }
}
