//! The Orbit Mean-Elements Message (OMM) of the Consultative Committee for Space Data Systems
//! (CCSDS). The reader of each encoding fills in [`Record`]s, which are all interpreted here.

pub mod csv;
pub mod json;
pub mod kvn;
pub mod xml;

use super::format::ONE_FORMAT;
use super::tle::{self, Parsed};
use super::{
    ElementSet, Malformed, Sink, check_ephemeris_type, check_ranges, numbered_lines, parse_norad_id,
};
use crate::files::{excerpt, parse_number};
use crate::time::{SECOND, parse_utc};
use crate::{Error, Result};
use samebits_kernels::orbit::MeanElements;
use std::path::Path;

/// The keys that are read. All others are ignored.
const KEYS: [&str; 20] = [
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
    // Space-Track's older records keep the epoch's fraction of a second apart.
    "EPOCH_MICROSECONDS",
    // A record that has no elements of its own may wrap a TLE.
    "TLE_LINE0",
    "TLE_LINE1",
    "TLE_LINE2",
    "NAME",
];

/// What other services, such as SatNOGS, call the lines of a TLE.
const ALIASES: [(&str, [&str; 2]); 3] = [
    ("TLE_LINE0", ["TLE0", "LINE0"]),
    ("TLE_LINE1", ["TLE1", "LINE1"]),
    ("TLE_LINE2", ["TLE2", "LINE2"]),
];

fn key_index(key: &str) -> Option<usize> {
    let key = key.trim();
    let alias = ALIASES.iter().find(|(_, names)| names.iter().any(|n| n.eq_ignore_ascii_case(key)));
    KEYS.iter().position(|known| known.eq_ignore_ascii_case(alias.map_or(key, |alias| alias.0)))
}

/// The error message if a version key, such as `CCSDS_OEM_VERS`, is not that of an OMM.
fn other_message(version_key: &str) -> Option<String> {
    let kind = version_key.strip_prefix("CCSDS_")?.strip_suffix("_VERS")?;
    (kind != "OMM").then(|| {
        format!("this is a CCSDS {kind}, which holds no SGP4 mean elements; give an OMM or a TLE")
    })
}

/// The error for stray text before or after a JSON or XML document.
fn outside(path: &Path, line: u64, text: &str, format: &str) -> Error {
    let text = excerpt(text.trim().lines().next().unwrap_or_default());
    let cause = format!("`{text}` is outside the {format}; remove it, or {ONE_FORMAT}");
    Error::at_line(path, line, cause)
}

/// One message's values, each with its line.
struct Record {
    line: u64,
    decimal_mark: char,
    /// The line and text of each of [`KEYS`].
    values: [Option<(u64, String)>; KEYS.len()],
    /// A fault found while the record was filled in, which is reported when it ends.
    fault: Option<Malformed>,
}

impl Record {
    fn new(line: u64) -> Self {
        Self { line, decimal_mark: '.', values: Default::default(), fault: None }
    }

    fn set(&mut self, key: &str, value: &str, line: u64) {
        if let Some(index) = key_index(key)
            && self.values[index].replace((line, value.trim().into())).is_some()
        {
            self.fault =
                Some((line, format!("{} is given twice in one record", KEYS[index]).into()));
        }
    }

    /// Checks a unit that a message states. The standard fixes the units, so any other is a fault.
    fn check_unit(&mut self, key: &str, unit: &str, line: u64) {
        let is_known =
            ["deg", "rev/day", "1/ER"].iter().any(|own| own.eq_ignore_ascii_case(unit.trim()));
        if key_index(key).is_some() && !is_known {
            let cure = "an OMM is in UTC, deg, rev/day and 1/ER";
            self.fault = Some((line, format!("{key} is given in `{unit}`; {cure}").into()));
        }
    }

    /// The line and text of a key's value. The text is empty if the record lacks the key.
    fn get(&self, key: &str) -> (u64, &str) {
        let given = key_index(key).and_then(|index| self.values[index].as_ref());
        given.map_or((self.line, ""), |(line, text)| (*line, text))
    }

    fn is_empty(&self) -> bool {
        self.values.iter().all(Option::is_none)
    }

    fn read<T>(&self, key: &str, parse: impl Fn(&str) -> Result<T, String>) -> Parsed<T> {
        let (line, text) = self.get(key);
        parse(text).map_err(|cause| match text {
            "" => (line, format!("the record has no {key}").into()),
            _ => (line, format!("{key}: {cause}").into()),
        })
    }

    fn put_in(self, sink: &mut Sink) -> Result<()> {
        sink.take(self.line, self.element_set(sink.options.ignore_checksums))
    }

    fn element_set(&self, ignore_checksums: bool) -> Parsed<ElementSet> {
        self.fault.clone().map_or(Ok(()), Err)?;
        let mut names = ["OBJECT_NAME", "TLE_LINE0", "NAME"].into_iter().map(|key| self.get(key).1);
        let name = names.find(|name| !name.is_empty()).unwrap_or_default();
        if self.get("MEAN_MOTION").1.is_empty() && !self.get("TLE_LINE1").1.is_empty() {
            let lines = [self.get("TLE_LINE1"), self.get("TLE_LINE2")];
            return tle::parse(name, lines, ignore_checksums);
        }
        for (key, allowed) in [
            ("MEAN_ELEMENT_THEORY", &["SGP4", "SGP/SGP4", "SDP4", "SGP4/SDP4", "TLE"][..]),
            ("CENTER_NAME", &["EARTH"]),
            ("REF_FRAME", &["TEME"]),
            ("TIME_SYSTEM", &["UTC"]),
        ] {
            let (line, text) = self.get(key);
            if !text.is_empty() && !allowed.contains(&&*text.to_uppercase()) {
                let cause = format!("{key}: `{text}` is not supported, only {}", allowed[0]);
                return Err((line, cause.into()));
            }
        }
        self.read("EPHEMERIS_TYPE", |text| check_ephemeris_type(whole(text)))?;

        let number = |key| self.read(key, |text| parse_number(text, self.decimal_mark));
        let microseconds = self.read("EPOCH_MICROSECONDS", |text| match whole(text).parse() {
            Ok(count @ 0..1_000_000) => Ok(count),
            _ if text.is_empty() => Ok(0),
            _ => Err(format!("`{text}` is not from 0 to 999999")),
        })?;
        let epoch = self.read("EPOCH", epoch)?;
        let elements = MeanElements {
            epoch: if epoch % SECOND == 0 { epoch + 1000 * microseconds } else { epoch },
            mean_motion: number("MEAN_MOTION")?,
            eccentricity: number("ECCENTRICITY")?,
            inclination_deg: number("INCLINATION")?,
            node_deg: number("RA_OF_ASC_NODE")?,
            perigee_deg: number("ARG_OF_PERICENTER")?,
            anomaly_deg: number("MEAN_ANOMALY")?,
            bstar: number("BSTAR")?,
        };
        check_ranges(&elements).map_err(|cause| (self.line, cause.into()))?;
        let norad_id = self.read("NORAD_CAT_ID", |text| parse_norad_id(whole(text)))?;
        Ok(ElementSet { norad_id, name: name.into(), elements })
    }
}

/// A whole number without the `.0` that a data frame may have given it.
fn whole(text: &str) -> &str {
    text.strip_suffix(".0").unwrap_or(text)
}

/// Reads an epoch, which must have a time of day with seconds. Spreadsheets drop those, and a
/// satellite travels kilometres in a second.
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
