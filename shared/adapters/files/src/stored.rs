//! Bytes that can be read more than once.

use std::fs::File;
use std::io::{self, PipeReader, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use zip::ZipArchive;

pub(crate) type Bytes = Box<dyn Read + Send>;

pub(crate) enum Stored {
    File(SharedFile),
    /// It is unpacked anew for each reading, so that an archive of any size needs no room on the disk.
    InZip {
        archive: ZipArchive<SharedFile>,
        index: usize,
        length: u64,
    },
}

impl Stored {
    pub fn length(&self) -> u64 {
        match self {
            Self::File(file) => file.length,
            Self::InZip { length, .. } => *length,
        }
    }

    pub fn bytes(&self) -> io::Result<Bytes> {
        match self {
            Self::File(file) => Ok(Box::new(SharedFile { position: 0, ..file.clone() })),
            Self::InZip { archive, index, length } => Ok(Box::new(Unzipped::start(archive.clone(), *index, *length)?)),
        }
    }
}

/// An open file of which each clone has a position of its own.
#[derive(Clone)]
pub(crate) struct SharedFile {
    file: Arc<Mutex<File>>,
    position: u64,
    pub length: u64,
}

impl SharedFile {
    pub fn new(file: File) -> io::Result<Self> {
        Ok(Self { length: file.metadata()?.len(), position: 0, file: Arc::new(Mutex::new(file)) })
    }

    /// Keeps the bytes in a file that has no name and goes when it is closed.
    pub fn spool(mut bytes: impl Read) -> io::Result<Self> {
        let mut file = tempfile::tempfile()?;
        io::copy(&mut bytes, &mut file)?;
        Self::new(file)
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        let count = file.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// The library's reader of a member borrows its archive, so a thread holds both and feeds a pipe.
struct Unzipped {
    pipe: PipeReader,
    unpacking: Option<JoinHandle<io::Result<()>>>,
}

impl Unzipped {
    fn start(mut archive: ZipArchive<SharedFile>, index: usize, length: u64) -> io::Result<Self> {
        let (pipe, mut writer) = io::pipe()?;
        let unpacking = thread::Builder::new().spawn(move || {
            let mut member = archive.by_index(index)?.take(length.saturating_add(1));
            if io::copy(&mut member, &mut writer)? > length {
                return Err(io::Error::other("it is longer than its archive says"));
            }
            Ok(())
        })?;
        Ok(Self { pipe, unpacking: Some(unpacking) })
    }
}

impl Read for Unzipped {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.pipe.read(buffer)?;
        let has_ended = count == 0 && !buffer.is_empty();
        if has_ended && let Some(unpacking) = self.unpacking.take() {
            unpacking.join().map_err(|_| io::Error::other("the archive is damaged"))??;
        }
        Ok(count)
    }
}
