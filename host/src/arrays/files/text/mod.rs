//! Numbers in a text file. It is read twice: for its shape and type, and then for its values.

mod doubts;
mod layout;
mod notation;

use super::scalar::is_complex_text;
use super::{Dtype, Scalar};
use crate::Result;
use crate::arrays::EmptyRows;
use crate::device::{Message, option, option_with};
use crate::files::parse_number;
use crate::files::rows::{Delimiter, Rows, filled, without_comment};
pub use layout::Layout;
use notation::{is_missing, is_whole};
use std::ops::Range;
use std::path::Path;

/// What the first pass over a text finds.
pub struct Survey {
    /// The number of elements, missing values included.
    pub count: u64,
    pub rows: u64,
    /// If the rows differ in length, a message that names the first line to show it.
    pub uneven: Option<String>,
    pub dtype: Dtype,
    /// Warnings of a heading that is skipped, and of values that are read as NaN.
    pub warnings: Vec<String>,
}

/// A reader of the numbers in a text file.
pub struct Text {
    rows: Rows<'static>,
    layout: Layout,
    /// The number of cells in each row. It is `None` for uneven rows, which are read as a flat
    /// list.
    width: Option<usize>,
    /// How many blank lines above the current row have yet to be read, as NaN.
    gap: u64,
    /// The cells of the current row that have yet to be read.
    unread: Range<usize>,
}

impl Text {
    /// Makes the first pass over a file, and returns a reader for the second. Errors call it
    /// `name`.
    pub fn open(path: &Path, name: &Path, layout: Layout) -> Result<(Self, Survey)> {
        let rows = layout.open(path, name)?;
        let mut text = Self { rows, layout, width: None, gap: 0, unread: 0..0 };
        let survey = text.survey()?;
        (text.rows, text.gap) = (text.layout.open(path, name)?, 0);
        Ok((text, survey))
    }

    /// Moves to the next row, or returns false at the end. In a single column a blank line may be a
    /// missing value, unless it is next to a comment or below the last number.
    fn next_row(&mut self) -> Result<bool> {
        let (layout, empty_rows) = (&self.layout, self.layout.options.empty_rows);
        let (rows, mut blanks, mut after_comment) = (&mut self.rows, 0, false);
        while rows.next_line()? {
            let kept = without_comment(&rows.text).len();
            let has_comment = kept < rows.text.len();
            rows.text.truncate(kept);
            if rows.text.trim().is_empty() && (has_comment || !rows.text.contains('\t')) {
                after_comment |= has_comment;
                blanks = if layout.is_column && !after_comment { blanks + 1 } else { 0 };
                continue;
            }
            if layout.delimiter == Delimiter::Space {
                notation::plain(&mut rows.text, layout).map_err(|why| rows.error(why))?;
            }
            rows.split(layout.delimiter)?;
            // A single cell of `""` is how pandas writes a missing value.
            let is_empty_row = rows.cells.len() > 1 && filled(&rows.cells) == 0;
            if rows.cells.is_empty() || (is_empty_row && empty_rows == Some(EmptyRows::Skip)) {
                continue;
            }
            if (is_empty_row || blanks > 0) && empty_rows.is_none() {
                rows.line -= blanks;
                let cause = "an empty row may be missing values or only spacing; ";
                return Err(rows.error(cause + doubts::give_either("empty_rows", "nan", "skip")));
            }
            self.gap = if empty_rows == Some(EmptyRows::Nan) { blanks } else { 0 };
            return Ok(true);
        }
        Ok(false)
    }

    /// Counts the rows and values, and finds their type.
    ///
    /// Rows are even if they all have the same number of cells, with or without the empty cells at
    /// their ends. Trailing columns that have neither a name nor a value are dropped.
    fn survey(&mut self) -> Result<Survey> {
        let (mut rows, mut listed, mut numbers, mut wholes, mut is_complex) = (0, 0, 0, 0, false);
        let (mut first, mut differ, mut uneven) = (None, [false; 2], None);
        let (labels, mut width) = (self.layout.labels, self.layout.names.max(1));
        while self.next_row()? {
            let cells = &self.rows.cells;
            let (len, filled) = (cells.len(), filled(cells).max(1));
            let (first_len, first_filled) = *first.get_or_insert((len, filled));
            differ = [differ[0] || len != first_len, differ[1] || filled != first_filled];
            if uneven.is_none() && (differ == [true; 2] || len < self.layout.names) {
                let line = self.rows.line;
                uneven =
                    Some(format!("line {line} has {len} numbers, and the first has {first_len}"));
            }
            (rows, width) = (rows + self.gap + 1, width.max(filled));
            listed += self.gap + (filled - labels) as u64;
            for cell in cells.iter().skip(labels).filter(|cell| !is_missing(cell)) {
                (numbers, wholes) = (numbers + 1, wholes + u64::from(is_whole(cell)));
                is_complex |= is_complex_text(cell);
            }
        }
        self.width = uneven.is_none().then_some(width);
        let count = self.width.map_or(listed, |width| rows * (width - labels) as u64);
        let dtype = if wholes == count { Dtype::I64 } else { Dtype::float(false, is_complex) };
        let missing = (count > numbers)
            .then(|| format!("missing values are read as NaN: {} of {count}", count - numbers));
        let warnings = self.layout.warning.clone().into_iter().chain(missing).collect();
        Ok(Survey { count, rows, uneven, dtype, warnings })
    }

    pub fn read<T: Scalar>(&mut self, into: &mut [T]) -> Result<()> {
        for element in into {
            while self.unread.is_empty() {
                if !self.next_row()? {
                    return Err(self.rows.error("the file changed while it was read"));
                }
                let end = self.width.unwrap_or_else(|| filled(&self.rows.cells).max(1));
                self.unread = self.layout.labels..end;
            }
            let column = if self.gap == 0 { self.unread.next() } else { None };
            self.gap = self.gap.saturating_sub(1);
            let cell = column.and_then(|column| self.rows.cells.get(column)).unwrap_or_default();
            *element = parse(cell, self.layout.decimal_mark).map_err(|why| self.rows.error(why))?;
        }
        Ok(())
    }
}

fn parse<T: Scalar>(cell: &str, decimal_mark: char) -> Result<T, Message> {
    let number = match cell.contains(',') || (decimal_mark == ',' && cell.contains('.')) {
        false => T::parse(if is_missing(cell) { "nan" } else { cell }),
        true if is_complex_text(cell) => T::parse(&cell.replace(',', ".")),
        true => parse_number(cell, decimal_mark)
            .map_err(Message::from)
            .and_then(|number| T::parse(&format!("{number:e}"))),
    };
    number.map_err(|cause| match cell {
        _ if cell.contains(' ') => {
            cause + "; if spaces part the numbers, give " + option_with("delimiter", "space")
        }
        _ if cause.contains("thousands") => cause + ", or give " + option("decimal"),
        _ => cause,
    })
}
