//! OMM as JSON: objects or arrays of them, whose numbers are bare or quoted.

use super::{LineCounter, Record, Sink, outside};
use crate::{Error, Result};
use serde::Deserializer as _;
use serde::de::{MapAccess, SeqAccess, Visitor};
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
        if document.get().starts_with('[') {
            Deserializer::from_str(document.get())
                .deserialize_seq(Each(&mut take))
                .map_err(broken)??;
        } else {
            take(document)?;
        }
    }
}

/// Passes an array's elements to a function one at a time, without collecting them. After an error,
/// the rest are only checked for syntax.
struct Each<F>(F);

impl<'de, F: FnMut(&'de RawValue) -> Result<()>> Visitor<'de> for Each<F> {
    type Value = Result<()>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut array: A) -> Result<Result<()>, A::Error> {
        let mut result = Ok(());
        while let Some(element) = array.next_element()? {
            result = result.and_then(|()| self.0(element));
        }
        Ok(result)
    }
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
