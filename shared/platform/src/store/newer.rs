//! What happens to a record to which a newer release has added fields, as it may during a rolling deploy.
//!
//! Whatever this release wrote from such a record would lack those fields. So reading one is a fault, which a queue
//! retries until the newer release gets the message. Work that shows things to a user runs in [`tolerating_newer`]
//! instead, where the record can be read, but nothing can be committed afterwards.

use std::cell::OnceCell;
use std::sync::Arc;

use async_trait::async_trait;

use super::format::Unreadable;
use super::{Action, CommitError, Key, Page, Range, Record, Store};
use crate::Fault;

tokio::task_local! {
    /// Why the current work may no longer commit.
    static PARTIAL_READ: OnceCell<Fault>;
}

/// Runs one request or command, which may read records without the fields that a newer release has added. Once it has
/// done so, each of its commits fails with a fault that says to upgrade. Tasks that it spawns are not included.
pub async fn tolerating_newer<Work: Future>(work: Work) -> Work::Output {
    PARTIAL_READ.scope(OnceCell::new(), work).await
}

pub(super) fn unknown_fields(key: &Key) -> Fault {
    Unreadable::Newer("more fields than this release knows".into()).into_fault(key)
}

/// Fails outside [`tolerating_newer`]. Within it, this stops all later commits.
pub(super) fn allow_partial_read(key: &Key) -> Result<(), Fault> {
    let remember = |partial_read: &OnceCell<Fault>| {
        partial_read.get_or_init(|| unknown_fields(key));
    };
    PARTIAL_READ.try_with(remember).map_err(|_| unknown_fields(key))
}

/// The same store, but it refuses the commits of work that has read a record in part. Every `Platform` has one.
pub fn guarded(store: Arc<dyn Store>) -> Arc<dyn Store> {
    Arc::new(Guarded(store))
}

struct Guarded(Arc<dyn Store>);

#[async_trait]
impl Store for Guarded {
    fn commit_limit(&self) -> usize {
        self.0.commit_limit()
    }

    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Record>>, Fault> {
        self.0.get(keys).await
    }

    async fn range(&self, range: &Range, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        self.0.range(range, after, limit).await
    }

    async fn scan(&self, table: &'static str, prefix: &str, after: Option<&Key>, limit: usize) -> Result<Page, Fault> {
        self.0.scan(table, prefix, after, limit).await
    }

    async fn commit(&self, actions: &[Action]) -> Result<(), CommitError> {
        if let Ok(Some(fault)) = PARTIAL_READ.try_with(|partial_read| partial_read.get().cloned()) {
            return Err(fault.into());
        }
        self.0.commit(actions).await
    }

    async fn purge(&self) -> Result<(), Fault> {
        self.0.purge().await
    }
}
