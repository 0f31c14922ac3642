//! The checkpoint file, version 2.
//!
//! It is `MAGIC`, the version and the study's identity, then records that are only ever appended:
//! the first step, the step after the last, a count of words, those words, and a CRC-32 of all
//! that. Numbers are 64 bits, little-endian. A record that was cut short ends the file.
//!
//! The file may end with a [`Draft`], which the next record or draft replaces. It is a record whose
//! checksum has every bit inverted, and whose words start with its `done` and `units`. Version 1 is
//! the same without drafts.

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
const HEADER: u64 = 56;

pub struct Checkpoint {
    pub path: PathBuf,
    file: File,
    /// The bytes that are known to be good.
    len: u64,
}

/// Where a record's words are.
#[derive(Clone, Copy)]
pub struct Place {
    offset: u64,
    words: usize,
}

impl Place {
    /// Where the next record starts: after these words and their checksum.
    fn end(&self) -> u64 {
        self.offset + 8 * self.words as u64 + 8
    }
}

/// A record's steps, place and words.
type Stored = (Range<u64>, Place, Vec<u64>);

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
    /// Opens a file to read.
    pub fn open(path: &Path, identity: &Identity) -> Result<Self> {
        let file = File::open(path).map_err(|error| Error::in_file(path, error))?;
        Self { path: path.into(), file, len: HEADER }.checked(identity)
    }

    /// The identity that a file holds, if it is a checkpoint that this version reads.
    pub fn identity_in(path: &Path) -> Option<[u8; 32]> {
        Self { path: path.into(), file: File::open(path).ok()?, len: HEADER }.identity().ok()
    }

    /// Opens or starts a file to add to, which no other run can then do.
    pub fn hold(path: &Path, identity: &Identity) -> Result<Self> {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
        let file =
            file.map_err(|error| Error::in_file(path, format!("cannot write there: {error}")))?;
        // Some shared file systems have no locks, which is no reason to stop.
        let is_taken = matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock));
        require!(!is_taken, "{}: another run is using this checkpoint", path.display());
        Self::started(path, file, identity)
    }

    /// A file with no name, which goes when it is dropped.
    pub fn temporary(identity: &Identity) -> Result<Self> {
        let path = std::env::temp_dir();
        let file = tempfile::tempfile().map_err(|source| failed(&path, source))?;
        Self::started(&path, file, identity)
    }

    fn started(path: &Path, mut file: File, identity: &Identity) -> Result<Self> {
        if file.metadata().is_ok_and(|metadata| metadata.len() == 0) {
            let header = [&MAGIC[..], &VERSION.to_le_bytes(), &identity.bytes()].concat();
            file.write_all(&header).map_err(|source| failed(path, source))?;
        }
        Self { path: path.into(), file, len: HEADER }.checked(identity)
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

    /// A record's words.
    pub fn read(&self, place: Place) -> Result<Vec<u64>> {
        let mut words = vec![0; place.words];
        self.read_at(place.offset, &mut words)
            .map_err(|error| Error::in_file(&self.path, error))?;
        Ok(words)
    }

    /// The next whole record.
    pub fn next_record(&mut self) -> Result<Option<Stored>> {
        let record = self.peek(Kind::Record)?;
        if let Some((_, place, _)) = &record {
            self.len = place.end();
        }
        Ok(record)
    }

    /// The draft that follows the last record that was read, if there is one.
    pub fn draft(&self) -> Result<Option<Draft>> {
        Ok(self.peek(Kind::Draft)?.and_then(|(steps, _, words)| {
            let (&[done, units], words) = words.split_first_chunk()?;
            let (done, units) = (done as usize, units as usize);
            (steps.start < steps.end && done < units).then(|| Draft {
                steps,
                done,
                units,
                words: words.to_vec(),
            })
        }))
    }

    /// What follows the good bytes, if it is whole and of that kind.
    fn peek(&self, kind: Kind) -> Result<Option<Stored>> {
        let unreadable = |error| Error::in_file(&self.path, error);
        let size = self.file.metadata().map_err(unreadable)?.len();
        let Some(room) = (size.saturating_sub(self.len) / 8).checked_sub(4) else {
            return Ok(None);
        };
        let (mut head, mut stored) = ([0; 3], [0]);
        self.read_at(self.len, &mut head).map_err(unreadable)?;
        if head[2] > room {
            return Ok(None);
        }
        let place = Place { offset: self.len + 24, words: head[2] as usize };
        let (words, end) = (self.read(place)?, place.offset + 8 * head[2]);
        self.read_at(end, &mut stored).map_err(unreadable)?;
        if stored != [checksum(kind, head, &[&words])] {
            return Ok(None);
        }
        Ok(Some((head[0]..head[1], place, words)))
    }

    /// Adds a record after the last that was read or added.
    pub fn append(&mut self, steps: &Range<u64>, words: &[u64]) -> Result<Place> {
        let place = self.write(Kind::Record, steps, &[words])?;
        self.len = place.end();
        Ok(place)
    }

    /// Puts a draft there instead, to be replaced by whatever is written next.
    pub fn write_draft(&mut self, draft: &Draft) -> Result<()> {
        // The file may have been started as version 1.
        (self.file.seek(SeekFrom::Start(MAGIC.len() as u64)))
            .and_then(|_| self.file.write_all(&VERSION.to_le_bytes()))
            .map_err(|source| failed(&self.path, source))?;
        let counts = [draft.done as u64, draft.units as u64];
        self.write(Kind::Draft, &draft.steps, &[&counts, &draft.words]).map(drop)
    }

    /// Writes over all that follows the good bytes. The words come in pieces.
    fn write(&mut self, kind: Kind, steps: &Range<u64>, words: &[&[u64]]) -> Result<Place> {
        let count: usize = words.iter().map(|words| words.len()).sum();
        let head = [steps.start, steps.end, count as u64];
        let sum = [checksum(kind, head, words)];
        let mut write = || {
            self.file.set_len(self.len)?;
            self.file.seek(SeekFrom::Start(self.len))?;
            ([&[&head[..]], words, &[&sum]].concat().iter())
                .try_for_each(|words| self.file.write_all(cast_slice(words)))
        };
        write().map_err(|source| failed(&self.path, source))?;
        Ok(Place { offset: self.len + 24, words: count })
    }

    /// Waits until the records are on the disk.
    pub fn sync(&self) -> Result<()> {
        self.file.sync_data().map_err(|source| failed(&self.path, source))
    }
}

fn failed(path: &Path, source: io::Error) -> Error {
    Error::Output { target: path.display().to_string(), source }
}
