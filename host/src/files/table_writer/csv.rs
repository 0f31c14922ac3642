//! Tables as CSV. Formatting numbers is most of the work, so threads share it.

use super::{Column, Output, Value};
use crate::files::printable;
use crate::time::format_utc_with;
use rayon::prelude::*;
use std::io::{self, Write};

/// How many rows one thread formats at a time.
const ROWS_PER_PIECE: usize = 1024;

pub struct Writer<R> {
    output: Output,
    /// The columns, with their labels already escaped.
    values: Vec<Value<R>>,
    /// A buffer of text for each piece, reused from call to call.
    pieces: Vec<Vec<u8>>,
}

/// Quotes a text as a cell, if needed. A leading `'` keeps a spreadsheet from running it as a
/// formula.
fn escape(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    let guard = if is_formula { "'" } else { "" };
    // Unquoted, a leading `#` would make a comment of the row.
    if text.contains([',', ';', '"', '\t', '\r', '\n']) || text.starts_with('#') {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}

impl<R: Sync> Writer<R> {
    /// Writes the header. For a terminal, control characters in the labels are escaped.
    pub fn new(mut output: Output, columns: Vec<Column<R>>, is_terminal: bool) -> io::Result<Self> {
        let (names, mut values): (Vec<_>, Vec<_>) =
            columns.into_iter().map(|Column(name, value)| (name, value)).unzip();
        output.write_all((names.join(",") + "\n").as_bytes())?;
        for value in &mut values {
            if let Value::Label(labels, _) = value {
                for label in labels {
                    *label = if is_terminal { escape(&printable(label)) } else { escape(label) };
                }
            }
        }
        Ok(Self { output, values, pieces: Vec::new() })
    }

    pub fn write(&mut self, rows: &[R]) -> io::Result<()> {
        for rows in rows.chunks(128 * ROWS_PER_PIECE) {
            let count = rows.len().div_ceil(ROWS_PER_PIECE);
            self.pieces.resize(self.pieces.len().max(count), Vec::new());
            let pieces = self.pieces.par_iter_mut().zip(rows.par_chunks(ROWS_PER_PIECE));
            pieces.for_each(|(text, rows)| format_rows(&self.values, rows, text));
            self.pieces[..count].iter().try_for_each(|text| self.output.write_all(text))?;
        }
        Ok(())
    }

    pub fn into_output(self) -> Output {
        self.output
    }
}

fn format_rows<R>(values: &[Value<R>], rows: &[R], into: &mut Vec<u8>) {
    // The vectors' lengths lie side by side, so growing one in place would slow the other threads.
    let mut text = std::mem::take(into);
    text.clear();
    let (mut float, mut integer) = (zmij::Buffer::new(), itoa::Buffer::new());
    // Neighbouring rows mostly share an instant, which is slow to format.
    let (mut last_instant, mut last_utc) = (None, String::new());
    for row in rows {
        for value in values {
            let cell = match value {
                Value::Float(get) => match get(row) {
                    number if number.is_nan() => "",
                    number => float.format(number),
                },
                Value::Integer(get) => integer.format(get(row)),
                Value::Label(labels, get) => &labels[get(row)],
                Value::Utc(decimals, get) => {
                    if last_instant != Some(get(row)) {
                        last_instant = Some(get(row));
                        last_utc = format_utc_with(get(row), *decimals);
                    }
                    &last_utc
                }
            };
            text.extend_from_slice(cell.as_bytes());
            text.push(b',');
        }
        text.pop();
        text.push(b'\n');
    }
    *into = text;
}
