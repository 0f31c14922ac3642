//! A text file as a stream of words and numbers.

use crate::files::{excerpt, open_text, parse_number};
use crate::{Error, Result};
use std::fmt::Display;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

const PIECE_BYTES: u64 = 1 << 16;
/// The largest number takes 309 digits without an exponent.
const LONGEST_WORD: usize = 400;

pub struct Words<'a> {
    pub path: &'a Path,
    source: Box<dyn Read>,
    /// The piece of the file that is being read, up to the end of its last whole word.
    text: String,
    /// The start of the word that the end of the piece cut short.
    rest: Vec<u8>,
    /// The current word's bytes in `text`.
    word: Range<usize>,
    /// The current word's line, from 1.
    pub line: u64,
    /// Whether a comma has been seen that can only be a decimal mark.
    has_decimal_commas: bool,
    /// The error for the first comma that could group thousands.
    doubt: Option<Error>,
}

impl<'a> Words<'a> {
    /// Opens a file at its first word.
    pub fn open(path: &'a Path) -> Result<Self> {
        let mut words = Self {
            path,
            source: Box::new(open_text(path)?),
            text: String::new(),
            rest: Vec::new(),
            word: 0..0,
            line: 1,
            has_decimal_commas: false,
            doubt: None,
        };
        words.advance()?;
        Ok(words)
    }

    /// The current word, which is empty at the end of the file.
    pub fn word(&self) -> &str {
        &self.text[self.word.clone()]
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::at_line(self.path, self.line, cause)
    }

    /// Moves to the next word.
    pub fn advance(&mut self) -> Result<()> {
        loop {
            let (bytes, mut at) = (self.text.as_bytes(), self.word.end);
            while at < bytes.len() && bytes[at].is_ascii_whitespace() {
                self.line += u64::from(bytes[at] == b'\n');
                at += 1;
            }
            let length = bytes[at..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
            self.word = at..at + length;
            if length > 0 || !self.read_piece()? {
                return Ok(());
            }
        }
    }

    /// Reads the next piece of the file. Returns false at the end.
    fn read_piece(&mut self) -> Result<bool> {
        let mut piece = std::mem::take(&mut self.rest);
        let read = self.source.by_ref().take(PIECE_BYTES).read_to_end(&mut piece);
        if read.map_err(|error| Error::in_file(self.path, error))? as u64 == PIECE_BYTES {
            let mut tail = piece.iter().rev().take(LONGEST_WORD);
            let cut = tail.position(u8::is_ascii_whitespace);
            let cut = cut.ok_or_else(|| Error::in_file(self.path, "this is not a grid of numbers"));
            self.rest = piece.split_off(piece.len() - cut?);
        }
        (self.text, self.word) = (String::from_utf8_lossy(&piece).into(), 0..0);
        Ok(!piece.is_empty())
    }

    /// The current word as a number, which may be NaN or infinite.
    pub fn number(&mut self) -> Result<f64> {
        let word = &self.text[self.word.clone()];
        if let Ok(number) = word.parse() {
            return Ok(number);
        }
        // GRASS writes `null`, and Microsoft's C library prints NaN in the other ways.
        let is_word = |mark: &&str| mark.eq_ignore_ascii_case(word.trim_start_matches('-'));
        if ["null", "nan(ind)", "1.#QNAN", "1.#IND"].iter().any(is_word) {
            return Ok(f64::NAN);
        }
        let number = word.replace(',', ".").parse().ok().filter(|_| !word.ends_with(','));
        let number = number.ok_or_else(|| self.not_a_number())?;
        if !self.has_decimal_commas {
            match parse_number(word, '.') {
                Ok(_) => self.has_decimal_commas = true,
                Err(cause) if self.doubt.is_none() => self.doubt = Some(self.error(cause)),
                Err(_) => {}
            }
        }
        Ok(number)
    }

    pub fn not_a_number(&self) -> Error {
        self.error(format!("`{}` is not a number", excerpt(self.word())))
    }

    /// Refuses a file in which every comma could group thousands.
    pub fn finish(self) -> Result<()> {
        self.doubt.filter(|_| !self.has_decimal_commas).map_or(Ok(()), Err)
    }
}
