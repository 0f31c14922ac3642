//! Element sets, from TLE and OMM files.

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

/// One satellite's mean elements at one epoch.
#[derive(Clone, Debug, PartialEq)]
pub struct ElementSet {
    /// The catalogue number.
    pub norad_id: u32,
    /// Empty if the file gives none.
    pub name: String,
    /// The orbit.
    pub elements: MeanElements,
}

/// How strictly to read.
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
    /// Never empty once read.
    pub sets: Vec<ElementSet>,
    /// Why the first records that were left out were bad.
    pub skipped: Vec<Message>,
    /// How many were left out.
    pub skipped_count: u64,
}

impl Catalogue {
    /// Reads TLE, 3LE and OMM (JSON, CSV, XML, KVN) files, telling them apart by their content.
    pub fn read(files: &[impl Clone + Into<InputFile>], options: ReadOptions) -> Result<Self> {
        require!(!files.is_empty(), "no element file was given");
        let files: Vec<InputFile> = files.iter().cloned().map(Into::into).collect();
        let mut sink = Sink::new(options);
        for file in &files {
            sink.read(file.name(), &file.read(MAX_FILE_MEGABYTES)?)?;
        }
        sink.finish()
    }

    /// Reads text that is in any of those formats. Errors name it as `origin`.
    pub fn parse(origin: &str, text: &str, options: ReadOptions) -> Result<Self> {
        let mut sink = Sink::new(options);
        sink.read(origin.as_ref(), text)?;
        sink.finish()
    }

    /// The middle epoch, or the earlier of the two in the middle.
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

/// A bad record: a line, and what is wrong there.
type Malformed = (u64, Message);

impl<'a> Sink<'a> {
    fn new(options: ReadOptions) -> Self {
        Self { path: Path::new(""), options, catalogue: Catalogue::default(), origins: Vec::new() }
    }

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

    /// Passes over a line that is no part of a record, unless it has as many digits as half a TLE.
    fn pass_over(&mut self, (number, line): (u64, &str)) -> Result<()> {
        if line.bytes().filter(u8::is_ascii_digit).count() < 36 {
            return Ok(());
        }
        let cause = format!("`{}…` seems to hold elements, in no known form", excerpt(line));
        self.reject(Error::at_line(self.path, number, cause))
    }

    fn reject(&mut self, error: Error) -> Result<()> {
        let Error::Input(cause) = error else { return Err(error) };
        require!(
            self.options.skip_bad,
            cause + " (" + option("skip_bad") + " goes on without such records)"
        );
        self.catalogue.skipped_count += 1;
        if self.catalogue.skipped.len() < 20 {
            self.catalogue.skipped.push(cause);
        }
        Ok(())
    }
}

/// The lines of a text and their numbers, whichever of the three ways they end.
fn numbered_lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let lines = text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
    // Files that were joined keep their byte-order marks.
    (1..).zip(lines.map(|line| line.trim_start_matches('\u{feff}').trim()))
}

/// A catalogue number: up to nine digits, or Alpha-5.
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

/// Refuses what SGP4 was not fitted to, or cannot be set up for.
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
    match checks.into_iter().find(|(_, value, range)| !range.contains(value)) {
        Some((name, value, range)) => {
            Err(format!("the {name} {value} is outside {} to {}", range.start(), range.end()))
        }
        None => Ok(()),
    }
}
