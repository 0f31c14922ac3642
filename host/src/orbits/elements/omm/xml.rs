//! OMM as XML, with a record in each `segment`. No declared entity is expanded.

use super::{LineCounter, Record, Sink, other_message, outside};
use crate::{Error, Result};
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;

const MAX_DEPTH: u32 = 64;

pub fn read(text: &str, sink: &mut Sink) -> Result<()> {
    let mut reader = Reader::from_str(text);
    let mut lines = LineCounter::new(text);
    let (mut record, mut content, mut depth) = (None, String::new(), 0);
    loop {
        let event = reader.read_event();
        let line = lines.at(reader.buffer_position() as usize);
        let path = sink.path;
        let broken = |cause: &dyn std::fmt::Display| {
            Error::at_line(path, line, format!("broken XML: {cause}"))
        };
        match event.map_err(|error| broken(&error))? {
            Event::Start(_) if depth == MAX_DEPTH => return Err(broken(&"nested too deeply")),
            Event::Start(tag) => {
                depth += 1;
                let name = tag.local_name().into_inner();
                content.clear();
                if name.eq_ignore_ascii_case("segment") {
                    record = Some(Record::new(line));
                }
                for attribute in tag.attributes().flatten() {
                    match (attribute.key.into_inner(), &mut record) {
                        ("id", None) if let Some(refusal) = other_message(&attribute.value) => {
                            return Err(Error::at_line(path, line, refusal));
                        }
                        ("units", Some(record)) => record.check_unit(name, &attribute.value, line),
                        _ => {}
                    }
                }
            }
            Event::End(tag) => {
                depth -= 1;
                let name = tag.local_name().into_inner();
                if let Some(ended) = record.take_if(|_| name.eq_ignore_ascii_case("segment")) {
                    ended.put_in(sink)?;
                } else if let Some(record) = &mut record {
                    record.set(name, &content, line);
                }
            }
            Event::Text(text) if depth == 0 => {
                let text = text.xml10_content();
                let stray = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
                if !stray.is_empty() {
                    let line = line.saturating_sub(stray.matches('\n').count() as u64);
                    return Err(outside(path, line, stray, "XML"));
                }
            }
            Event::Text(text) => content += &text.xml10_content(),
            Event::CData(text) => content += &text.xml10_content(),
            Event::GeneralRef(name) => {
                content += &unescape(&format!("&{};", name.xml10_content()))
                    .map_err(|error| broken(&error))?;
            }
            Event::Eof if depth > 0 => return Err(broken(&"the file is cut short")),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
