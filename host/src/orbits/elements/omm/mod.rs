//! CCSDS Orbit Mean-Elements Messages. Each encoding gives [`Record`]s, which are read alike.

mod csv;
mod json;
mod kvn;
mod xml;

use super::{
    ElementSet, Malformed, Sink, check_ephemeris_type, check_ranges, numbered_lines,
    parse_norad_id, tle,
};
use crate::Result;
use crate::files::parse_number;
use crate::time::parse_utc;
use samebits_kernels::orbit::MeanElements;

/// The reader of the encoding that the text is in, if it is an OMM.
pub fn reader_for(text: &str) -> Option<fn(&str, &mut Sink) -> Result<()>> {
    for (_, line) in numbered_lines(text).filter(|(_, line)| !line.is_empty()).take(200) {
        let line = line.to_ascii_uppercase();
        if tle::line_kind(&line).is_some() {
            return None;
        } else if text.trim_start().starts_with(['[', '{', '<']) {
            continue;
        } else if line.split_once('=').is_some_and(|(key, _)| kvn::is_key(key.trim())) {
            return Some(kvn::read);
        } else if line.contains("ECCENTRICITY") && line.contains("EPOCH") && !line.starts_with('#')
        {
            return Some(csv::read);
        }
    }
    match text.trim_start().chars().next()? {
        '[' | '{' => Some(json::read),
        '<' => Some(xml::read),
        _ => None,
    }
}

/// The keys that matter. Others are ignored.
const KEYS: [&str; 15] = [
    "OBJECT_NAME",
    "NORAD_CAT_ID",
    "CENTER_NAME",
    "REF_FRAME",
    "TIME_SYSTEM",
    "MEAN_ELEMENT_THEORY",
    "EPHEMERIS_TYPE",
    "EPOCH",
    "MEAN_MOTION",
    "ECCENTRICITY",
    "INCLINATION",
    "RA_OF_ASC_NODE",
    "ARG_OF_PERICENTER",
    "MEAN_ANOMALY",
    "BSTAR",
];

fn key_index(key: &str) -> Option<usize> {
    KEYS.iter().position(|known| known.eq_ignore_ascii_case(key.trim()))
}

/// One message's values, each with its line.
struct Record {
    line: u64,
    decimal_mark: char,
    values: [Option<(u64, String)>; KEYS.len()],
    repeated: Option<Malformed>,
}

impl Record {
    fn new(line: u64) -> Self {
        Self { line, decimal_mark: '.', values: Default::default(), repeated: None }
    }

    fn set(&mut self, key: &str, value: &str, line: u64) {
        if let Some(index) = key_index(key)
            && self.values[index].replace((line, value.trim().into())).is_some()
        {
            self.repeated = Some((line, format!("{} is given twice in one record", KEYS[index])));
        }
    }

    fn is_empty(&self) -> bool {
        self.values.iter().all(Option::is_none)
    }

    /// Reads a value, which is empty if the record lacks it.
    fn read<T>(
        &self,
        key: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, Malformed> {
        let given = key_index(key).and_then(|index| self.values[index].as_ref());
        let (line, text) = given.map_or((self.line, ""), |(line, text)| (*line, text));
        parse(text).map_err(|cause| match text {
            "" => (line, format!("the record has no {key}")),
            _ => (line, format!("{key}: {cause}")),
        })
    }

    fn element_set(self) -> Result<ElementSet, Malformed> {
        if let Some(fault) = self.repeated {
            return Err(fault);
        }
        for (key, allowed) in [
            ("MEAN_ELEMENT_THEORY", &["SGP4", "SGP/SGP4", "SDP4", "SGP4/SDP4", "TLE"][..]),
            ("CENTER_NAME", &["EARTH"]),
            ("REF_FRAME", &["TEME"]),
            ("TIME_SYSTEM", &["UTC"]),
        ] {
            self.read(key, |text| {
                match text.is_empty() || allowed.contains(&&*text.to_uppercase()) {
                    true => Ok(()),
                    false => Err(format!("`{text}` is not supported, only {}", allowed[0])),
                }
            })?;
        }
        self.read("EPHEMERIS_TYPE", |text| check_ephemeris_type(whole(text)))?;

        let number = |key| self.read(key, |text| parse_number(text, self.decimal_mark));
        let elements = MeanElements {
            epoch: self.read("EPOCH", epoch)?,
            mean_motion: number("MEAN_MOTION")?,
            eccentricity: number("ECCENTRICITY")?,
            inclination_deg: number("INCLINATION")?,
            node_deg: number("RA_OF_ASC_NODE")?,
            perigee_deg: number("ARG_OF_PERICENTER")?,
            anomaly_deg: number("MEAN_ANOMALY")?,
            bstar: number("BSTAR")?,
        };
        check_ranges(&elements).map_err(|cause| (self.line, cause))?;
        let norad_id = self.read("NORAD_CAT_ID", |text| parse_norad_id(whole(text)))?;
        Ok(ElementSet {
            norad_id,
            name: self.read("OBJECT_NAME", |text| Ok(text.into()))?,
            elements,
        })
    }
}

/// A whole number without the `.0` that a data frame may have given it.
fn whole(text: &str) -> &str {
    text.strip_suffix(".0").unwrap_or(text)
}

/// A spreadsheet that drops the time of day, or its seconds, would move the satellite far.
fn epoch(text: &str) -> Result<i64, String> {
    let instant = parse_utc(text).map_err(|error| error.to_string())?;
    let clock = text.split_once(['T', 't', ' ']).map_or("", |(_, clock)| clock);
    match clock.split(['+', '-']).next().is_some_and(|clock| clock.matches(':').count() == 2) {
        true => Ok(instant),
        false => Err(format!("`{text}` has lost its time of day or its seconds")),
    }
}

/// Turns increasing byte offsets into line numbers.
struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: u64,
}

impl<'a> LineCounter<'a> {
    fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    fn at(&mut self, offset: usize) -> u64 {
        let passed = self.text.get(self.offset..offset).unwrap_or_default();
        self.line += passed.iter().filter(|&&byte| byte == b'\n').count() as u64;
        self.offset += passed.len();
        self.line
    }
}
