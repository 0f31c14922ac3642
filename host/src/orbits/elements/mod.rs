//! Reading element sets: the orbits of tracked satellites, as the SGP4 model takes them.
//!
//! They come as two-line element sets (TLE), which with a line for the name are called 3LE, or as
//! Orbit Mean-elements Messages (OMM) in JSON, CSV, XML or key-value notation (KVN).

mod format;
mod histories;
mod omm;
mod tle;

pub(super) use histories::Histories;

use super::MAX_ORBITS;
use crate::device::{Message, option, require};
use crate::files::rows::error_at_line;
use crate::files::{InputFile, excerpt};
use crate::{Error, Result};
use samebits_kernels::orbit::MeanElements;
use std::path::Path;

const MAX_FILE_MEGABYTES: u64 = 256;
/// How many malformed records are described in [`Catalogue::skipped`].
const MAX_DESCRIBED: usize = 20;

/// One satellite's mean elements at one epoch.
#[derive(Clone, Debug, PartialEq)]
pub struct ElementSet {
    /// The satellite's NORAD catalogue number.
    pub norad_id: u32,
    /// The satellite's name; empty if the file gives none.
    pub name: String,
    /// The orbit.
    pub elements: MeanElements,
}

/// How strictly [`Catalogue::read`] treats faults in a file.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions {
    /// Leave out a malformed record, and note it in [`Catalogue::skipped`], instead of failing.
    pub skip_bad: bool,
    /// Accept TLE lines whose checksum is wrong or missing.
    pub ignore_checksums: bool,
}

/// The element sets of some files, in the order read.
#[derive(Debug, Default)]
pub struct Catalogue {
    /// The element sets. [`Catalogue::read`] gives at least one.
    pub sets: Vec<ElementSet>,
    /// What was wrong with each of the first 20 records that were left out as malformed.
    pub skipped: Vec<Message>,
    /// How many records were left out in all.
    pub skipped_count: u64,
}

impl Catalogue {
    /// Reads files of two-line element sets (TLE), or of Orbit Mean-elements Messages (OMM) as
    /// JSON, CSV, XML or KVN. Each file's format is told from its content.
    pub fn read(files: &[impl Clone + Into<InputFile>], options: ReadOptions) -> Result<Self> {
        require!(!files.is_empty(), "no element file was given");
        let files: Vec<InputFile> = files.iter().cloned().map(Into::into).collect();
        let (catalogue, origins) = Default::default();
        let mut sink = Sink { path: Path::new(""), options, catalogue, origins };
        for file in &files {
            sink.read(file.name(), &file.read(MAX_FILE_MEGABYTES)?)?;
        }
        sink.finish()
    }

    /// The median of the sets' epochs, or the earlier of the two in the middle. `None` if there are
    /// no sets.
    pub fn median_epoch(&self) -> Option<i64> {
        let mut epochs: Vec<i64> = self.sets.iter().map(|set| set.elements.epoch).collect();
        let middle = epochs.len().checked_sub(1)? / 2;
        Some(*epochs.select_nth_unstable(middle).1)
    }
}

/// Where a format's reader puts each record, good or bad.
struct Sink<'a> {
    path: &'a Path,
    options: ReadOptions,
    catalogue: Catalogue,
    /// The file and line of each set.
    origins: Vec<(&'a Path, u64)>,
}

/// A malformed record: the number of the line at fault, and what is wrong there.
type Malformed = (u64, Message);

impl<'a> Sink<'a> {
    fn read(&mut self, path: &'a Path, text: &str) -> Result<()> {
        let (sets_before, skipped_before) = (self.origins.len(), self.catalogue.skipped_count);
        self.path = path;
        format::read(text, self)?;
        match (self.origins.len() - sets_before, self.catalogue.skipped_count - skipped_before) {
            (0, 0) => Err(Error::in_file(path, "it holds no TLE or OMM element set")),
            (0, bad) => {
                Err(Error::in_file(path, format!("all of its {bad} records are malformed")))
            }
            _ => Ok(()),
        }
    }

    /// Returns the catalogue, unless sets that share a number cannot be assigned to satellites.
    fn finish(self) -> Result<Catalogue> {
        let sets = &self.catalogue.sets;
        let Some(doubtful) = Histories::of(sets).doubtful else { return Ok(self.catalogue) };
        let (path, line) = self.origins[sets.iter().position(|set| set == doubtful).unwrap_or(0)];
        let cause = format!(
            "the sets numbered {} are not of one satellite, and nothing tells whose each is; give each satellite its own name or number",
            doubtful.norad_id
        );
        Err(Error::at_line(path, line, cause))
    }

