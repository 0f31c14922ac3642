//! OMM as a table, with a record in each row.

use super::{Record, Sink, key_index};
use crate::Result;
use crate::files::TableReader;

/// Whether these are the columns of elements, or of a TLE's lines.
fn is_header<'a>(names: impl Iterator<Item = &'a str> + Clone) -> bool {
    let has = |key: &&str| names.clone().any(|name| key_index(name) == key_index(key));
    [["EPOCH", "ECCENTRICITY"], ["TLE_LINE1", "TLE_LINE2"]].iter().any(|keys| keys.iter().all(has))
}

/// Whether a line is such a header, whatever its delimiter.
pub fn is_header_line(line: &str) -> bool {
    let names = line.split([',', ';', '\t', '|', '"']).map(str::trim);
    names.clone().nth(1).is_some()
        && !line.starts_with('#')
        && is_header(names.filter(|name| name.starts_with(char::is_alphabetic)))
}

pub fn read(text: &str, sink: &mut Sink) -> Result<()> {
    let mut table =
        TableReader::new(sink.path, text.as_bytes(), "EPOCH and ECCENTRICITY", |names| {
            is_header(names.iter().map(String::as_str))
        })?;
    let mut columns = Vec::new();
    for key in table.header().iter().filter(|name| key_index(name).is_some()) {
        columns.extend(table.column(&[key])?.map(|column| (key.clone(), column)));
    }
    loop {
        match table.advance() {
            Ok(true) => {
                let line = table.line();
                let mut record = Record { decimal_mark: table.decimal_mark(), ..Record::new(line) };
                columns.iter().for_each(|(key, column)| record.set(key, table.text(*column), line));
                record.put_in(sink)?;
            }
            Ok(false) => return Ok(()),
            Err(error) if table.can_go_on() => sink.reject(error)?,
            Err(error) => return Err(error),
        }
    }
}
