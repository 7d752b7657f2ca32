//! Opens a store, and closes it.

use std::error::Error;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use farebox_platform::Fault;
use rusqlite::{Connection, OpenFlags};

use crate::checkpoint::{IdleCheckpoints, checkpoint};
use crate::files::Stamp;
use crate::read_only::{Obstacle, ReadOnly};
use crate::writers::Writers;
use crate::{Access, FILE_NAME, SqliteStore, create, schema};

/// How long a command that ends waits for others, to bring the file up to date. After that it is left to them.
const LAST_CHECKPOINT_PATIENCE: Duration = Duration::from_millis(500);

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
