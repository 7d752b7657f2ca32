//! Tells facts that a running command will still deliver from those that a killed one has left. Whoever has stored
//! facts holds a shared lock, which the system gives up when the process ends.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::files::open_private;

/// Not the store's own file: closing another handle on that would drop SQLite's locks.
const LOCK_NAME: &str = "farebox.lock";

pub(crate) fn open_lock(folder: &Path) -> io::Result<File> {
    open_private(&folder.join(LOCK_NAME))
}

#[derive(Default)]
pub(crate) struct Writers {
    own_lock: Mutex<Option<File>>,
}

impl Writers {
    pub(crate) fn join(&self, folder: &Path) -> io::Result<()> {
        let mut own_lock = self.own_lock.lock().unwrap_or_else(PoisonError::into_inner);
        if own_lock.is_none() {
            let lock = open_lock(folder)?;
            lock.lock_shared()?;
            *own_lock = Some(lock);
        }
        Ok(())
    }
}

pub(crate) fn any_at_work(folder: &Path) -> bool {
    File::open(folder.join(LOCK_NAME)).is_ok_and(|lock| matches!(lock.try_lock(), Err(TryLockError::WouldBlock)))
}
