//! The local store: one SQLite file that is both the store and the log of its facts.

mod checkpoint;
mod commit;
mod create;
mod files;
mod log;
mod order;
mod read;
mod read_only;
mod schema;
mod writers;

use std::error::Error;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use farebox_platform::Fault;
use farebox_platform::store::{Action, CommitError, Key, Page, Range, Record, Store};
use rusqlite::{Connection, ErrorCode, OpenFlags};

pub use files::FILE_NAME;

use checkpoint::{IdleCheckpoints, checkpoint};
use files::Stamp;
use order::in_key_order;
use read_only::{Obstacle, ReadOnly};
use writers::Writers;

/// How long a command that ends waits for others, to bring the file up to date. After that it is left to them.
const LAST_CHECKPOINT_PATIENCE: Duration = Duration::from_millis(500);
/// SQLite has no limit. This one bounds a commit's memory.
const COMMIT_LIMIT: usize = 500_000;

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
    /// Opens the store in `folder`, and makes both if they are missing. One that cannot be written can still be read.
    pub fn open(folder: &Path) -> Result<Self, Fault> {
        std::fs::create_dir_all(folder)
            .map_err(|error| Fault::new(format!("cannot make the data folder {}: {error}", folder.display())))?;
        let (connection, access) = connect(folder).map_err(|error| cannot_open(folder, error))?;
        Ok(Self { connection: Mutex::new(connection), folder: folder.to_owned(), access })
    }

    /// The store as it is now, for reading only. What others write from here on does not show.
    pub fn snapshot(folder: &Path) -> Result<Self, Fault> {
        let store = Self::open(folder)?;
        store.with(|connection| {
            connection.execute_batch("PRAGMA query_only = ON; BEGIN")?;
            connection.query_row("SELECT count(*) FROM cursors", [], |_| Ok(()))
        })?;
        Ok(store)
    }

    /// A store that ends with the process. It spills to a temporary file as it grows.
    pub fn temporary() -> Result<Self, Fault> {
        let connect = || -> Result<Connection, Box<dyn Error>> {
            let mut connection = Connection::open("")?;
            schema::create(&mut connection)?;
            // The journal of a large commit would otherwise stay in memory.
            connection.pragma_update(None, "journal_mode", "DELETE")?;
            schema::prepare(&mut connection)?;
            Ok(connection)
        };
        let folder = std::env::temp_dir();
        let connection = connect().map_err(|error| cannot_open(&folder, error))?;
        Ok(Self { connection: Mutex::new(connection), folder, access: Access::Temporary })
    }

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

fn connect(folder: &Path) -> Result<(Connection, Access), Box<dyn Error>> {
    create::create_if_missing(folder)?;
    let file = folder.join(FILE_NAME);
    // SQLite would delete the log of an empty file, which may be all that is left.
    if Stamp::of(&file).is_none() {
        return Err(schema::EMPTIED.into());
    }
    let connect_shared = || -> Result<_, Box<dyn Error>> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = Connection::open_with_flags(&file, flags)?;
        schema::prepare(&mut connection)?;
        let _checkpoints = IdleCheckpoints::start(folder.to_owned())?;
        Ok((connection, Access::Shared { writers: Writers::default(), _checkpoints }))
    };
    connect_shared().or_else(|error| {
        let Some(obstacle) = error.downcast_ref().and_then(Obstacle::behind) else { return Err(error) };
        let (connection, read_only) = ReadOnly::open(folder, obstacle)?;
        Ok((connection, Access::ReadOnly(read_only)))
    })
}

fn cannot_open(folder: &Path, error: Box<dyn Error>) -> Fault {
    Fault::new(format!("cannot open the store in {}: {error}", folder.display()))
}

/// SQLite brings the file up to date by itself only for the last process that leaves.
impl Drop for SqliteStore {
    fn drop(&mut self) {
        let connection = self.connection.get_mut().unwrap_or_else(PoisonError::into_inner);
        if matches!(self.access, Access::Shared { .. }) && connection.total_changes() > 0 {
            // If it fails, the commits are still safe in the log.
            _ = checkpoint(connection, LAST_CHECKPOINT_PATIENCE);
        }
    }
}

#[async_trait]
impl Store for SqliteStore {
    fn commit_limit(&self) -> usize {
        COMMIT_LIMIT
    }

    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Record>>, Fault> {
        self.with(|connection| read::get(connection, keys))
    }

    async fn range(&self, range: &Range, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        self.with(|connection| read::range(connection, range, after, limit))
    }

    async fn scan(&self, table: &'static str, prefix: &str, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        self.with(|connection| read::scan(connection, table, prefix, after, limit))
    }

    async fn commit(&self, actions: &[Action]) -> Result<(), CommitError> {
        if actions.is_empty() {
            return Ok(());
        }
        let order = in_key_order(actions, Action::key);
        if order.windows(2).any(|pair| (pair[0].start, pair[0].key) == (pair[1].start, pair[1].key)) {
            return Err(Fault::new("a commit has two actions for one key").into());
        }
        if let Access::Shared { writers, .. } = &self.access
            && actions.iter().any(|action| matches!(action, Action::Put(record, _) if record.fact))
        {
            // The lock only informs an audit. If the folder cannot be written, the commit says so.
            _ = writers.join(&self.folder);
        }
        let unmet = self.write(|connection| commit::apply(connection, actions, &order))?;
        if unmet.is_empty() { Ok(()) } else { Err(CommitError::Unmet(unmet)) }
    }

    /// The write-ahead log keeps old pages for as long as another process has the store open.
    async fn purge(&self) -> Result<(), Fault> {
        self.with(|connection| connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)"))
    }
}
