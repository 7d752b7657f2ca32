//! Numbered lines of bounded length, ended by LF, CRLF or CR.

use std::io::{self, BufRead, BufReader, Read};

use farebox_contract::{Invalid, MAX_EVENT_BYTES};
use sha2::{Digest, Sha256};

use crate::Oversize;

const BUFFER_BYTES: usize = 64 * 1024;

#[derive(Clone, Debug, Default)]
pub(crate) struct Line {
    pub number: u64,
    pub text: String,
    pub flaw: Option<Flaw>,
    /// Bytes that are not UTF-8 have become U+FFFD. That matters only in a cell that is read.
    pub is_lossy: bool,
}

impl Line {
    pub fn oversize(&self) -> Option<Oversize> {
        match self.flaw {
            Some(Flaw::TooLong(oversize)) => Some(oversize),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    TooLong(Oversize),
    OpenQuote,
}

impl From<Flaw> for Invalid {
    fn from(flaw: Flaw) -> Self {
        Self::whole(match flaw {
            Flaw::TooLong(_) => format!("the row is larger than the limit of {} KB", MAX_EVENT_BYTES / 1024),
            Flaw::OpenQuote => "a quote opens a cell and does not close it".to_owned(),
        })
    }
}

pub(crate) struct Lines<R> {
    text: BufReader<R>,
    count: u64,
    after_cr: bool,
    /// Lines that were handed back, the next one last.
    unread: Vec<Line>,
}

impl<R: Read> Lines<R> {
    pub fn new(text: R) -> Self {
        Self { text: BufReader::with_capacity(BUFFER_BYTES, text), count: 0, after_cr: false, unread: Vec::new() }
    }

    /// Reads the next line into `line`, whose memory it uses again. Gives `false` at the end.
    pub fn read(&mut self, line: &mut Line) -> io::Result<bool> {
        if let Some(unread) = self.unread.pop() {
            *line = unread;
            return Ok(true);
        }
        let mut bytes = std::mem::take(&mut line.text).into_bytes();
        bytes.clear();
        let mut overflow = None;
        if !self.read_bytes(&mut bytes, &mut overflow)? {
            return Ok(false);
        }
        self.count += 1;
        line.number = self.count;
        line.flaw = None;
        line.is_lossy = false;
        line.text = String::from_utf8(bytes).unwrap_or_else(|error| {
            line.is_lossy = true;
            String::from_utf8_lossy(error.as_bytes()).into_owned()
        });
        if let Some(Overflow { bytes, hash }) = overflow {
            line.text.truncate(line.text.floor_char_boundary(MAX_EVENT_BYTES));
            line.flaw = Some(Flaw::TooLong(Oversize { bytes, sha256: hash.finalize().into() }));
        }
        Ok(true)
    }

    /// Hands back the lines that were read last.
    pub fn unread(&mut self, lines: Vec<Line>) {
        self.unread.extend(lines.into_iter().rev());
    }

    /// Keeps one byte more than the limit. A line that has that many is measured in `overflow`.
    fn read_bytes(&mut self, bytes: &mut Vec<u8>, overflow: &mut Option<Overflow>) -> io::Result<bool> {
        loop {
            let buffer = match self.text.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                other => other?,
            };
            if buffer.is_empty() {
                return Ok(!bytes.is_empty());
            }
            if std::mem::take(&mut self.after_cr) && buffer[0] == b'\n' {
                self.text.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            if bytes.len() + length > MAX_EVENT_BYTES {
                let whole = overflow.get_or_insert_with(|| Overflow::after(bytes));
                whole.bytes += length;
                whole.hash.update(&buffer[..length]);
            }
            bytes.extend_from_slice(&buffer[..length.min(MAX_EVENT_BYTES + 1 - bytes.len())]);
            self.after_cr = buffer.get(length) == Some(&b'\r');
            self.text.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}

/// The size and the hash, so far, of a line that is too long to keep.
struct Overflow {
    bytes: usize,
    hash: Sha256,
}

impl Overflow {
    fn after(start: &[u8]) -> Self {
        Self { bytes: start.len(), hash: Sha256::new_with_prefix(start) }
    }
}

/// Drops spaces of any kind, and the unseen marks that exports leave around a value.
pub(crate) fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        _ => text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{1a}' | '\u{200b}' | '\u{feff}')),
    }
}
