//! Commits go to the write-ahead log, and SQLite moves them into the store's file only when the log is large or the
//! last process leaves. A copy of the file alone would be stale until then, so this does it whenever writing stops.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use crate::files::{FILE_NAME, LOG_NAME, Stamp};

const BETWEEN_LOOKS: Duration = Duration::from_millis(200);
/// Longer than the gaps between the commits of a large run, which a checkpoint after each would slow down.
const QUIET_LOOKS: u32 = 3;

/// Watches the log, whichever process writes to it, until it is dropped.
pub(crate) struct IdleCheckpoints {
    stop: mpsc::Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl IdleCheckpoints {
    pub(crate) fn start(folder: PathBuf) -> std::io::Result<Self> {
        let (stop, stopped) = mpsc::channel();
        let thread = std::thread::Builder::new().spawn(move || watch(&folder, &stopped))?;
        Ok(Self { stop, thread: Some(thread) })
    }
}

impl Drop for IdleCheckpoints {
    fn drop(&mut self) {
        _ = self.stop.send(());
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}

fn watch(folder: &Path, stopped: &mpsc::Receiver<()>) {
    let mut last_seen = None;
    let mut quiet_looks = 0;
    while stopped.recv_timeout(BETWEEN_LOOKS) == Err(RecvTimeoutError::Timeout) {
        let log = Stamp::of(&folder.join(LOG_NAME));
        quiet_looks = if log.is_some() && log == last_seen { quiet_looks + 1 } else { 0 };
        last_seen = log;
        if quiet_looks == QUIET_LOOKS {
            // If it fails, the commits are still safe in the log, and the next looks find them there.
            _ = Connection::open_with_flags(folder.join(FILE_NAME), OpenFlags::SQLITE_OPEN_READ_WRITE)
                .and_then(|connection| checkpoint(&connection, Duration::ZERO));
            quiet_looks = 0;
        }
    }
}

/// Moves the log into the file and empties it. If others are at work for longer than `patience`, it moves what it can.
pub(crate) fn checkpoint(connection: &Connection, patience: Duration) -> rusqlite::Result<()> {
    connection.busy_timeout(patience)?;
    connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
}
