//! A file in Fortran's order, with the first axis fastest, read with the last axis fastest.
//!
//! The next elements in that order form a box: one index on each leading axis, a range on one axis,
//! and all of the axes after it. Each box is gathered in the file's order and then walked in memory.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

/// The most bytes in a box.
const BOX_BYTES: u64 = 32 << 20;

pub struct Transposed {
    file: BufReader<File>,
    start: u64,
    element_bytes: u64,
    shape: Vec<u64>,
    /// The number of elements in all the boxes so far.
    gathered: u64,
    /// The number of elements in the current box that have yet to be read.
    left: u64,
    /// The current box, in the file's order.
    bytes: Vec<u8>,
    walk: Walk,
}

/// Steps through the offsets of a box.
#[derive(Default)]
struct Walk {
    offset: u64,
    /// The length, stride and index of each axis, with the fastest first.
    axes: Vec<[u64; 3]>,
}

impl Walk {
    /// A walk through a box with sides `lens`, in a Fortran-ordered array of the given shape.
    fn new(lens: &[u64], shape: &[u64], element_bytes: u64) -> Self {
        let stride = |axis| element_bytes * shape[..axis].iter().product::<u64>();
        let axes = lens.iter().enumerate().map(|(axis, &len)| [len, stride(axis), 0]);
        Self { offset: 0, axes: axes.collect() }
    }

    fn next(&mut self) -> u64 {
        let offset = self.offset;
        for [len, stride, index] in &mut self.axes {
            (*index, self.offset) = (*index + 1, self.offset + *stride);
            if index < len {
                break;
            }
            (*index, self.offset) = (0, self.offset - *len * *stride);
        }
        offset
    }
}

impl Transposed {
    /// The file must hold all the elements of `shape`, from byte `start` on.
    pub fn new(file: File, start: u64, element_bytes: usize, shape: &[u64]) -> Self {
        let (file, element_bytes) = (BufReader::new(file), element_bytes as u64);
        let (gathered, left, bytes, walk) = Default::default();
        Self { file, start, element_bytes, shape: shape.into(), gathered, left, bytes, walk }
    }

    /// Reads the next box from the file.
    fn gather(&mut self) -> io::Result<()> {
        let (mut lens, mut corner) = (self.shape.clone(), self.shape.clone());
        let (mut index, mut room) = (self.gathered, BOX_BYTES / self.element_bytes);
        for (len, corner) in lens.iter_mut().zip(&mut corner).rev() {
            let whole = *len;
            (*corner, index) = (index % whole, index / whole);
            *len = (whole - *corner).min(room);
            room = if *len == whole { room / whole } else { 1 };
        }
        let mut runs = Walk::new(&lens, &self.shape, self.element_bytes);
        runs.offset = runs.axes.iter().zip(corner).map(|([_, stride, _], at)| stride * at).sum();
        // Along the first axis the elements are adjacent, and are read as one run.
        let run_bytes = runs.axes.remove(0)[0] * self.element_bytes;

        self.left = lens.iter().product();
        self.gathered += self.left;
        self.bytes.resize((self.left * self.element_bytes) as usize, 0);
        let mut position = runs.offset;
        self.file.seek(SeekFrom::Start(self.start + position))?;
        for run in self.bytes.chunks_exact_mut(run_bytes as usize) {
            let offset = runs.next();
            self.file.seek_relative((offset - position) as i64)?;
            self.file.read_exact(run)?;
            position = offset + run_bytes;
        }
        self.walk = Walk::new(&lens, &lens, self.element_bytes);
        self.walk.axes.reverse();
        Ok(())
    }
}

impl Read for Transposed {
    /// Fills all of `into`, which must be a whole number of elements and no more than are left.
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        for element in into.chunks_exact_mut(self.element_bytes as usize) {
            if self.left == 0 {
                self.gather()?;
            }
            self.left -= 1;
            element.copy_from_slice(&self.bytes[self.walk.next() as usize..][..element.len()]);
        }
        Ok(into.len())
    }
}
