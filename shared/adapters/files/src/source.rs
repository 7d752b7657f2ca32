//! From stored bytes to UTF-8 text.

use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use lzma_rust2::XzReader;

use crate::Encoding;
use crate::error::Problem;
use crate::packing::Packing;
use crate::stored::{Bytes, Stored};

/// `xz -9` needs 65 MB.
const MAX_XZ_MEMORY_KB: u32 = 256 * 1024;

pub(crate) type Text = Box<dyn Read + Send>;

/// How far the reading has come, in bytes.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    read: Arc<AtomicU64>,
    total: Option<u64>,
}

impl Progress {
    pub(crate) fn of(total: Option<u64>) -> Self {
        Self { total, ..Self::default() }
    }

    pub fn read(&self) -> u64 {
        self.read.load(Ordering::Relaxed)
    }

    /// Unknown for JSON Lines from a pipe.
    pub fn total(&self) -> Option<u64> {
        self.total
    }
}

/// Text that can be read more than once.
pub(crate) struct Source {
    pub stored: Stored,
    pub encoding: Option<Encoding>,
}

impl Source {
    pub fn text(&self) -> Result<Text, Problem> {
        text_of(self.stored.bytes()?, self.encoding)
    }

    pub fn text_with_progress(&self, progress: &Progress) -> Result<Text, Problem> {
        text_of(Box::new(Counted { bytes: self.stored.bytes()?, progress: progress.clone() }), self.encoding)
    }
}

pub(crate) fn text_of(bytes: Bytes, encoding: Option<Encoding>) -> Result<Text, Problem> {
    let bytes: Bytes = match Packing::of(bytes)? {
        (Packing::Gzip, bytes) => Box::new(MultiGzDecoder::new(bytes)),
        (Packing::Xz, bytes) => Box::new(XzReader::new_mem_limit(io::BufReader::new(bytes), true, MAX_XZ_MEMORY_KB)),
        (Packing::Plain | Packing::Zip, bytes) => bytes,
    };
    let text = DecodeReaderBytesBuilder::new()
        .encoding(encoding.map(|encoding| encoding.0))
        .utf8_passthru(encoding.is_none())
        .bom_override(true)
        .strip_bom(true)
        .build(bytes);
    Ok(Box::new(text))
}

/// Lets `look` read as far as it needs, and gives what it read. The text still starts at its start.
pub(crate) fn peek<T>(text: &mut Text, look: impl FnOnce(&mut dyn Read) -> T) -> (T, Vec<u8>) {
    let mut recorder = Recorded { text, seen: Vec::new() };
    let found = look(&mut recorder);
    let seen = recorder.seen;
    let rest = std::mem::replace(text, Box::new(io::empty()));
    *text = Box::new(Cursor::new(seen.clone()).chain(rest));
    (found, seen)
}

struct Counted<R> {
    bytes: R,
    progress: Progress,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer).inspect(|&count| _ = self.progress.read.fetch_add(count as u64, Ordering::Relaxed))
    }
}

struct Recorded<'a> {
    text: &'a mut Text,
    seen: Vec<u8>,
}

impl Read for Recorded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.text.read(buffer).inspect(|&count| self.seen.extend(&buffer[..count]))
    }
}
