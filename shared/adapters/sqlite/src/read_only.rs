//! Reads a store on a disk that is full or read-only. SQLite cannot open one as usual, because readers too keep their
//! locks and the index of the write-ahead log in a file beside it.

use std::error::Error;
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, ffi};
use url::Url;

use crate::files::{FILE_NAME, LOG_NAME, Stamp};
use crate::schema;

const WITHOUT_LOCKS: &str = if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" };

/// What keeps a store from being written.
#[derive(Clone, Copy)]
pub(crate) enum Obstacle {
    Full,
    ReadOnly,
}

impl Obstacle {
    pub(crate) fn behind(error: &rusqlite::Error) -> Option<Self> {
        let error = error.sqlite_error()?;
        match error.code {
            ErrorCode::DiskFull => Some(Self::Full),
            ErrorCode::ReadOnly | ErrorCode::CannotOpen => Some(Self::ReadOnly),
            _ if [ffi::SQLITE_IOERR_SHMOPEN, ffi::SQLITE_IOERR_SHMSIZE].contains(&error.extended_code.get()) => {
                Some(Self::Full)
            }
            _ => None,
        }
    }

    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::Full => "its disk is full: free some space, and run the command again",
            Self::ReadOnly => "its disk, folder or files are read-only: make them writable, or work on a copy",
        }
    }
}

/// A store that is read without locks.
pub(crate) struct ReadOnly {
    pub obstacle: Obstacle,
    stamps: [Option<Stamp>; 2],
}

impl ReadOnly {
    pub(crate) fn open(folder: &Path, obstacle: Obstacle) -> Result<(Connection, Self), Box<dyn Error>> {
        let stamps = stamps(folder);
        let mut address = Url::from_file_path(folder.join(FILE_NAME).canonicalize()?).or(Err("it has no address"))?;
        // `immutable` ignores the log, and any other way would have to make one where there is none.
        let has_log = Stamp::of(&folder.join(LOG_NAME)).is_some();
        address.set_query(Some(if has_log { WITHOUT_LOCKS } else { "immutable=1" }));
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let connection = Connection::open_with_flags(address.as_str(), flags)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        // In this mode SQLite keeps the index of the log in memory.
        connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
        schema::check_layout(&connection)?;
        Ok((connection, Self { obstacle, stamps }))
    }

    /// With no lock to keep a writer away, what was read counts only if none came.
    pub(crate) fn is_unchanged(&self, folder: &Path) -> bool {
        self.stamps == stamps(folder)
    }
}

fn stamps(folder: &Path) -> [Option<Stamp>; 2] {
    [FILE_NAME, LOG_NAME].map(|name| Stamp::of(&folder.join(name)))
}
