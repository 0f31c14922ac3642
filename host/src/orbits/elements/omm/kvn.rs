//! OMM in keyword-value notation (KVN): lines of `KEY = value`.

use super::{Record, Sink, key_index, numbered_lines, other_message};
use crate::{Error, Result};

const VERSION: &str = "CCSDS_OMM_VERS";

/// Whether a line shows that a file is KVN.
pub fn is_keyed(line: &str) -> bool {
    let key = line.split_once('=').map_or("", |(key, _)| key);
    key.to_ascii_uppercase().starts_with("CCSDS_") || key_index(key).is_some()
}

pub fn read(text: &str, sink: &mut Sink) -> Result<()> {
    let mut record = Record::new(1);
    for (number, line) in numbered_lines(text) {
        if line.starts_with("COMMENT") || line.starts_with('#') {
            continue;
        }
        let Some((key, value)) = line.split_once('=') else {
            sink.pass_over((number, line))?;
            continue;
        };
        let key = key.trim().to_ascii_uppercase();
        if let Some(refusal) = other_message(&key) {
            return Err(Error::at_line(sink.path, number, refusal));
        }
        // A record begins with its version or, in a file without those, with a key seen before.
        if key == VERSION || key_index(&key).is_some_and(|index| record.values[index].is_some()) {
            let ended = std::mem::replace(&mut record, Record::new(number));
            if !ended.is_empty() {
                ended.put_in(sink)?;
            }
        }
        // Units may follow a number in brackets, but a name can have brackets of its own.
        match value.split_once('[').filter(|_| key != "OBJECT_NAME") {
            Some((bare, unit)) => {
                record.set(&key, bare, number);
                record.check_unit(&key, unit.trim_end_matches(']'), number);
            }
            None => record.set(&key, value, number),
        }
    }
    record.put_in(sink)
}
