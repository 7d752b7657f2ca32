//! The files in a store's folder.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::SystemTime;

pub const FILE_NAME: &str = "farebox.db";
pub(crate) const LOG_NAME: &str = "farebox.db-wal";

/// Shows whether a file was written to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    /// `None` for a file that is missing or empty.
    pub(crate) fn of(file: &Path) -> Option<Self> {
        let metadata = file.metadata().ok().filter(|metadata| metadata.len() > 0)?;
        Some(Self { bytes: metadata.len(), modified: metadata.modified().ok() })
    }
}

/// The store holds who rode when, so other users get no access. SQLite gives its other files the same mode.
pub(crate) fn open_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false).open(path)
}
