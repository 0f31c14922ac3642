//! One line of text, cut into the cells that should be numbers.

use super::scalar::is_complex_text;
use std::ops::Range;

const BRACKETS: [char; 6] = ['[', ']', '(', ')', '{', '}'];

/// A line up to its comment. A spreadsheet's `#N/A` and C's `1.#INF` are bad cells, not comments.
pub fn without_comment(line: &str) -> &str {
    const FAULTS: [&str; 8] =
        ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!"];
    let Some((before, comment)) = line.find('#').map(|at| line.split_at(at)) else { return line };
    let is_cell =
        before.ends_with(['.', '"']) || FAULTS.iter().any(|fault| comment.starts_with(fault));
    if is_cell { line } else { before }
}

/// Finds the cells of a line that has no comment.
///
/// Semicolons, or else tabs, part the cells of a line that has them, so a comma there is a decimal
/// mark. Otherwise, and in a list in brackets, commas, semicolons and spaces all part cells.
pub fn split(line: &str, cells: &mut Vec<Range<usize>>) -> Result<(), String> {
    cells.clear();
    let (is_list, inner) = (line.contains(['[', '{']), line.trim());
    let has_tabs = inner.contains('\t') && !inner.contains(",\t") && !inner.contains("\t,");
    let delimiter = if is_list {
        None
    } else if line.contains(';') {
        Some(';')
    } else {
        has_tabs.then_some('\t')
    };
    let (mut start, mut quoted) = (None, false);
    // In the gap since the last cell; then, whether any gap was a bare delimiter or bare space.
    let (mut marks, mut spaced, mut seen) = (0, false, [false; 2]);
    for (at, c) in line.char_indices().chain([(line.len(), '"')]) {
        let is_mark = !quoted && delimiter.map_or(c == ',' || c == ';', |delimiter| c == delimiter);
        let is_space = !is_mark && (c.is_whitespace() || c == '\u{feff}');
        quoted ^= c == '"';
        if is_mark || is_space || c == '"' || BRACKETS.contains(&c) {
            cells.extend(start.take().map(|start| start..at));
            (marks, spaced) = (marks + usize::from(is_mark), spaced | is_space);
        } else if start.is_none() {
            // Tabs also line up columns, so several in a row need not mean an empty cell.
            if marks > usize::from(!cells.is_empty()) && delimiter != Some('\t') {
                return Err(format!("cell {} is empty", cells.len() + 1));
            }
            if !cells.is_empty() {
                seen = [seen[0] | (marks > 0 && !spaced), seen[1] | (marks == 0)];
            }
            (start, marks, spaced) = (Some(at), 0, false);
        }
    }
    if seen[1] && !is_list && (delimiter == Some(';') || (seen[0] && delimiter.is_none())) {
        return Err("spaces part some numbers and not others, so a comma may be a decimal mark or a space may group thousands; use one separator".into());
    }
    let is_bracketed = |cell: &&Range<usize>| {
        line[..cell.start].ends_with('(') && line[cell.end..].starts_with(')')
    };
    if let Some(real) = cells
        .iter()
        .filter(is_bracketed)
        .map(|cell| &line[cell.clone()])
        .find(|cell| !is_complex_text(cell))
    {
        return Err(format!(
            "`({real})` may be an accountant's negative; write it with or without a minus sign"
        ));
    }
    let is_torn = |pair: &[Range<usize>]| {
        let (first, second) = (&line[pair[0].clone()], &line[pair[1].clone()]);
        is_complex_text(second)
            && second.starts_with(['+', '-'])
            && !second[1..].contains(['+', '-'])
            && !is_complex_text(first)
            && line[pair[0].end..pair[1].start].bytes().all(|byte| byte == b' ')
    };
    match seen[1] && cells.windows(2).any(is_torn) {
        true => Err("a real and an imaginary number have only a space between them; join them as 1+2j, or part them with a comma".into()),
        false => Ok(()),
    }
}
