//! OMM as a table, with a record in each row.

use super::{KEYS, Record, Sink};
use crate::Result;
use crate::files::TableReader;

pub fn read(text: &str, sink: &mut Sink) -> Result<()> {
    let is_header = |names: &[String]| {
        ["epoch", "eccentricity"].iter().all(|key| names.iter().any(|name| name == key))
    };
    let mut table =
        TableReader::new(sink.path, text.as_bytes(), "EPOCH and ECCENTRICITY", is_header)?;
    let mut columns = Vec::new();
    for key in KEYS {
        columns.extend(table.column(&[&key.to_lowercase()])?.map(|column| (key, column)));
    }
    loop {
        match table.advance() {
            Ok(true) => {
                let mut record =
                    Record { decimal_mark: table.decimal_mark(), ..Record::new(table.line()) };
                columns
                    .iter()
                    .for_each(|&(key, column)| record.set(key, table.text(column), table.line()));
                sink.take(record.element_set())?;
            }
            Ok(false) => return Ok(()),
            Err(error) if table.can_go_on() => sink.reject(error)?,
            Err(error) => return Err(error),
        }
    }
}
