//! Finding, from its first rows, whether a table of numbers could be read in two ways.

use super::notation::is_whole;
use crate::arrays::FileOptions;
use crate::device::{Message, option_with};
use crate::files::rows::{Cells, Delimiter, filled};

/// The advice to give an option either of two values.
pub fn give_either(name: &'static str, one: &'static str, other: &'static str) -> Message {
    "give " + option_with(name, one) + " or " + option_with(name, other)
}

/// Describes the first ambiguity that no option settles. `top` is the text of the heading, whose
/// cells are `names`, or of the first row if there is no heading.
pub fn first(
    table: &[Cells],
    delimiter: Delimiter,
    top: &str,
    names: Option<&Cells>,
    options: &FileOptions,
) -> Option<Message> {
    let (len, width) = (table[0].len(), table.iter().map(filled).max().unwrap_or(0));
    let found = options.delimiter.is_none().then_some(delimiter);
    let is_gap = |index| {
        let name = names.and_then(|names| names.get(index)).unwrap_or_default();
        name.is_empty() && column(table, index).all(str::is_empty)
    };
    // R leaves its column of row names out of the heading.
    let lacks_row_names = |named: usize| {
        named + 1 == width
            && (top.starts_with('"') || (named > 1 && counts_from(1, column(table, 0))))
    };
    let misfits = |names: &Cells| {
        delimiter != Delimiter::Space && names.len() > 1 && !(width..=len).contains(&filled(names))
    };
    Some(match names {
        _ if (found, width, options.decimal) == (Some(Delimiter::Comma), 2, None)
            && may_be_decimals(table, names) =>
        {
            "this may be one column with decimal commas, or two columns; "
                + give_either("decimal", "comma", "point")
        }
        _ if found == Some(Delimiter::Tab) && (0..width).any(is_gap) => {
            "tabs may line up the numbers, or mark missing ones; "
                + give_either("delimiter", "space", "tab")
        }
        _ if options.header.is_some() => return None,
        None if may_be_numbered(table) => {
            "this may be data, or the numbers that pandas gives to columns; "
                + give_either("header", "yes", "no")
        }
        Some(names) if lacks_row_names(filled(names)) || misfits(names) => {
            "the heading does not have a name for each column; leave out row names, or give "
                + option_with("header", "no")
                + " if it is a title"
        }
        _ => return None,
    })
}

/// Whether two columns could be one column with decimal commas: they have one name between them, or
/// they have no heading and the second has leading zeros, as a fraction would.
fn may_be_decimals(table: &[Cells], names: Option<&Cells>) -> bool {
    let is_padded = |cell: &str| cell.len() > 1 && cell.starts_with('0');
    column(table, 1).all(|cell| !cell.starts_with(['-', '+']) && !cell.contains('.'))
        && names.map_or_else(|| column(table, 1).any(is_padded), |names| filled(names) == 1)
}

/// Whether the first row could be pandas' default column names, 0, 1, 2 and so on.
///
/// pandas writes a column as whole numbers throughout or not at all. A table of nothing but whole
/// numbers, with no index, is taken for data.
fn may_be_numbered(table: &[Cells]) -> bool {
    let (top, rows, has_index) = (&table[0], &table[1..], table[0].get(0) == Some(""));
    let wholes = |index| column(rows, index).filter(|cell| is_whole(cell)).count();
    filled(top) > 0
        && counts_from(0, top.iter().skip(has_index.into()))
        && (0..top.len()).all(|index| [0, rows.len()].contains(&wholes(index)))
        && (has_index || (0..top.len()).any(|index| wholes(index) < rows.len()))
}

/// Whether a table is unmistakably what pandas writes by default: columns and rows numbered from 0.
pub fn is_numbered_with_index(table: &[Cells]) -> bool {
    table.len() > 1
        && table[0].get(0) == Some("")
        && counts_from(0, table[0].iter().skip(1))
        && counts_from(0, column(&table[1..], 0))
}

fn counts_from<'a>(first: usize, cells: impl Iterator<Item = &'a str>) -> bool {
    (first..).zip(cells).all(|(index, cell)| cell == index.to_string())
}

fn column(table: &[Cells], index: usize) -> impl Iterator<Item = &str> {
    table.iter().map(move |row| row.get(index).unwrap_or_default())
}
