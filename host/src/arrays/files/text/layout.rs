//! How a text of numbers is laid out, as its first rows show: heading, delimiter and decimal mark.

use super::doubts::{self, is_numbered_with_index};
use super::notation::{BRACKETS, is_list, is_missing, is_number};
use crate::arrays::{DecimalMark, FileOptions};
use crate::device::option_with;
use crate::files::rows::{
    Cells, Delimiter, Rows, SAMPLE_BYTES, error_at_line, filled, without_comment,
};
use crate::files::{excerpt, open_text};
use crate::{Error, Result};
use std::path::Path;

const MAX_LINE_MEGABYTES: usize = 256;

pub struct Layout {
    /// What the user said of the text. The fields below also hold what was inferred.
    pub options: FileOptions,
    /// Whether pairs such as `(1,2)` and `1 +2j` are complex numbers, rather than two numbers.
    pub complex: bool,
    pub delimiter: Delimiter,
    pub decimal_mark: char,
    /// Whether the text has brackets, as a list that a program printed does.
    pub is_list: bool,
    /// Whether each row of the sample has at most one value.
    pub is_column: bool,
    /// How many columns the heading names.
    pub names: usize,
    /// How many columns at the left are row labels, not data.
    pub labels: usize,
    /// The warning that a heading is skipped, if there is one.
    pub warning: Option<String>,
    heading_lines: u64,
}

/// A line's number and its text.
type Line = (u64, String);

impl Layout {
    /// Opens the file below its heading. Errors call it `name`.
    pub fn open(&self, path: &Path, name: &Path) -> Result<Rows<'static>> {
        let mut rows = Rows::new(name, open_text(path)?, MAX_LINE_MEGABYTES);
        while rows.line < self.heading_lines && rows.next_line()? {}
        Ok(rows)
    }

    /// Infers the layout from the start of a file, and refuses one that is ambiguous.
    pub fn of(path: &Path, name: &Path, options: &FileOptions, complex: bool) -> Result<Self> {
        let (mut heading, lines) = sample(Rows::new(name, open_text(path)?, MAX_LINE_MEGABYTES))?;
        let Some(first) = lines.first() else {
            return Err(Error::in_file(name, "it holds no number, or a word starts every row"));
        };
        let is_list = lines.iter().any(|line| is_list(&line.1));
        let delimiter = match options.delimiter {
            _ if is_list => Delimiter::Space,
            given => given.unwrap_or_else(|| delimiter_of(&lines, options.decimal)),
        };
        // A list has no columns to judge, and may be one long line.
        let cells = |line: &Line| if is_list { Cells::new() } else { delimiter.cells(&line.1) };
        let table: Vec<Cells> = lines.iter().map(cells).collect();
        if heading.is_none() && options.header.unwrap_or_else(|| is_numbered_with_index(&table)) {
            heading = Some(first.clone());
        }
        let (line, text) = heading.as_ref().unwrap_or(first);
        let names = heading.as_ref().map(|_| delimiter.cells(text)).filter(|_| !is_list);
        let names = names.filter(|_| options.header != Some(false));
        let has_number =
            heading.as_ref().is_some_and(|line| line != first && words(text).any(is_number));
        let doubt = match options.header {
            None | Some(false) if has_number => Some(
                "it has both words and numbers; if it is a heading, give "
                    + option_with("header", "yes"),
            ),
            _ if is_list => None,
            _ => doubts::first(&table, delimiter, text, names.as_ref(), options),
        };
        if let Some(doubt) = doubt {
            let quoted = format!("`{}`: ", excerpt(text));
            return Err(error_at_line(name, *line, quoted.as_str() + doubt));
        }

        let names = names.filter(|names| filled(names) <= table[0].len()).unwrap_or_default();
        let labels = names.iter().position(|name| !name.is_empty()).unwrap_or(0);
        let index = if labels > 0 { ", and what has no name at its left as an index" } else { "" };
        let given_mark = options.decimal.map(|mark| char::from(mark as u8));
        Ok(Self {
            options: options.clone(),
            complex,
            delimiter,
            decimal_mark: given_mark.unwrap_or_else(|| delimiter.decimal_mark(&table)),
            is_list,
            is_column: !is_list && table.iter().all(|row| filled(row) <= 1),
            // With spaces as delimiters, names cannot be told from a title's words.
            names: if delimiter == Delimiter::Space { 0 } else { filled(&names) },
            labels,
            warning: heading.as_ref().map(|(line, text)| {
                let text = excerpt(text);
                format!("the text up to line {line}, `{text}`, is taken as a heading{index}")
            }),
            heading_lines: heading.map_or(0, |heading| heading.0),
        })
    }
}

/// The pieces of a line that are not missing values, whatever its delimiter.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let is_between = |c: char| c.is_whitespace() || ",;|\"".contains(c) || BRACKETS.contains(&c);
    line.split(is_between).filter(|word| !is_missing(word))
}

/// Reads the heading, which is the last line above the numbers that starts with a word, and the
/// first lines of numbers.
fn sample(mut rows: Rows) -> Result<(Option<Line>, Vec<Line>)> {
    let (mut heading, mut lines, mut bytes) = (None, Vec::new(), 0);
    while bytes < SAMPLE_BYTES && rows.next_line()? {
        let text = without_comment(&rows.text);
        let is_word = |word: &str| word.starts_with(char::is_alphabetic) && !is_number(word);
        if lines.is_empty() && words(text).next().is_some_and(is_word) {
            heading = Some((rows.line, text.into()));
        } else if text.contains(|c: char| !c.is_whitespace() && !",;|\"".contains(c)) {
            lines.push((rows.line, text.into()));
            bytes += text.len();
        }
    }
    Ok((heading, lines))
}

/// Guesses the delimiter. Semicolons, bars and tabs come before commas, which may then be decimal
/// marks.
fn delimiter_of(lines: &[Line], decimal: Option<DecimalMark>) -> Delimiter {
    let unquoted = || lines.iter().flat_map(|line| line.1.split('"').step_by(2));
    let has = |mark: &str| unquoted().any(|text| text.contains(mark));
    let has_inner_tabs =
        unquoted().any(|text| text.trim().contains('\t')) && !has(",\t") && !has("\t,");
    let has_spaces =
        || unquoted().flat_map(|text| text.split('\t')).any(|cell| cell.trim().contains(' '));
    match () {
        () if has(";") => Delimiter::Semicolon,
        () if has("|") => Delimiter::Bar,
        () if has("\t") && if has(",") { has_inner_tabs } else { !has_spaces() } => Delimiter::Tab,
        () if has(",") && decimal != Some(DecimalMark::Comma) => Delimiter::Comma,
        () => Delimiter::Space,
    }
}
