//! The store's port.

use async_trait::async_trait;
use farebox_platform::Fault;
use farebox_platform::store::{Action, CommitError, Key, Page, Range, Record, Store};

use crate::order::in_key_order;
use crate::{Access, SqliteStore, commit, read};

/// SQLite has no limit. This one bounds a commit's memory.
const COMMIT_LIMIT: usize = 500_000;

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
            // The lock only tells other processes that facts may be on their way. If the folder cannot be written, the commit says so.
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
