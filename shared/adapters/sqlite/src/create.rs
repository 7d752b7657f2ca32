//! A new store takes its name only once it has its tables. So a file without them is one that has lost its records.

use std::error::Error;
use std::fs::{self, TryLockError};
use std::path::Path;
use std::time::Duration;

use rusqlite::Connection;

use crate::files::{FILE_NAME, LOG_NAME, Stamp, open_private};
use crate::{schema, writers};

const UNFINISHED_NAME: &str = "farebox.db.new";

pub(crate) fn create_if_missing(folder: &Path) -> Result<(), Box<dyn Error>> {
    // Waiting for the lock would not do: the process that makes the store may go on to hold it as a writer.
    while !folder.join(FILE_NAME).try_exists()? {
        let lock = writers::open_lock(folder)?;
        match lock.try_lock() {
            Ok(()) if folder.join(FILE_NAME).try_exists()? => {}
            Ok(()) => create(folder)?,
            Err(TryLockError::WouldBlock) if is_in_use(folder) => return Err(log_without_file()),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
    }
    Ok(())
}

/// Whether a process still has a store open whose file was removed. The log comes first, since a new store's file
/// appears before its log.
fn is_in_use(folder: &Path) -> bool {
    folder.join(LOG_NAME).exists() && !folder.join(FILE_NAME).exists()
}

fn create(folder: &Path) -> Result<(), Box<dyn Error>> {
    // SQLite would take that log for the new file's.
    if Stamp::of(&folder.join(LOG_NAME)).is_some() {
        return Err(log_without_file());
    }
    let unfinished = folder.join(UNFINISHED_NAME);
    // A crash may have left one.
    open_private(&unfinished)?.set_len(0)?;
    schema::create(&mut Connection::open(&unfinished)?)?;
    Ok(fs::rename(unfinished, folder.join(FILE_NAME))?)
}

fn log_without_file() -> Box<dyn Error> {
    format!("{FILE_NAME} is missing, but its log {LOG_NAME} is there: put the file back, or use another folder").into()
}
