//! The checkpoint file, version 1.
//!
//! It is `MAGIC`, the version and the study's identity, then records that are only ever appended:
//! the first step, the step after the last, a count of words, those words, and a CRC-32 of all
//! that. Numbers are 64 bits, little-endian. A record that was cut short ends the file.

use super::Identity;
use crate::device::require;
use crate::{Error, Result};
use bytemuck::{cast_slice, cast_slice_mut};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

const MAGIC: &[u8; 16] = b"samebits parts\r\n";
const VERSION: u64 = 1;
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

/// A record's steps, place and words.
type Stored = (Range<u64>, Place, Vec<u64>);

fn checksum(head: [u64; 3], words: &[u64]) -> u64 {
    let mut crc = crc32fast::Hasher::new();
    crc.update(cast_slice(&head));
    crc.update(cast_slice(words));
    crc.finalize().into()
}

impl Checkpoint {
    /// Opens a file to read.
    pub fn open(path: &Path, identity: &Identity) -> Result<Self> {
        let file = File::open(path).map_err(|error| Error::in_file(path, error))?;
        Self { path: path.into(), file, len: HEADER }.checked(identity)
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

    fn checked(self, identity: &Identity) -> Result<Self> {
        let (mut header, name) = ([0u64; 7], self.path.display());
        let is_ours =
            self.read_at(0, &mut header).is_ok() && cast_slice::<_, u8>(&header[..2]) == MAGIC;
        require!(is_ours, "{name}: this is not a samebits checkpoint");
        require!(
            header[2] == VERSION,
            "{name}: this samebits reads version {VERSION}, not {}",
            header[2]
        );
        require!(
            cast_slice::<_, u8>(&header[3..]) == identity.bytes(),
            "{name}: this checkpoint is of a run with other input or settings"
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
        if stored != [checksum(head, &words)] {
            return Ok(None);
        }
        self.len = end + 8;
        Ok(Some((head[0]..head[1], place, words)))
    }

    /// Adds a record after the last that was read or added.
    pub fn append(&mut self, steps: &Range<u64>, words: &[u64]) -> Result<Place> {
        let head = [steps.start, steps.end, words.len() as u64];
        let mut write = || {
            self.file.set_len(self.len)?;
            self.file.seek(SeekFrom::Start(self.len))?;
            [&head[..], words, &[checksum(head, words)]]
                .iter()
                .try_for_each(|words| self.file.write_all(cast_slice(words)))
        };
        write().map_err(|source| failed(&self.path, source))?;
        let place = Place { offset: self.len + 24, words: words.len() };
        self.len += 32 + 8 * head[2];
        Ok(place)
    }

    /// Waits until the records are on the disk.
    pub fn sync(&self) -> Result<()> {
        self.file.sync_data().map_err(|source| failed(&self.path, source))
    }
}

fn failed(path: &Path, source: io::Error) -> Error {
    Error::Output { target: path.display().to_string(), source }
}
