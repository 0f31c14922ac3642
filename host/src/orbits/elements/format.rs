//! Detecting the format of a file of element sets: two-line element sets (TLEs), or an Orbit
//! Mean-Elements Message (OMM) in one of four encodings. A file must keep to one format.

use super::{Sink, numbered_lines, omm, tle};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "UPPERCASE")]
enum Format {
    Tle,
    Kvn,
    Csv,
    Json,
    Xml,
}

impl Format {
    /// The format that a line shows, if it shows one.
    fn of(line: &str) -> Option<Self> {
        let mut inner = line.trim_start_matches(['[', ' ']).chars().filter(|c| *c != ' ');
        let is_tag = |name| line.starts_with('<') && line.to_ascii_lowercase().contains(name);
        match () {
            () if tle::line_kind(line).is_some() => Some(Self::Tle),
            () if inner.next() == Some('{') && matches!(inner.next(), None | Some('"')) => {
                Some(Self::Json)
            }
            () if ["<?xml", "ndm", "omm", "segment"].into_iter().any(is_tag) => Some(Self::Xml),
            () if omm::kvn::is_keyed(line) => Some(Self::Kvn),
            () if omm::csv::is_header_line(line) => Some(Self::Csv),
            () => None,
        }
    }
}

/// The advice for a file that mixes formats.
pub const ONE_FORMAT: &str = "put each format in a file of its own, and give all the files";

/// Reads a text in the format of the first line that shows one.
pub fn read(text: &str, sink: &mut Sink) -> Result<()> {
    let mut shown = numbered_lines(text).filter_map(|(at, line)| Some((at, Format::of(line)?)));
    let format =
        shown.next().map(|(_, format)| format).unwrap_or(match text.trim_start().chars().next() {
            Some('[' | '{') => Format::Json,
            Some('<') => Format::Xml,
            _ => Format::Tle,
        });
    // JSON and XML may quote a TLE, and their parsers find what is outside them.
    if !matches!(format, Format::Json | Format::Xml)
        && let Some((line, other)) = shown.find(|(_, other)| *other != format)
    {
        let cause = format!("{other} follows {format}; {ONE_FORMAT}");
        return Err(Error::at_line(sink.path, line, cause));
    }
    match format {
        Format::Tle => tle::read(text, sink),
        Format::Kvn => omm::kvn::read(text, sink),
        Format::Csv => omm::csv::read(text, sink),
        Format::Json => omm::json::read(text, sink),
        Format::Xml => omm::xml::read(text, sink),
    }
}
