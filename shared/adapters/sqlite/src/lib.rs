//! The local store: one SQLite file that is both the store and the log of its facts.

mod checkpoint;
mod commit;
mod create;
mod files;
mod log;
mod open;
mod order;
mod read;
mod read_only;
mod schema;
mod store;
mod writers;

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use farebox_platform::Fault;
use rusqlite::{Connection, ErrorCode};

pub use files::FILE_NAME;

use checkpoint::IdleCheckpoints;
use read_only::{Obstacle, ReadOnly};
use writers::Writers;

/// Calls block the thread that makes them. Threads take turns, and so do processes.
pub struct SqliteStore {
    connection: Mutex<Connection>,
    folder: PathBuf,
    access: Access,
}

enum Access {
    /// Other processes may use the store too.
    Shared {
        writers: Writers,
        _checkpoints: IdleCheckpoints,
    },
    ReadOnly(ReadOnly),
    Temporary,
}

impl SqliteStore {
    /// Whether its disk was found full or read-only when it was opened.
    pub fn is_read_only(&self) -> bool {
        self.with(|connection| connection.is_readonly(rusqlite::MAIN_DB)).unwrap_or(true)
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T, Fault> {
        let result = work(&mut self.connection.lock().unwrap_or_else(PoisonError::into_inner));
        if let Access::ReadOnly(read_only) = &self.access
            && !read_only.is_unchanged(&self.folder)
        {
            return Err(self.fault("was changed while it was open for reading only: run the command again"));
        }
        result.map_err(|error| match Obstacle::behind(&error) {
            Some(obstacle) => self.unwritable(obstacle),
            // A quota that is used up shows as this too.
            None if error.sqlite_error_code() == Some(ErrorCode::SystemIoFailure) => {
                self.fault(format_args!("failed: {error}; check that its disk works and has room"))
            }
            None => self.fault(format_args!("failed: {error}")),
        })
    }

    fn write<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T, Fault> {
        match &self.access {
            Access::ReadOnly(read_only) => Err(self.unwritable(read_only.obstacle)),
            Access::Shared { .. } | Access::Temporary => self.with(work),
        }
    }

    fn unwritable(&self, obstacle: Obstacle) -> Fault {
        self.fault(format_args!("cannot be written, because {}", obstacle.advice()))
    }

    fn fault(&self, problem: impl Display) -> Fault {
        Fault::new(format!("the store in {} {problem}", self.folder.display()))
    }
}