    /// Takes the record that starts on a line.
    fn take(&mut self, line: u64, record: Result<ElementSet, Malformed>) -> Result<()> {
        match record {
            Ok(set) => {
                self.catalogue.sets.push(set);
                self.origins.push((self.path, line));
            }
            Err((line, cause)) => self.reject(error_at_line(self.path, line, cause))?,
        }
        require!(
            self.catalogue.sets.len() <= MAX_ORBITS,
            "{}: over the limit of {MAX_ORBITS} element sets",
            self.path.display()
        );
        Ok(())
    }

    /// Skips a line that is no part of a record. One with 36 digits, about half of a TLE's, may be
    /// a damaged record, and is rejected instead.
    fn pass_over(&mut self, (number, line): (u64, &str)) -> Result<()> {
        if line.bytes().filter(u8::is_ascii_digit).count() < 36 {
            return Ok(());
        }
        let cause = format!("`{}…` seems to hold elements, in no known form", excerpt(line));
        self.reject(Error::at_line(self.path, number, cause))
    }

    /// Notes a malformed record if those are to be skipped, and otherwise fails.
    fn reject(&mut self, error: Error) -> Result<()> {
        let Error::Input(cause) = error else { return Err(error) };
        require!(
            self.options.skip_bad,
            cause + " (" + option("skip_bad") + " goes on without such records)"
        );
        self.catalogue.skipped_count += 1;
        if self.catalogue.skipped.len() < MAX_DESCRIBED {
            self.catalogue.skipped.push(cause);
        }
        Ok(())
    }
}

/// The trimmed lines of a text with their numbers. A line may end in LF, CR LF or CR.
fn numbered_lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let lines = text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
    // Files that were joined keep their byte-order marks.
    (1..).zip(lines.map(|line| line.trim_start_matches('\u{feff}').trim()))
}

/// Reads a catalogue number of up to nine digits, or one in Alpha-5, where a letter stands for the
/// first two of six digits: `A0000` is 100000.
fn parse_norad_id(text: &str) -> Result<u32, String> {
    const LETTERS: &str = "ABCDEFGHJKLMNPQRSTUVWXYZ";
    let digits =
        |text: &str| text.parse().ok().filter(|_| text.len() <= 9 && !text.starts_with('+'));
    let alpha5 = || {
        let (letter, rest) = text.split_at_checked(1).filter(|_| text.len() == 5)?;
        Some((LETTERS.find(&letter.to_ascii_uppercase())? as u32 + 10) * 10_000 + digits(rest)?)
    };
    digits(text).or_else(alpha5).ok_or_else(|| format!("`{text}` is not a catalogue number"))
}

/// Refuses elements that were fitted for a model other than SGP4.
fn check_ephemeris_type(kind: &str) -> Result<(), String> {
    match kind {
        "" | "0" | "1" => Ok(()),
        // Some programs number the theories otherwise, and write 2 or 3 on ordinary sets.
        "2" => Err("ephemeris type 2 holds Brouwer's mean motion, and SGP4 takes Kozai's; get the set as type 0, or mark it 0 if it is Kozai's".into()),
        "3" => Err("ephemeris type 3 is of another theory, PPT3; get the set as type 0, or mark it 0 if it was fitted for SGP4".into()),
        "4" => Err("these are SGP4-XP elements (ephemeris type 4), which SGP4 cannot use".into()),
        _ => Err(format!("the ephemeris type `{kind}` is not SGP4's")),
    }
}

/// Refuses elements that SGP4 cannot be initialised with.
fn check_ranges(elements: &MeanElements) -> Result<(), String> {
    let checks = [
        ("mean motion", elements.mean_motion, 1e-8..=20.0),
        ("eccentricity", elements.eccentricity, 0.0..=0.999_999_9),
        ("inclination", elements.inclination_deg, 0.0..=180.0),
        ("node", elements.node_deg, -360.0..=360.0),
        ("argument of perigee", elements.perigee_deg, -360.0..=360.0),
        ("mean anomaly", elements.anomaly_deg, -360.0..=360.0),
        ("B*", elements.bstar, -1e9..=1e9),
    ];
    let outside = checks.into_iter().find(|(_, value, range)| !range.contains(value));
    outside.map_or(Ok(()), |(name, value, range)| {
        Err(format!("the {name} {value} is outside {} to {}", range.start(), range.end()))
    })
}
