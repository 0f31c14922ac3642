//! How programs write numbers: missing values, lists in brackets, and complex numbers with spaces.

use super::Layout;
use crate::arrays::files::scalar::{Scalar, complex_parts, is_complex_text};
use crate::arrays::{Complex, DecimalMark};
use crate::device::{Message, option, option_with};

pub const BRACKETS: [char; 6] = ['[', ']', '(', ')', '{', '}'];

/// Whether a cell is how pandas, R, Julia, Python, SQL or a spreadsheet writes a missing value.
pub fn is_missing(cell: &str) -> bool {
    const WORDS: [&str; 8] = ["", "NA", "N/A", "#N/A", "<NA>", "null", "None", "missing"];
    !cell.ends_with(|c: char| c.is_ascii_digit())
        && WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

pub fn is_whole(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['+', '-', '−']);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a word is a real or complex number. A bare `i`, `j` or `im` is taken for a column's
/// name.
pub fn is_number(word: &str) -> bool {
    let is_name = word.len() <= 2 && word.starts_with(char::is_alphabetic);
    !is_name && Complex::<f64>::parse(word).is_ok()
}

/// Whether a line has brackets, other than the parentheses of Python's `(1+2j)`.
pub fn is_list(line: &str) -> bool {
    let is_complex = |(inner, _): (&str, &str)| is_complex_text(inner) && !inner.contains(',');
    line.contains(['[', '{'])
        || line.split('(').skip(1).any(|after| !after.split_once(')').is_some_and(is_complex))
}

/// Rewrites a line so that its numbers are separated by spaces alone, and contain none.
pub fn plain(line: &mut String, layout: &Layout) -> Result<(), Message> {
    let has_unit = || ['i', 'j', 'I', 'J'].into_iter().any(|unit| line.contains(unit));
    if line.contains(' ') && has_unit() && line.split_ascii_whitespace().any(is_imaginary) {
        *line = join_complex(line, layout)?;
    }
    if layout.is_list {
        let comma = if layout.options.decimal == Some(DecimalMark::Comma) { ';' } else { ',' };
        check_list(line, comma, layout)?;
        let mut bytes = std::mem::take(line).into_bytes();
        let mut previous = b' ';
        for byte in bytes.iter_mut().filter(|byte| **byte != b' ') {
            let (is_comma, was_comma) = (*byte == comma as u8, previous == comma as u8);
            if is_comma && was_comma {
                return Err("a cell is empty; in a list, write a missing value as nan".into());
            }
            previous = *byte;
            if is_comma || matches!(*byte, b';' | b'[' | b']' | b'(' | b')' | b'{' | b'}') {
                *byte = b' ';
            }
        }
        *line = String::from_utf8(bytes).expect("only ASCII was replaced");
    }
    Ok(())
}

/// Whether a word, up to any comma, semicolon or closing bracket, is a number with no real part.
fn is_imaginary(word: &str) -> bool {
    let end = word.bytes().position(|byte| matches!(byte, b',' | b';' | b')' | b']' | b'}'));
    complex_parts(&word[..end.unwrap_or(word.len())]).is_some_and(|[real, ..]| real.is_empty())
}

/// The error for text that may be one complex number, or two numbers with `delimiter` between them.
fn complex_or_pair(cause: String, delimiter: &'static str) -> Message {
    let cure = "; give " + option("complex") + " or " + option_with("delimiter", delimiter);
    Message::from(cause) + cure
}

/// Removes the spaces from `3 + 4im` and, with the option `complex`, from `3 +4j`.
fn join_complex(line: &str, layout: &Layout) -> Result<String, Message> {
    let mut words: Vec<String> = Vec::new();
    let is_real = |word: &str| word.ends_with(|c: char| c.is_ascii_digit() || c == '.');
    for word in line.split_whitespace() {
        let is_imaginary = is_imaginary(word);
        let earlier_parts = match &words[..] {
            [.., _, sign] if is_imaginary && (sign == "+" || sign == "-") => 2,
            [.., real] if is_imaginary && is_real(real) && word.starts_with(['+', '-']) => {
                if !layout.complex && layout.options.delimiter.is_none() {
                    let cause = format!("`{real} {word}` may be one complex number or two");
                    return Err(complex_or_pair(cause, "space"));
                }
                layout.complex.into()
            }
            _ => 0,
        };
        let joined = words.split_off(words.len() - earlier_parts).concat() + word;
        words.push(joined);
    }
    Ok(words.join(" "))
}

/// Refuses a list that would change its meaning if the brackets and commas were dropped.
fn check_list(line: &str, comma: char, layout: &Layout) -> Result<(), Message> {
    let is_bare = |after: &str| after.trim_start().starts_with(|c| !"[]{}(),;\"".contains(c));
    if line.split(']').skip(1).any(is_bare) {
        let cause = "a number stands outside the brackets, which may hold a row's label";
        return Err(format!("{cause}; leave labels out").into());
    }
    for (inner, _) in line.split('(').skip(1).filter_map(|after| after.split_once(')')) {
        let is_pair = inner.matches(comma).count() == 1 && !inner.contains(", ");
        if !inner.contains([comma, ' ']) && !is_complex_text(inner) {
            let cure = "write it with or without a minus sign";
            return Err(format!("`({inner})` may be an accountant's negative; {cure}").into());
        } else if is_pair && !layout.complex && layout.options.delimiter.is_none() {
            let cause =
                format!("`({inner})` may be a complex number of Fortran or C++, or two numbers");
            return Err(complex_or_pair(cause, "comma"));
        }
    }
    Ok(())
}
