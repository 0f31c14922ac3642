//! Element sets, from TLE and OMM files.

mod omm;
mod tle;

use super::MAX_ORBITS;
use crate::device::require;
use crate::files::read_text;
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
    pub skipped: Vec<String>,
    /// How many were left out.
    pub skipped_count: u64,
}

impl Catalogue {
    /// Reads TLE, 3LE and OMM (JSON, CSV, XML, KVN) files, telling them apart by their content.
    pub fn read(paths: &[impl AsRef<Path>], options: ReadOptions) -> Result<Self> {
        require!(!paths.is_empty(), "no element file was given");
        let mut catalogue = Self::default();
        for path in paths {
            catalogue.add(
                path.as_ref(),
                &read_text(path.as_ref(), MAX_FILE_MEGABYTES)?,
                options,
            )?;
        }
        Ok(catalogue)
    }

    /// Reads text that is in any of those formats. Errors name it as `origin`.
    pub fn parse(origin: &str, text: &str, options: ReadOptions) -> Result<Self> {
        let mut catalogue = Self::default();
        catalogue.add(origin.as_ref(), text, options).map(|()| catalogue)
    }

    fn add(&mut self, path: &Path, text: &str, options: ReadOptions) -> Result<()> {
        let (sets_before, skipped_before) = (self.sets.len(), self.skipped_count);
        let mut sink = Sink { path, options, catalogue: self };
        match omm::reader_for(text) {
            Some(read) => read(text, &mut sink)?,
            None => tle::read(text, &mut sink)?,
        }
        match (self.sets.len() - sets_before, self.skipped_count - skipped_before) {
            (0, 0) => Err(Error::in_file(path, "it holds no TLE or OMM element set")),
            (0, bad) => {
                Err(Error::in_file(path, format!("all of its {bad} records are malformed")))
            }
            _ => Ok(()),
        }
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
    catalogue: &'a mut Catalogue,
}

/// A bad record: a line, and what is wrong there.
type Malformed = (u64, String);

impl Sink<'_> {
    fn take(&mut self, record: Result<ElementSet, Malformed>) -> Result<()> {
        match record {
            Ok(set) => self.catalogue.sets.push(set),
            Err((line, cause)) => self.reject(Error::at_line(self.path, line, cause))?,
        }
        require!(
            self.catalogue.sets.len() <= MAX_ORBITS,
            "{}: over the limit of {MAX_ORBITS} element sets",
            self.path.display()
        );
        Ok(())
    }

    fn reject(&mut self, error: Error) -> Result<()> {
        require!(self.options.skip_bad, "{error} (--skip-bad goes on without such records)");
        self.catalogue.skipped_count += 1;
        if self.catalogue.skipped.len() < 20 {
            self.catalogue.skipped.push(error.to_string());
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
        "" | "0" | "1" | "2" | "3" => Ok(()),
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
