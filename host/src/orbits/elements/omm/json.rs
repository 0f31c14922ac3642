//! OMM as JSON: objects or arrays of them, whose numbers are bare or quoted.

use super::{LineCounter, Record, Sink, outside};
use crate::{Error, Result};
use serde::de::{Deserialize, Deserializer as _, MapAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;
use std::fmt;

pub fn read(text: &str, sink: &mut Sink) -> Result<()> {
    let path = sink.path;
    let broken = |error: serde_json::Error| {
        Error::at_line(path, error.line() as u64, format!("broken JSON: {error}"))
    };
    let mut lines = LineCounter::new(text);
    let mut take = |raw: &RawValue| {
        let line = lines.at(raw.get().as_ptr().addr() - text.as_ptr().addr());
        match Deserializer::from_str(raw.get()).deserialize_map(Fields(Record::new(line))) {
            Ok(record) => record.put_in(sink),
            Err(_) => sink.take(line, Err((line, "a record is not a JSON object".into()))),
        }
    };
    let mut documents = Deserializer::from_str(text).into_iter::<&RawValue>();
    loop {
        let rest = text[documents.byte_offset()..].trim_start();
        if !rest.is_empty() && !rest.starts_with(['[', '{']) {
            let line = LineCounter::new(text).at(text.len() - rest.len());
            return Err(outside(path, line, rest, "JSON"));
        }
        let Some(document) = documents.next() else { return Ok(()) };
        let document = document.map_err(broken)?;
        match document.get().strip_prefix('[') {
            Some(inside) => elements(inside).try_for_each(&mut take)?,
            None => take(document)?,
        }
    }
}

/// The elements of a valid array, one at a time. `rest` is what follows its opening bracket.
fn elements(mut rest: &str) -> impl Iterator<Item = &RawValue> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches([',', ' ', '\t', '\r', '\n']);
        // The array's syntax has been checked, so only its closing bracket is no value.
        let element = <&RawValue>::deserialize(&mut Deserializer::from_str(rest)).ok()?;
        rest = &rest[element.get().len()..];
        Some(element)
    })
}

/// Fills a record from an object, keeping each number's own digits.
struct Fields(Record);

impl<'de> Visitor<'de> for Fields {
    type Value = Record;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Record, A::Error> {
        while let Some((key, value)) = object.next_entry::<String, &RawValue>()? {
            let text = serde_json::from_str::<Option<String>>(value.get());
            let text = text.map_or_else(|_| value.get().into(), Option::unwrap_or_default);
            self.0.set(&key, &text, self.0.line);
        }
        Ok(self.0)
    }
}
