//! OMM as `KEY = value` lines.

use super::{Record, Sink, key_index, numbered_lines};
use crate::Result;

const VERSION: &str = "CCSDS_OMM_VERS";

/// Whether a line with this key shows that a file is KVN.
pub fn is_key(key: &str) -> bool {
    key == VERSION || key_index(key).is_some()
}

pub fn read(text: &str, sink: &mut Sink) -> Result<()> {
    let mut record = Record::new(1);
    for (number, line) in numbered_lines(text) {
        let Some((key, value)) = line.split_once('=') else { continue };
        let key = key.trim().to_ascii_uppercase();
        // A record begins with its version or, in a file without those, with a key seen before.
        if key == VERSION || key_index(&key).is_some_and(|index| record.values[index].is_some()) {
            let ended = std::mem::replace(&mut record, Record::new(number));
            if !ended.is_empty() {
                sink.take(ended.element_set())?;
            }
        }
        // Units may follow a number in brackets, but a name can have brackets of its own.
        let bare =
            value.split_once('[').filter(|_| key != "OBJECT_NAME").map_or(value, |(bare, _)| bare);
        record.set(&key, bare, number);
    }
    sink.take(record.element_set())
}
