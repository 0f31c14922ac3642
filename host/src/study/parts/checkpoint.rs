//! The checkpoint file, version 2. All its numbers are 64 bits, little-endian.
//!
//! The header is `MAGIC`, the version and the study's identity. Records follow, and are only ever
//! appended. Each has its first step, the step after its last, a count of words, those words, and a
//! CRC-32 of all that. Reading stops at a record that was cut short or fails its checksum.
//!
//! The file may end with a [`Draft`], which the next record or draft replaces. It is stored as a
//! record whose checksum has every bit inverted, and whose words start with its `done` and `units`.
//! Version 1 differs only in having no drafts.

use super::{Draft, Identity};
use crate::device::require;
use crate::{Error, Result};
use bytemuck::{cast_slice, cast_slice_mut};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

const MAGIC: &[u8; 16] = b"samebits parts\r\n";
const VERSION: u64 = 2;
/// The magic's 16 bytes, the version's 8 and the identity's 32.
const HEADER_BYTES: u64 = 56;
/// What precedes a record's words: two steps and a count.
const RECORD_HEAD_BYTES: u64 = 24;

/// An open checkpoint file, whose header matches the study.
pub struct Checkpoint {
    pub path: PathBuf,
    file: File,
    /// The length of the header and of the records read or written so far.
    valid_bytes: u64,
}

/// Where a record's words are in the file: their offset in bytes, and their count.
#[derive(Clone, Copy)]
pub struct Location {
    offset: u64,
    words: usize,
}

impl Location {
    /// Where the next record starts: after these words and their checksum.
    fn end(&self) -> u64 {
        self.offset + 8 * self.words as u64 + 8
    }
}

/// A record as it was read from the file.
pub struct Stored {
    pub steps: Range<u64>,
    pub location: Location,
    pub words: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Record,
    Draft,
}

fn checksum(kind: Kind, head: [u64; 3], words: &[&[u64]]) -> u64 {
    let mut crc = crc32fast::Hasher::new();
    crc.update(cast_slice(&head));
    words.iter().for_each(|words| crc.update(cast_slice(words)));
    let sum = u64::from(crc.finalize());
    if kind == Kind::Draft { !sum } else { sum }
}

impl Checkpoint {
    /// Opens a study's checkpoint for reading only.
    pub fn open(path: &Path, identity: &Identity) -> Result<Self> {
        Self::open_unchecked(path)?.checked(identity)
    }

    fn open_unchecked(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| Error::in_file(path, error))?;
        Ok(Self { path: path.into(), file, valid_bytes: HEADER_BYTES })
    }

    /// The identity that a file holds, if it is a checkpoint that this version reads.
    pub fn identity_in(path: &Path) -> Option<[u8; 32]> {
        Self::open_unchecked(path).ok()?.identity().ok()
    }

    /// Opens or creates a study's checkpoint for appending, and locks it against other runs.
    pub fn hold(path: &Path, identity: &Identity) -> Result<Self> {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
        let file =
            file.map_err(|error| Error::in_file(path, format!("cannot write there: {error}")))?;
        // Some shared file systems have no locks, which is no reason to stop.
        let is_taken = matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock));
        require!(!is_taken, "{}: another run is using this checkpoint", path.display());
        Self::started(path, file, identity)
    }

    /// Creates a checkpoint in an unnamed file, which is deleted when it is dropped.
    pub fn temporary(identity: &Identity) -> Result<Self> {
        let path = std::env::temp_dir();
        let file = tempfile::tempfile().map_err(|source| failed(&path, source))?;
        Self::started(&path, file, identity)
    }

    /// Writes the header if the file is empty, and then checks it.
    fn started(path: &Path, mut file: File, identity: &Identity) -> Result<Self> {
        if file.metadata().is_ok_and(|metadata| metadata.len() == 0) {
            let header = [&MAGIC[..], &VERSION.to_le_bytes(), &identity.bytes()].concat();
            file.write_all(&header).map_err(|source| failed(path, source))?;
        }
        Self { path: path.into(), file, valid_bytes: HEADER_BYTES }.checked(identity)
    }

    fn identity(&self) -> Result<[u8; 32]> {
        let (mut header, name) = ([0u64; 7], self.path.display());
        let is_ours =
            self.read_at(0, &mut header).is_ok() && cast_slice::<_, u8>(&header[..2]) == MAGIC;
        require!(is_ours, "{name}: this is not a samebits checkpoint");
        require!(
            (1..=VERSION).contains(&header[2]),
            "{name}: this samebits reads versions up to {VERSION}, not {}",
            header[2]
        );
        Ok(bytemuck::pod_read_unaligned(cast_slice(&header[3..])))
    }

    fn checked(self, identity: &Identity) -> Result<Self> {
        require!(
            self.identity()? == identity.bytes(),
            "{}: this checkpoint is of a run with other input or settings",
            self.path.display()
        );
        Ok(self)
    }

    fn read_at(&self, offset: u64, into: &mut [u64]) -> io::Result<()> {
        (&self.file).seek(SeekFrom::Start(offset))?;
        (&self.file).read_exact(cast_slice_mut(into))
    }

    /// Reads a record's words.
    pub fn read(&self, location: Location) -> Result<Vec<u64>> {
        let mut words = vec![0; location.words];
        self.read_at(location.offset, &mut words)
            .map_err(|error| Error::in_file(&self.path, error))?;
        Ok(words)
    }

    /// Reads the next record, if there is an intact one.
    pub fn next_record(&mut self) -> Result<Option<Stored>> {
        Ok(self.peek(Kind::Record)?.inspect(|record| self.valid_bytes = record.location.end()))
    }

    /// The draft that follows the last record that was read, if there is one.
    pub fn draft(&self) -> Result<Option<Draft>> {
        let Some(Stored { steps, words, .. }) = self.peek(Kind::Draft)? else { return Ok(None) };
        let [done, units, ref words @ ..] = words[..] else { return Ok(None) };
        let draft =
            Draft { steps, done: done as usize, units: units as usize, words: words.into() };
        Ok((!draft.steps.is_empty() && done < units).then_some(draft))
    }

    /// Reads what follows the valid bytes, if it is intact and of that kind, without moving past
    /// it.
    fn peek(&self, kind: Kind) -> Result<Option<Stored>> {
        let unreadable = |error| Error::in_file(&self.path, error);
        let size = self.file.metadata().map_err(unreadable)?.len();
        // The room for words, after three for the record's head and one for its checksum.
        let Some(room) = (size.saturating_sub(self.valid_bytes) / 8).checked_sub(4) else {
            return Ok(None);
        };
        let (mut head, mut stored_sum) = ([0; 3], [0]);
        self.read_at(self.valid_bytes, &mut head).map_err(unreadable)?;
        let [start, end, count] = head;
        if count > room {
            return Ok(None);
        }
        let location =
            Location { offset: self.valid_bytes + RECORD_HEAD_BYTES, words: count as usize };
        let words = self.read(location)?;
        self.read_at(location.end() - 8, &mut stored_sum).map_err(unreadable)?;
        let is_intact = stored_sum == [checksum(kind, head, &[&words])];
        Ok(is_intact.then_some(Stored { steps: start..end, location, words }))
    }

    /// Adds a record after the last that was read or added.
    pub fn append(&mut self, steps: &Range<u64>, words: &[u64]) -> Result<Location> {
        let location = self.write(Kind::Record, steps, &[words])?;
        self.valid_bytes = location.end();
        Ok(location)
    }

    /// Writes a draft after the last record. Whatever is written next replaces it.
    pub fn write_draft(&mut self, draft: &Draft) -> Result<()> {
        // The file may have been started as version 1.
        (self.file.seek(SeekFrom::Start(MAGIC.len() as u64)))
            .and_then(|_| self.file.write_all(&VERSION.to_le_bytes()))
            .map_err(|source| failed(&self.path, source))?;
        let counts = [draft.done as u64, draft.units as u64];
        self.write(Kind::Draft, &draft.steps, &[&counts, &draft.words]).map(drop)
    }

    /// Replaces all that follows the valid bytes with one record, whose words are given in pieces.
    fn write(&mut self, kind: Kind, steps: &Range<u64>, words: &[&[u64]]) -> Result<Location> {
        let count: usize = words.iter().map(|words| words.len()).sum();
        let head = [steps.start, steps.end, count as u64];
        let sum = [checksum(kind, head, words)];
        let mut write = || {
            self.file.set_len(self.valid_bytes)?;
            self.file.seek(SeekFrom::Start(self.valid_bytes))?;
            ([&[&head[..]], words, &[&sum]].concat().iter())
                .try_for_each(|words| self.file.write_all(cast_slice(words)))
        };
        write().map_err(|source| failed(&self.path, source))?;
        Ok(Location { offset: self.valid_bytes + RECORD_HEAD_BYTES, words: count })
    }

    /// Waits until the records are on the disk.
    pub fn sync(&self) -> Result<()> {
        self.file.sync_data().map_err(|source| failed(&self.path, source))
    }
}

fn failed(path: &Path, source: io::Error) -> Error {
    Error::Output { target: path.display().to_string(), source }
}
